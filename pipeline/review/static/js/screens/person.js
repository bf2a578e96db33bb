import { decide, faceActions, ignore, mergeWith, name, setBorn } from "../actions.js";
import { get } from "../api.js";
import { button, faceImage, h, segments } from "../dom.js";
import { count, day, joined, label, number, percent, period } from "../format.js";
import { grid, paged } from "../grid.js";
import { go, href, readdress } from "../router.js";
import { selecting } from "../selection.js";
import { faceTile, personChip } from "../tiles.js";
import { viewFace } from "../viewer.js";

const follow = ({ person }) => `person/${person}`;

const certainty = ({ confidence }) => (confidence == null ? "Not scored" : `${percent(confidence)} sure`);

function profile(person) {
  const { id, ignored } = person;
  const facts = joined(count(person.faces, "face"), count(person.photos, "photo"), period(person), person.born && `Born ${day(`${person.born}T00:00`)}`, ignored && "Ignored");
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
      button("Birth date", () => setBorn(person), { symbol: "born" }),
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
    get(`people/${id}`),
    paged((range) => get(`people/${id}/faces`, { order, ...range }), loaded.Faces),
  ]);
  const cover = ([face]) => decide("cover", { person: person.id, face: face.id });
  const selection = selecting((faces) => [
    ...faceActions(faces, person),
    faces.length === 1 && button("Use as cover", () => cover(faces), { symbol: "cover", key: "c" }),
  ]);
  const draw = (face) => (order === "doubt" ? faceTile(face, certainty(face)) : faceTile(face));
  const orders = [["date", "By date"], ["doubt", "Least certain first"]];
  const content = [
    profile(person),
    companions(person, others),
    segments("Order", order, orders.map(([value, text]) => [value, text, href(`person/${person.id}`, { order: value })])),
    grid({ name: "Faces", kind: "faces", ...pages, draw, open: viewFace, selection }),
    selection.bar,
  ];
  // The id may have led on to whoever this person was merged into.
  const shown = () => readdress(`person/${person.id}`, values);
  return { title: label(person), tab: "people", content, shown };
}
