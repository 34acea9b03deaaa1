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
 * @param {string} title
 * @param {string[]} header
 * @param {List} list
 */
function listing(title, header, { rows, total }) {
  const rest = total > rows.length ? [note(`The other ${total - rows.length} are in the trial's details.json.`)] : [];
  const table = Object.assign(makeTable(title, header, header.map(() => "text"), rows), { className: "wrapped" });
  return total ? [make("h3", {}, `${title} (${total})`), scrolling(table), ...rest] : [];
}

/**
 * @param {string} place
 * @param {Detail} detail
 */
function detailParts(place, { folder, outcome, problems, log, conversation, arithmetic, class: key, found }) {
  /** @type {HTMLElement[]} */
  const parts = [note(`Outcome of generation: ${outcome}. Stored in ${folder}.`), ...warningList(problems)];
  if (arithmetic && key && found) {
    parts.push(
      ...gapParts(place, data.classes[key], found),
      make("h3", {}, "Arithmetic"),
      scrolling(makeTable("Arithmetic", ["step", "working", "points", "so far"], ["name", "text", "number", "number"], arithmetic)),
      ...listing("Steps of salvage", ["file", "step", "why"], found.salvage),
      ...listing("Files that do not compile", ["file", "errors"], found.uncompilable),
      ...listing("Broken tests", ["test", "why", "message"], found.broken),
      ...listing("Tests found flaky after the five runs", ["test", "why", "message"], found.flaky),
      ...listing("Code-bound tests, which kill and reveal nothing", ["test", "on the placebo"], found.code_bound),
      ...listing("Tests that reveal the fault", ["test", "message"], found.revealing),
    );
  }
  parts.push(make("h3", {}, "The tool's log"), log ? make("pre", { tabIndex: 0 }, log) : note("It is empty."));
  if (conversation !== null) {
    const text = conversation ? make("pre", { tabIndex: 0 }, conversation) : note("It sent no request.");
    parts.push(make("h3", {}, "Its conversation with the model"), text);
  }
  return key && found ? [...parts, ...sourceParts(data.classes[key], found)] : parts;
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
