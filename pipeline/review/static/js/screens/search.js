import { post, upload } from "../api.js";
import { button, h, heading, icon, notice } from "../dom.js";
import { count } from "../format.js";
import { grid } from "../grid.js";
import { closeDialogs, go, refresh } from "../router.js";
import { jpegUrl } from "../thumbnails.js";
import { personChip, photoTile, unreachableNote } from "../tiles.js";
import { listOf, viewPhoto } from "../viewer.js";

/** The latest search: {name} while it runs, then with `faces` or `error`. */
let latest = null;

async function look(file) {
  if (!file) return;
  const mine = (latest = { name: file.name });
  closeDialogs();
  go("search");
  Object.assign(mine, await upload("search", file).catch((error) => ({ error })));
  if (mine === latest && location.hash === "#/search") refresh();
}

/** An image dropped or pasted anywhere on the page is searched for. */
export function acceptDrops() {
  const over = (on) => document.body.classList.toggle("dropping", on);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    over(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || over(false));
  addEventListener("drop", (event) => {
    over(false);
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    look(event.dataTransfer.files[0]);
  });
  addEventListener("paste", (event) => look(event.clipboardData.files[0]));
}

function match({ thumbnail, expanded }, { people, photos }, index) {
  const likeness = ({ similarity }) => `similarity ${similarity.toFixed(2)}`;
  const found = h(
    "div.grow",
    {},
    h("h2", {}, photos.length ? count(photos.length, "matching photo") : "Nobody in the library looks like this face"),
    h("div.row", {}, people.map((person) => personChip(person, likeness(person)))),
  );
  const page = { items: expanded ? photos : photos.slice(0, 10), total: photos.length };
  const all = () => ((latest.faces[index].expanded = true), refresh());
  const tiles = grid({ name: `Matches of face ${index + 1}`, kind: "photos", page, draw: photoTile, open: (photo) => viewPhoto(photo, listOf(photos)) });
  return h(
    "section.card.match",
    {},
    h("div.row.nowrap", {}, h("img.portrait", { src: jpegUrl(thumbnail), alt: `Face ${index + 1} of the image` }), found),
    photos.length && h("div", {}, tiles, photos.length > page.items.length && button(`Show all ${photos.length}`, all, { kind: "quiet" })),
  );
}

/** The search keeps only face ids, so its results follow merges, names and forgetting. */
async function outcome({ name, faces, error }) {
  if (error) return notice("warning", "That search did not work", error.message);
  if (!faces) return h("p.loading", { role: "status" }, `Looking for the faces in ${name}…`);
  if (!faces.length) return notice("search", "No face was found in that image", "Try one where the face is larger and seen from the front.");
  const matches = await post("matches", { faces: faces.map(({ nearest }) => ({ nearest })) });
  return h("div", {}, unreachableNote(), faces.map((face, index) => match(face, matches[index], index)));
}

export async function search({ arriving }) {
  // A failure to load the models is reported by the search itself.
  if (arriving) post("warm", { index: true }).catch(() => {});
  const input = h("input", { type: "file", hidden: true, onchange: () => look(input.files[0]) });
  const target = h(
    `div.drop${latest ? ".compact" : ""}`,
    {},
    h("div.emblem", {}, icon("search")),
    h("p", {}, h("strong", {}, "Drop or paste an image here"), h("span.muted", {}, "It stays on this computer and is not added to the library.")),
    button("Choose a file", () => input.click(), { key: "o", kind: "primary" }),
    input,
  );
  const content = [heading("Search by image", "Find the people and photos that match each face in an image"), target, latest && (await outcome(latest))];
  return { title: "Search", content };
}
