import { button, fill, h, icon } from "./dom.js";

const SHOWN_MS = 7000;
const home = document.getElementById("toasts");
let timer;

/** Shows a message. `offer` is the [text, action] of its button. */
export function toast(text, { offer, failed } = {}) {
  // Everything outside an open dialog is inert, so each dialog has a place of its own for messages.
  const place = [...document.querySelectorAll("dialog[open] .toasts")].at(-1) ?? home;
  const message = h(
    `div.toast${failed ? ".failed" : ""}`,
    {},
    icon(failed ? "warning" : "check"),
    h("span", {}, text),
    offer && button(...offer, { kind: "quiet" }),
  );
  for (const old of document.querySelectorAll(".toast")) old.remove();
  fill(place, message);
  clearTimeout(timer);
  timer = setTimeout(() => message.remove(), SHOWN_MS);
}

export const complain = (error) => toast(error.message, { failed: true });
