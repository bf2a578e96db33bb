import { query } from "./api.js";
import { button, fill, h, notice } from "./dom.js";
import { settle } from "./guard.js";

const SPINNER_AFTER_MS = 250;
const main = document.getElementById("screen");
const screens = {};
const visits = new Map();
let shown = null;
let turn = 0;

export const href = (path, values = {}) => `#/${path}${query(values)}`;

export function go(path, values) {
  if (href(path, values) !== location.hash) history.pushState(null, "", href(path, values));
  return refresh();
}

/** Changes the address of the screen that is shown, without adding to the browser's history. */
export function readdress(path, values) {
  history.replaceState(null, "", href(path, values));
  shown = location.hash;
}

/** Redraws the screen under a new address, as typing in a filter should. */
export function amend(path, values) {
  readdress(path, values);
  return refresh();
}

export function closeDialogs() {
  for (const dialog of [...document.querySelectorAll("dialog[open]")].reverse()) dialog.dispatchEvent(new Event("cancel"));
}

export function start(table) {
  Object.assign(screens, table);
  history.scrollRestoration = "manual";
  addEventListener("hashchange", refresh);
  return refresh();
}

function where() {
  const [path, search] = location.hash.slice(2).split("?");
  const [name, id] = path.split("/");
  const values = Object.fromEntries(new URLSearchParams(search));
  return { name: Object.hasOwn(screens, name) ? name : "people", id, values };
}

/** Where the user is on the screen, so that a redraw or a return leaves them there. */
function remember() {
  const focused = document.activeElement;
  const grids = [...main.querySelectorAll(".grid")];
  // If the focused tile goes, the next one that is still there takes over, or else the one before.
  const keys = [...(focused.closest(".grid")?.children ?? [focused])].map((each) => each.dataset.key);
  const index = keys.indexOf(focused.dataset.key);
  return {
    scroll: scrollY,
    focus: main.contains(focused) && [...keys.slice(index), ...keys.slice(0, index).reverse()],
    loaded: Object.fromEntries(grids.map((each) => [each.dataset.name, each.children.length])),
  };
}

function refocus({ focus } = {}) {
  if (document.querySelector("dialog[open]")) return;
  const keyed = new Map([...main.querySelectorAll("[data-key]")].map((each) => [each.dataset.key, each]));
  const target = focus && keyed.get(focus.find((key) => keyed.has(key)));
  if (target || !document.activeElement.closest("header")) (target || main).focus({ preventScroll: true });
}

/** A function that puts the focus back where it is now, even if the screen is redrawn meanwhile. */
export function keepFocus() {
  const [place, address] = [remember(), location.hash];
  return () => place.focus && address === location.hash && refocus(place);
}

function failure(error) {
  const way = error.status === 404 ? h("a.button", { href: href("people") }, "Back to people") : button("Try again", refresh);
  return { title: "Problem", content: notice("warning", error.status === 404 ? "Nothing is left here" : "This cannot be shown", error.message, way) };
}

/**
 * Draws the screen that the address names. The old one stays until the new one is ready.
 *
 * A screen gives a `title` and its `content`, and may give `paint` (fills content that it keeps between
 * redraws), `shown` (runs last), `tab`, `fresh` (it starts at the top, with nothing focused) and `steady`
 * (changes in the library do not redraw it).
 */
export async function refresh() {
  const [mine, address] = [++turn, location.hash];
  const { name, id, values } = where();
  const arriving = shown !== location.hash;
  if (arriving) {
    closeDialogs();
    dispatchEvent(new Event("arrived"));
  }
  visits.set(shown, remember());
  main.ariaBusy = "true";
  const loading = () => mine === turn && fill(main, h("p.loading", { role: "status" }, "Loading…"));
  const spinner = arriving && setTimeout(loading, SPINNER_AFTER_MS);
  const loaded = visits.get(location.hash)?.loaded ?? {};
  const screen = await screens[name]({ id, values, loaded, arriving }).catch(failure);
  clearTimeout(spinner);
  if (mine !== turn || address !== location.hash) return;

  const place = arriving ? visits.get(location.hash) : remember();
  shown = location.hash;
  document.title = `${screen.title} · facekin`;
  for (const tab of document.querySelectorAll("#tabs a")) {
    tab.ariaCurrent = tab.dataset.screen === (screen.tab ?? name) ? "page" : null;
  }
  screen.paint?.();
  if (screen.content !== main.firstChild) fill(main, screen.content);
  main.ariaBusy = "false";
  main.toggleAttribute("data-live", !screen.steady);
  if (arriving) {
    document.activeElement.blur();
    settle();
  }
  scrollTo(0, screen.fresh ? 0 : (place?.scroll ?? 0));
  refocus(screen.fresh ? {} : place);
  screen.shown?.();
}
