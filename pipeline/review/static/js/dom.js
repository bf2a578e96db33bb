import { ICONS } from "./icons.js";
import { showFace } from "./thumbnails.js";

/** Builds an element. Children become text nodes, never markup, so names and paths stay text. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replaces an element's children, leaving out those that a condition turned off. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/** A button. `key` is its shortcut, and `kind` a class: primary, quiet or bare (the icon alone). */
export function button(text, onclick, { symbol, key, kind, ...attributes } = {}) {
  const bare = kind === "bare";
  return h(
    `button.button${kind ? `.${kind}` : ""}`,
    {
      type: "button",
      onclick,
      "aria-keyshortcuts": key,
      "aria-label": bare && text,
      title: bare && text,
      "data-key": text,
      ...attributes,
    },
    symbol && icon(symbol),
    !bare && h("span", {}, text),
    !bare && key?.length === 1 && h("kbd", { "aria-hidden": "true" }, key),
  );
}

export function faceImage(face, kind = "face") {
  return showFace(h(`img.${kind}`, { draggable: "false", alt: "", "data-face": face }), face);
}

/** What a screen shows when it has nothing else: the state of things, and what to do next. */
export function notice(symbol, title, advice, ...actions) {
  return h(
    "div.notice",
    {},
    h("div.emblem", {}, icon(symbol)),
    h("h2", {}, title),
    h("p", {}, advice),
    actions.length && h("div.row", {}, actions),
  );
}

export function heading(title, subtitle, ...tools) {
  return h("div.heading", {}, h("div", {}, h("h1", {}, title), h("p.muted", {}, subtitle)), tools);
}

/** Links of which one is current. */
export function segments(label, current, choices) {
  const link = ([value, text, href]) =>
    h("a", { href, "aria-current": value === current && "page", "data-key": `${label} ${value}` }, text);
  return h("nav.segments", { "aria-label": label }, choices.map(link));
}

export const command = (text) => h("code", {}, text);
