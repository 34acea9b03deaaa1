// Two tools, subject by subject.

/** @typedef {{subject: string, cells: HTMLTableCellElement[], lead: number}} Compared The lead is NaN without both scores. */

/**
 * Mann-Whitney's test of the first tool against the second, by subject. A report of very many tools has none.
 * @param {string[]} tools
 */
function duelsOf(tools) {
  const { subjects, pairs } = data.comparison;
  const pair = pairs.find((it) => tools[0] !== tools[1] && tools.every((tool) => it.tools.includes(tool)));
  const isTurned = pair?.tools[0] !== tools[0];
  return new Map(pair?.duels.map(([a12, p, isSignificant], index) => [subjects[index], { a12: isTurned ? 1 - a12 : a12, p, isSignificant }]));
}

/**
 * A bar from the middle of its cell: to the right where the first tool leads.
 * @param {number} share of the greatest lead, from -1 to 1
 */
function leadBar(share) {
  const bar = make("div", {});
  const [width, background] = [`${50 * Math.abs(share)}%`, share > 0 ? "var(--first)" : "var(--second)"];
  Object.assign(bar.style, { width, background, marginLeft: `${50 + 50 * Math.min(share, 0)}%` });
  return bar;
}

/**
 * @param {string[]} tools
 * @param {Compared[]} subjects
 */
function comparisonTable(tools, subjects) {
  const [duels, greatest] = [duelsOf(tools), subjects.reduce((most, { lead }) => Math.max(most, Math.abs(lead) || 0), 1e-9)];
  const rows = subjects.map(({ subject, cells, lead }) => {
    const scores = cells.map((cell, side) => linkToTrials(cell.textContent ?? "", tools[side], subject));
    const duel = isNaN(lead) ? undefined : duels.get(subject);
    const better = duel?.isSignificant ? (duel.a12 > 0.5 ? "first" : "second") : "";
    const difference = isNaN(lead) ? ["", ""] : [lead.toFixed(2).replace(/^-(0\.00)$/, "$1"), leadBar(lead / greatest)];
    return [subject, ...scores, ...difference, duel?.a12.toFixed(2) ?? "", duel?.p ?? "", better];
  });
  const header = ["subject", ...tools, "difference", "", "A12", "p", "significantly better"];
  const classes = ["name", "number tool", "number tool", "number", "lead", "number", "number", ""];
  return Object.assign(makeTable(tools.join(" against "), header, classes, rows), { id: "comparison-table" });
}

/**
 * @param {string[]} tools
 * @param {Compared[]} subjects
 */
function comparisonSummary([first, second], subjects) {
  const count = (/** @type {(lead: number) => boolean} */ holds) => subjects.filter(({ lead }) => holds(lead)).length;
  const [ties, unknown] = [count((lead) => Math.abs(lead) <= 1e-9), count(isNaN)];
  const sentences = [
    `${first} scores more on ${counted(count((lead) => lead > 1e-9), "subject")}, and ${second} on ${count((lead) => lead < -1e-9)}.`,
    ties ? `They tie on ${ties}.` : "",
    unknown ? `On ${unknown}, one of them has no measured trial.` : "",
  ];
  return make("p", {}, sentences.filter(Boolean).join(" "));
}

/**
 * Returns the comparison's view.
 * @param {HTMLTableElement} scores the table of subjects, before it is sorted
 */
function setUpComparison(scores) {
  const names = [...scores.rows[0].cells].slice(1).map((cell) => cell.textContent ?? "");
  const rows = [...scores.tBodies[0].rows];
  const selects = ["first", "second"].map((name) => {
    const select = make("select", { name }, ...names.map((tool) => new Option(tool, tool)));
    select.onchange = () => choose(select, { [name]: select.value });
    return select;
  });
  const result = make("div", {});
  const legend =
    "A12 is the chance that a run of the first tool beats one of the second. p is from Mann-Whitney's test on the runs " +
    `of all budgets, without a correction for the number of subjects. It is significant below ${data.comparison.alpha}.`;
  const controls = make("div", { className: "controls" }, ...selects.map((select) => make("label", {}, select.name, select)));
  byId("comparison").append(controls, result, note(legend));
  byId("comparison").hidden = false;

  let [shown, sortView] = ["", () => {}];
  return () => {
    const tools = selects.map((select, side) => (select.value = names.includes(chosen(select.name)) ? chosen(select.name) : names[side]));
    if (shown !== JSON.stringify(tools)) {
      const subjects = rows.map((row) => {
        const cells = tools.map((tool) => row.cells[1 + names.indexOf(tool)]);
        return { subject: row.cells[0].textContent ?? "", cells, lead: Number(cells[0].dataset.value) - Number(cells[1].dataset.value) };
      });
      const table = comparisonTable(tools, subjects);
      result.replaceChildren(comparisonSummary(tools, subjects), scrolling(table));
      [shown, sortView] = [JSON.stringify(tools), sortedRows(table, "comparison")];
    }
    sortView();
  };
}
