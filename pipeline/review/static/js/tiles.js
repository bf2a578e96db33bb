import { faceImage, h, icon } from "./dom.js";
import { count, day, label } from "./format.js";
import { href } from "./router.js";

export function personTile(person) {
  const title = person.name == null ? h("span.title.unnamed", {}, "Add a name") : h("bdi.title", {}, person.name);
  const photos = count(person.photos, "photo");
  const detail = person.name == null ? `#${person.id} · ${photos}` : photos;
  return [h("div.frame", { title: `${count(person.faces, "face")} in ${photos}` }, faceImage(person.best_face)), title, h("span.caption", {}, detail)];
}

export const faceTile = (face, caption = day(face.taken_at)) => [h("div.frame", {}, faceImage(face.id)), h("span.caption", {}, caption)];

export function personChip(person, detail, target = href(`person/${person.id}`)) {
  const attributes = { href: target, "data-key": `chip ${person.id}` };
  return h("a.chip", attributes, faceImage(person.best_face, "avatar"), h("bdi", {}, label(person)), detail && h("span.muted", {}, detail));
}

/** Each preview decodes an original, and a browser has six connections: leave some for everything else. */
const PREVIEWS_AT_ONCE = 3;
const waiting = new Set();
let loading = 0;

function pump() {
  for (const image of waiting) {
    if (loading >= PREVIEWS_AT_ONCE) return;
    waiting.delete(image);
    watcher.unobserve(image);
    loading++;
    image.src = `photos/${image.dataset.photo}/small`;
    image.decode().catch(() => image.replaceWith(icon("warning"))).finally(() => (loading--, pump()));
  }
}

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) waiting[isIntersecting ? "add" : "delete"](target);
  pump();
}, { rootMargin: "200px" });

export function photoTile(photo, caption = day(photo.taken_at)) {
  const image = h("img", { alt: "", draggable: "false", "data-photo": photo.id });
  watcher.observe(image);
  return [h("div.frame", {}, image), h("span.caption", {}, caption)];
}
