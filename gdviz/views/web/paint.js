// Marks on a canvas, which keeps up with the pointer.
import { clamp } from "./dom.js";

export const DASHES = { solid: [], dash: [4, 1.6], dot: [1.1, 1.1], dashdot: [4, 1.2, 1.1, 1.2], longdash: [7, 1.6] };

const near = (a, b) => Math.abs(a[0] - b[0]) + Math.abs(a[1] - b[1]) <= 0.7;

// Leaves out what would not show: steps under a pixel, and a bounce along the segment just drawn.
function stroke(pen, points) {
  pen.beginPath();
  let [last, drawn] = [null, []];
  for (const [i, point] of points.entries()) {
    if (!Number.isFinite(point[0] + point[1])) last = null;
    else if (!last || !near(point, last) || i === points.length - 1) {
      const unseen = !last || [last, point].every((end) => drawn.some((other) => near(end, other)));
      pen[unseen ? "moveTo" : "lineTo"](...point);
      if (!unseen) drawn = [last, point];
      last = point;
    }
  }
  pen.stroke();
}

// Dashes along a line that runs a million pixels off the canvas would stall the frame.
function shortened(points, [left, top, width, height]) {
  const [x, y, reach] = [left + width / 2, top + height / 2, width + height];
  const far = (point) => point && Math.max(Math.abs(point[0] - x), Math.abs(point[1] - y)) > reach;
  if (!points.some(far)) return points;
  const gap = [NaN, NaN];
  return points.slice(1).flatMap((to, i) => {
    const from = points[i];
    let [enter, leave] = [0, 1];
    for (const [axis, middle] of [x, y].entries()) {
      const ends = [-reach, reach].map((side) => (middle + side - from[axis]) / (to[axis] - from[axis]));
      [enter, leave] = [Math.max(enter, Math.min(...ends)), Math.min(leave, Math.max(...ends))];
    }
    const along = (share) => from.map((value, axis) => value + share * (to[axis] - value));
    return enter < leave ? [gap, along(enter), along(leave)] : [];
  });
}

function symbol(pen, [x, y], shape, r) {
  if (shape === "x") {
    for (const slant of [r * 0.75, -r * 0.75]) {
      pen.moveTo(x - r * 0.75, y - slant);
      pen.lineTo(x + r * 0.75, y + slant);
    }
  } else if (shape.startsWith("diamond")) {
    pen.moveTo(x + r * 1.2, y);
    for (const [dx, dy] of [
      [0, 1],
      [-1, 0],
      [0, -1],
      [1, 0],
    ])
      pen.lineTo(x + dx * r * 1.2, y + dy * r * 1.2);
  } else {
    pen.moveTo(x + r, y);
    pen.arc(x, y, r, 0, 2 * Math.PI);
  }
}

function dots(pen, points, mark, theme) {
  const shape = mark.symbol ?? "circle";
  pen.beginPath();
  for (const point of points) symbol(pen, point, shape, (mark.size * theme.scale) / 2);
  pen.lineWidth = Math.min(3, mark.size / 4.5) * theme.scale;
  if (shape === "x" || shape.endsWith("open")) return pen.stroke();
  pen.fill();
  pen.strokeStyle = theme.paper;
  if (mark.ring) pen.stroke();
}

function arrow(pen, [tail, tip], theme) {
  const length = Math.hypot(tip[0] - tail[0], tip[1] - tail[1]);
  const [size, angle] = [Math.min(13 * theme.scale, length * 0.7), Math.atan2(tip[1] - tail[1], tip[0] - tail[0])];
  const back = (turn, by = size) => [tip[0] - by * Math.cos(angle + turn), tip[1] - by * Math.sin(angle + turn)];
  stroke(pen, [tail, back(0, size * 0.8)]);
  pen.beginPath();
  for (const corner of [tip, back(0.42), back(-0.42)]) pen.lineTo(...corner);
  pen.fill();
}

// Beside its point, in the first place that no earlier label has taken.
function text(pen, [x, y], mark, theme, box, taken) {
  const [width, height] = [pen.measureText(mark.text).width, theme.fontSize * 1.2];
  const [over, under] = [
    [0, -1.05 * height],
    [0, 1.15 * height],
  ];
  const offsets = [
    ...(mark.above ? [over, under] : [under, over]),
    [width / 2 + height, 0],
    [-width / 2 - height, 0],
    [0, 2.2 * height],
  ];
  const places = offsets.map(([dx, dy]) => [
    clamp(x + dx, box[0] + width / 2 + 2, box[0] + box[2] - width / 2 - 2),
    clamp(y + dy, box[1] + height / 2, box[1] + box[3] - height / 2),
  ]);
  const free = ([px, py]) =>
    taken.every(([tx, ty, other]) => Math.abs(px - tx) > (width + other) / 2 || Math.abs(py - ty) > height);
  const place = places.find(free) ?? places[0];
  taken.push([...place, width]);
  pen.strokeStyle = theme.paper;
  pen.lineWidth = 3.5 * theme.scale;
  pen.globalAlpha = 0.85;
  pen.strokeText(mark.text, ...place);
  pen.globalAlpha = 1;
  pen.fillText(mark.text, ...place);
}

// Plotly draws no crisp labels, arrowheads or crosses, and in 3-D no even dashes.
const isDashed = (mark) => mark.kind === "line" && (mark.dash ?? "solid") !== "solid";
export const suitsPlotly = (mark, is3d) =>
  !(mark.kind === "text" || mark.kind === "arrow" || mark.symbol === "x" || (is3d && isDashed(mark)));

// What stays on the canvas at rest. Dashes keep the other marks with them, or they would cover the live run.
export const overlay = (marks, is3d) =>
  is3d && marks.some(isDashed)
    ? marks.filter((mark) => !mark.alpha || isDashed(mark))
    : marks.filter((mark) => !suitsPlotly(mark, is3d));

export function paint(pen, marks, { project, box }, theme) {
  pen.save();
  pen.beginPath();
  pen.rect(...box);
  pen.clip();
  Object.assign(pen, { lineJoin: "round", textAlign: "center", textBaseline: "middle" });
  pen.font = `600 ${theme.fontSize}px ${theme.font}`;
  const taken = [];
  for (const mark of [
    ...marks.filter((mark) => mark.kind !== "text"),
    ...marks.filter((mark) => mark.kind === "text"),
  ]) {
    const points = mark.x.map((x, i) => project(x, mark.y[i], mark.z?.[i]));
    pen.strokeStyle = pen.fillStyle = mark.color ?? theme.ink;
    pen.globalAlpha = mark.alpha ?? 1;
    pen.lineWidth = (mark.width ?? 1) * theme.scale;
    pen.lineCap = isDashed(mark) ? "butt" : "round"; // rounding thousands of dashes would halve the frame rate
    pen.setLineDash(isDashed(mark) ? DASHES[mark.dash].map((length) => length * pen.lineWidth) : []);
    if (mark.kind === "line") stroke(pen, shortened(points, box));
    else if (mark.kind === "dots") dots(pen, points, mark, theme);
    else if (mark.kind === "arrow") arrow(pen, points, theme);
    else if (!mark.optional || Math.hypot(...mark.optional) > 0.04) text(pen, points[0], mark, theme, box, taken);
  }
  pen.restore();
}
