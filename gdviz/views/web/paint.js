// Marks on a canvas. A mark has a `kind`, points in `x`, `y` and `z`, and a style.
import { clamp } from "./dom.js";
import { Labels } from "./labels.js";

export const DASHES = { solid: [], dash: [4, 1.6], dot: [1.1, 1.1], dashdot: [4, 1.2, 1.1, 1.2], longdash: [7, 1.6] };

const MOST_OUTLINED = 40; // points of a line; later steps lie over each other, and would only slow the frame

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
    pen.closePath();
  } else if (shape === "down") {
    pen.moveTo(x, y + r);
    for (const side of [-r, r]) pen.lineTo(x + side, y - r);
    pen.closePath();
  } else {
    pen.moveTo(x + r, y);
    pen.arc(x, y, r, 0, 2 * Math.PI);
  }
}

// An `outlined` line has an edge in the paper's colour, which sets it off from the surface.
function line(pen, points, mark, theme, box) {
  const [shown, { lineWidth, strokeStyle }] = [shortened(points, box), pen];
  if (mark.outlined) {
    Object.assign(pen, { strokeStyle: theme.paper, lineWidth: lineWidth + 2 * theme.scale, globalAlpha: 0.7 });
    stroke(pen, shown.slice(0, MOST_OUTLINED));
    Object.assign(pen, { strokeStyle, lineWidth, globalAlpha: mark.alpha ?? 1 });
  }
  stroke(pen, shown);
}

function area(pen, points) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  pen.fill();
}

// A symbol that the edge of the box would cut is moved in, if it must be seen `whole`.
function movedIn(point, radius, [left, top, width, height]) {
  const moved = [
    clamp(point[0], left + radius, left + width - radius),
    clamp(point[1], top + radius, top + height - radius),
  ];
  return Math.hypot(moved[0] - point[0], moved[1] - point[1]) < 2 * radius ? moved : point;
}

function dots(pen, points, mark, theme, box) {
  const [shape, radius] = [mark.symbol ?? "circle", (mark.size * theme.scale) / 2];
  pen.beginPath();
  for (const point of points) symbol(pen, mark.whole ? movedIn(point, radius, box) : point, shape, radius);
  const width = Math.min(3, mark.size / 4.5) * theme.scale;
  if (mark.edge) {
    const color = pen.strokeStyle;
    Object.assign(pen, { strokeStyle: mark.edge, lineWidth: shape === "x" ? width + 2.5 * theme.scale : width * 1.2 });
    pen.stroke();
    pen.strokeStyle = color;
  }
  pen.lineWidth = width;
  if (shape === "x" || shape.endsWith("open")) pen.stroke();
  else pen.fill();
}

// Squares are several times quicker than circles, and at this size look the same.
function specks(pen, points, mark, theme) {
  const size = mark.size * theme.scale;
  for (const [x, y] of points) pen.fillRect(x - size / 2, y - size / 2, size, size);
}

function ball(pen, [[x, y]], mark, theme) {
  if (!Number.isFinite(x + y)) return;
  const radius = (mark.size * theme.scale) / 2;
  dots(pen, [[x, y]], { ...mark, edge: theme.paper }, theme);
  const light = pen.createRadialGradient(x - radius * 0.35, y - radius * 0.4, 0, x - radius * 0.1, y, radius * 1.2);
  light.addColorStop(0, "rgba(255,255,255,0.85)");
  light.addColorStop(0.45, "rgba(255,255,255,0)");
  light.addColorStop(0.6, "rgba(0,0,0,0)");
  light.addColorStop(1, "rgba(0,0,0,0.35)");
  pen.fillStyle = light;
  pen.fill();
}

function arrow(pen, points, mark, theme, box) {
  const [tail, tip] = points;
  const length = Math.hypot(tip[0] - tail[0], tip[1] - tail[1]);
  const [size, angle] = [Math.min(14 * theme.scale, length * 0.7), Math.atan2(tip[1] - tail[1], tip[0] - tail[0])];
  const back = (turn, by = size) => [tip[0] - by * Math.cos(angle + turn), tip[1] - by * Math.sin(angle + turn)];
  line(pen, [tail, back(0, size * 0.8)], mark, theme, box);
  area(pen, [tip, back(0.42), back(-0.42)]);
}

const PAINTERS = { line, area, dots, specks, ball, arrow };

export const isShape = ({ kind }) => kind in PAINTERS;

// Draws the marks inside the geometry's box, and their labels last. Returns the boxes of all labels.
// `fixed` are labels that are there already, and `before` those of the last frame.
// The shapes among the first `painted` marks are there already too, and the labels only keep clear of them.
export function paint(pen, marks, { project, box, layout }, theme, fixed, before, painted = 0) {
  const pointsOf = (mark) => mark.x.map((x, i) => project(x, mark.y[i], mark.z?.[i]));
  const labels = new Labels(pen, box, theme, fixed, before);
  const labelled = marks.some((mark) => mark.kind === "text");
  pen.save();
  pen.beginPath();
  pen.rect(...box);
  pen.clip();
  for (const [i, mark] of marks.entries()) {
    const avoided = labelled && mark.keepClear;
    if (!isShape(mark) || (i < painted && !avoided)) continue;
    const [points, dashes] = [pointsOf(mark), DASHES[mark.dash ?? "solid"]];
    if (avoided) labels.avoid(points, !mark.size, (mark.size * theme.scale) / 2);
    if (i < painted) continue;
    const plain = dashes.length || points.length > MOST_OUTLINED; // rounding thousands of ends would halve the frame rate
    pen.strokeStyle = pen.fillStyle = mark.color ?? theme.ink;
    pen.globalAlpha = mark.alpha ?? 1;
    pen.lineWidth = (mark.width ?? 1) * theme.scale;
    Object.assign(pen, { lineCap: plain ? "butt" : "round", lineJoin: plain ? "bevel" : "round" });
    pen.setLineDash(mark.kind === "line" ? dashes.map((length) => length * pen.lineWidth) : []);
    PAINTERS[mark.kind](pen, points, mark, theme, box);
  }
  pen.restore();
  pen.save();
  for (const mark of marks) {
    if (mark.kind === "tick") labels.tick(pointsOf(mark)[0], mark, [0, 0, layout.width, layout.height]);
    if (mark.kind !== "text") continue;
    const [point, from] = pointsOf(mark); // a second point is what the label should lie away from
    const away = from && [point[0] - from[0], point[1] - from[1]];
    const prefer = mark.beside ? [Math.sign(away[0]) || 1, 0.3] : (away ?? mark.prefer);
    if (!(from && mark.optional && Math.hypot(...prefer) < theme.fontSize)) labels.callout(point, { ...mark, prefer });
  }
  pen.restore();
  return labels.placed;
}
