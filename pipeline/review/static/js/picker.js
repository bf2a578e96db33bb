import { get } from "./api.js";
import { openDialog } from "./dialog.js";
import { button, faceImage, fill, h, icon } from "./dom.js";
import { count, joined, label } from "./format.js";
import { complain } from "./toast.js";

const LISTED = 8;

/**
 * A text field over a list of the people it matches. `choose` is given {person}, or the value of one of
 * the rows that `before(text, people)` and `after(text, people)` add as {symbol, text, value}.
 */
export function picker({ placeholder, text = "", shelf = "all", except = [], before, after }, choose) {
  let rows = [];
  let active = 0;
  let pending;
  const list = h("div.options", { role: "listbox", id: "options", "aria-label": "Choices" });
  const input = h("input.field", {
    role: "combobox",
    "aria-label": placeholder,
    "aria-controls": "options",
    "aria-expanded": "true",
    autocomplete: "off",
    autofocus: true,
    "data-key": "picker",
    placeholder,
    value: text,
    onfocus: () => input.select(),
    oninput: () => (pending = load().catch(complain)),
    onkeydown,
  });

  function highlight(index) {
    active = index;
    [...list.children].forEach((row, at) => (row.ariaSelected = String(at === active)));
    input.setAttribute("aria-activedescendant", rows.length ? `option-${active}` : "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  async function load() {
    const typed = input.value.trim();
    const { items } = await get("people", { shelf, q: typed, limit: LISTED + except.length });
    if (typed !== input.value.trim()) return;
    const people = items.filter(({ id }) => !except.includes(id)).slice(0, LISTED);
    const found = people.map((person) => ({ person, text: label(person), value: { person } }));
    rows = [...(before?.(typed, people) ?? []), ...found, ...(after?.(typed, people) ?? [])].filter(Boolean);
    const option = ({ person, symbol, text, value }, index) =>
      h(
        "div.option",
        { role: "option", id: `option-${index}`, onclick: () => choose(value), onpointermove: () => highlight(index) },
        person ? faceImage(person.best_face, "avatar") : h("span.avatar", {}, icon(symbol)),
        h("bdi.grow", {}, text),
        person && h("span.muted", {}, joined(person.ignored && "Ignored", count(person.photos, "photo"))),
      );
    fill(list, rows.map(option));
    // Enter on an empty field must not pick whoever happens to be listed first.
    highlight(typed || before?.("", people)[0] ? 0 : -1);
  }

  async function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    await pending;
    if (step) highlight(Math.max(0, Math.min(rows.length - 1, active + step)));
    else if (rows[active]) choose(rows[active].value);
  }

  pending = load().catch(complain);
  return { input, list };
}

/** A `picker` in a dialog. Resolves to what was chosen. */
export function pick({ title, face, ...options }) {
  return openDialog(title, (close) => {
    const { input, list } = picker(options, close);
    const cancel = h("div.buttons", {}, button("Cancel", () => close(), { kind: "quiet" }));
    return [h("div.row.nowrap", {}, face && faceImage(face, "portrait"), input), list, cancel];
  });
}

export const sameName = (a, b) => a != null && a.localeCompare(b, undefined, { sensitivity: "accent" }) === 0;
