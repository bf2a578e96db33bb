import { decide, giveName, name, naming } from "./actions.js";
import { button, faceImage, fill, h, heading, icon } from "./dom.js";
import { count, day, joined, label, number, percent, period } from "./format.js";
import { neighbour } from "./grid.js";
import { picker } from "./picker.js";
import { photoButton, portrait } from "./portrait.js";
import { href } from "./router.js";

const shots = ({ shown }) => h("div.shots", { "data-count": shown.length }, shown.map((face) => h("div.shot", {}, photoButton(face, shown, portrait(face)))));
const personLink = (person) => h("a", { href: href(`person/${person.id}`) }, h("bdi", {}, label(person)));
const facts = (person) => joined(count(person.photos, "photo"), period(person));
const answers = (...buttons) => h("div.answers", {}, buttons);
const ignoreBody = (person) => ({ people: [person.id], ignored: true });

/** A group in a card, under its person's name. */
function card(group, ...more) {
  const { person } = group;
  const tool = (text, action, symbol) => button(`${text} ${label(person)}`, action, { symbol, kind: "bare" });
  const tools = person && !person.name && [tool("Name", () => name(person), "name"), tool("Ignore", () => decide("ignore", ignoreBody(person)), "ignore")];
  const title = h("div.row.nowrap", {}, h("h2.grow", {}, person ? personLink(person) : "Unsorted"), tools);
  return h("section.card.side", {}, title, h("p.muted", {}, person && facts(person)), shots(group), more);
}

function nameQuestion({ groups: [group] }, { answer, answered, back, skip, stopNaming }) {
  const { person } = group;
  const { input, list } = picker({ ...naming(person), placeholder: "Type a name, then Enter" }, (choice) => giveName(person, choice, answered));
  input.addEventListener("keydown", ({ key }) => key === "Escape" && input.closest("main").focus());
  return [
    heading("Who is this?", facts(person), button("Stop naming", stopNaming, { kind: "quiet" })),
    h("section.card.naming", {}, shots(group), h("div", {}, input, list, h("p.caption.advice", {}, "A name that is taken offers a merge. Esc leaves the field, for the keys below."))),
    answers(back(), button("A stranger: ignore", () => answer("ignore", ignoreBody(person)), { symbol: "ignore", key: "i" }), skip()),
  ];
}

function taggedQuestion({ name: tag, groups }, { answer, back, skip }) {
  const choose = (face) => () => answer("tagged", { name: tag, face });
  const option = (group) => card(group, button(`This is ${tag}`, choose(group.faces[0]), { symbol: "check", kind: "primary" }));
  return [
    heading(["Who is ", h("bdi", {}, tag), "?"], "Your photos are tagged with this name, but the tags do not say whose it is."),
    h("div.sides", {}, groups.map(option)),
    answers(back(), button(groups.length > 1 ? "None of these" : "Someone else", choose(null), { symbol: "close", key: "n" }), skip()),
  ];
}

function pairQuestion({ kind, groups, confidence, reasons }, { answer, back, skip }) {
  const [subject, other] = groups;
  const say = (verdict) => () => answer("answer", { faces: subject.faces, [verdict]: [{ faces: other.faces }] });
  const half = (group) => h("section.card.side", {}, h("h2", {}, count(group.faces.length, "face")), h("p"), shots(group));
  const evidence = () => h("div.evidence", {}, h("strong", {}, `${percent(confidence)} likely`), h("ul.reasons", { "aria-label": "Reasons" }, reasons.map((reason) => h("li", {}, reason))));
  const halves = kind === "halves";
  return [
    halves
      ? heading(["Is everyone here ", subject.person ? personLink(subject.person) : "one person", "?"], "These two sets of faces look unlike each other. No makes two people of them.")
      : heading("Same person?", "Point at a face to see its whole photo."),
    h("div.sides", {}, groups.map((group) => (halves ? half(group) : card(group)))),
    !halves && evidence(),
    answers(back(), button("No", say("different"), { symbol: "close", key: "n" }), button("Yes", say("same"), { symbol: "check", key: "y", kind: "primary" }), skip()),
  ];
}

