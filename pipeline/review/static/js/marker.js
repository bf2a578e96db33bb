import { h } from "./dom.js";

const clamp = (value, most = 1) => Math.max(0, Math.min(most, value));
/** A drag shorter than this many pixels is a slip. */
const SMALLEST_PX = 8;

export function place(element, [left, top, width, height]) {
  for (const [side, share] of Object.entries({ left, top, width, height })) element.style[side] = `${100 * share}%`;
  return element;
}

/** A layer on which a box is drawn by pointer or keyboard. `done` gets it as shares of the photo, or nothing. */
export function marker(aspect, done) {
  let box = [0.45, 0.5 - 0.05 * aspect, 0.1, 0.1 * aspect].map((share) => clamp(share));
  let origin = null;
  const outline = place(h("div.box.drawn"), box);
  const layer = h("div.marker", { tabindex: "0", role: "application", "aria-label": "Box for the missed face" }, outline);

  function point({ clientX, clientY }) {
    const { left, top, width, height } = layer.getBoundingClientRect();
    return [clamp((clientX - left) / width), clamp((clientY - top) / height)];
  }

  function stretch(event) {
    const [[x0, y0], [x1, y1]] = [origin, point(event)];
    box = [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
    place(outline, box);
  }

  function nudge([dx, dy, grow], step) {
    const [width, height] = [clamp(box[2] * grow), clamp(box[3] * grow)];
    const left = box[0] + dx * step + (box[2] - width) / 2;
    const top = box[1] + dy * step * aspect + (box[3] - height) / 2;
    box = [clamp(left, 1 - width), clamp(top, 1 - height), width, height];
    place(outline, box);
  }

  layer.addEventListener("pointerdown", (event) => {
    origin = point(event);
    layer.setPointerCapture(event.pointerId);
  });
  layer.addEventListener("pointermove", (event) => origin && stretch(event));
  layer.addEventListener("pointerup", (event) => {
    if (!origin) return;
    stretch(event);
    origin = null;
    if (Math.min(outline.offsetWidth, outline.offsetHeight) >= SMALLEST_PX) done(box);
  });
  layer.addEventListener("keydown", (event) => {
    const change = {
      ArrowLeft: [-1, 0, 1], ArrowRight: [1, 0, 1], ArrowUp: [0, -1, 1], ArrowDown: [0, 1, 1],
      "+": [0, 0, 1.15], "=": [0, 0, 1.15], "-": [0, 0, 1 / 1.15],
    }[event.key];
    if (change) nudge(change, event.shiftKey ? 0.05 : 0.01);
    else if (event.key === "Enter") done(box);
    else if (event.key === "Escape") done();
    else return;
    event.preventDefault();
  });
  return layer;
}
