import { redo, undo } from "../actions.js";
import { get } from "../api.js";
import { button, faceImage, h, heading, icon, notice } from "../dom.js";
import { count, joined, localMoment } from "../format.js";
import { amend } from "../router.js";

const PAGE = 50;

function row({ id, text, made_at, face, undone }) {
  const [verb, action] = undone ? ["Redo", redo] : ["Undo", undo];
  return h(
    undone ? "li.undone" : "li",
    {},
    face ? faceImage(face, "avatar") : h("span.avatar", {}, icon("history")),
    h("div.grow", {}, h("bdi", {}, text), h("span.caption", {}, joined(localMoment(made_at), undone && "Undone"))),
    button(verb, () => action(id), { symbol: verb.toLowerCase(), kind: "quiet", "aria-label": `${verb}: ${text}`, "data-key": `decision ${id}` }),
  );
}

export async function history({ values }) {
  const limit = Number(values.limit) || PAGE;
  const { items, total } = await get("decisions", { limit });
  const list = total
    ? h("ul.card.decisions", {}, items.map(row))
    : notice("history", "No decisions yet", "Names, merges and answers are listed here, and each can be undone and redone.");
  const older = total > items.length && button("Show older", () => amend("history", { limit: 2 * limit }));
  return { title: "History", content: h("div.narrow", {}, heading("History", `${count(total, "decision")}, newest first`), list, older) };
}
