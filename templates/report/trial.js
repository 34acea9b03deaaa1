// The page of one trial.

/** @type {Record<string, string | undefined>} By what stands in place of the score. */
const WITHOUT_MEASUREMENT = {
  lost: "This trial is lost: it has no measurement.",
  refused: "The gateway refused every request of this trial, so it has no tests, and counts as 0.",
  unfinished: "This trial is unfinished: it has no measurement yet. `joust status` says why.",
};

/** @param {string[]} lines */
const warningList = (lines) => (lines.length ? [make("ul", { className: "warnings" }, ...lines.map((line) => make("li", {}, line)))] : []);

/**
 * @param {[string, string]} part its title, and its name in the address
 * @param {string[]} header
 * @param {List} list
 * @param {(row: string[]) => (Node | string)[]} cells
 */
function listing([title, name], header, { rows, total }, cells) {
  const rest = total > rows.length ? [note(`The other ${total - rows.length} are in the trial's details.json.`)] : [];
  const classes = header.map((column) => (column === "line" ? "number" : "text"));
  const table = Object.assign(makeTable(title, header, classes, rows.map(cells)), { className: "wrapped", id: `list-${name}` });
  return total ? [partHeading(`${title} (${total})`, name), scrolling(table), ...rest] : [];
}

/**
 * The issue, the fix and the test that is closest to showing the fault, side by side.
 * @param {string} place
 * @param {Class} type
 * @param {Found} found
 * @param {Code} code
 */
function faultParts(place, type, found, code) {
  const [test, transition] = found.transitions.rows[0] ?? [];
  const diffLine = (/** @type {string} */ line) => make("span", { className: { "+": "covered", "-": "missed" }[line[0]] ?? "" }, `${line}\n`);
  const text = test && textOfTest(code, test);
  const columns = [
    [make("h4", {}, "The issue"), type.issue ? make("pre", { tabIndex: 0 }, type.issue) : note("The tool was shown none.")],
    [make("h4", {}, "The fix"), type.fix ? make("pre", { tabIndex: 0 }, ...type.fix.trimEnd().split("\n").map(diffLine)) : note("It changes other files than this one.")],
    [
      make("h4", {}, transition === "fail to pass" ? "The revealing test" : "No test reveals the fault"),
      ...(test ? [make("p", { className: "note" }, testLinks(place, code)(test), `: ${transition}`)] : []),
      ...(text ? [make("pre", { tabIndex: 0 }, text)] : []),
    ],
  ];
  const changed = codeLines(type, found).filter(({ line }) => found.changed_lines?.includes(line));
  const covered = `The stable tests cover ${changed.filter(({ state }) => state !== "missed").length} of the ${counted(changed.length, "line")} with code that the fix has changed.`;
  return [
    partHeading("The fault", "fault"),
    make("div", { className: "side-by-side" }, ...columns.map((column) => make("div", {}, ...column))),
    make("p", { className: "line-links" }, covered, ...changed.map(({ line }) => linkToLine(place, line))),
  ];
}

/**
 * What has cost points comes first.
 * @param {string} place
 * @param {string[][]} arithmetic
 * @param {Class} type
 * @param {Found} found
 * @param {Code} code
 */
