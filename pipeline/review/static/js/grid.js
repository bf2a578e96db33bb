import { button, fill, h, icon } from "./dom.js";
import { number } from "./format.js";
import { shortcut } from "./keys.js";
import { complain } from "./toast.js";

/** The tile that an arrow key leads to. */
function neighbour(tiles, index, key) {
  const columns = getComputedStyle(tiles[index].parentNode).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Home: -index, End: tiles.length }[key];
  return step === undefined ? null : tiles[Math.max(0, Math.min(tiles.length - 1, index + step))];
}

/**
 * Tiles that load as they scroll into view, take one Tab stop, and can be selected.
 *
 * `page` is the first {items, total} and `more(offset, limit)` fetches the next. `draw(item)` gives a tile's content,
 * `open(item, list, event)` runs on a click, and `selection` collects what is selected. While nothing is, the
 * selection's shortcuts act on the focused tile. The `list` is {items, total, extend()}.
 */
export function grid({ name, kind, page, more, draw, open, selection }) {
  const items = [];
  const list = { items, total: page.total ?? page.items.length, extend };
  let fetched = page.items.length;
  let extending = null;
  const element = h(`div.grid.${kind}`, {
    role: "listbox",
    "aria-label": name,
    "aria-multiselectable": selection && "true",
    "data-name": name,
    onclick,
    onkeydown,
    onfocusin: ({ target }) => rove(target),
  });
  const tiles = element.children;
  const indexOf = (target) => [...tiles].indexOf(target.closest(".tile"));
  let anchor = null;
  let stop = null;

  function rove(tile) {
    if (stop) stop.tabIndex = -1;
    stop = tile;
    tile.tabIndex = 0;
  }

  function add(batch) {
    const seen = new Set(items.map(({ id }) => id));
    for (const item of batch.filter(({ id }) => !seen.has(id))) {
      const attributes = { role: "option", tabindex: "-1", "data-key": `${kind} ${item.id}` };
      const tile = h("div.tile", attributes, draw(item), selection && h("span.tick", {}, icon("check")));
      items.push(item);
      element.append(tile);
      selection?.offer(item, tile);
    }
    if (!stop && tiles.length) rove(tiles[0]);
  }

  function extend() {
    const take = (next) => {
      fetched += next.items.length;
      list.total = next.items.length ? next.total : fetched;
      add(next.items);
    };
    return (extending ??= more(fetched).then(take).finally(() => (extending = null)));
  }

  async function everything() {
    return fetched < list.total ? [...items, ...(await more(fetched, list.total)).items] : items;
  }

  function select(from, to, on) {
    selection.everything = everything;
    selection.set(items.slice(Math.min(from, to), Math.max(from, to) + 1), on);
  }

  function toggle(index, range) {
    if (range && anchor != null) select(anchor, index, true);
    else select(index, index, !selection.has(items[index]));
    anchor = index;
  }

  function onclick(event) {
    const index = indexOf(event.target);
    if (index < 0) return;
    const selecting = selection?.active || event.shiftKey || event.ctrlKey || event.metaKey || event.target.closest(".tick");
    if (selection && selecting) toggle(index, event.shiftKey);
    else open(items[index], list, event);
  }

  function onkeydown(event) {
    const index = indexOf(event.target);
    const next = !event.altKey && neighbour(tiles, index, event.key);
    const chord = event.ctrlKey || event.metaKey || event.altKey;
    const actions = !chord && selection && !selection.active ? selection.actions([items[index]]) : [];
    const control = actions.find((each) => each && each.getAttribute("aria-keyshortcuts")?.toLowerCase() === (shortcut(event) ?? ""));
    if (next) {
      next.focus();
      if (event.shiftKey && selection) select(index, indexOf(next), true);
    } else if (event.key === "Enter") open(items[index], list, event);
    else if (event.key === " " && selection) toggle(index, event.shiftKey);
    else if (event.key === "a" && chord && selection) Object.assign(selection, { everything }).selectAll();
    else if (control) control.click();
    else return;
    event.preventDefault();
  }

  add(page.items);
  if (!more || fetched >= page.total) return element;

  const end = h("div.more");
  const watcher = new IntersectionObserver(async (entries) => {
    if (!entries.at(-1).isIntersecting) return;
    watcher.unobserve(end);
    try {
      await extend();
      if (fetched < list.total) watcher.observe(end);
      fill(end);
    } catch (error) {
      complain(error);
      fill(end, button(`Show the other ${number(list.total - fetched)}`, () => watcher.observe(end)));
    }
  }, { rootMargin: "300px" });
  watcher.observe(end);
  return h("div", {}, element, end);
}

const PAGE = 48;

/** The `page` and `more` of a grid, with as many items as it held before a redraw. */
export async function paged(fetch, loaded = 0) {
  return { page: await fetch({ limit: Math.max(PAGE, loaded) }), more: (offset, limit = 2 * PAGE) => fetch({ offset, limit }) };
}
