import { button, fill, h } from "./dom.js";
import { number } from "./format.js";
import { complain } from "./toast.js";

let current = null;
addEventListener("decided", () => current?.clear());
addEventListener("arrived", () => (current = null));

/** What is selected in a screen's grids, by id, and the bar that shows `actions(selected)` for it. */
class Selection {
  #tiles = new Map();
  #chosen = new Map();
  bar = h("div.selection", { role: "toolbar", "aria-label": "Selection", hidden: true });
  /** Fetches all the items of the grid that was used last. */
  everything;

  get active() {
    return this.#chosen.size > 0;
  }

  has({ id }) {
    return this.#chosen.has(id);
  }

  offer(item, tile) {
    this.#tiles.set(item.id, tile);
    if (this.has(item)) this.#chosen.set(item.id, item);
    tile.setAttribute("aria-selected", this.has(item));
  }

  set(items, on) {
    for (const item of items) {
      if (on) this.#chosen.set(item.id, item);
      else this.#chosen.delete(item.id);
      this.#tiles.get(item.id)?.setAttribute("aria-selected", on);
    }
    const chosen = [...this.#chosen.values()];
    this.bar.hidden = !this.active;
    fill(this.bar, this.active && [
      button("Clear the selection", () => this.clear(), { symbol: "close", key: "Escape", kind: "bare" }),
      h("strong", {}, number(chosen.length), h("span", {}, " selected")),
      button("Select all", () => this.selectAll(), { symbol: "all", kind: "quiet" }),
      ...this.actions(chosen),
    ]);
  }

  clear() {
    this.set([...this.#chosen.values()], false);
  }

  selectAll() {
    this.everything().then((items) => this.set(items, true), complain);
  }
}

/** The screen's selection. It outlasts redraws, and ends with a decision or on leaving the screen. */
export function selecting(actions) {
  current ??= new Selection();
  current.actions = actions;
  return current;
}
