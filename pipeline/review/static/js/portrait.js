import { button, faceImage, fill, h } from "./dom.js";
import { day } from "./format.js";
import { place } from "./marker.js";
import { pictureUrl, preview, videoTag } from "./tiles.js";
import { listOf, viewFace } from "./viewer.js";

/** The side of a stored thumbnail, in sides of its face. */
const THUMBNAIL = 1.7;
const peek = h("div.peek", { hidden: true, "aria-hidden": "true" });
document.body.append(peek);
const hidePeek = () => (peek.hidden = true);
for (const type of ["click", "keydown", "scroll", "arrived"]) addEventListener(type, hidePeek, { capture: true, passive: true });

/** Shows the whole photo, on the side of the window that the pointer is not on. */
function showPeek(face, { pointerType, clientX }) {
  if (pointerType === "touch") return;
  const { x, y, w, h: height, width: wide, height: high } = face;
  const image = h("img", { alt: "", src: pictureUrl(face.photo, "medium", face.second), onerror: hidePeek });
  fill(peek, image, place(h("div.box.current"), [x / wide, y / high, w / wide, height / high]));
  peek.style.setProperty("--aspect", wide / high);
  peek.classList.toggle("left", clientX > innerWidth / 2);
  peek.hidden = false;
}

/** A button for the whole photo of one of a group's `faces`: a hover shows it, and a click opens it. */
export function photoButton(face, faces, content, attributes) {
  const open = (event) => (event.stopPropagation(), viewFace(face, listOf(faces)));
  const element = button(`Whole photo, ${day(face.taken_at)}`, open, {
    symbol: !content && "expand",
    kind: "bare",
    title: null,
    "data-key": `photo of ${face.id}`,
    onpointerenter: (event) => showPeek(face, event),
    onpointerleave: hidePeek,
    ...attributes,
  });
  return content ? fill(element, content) : element;
}

/** A face's head and shoulders. Its stored thumbnail stands in until the original is read, or if it cannot be. */
export function portrait(face) {
  const [left, top, width, height] = face.box;
  const side = THUMBNAIL * Math.max(width, height);
  const standIn = place(faceImage(face.id, "stand-in"), [left + (width - side) / 2, top + (height - side) / 2, side, side]);
  const ring = face.crowded && place(h("div.ring"), face.box);
  return h("div.frame.bust", {}, faceImage(face.id, "backdrop"), standIn, preview(`portraits/${face.id}`), ring, videoTag(face.second));
}
