import { decide, undo } from "../actions.js";
import { get, post } from "../api.js";
import { button, fill, h, notice } from "../dom.js";
import { nobodyYet } from "../empty.js";
import { count, joined, number } from "../format.js";
import { exclusively } from "../guard.js";
import { LAYOUTS, partsOf } from "../questions.js";
import { href, refresh } from "../router.js";
import { readStatus, status } from "../status.js";

const NAMING = ["name", "tagged"];

/** The questions answered or skipped since the page was opened, latest last: {question, decision or skipped}. */
let trail = [];
/** Answers that were undone, by decision, in case they are redone. */
const undone = new Map();
/** The question on the screen. It stays until it is answered, whatever the library does meanwhile. */
let current = null;
let left = 0;
let naming = true;
/** The user has chosen to go on, although little is left to gain. */
let persistent = false;
const content = h("div.guide");
let painted;

// An answer may be undone from anywhere: the header, the message or History. Its question then returns.
addEventListener("decided", ({ detail: { action, decision } }) => {
  const step = action === "undo" ? trail.find((each) => each.decision === decision) : undone.get(decision);
  if (!step) return;
  if (action === "undo") {
    trail = trail.filter((each) => each !== step);
    undone.set(decision, step);
    current = step.question;
  } else {
    undone.delete(decision);
    trail.push(step);
    if (current === step.question) current = null;
  }
});

const leading = ({ groups }) => groups.map(({ faces }) => faces[0]);

function leave(step) {
  trail.push({ question: current, ...step });
  current = null;
}

const redraw = (change) => () => exclusively(() => (change(), refresh()));

/** What a question's layout can do. `answered` is the `follow` of a decision that settles the question. */
const controls = {
  answered: ({ decision }) => leave({ decision }),
  answer: (action, body) => decide(action, body, controls.answered),
  skip: () => button("Skip", redraw(() => leave({ skipped: true })), { symbol: "next", key: "s", kind: "quiet" }),
  stopNaming: redraw(() => ([naming, current] = [false, null])),
  back: () => button("Back", back, { symbol: "back", key: "b", kind: "quiet", disabled: !trail.length }),
};

async function back() {
  const step = trail.at(-1);
  // If the undo is refused, as when it was made elsewhere, the question returns all the same.
  if (step.decision && (await undo(step.decision))) return;
  await redraw(() => (current = trail.pop().question))();
}

async function fetchQuestion() {
  // A skipped grid puts off each of its people, and any other question its people together.
  const keys = ({ kind, ...question }) => {
    const lists = kind === "grid" ? partsOf(question).map(({ subject }) => [subject.faces[0]]) : [leading(question)];
    return lists.map((faces) => ({ kind, faces }));
  };
  const skipped = trail.filter((step) => step.skipped).flatMap(({ question }) => keys(question));
  const next = await post("question", { naming, skipped });
  left = next.left;
  return next.question;
}

/** Gives the question's groups their people of now, and resolves to false if it no longer applies. */
async function follow(question) {
  const owners = await get("owners", { faces: leading(question).join() });
  owners.forEach((owner, index) => (question.groups[index].person = owner?.person));
  const people = owners.map((owner) => owner?.person);
  if (NAMING.includes(question.kind)) return people.every((person) => person && !person.name && !person.ignored);
  return owners.every(Boolean) && !question.groups.some((group) => !("member" in group) && group.person?.ignored);
}

function steps(stage) {
  const step = (text, index) => h(index < stage ? "li.past" : "li", { "aria-current": index === stage && "step" }, text);
  const answered = trail.filter((each) => !each.skipped).length;
  const remaining = stage < 2 && (left ? `${left > 99 ? "99+" : number(left)} to go` : "little left to gain");
  return h(
    "div.progress",
    {},
    h("ol.steps", { "aria-label": "Steps" }, ["Name", "Match and check", "Done"].map(step)),
    h("p.muted", {}, joined(answered && `${number(answered)} answered`, remaining)),
  );
}

function finished(more) {
  if (!status.faces) return [h("h1", {}, "Guide"), nobodyYet()];
  const skipped = trail.filter((step) => step.skipped).length;
  const again = redraw(() => ([trail, naming] = [trail.filter((step) => !step.skipped), true]));
  const tools = [
    trail.length && controls.back(),
    skipped && button(`Ask the ${count(skipped, "skipped question")} again`, again),
    more && button("Go on anyway", redraw(() => (persistent = true))),
    h("a.button.primary", { href: href("people") }, "See your people"),
  ];
  const outlook = status.scan || status.regrouping ? "facekin is still working, so more may appear here by themselves." : "New questions may come with new photos.";
  const advice = [more && "What remains are long shots, which would put few faces right. ", outlook];
  return [steps(2), notice("check", more ? "You can stop here" : "Nothing is left to ask", advice, ...tools)];
}

export async function guide({ arriving }) {
  if (arriving && ![...undone.values()].some(({ question }) => question === current)) current = null;
  let question = current && (await follow(current)) ? current : null;
  let more = false;
  if (!question) {
    question = await fetchQuestion();
    more = Boolean(question) && !left && !persistent;
    if (more) question = null;
    if (!question) await readStatus();
  }
  const state = question && JSON.stringify([question.groups.map(({ person }) => person?.name ?? person?.id), trail.length]);
  const fresh = Boolean(question) && question !== painted?.question;
  const paint = () => {
    current = question;
    // Drawing the same question again would reload its pictures, and clear a name that is being typed.
    if (question && !fresh && !arriving && state === painted.state) return;
    painted = { question, state };
    if (!question) return fill(content, finished(more));
    const attributes = { "data-kind": question.kind, "data-faces": leading(question).join() };
    fill(content, steps(NAMING.includes(question.kind) ? 0 : 1), h("div.question", attributes, LAYOUTS[question.kind](question, controls)));
  };
  const shown = () => (fresh || arriving) && content.querySelector("[role=combobox]")?.focus({ preventScroll: true });
  return { title: "Guide", content, paint, fresh, shown };
}
