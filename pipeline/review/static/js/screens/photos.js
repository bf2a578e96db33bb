import { get } from "../api.js";
import { button, faceImage, fill, h, heading, icon, notice } from "../dom.js";
import { nobodyYet } from "../empty.js";
import { count, label } from "../format.js";
import { grid, paged } from "../grid.js";
import { pick } from "../picker.js";
import { amend } from "../router.js";
import { readStatus, status } from "../status.js";
import { photoTile } from "../tiles.js";
import { viewPhoto } from "../viewer.js";

let filter = {};
const change = (values) => amend("photos", { ...filter, ...values });

function dateField(name) {
  const onchange = ({ target }) => target.validity.valid && change({ [name]: target.value });
  return h("input.field", { type: "date", min: "1800-01-01", max: "9999-12-31", "data-key": name, onchange });
}

// The fields outlive each redraw, since a date is typed part by part.
const [from, to] = [dateField("from"), dateField("to")];
const [top, who, results] = [heading("Photos"), h("div.row.grow"), h("div")];
const content = h("div", {}, top, h("div.filters", {}, who, h("label", {}, "From", from), h("label", {}, "To", to)), results);

function chosenPeople(people) {
  const ids = people.map(({ id }) => id);
  const chip = (person) => {
    const onclick = () => change({ with: ids.filter((id) => id !== person.id).join() });
    const attributes = { type: "button", "aria-label": `Remove ${label(person)}`, onclick };
    return h("button.chip", attributes, faceImage(person.best_face, "avatar"), h("bdi", {}, label(person)), icon("close"));
  };
  const add = async () => {
    const choice = await pick({ title: "Photos with…", placeholder: "Find a person", except: ids });
    if (choice) change({ with: [...ids, choice.person.id].join() });
  };
  return [...people.map(chip), button("Add a person", add, { symbol: "plus", key: "a" })];
}

export async function photos({ values, loaded, arriving }) {
  const list = (values) => paged((range) => get("photos", { ...values, ...range }), loaded.Photos);
  const reversed = values.from > values.to && values.to;
  const pages = await list(reversed ? { with: values.with } : values);
  const { people } = pages.page;
  const total = reversed ? 0 : pages.page.total;
  const dated = values.from || values.to;
  const advice = reversed ? "The period ends before it starts." : `Remove a person or widen the dates.${dated ? " Photos without a date are left out." : ""}`;
  if (!total) await readStatus();
  const nothing = () => (status.photos ? notice("photos", "No such photos", advice) : nobodyYet());
  const paint = () => {
    filter = values;
    if (arriving) [from.value, to.value] = [values.from ?? "", values.to ?? ""];
    fill(top.querySelector("p"), count(total, "photo"), people.length > 1 && " with all of these people");
    fill(who, chosenPeople(people));
    fill(results, total ? grid({ name: "Photos", kind: "photos", ...pages, draw: photoTile, open: viewPhoto }) : nothing());
  };
  return { title: "Photos", content, paint };
}
