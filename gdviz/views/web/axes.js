// The three axes of a 3-D surface, as marks. Each has `lines` to paint under the surface, and `labels` over it.
import { DOWN, LEFT, label, mark, tick } from "./shapes.js";

const CLEAR_OF_CROSSING = 1.6; // ems between a number and the axis that crosses its own
const WIDE_ANGLE = (110 * Math.PI) / 180;
const TICK_SPACING = 1.3; // ems, at least
const NAME_GAP = 1.5; // ems between an axis and its name, which leaves room for its numbers
const LETTER_WIDTH = 0.5; // ems, roughly

const leastBy = (items, measure) => items.reduce((best, item) => (measure(item) < measure(best) ? item : best));
const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];
const scaled = (vector, factor) => vector.map((part) => part * factor);
const inner = (a, b) => a[0] * b[0] + a[1] * b[1];
const unit = (vector) => scaled(vector, 1 / (Math.hypot(...vector) || 1));
const facing = (vector, direction) => scaled(vector, inner(vector, direction) < 0 ? -1 : 1);

// Of the edges that could carry an axis, the one nearest to the camera. `at(share)` is a point on it in frame
// units. The rest is on the screen: its `start`, the way `along` it to its end, and a unit `normal`.
function nearestEdge(edges, floor, project) {
  const lowness = (point) => project(...point, floor)[1];
  const [from, to] = leastBy(edges, ([from, to]) => -lowness(from) - lowness(to));
  const at = (share) => [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1]), floor];
  const start = project(...at(0));
  const along = minus(project(...at(1)), start);
  return { at, start, along, normal: unit([along[1], -along[0]]) };
}

const nearEnd = (edge) => edge.at(edge.along[1] < 0 ? 0 : 1);

// An axis on the border of the floor has all its ticks, and its labels on the outside. Its name stands beside its
// middle, or past its near end if it would otherwise reach the side of the pane.
function onBorder({ name, ticks }, edge, floor, { project, layout }, theme) {
  const away = facing(edge.normal, minus(edge.start, project(0, 0, floor)));
  const [x] = project(...edge.at(0.5));
  const room = away[0] > 0 ? layout.width - x : x;
  const needed = theme.fontSize * (NAME_GAP * Math.abs(away[0]) + LETTER_WIDTH * name.length);
  const [point, direction] = needed < room ? [edge.at(0.5), away] : [nearEnd(edge), DOWN];
  return { ticks, away, title: tick(point, name, direction, { gap: NAME_GAP, strong: true }) };
}

// Every second or third of some evenly spaced ticks, if they are too close on an axis that is `length` ems long.
function thinned(ticks, length) {
  if (ticks.length < 2) return ticks;
  const letters = Math.max(...ticks.map(([, text]) => text.length));
  const spacing = Math.max(TICK_SPACING, LETTER_WIDTH * letters + 0.3);
  const stride = Math.ceil(spacing / (length * (ticks[1][0] - ticks[0][0])));
  return ticks.filter((_, i) => i % stride === 0);
}

// Numbers round a crossing could belong to either axis. So each axis has them only on the half that runs towards
// the camera and ends in its name. They stand outside the angle between those two halves, unless it is wide.
function crossing({ name, ticks }, edge, other, { project }, theme) {
  const [forwards, otherForwards] = [facing(edge.along, DOWN), facing(other.along, DOWN)];
  const isWide = inner(unit(forwards), unit(otherForwards)) < Math.cos(WIDE_ANGLE);
  const away = facing(edge.normal, scaled(otherForwards, isWide ? 1 : -1));
  const pastOther = facing(other.normal, forwards);
  const isClear = ([share]) => {
    const tickPast = inner(minus(project(...edge.at(share)), other.start), pastOther) / theme.fontSize;
    const numberPast = tickPast + inner(away, pastOther); // a number stands about one em from its tick
    return tickPast > 0 && numberPast > CLEAR_OF_CROSSING;
  };
  return {
    ticks: thinned(ticks.filter(isClear), Math.hypot(...edge.along) / theme.fontSize),
    away,
    title: label(nearEnd(edge), name, { color: theme.muted, optional: true, prefer: forwards }),
  };
}

const axisLine = (ends, theme) => mark("line", ends, { color: theme.line, width: 1.2 });
const tickDots = (points, theme, style) => mark("dots", points, { size: 4, color: theme.muted, ...style });

export function floorAxes({ axes, floor }, geometry, theme) {
  const edges = axes.map((axis) => nearestEdge(axis.edges, floor, geometry.project));
  return axes.map((axis, i) => {
    const [edge, other] = [edges[i], edges[1 - i]];
    const { ticks, away, title } =
      axis.edges.length === 1
        ? crossing(axis, edge, other, geometry, theme)
        : onBorder(axis, edge, floor, geometry, theme);
    const points = ticks.map(([share]) => edge.at(share));
    const numbers = ticks.map(([, text], j) => tick(points[j], text, away, { isNumber: true, onFloor: true }));
    return { lines: [axisLine([edge.at(0), edge.at(1)], theme), tickDots(points, theme)], labels: [title, ...numbers] };
  });
}

// The axis of the loss stands where the surface reaches furthest to the left. Returns its point at any height.
function onHeightAxis(hull, project) {
  const [u, v] = leastBy(hull, (point) => project(...point)[0]);
  return (z) => [u, v, z];
}

export function heightAxis({ hull, floor, height }, { project }, theme) {
  const at = onHeightAxis(hull, project);
  const tickPoints = height.ticks.map(([z]) => at(z));
  return {
    lines: [axisLine([at(floor), at(1)], theme), tickDots(tickPoints, theme, { isNumber: true })],
    labels: [
      tick(at(1), height.name, [-0.6, -1], { gap: 0.4, strong: true }),
      ...height.ticks.map(([z, text]) => tick(at(z), text, LEFT, { isNumber: true })),
    ],
  };
}

// The numbers on the axis of the loss while playback has zoomed out. They slide down as the bowl grows.
export function zoomedTicks({ figure: { shape }, zoomFactor }, { hasAxes, project }) {
  if (!zoomFactor || !hasAxes) return [];
  const at = onHeightAxis(shape.hull, project);
  return shape.height.above
    .map(([z, text]) => [z / zoomFactor ** 2, text])
    .filter(([z]) => z > 0.08 && z < 0.95)
    .map(([z, text]) => tick(at(z), text, LEFT));
}
