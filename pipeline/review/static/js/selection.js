import { button, fill, h } from "./dom.js";
import { number } from "./format.js";

/** What is selected in a screen's grids, and the bar that shows `actions(selected)` for it. */
export class Selection {
  #tiles = new Map();
  #chosen = new Set();
  #actions;
  bar = h("div.selection", { role: "toolbar", "aria-label": "Selection", hidden: true });

  constructor(actions) {
    this.#actions = actions;
  }

  get active() {
    return this.#chosen.size > 0;
  }

  has(item) {
    return this.#chosen.has(item);
  }

  offer(item, tile) {
    this.#tiles.set(item, tile);
  }

  set(items, on) {
    for (const item of items) {
      this.#chosen[on ? "add" : "delete"](item);
      this.#tiles.get(item).ariaSelected = String(on);
    }
    const chosen = [...this.#chosen];
    this.bar.hidden = !this.active;
    fill(this.bar, this.active && [
      button("Clear the selection", () => this.set(chosen, false), { symbol: "close", key: "Escape", kind: "bare" }),
      h("strong", {}, number(chosen.length), h("span", {}, " selected")),
      ...this.#actions(chosen),
    ]);
  }
}
