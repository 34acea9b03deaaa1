// @ts-check
// Sorts the report's tables, and shows single trials. Data enters the page only as text nodes.
"use strict";

/** @typedef {{rows: string[][], total: number}} List */
/**
 * @typedef {{broken: List, flaky: List, uncompilable: List, salvage: List, revealing: List, lines: number[],
 *     mutants: string}} Found
 */
/** @typedef {{name: string, source: ?string, lines: [number, number][], mutants: [number, string][]}} Class */
/**
 * @typedef {{folder: string, outcome: string, problems: string[], log: string, conversation: ?string,
 *     arithmetic?: string[][], class?: string, found?: Found}} Detail
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{columns: string[], rows: string[][], details: (?Detail)[], classes: Record<string, Class>}} */
const data = JSON.parse(byId("data").textContent ?? "");
const MAX_LISTED = 200;
const collator = new Intl.Collator("en", { numeric: true });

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
 * Numbers come before text.
 * @param {string} a
 * @param {string} b
 */
function compare(a, b) {
  const [x, y] = [a, b].map((text) => (text === "" ? NaN : Number(text.replace(/%$/, ""))));
  return isNaN(x) || isNaN(y) ? Number(isNaN(x)) - Number(isNaN(y)) || collator.compare(a, b) : x - y;
}

/**
 * Turns a table's headings into buttons.
 * @param {HTMLTableElement} table
 * @param {(column: number, direction: number) => void} sort
 */
function makeSortable(table, sort) {
  const headings = [...table.querySelectorAll("th")];
  headings.forEach((heading, column) => {
    heading.replaceChildren(make("button", { type: "button" }, heading.textContent ?? ""));
    heading.onclick = () => {
      const order = heading.ariaSort === "ascending" ? "descending" : "ascending";
      headings.forEach((other) => (other.ariaSort = other === heading ? order : null));
      sort(column, order === "ascending" ? 1 : -1);
    };
  });
}

/** @param {Node | string | undefined} cell */
const alignment = (cell) => (/^-?[\d.]+%?$/.test(String(cell)) ? "number" : "");

/** @param {(Node | string)[]} cells */
function tableRow(cells) {
  return make("tr", {}, ...cells.map((cell) => make("td", { className: alignment(cell) }, cell)));
}

/**
 * @param {string[]} header
 * @param {string[][]} rows
 */
function makeTable(header, rows, className = "") {
  const heading = (/** @type {string} */ name, /** @type {number} */ column) =>
    make("th", { scope: "col", className: alignment(rows[0]?.[column]) }, name);
  const headings = make("tr", {}, ...header.map(heading));
  return make("table", { className }, make("thead", {}, headings), make("tbody", {}, ...rows.map(tableRow)));
}

/** @param {HTMLElement} table */
const scrolling = (table) => make("div", { className: "scroll", tabIndex: 0 }, table);
/** @param {string} text */
const note = (text) => make("p", { className: "note" }, text);

/** Returns a function that narrows the list to a tool and a subject. */
function setUpTrialList() {
  const order = data.rows.map((_, index) => index);
  const table = makeTable(["", ...data.columns], [["", ...data.rows[0]]]);
  const count = note("");
  const filters = data.columns.slice(0, 3).map((name, column) => {
    const values = [...new Set(data.rows.map((row) => row[column]))].sort(compare);
    const select = make("select", { onchange: refresh }, new Option("all", ""), ...values.map((v) => new Option(v, v)));
    byId("filters").append(make("label", {}, name, select));
    return select;
  });

  function refresh() {
    const chosen = order.filter((index) => filters.every((f, column) => !f.value || f.value === data.rows[index][column]));
    const link = (/** @type {number} */ index) => make("a", { href: `#trial-${index}` }, "open");
    table.tBodies[0].replaceChildren(...chosen.slice(0, MAX_LISTED).map((index) => tableRow([link(index), ...data.rows[index]])));
    count.textContent = `${chosen.length} trial(s)${chosen.length > MAX_LISTED ? `; the first ${MAX_LISTED} are listed` : ""}.`;
  }

  makeSortable(table, (column, direction) => {
    order.sort((a, b) => direction * (column === 0 ? a - b : compare(data.rows[a][column - 1], data.rows[b][column - 1])));
    refresh();
  });
  byId("trial-list").append(count, scrolling(table));
  byId("trials").hidden = false;
  refresh();
  return (/** @type {string[]} */ ...values) => {
    filters.forEach((filter, column) => (filter.value = values[column] ?? ""));
    refresh();
  };
}

/**
 * The class under test, with its coverage and the mutants that are alive.
 * @param {Class} type
 * @param {Found} found
 */
