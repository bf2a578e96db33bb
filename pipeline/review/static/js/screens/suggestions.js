import { decide, ignore, name, undo } from "../actions.js";
import { post } from "../api.js";
import { button, faceImage, h, heading, notice } from "../dom.js";
import { nobodyYet } from "../empty.js";
import { count, day, joined, label, percent, period } from "../format.js";
import { href, refresh } from "../router.js";
import { readStatus, status } from "../status.js";
import { listOf, viewFace } from "../viewer.js";

/** The questions answered or skipped since the page was opened, latest last. */
const trail = [];
/** The question that Back returned to. Regrouping may have dropped it from the list meanwhile. */
let revisited = null;
let busy = false;

/** A second press must not answer the next question before it is on the screen. */
const once = (step) => async () => {
  if (busy) return;
  busy = true;
  await step().finally(() => (busy = false));
};

const answer = (question, same) => once(async () => {
  const step = { question };
  trail.push(step);
  revisited = null;
  step.decision = (await decide("answer", { faces: question.faces, same }))?.decision;
  if (!step.decision) await (trail.pop(), refresh());
});

const skip = (question) => once(() => {
  trail.push({ question, skipped: true });
  revisited = null;
  return refresh();
});

const back = once(async () => {
  const { question, decision } = trail.pop();
  revisited = question;
  if (!decision || !(await undo(decision))) await refresh();
});

function side({ person, faces }) {
  const tile = (face) =>
    h("button.shot", { type: "button", "aria-label": `Open the photo, ${day(face.taken_at)}`, title: day(face.taken_at), "data-key": `shot ${face.id}`, onclick: () => viewFace(face, listOf(faces)) }, faceImage(face.id));
  const title = h("a", { href: href(`person/${person.id}`) }, h("bdi", {}, label(person)));
  const facts = joined(count(person.photos, "photo"), period(person));
  const tool = (text, action, symbol) => button(`${text} ${label(person)}`, () => ((revisited = null), action()), { symbol, kind: "bare" });
  const tools = person.name == null && [tool("Name", () => name(person), "name"), tool("Ignore", () => ignore([person]), "ignore")];
  return h("section.card.side", {}, h("div.row.nowrap", {}, h("h2.grow", {}, title), tools), h("p.muted", {}, facts), h("div.shots", { "data-count": faces.length }, faces.map(tile)));
}

function finished(skipped, backButton) {
  const again = () => {
    trail.splice(0, trail.length, ...trail.filter((step) => !step.skipped));
    refresh();
  };
  const people = h("a.button.primary", { href: href("people", { shelf: "unnamed" }) }, "Name people");
  if (skipped) return notice("suggestions", "Only skipped questions are left", "Go through them again, or carry on naming.", backButton, button("Ask them again", again), people);
  if (!status.faces) return nobodyYet();
  const advice = status.scan || status.regrouping ? "facekin is still working. More may appear here by themselves." : "New ones may come with new photos. Next, give people their names.";
  return notice("check", "No open questions", advice, trail.length && backButton, people);
}

export async function suggestions({ arriving }) {
  if (arriving) revisited = null;
  const skipped = trail.filter((step) => step.skipped).map((step) => step.question.faces);
  const next = await post("question", { skipped: skipped.flat() });
  const question = revisited ?? next.question;
  if (!question) await readStatus();
  const backButton = button("Back", back, { symbol: "back", key: "b", kind: "quiet", disabled: !trail.length });
  const answered = trail.length - skipped.length;
  const left = `${next.total > 99 ? "99+ questions" : count(next.total, "question")} left`;
  const outlook = next.long_shots ? "only long shots, so you can stop here" : "those that fix the most faces come first";
  const top = heading("Same person?", joined(left, answered && `${answered} answered`, outlook));
  if (!question) return { title: "Suggestions", content: [heading("Suggestions"), finished(skipped.length, backButton)] };

  const evidence = h(
    "div.evidence",
    { role: "status" },
    h("strong", {}, `${percent(question.confidence)} likely`),
    h("ul.reasons", { "aria-label": "Reasons" }, question.reasons.map((reason) => h("li", {}, reason))),
  );
  const answers = h(
    "div.answers",
    {},
    backButton,
    button("No", answer(question, false), { symbol: "close", key: "n" }),
    button("Yes", answer(question, true), { symbol: "check", key: "y", kind: "primary" }),
    button("Skip", skip(question), { symbol: "next", key: "s", kind: "quiet" }),
  );
  const content = h("div.question", { "data-faces": question.faces.join() }, top, h("div.sides", {}, question.sides.map(side)), evidence, answers);
  return { title: "Suggestions", steady: true, content };
}
