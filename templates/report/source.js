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
function mutantsOf(type, found) {
  const source = type.source?.split("\n") ?? [];
  const all = type.mutants.map(([line, text], index) => ({
    line,
    change: () => markedChange(text, source[line - 1] ?? ""),
    status: { k: "killed", s: "survived" }[found.mutants[index]] ?? "not reached",
    killer: found.killers?.names[found.killers.by_mutant[index]] ?? "",
  }));
  return all.sort((a, b) => a.line - b.line);
}

/**
 * Where a mutant is described by its new line, marks what differs from the old one.
 * @param {string} description
 * @param {string} oldLine
 */
function markedChange(description, oldLine) {
  const [, start, newLine] = /^(became )(.*)$/s.exec(description) ?? [];
  if (!start || !oldLine) {
    return make("span", {}, description);
  }
  const [before, after] = [oldLine, newLine].map((text) => [...(text.trim().match(/[\w.]+|[-+*/%<>=!&|^~@]+|\s+|./gs) ?? [])]);
  const [head, tail] = [[start], /** @type {string[]} */ ([])];
  while (after.length && before[0] === after[0]) {
    head.push(...after.splice(0, 1));
    before.shift();
  }
  while (after.length && before[before.length - 1] === after[after.length - 1]) {
    tail.unshift(...after.splice(-1));
    before.pop();
  }
  const changed = after.length ? make("mark", {}, after.join("")) : make("mark", {}, make("del", {}, before.join("")));
  return make("span", {}, head.join(""), changed, tail.join(""));
}

/**
 * @param {string} place of the trial
 * @param {number | string} line
 */
const linkToLine = (place, line) => (line ? link(`${place}/L${line}`, String(line)) : "");

/**
 * The missed lines and the living mutants, each a link into the source.
 * @param {string} place of the trial
 * @param {Class} type
 * @param {Found} found
 */
function gapParts(place, type, found) {
  const [lines, mutants] = [codeLines(type, found), mutantsOf(type, found).filter(({ status }) => status !== "killed")];
  /** @type {HTMLElement[]} */
  const parts = [];
  for (const [state, title] of [["missed", "Missed lines"], ["partly", "Lines with missed branches"]]) {
    const links = lines.filter((it) => it.state === state).map(({ line }) => linkToLine(place, line));
    parts.push(partHeading(`${title} (${links.length})`, state), make("p", { id: `${state}-lines`, className: "line-links" }, ...links));
  }
  if (type.mutants.length) {
    parts.push(partHeading(`Living mutants (${mutants.length})`, "living"));
  }
  if (mutants.length) {
    const rows = mutants.map(({ line, status, change }) => [linkToLine(place, line), status, change()]);
    const table = makeTable("Living mutants", ["line", "why", "change"], ["number", "text", "text"], rows);
    parts.push(Object.assign(scrolling(table), { id: "living-mutants" }));
  }
  return parts;
}

/**
 * @param {string} place of the trial
 * @param {Class} type
 * @param {Found} found
 * @param {TestLink} toTest
 */
function killParts(place, type, found, toTest) {
  const killed = mutantsOf(type, found).filter(({ status }) => status === "killed");
  const rows = killed.map(({ line, change, killer }) => [linkToLine(place, line), change(), toTest(killer)]);
  const table = makeTable("Killed mutants", ["line", "change", "killed by"], ["number", "text", "text"], rows);
  const lack = found.killers ? [] : [note("Their killers are in the trial's details.json.")];
  return killed.length ? [partHeading(`Killed mutants (${killed.length})`, "killed"), ...lack, Object.assign(scrolling(table), { id: "killed-mutants" })] : [];
}

/**
 * @param {Class} type
 * @param {Found} found
 */
function sourceParts(type, found) {
  const code = new Map(codeLines(type, found).map((it) => [it.line, it]));
  const mutants = mutantsOf(type, found).filter(({ status }) => status !== "killed");
  const source = type.source?.replace(/\n$/, "").split("\n") ?? [];
  const numbers = new Set([...source.map((_, index) => index + 1), ...code.keys(), ...mutants.map(({ line }) => line)]);
  const table = make("table", { className: "source", id: "subject-source" });
  for (const number of [...numbers].sort((a, b) => a - b)) {
    const row = tableRow([String(number), code.get(number)?.mark ?? "", source[number - 1] ?? ""]);
    table.append(Object.assign(row, { id: `L${number}`, className: code.get(number)?.state ?? "" }));
    for (const { status, change } of mutants.filter(({ line }) => line === number)) {
      table.append(Object.assign(tableRow(["", "mutant", make("span", {}, `${status}: `, change())]), { className: "mutant" }));
    }
  }
  const legend = `Each line with code shows whether it ran, or how many of its branches.${mutants.length ? " Under it are its living mutants." : ""}`;
  return [partHeading(type.name, "source"), note(type.source ? legend : `Its source is not stored. ${legend}`), scrolling(table)];
}
