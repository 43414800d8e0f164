// Flat, upright labels that never overlap. A tick has one place; any other label searches round its point.
import { clamp } from "./dom.js";

const CELL = 6; // pixels on a side of the grid that records where marks are drawn
const MOST_POINTS = 60;
const DISTANCES = [0.9, 2, 3.4, 5]; // in lines of text
const DIRECTIONS = Array.from({ length: 12 }, (_, i) => [Math.cos((i * Math.PI) / 6), Math.sin((i * Math.PI) / 6)]);

const overlap = (a, b) => a.left < b.right + 3 && b.left < a.right + 3 && a.top < b.bottom + 1 && b.top < a.bottom + 1;

export class Labels {
  // `area` is [left, top, width, height]. `before` holds the places of the last frame, so that labels do not flicker.
  constructor(pen, area, theme, fixed = [], before = []) {
    Object.assign(this, { pen, area, theme, before, placed: [...fixed] });
    this.columns = Math.ceil((area[0] + area[2]) / CELL) + 1;
    this.busy = new Uint8Array(this.columns * (Math.ceil((area[1] + area[3]) / CELL) + 1));
  }

  // Record a line or some dots as worth leaving uncovered.
  avoid(points, joined, radius) {
    const [left, top, width, height] = this.area;
    const fill = (x, y) => {
      if (x >= left && x <= left + width && y >= top && y <= top + height)
        this.busy[Math.floor(y / CELL) * this.columns + Math.floor(x / CELL)] = 1;
    };
    // A path's first steps are its longest, so they are all kept. The rest are thinned out.
    const stride = Math.ceil(points.length / MOST_POINTS);
    const some = points.filter((_, i) => i < MOST_POINTS || i % stride === 0);
    for (const [i, [x, y]] of some.entries()) {
      const [dx, dy] = joined && i ? [some[i - 1][0] - x, some[i - 1][1] - y] : [0, 0];
      const pieces = Math.min(Math.hypot(dx, dy) / CELL, 300);
      for (let piece = 0; piece < pieces; piece++) fill(x + (dx * piece) / pieces, y + (dy * piece) / pieces);
      if (!joined) for (const [across, down] of DIRECTIONS) fill(x + radius * across, y + radius * down);
    }
  }

  covered({ left, right, top, bottom }) {
    let cells = 0;
    for (let row = Math.floor(top / CELL); row <= bottom / CELL; row++)
      for (let column = Math.floor(left / CELL); column <= right / CELL; column++)
        cells += this.busy[row * this.columns + column] ?? 0;
    return cells;
  }

  isFree(box) {
    return !this.placed.some((other) => overlap(box, other));
  }

  // The box of a text whose nearest edge is `distance` from the point, in a direction, moved into the area.
  beside([x, y], [dx, dy], distance, [width, height], area = this.area) {
    const length = Math.hypot(dx, dy) || 1;
    const reach = (part, size) => (distance * part) / length + (clamp((1.6 * part) / length, -1, 1) * size) / 2;
    const left = clamp(x + reach(dx, width) - width / 2, area[0] + 1, area[0] + area[2] - width - 1);
    const top = clamp(y + reach(dy, height) - height / 2, area[1], area[1] + area[3] - height);
    return { left, top, right: left + width, bottom: top + height };
  }

  measure(text, size, weight) {
    const font = `${weight} ${size}px ${this.theme.font}`;
    if (font !== this.font) this.pen.font = this.font = font; // setting it is slow, even to the same value
    return [this.pen.measureText(text).width, size * 1.15];
  }

  write(text, box, color) {
    const { pen, theme } = this;
    const middle = [(box.left + box.right) / 2, (box.top + box.bottom) / 2 + 1];
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", fillStyle: color });
    Object.assign(pen, { strokeStyle: theme.paper, lineWidth: 3 * theme.scale, globalAlpha: 0.8 });
    if (!box.plate) pen.strokeText(text, ...middle);
    pen.globalAlpha = 1;
    pen.fillText(text, ...middle);
    this.placed.push({ ...box, text });
  }

  tick(point, { text, away, gap = 0, strong }, whole) {
    const { fontSize, ink, muted } = this.theme;
    if (!this.contains(point, whole)) return;
    const titleSize = text.length > 6 ? 0.95 : 1.15;
    const size = strong ? this.measure(text, titleSize * fontSize, 600) : this.measure(text, 0.9 * fontSize, 400);
    const box = this.beside(point, away, (0.35 + gap) * fontSize, size, whole);
    if (this.isFree(box)) this.write(text, box, strong ? ink : muted);
  }

  contains([x, y], [left, top, width, height] = this.area) {
    return x >= left - 1 && x <= left + width + 1 && y >= top - 1 && y <= top + height + 1;
  }

  // A label on a plate, in the free place that hides the fewest marks, with a leader if that is far from its point.
  callout(point, { text, color = this.theme.ink, prefer = [0.4, 1], optional }) {
    const { pen, theme } = this;
    if (!this.contains(point)) return;
    const em = theme.fontSize;
    const [width, height] = this.measure(text, em, 600);
    if (width + 0.6 * em > this.area[2]) return;
    const last = this.before.find((box) => box.text === text);
    let best = null;
    for (const [ring, distance] of DISTANCES.slice(0, optional ? 2 : undefined).entries()) {
      for (const [turn, direction] of DIRECTIONS.entries()) {
        const box = this.beside(point, direction, distance * em, [width + 0.6 * em, height + 0.15 * em]);
        const agreement = (direction[0] * prefer[0] + direction[1] * prefer[1]) / (Math.hypot(...prefer) || 1);
        const stays = last?.ring === ring && last.turn === turn;
        const cost = 2.5 * this.covered(box) + 1.6 * ring - agreement - (stays ? 2.5 : 0);
        if ((!best || cost < best.cost) && this.isFree(box)) best = { ...box, ring, turn, cost, plate: true };
      }
    }
    if (!best) return;
    const end = [clamp(point[0], best.left, best.right), clamp(point[1], best.top, best.bottom)];
    const length = Math.hypot(end[0] - point[0], end[1] - point[1]);
    if (length > 1.3 * em) {
      Object.assign(pen, { strokeStyle: color, lineWidth: 1.2 * theme.scale, globalAlpha: 0.8 });
      pen.beginPath();
      pen.moveTo(...point.map((value, axis) => value + ((end[axis] - value) * 0.7 * em) / length));
      pen.lineTo(...end);
      pen.stroke();
    }
    Object.assign(pen, { fillStyle: theme.paper, globalAlpha: 0.86 });
    pen.beginPath();
    pen.roundRect(best.left, best.top, best.right - best.left, best.bottom - best.top, 0.35 * em);
    pen.fill();
    this.write(text, best, color);
  }
}
