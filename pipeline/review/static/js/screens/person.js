import { ignore, mergeWith, move, name, reject } from "../actions.js";
import { get } from "../api.js";
import { button, faceImage, h, segments } from "../dom.js";
import { count, joined, label, number, percent, period } from "../format.js";
import { grid, paged } from "../grid.js";
import { go, href } from "../router.js";
import { Selection } from "../selection.js";
import { faceTile, personChip } from "../tiles.js";
import { viewFace } from "../viewer.js";

const follow = ({ person }) => `person/${person}`;

const certainty = ({ confidence }) => (confidence == null ? "Not scored" : `${percent(confidence)} sure`);

/** A face of each person shown, by which to find them again after a merge, an undo or a regrouping. */
const lastFace = new Map();

async function whoIs(id) {
  try {
    return await get(`people/${id}`);
  } catch (error) {
    const now = error.status === 404 && lastFace.has(id) && (await get(`faces/${lastFace.get(id)}`)).person;
    if (!now) throw error;
    location.replace(href(`person/${now}`));
    return get(`people/${now}`);
  }
}

function profile(person) {
  const { id, ignored } = person;
  const facts = joined(count(person.faces, "face"), count(person.photos, "photo"), period(person), ignored && "Ignored");
  const named = person.name != null;
  return h(
    "div.profile",
    {},
    faceImage(person.best_face),
    h("div.grow", {}, h("h1", {}, h("bdi", {}, label(person))), h("p.muted", {}, facts)),
    h(
      "div.row",
      {},
      button(named ? "Rename" : "Add a name", () => name(person, follow), { symbol: "name", key: "n", kind: !named && "primary" }),
      button("Merge with…", () => mergeWith(person, follow), { symbol: "merge" }),
      button("Split", () => go(`split/${id}`), { symbol: "split", key: "s", disabled: person.faces < 2 }),
      button("Photos", () => go("photos", { with: id }), { symbol: "photos", key: "p" }),
      button(ignored ? "Stop ignoring" : "Ignore", () => ignore([person], !ignored), { symbol: "ignore", key: "i" }),
    ),
  );
}

function companions(person, others) {
  const chip = (other) => {
    const link = personChip(other, number(other.together), href("photos", { with: [person.id, other.id].join() }));
    link.title = `${count(other.together, "photo")} together`;
    return link;
  };
  return others.length && h("section.companions", {}, h("h2", {}, "Appears with"), h("div.row", {}, others.map(chip)));
}

export async function person({ id, values, loaded }) {
  const order = values.order === "doubt" ? "doubt" : "date";
  const [{ person, companions: others }, pages] = await Promise.all([
    whoIs(id),
    paged((range) => get(`people/${id}/faces`, { order, ...range }), loaded.Faces),
  ]);
  lastFace.set(id, person.best_face);
  const selection = new Selection((faces) => [
    button("Move to…", () => move(faces, person), { symbol: "move", key: "m" }),
    button("Not a face", () => reject(faces), { symbol: "reject", key: "x" }),
  ]);
  const keys = { m: (face) => move([face], person), x: (face) => reject([face]) };
  const draw = (face) => (order === "doubt" ? faceTile(face, certainty(face)) : faceTile(face));
  const orders = [["date", "By date"], ["doubt", "Least certain first"]];
  const content = [
    profile(person),
    companions(person, others),
    segments("Order", order, orders.map(([value, text]) => [value, text, href(`person/${id}`, { order: value })])),
    grid({ name: "Faces", kind: "faces", ...pages, draw, open: viewFace, selection, keys }),
    selection.bar,
  ];
  return { title: label(person), tab: "people", content };
}
