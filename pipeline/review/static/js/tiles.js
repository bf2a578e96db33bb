import { query } from "./api.js";
import { faceImage, h, icon } from "./dom.js";
import { clock, count, day, joined, label } from "./format.js";
import { href } from "./router.js";

export function personTile(person) {
  const title = person.name == null ? h("span.title.unnamed", {}, "Add a name") : h("bdi.title", {}, person.name);
  const photos = count(person.photos, "photo");
  const detail = joined(person.name == null && `#${person.id}`, photos);
  const mark = person.ignored && h("span.tag", {}, icon("ignore"), "Ignored");
  return [h("div.frame", { title: `${count(person.faces, "face")} in ${photos}` }, faceImage(person.best_face), mark), title, h("span.caption", {}, detail)];
}

/** Marks a video, with a moment in it or its length. Nothing for a photo, which has neither. */
export const videoTag = (seconds) => seconds != null && h("span.tag.video", { title: "Video" }, icon("play"), clock(seconds));

export const faceTile = (face, caption = day(face.taken_at)) => [h("div.frame", {}, faceImage(face.id), videoTag(face.second)), h("span.caption", {}, caption)];

export function personChip(person, detail, target = href(`person/${person.id}`)) {
  const attributes = { href: target, "data-key": `chip ${person.id}` };
  const note = joined(person.ignored && "Ignored", detail);
  return h("a.chip", attributes, faceImage(person.best_face, "avatar"), h("bdi", {}, label(person)), note && h("span.muted", {}, note));
}

/** The address of a photo, or of a video's frame at `second`. */
export const pictureUrl = (photo, size, second) => `photos/${photo}/${size}${query({ second: second?.toFixed(3) })}`;

/** Each preview decodes an original, and a browser has six connections: leave some for everything else. */
const PREVIEWS_AT_ONCE = 3;
const waiting = new Set();
let loading = 0;

function pump() {
  for (const image of waiting) {
    if (loading >= PREVIEWS_AT_ONCE) return;
    waiting.delete(image);
    watcher.unobserve(image);
    if (!image.isConnected) continue;
    loading++;
    image.src = image.dataset.source;
    const end = (outcome) => () => (image.classList.add(outcome), loading--, pump());
    image.decode().then(end("loaded"), end("unreachable"));
  }
}

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) waiting[isIntersecting ? "add" : "delete"](target);
  pump();
}, { rootMargin: "200px" });

/** An image made from an original, loaded once it is near the window. It ends up `loaded` or `unreachable`. */
export function preview(source) {
  const image = h("img.preview", { alt: "", draggable: "false", "data-source": source });
  watcher.observe(image);
  return image;
}

export function photoTile(photo) {
  const fallback = h("span.fallback", {}, icon("warning"), "File not found");
  const frame = h("div.frame", {}, preview(pictureUrl(photo.id, "small", photo.second)), fallback, videoTag(photo.duration));
  return [frame, h("span.caption", {}, day(photo.taken_at))];
}

/** Shown by the styles once any preview on the screen has failed. */
export const unreachableNote = () =>
  h("p.unreachable-note", {}, icon("warning"), "Some files cannot be opened. Their drive is not connected, or they have moved or changed since the last scan.");