/** Tiles to tick. A tick always means "this is them", so the person's own doubtful faces start with one. */
function gridQuestion({ groups: [subject, ...groups] }, { answer, back, skip }) {
  const who = subject.person?.name ?? "this person";
  const tiles = new Map();
  const candidates = groups.filter(({ member }) => !member);
  const members = groups.filter(({ member }) => member);
  const ticked = (group) => group.ticked ?? group.member;
  const unseen = (group) => !group.seen && group.ticked === undefined;
  const sorted = (verdict) => groups.filter((group) => !unseen(group) && ticked(group) === verdict).map(({ faces }) => ({ faces }));
  const confirm = button("Confirm", () => answer("answer", { faces: subject.faces, same: sorted(true), different: sorted(false) }), { symbol: "check", key: "y", kind: "primary" });
  const outcome = h("p.outcome.muted", { role: "status" });
  let anchor;

  function tick(some, on) {
    for (const group of some) tiles.get(group).setAttribute("aria-checked", (group.ticked = on));
    describe();
  }

  function describe() {
    const added = candidates.filter(ticked).flatMap(({ faces }) => faces).length;
    const removed = members.filter((group) => !ticked(group)).length;
    const changes = joined(added && `Adds ${count(added, "face")}`, removed && `Takes out ${count(removed, "face")}`);
    const below = groups.filter(unseen).length;
    const rest = below ? `${number(below)} more below, left for later unless you scroll` : sorted(false).length > removed && "Unticked faces are ruled out";
    fill(outcome, joined(changes, rest));
  }

  // An answer says nothing about a tile that never came into view, above the bar of buttons.
  const watcher = new IntersectionObserver((entries) => {
    const inView = entries.filter(({ intersectionRatio }) => intersectionRatio >= 0.5).map(({ target }) => target);
    for (const [group, element] of tiles) group.seen ||= inView.includes(element);
    describe();
  }, { threshold: 0.5, rootMargin: `0px 0px -${innerWidth < 960 ? 140 : 72}px` });

  function toggle(group, { shiftKey }, section) {
    const [from, to] = [section.indexOf(anchor), section.indexOf(group)].sort((a, b) => a - b);
    tick(shiftKey && from >= 0 ? section.slice(from, to + 1) : [group], !ticked(group));
    anchor = group;
  }

  function tile(group, index, section) {
    const { shown, faces } = group;
    const [first, ...others] = shown;
    const onkeydown = (event) => {
      const next = neighbour(event.currentTarget.parentNode.children, index, event.key);
      if (next) next.focus();
      else if (event.key === " ") toggle(group, event, section);
      else if (event.key === "Enter") event.currentTarget.querySelector(".whole").click();
      else return;
      event.preventDefault();
    };
    const text = faces.length > 1 ? `${number(faces.length)} faces` : day(first.taken_at);
    const attributes = { role: "checkbox", "aria-checked": String(ticked(group)), "aria-label": text, tabindex: index ? "-1" : "0", "data-key": `choice ${first.id}` };
    const inside = (face, content, kind) => photoButton(face, shown, content, { tabindex: "-1", class: `button bare ${kind}` });
    const strip = others.map((face) => inside(face, faceImage(face.id), "mini"));
    const element = h("div.tile", { ...attributes, onclick: (event) => toggle(group, event, section), onkeydown }, portrait(first), h("span.tick", {}, icon("check")), inside(first, null, "whole"), h("div.strip", {}, strip, h("span.caption", {}, text)));
    watcher.observe(element);
    tiles.set(group, element);
    return element;
  }

  function section(some, tag, title, advice, tool) {
    const top = h("div.heading", {}, h("div", {}, h(tag, {}, title), h("p.muted", {}, advice)), tool);
    return some.length && h("section.choosing", {}, top, h("div.grid.choices", { role: "group", "aria-label": title }, some.map(tile)));
  }

  const all = button("Tick all", () => tick(candidates.filter((group) => !unseen(group)), !candidates.every((group) => unseen(group) || ticked(group))), { symbol: "all", key: "a", kind: "quiet" });
  const sections = [
    section(candidates, "h1", `Which of these are also ${who}?`, "Tick them. The likeliest come first.", all),
    section(members, candidates.length ? "h2" : "h1", `Is everyone here ${who}?`, "These are the least certain faces. Untick any that is someone else."),
  ];
  describe();
  return [h("div.gathering", {}, card(subject), h("div", {}, sections)), h("div.verdict", {}, outcome, answers(back(), confirm, skip()))];
}

/** How each kind of question is drawn, given the question and the guide's controls. */
export const LAYOUTS = { name: nameQuestion, tagged: taggedQuestion, pair: pairQuestion, halves: pairQuestion, grid: gridQuestion };
