// Two tools, subject by subject.

/** @typedef {{subject: string, cells: HTMLTableCellElement[], lead: number}} Compared The lead is NaN without both scores. */

/**
 * The tests of the first tool against the second: by subject, and each one's wins. A report of very many tools has none.
 * @param {string[]} tools
 */
function duelsOf(tools) {
  const { subjects, pairs } = data.comparison;
  const pair = pairs.find((it) => tools.every((tool) => it.tools.includes(tool)));
  const isTurned = pair?.tools[0] !== tools[0];
  return {
    duels: new Map(pair?.duels.map(([a12, p, isSignificant], index) => [subjects[index], { a12: isTurned ? 1 - a12 : a12, p, isSignificant }])),
    wins: isTurned ? pair?.wins.slice().reverse() : pair?.wins,
  };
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
  const [{ duels }, greatest] = [duelsOf(tools), subjects.reduce((most, { lead }) => Math.max(most, Math.abs(lead) || 0), 1e-9)];
  const rows = subjects.map(({ subject, cells, lead }) => {
    const scores = cells.map((cell, side) => linkToTrials(cell.textContent ?? "", tools[side], subject));
    const duel = duels.get(subject);
    const better = duel?.isSignificant ? tools[duel.a12 > 0.5 ? 0 : 1] : "";
    const difference = isNaN(lead) ? ["", ""] : [lead.toFixed(2).replace(/^-(0\.00)$/, "$1"), leadBar(lead / greatest)];
    return [subject, ...scores, ...difference, duel?.a12.toFixed(2) ?? "", duel?.p ?? "", better];
  });
  const header = ["subject", ...tools, "difference", "", "A12", "p", "significantly better"];
  const classes = ["name", "number tool", "number tool", "number", "lead", "number", "number", "text"];
  return Object.assign(makeTable(tools.join(" against "), header, classes, rows), { id: "comparison-table" });
}

/**
 * @param {string[]} tools
 * @param {Compared[]} subjects
 */
function comparisonSummary([first, second], subjects) {
  const count = (/** @type {(lead: number) => boolean} */ holds) => subjects.filter(({ lead }) => holds(lead)).length;
  const [ties, unknown] = [count((lead) => Math.abs(lead) <= 1e-9), count(isNaN)];
  const { wins } = duelsOf([first, second]);
  const sentences = [
    wins ? `${first} wins on ${counted(wins[0], "subject")}, and ${second} on ${wins[1]}: there it is significantly better.` : "",
    `${first} has the higher score on ${count((lead) => lead > 1e-9)}, and ${second} on ${count((lead) => lead < -1e-9)}.`,
    ties ? `The scores are equal on ${ties}.` : "",
    unknown ? `On ${unknown}, one of them has no measured trial, which the tests take as 0.` : "",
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
  const selects = ["first", "second"].map((name) => make("select", { name }, ...names.map((tool) => new Option(tool, tool))));
  /** The two that are shown. They are never the same. */
  const chosenTools = () => {
    const first = names.includes(chosen("first")) ? chosen("first") : names.filter((name) => name !== chosen("second"))[0];
    const others = names.filter((name) => name !== first);
    return [first, others.includes(chosen("second")) ? chosen("second") : others[0]];
  };
  for (const [side, select] of selects.entries()) {
    select.onchange = () => {
      const tools = chosenTools();
      const [first, second] = select.value === tools[1 - side] ? tools.reverse() : Object.assign(tools, { [side]: select.value });
      choose(select, { first, second });
    };
  }
  const result = make("div", {});
  const legend = (/** @type {string[]} */ [first, second]) =>
    `A12 is the chance that a run of ${first} beats one of ${second}. p is from Mann-Whitney's test on the runs ` +
    `of all budgets, without a correction for the number of subjects. It is significant below ${data.comparison.alpha}.`;
  const labels = ["Compare", "with"].map((text, side) => make("label", {}, text, selects[side]));
  byId("comparison").append(make("div", { className: "controls" }, ...labels), result);
  byId("comparison").hidden = false;

  let [shown, sortView] = ["", () => {}];
  return () => {
    const tools = chosenTools();
    selects.forEach((select, side) => (select.value = tools[side]));
    if (shown !== JSON.stringify(tools)) {
      const subjects = rows.map((row) => {
        const cells = tools.map((tool) => row.cells[1 + names.indexOf(tool)]);
        return { subject: row.cells[0].textContent ?? "", cells, lead: Number(cells[0].dataset.value) - Number(cells[1].dataset.value) };
      });
      const table = comparisonTable(tools, subjects);
      makeOneStop(table);
      result.replaceChildren(comparisonSummary(tools, subjects), scrolling(table), note(legend(tools)));
      [shown, sortView] = [JSON.stringify(tools), sortedRows(table, "comparison")];
    }
    sortView();
  };
}
