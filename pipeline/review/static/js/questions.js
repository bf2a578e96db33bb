import { decide, giveName, name, naming } from "./actions.js";
import { button, faceImage, fill, h, heading, icon } from "./dom.js";
import { count, day, joined, label, number, percent, period } from "./format.js";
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
  const say = (verdict) => () => answer("answer", { answers: [{ faces: subject.faces, [verdict]: [{ faces: other.faces }] }] });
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

/** The tile that an arrow key leads to: the next in order, or the nearest above or below. */
function beside(tile, key) {
  const all = [...tile.closest(".question").querySelectorAll("[role=checkbox]")];
  const [across, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key] ?? [];
  if (!down) return all[all.indexOf(tile) + across];
  const from = tile.getBoundingClientRect();
  const offset = (other) => ["x", "y"].map((axis) => other.getBoundingClientRect()[axis] - from[axis]);
  const distance = (other) => Math.hypot(...offset(other));
  return all.filter((other) => offset(other)[1] * down > 1).sort((a, b) => distance(a) - distance(b))[0];
}

/** A grid's groups as {subject, tiles}, one for each person that it asks about. */
export function partsOf({ groups }) {
  const parts = [];
  for (const group of groups) {
    if ("member" in group) parts.at(-1).tiles.push(group);
    else parts.push({ subject: group, tiles: [] });
  }
  return parts;
}

/** Tiles to tick. A tick always means "this is them", so the person's own doubtful faces start with one. */
function gridQuestion(question, { answer, back, skip }) {
  const parts = partsOf(question);
  const groups = parts.flatMap((part) => part.tiles);
  const tiles = new Map();
  const candidates = groups.filter(({ member }) => !member);
  const members = groups.filter(({ member }) => member);
  const ticked = (group) => group.ticked ?? group.member;
  const unseen = (group) => !group.seen && group.ticked === undefined;
  const sorted = (some, verdict) => some.filter((group) => !unseen(group) && ticked(group) === verdict).map(({ faces }) => ({ faces }));
  const said = ({ subject, tiles }) => ({ faces: subject.faces, same: sorted(tiles, true), different: sorted(tiles, false) });
  const submit = () => answer("answer", { answers: parts.filter((part) => !part.tiles.every(unseen)).map(said) });
  const confirm = button("Confirm", submit, { symbol: "check", key: "y", kind: "primary" });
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
    const rest = below ? `${number(below)} more below, left for later unless you scroll` : sorted(groups, false).length > removed && "Unticked faces are ruled out";
    fill(outcome, joined(changes, rest));
    confirm.disabled = below === groups.length;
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

  function tile(group, section) {
    const { shown, faces } = group;
    const [first, ...others] = shown;
    const onkeydown = (event) => {
      const next = beside(event.currentTarget, event.key);
      if (next) next.focus();
      else if (event.key === " ") toggle(group, event, section);
      else if (event.key === "Enter") event.currentTarget.querySelector(".whole").click();
      else return;
      event.preventDefault();
    };
    const text = faces.length > 1 ? `${number(faces.length)} faces` : day(first.taken_at);
    const unshown = faces.length - shown.length;
    const caption = others.length ? unshown && `+${unshown}` : text;
    const attributes = { role: "checkbox", "aria-checked": String(ticked(group)), "aria-label": text, tabindex: "0", "data-key": `choice ${first.id}` };
    const inside = (face, content, kind) => photoButton(face, shown, content, { tabindex: "-1", class: `button bare ${kind}` });
    const strip = others.map((face) => inside(face, faceImage(face.id), "mini"));
    const element = h("div.tile", { ...attributes, onclick: (event) => toggle(group, event, section), onkeydown }, portrait(first), h("span.tick", {}, icon("check")), inside(first, null, "whole"), h("div.strip", {}, strip, h("span.caption", {}, caption)));
    watcher.observe(element);
    tiles.set(group, element);
    return element;
  }

  function section(some, tag, title, advice, tool) {
    const top = h("div.heading", {}, h("div", {}, h(tag, {}, title), h("p.muted", {}, advice)), tool);
    return some.length && h("section.choosing", {}, top, h("div.grid.choices", { role: "group", "aria-label": title }, some.map((group) => tile(group, some))));
  }

  function onePerson({ subject }) {
    const who = subject.person?.name ?? "this person";
    const seen = () => candidates.filter((group) => !unseen(group));
    const all = button("Tick all", () => tick(seen(), !seen().every(ticked)), { symbol: "all", key: "a", kind: "quiet" });
    const sections = [
      section(candidates, "h1", `Which of these are also ${who}?`, "Tick them. The likeliest come first.", all),
      section(members, candidates.length ? "h2" : "h1", `Is everyone here ${who}?`, "These are the least certain faces. Untick any that is someone else."),
    ];
    return h("div.gathering", {}, card(subject), h("div", {}, sections));
  }

  function match({ subject, tiles: some }) {
    const { person, shown } = subject;
    const title = h("div.strip", {}, h("span.title", {}, person ? personLink(person) : "Unsorted"));
    const reference = h("div.reference", {}, h("div.shot", {}, photoButton(shown[0], shown, portrait(shown[0]))), title);
    const choices = h("div.choices", { role: "group", "aria-label": `Also ${person ? label(person) : "this person"}?` }, some.map((group) => tile(group, some)));
    return h("section.card.matching", {}, reference, choices);
  }

  const several = () => [
    heading("Which of these match?", "In each card, tick the faces of the person on the left, and untick any that is someone else."),
    // The widest cards come first, so that the narrow ones share rows.
    h("div.matches", {}, parts.toSorted((a, b) => b.tiles.length - a.tiles.length).map(match)),
  ];
  const body = parts.length > 1 ? several() : [onePerson(parts[0])];
  describe();
  return [...body, h("div.verdict", {}, outcome, answers(back(), confirm, skip()))];
}

/** How each kind of question is drawn, given the question and the guide's controls. */
export const LAYOUTS = { name: nameQuestion, tagged: taggedQuestion, pair: pairQuestion, halves: pairQuestion, grid: gridQuestion };
