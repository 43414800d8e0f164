// What stands still round a 3-D surface, as marks: the floor under it, and its level lines and axes over it.
import { mark } from "./shapes.js";

const SEGMENT = 7; // numbers for one piece of a level line: u and v at both ends, the height, and the gradient

function segments(numbers, keep, height, style) {
  const line = { kind: "line", x: [], y: [], z: [], ...style };
  for (let i = 0; i < numbers.length; i += SEGMENT) {
    const [u0, v0, u1, v1, z, du, dv] = numbers.subarray(i, i + SEGMENT);
    if (!keep(du, dv, z)) continue;
    line.x.push(u0, u1, NaN);
    line.y.push(v0, v1, NaN);
    line.z.push(height ?? z, height ?? z, NaN);
  }
  return line;
}

const through = (points, { kind = "line", ...style }) => mark(kind, points, style);
const leastBy = (items, measure) => items.reduce((best, item) => (measure(item) < measure(best) ? item : best));

// An axis on the floor, along whichever of its edges is nearest to the camera.
function floorAxis({ name, edges, ticks }, floor, { project }, theme) {
  const depthOf = (point) => project(...point, floor)[1];
  const [from, to] = leastBy(edges, ([from, to]) => -depthOf(from) - depthOf(to));
  const at = (share) => [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1]), floor];
  const [start, end, middle] = [project(...at(0)), project(...at(1)), project(0, 0, floor)];
  const along = [end[0] - start[0], end[1] - start[1]];
  const outer = along[1] * (start[0] - middle[0]) - along[0] * (start[1] - middle[1]);
  const crosses = edges.length === 1;
  const side = Math.sign(crosses ? -along[0] : outer) || 1;
  const away = [side * along[1], -side * along[0]];
  const nearEnd = along[1] > 0 ? 1 : 0;
  const title = crosses
    ? through([at(nearEnd)], {
        kind: "text",
        text: name,
        color: theme.muted,
        optional: true,
        prefer: along.map((part) => part * (2 * nearEnd - 1)),
      })
    : through([at(0.5)], { kind: "tick", text: name, away, gap: 1.5, strong: true });
  const numbers = ticks.map(([share, text]) =>
    through([at(share)], { kind: "tick", text, away, isNumber: true, onFloor: true }),
  );
  return {
    lines: [
      through([at(0), at(1)], { color: theme.line, width: 1.2 }),
      through(
        ticks.map(([share]) => at(share)),
        { kind: "dots", size: 4, color: theme.muted },
      ),
    ],
    labels: [title, ...numbers],
  };
}

// The axis of the loss stands where the surface reaches furthest to the left.
function heightAxis({ hull, floor, height }, { project }, theme) {
  const [u, v] = leastBy(hull, (point) => project(...point)[0]);
  const tick = (z, text, style) => through([[u, v, z]], { kind: "tick", text, away: [-1, 0], ...style });
  return {
    lines: [
      through(
        [floor, 1].map((z) => [u, v, z]),
        { color: theme.line, width: 1.2 },
      ),
      through(
        height.ticks.map(([z]) => [u, v, z]),
        { kind: "dots", size: 4, color: theme.muted, isNumber: true },
      ),
    ],
    labels: [
      tick(1, height.name, { away: [-0.6, -1], gap: 0.4, strong: true }),
      ...height.ticks.map(([z, text]) => tick(z, text, { isNumber: true })),
    ],
  };
}

// The numbers on the axis of the loss while playback has zoomed out. They slide down as the bowl grows.
export function zoomedTicks({ figure: { shape }, zoomFactor }, { hasAxes, project }) {
  if (!zoomFactor || !hasAxes) return [];
  const [u, v] = leastBy(shape.hull, (point) => project(...point)[0]);
  return shape.height.above
    .map(([z, text]) => [z / zoomFactor ** 2, text])
    .filter(([z]) => z > 0.08 && z < 0.95)
    .map(([z, text]) => through([[u, v, z]], { kind: "tick", text, away: [-1, 0] }));
}

// While playback has zoomed out, the usual numbers on the axes are untrue and are left out.
export function sceneryOf({ figure: { shape }, brief, untrueTicks }, geometry, theme) {
  if (!shape) return { under: [], over: [] };
  const { levels, floor } = shape;
  const axes = geometry.hasAxes
    ? [heightAxis(shape, geometry, theme), ...shape.axes.map((axis) => floorAxis(axis, floor, geometry, theme))]
    : [];
  const ground = shape.ground.map((point) => [...point, floor]);
  const under = [
    through(ground, { kind: "area", color: theme.floor }),
    segments(levels, (_du, _dv, z) => z <= shape.floorUpTo, floor, { color: theme.floorLine, width: 1 }),
    ...axes.flatMap((axis) => axis.lines).filter((line) => !(line.isNumber && untrueTicks)),
  ];
  const behind = (du, dv) => !geometry.faces(du, dv);
  const wires = [
    segments(levels, behind, null, { color: theme.level, width: 1, alpha: 0.16 }),
    segments(levels, geometry.faces, null, { color: theme.level, width: 1.1, alpha: 0.6 }),
    through(shape.rim, { color: theme.rim, width: 1.6, alpha: 0.8 }),
  ];
  const isShown = (label) => !(label.isNumber && untrueTicks) && !(label.onFloor && geometry.covers(label));
  const labels = axes.flatMap((axis) => axis.labels).filter(isShown);
  return { under: brief ? [] : under, over: [...(shape.glass ? wires : []), ...labels] };
}
