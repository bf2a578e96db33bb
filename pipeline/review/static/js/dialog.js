import { button, h } from "./dom.js";
import { keepFocus } from "./router.js";

/** Shows `build(close)` modally; resolves to what `close` is given, or to undefined when dismissed. */
export function openDialog(title, build, kind = "sheet") {
  return new Promise((resolve) => {
    const dialog = h(`dialog.${kind}`, { "aria-label": title });
    const returnFocus = keepFocus();
    const close = (result) => {
      if (!dialog.isConnected) return;
      dialog.close();
      dialog.remove();
      returnFocus();
      resolve(result);
    };
    dialog.append(h("div.inside", {}, kind === "sheet" && h("h2", {}, title), build(close)));
    for (const type of ["cancel", "close"]) dialog.addEventListener(type, () => close());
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
