import { openDialog } from "./dialog.js";
import { button, h } from "./dom.js";
import { isField } from "./guard.js";

const HELP = {
  Anywhere: [["1 – 5", "Change screen"], ["/", "Find a person"], ["U", "Undo"], ["R", "Redo"], ["?", "This list"]],
  "People and faces": [
    ["← ↑ ↓ →", "Move"],
    ["Enter", "Open"],
    ["Space", "Select; with Shift, a range"],
    ["Ctrl A", "Select all"],
    ["N", "Name"],
    ["M", "Merge people, or move faces"],
    ["S", "Split a person"],
    ["I", "Ignore a stranger"],
    ["X", "Not a face"],
    ["C", "Make a face the cover"],
    ["Esc", "Clear the selection"],
  ],
  Guide: [["Space", "Tick a face"], ["A", "Tick all"], ["Y", "Yes, or confirm"], ["N", "No"], ["S", "Skip"], ["B", "Back"]],
  "A photo": [["← →", "Previous and next"], ["A", "Add a missed face"], ["Esc", "Close"]],
};
const OFF = "shortcuts-off";

/** The letter of a single-key shortcut, unless they are turned off. */
export const shortcut = (event) => (localStorage.getItem(OFF) ? null : event.key.toLowerCase());

export function showHelp() {
  const section = ([title, rows]) =>
    h("section", {}, h("h3", {}, title), h("dl", {}, rows.flatMap(([key, text]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, text)])));
  const onchange = ({ target }) => localStorage.setItem(OFF, target.checked ? "" : "yes");
  openDialog("Keyboard", (close) => [
    h("div.help", {}, Object.entries(HELP).map(section)),
    h(
      "div.buttons",
      {},
      h("label.grow", {}, h("input", { type: "checkbox", checked: !localStorage.getItem(OFF), onchange }), " Single-key shortcuts"),
      button("Done", () => close(), { kind: "primary", autofocus: true }),
    ),
  ]);
}

function pressed(event) {
  const chord = event.ctrlKey || event.metaKey;
  if (event.altKey || isField(event.target)) return null;
  if (chord) return { z: event.shiftKey ? "r" : "u", y: "r" }[event.key.toLowerCase()];
  return event.key.length > 1 ? event.key : shortcut(event);
}

function enterGrid(event) {
  const tile = [...document.querySelectorAll("main .tile")].find((each) => each.getBoundingClientRect().top > 0);
  if (!tile || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  tile.focus();
}

/** Where a shortcut may act: in the top dialog, else on the selection if there is one, else anywhere. */
function scopes() {
  const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
  const bar = document.querySelector(".selection:not([hidden])");
  return dialog ? [dialog] : bar ? [document.querySelector("header"), bar] : [document];
}

/**
 * A shortcut presses the last control that declares it, so that the keys and the screen cannot disagree.
 * If that one is disabled nothing happens: a screen's own Undo never falls through to the header's.
 */
export function listen() {
  addEventListener("keydown", (event) => {
    const key = !event.defaultPrevented && pressed(event);
    if (!key) return;
    if (event.target.matches("main, body") && ["ArrowDown", "ArrowRight"].includes(key)) enterGrid(event);
    const controls = scopes().flatMap((scope) => [...scope.querySelectorAll(`[aria-keyshortcuts="${CSS.escape(key)}"]`)]);
    const control = controls.findLast((each) => !each.closest("[hidden]"));
    if (!control) return;
    event.preventDefault();
    control.click();
  });
}
