// The code of a trial's tests.

/** @typedef {(name: string, text?: string) => Node | string} TestLink Makes a name a link, if the page has its code. */

/**
 * @param {string} place of the trial
 * @param {Code} code
 * @returns {TestLink}
 */
function testLinks(place, code) {
  const places = new Map(code.places);
  return (name, text = name) => {
    const [file, line] = places.get(name) ?? [];
    return line ? link(`${place}/F${file}L${line}`, text) : text;
  };
}

/**
 * @param {Code} code
 * @param {number} file
 * @returns {[number, string][]} each line that the page has, with its number
 */
const linesOf = (code, file) => code.files[file].parts.flatMap(([first, text]) => text.split("\n").map((line, index) => /** @type {[number, string]} */ ([first + index, line])));

/**
 * The text of one test. It is empty if the page lacks it.
 * @param {Code} code
 * @param {string} name
 */
function textOfTest(code, name) {
  const [file, first, last] = new Map(code.places).get(name) ?? [-1, 0, 0];
  const lines = file < 0 ? [] : linesOf(code, file).filter(([number]) => number >= first && number <= last);
  const indent = Math.min(...lines.filter(([, text]) => text.trim()).map(([, text]) => text.search(/\S/)));
  return lines.map(([, text]) => text.slice(indent)).join("\n");
}

/**
 * @param {Code} code
 * @param {string} folder of the trial
 */
function testCodeParts(code, folder) {
  const files = code.files.flatMap(({ name }, file) => {
    const table = make("table", { className: "source" });
    let previous = 0;
    for (const [number, text] of linesOf(code, file)) {
      if (number > previous + 1) {
        table.append(tableRow(["\u22ee", ""]));
      }
      table.append(Object.assign(tableRow([String(number), text]), { id: `F${file}L${number}` }));
      previous = number;
    }
    return [make("h4", {}, name), scrolling(table)];
  });
  const cut = files.length ? "only the tests that are named above, as far as there is room" : "none of it";
  const words = code.is_whole ? (files.length ? "" : "It has no source file.") : `The suite is large, so this page has ${cut}. All is in ${folder}/suite.`;
  return [partHeading("The tests' code", "code"), ...(words ? [note(words)] : []), ...files];
}
