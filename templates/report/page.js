// Sets the page up, and shows the place that the address names.

/** The place of the trial that is open, if one is. */
let openTrial = "";

/**
 * Moves the view and the keyboard's focus to an element.
 * @param {HTMLElement | null | undefined} element
 * @param {ScrollLogicalPosition} block
 */
function goTo(element, block) {
  element?.setAttribute("tabindex", "-1");
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block, inline: "start" });
}

const REPORT_TITLE = document.title;

/** Gives the focus back to the link by which the reader has left this place. Returns whether there is one. */
const focusLinkLeftBy = () => focusLink(history.state?.within, history.state?.leftBy, history.state?.nth);

function showPlace() {
  const { place } = parseAddress(location.hash);
  const [, trial = "", part = ""] = /^(trial\/.*?)(?:\/((?:F\d+)?L\d+|part-[a-z-]+))?$/.exec(place) ?? [];
  const left = openTrial;
  openTrial = trial;
  byId("overview").hidden = Boolean(trial);
  byId("trial").hidden = !trial;
  if (trial !== left) {
    byId("trial").replaceChildren(...(trial ? trialParts(trial) : []));
    document.title = trial ? `${byId("trial").querySelector("h2")?.textContent} \u2013 ${REPORT_TITLE}` : REPORT_TITLE;
  }
  views.forEach((view) => view());

  const isBackInList = Boolean(left) && place === "trials";
  if (focusLinkLeftBy() || (isBackInList && focusLink("trial-list", `#${left}`))) {
    return;
  }
  if (part) {
    goTo(document.getElementById(part), part.startsWith("L") ? "center" : "start");
  } else if (trial) {
    goTo(byId("trial").querySelector("h2"), "end");
  } else {
    document.getElementById(place)?.querySelectorAll("table").forEach(scrollToTop);
    goTo(document.getElementById(place)?.querySelector("h2"), "start");
  }
}

/** @param {HTMLTableElement} table */
function linkHeatMap(table) {
  for (const row of table.tBodies[0].rows) {
    const subject = row.cells[0].textContent ?? "";
    for (const cell of row.cells) {
      const tool = cell.cellIndex ? (table.rows[0].cells[cell.cellIndex].textContent ?? "") : "";
      cell.replaceChildren(linkToTrials(cell.textContent ?? "", tool, subject));
    }
  }
  makeOneStop(table);
  byId("heat-hint").hidden = false;
}

/** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".scroll")).forEach(watchScrolling);
for (const table of /** @type {NodeListOf<HTMLTableElement>} */ (document.querySelectorAll("table[id]"))) {
  views.push(sortedRows(table, table.id.replace(/-table$/, "")));
}
const heatMap = /** @type {HTMLTableElement} */ (byId("subjects-table"));
linkHeatMap(heatMap);
views.push(setUpTrialList());
if (heatMap.rows[0].cells.length > 2) {
  views.push(setUpComparison(heatMap));
}

addEventListener("click", (event) => {
  const anchor = event.target instanceof Element ? event.target.closest("a") : null;
  if (anchor && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
    event.preventDefault();
    follow(anchor);
    showPlace();
  }
});
addEventListener("popstate", () => {
  showPlace();
  // Where the address names an element, the browser then takes the focus there.
  setTimeout(focusLinkLeftBy);
});
showPlace();
