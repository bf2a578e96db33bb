import { accept, decide, move, name, redo, reject, undo, whom } from "./actions.js";
import { get, post } from "./api.js";
import { openDialog } from "./dialog.js";
import { button, faceImage, fill, h, notice } from "./dom.js";
import { clock, day, label, moment, number } from "./format.js";
import { marker, place } from "./marker.js";
import { href } from "./router.js";
import { pictureUrl } from "./tiles.js";
import { complain } from "./toast.js";

const large = ({ photo, second }) => pictureUrl(photo, "large", second);
const UNREACHABLE = "The file has moved or changed, or its drive is not connected. Connect it, or scan its folder again.";
const whose = (face) => (face.rejected ? "Not a face" : face.person ? label(face.person) : "Unsorted");

/** Many cameras repeat their maker in the model's name. */
function camera({ make, model }) {
  const repeated = make && model?.toLowerCase().startsWith(make.split(" ")[0].toLowerCase());
  return [!repeated && make, model].filter(Boolean).join(" ");
}

function facts(photo) {
  const taken = photo.taken_at == null ? "Unknown" : (photo.day_only ? day : moment)(photo.taken_at);
  const rows = [["Taken", taken], ["Camera", camera(photo) || "Unknown"], ["Size", `${photo.width} × ${photo.height}`]];
  if (photo.duration != null) rows.push(["Length", clock(photo.duration)]);
  rows.push(...photo.paths.map((path, index) => [index ? "Copy" : "File", path]), ...photo.versions.map((path) => ["Version", path]));
  return h("dl.facts", {}, rows.flatMap(([term, text]) => [h("dt", {}, term), h("dd", {}, text)]));
}

/** Naming a face of someone unnamed names that person. Any other face is moved by itself. */
const identify = (face) => (face.person && !face.name ? name(face.person) : move([face], face.person));

function faceRow(face, current, close, jump) {
  const text = h("bdi", {}, whose(face));
  const tool = (title, action, symbol, key) => button(title, action, { symbol, kind: "bare", key: current && key, "data-key": `${key} ${face.id}` });
  return h(
    `li${current ? ".current" : ""}`,
    {},
    faceImage(face.id, "avatar"),
    face.person ? h("a.grow", { href: href(`person/${face.person.id}`), onclick: () => close() }, text) : h("span.grow.muted", {}, text),
    face.second != null && button(clock(face.second), () => jump(face), { kind: "quiet", title: "Show this moment" }),
    !face.name && tool("Say who this is", () => identify(face), "name", "n"),
    face.person && tool("This face is someone else", () => move([face], face.person), "move", "m"),
    face.rejected ? tool("This is a face", () => accept([face]), "check", "f") : tool("Not a face", () => reject([face]), "reject", "x"),
  );
}

function boxOf(face, current, photo) {
  const { x, y, w, h: height } = face;
  const attributes = { "aria-hidden": "true", onclick: () => identify(face) };
  const box = h(`div.box${current ? ".current" : ""}`, attributes, face.person && h("bdi", {}, face.person.name ?? `#${face.person.id}`));
  return place(box, [x / photo.width, y / photo.height, w / photo.width, height / photo.height]);
}

