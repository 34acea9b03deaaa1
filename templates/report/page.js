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

function showPlace() {
  const { place } = parseAddress(location.hash);
  const [, trial = "", line = ""] = /^(trial\/.*?)(?:\/(L\d+))?$/.exec(place) ?? [];
  const left = openTrial;
  openTrial = trial;
  byId("overview").hidden = Boolean(trial);
  byId("trial").hidden = !trial;
  if (trial !== left) {
    byId("trial").replaceChildren(...(trial ? trialParts(trial) : []));
  }
  views.forEach((view) => view());

  const isBackInList = Boolean(left) && place === "trials";
  if (focusLink(history.state?.within, history.state?.leftBy) || (isBackInList && focusLink("trial-list", `#${left}`))) {
    return;
  }
  if (line) {
    goTo(document.getElementById(line), "center");
  } else if (trial) {
    goTo(byId("trial").querySelector("h2"), "end");
  } else {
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
  byId("heat-hint").hidden = false;
}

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
addEventListener("popstate", showPlace);
showPlace();
