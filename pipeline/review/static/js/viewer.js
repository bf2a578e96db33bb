import { decide, move, reject, undo, whom } from "./actions.js";
import { get, post } from "./api.js";
import { openDialog } from "./dialog.js";
import { button, faceImage, fill, h, notice } from "./dom.js";
import { day, label, moment, number } from "./format.js";
import { marker, place } from "./marker.js";
import { href } from "./router.js";
import { complain } from "./toast.js";

const large = (photo) => `photos/${photo}/large`;
const whose = (face) => (face.rejected ? "Not a face" : face.person ? label(face.person) : "Unsorted");

/** Many cameras repeat their maker in the model's name. */
function camera({ make, model }) {
  const repeated = make && model?.toLowerCase().startsWith(make.split(" ")[0].toLowerCase());
  return [!repeated && make, model].filter(Boolean).join(" ");
}

function facts(photo) {
  const taken = photo.taken_at == null ? "Unknown" : (photo.day_only ? day : moment)(photo.taken_at);
  const rows = [["Taken", taken], ["Camera", camera(photo) || "Unknown"], ["Size", `${photo.width} × ${photo.height}`]];
  rows.push(...photo.paths.map((path, index) => [index ? "Copy" : "File", path]));
  return h("dl.facts", {}, rows.flatMap(([term, text]) => [h("dt", {}, term), h("dd", {}, text)]));
}

function faceRow(face, current, close) {
  const text = h("bdi", {}, whose(face));
  const tool = (title, action, symbol, key) => button(title, action, { symbol, kind: "bare", key: current && key, "data-key": `${key} ${face.id}` });
  return h(
    `li${current ? ".current" : ""}`,
    {},
    faceImage(face.id, "avatar"),
    face.person ? h("a.grow", { href: href(`person/${face.person.id}`), onclick: () => close() }, text) : h("span.grow.muted", {}, text),
    tool("Say who this is", () => move([face], face.person), "name", "m"),
    !face.rejected && tool("Not a face", () => reject([face]), "reject", "x"),
  );
}

function boxOf(face, current, photo) {
  const { x, y, w, h: height } = face;
  const attributes = { "aria-hidden": "true", onclick: () => move([face], face.person) };
  const box = h(`div.box${current ? ".current" : ""}`, attributes, face.person && h("bdi", {}, face.person.name ?? `#${face.person.id}`));
  return place(box, [x / photo.width, y / photo.height, w / photo.width, height / photo.height]);
}

/** Shows whole photos with their boxes. The arrows walk through a grid's `list`; `stopOf(item)` is {photo, face}. */
async function view(first, list, stopOf) {
  const { items } = list;
  let index = items.indexOf(first);
  const stage = h("div.stage");
  const aside = h("aside");
  const panel = h("div.panel");
  const hint = h("p.hint", { role: "status" });
  const position = h("span.grow.muted");
  let photo, picture, boxes, dismiss;

  function hang() {
    boxes = h("div.boxes");
    const advice = "The file has moved or changed, or its drive is not connected. Connect it, or scan its folder again.";
    const onerror = ({ target }) => target.isConnected && fill(stage, notice("warning", "The photo cannot be opened", advice));
    // The server keeps what it has decoded, so the next photo is ready by the time it is asked for.
    const onload = () => items[index + 1] && fetch(large(stopOf(items[index + 1]).photo), { method: "HEAD" }).catch(() => {});
    const image = h("img", { alt: "The whole photo", draggable: "false", src: large(photo.id), onload, onerror });
    picture = h("div.picture", { "data-photo": photo.id }, image, boxes);
    picture.style.setProperty("--aspect", photo.width / photo.height);
    fill(stage, picture, fill(hint));
  }

  async function draw() {
    const [drawing, stop] = [index, stopOf(items[index])];
    const next = await get(`photos/${stop.photo}`);
    if (drawing !== index) return;
    const changed = next.id !== photo?.id;
    photo = next;
    for (const face of photo.faces) face.person &&= { id: face.person, name: face.name };
    if (changed) hang();
    const focus = panel.contains(document.activeElement) && document.activeElement.dataset.key;
    fill(position, `${number(index + 1)} of ${number(list.total)}`);
    fill(boxes, photo.faces.filter((face) => !face.rejected).map((face) => boxOf(face, face.id === stop.face, photo)));
    fill(
      panel,
      h("h2", {}, "In this photo"),
      photo.faces.length ? h("ul.present", {}, photo.faces.map((face) => faceRow(face, face.id === stop.face, dismiss))) : h("p.muted", {}, "No faces were found."),
      button("Add a missed face", mark, { symbol: "mark", key: "a" }),
      h("h2", {}, "Details"),
      facts(photo),
    );
    if (focus) panel.querySelector(`[data-key="${CSS.escape(focus)}"]`)?.focus();
  }

  function mark() {
    if (!picture.isConnected || picture.querySelector(".marker")) return;
    post("warm").catch(complain);
    const done = async (box) => {
      const { id } = photo;
      fill(hint);
      const target = box && (await whom("Who is this?"));
      aside.querySelector("[autofocus]").focus();
      layer.inert = true;
      if (target) await decide("mark", { photo: id, box, ...target });
      layer.remove();
    };
    const layer = marker(photo.width / photo.height, done);
    picture.append(layer);
    layer.focus();
    fill(hint, "Drag a box around the face.", h("span.keys", {}, " Or use the arrows, + and −, then Enter."), button("Cancel", () => done()));
  }

  const redraw = () => draw().catch(complain);
  const step = (by) => async () => {
    if (index + by >= items.length && items.length < list.total) await list.extend().catch(complain);
    if (!items[index + by]) return;
    index += by;
    redraw();
  };
  addEventListener("decided", redraw);
  await openDialog("Photo", (close) => {
    dismiss = close;
    redraw();
    const tools = h(
      "div.row.nowrap",
      {},
      button("Previous photo", step(-1), { symbol: "back", key: "ArrowLeft", kind: "bare", disabled: list.total < 2 }),
      button("Next photo", step(1), { symbol: "next", key: "ArrowRight", kind: "bare", disabled: list.total < 2 }),
      position,
      button("Undo", () => undo(), { symbol: "undo", key: "u", kind: "bare" }),
      button("Close", () => close(), { symbol: "close", kind: "bare", autofocus: true }),
    );
    return [stage, fill(aside, tools, panel), h("div.toasts", { role: "status" })];
  }, "viewer");
  removeEventListener("decided", redraw);
}

export const listOf = (items) => ({ items, total: items.length });
export const viewFace = (face, list) => view(face, list, ({ id, photo }) => ({ photo, face: id }));
export const viewPhoto = (photo, list) => view(photo, list, ({ id, face }) => ({ photo: id, face }));
