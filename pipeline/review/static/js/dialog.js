import { button, h } from "./dom.js";

/** Shows `build(close)` modally; resolves to what `close` is given, or to undefined when dismissed. */
export function openDialog(title, build, kind = "sheet") {
  return new Promise((resolve) => {
    const dialog = h(`dialog.${kind}`, { "aria-label": title });
    const close = (result) => {
      dialog.close();
      dialog.remove();
      resolve(result);
    };
    dialog.append(h("div.inside", {}, kind === "sheet" && h("h2", {}, title), build(close)));
    dialog.addEventListener("close", () => close());
    dialog.addEventListener("pointerdown", ({ target }) => target === dialog && close());
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** Asks the user to choose among [text, value] pairs. The last is the default. */
export function choose(title, body, choices) {
  return openDialog(title, (close) => {
    const option = ([text, value], index) =>
      button(text, () => close(value), index === choices.length - 1 ? { kind: "primary", autofocus: true } : {});
    return [...body, h("div.buttons", {}, button("Cancel", () => close(), { kind: "quiet" }), choices.map(option))];
  });
}
