import { get, post } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { count, number } from "./format.js";
import { refresh } from "./router.js";
import { complain, toast } from "./toast.js";

const POLL_MS = 1500;
/** Tiles must not move under a hand that is about to click. */
const IDLE_MS = 2000;
const banner = document.getElementById("banner");
let touched = -IDLE_MS;
let drawn;
let lost = false;
let counted;
let awaited = false;

/** The library's latest counts and activity. */
export const status = {};

function announce(kind, ...content) {
  banner.hidden = !kind;
  banner.className = kind ?? "";
  banner.role = kind === "problem" ? "alert" : null;
  const next = h("div", {}, content);
  if (next.textContent !== banner.textContent) fill(banner, next);
}

function show() {
  const { scan, problem, regrouping, folders, updating, updated } = status;
  if (problem) announce("problem", icon("warning"), problem);
  else if (scan) {
    const text = `Scanning: ${number(scan.done)} of ${count(scan.total, "file")}. People fill in as it goes; your changes are kept.`;
    announce("busy", h("progress", { value: scan.done, max: scan.total || 1, "aria-label": "Scan" }), text);
  } else if (updating) announce("busy", h("progress", { "aria-label": "Update" }), "Looking for new photos in the library’s folders.");
  else announce(null);
  document.querySelector("#tools .working").hidden = !regrouping;
  Object.assign(document.querySelector("#tools [data-update]"), { hidden: !folders, disabled: Boolean(updating || scan) });
  if (awaited && !updating && updated) toast(updated.text, { failed: updated.failed });
  awaited = updating;
}

/** Counting the questions is slow in a large library, so it follows the poll and never holds up a redraw. */
async function countQuestions() {
  if (counted === status.version) return;
  const [version, questions] = [status.version, await get("question-count")];
  counted = version;
  fill(document.querySelector("#tabs .badge"), questions && (questions > 99 ? "99+" : String(questions)));
}

function undisturbed() {
  const main = document.querySelector("main[data-live]");
  const engaged = document.querySelector("dialog[open], main .selection:not([hidden]), main input[type=date]:focus, main [role=combobox]:not(:placeholder-shown)");
  return main && !engaged && performance.now() - touched > IDLE_MS;
}

export async function readStatus() {
  Object.assign(status, await get("status"));
  show();
}

export async function update() {
  try {
    await readStatus();
  } catch (error) {
    lost = true;
    return announce("problem", icon("warning"), error.message);
  }
  drawn ??= status.version;
  if ((lost || drawn !== status.version) && undisturbed()) {
    [drawn, lost] = [status.version, false];
    await refresh();
  }
}

/** Scans the folders that the library remembers. */
export async function updateFolders() {
  await post("update").then(() => (awaited = true), complain);
  await update();
}

/** Keeps the page in step with scans, regrouping and the command line. */
export async function watch() {
  for (const type of ["pointermove", "pointerdown", "keydown", "wheel"]) {
    addEventListener(type, () => (touched = performance.now()), { passive: true });
  }
  const again = () => setTimeout(() => (document.hidden ? again() : update().then(countQuestions).catch(console.warn).finally(again)), POLL_MS);
  await update();
  again();
}
