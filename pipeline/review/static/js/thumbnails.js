import { get } from "./api.js";

/** A request for each face would take longer than the rest of a screen together. */
const AT_ONCE = 200;
/** About 30 MB, in memory only. */
const KEPT = 5000;
const kept = new Map();
/** The images that wait for each face, and the faces not yet asked for. */
const waiting = new Map();
const wanted = [];

export const jpegUrl = (base64) => `data:image/jpeg;base64,${base64}`;

async function fetchSome(faces) {
  // The status banner reports a server that has stopped, and the next redraw asks again.
  const found = await get("thumbnails", { faces: faces.join() }).catch(() => ({}));
  for (const face of faces) {
    if (found[face]) {
      kept.set(face, jpegUrl(found[face]));
      for (const image of waiting.get(face)) image.src = kept.get(face);
    }
    waiting.delete(face);
  }
  for (const face of kept.keys()) {
    if (kept.size <= KEPT) break;
    kept.delete(face);
  }
}

function fetchWanted() {
  while (wanted.length) fetchSome(wanted.splice(0, AT_ONCE));
}

/** Gives an image its face: at once if it was shown before, or else with the others of the same redraw. */
export function showFace(image, face) {
  if (kept.has(face)) image.src = kept.get(face);
  else if (waiting.has(face)) waiting.get(face).push(image);
  else {
    waiting.set(face, [image]);
    if (wanted.push(face) === 1) queueMicrotask(fetchWanted);
  }
  return image;
}
