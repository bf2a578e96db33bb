import { post } from "./api.js";
import { choose, openDialog } from "./dialog.js";
import { button, faceImage, h } from "./dom.js";
import { count, joined, label } from "./format.js";
import { exclusively } from "./guard.js";
import { pick, sameName } from "./picker.js";
import { go, refresh } from "./router.js";
import { update } from "./status.js";
import { complain, toast } from "./toast.js";

const ids = (items) => items.map(({ id }) => id);

async function send(action, body, follow) {
  const result = await post(action, body);
  dispatchEvent(new CustomEvent("decided", { detail: { action, ...result } }));
  if (action === "undo") toast(`Undone: ${result.text}`, { offer: ["Redo", () => redo(result.decision)] });
  else if (result) toast(action === "redo" ? `Redone: ${result.text}` : result.text, { offer: ["Undo", () => undo(result.decision)] });
  const target = follow?.(result ?? {});
  await (target && location.hash.split("?")[0] !== `#/${target}` ? go(target) : refresh());
  update();
  return result ?? {};
}

function lineUp(people, tool) {
  const facts = (person) => joined(count(person.photos, "photo"), person.ignored && "Ignored");
  const figure = (person) =>
    h("figure", {}, faceImage(person.best_face), h("bdi", {}, label(person)), h("span.muted", {}, facts(person)), tool?.(person));
  return h("div.line-up", {}, people.map(figure));
}

/** What the server may need to know before it merges people. Each resolves to the value, or to nothing. */
const QUESTIONS = {
  keep: ({ people }) =>
    openDialog("Which name stays?", (close) => [
      lineUp(people, (person) => button("Keep", () => close([person.id]), { "aria-label": `Keep “${person.name}”` })),
      h("div.buttons", {}, button("Cancel", () => close(), { kind: "quiet", autofocus: true })),
    ]),
  sure: ({ people, error }) => choose("Merge them anyway?", [lineUp(people.slice(0, 4)), h("p", {}, error)], "Merge anyway", false),
};

/**
 * Records a decision and redraws. Resolves to nothing if it was refused or cancelled.
 * `follow(result)` runs before the redraw, and may name a screen to go to instead.
 */
export async function decide(action, body, follow) {
  try {
    return await exclusively(() => send(action, body, follow));
  } catch (error) {
    const { needs } = error.details ?? {};
    if (needs) {
      const value = await QUESTIONS[needs](error.details);
      // One answer may merge several pairs of named people, each of which is asked about in turn.
      return value && decide(action, { ...body, [needs]: body[needs]?.concat(value) ?? value }, follow);
    }
    complain(error);
    // A refusal most often means that the screen is behind the library.
    if (error.status) await refresh();
  }
}

export const undo = (decision) => decide("undo", { decision });
export const redo = (decision) => decide("redo", { decision });
export const ignore = (people, ignored = true) => decide("ignore", { people: ids(people), ignored });
export const rejectPeople = (people) => decide("reject", { people: ids(people) });
export const merge = (people, follow) => decide("merge", { people: ids(people) }, follow);
export const ignoreFaces = (faces) => decide("ignore", { faces: ids(faces) });
export const reject = (faces) => decide("reject", { faces: ids(faces) });
export const accept = (faces) => decide("accept", { faces: ids(faces) });

export async function mergeWith(person, follow) {
  const title = `Merge ${label(person)} with…`;
  const choice = await pick({ title, face: person.best_face, placeholder: "Find a person", except: [person.id] });
  if (choice) await merge([choice.person, person], follow);
}

/** The options of a picker that names `person`; `giveName` takes its result. */
export function naming(person) {
  const taken = (text, people) => people.some((other) => sameName(other.name, text));
  return {
    placeholder: "Type a name",
    text: person.name ?? "",
    shelf: "named",
    except: [person.id],
    before: (text, people) => [text && !taken(text, people) && { symbol: "name", text: `Name “${text}”`, value: { text } }],
    after: () => [person.name != null && { symbol: "close", text: "Remove the name", value: { text: null } }],
  };
}

export async function giveName(person, { text, person: other }, follow) {
  if (!other) return text !== person.name && decide("name", { person: person.id, name: text, was: person.name }, follow);
  const advice = h("p.muted", {}, "If these are two people, give this one a name that tells them apart.");
  const agreed = await choose(`Merge with ${other.name}?`, [lineUp([person, other]), advice], "Merge", true);
  return agreed && decide("merge", { people: ids([other, person]), keep: [other.id] }, follow);
}

export async function name(person, follow) {
  const title = person.name == null ? "Who is this?" : `Rename ${person.name}`;
  const choice = await pick({ title, face: person.best_face, ...naming(person) });
  if (choice) await giveName(person, choice, follow);
}

export async function setBorn(person) {
  const input = h("input.field", { type: "date", "aria-label": "Birth date", required: true, value: person.born, max: "9999-12-31", autofocus: true });
  const choice = await openDialog(`When was ${label(person)} born?`, (close) => {
    const save = () => input.reportValidity() && close({ date: input.value });
    input.onkeydown = (event) => event.key === "Enter" && (event.preventDefault(), save());
    return [
      input,
      h("p.muted", {}, "Photos from before this day are then never taken for this person."),
      h(
        "div.buttons",
        {},
        person.born && button("Remove the date", () => close({ date: null }), { kind: "quiet" }),
        button("Cancel", () => close(), { kind: "quiet" }),
        button("Save", save, { kind: "primary" }),
      ),
    ];
  });
  if (choice && choice.date !== person.born) await decide("born", { person: person.id, ...choice });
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
  const target = await whom(`Move ${faces.length === 1 ? "this face" : count(faces.length, "face")} to…`, faces[0].id, from);
  if (target) await decide("to" in target ? "move" : "split", { faces: ids(faces), ...target });
}

/** What can be done with some faces, as a selection's buttons. They are of the person `from`, if any. */
export const faceActions = (faces, from) => [
  button("Move to…", () => move(faces, from), { symbol: "move", key: "m" }),
  button("Ignore", () => ignoreFaces(faces), { symbol: "ignore", key: "i" }),
  button("Not a face", () => reject(faces), { symbol: "reject", key: "x" }),
];
