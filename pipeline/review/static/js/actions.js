import { post } from "./api.js";
import { choose } from "./dialog.js";
import { faceImage, h } from "./dom.js";
import { count, label } from "./format.js";
import { pick, sameName } from "./picker.js";
import { go, refresh } from "./router.js";
import { update } from "./status.js";
import { complain, toast } from "./toast.js";

const ids = (items) => items.map(({ id }) => id);
let queue = Promise.resolve();

async function send(action, body, follow) {
  const result = await post(action, body);
  if (action === "undo") toast(`Undone: ${result.text}`);
  else toast(result.text, { undo: () => undo(result.decision) });
  const target = follow?.(result);
  if (target && location.hash.split("?")[0] !== `#/${target}`) go(target);
  else await refresh();
  dispatchEvent(new Event("decided"));
  update();
  return result;
}

/**
 * Records a decision, in the order given, and redraws. Resolves to nothing if it was refused.
 * `follow(result)` may name a screen to go to instead.
 */
export function decide(action, body, follow) {
  queue = queue.then(() => send(action, body, follow)).catch(complain);
  return queue;
}

export const undo = (decision) => decide("undo", { decision });
export const ignore = (people, ignored = true) => decide("ignore", { people: ids(people), ignored });
export const reject = (faces) => decide("reject", { faces: ids(faces) });
export const rejectPeople = (people) => decide("reject", { people: ids(people) });

function lineUp(people) {
  const figure = (person) =>
    h("figure", {}, faceImage(person.best_face), h("bdi", {}, label(person)), h("span.muted", {}, count(person.photos, "photo")));
  return h("div.line-up", {}, people.slice(0, 4).map(figure));
}

/** Merges people, asking which name stays if they have several. */
export async function merge(people, follow) {
  const named = people.filter((person) => person.name != null);
  const choices = named.map((person) => [`Keep “${person.name}”`, person]).reverse();
  const kept = named.length > 1 ? await choose("Which name stays?", [lineUp(named)], choices) : (named[0] ?? people[0]);
  if (kept) await decide("merge", { people: ids([kept, ...people.filter((person) => person !== kept)]) }, follow);
}

export async function mergeWith(person, follow) {
  const title = `Merge ${label(person)} with…`;
  const choice = await pick({ title, face: person.best_face, placeholder: "Find a person", except: [person.id] });
  if (choice) await merge([choice.person, person], follow);
}

export async function name(person, follow) {
  const taken = (text, people) => people.some((other) => sameName(other.name, text));
  const choice = await pick({
    title: person.name == null ? "Who is this?" : `Rename ${person.name}`,
    face: person.best_face,
    placeholder: "Type a name",
    text: person.name ?? "",
    shelf: "named",
    except: [person.id],
    before: (text, people) => [text && !taken(text, people) && { symbol: "name", text: `Name “${text}”`, value: { text } }],
    after: () => [person.name != null && { symbol: "close", text: "Remove the name", value: { text: null } }],
  });
  if (!choice) return;
  if (!choice.person) {
    if (choice.text !== person.name) await decide("name", { person: person.id, name: choice.text });
    return;
  }
  const other = choice.person;
  const advice = h("p.muted", {}, "If these are two people, give this one a name that tells them apart.");
  if (await choose(`Merge with ${other.name}?`, [lineUp([person, other]), advice], [["Merge", true]])) {
    await decide("merge", { people: ids([other, person]) }, follow);
  }
}

/** Asks who someone is. Resolves to {to: id}, {to: null} for nobody, or {name} for a new person. */
export async function whom(title, face, from) {
  const nobody = from && { symbol: "close", text: `Nobody: just not ${label(from)}`, value: { to: null } };
  const isNew = (text, people) => text && ![from, ...people].some((other) => sameName(other?.name, text));
  const choice = await pick({
    title,
    face,
    placeholder: "Find a person, or type a new name",
    except: from ? [from.id] : [],
    before: (text) => (text ? [] : [{ symbol: "plus", text: "A new person", value: { name: "" } }, nobody]),
    after: (text, people) => [isNew(text, people) && { symbol: "plus", text: `A new person, “${text}”`, value: { name: text } }],
  });
  return choice?.person ? { to: choice.person.id } : choice;
}

export async function move(faces, from) {
  const target = await whom(faces.length === 1 ? "Who is this?" : `Move ${count(faces.length, "face")} to…`, faces[0].id, from);
  if (target) await decide("to" in target ? "move" : "split", { faces: ids(faces), ...target });
}