/** Shows whole photos with their boxes. The arrows walk through a grid's `list`; `stopOf(item)` is {photo, face, second}. */
async function view(first, list, stopOf) {
  const { items } = list;
  let index = items.indexOf(first);
  const stage = h("div.stage");
  const aside = h("aside");
  const panel = h("div.panel");
  const hint = h("p.hint", { role: "status" });
  const position = h("span.grow.muted");
  let photo, picture, boxes, dismiss, hung;
  /** A face of a video that the user has jumped to, in place of the list's own. */
  let jumped = null;
  /** The decisions made in this viewer and, of those, the undone: Undo here reaches no others. */
  const [made, unmade] = [[], []];
  const undoButton = button("Undo", () => undo(made.at(-1)), { symbol: "undo", key: "u", kind: "bare" });
  const redoButton = button("Redo", () => redo(unmade.at(-1)), { symbol: "redo", key: "r", kind: "bare" });

  function play(second) {
    const onerror = () => {
      hang(hung);
      complain(new Error("This browser cannot play that kind of video. Its file is named under Details."));
    };
    fill(picture, h("video", { src: `videos/${photo.id}#t=${second ?? 0}`, controls: true, autoplay: true, onerror }));
    picture.firstChild.focus();
  }

  function hang(stop) {
    hung = stop;
    boxes ??= h("div.boxes");
    const onerror = ({ target }) => target.isConnected && fill(stage, notice("warning", "The file cannot be opened", UNREACHABLE));
    // The server keeps what it has decoded, so the next photo is ready by the time it is asked for.
    const onload = () => items[index + 1] && fetch(large(stopOf(items[index + 1])), { method: "HEAD" }).catch(() => {});
    const image = h("img", { alt: "The whole photo", draggable: "false", src: large(stop), onload, onerror });
    const start = photo.duration != null && button(`Play from ${clock(stop.second ?? 0)}`, () => play(stop.second), { symbol: "play", key: "p", kind: "primary" });
    picture = h("div.picture", { "data-photo": photo.id }, image, boxes, start);
    picture.style.setProperty("--aspect", photo.width / photo.height);
    fill(stage, picture, fill(hint));
  }

  function jump({ id, second }) {
    jumped = { photo: photo.id, face: id, second };
    hung = null;
    redraw();
  }

  async function draw() {
    const [drawing, stop] = [index, jumped ?? stopOf(items[index])];
    [undoButton.disabled, redoButton.disabled] = [!made.length, !unmade.length];
    const next = await get(`photos/${stop.photo}`);
    if (drawing !== index) return;
    photo = next;
    for (const face of photo.faces) face.person &&= { id: face.person, name: face.name, best_face: face.id };
    if (!hung || large(hung) !== large(stop)) hang(stop);
    // A box in a video is true only of its own frame.
    const inView = (face) => !face.rejected && (face.second == null || face.second === stop.second);
    const focus = panel.contains(document.activeElement) && document.activeElement.dataset.key;
    fill(position, `${number(index + 1)} of ${number(list.total)}`);
    fill(boxes, photo.faces.filter(inView).map((face) => boxOf(face, face.id === stop.face, photo)));
    fill(
      panel,
      h("h2", {}, `In this ${photo.duration == null ? "photo" : "video"}`),
      photo.faces.length ? h("ul.present", {}, photo.faces.map((face) => faceRow(face, face.id === stop.face, dismiss, jump))) : h("p.muted", {}, "No faces were found."),
      photo.duration == null && button("Add a missed face", mark, { symbol: "mark", key: "a" }),
      h("h2", {}, "Details"),
      facts(photo),
    );
    if (focus) panel.querySelector(`[data-key="${CSS.escape(focus)}"]`)?.focus();
  }

  function mark() {
    if (!photo.reachable || !picture.isConnected) return complain(new Error(`Adding a face needs the photo itself. ${UNREACHABLE}`));
    if (picture.querySelector(".marker")) return;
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
    jumped = null;
    redraw();
  };
  const note = ({ detail: { action, decision } }) => {
    const [from, to] = action === "undo" ? [made, unmade] : [unmade, made];
    if (from.includes(decision)) from.splice(from.indexOf(decision), 1);
    to.push(decision);
    redraw();
  };
  addEventListener("decided", note);
  await openDialog("Photo", (close) => {
    dismiss = close;
    redraw();
    const tools = h(
      "div.row.nowrap",
      {},
      button("Previous photo", step(-1), { symbol: "back", key: "ArrowLeft", kind: "bare", disabled: list.total < 2 }),
      button("Next photo", step(1), { symbol: "next", key: "ArrowRight", kind: "bare", disabled: list.total < 2 }),
      position,
      undoButton,
      redoButton,
      button("Close", () => close(), { symbol: "close", kind: "bare", autofocus: true }),
    );
    return [stage, fill(aside, tools, panel), h("div.toasts", { role: "status" })];
  }, "viewer");
  removeEventListener("decided", note);
}

export const listOf = (items) => ({ items, total: items.length });
export const viewFace = (face, list) => view(face, list, ({ id, photo, second }) => ({ photo, face: id, second }));
export const viewPhoto = (photo, list) => view(photo, list, ({ id, face, second }) => ({ photo: id, face, second }));
