import { decide } from "../actions.js";
import { get } from "../api.js";
import { button, faceImage, fill, h, heading } from "../dom.js";
import { count, label } from "../format.js";
import { grid } from "../grid.js";
import { go } from "../router.js";

const PAGE = 30;
const tile = ({ id }) => h("div.frame", { role: "img", "aria-label": `Face ${id}` }, faceImage(id));

export async function split({ id }) {
  const { person, staying, leaving } = await get(`people/${id}/split`);
  const sides = [staying, leaving].map((faces) => faces.map((id) => ({ id })));
  const titles = [`Stays ${label(person)}`, "Becomes a new person"];
  const columns = h("div.sides");
  const leave = () => decide("split", { faces: sides[1].map((face) => face.id) }, () => `person/${id}`);
  const confirm = button("Split", leave, { symbol: "split", key: "s", kind: "primary" });

  function column(faces, side) {
    const more = async (offset) => ({ items: faces.slice(offset, offset + PAGE), total: faces.length });
    const page = { items: faces.slice(0, PAGE), total: faces.length };
    const tiles = grid({ name: titles[side], kind: "faces", page, more, draw: tile, open: (face) => cross(face, side) });
    return h("section.card", {}, h("h2", {}, h("bdi", {}, titles[side])), h("p.muted.lead", {}, count(faces.length, "face")), tiles);
  }

  function draw() {
    fill(columns, sides.map(column));
    confirm.disabled = sides.some((faces) => !faces.length);
  }

  function cross(face, side) {
    const index = sides[side].indexOf(face);
    sides[1 - side].unshift(...sides[side].splice(index, 1));
    draw();
    const tiles = columns.children[sides[side].length ? side : 1 - side].querySelectorAll(".tile");
    tiles[Math.min(index, tiles.length - 1)].focus();
  }

  draw();
  const tools = h(
    "div.row",
    {},
    button("Cancel", () => go(`person/${id}`), { key: "Escape", kind: "quiet" }),
    button("Swap sides", () => (sides.reverse(), draw())),
    confirm,
  );
  const advice = "This is the likeliest split, clearest faces first. Choose a face to send it to the other side.";
  const title = `Split ${label(person)}`;
  return { title, tab: "people", steady: true, content: [heading(title, advice, tools), columns] };
}
