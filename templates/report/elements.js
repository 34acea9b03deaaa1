// Makes the page's elements. Data enters the page only as text nodes.
"use strict";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {(Node | string)[]} cells
 * @param {string[]} classes for each column: name, number or text
 */
function tableRow(cells, classes = []) {
  return make("tr", {}, ...cells.map((cell, column) => make("td", { className: classes[column] ?? "" }, cell)));
}

/**
 * @param {string} title for screen readers
 * @param {string[]} header
 * @param {string[]} classes
 * @param {(Node | string)[][]} rows
 */
function makeTable(title, header, classes, rows = []) {
  const headings = header.map((name, column) => make("th", { scope: "col", className: classes[column] }, name));
  const body = make("tbody", {});
  rows.forEach((row) => body.append(tableRow(row, classes)));
  return make("table", {}, make("caption", { className: "unseen" }, title), make("thead", {}, make("tr", {}, ...headings)), body);
}

/** @param {string} text */
const note = (text) => make("p", { className: "note" }, text);

/**
 * @param {number} count
 * @param {string} noun
 */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Of a part of a trial's page, which links to it.
 * @param {string} text
 * @param {string} name
 */
const partHeading = (text, name) => make("h3", { id: `part-${name}` }, text);
