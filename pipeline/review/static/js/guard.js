/**
 * One gesture is one action. Every click and shortcut passes through here first, and is dropped if it comes
 * from a held key, arrives while a decision is under way, or repeats the gesture that has just changed the screen.
 */

/** Longer than a double-click, together with the redraw, and shorter than it takes to see what is new. */
const SETTLE_MS = 450;
const NEAR_PX = 12;
/** These only move around, or back out. */
const HARMLESS = /^(Arrow.*|Home|End|Page.*|Tab|Escape|Shift|Control|Alt|Meta|F\d+)$/;
const ANY_KEY = {};
let latest = {};
let cause = {};
let until = 0;
let working = 0;
let timer;

function hold(gesture) {
  cause = gesture;
  until = performance.now() + SETTLE_MS;
  document.body.toggleAttribute("data-settling", true);
  clearTimeout(timer);
  timer = setTimeout(() => document.body.toggleAttribute("data-settling", working > 0), SETTLE_MS + 1);
}

/** Notes that the latest gesture has just put something new under the hand. */
export const settle = () => cause === ANY_KEY && performance.now() < until ? hold(ANY_KEY) : hold(latest);

/** Runs `work`, which ends with a redraw, and lets no other action start meanwhile. */
export async function exclusively(work) {
  working++;
  settle();
  try {
    return await work();
  } finally {
    working--;
    settle();
  }
}

function repeats(gesture) {
  if (performance.now() >= until) return false;
  if (gesture.key) return cause === ANY_KEY || cause.key === gesture.key;
  return Math.hypot(gesture.x - cause.x, gesture.y - cause.y) < NEAR_PX;
}

function check(event) {
  const { type, key, target } = event;
  // A shortcut, Enter and Space press their control with a click of no count, and were checked as keys.
  if (type === "click" && !event.detail) return;
  if (key && (HARMLESS.test(key) || (key !== "Enter" && isField(target)))) return;
  const gesture = key ? { key: key.toLowerCase() } : { x: event.clientX, y: event.clientY };
  if (event.repeat || working || repeats(gesture)) {
    event.preventDefault();
    event.stopImmediatePropagation();
    // What is typed after a dropped N was meant as a name, and must not run as shortcuts.
    if (key && !event.repeat && gesture.key !== latest.key) hold(ANY_KEY);
    if (cause === ANY_KEY) hold(ANY_KEY);
  } else if (type !== "pointerdown") latest = gesture;
}

export const isField = (element) => element.matches?.("input:not([type=checkbox], [type=file])");

export function guardInput() {
  for (const type of ["keydown", "pointerdown", "click"]) addEventListener(type, check, true);
}
