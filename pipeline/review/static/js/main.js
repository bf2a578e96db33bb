import { redo, undo } from "./actions.js";
import { button, fill, h, icon } from "./dom.js";
import { guardInput } from "./guard.js";
import { listen, showHelp } from "./keys.js";
import { pick } from "./picker.js";
import { go, href, start } from "./router.js";
import { guide } from "./screens/guide.js";
import { history } from "./screens/history.js";
import { findField, people } from "./screens/people.js";
import { person } from "./screens/person.js";
import { photos } from "./screens/photos.js";
import { acceptDrops, search } from "./screens/search.js";
import { split } from "./screens/split.js";
import { updateFolders, watch } from "./status.js";

const TABS = { people: "People", guide: "Guide", photos: "Photos", search: "Search", history: "History" };

function tab([screen, text], index) {
  const attributes = { href: href(screen), "data-screen": screen, "aria-keyshortcuts": String(index + 1) };
  return h("a", attributes, icon(screen), h("span", {}, text), screen === "guide" && h("span.badge"));
}

async function find() {
  if (findField.isConnected) return findField.focus();
  const choice = await pick({ title: "Go to…", placeholder: "Find a person" });
  if (choice) go(`person/${choice.person.id}`);
}

fill(document.getElementById("tabs"), Object.entries(TABS).map(tab));
fill(
  document.getElementById("tools"),
  h("span.working", { hidden: true, title: "Regrouping" }, h("span", {}, "Regrouping")),
  button("Look for new photos", updateFolders, { symbol: "update", kind: "bare", hidden: true, "data-update": true }),
  button("Find a person", find, { symbol: "find", key: "/", kind: "bare" }),
  button("Undo the last change", () => undo(), { symbol: "undo", key: "u", kind: "bare" }),
  button("Redo", () => redo(), { symbol: "redo", key: "r", kind: "bare" }),
  button("Keyboard shortcuts", showHelp, { symbol: "keyboard", key: "?", kind: "bare" }),
);
guardInput();
listen();
acceptDrops();
watch();
start({ people, person, split, guide, photos, search, history });
