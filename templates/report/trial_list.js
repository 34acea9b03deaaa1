// The list of all trials, with its filters and pages.

const PAGE_LENGTH = 200;
const FILTERS = data.columns.slice(0, 3);

/**
 * A link to the trials of a tool on a subject. An empty name stands for all.
 * @param {string} text
 * @param {string} tool
 * @param {string} subject
 */
const linkToTrials = (text, tool, subject) => link("trials", text, { tool, subject, budget: "", page: "" });

/** Returns the list's view. */
function setUpTrialList() {
  const classes = ["", ...data.columns.map((name, column) => (column < 2 ? "name" : name === "fault" ? "" : "number"))];
  const table = makeTable("Trials", ["", ...data.columns], classes);
  const sort = makeSortable(table, "trials", { page: "" });
  const byName = (/** @type {number} */ a, /** @type {number} */ b) =>
    data.rows[a].slice(0, SCORE).reduce((order, text, column) => order || compare(text, data.rows[b][column]), 0);
  const all = data.rows.map((_, index) => index).sort(byName);

  const filters = FILTERS.map((name, column) => {
    const values = [...new Set(data.rows.map((row) => row[column]))].sort(compare);
    const select = make("select", { name }, new Option("all", ""), ...values.map((value) => new Option(value, value)));
    select.onchange = () => {
      choose(select, { [name]: select.value, page: "" });
      scrollToTop(table);
    };
    byId("filters").append(make("label", {}, name, select));
    return select;
  });
  const count = make("span", { className: "note", ariaLive: "polite" });
  const [previous, next] = ["Previous", "Next"].map((text) => make("button", { type: "button", name: text.toLowerCase() }, text));
  byId("trial-list").append(make("div", { className: "controls" }, count, previous, next), scrolling(table));
  byId("trials").append(...(data.cut ? [note(data.cut)] : []));
  byId("trials").hidden = false;

  return () => {
    const wanted = FILTERS.map(chosen);
    filters.forEach((filter, column) => (filter.value = wanted[column]));
    const matches = all.filter((index) => wanted.every((value, column) => !value || value === data.rows[index][column]));
    const pages = Math.max(1, Math.ceil(matches.length / PAGE_LENGTH));
    const page = Math.min(Math.max(parseInt(chosen("page")) || 1, 1), pages);
    const first = (page - 1) * PAGE_LENGTH;
    const listed = sort(matches, (index, column) => data.rows[index][column - 1]).slice(first, first + PAGE_LENGTH);
    table.tBodies[0].replaceChildren(...listed.map((index) => tableRow([link(trialPlaces[index], "open"), ...data.rows[index]], classes)));
    count.textContent = `${pages > 1 ? `${first + 1} to ${first + listed.length} of ` : ""}${counted(matches.length, "trial")}`;
    for (const [button, target] of /** @type {const} */ ([[previous, page - 1], [next, page + 1]])) {
      // A button that is really disabled would lose the keyboard's focus.
      const exists = target >= 1 && target <= pages;
      Object.assign(button, { hidden: pages === 1, ariaDisabled: String(!exists) });
      button.onclick = () => {
        if (exists) {
          choose(button, { page: String(target) });
          scrollToTop(table);
        }
      };
    }
  };
}
