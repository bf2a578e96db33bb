import { accept, faceActions, ignore, merge, mergeWith, move, name, rejectPeople } from "../actions.js";
import { get } from "../api.js";
import { button, fill, h, heading, icon, notice, segments } from "../dom.js";
import { nobodyYet } from "../empty.js";
import { count, joined, number } from "../format.js";
import { grid, paged } from "../grid.js";
import { amend, go, href } from "../router.js";
import { selecting } from "../selection.js";
import { readStatus, status } from "../status.js";
import { faceTile, personTile } from "../tiles.js";
import { viewFace } from "../viewer.js";

const SHELVES = {
  everyone: ["Everyone"],
  unnamed: ["Unnamed", "Everyone has a name", "New people appear here with new photos."],
  ignored: ["Ignored", "Nobody is ignored", "Select a stranger and choose Ignore. They stay out of the way, in new photos too."],
  unsorted: ["Unsorted faces", "No unsorted faces", "Faces that are too unclear to place would wait here."],
  rejected: ["Not faces", "Nothing is marked “not a face”", "Select a false detection and choose Not a face."],
};

// These outlive each redraw, so that typing (and composing, in an input method) is never interrupted.
export const findField = h("input.field", {
  type: "search",
  placeholder: "Find by name",
  "aria-label": "Find by name",
  "data-key": "find",
  oninput: () => amend("people", { q: findField.value }),
  onkeydown: ({ key }) => ["Enter", "ArrowDown"].includes(key) && body.querySelector(".tile")?.focus(),
});
const top = heading("People", "", h("label.find", {}, icon("find"), findField));
const body = h("div");
const content = h("div", {}, top, body);

function peopleActions(chosen) {
  const [one] = chosen;
  const hidden = chosen.every((person) => person.ignored);
  return [
    chosen.length === 1 && button("Name", () => name(one), { symbol: "name", key: "n" }),
    button("Merge", () => (chosen.length > 1 ? merge(chosen) : mergeWith(one)), { symbol: "merge", key: "m" }),
    chosen.length === 1 && one.faces > 1 && button("Split", () => go(`split/${one.id}`), { symbol: "split", key: "s" }),
    button("Photos", () => go("photos", { with: chosen.map(({ id }) => id).join() }), { symbol: "photos", key: "p" }),
    button(hidden ? "Stop ignoring" : "Ignore", () => ignore(chosen, !hidden), { symbol: "ignore", key: "i" }),
    button("Not a face", () => rejectPeople(chosen), { symbol: "reject", key: "x" }),
  ];
}

function peopleGrid(title, pages, selection) {
  const open = (person, _, { target }) => (target.closest(".unnamed") ? name(person) : go(`person/${person.id}`));
  return grid({ name: title, kind: "people", ...pages, draw: personTile, open, selection });
}

const invitation = () =>
  h(
    "div.card.invitation",
    {},
    h("p.grow", {}, h("strong", {}, "New here? "), "The guide helps you name the main people, then asks about the likeliest mistakes."),
    h("a.button.primary", { href: href("guide") }, "Start the guide"),
  );

/** The fold opens by itself if it holds everyone, and must not shut when the first of them is named. */
let heldOpen = false;

async function peopleShelf(shelf, { q, rare }, loaded, counted) {
  const list = (shelf, name, more) => paged((range) => get("people", { shelf, q, ...more, ...range }), loaded[name]);
  const folding = !q && shelf !== "ignored";
  const [often, seldom] = await Promise.all([
    list(q ? "all" : shelf, "People", { seen: folding ? "often" : null }),
    folding && list(shelf, "Rarely seen", { seen: "rarely" }),
    counted,
  ]);
  const folded = seldom?.page?.total;
  const selection = selecting(peopleActions);
  if (!often.page.total && !folded) {
    if (q) return [notice("find", "Nobody by that name", "Check the spelling, or clear the field to see everyone."), selection.bar];
    return shelf === "everyone" || !status.faces ? nobodyYet() : notice("people", ...SHELVES[shelf].slice(1));
  }
  heldOpen ||= !often.page.total;
  const open = Boolean(rare) || heldOpen;
  const toggle = () => {
    heldOpen = false;
    amend("people", { shelf, rare: open ? null : 1 });
  };
  const text = `${count(folded, "person", "people")} seen once or twice`;
  return [
    shelf === "everyone" && !q && !status.named && invitation(),
    often.page.total && peopleGrid("People", often, selection),
    folded && button(text, toggle, { symbol: "next", kind: "fold", "aria-expanded": String(open), "data-key": "fold" }),
    folded && open && peopleGrid("Rarely seen", seldom, selection),
    selection.bar,
  ];
}

async function faceShelf(shelf, loaded) {
  const pages = await paged((range) => get("faces", { shelf, ...range }), loaded.Faces);
  if (!pages.page.total) return notice("people", ...SHELVES[shelf].slice(1));
  const rejectedActions = (faces) => [
    button("This is a face", () => accept(faces), { symbol: "check", key: "f" }),
    button("Move to…", () => move(faces), { symbol: "move", key: "m" }),
  ];
  const selection = selecting(shelf === "unsorted" ? faceActions : rejectedActions);
  return [
    h("p.muted.lead", {}, `${count(pages.page.total, "face")}. Select the ones you recognise, and move them to a person.`),
    grid({ name: "Faces", kind: "faces", ...pages, draw: (face) => faceTile(face), open: viewFace, selection }),
    selection.bar,
  ];
}

export async function people({ values, loaded, arriving }) {
  const shelf = Object.hasOwn(SHELVES, values.shelf) ? values.shelf : "everyone";
  const faces = shelf === "unsorted" || shelf === "rejected";
  if (arriving) heldOpen = false;
  const counted = (arriving || !values.q) && readStatus();
  const [shown] = await Promise.all([faces ? faceShelf(shelf, loaded) : peopleShelf(shelf, values, loaded, counted), counted]);
  const choices = Object.entries(SHELVES).map(([value, [text]]) => [value, text, href("people", { shelf: value })]);
  const paint = () => {
    if (arriving) findField.value = values.q ?? "";
    const named = status.named && `${number(status.named)} named`;
    fill(top.querySelector("p"), joined(count(status.people, "person", "people"), named, count(status.photos, "photo")));
    fill(body, segments("Shelf", values.q ? null : shelf, choices), shown);
  };
  return { title: "People", content, paint };
}
