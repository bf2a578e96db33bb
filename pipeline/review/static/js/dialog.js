import { button, h } from "./dom.js";
import { settle } from "./guard.js";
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
      settle();
      resolve(result);
    };
    dialog.append(h("div.inside", {}, kind === "sheet" && h("h2", {}, title), build(close)));
    for (const type of ["cancel", "close"]) dialog.addEventListener(type, () => close());
    dialog.addEventListener("pointerdown", ({ target }) => target === dialog && close());
    document.body.append(dialog);
    dialog.showModal();
    settle();
  });
}

/** Asks whether to do `action`, and resolves to true if so. Enter does it only if it is `advised`. */
export function choose(title, body, action, advised) {
  const option = (close, text, value) => button(text, () => close(value), value === advised ? { kind: "primary", autofocus: true } : {});
  return openDialog(title, (close) => [...body, h("div.buttons", {}, option(close, "Cancel", false), option(close, action, true))]);
}
