// Sorts tables by a click on a heading.

const collator = new Intl.Collator("en", { numeric: true });

/** @typedef {number | string | null} SortKey It is null for a missing value. */

/**
 * A missing value comes last in both directions.
 * @param {SortKey} a
 * @param {SortKey} b
 * @param {number} direction
 */
function compare(a, b, direction = 1) {
  if (a === null || b === null) {
    return Number(a === null) - Number(b === null);
  }
  return direction * (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b)));
}

/**
 * @param {string} text
 * @param {boolean} isNumeric whether its column is
 * @returns {SortKey}
 */
function sortKey(text, isNumeric) {
  const number = parseFloat(text);
  return isNumeric ? (isNaN(number) ? null : number) : text || null;
}

/**
 * Turns a table's headings into buttons. Returns a function that sorts items as the address says.
 * @param {HTMLTableElement} table
 * @param {string} name of the table, in the address
 * @param {Record<string, string>} alsoChanged the other choices that sorting changes
 */
function makeSortable(table, name, alsoChanged = {}) {
  const [headings, choice] = [[...table.querySelectorAll("th")], `sort.${name}`];
  // A tool may have the name of another column.
  const texts = headings.map((heading) => heading.textContent ?? "");
  const keys = texts.map((text, column) => (texts.indexOf(text) === column ? text : `${text}~${column}`));
  for (const [column, heading] of [...headings.entries()].filter(([column]) => texts[column])) {
    const way = () => (heading.ariaSort === "ascending" ? "down" : "up");
    const onclick = () => {
      choose(table, { [choice]: `${way()}.${keys[column]}`, ...alsoChanged });
      scrollToTop(table);
    };
    heading.replaceChildren(make("button", { type: "button", onclick }, texts[column]));
  }
  /**
   * @template Item
   * @param {Item[]} items
   * @param {(item: Item, column: number) => string} text
   */
  return (items, text) => {
    const [, way, by] = /^(up|down)\.(.*)$/s.exec(chosen(choice)) ?? [];
    const column = keys.indexOf(by);
    headings.forEach((heading, index) => (heading.ariaSort = index !== column ? null : way === "up" ? "ascending" : "descending"));
    if (column < 0) {
      return items;
    }
    const isNumeric = headings[column].classList.contains("number");
    const keyed = items.map((item) => ({ item, key: sortKey(text(item, column), isNumeric) }));
    return keyed.sort((a, b) => compare(a.key, b.key, way === "up" ? 1 : -1)).map(({ item }) => item);
  };
}

/**
 * Makes a table sortable that has all its rows. Returns its view.
 * @param {HTMLTableElement} table
 * @param {string} name
 */
function sortedRows(table, name) {
  const [sort, body] = [makeSortable(table, name), table.tBodies[0]];
  const rows = [...body.rows];
  return () => {
    const sorted = sort(rows, (row, column) => row.cells[column].dataset.value ?? row.cells[column].textContent ?? "");
    if (sorted.some((row, index) => row !== body.rows[index])) {
      sorted.forEach((row) => body.append(row));
    }
  };
}
