// What trials.rs, findings.rs, test_code.rs and comparison.rs have put into the page.

/** @typedef {{rows: string[][], total: number}} List */
/**
 * @typedef {{warnings: List, broken: List, flaky: List, code_bound: List, errors: List, salvage: List, revealing: List,
 *     unlinked: List, transitions: List, changed_lines: ?number[], added: ?List, lines: number[], mutants: string,
 *     killers: ?{names: string[], by_mutant: number[]}}} Found
 */
/**
 * @typedef {{name: string, source: ?string, lines: [number, number][], mutants: [number, string][], issue: ?string,
 *     fix: ?string}} Class
 */
/**
 * @typedef {{files: {name: string, parts: [number, string][]}[], places: [string, [number, number, number]][],
 *     is_whole: boolean}} Code
 */
/**
 * @typedef {{folder: string, outcome: string, problems: string[], model: ?string, log: string, conversation: ?string,
 *     arithmetic?: string[][], class?: string, found?: Found, code?: Code}} Detail
 */
/**
 * @typedef {{alpha: number, subjects: string[],
 *     pairs: {tools: string[], wins: number[], duels: [number, string, boolean][]}[]}} Duels
 */

/**
 * @type {{columns: string[], cut: ?string, rows: string[][], details: (?Detail)[], classes: Record<string, Class>,
 *     comparison: Duels}}
 */
const data = JSON.parse(byId("data").textContent ?? "");

/** The columns before it name a trial: tool, subject, budget and run. */
const SCORE = data.columns.indexOf("score");

/** Each trial's place in the address. A trial that the sources have twice gets a number. */
const trialPlaces = (() => {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return data.rows.map((row) => {
    const place = ["trial", ...row.slice(0, SCORE)].map(encodeURIComponent).join("/");
    const count = (seen.get(place) ?? 0) + 1;
    seen.set(place, count);
    return count > 1 ? `${place}~${count}` : place;
  });
})();
