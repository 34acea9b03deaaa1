// Tables that are larger than their box.

/**
 * Says which way a box goes on, and keeps its pinned names and headings from hiding anything in part.
 * @param {HTMLElement} box
 */
function describeScrolling(box) {
  const ways = {
    left: box.scrollLeft > 1,
    right: box.scrollLeft + box.clientWidth < box.scrollWidth - 1,
    above: box.scrollTop > 1,
    below: box.scrollTop + box.clientHeight < box.scrollHeight - 1,
  };
  const words = { left: "\u2190 more columns", right: "more columns \u2192", above: "\u2191 more rows", below: "\u2193 more rows" };
  const open = /** @type {(keyof ways)[]} */ (Object.keys(ways)).filter((way) => ways[way]);
  Object.assign(box.parentElement?.dataset ?? {}, { ways: open.join(" "), more: open.map((way) => words[way]).join("\u2003") });

  const headings = [...box.querySelectorAll("th")];
  const pinned = headings.filter((heading) => getComputedStyle(heading).left !== "auto");
  const edge = pinned[pinned.length - 1]?.getBoundingClientRect().right ?? 0;
  // What is left of a figure would pass for another figure.
  const cut = headings.find((heading) => {
    const { left, right } = heading.getBoundingClientRect();
    return heading.matches(".number") && left < edge - 1 && right > edge;
  });
  box.style.setProperty("--cover", `${cut ? Math.ceil(cut.getBoundingClientRect().right - edge) : 0}px`);
  box.style.scrollPaddingTop = `${box.querySelector("thead")?.offsetHeight ?? 0}px`;
  box.style.scrollPaddingLeft = `${pinned.reduce((width, heading) => width + heading.offsetWidth, 0)}px`;
}

const resizing = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    describeScrolling(/** @type {HTMLElement} */ (target.closest(".scroll")));
  }
});

/** @param {HTMLElement} box */
function watchScrolling(box) {
  box.addEventListener("scroll", () => describeScrolling(box));
  [box, ...box.children].forEach((element) => resizing.observe(element));
}

/** @param {HTMLElement} table */
function scrolling(table) {
  const box = make("div", { className: "scroll", tabIndex: 0 }, table);
  watchScrolling(box);
  return make("div", { className: "frame" }, box);
}

/**
 * Otherwise the middle of a table that has changed would look like its top.
 * @param {HTMLElement} table
 */
function scrollToTop(table) {
  table.closest(".scroll")?.scrollTo({ top: 0 });
}

/**
 * Makes the links of a table one stop of the Tab key. The arrow keys move between them.
 * @param {HTMLTableElement} table
 */
function makeOneStop(table) {
  const body = table.tBodies[0];
  let current = body.querySelector("a");
  body.querySelectorAll("a").forEach((anchor) => (anchor.tabIndex = anchor === current ? 0 : -1));
  body.addEventListener("focusin", ({ target }) => {
    if (current && target instanceof HTMLAnchorElement) {
      [current.tabIndex, target.tabIndex, current] = [-1, 0, target];
    }
  });
  body.addEventListener("keydown", (event) => {
    /** @type {Record<string, number[] | undefined>} */
    const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
    const [step, cell, row] = [steps[event.key], current?.closest("td"), current?.closest("tr")];
    const next = step && cell && row && body.rows[row.sectionRowIndex + step[0]]?.cells[cell.cellIndex + step[1]]?.querySelector("a");
    if (next && !event.altKey) {
      event.preventDefault();
      next.focus();
    }
  });
}
