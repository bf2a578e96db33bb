import { get, post } from "../api.js";
import { button, faceImage, fill, h, heading, icon, notice } from "../dom.js";
import { nobodyYet } from "../empty.js";
import { count, joined, label } from "../format.js";
import { grid, paged } from "../grid.js";
import { pick } from "../picker.js";
import { amend } from "../router.js";
import { selecting } from "../selection.js";
import { readStatus, status } from "../status.js";
import { photoTile, unreachableNote } from "../tiles.js";
import { complain, toast } from "../toast.js";
import { viewPhoto } from "../viewer.js";

let filter = {};
const change = (values) => amend("photos", { ...filter, ...values });

/** A half-erased date has no value and fires no change, so keys are watched too. */
function dateField(name) {
  const apply = ({ target }) => {
    const value = target.validity.valid ? target.value : "";
    if (value !== (filter[name] ?? "")) change({ [name]: value });
  };
  return h("input.field", { type: "date", min: "1800-01-01", max: "9999-12-31", "data-key": name, onchange: apply, onkeyup: apply });
}

const folders = h("datalist", { id: "folders" });

async function offerFolders() {
  const q = folder.value;
  const found = await get("folders", { q }).catch(() => []);
  if (q === folder.value) fill(folders, found.map((value) => h("option", { value })));
}

// The fields outlive each redraw, since a date is typed part by part.
const [from, to] = [dateField("from"), dateField("to")];
const folder = h("input.field", {
  type: "search",
  list: "folders",
  placeholder: "Any folder",
  "data-key": "in",
  onfocus: offerFolders,
  oninput: () => {
    if (!folder.value || [...folders.options].some(({ value }) => value === folder.value)) change({ in: folder.value });
    offerFolders();
  },
  onchange: () => change({ in: folder.value }),
});
const [top, who, results] = [heading("Photos"), h("div.row.grow"), h("div")];
const fields = [h("label", {}, "From", from), h("label", {}, "To", to), h("label.folder", {}, "In", folder)];
const content = h("div", {}, top, h("div.filters", {}, who, fields), folders, results);

/** The chips of the people that photos must be `with`, or `without`, and the button that adds one. */
function chosenPeople(page, list, text, key) {
  const ids = page[list].map(({ id }) => id);
  const chip = (person) => {
    const onclick = () => change({ [list]: ids.filter((id) => id !== person.id).join() });
    const attributes = { type: "button", "aria-label": `Remove ${label(person)}`, onclick };
    const absent = list === "without" && h("span.muted", {}, "without");
    return h("button.chip", attributes, faceImage(person.best_face, "avatar"), absent, h("bdi", {}, label(person)), icon("close"));
  };
  const add = async () => {
    const except = [...page.with, ...page.without].map(({ id }) => id);
    const choice = await pick({ title: `Photos ${list}…`, placeholder: "Find a person", except });
    if (choice) change({ [list]: [...ids, choice.person.id].join() });
  };
  return [...page[list].map(chip), button(text, add, { symbol: list === "with" ? "plus" : "reject", key })];
}

function nobodyElse(on) {
  const onchange = ({ target }) => change({ only: target.checked ? 1 : null });
  return h("label", { title: "Ignored strangers do not count" }, h("input", { type: "checkbox", checked: Boolean(on), "data-key": "only", onchange }), "Nobody else");
}

async function download(chosen) {
  const { token, photos } = await post("download", { photos: chosen.map(({ id }) => id) });
  h("a", { href: `downloads/${token}`, download: true }).click();
  const lacking = chosen.length - photos;
  toast(`Downloading ${count(photos, "photo")}.${lacking ? ` ${count(lacking, "file")} could not be found.` : ""}`, { failed: lacking });
}

export async function photos({ values, loaded, arriving }) {
  const list = (values) => paged((range) => get("photos", { ...values, ...range }), loaded.Photos);
  const reversed = values.from > values.to && values.to;
  const pages = await list(reversed ? { ...values, from: null, to: null } : values);
  const { page } = pages;
  const total = reversed ? 0 : page.total;
  const filtered = Object.values(values).some(Boolean);
  const advice = reversed ? "The period ends before it starts." : filtered ? "Remove a person or the folder, or widen the dates." : "The last scan found none of the files. Is their drive connected?";
  if (!total) await readStatus();
  const nothing = () => (status.photos ? notice("photos", "No such photos", advice) : nobodyYet());
  const selection = selecting((chosen) => [button("Download", () => download(chosen).catch(complain), { symbol: "download", key: "d" })]);
  const paint = () => {
    // A selection would otherwise go on holding photos that the new filter hides.
    if (JSON.stringify(filter) !== JSON.stringify(values)) selection.clear();
    filter = values;
    if (arriving) [from.value, to.value, folder.value] = [values.from ?? "", values.to ?? "", values.in ?? ""];
    const found = count(total, "photo") + (page.with.length > 1 ? " with all of these people" : "");
    fill(top.querySelector("p"), joined(found, page.undated && `${count(page.undated, "photo")} without a date left out`));
    fill(who, chosenPeople(page, "with", "With a person", "a"), chosenPeople(page, "without", "Without", "w"), page.with.length && nobodyElse(values.only));
    const tiles = () => grid({ name: "Photos", kind: "photos", ...pages, draw: photoTile, open: viewPhoto, selection });
    fill(results, total ? [unreachableNote(), tiles(), selection.bar] : nothing());
  };
  return { title: "Photos", content, paint };
}
