// The class under test in one trial: its source, and what the suite has missed of it.

/**
 * @param {Class} type
 * @param {Found} found
 */
function codeLines(type, found) {
  return type.lines.map(([line, branches], index) => {
    const covered = found.lines[index];
    const state = covered < 0 ? "missed" : covered < branches ? "partly" : "covered";
    return { line, state, mark: covered < 0 ? "missed" : branches ? `${covered}/${branches}` : "run" };
  });
}

/**
 * @param {Class} type
 * @param {Found} found
 */
function livingMutants(type, found) {
  const all = type.mutants.map(([line, text], index) => ({ line, text, status: found.mutants[index] }));
  const alive = all.filter(({ status }) => status !== "k").sort((a, b) => a.line - b.line);
  return alive.map((mutant) => ({ ...mutant, status: mutant.status === "s" ? "survived" : "not reached" }));
}

/**
 * The missed lines and the living mutants, each a link into the source.
 * @param {string} place of the trial
 * @param {Class} type
 * @param {Found} found
 */
function gapParts(place, type, found) {
  const [lines, mutants] = [codeLines(type, found), livingMutants(type, found)];
  const toLine = (/** @type {number} */ line) => link(`${place}/L${line}`, String(line));
  /** @type {HTMLElement[]} */
  const parts = [];
  for (const [state, title] of [["missed", "Missed lines"], ["partly", "Lines with missed branches"]]) {
    const links = lines.filter((it) => it.state === state).map(({ line }) => toLine(line));
    parts.push(make("h3", {}, `${title} (${links.length})`), make("p", { id: `${state}-lines`, className: "line-links" }, ...links));
  }
  parts.push(make("h3", {}, `Living mutants (${mutants.length})`));
  if (mutants.length) {
    const rows = mutants.map(({ line, status, text }) => [toLine(line), status, text]);
    const table = makeTable("Living mutants", ["line", "why", "change"], ["number", "text", "text"], rows);
    parts.push(Object.assign(scrolling(table), { id: "living-mutants" }));
  }
  return parts;
}

/**
 * @param {Class} type
 * @param {Found} found
 */
function sourceParts(type, found) {
  const code = new Map(codeLines(type, found).map((it) => [it.line, it]));
  const mutants = livingMutants(type, found);
  const source = type.source?.replace(/\n$/, "").split("\n") ?? [];
  const numbers = new Set([...source.map((_, index) => index + 1), ...code.keys(), ...mutants.map(({ line }) => line)]);
  const table = make("table", { className: "source" });
  for (const number of [...numbers].sort((a, b) => a - b)) {
    const row = tableRow([String(number), code.get(number)?.mark ?? "", source[number - 1] ?? ""]);
    table.append(Object.assign(row, { id: `L${number}`, className: code.get(number)?.state ?? "" }));
    for (const { status, text } of mutants.filter(({ line }) => line === number)) {
      table.append(Object.assign(tableRow(["", "mutant", `${status}: ${text}`]), { className: "mutant" }));
    }
  }
  const legend = "Each line with code shows whether it ran, or how many of its branches. Under it are its living mutants.";
  return [make("h3", {}, type.name), note(type.source ? legend : `Its source is not stored. ${legend}`), scrolling(table)];
}