function findingParts(place, arithmetic, type, found, code) {
  const toTest = testLinks(place, code);
  const linked = (/** @type {string[]} */ [test, ...rest]) => [toTest(test), ...rest];
  const gaps = gapParts(place, type, found);
  const isScoredOnGaps = !found.changed_lines && !found.added;
  const added = found.added && listing(["New to the project's tests", "added"], ["line", "what", "by"], found.added, ([test, line, what]) => [linkToLine(place, line), what, toTest(test)]);
  return [
    ...listing(["Compiler errors", "errors"], ["file", "error"], found.errors, ([name, error]) => [toTest(name, name.replace(/:\d+$/, "")), error]),
    ...listing(["Broken tests", "broken"], ["test", "why", "message"], found.broken, linked),
    ...listing(["Tests found flaky after the five runs", "flaky"], ["test", "why", "message"], found.flaky, linked),
    ...listing(["Code-bound tests, which kill and reveal nothing", "code-bound"], ["test", "on the placebo"], found.code_bound, linked),
    ...listing(["Unlinked tests, which fail only for a missing member", "unlinked"], ["test", "on the buggy version"], found.unlinked, linked),
    ...(isScoredOnGaps ? gaps : []),
    ...(found.changed_lines ? faultParts(place, type, found, code) : []),
    ...(added?.length === 0 ? [partHeading("New to the project's tests (0)", "added")] : added ?? []),
    partHeading("Arithmetic", "arithmetic"),
    scrolling(makeTable("Arithmetic", ["step", "working", "points", "so far"], ["name", "text", "number", "number"], arithmetic)),
    ...listing(["Steps of salvage", "salvage"], ["file", "step", "why"], found.salvage, (row) => row),
    ...listing(["Tests that reveal the fault", "revealing"], ["test", "message"], found.revealing, linked),
    ...listing(["Before and after the fix", "transitions"], ["test", "result"], found.transitions, linked),
    ...(isScoredOnGaps ? [] : gaps),
    ...killParts(place, type, found, toTest),
  ];
}

/**
 * @param {string} place
 * @param {Detail} detail
 */
function detailParts(place, { folder, outcome, problems, model, log, conversation, arithmetic, class: key, found, code }) {
  /** @type {HTMLElement[]} */
  const parts = arithmetic && key && found && code ? findingParts(place, arithmetic, data.classes[key], found, code) : [];
  parts.push(partHeading("The tool's log", "log"), log ? make("pre", { tabIndex: 0 }, log) : note("It is empty."));
  if (conversation !== null) {
    const text = conversation ? make("pre", { tabIndex: 0 }, conversation) : note("It sent no request.");
    parts.push(partHeading(`Its conversation with ${model}`, "conversation"), text);
  }
  if (key && found && code) {
    parts.push(...testCodeParts(code, folder), ...sourceParts(data.classes[key], found));
  }
  const shortName = (/** @type {HTMLElement} */ part) => (part.id === "part-source" ? "Source" : part.textContent?.replace(/, which .*( \(\d+\))$/, "$1") ?? "");
  const links = parts.filter((part) => part.id.startsWith("part-")).map((part) => link(`${place}/${part.id}`, shortName(part)));
  const { rows, total } = found?.warnings ?? { rows: [], total: 0 };
  const more = total > rows.length ? [`${total - rows.length} more warnings are in the trial's details.json.`] : [];
  return [
    note(`${model ? `Model: ${model}. ` : ""}Outcome of generation: ${outcome}. Stored in ${folder}.`),
    ...warningList([...problems, ...rows.flat(), ...more]),
    make("nav", { id: "trial-parts", ariaLabel: "Parts of this trial" }, ...links),
    ...parts,
  ];
}

/** @param {string[]} row */
function figureList(row) {
  const figure = (/** @type {string} */ name, /** @type {number} */ column) =>
    column < SCORE || !row[column] ? [] : [make("div", {}, make("dt", {}, name), make("dd", {}, row[column]))];
  return make("dl", { className: "figures" }, ...data.columns.flatMap(figure));
}

/** @param {string} place */
function trialParts(place) {
  const index = trialPlaces.indexOf(place);
  const back = make("p", { className: "back" }, link("trials", "Back to the trials"));
  if (index < 0) {
    return [make("h2", {}, "This report has no such trial"), back];
  }
  const [row, detail] = [data.rows[index], data.details[index]];
  const absence = WITHOUT_MEASUREMENT[row[SCORE]];
  return [
    make("h2", {}, make("bdi", {}, row[0]), " on ", make("bdi", {}, row[1]), ` at ${row[2]} s, run ${row[3]}`),
    back,
    ...(absence ? warningList([absence]) : [figureList(row)]),
    ...(detail ? detailParts(place, detail) : [note("Nothing more is stored of this trial.")]),
  ];
}
