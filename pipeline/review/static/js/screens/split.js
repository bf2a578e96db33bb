import { decide } from "../actions.js";
import { get } from "../api.js";
import { button, faceImage, fill, h, heading } from "../dom.js";
import { count, label } from "../format.js";
import { grid } from "../grid.js";
import { settle } from "../guard.js";
import { go } from "../router.js";

const PAGE = 30;
const tile = ({ id }) => h("div.frame", { role: "img", "aria-label": `Face ${id}` }, faceImage(id));

/** The split that is being adjusted. A redraw, as after a refusal, must not throw the work away. */
let screen;

export async function split({ id, arriving }) {
  if (!arriving && screen) return screen;
  screen = null;
  const { person, staying, leaving, name } = await get(`people/${id}/split`);
  let sides = [staying, leaving].map((faces) => faces.map((id) => ({ id })));
  /** The earlier and, after an undo, the later states of `sides`. */
  const [past, future] = [[], []];
  const titles = [`Stays ${label(person)}`, "Becomes a new person"];
  const nameField = h("input.field", { placeholder: "Name, if you know it", "aria-label": "Name of the new person", value: name });
  const columns = h("div.sides");
  const home = `person/${person.id}`;
  const leave = () => decide("split", { faces: sides[1].map((face) => face.id), name: nameField.value }, () => home);
  const confirm = button("Split", leave, { symbol: "split", key: "s", kind: "primary" });
  const travel = (from, to) => () => (to.push(sides), (sides = from.pop()), draw());
  const undo = button("Undo here", travel(past, future), { symbol: "undo", key: "u", kind: "bare" });
  const redo = button("Redo here", travel(future, past), { symbol: "redo", key: "r", kind: "bare" });

  function column(faces, side) {
    const more = async (offset) => ({ items: faces.slice(offset, offset + PAGE), total: faces.length });
    const loaded = columns.children[side]?.querySelectorAll(".tile").length ?? 0;
    const page = { items: faces.slice(0, Math.max(PAGE, loaded)), total: faces.length };
    const tiles = grid({ name: titles[side], kind: "faces", page, more, draw: tile, open: (face) => cross(face, side) });
    const title = h("div.grow", {}, h("h2", {}, h("bdi", {}, titles[side])), h("p.muted", {}, count(faces.length, "face")));
    return h("section.card", {}, h("div.row.lead", {}, title, side && nameField), tiles);
  }

  function draw() {
    const place = scrollY;
    fill(columns, sides.map(column));
    scrollTo(0, place);
    confirm.disabled = sides.some((faces) => !faces.length);
    [undo.disabled, redo.disabled] = [!past.length, !future.length];
    settle();
  }

  function change(next) {
    past.push(sides);
    future.length = 0;
    sides = next;
    draw();
  }

  function cross(face, side) {
    const index = sides[side].indexOf(face);
    change(sides.map((faces, each) => (each === side ? faces.filter((other) => other !== face) : [face, ...faces])));
    const tiles = columns.children[sides[side].length ? side : 1 - side].querySelectorAll(".tile");
    tiles[Math.min(index, tiles.length - 1)].focus({ preventScroll: true });
  }

  draw();
  const tools = h(
    "div.row",
    {},
    undo,
    redo,
    button("Cancel", () => go(home), { key: "Escape", kind: "quiet" }),
    button("Swap sides", () => change([sides[1], sides[0]])),
    confirm,
  );
  const advice = "This is the likeliest split, clearest faces first. Choose a face to send it to the other side.";
  const title = `Split ${label(person)}`;
  return (screen = { title, tab: "people", steady: true, content: [heading(title, advice, tools), columns] });
}