function sourceTable(type, found) {
  const code = new Map(type.lines.map(([line, branches], index) => [line, { branches, covered: found.lines[index] }]));
  const alive = type.mutants.map(([line, text], index) => ({ line, text, status: found.mutants[index] })).filter((m) => m.status !== "k");
  const source = type.source?.split("\n").slice(0, -1) ?? [];
  const numbers = new Set([...source.map((_, index) => index + 1), ...code.keys(), ...alive.map((mutant) => mutant.line)]);
  const table = make("table", { className: "source" });
  for (const number of [...numbers].sort((a, b) => a - b)) {
    const line = code.get(number);
    const state = !line ? "" : line.covered < 0 ? "missed" : line.covered < line.branches ? "partly" : "covered";
    const mark = !line ? "" : line.covered < 0 ? "missed" : line.branches ? `${line.covered}/${line.branches}` : "run";
    table.append(Object.assign(tableRow([String(number), mark, source[number - 1] ?? ""]), { className: state }));
    for (const mutant of alive.filter((each) => each.line === number)) {
      const text = `${mutant.status === "s" ? "survived" : "not reached"}: ${mutant.text}`;
      table.append(Object.assign(tableRow(["", "mutant", text]), { className: "mutant" }));
    }
  }
  return scrolling(table);
}

/**
 * @param {string} title
 * @param {string[]} header
 * @param {List} list
 */
function listing(title, header, { rows, total }) {
  const rest = total > rows.length ? [note(`The other ${total - rows.length} are in the trial's details.json.`)] : [];
  return total ? [make("h3", {}, `${title} (${total})`), scrolling(makeTable(header, rows, "wrapped")), ...rest] : [];
}

/** @param {Detail} detail */
function detailParts({ folder, outcome, problems, log, conversation, arithmetic, class: key, found }) {
  /** @type {HTMLElement[]} */
  const parts = [note(`Outcome of generation: ${outcome}. Stored in ${folder}.`)];
  if (problems.length) {
    parts.push(make("ul", { className: "warnings" }, ...problems.map((line) => make("li", {}, line))));
  }
  if (arithmetic && found) {
    parts.push(
      make("h3", {}, "Arithmetic"),
      scrolling(makeTable(["step", "working", "points", "so far"], arithmetic)),
      ...listing("Steps of salvage", ["file", "step", "why"], found.salvage),
      ...listing("Files that do not compile", ["file", "errors"], found.uncompilable),
      ...listing("Broken tests", ["test", "why", "message"], found.broken),
      ...listing("Tests found flaky after the five runs", ["test", "why", "message"], found.flaky),
      ...listing("Tests that reveal the fault", ["test", "message"], found.revealing),
    );
  }
  parts.push(make("h3", {}, "The tool's log"), log ? make("pre", { tabIndex: 0 }, log) : note("It is empty."));
  if (conversation !== null) {
    const text = conversation ? make("pre", { tabIndex: 0 }, conversation) : note("It sent no request.");
    parts.push(make("h3", {}, "Its conversation with the model"), text);
  }
  if (key && found) {
    const type = data.classes[key];
    const legend = "Each line with code shows whether it ran, or how many of its branches. Under it are its living mutants.";
    parts.push(make("h3", {}, type.name), note(type.source ? legend : `Its source is not stored. ${legend}`), sourceTable(type, found));
  }
  return parts;
}

/** Shows the trial that the address names, or else the overview. */
function route() {
  const index = Number(/^#trial-(\d+)$/.exec(location.hash)?.[1]);
  const [row, detail] = [data.rows[index], data.details[index]];
  const returning = byId("overview").hidden && !row;
  byId("overview").hidden = Boolean(row);
  byId("trial").hidden = !row;
  if (row) {
    byId("trial").replaceChildren(
      make("h2", {}, `${row[0]} on ${row[1]} at ${row[2]} s, run ${row[3]}`),
      make("p", { className: "back" }, make("a", { href: "#trials" }, "Back to the trials")),
      scrolling(makeTable(data.columns.slice(4), [row.slice(4)])),
      ...(detail ? detailParts(detail) : [note("Nothing more is stored of this trial.")]),
    );
    scrollTo(0, 0);
  } else if (returning) {
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }
}

for (const table of document.querySelectorAll("table")) {
  makeSortable(table, (column, direction) => {
    const key = (/** @type {HTMLTableRowElement} */ row) => row.cells[column].dataset.value ?? row.cells[column].textContent ?? "";
    [...table.tBodies[0].rows].sort((a, b) => direction * compare(key(a), key(b))).forEach((row) => table.tBodies[0].append(row));
  });
}

const narrow = setUpTrialList();
const heatMap = /** @type {HTMLTableElement} */ (byId("subjects-table"));
for (const row of heatMap.tBodies[0].rows) {
  const subject = row.cells[0].textContent ?? "";
  for (const cell of row.cells) {
    const tool = cell.cellIndex ? (heatMap.rows[0].cells[cell.cellIndex].textContent ?? "") : "";
    cell.replaceChildren(make("a", { href: "#trials", onclick: () => narrow(tool, subject) }, cell.textContent ?? ""));
  }
}

addEventListener("hashchange", route);
route();
