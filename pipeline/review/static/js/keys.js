import { openDialog } from "./dialog.js";
import { button, h } from "./dom.js";

const HELP = {
  Anywhere: [["1 – 5", "Change screen"], ["/", "Find a person"], ["U", "Undo"], ["?", "This list"]],
  "People and faces": [
    ["← ↑ ↓ →", "Move"],
    ["Enter", "Open"],
    ["Space", "Select; with Shift, a range"],
    ["N", "Name"],
    ["M", "Merge people, or move faces"],
    ["S", "Split a person"],
    ["I", "Ignore a stranger"],
    ["X", "Not a face"],
    ["Esc", "Clear the selection"],
  ],
  Suggestions: [["Y", "Yes"], ["N", "No"], ["S", "Skip"], ["B", "Back"]],
  "A photo": [["← →", "Previous and next"], ["A", "Add a missed face"], ["Esc", "Close"]],
};
const OFF = "shortcuts-off";

/** The letter of a single-key shortcut. A held key must not make a run of decisions unseen. */
export const shortcut = (event) => (event.repeat || localStorage.getItem(OFF) ? null : event.key.toLowerCase());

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
  if (event.altKey || event.target.closest("input:not([type=checkbox], [type=file])")) return null;
  if (chord) return event.key === "z" ? "u" : null;
  return event.key.length > 1 ? event.key : shortcut(event);
}

function enterGrid(event) {
  const tile = [...document.querySelectorAll("main .tile")].find((each) => each.getBoundingClientRect().top > 0);
  if (!tile || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  tile.focus();
}

/** A shortcut presses the last usable control that declares it, so that the keys and the screen cannot disagree. */
export function listen() {
  addEventListener("keydown", (event) => {
    const key = !event.defaultPrevented && pressed(event);
    if (!key) return;
    if (event.target.matches("main, body") && ["ArrowDown", "ArrowRight"].includes(key)) enterGrid(event);
    const scope = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
    const controls = scope.querySelectorAll(`[aria-keyshortcuts="${CSS.escape(key)}"]:not(:disabled)`);
    const control = [...controls].findLast((each) => !each.closest("[hidden]"));
    if (!control) return;
    event.preventDefault();
    if (control.matches("input")) control.focus();
    else control.click();
  });
}
