// A canvas of marks, which repaints only those that move.
import { element } from "./dom.js";
import { isShape, paint } from "./paint.js";

// Marks are cached after so many frames without a change. With fewer, playback would rebuild the cache at each step.
const STEADY_FRAMES = 20;

// Whether two values, such as marks or traces, hold the same. A function among them paints nothing.
export function lookAlike(a, b, tolerance = 0) {
  if (Object.is(a, b) || typeof a === "function") return true;
  if (typeof a === "number" && typeof b === "number") return Math.abs(a - b) <= tolerance;
  if (!a || !b || typeof a !== "object") return false;
  if (Array.isArray(a)) return a.length === b.length && a.every((item, i) => lookAlike(item, b[i], tolerance));
  return Object.keys({ ...a, ...b }).every((key) => lookAlike(a[key], b[key], tolerance));
}

// Its still marks are painted once and then copied. An opaque one is quicker to put on the screen.
export class Layer {
  constructor(name, opaque) {
    this.canvas = element(`canvas.${name}`, { "aria-hidden": "true" });
    Object.assign(this, { still: element("canvas"), opaque });
  }

  penOf(canvas, size) {
    const ratio = window.devicePixelRatio;
    const [width, height] = size.map((length) => Math.round(length * ratio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d", { alpha: !this.opaque });
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    return pen;
  }

  // Leading marks that stop changing, such as the pinned runs while the rate is dragged, are cached with the still
  // ones. `cached` counts them.
  draw(still, moving, geometry, theme) {
    const isNew = this.stillMarks !== still;
    let unchanged = 0;
    while (!isNew && unchanged < moving.length && lookAlike(moving[unchanged], this.shown[unchanged])) unchanged++;
    if (!isNew && unchanged === moving.length && unchanged === this.shown.length) return;
    const size = [geometry.layout.width, geometry.layout.height];
    this.steadyFor = unchanged === this.unchangedBefore ? this.steadyFor + 1 : 0;
    if (isNew || unchanged < this.cached || (unchanged > this.cached && this.steadyFor >= STEADY_FRAMES)) {
      const pen = this.penOf(this.still, size);
      pen.fillStyle = theme.paper;
      pen[this.opaque ? "fillRect" : "clearRect"](0, 0, ...size);
      Object.assign(this, { fixed: paint(pen, still, geometry, theme), stillMarks: still, cached: unchanged });
      paint(pen, moving.slice(0, unchanged).filter(isShape), geometry, theme);
    }
    const pen = this.penOf(this.canvas, size);
    if (!this.opaque) pen.clearRect(0, 0, ...size);
    if (this.opaque || still.length || this.cached) pen.drawImage(this.still, 0, 0, ...size);
    const labels = paint(pen, moving, geometry, theme, this.fixed, isNew ? [] : this.labels, this.cached);
    Object.assign(this, { labels, shown: moving, unchangedBefore: unchanged });
  }
}
