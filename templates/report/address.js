// All that a reader chooses is in the address, as `#PLACE?CHOICES`. The place is a section or a trial.

/** @param {string} hash */
function parseAddress(hash) {
  const [, place, choices] = /^#?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return { place, choices: new URLSearchParams(choices) };
}

/** @param {string} name */
const chosen = (name) => parseAddress(location.hash).choices.get(name) ?? "";

/**
 * The address of a place, with the present choices and some changes. An empty value drops its choice.
 * @param {string} place
 * @param {Iterable<[string, string]>} changes
 */
function changedAddress(place, changes) {
  const { choices } = parseAddress(location.hash);
  for (const [name, value] of changes) {
    if (value) {
      choices.set(name, value);
    } else {
      choices.delete(name);
    }
  }
  return `#${place}?${choices}`.replace(/\?$/, "");
}

/** @type {(() => void)[]} Each brings a part of the page in line with the address. */
const views = [];

/**
 * Changes choices, without a step in the history.
 * @param {Element} control the address then leads to its section
 * @param {Record<string, string>} changes
 */
function choose(control, changes) {
  history.replaceState(null, "", changedAddress(control.closest("section")?.id ?? "", Object.entries(changes)));
  views.forEach((view) => view());
}

/**
 * @param {string} place
 * @param {string} text
 * @param {Record<string, string>} changes
 */
function link(place, text, changes = {}) {
  return make("a", { href: `#${place}?${new URLSearchParams(changes)}`.replace(/\?$/, "") }, text);
}

/**
 * Follows a link within the page, keeps the other choices, and notes the link for the way back.
 * @param {HTMLAnchorElement} anchor
 */
function follow(anchor) {
  const { place, choices } = parseAddress(anchor.hash);
  const within = anchor.closest("[id]");
  const twins = [...(within?.querySelectorAll("a") ?? [])].filter((it) => it.hash === anchor.hash);
  history.replaceState({ leftBy: anchor.hash, within: within?.id, nth: twins.indexOf(anchor) }, "");
  history.pushState(null, "", changedAddress(place, choices));
}

/**
 * Gives the keyboard's focus to a link. Returns whether the page has it.
 * @param {string | undefined} within the id of an element around it
 * @param {string | undefined} hash
 * @param {number} nth of the links there that have this hash
 */
function focusLink(within, hash, nth = 0) {
  const anchor = [...(document.getElementById(within ?? "")?.querySelectorAll("a") ?? [])].filter((it) => it.hash === hash)[nth];
  anchor?.focus();
  return Boolean(anchor);
}
