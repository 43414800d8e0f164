// What stands still round a 3-D surface, as marks: the floor under it, and its level lines and axes over it.
import { floorAxes, heightAxis } from "./axes.js";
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

// While playback has zoomed out, the usual numbers on the axes would be wrong, and are left out.
export function sceneryOf({ figure: { shape }, compact, staleTicks }, geometry, theme) {
  if (!shape) return { under: [], over: [] };
  const { levels, floor } = shape;
  const axes = geometry.hasAxes ? [heightAxis(shape, geometry, theme), ...floorAxes(shape, geometry, theme)] : [];
  const ground = shape.ground.map((point) => [...point, floor]);
  const under = [
    mark("area", ground, { color: theme.floor }),
    segments(levels, (_du, _dv, z) => z <= shape.floorUpTo, floor, { color: theme.floorLine, width: 1 }),
    ...axes.flatMap((axis) => axis.lines).filter((line) => !(line.isNumber && staleTicks)),
  ];
  const behind = (du, dv) => !geometry.faces(du, dv);
  const wires = [
    segments(levels, behind, null, { color: theme.level, width: 1, alpha: 0.16 }),
    segments(levels, geometry.faces, null, { color: theme.level, width: 1.1, alpha: 0.6 }),
    mark("line", shape.rim, { color: theme.rim, width: 1.6, alpha: 0.8 }),
  ];
  const isShown = (label) => !(label.isNumber && staleTicks) && !(label.onFloor && geometry.covers(label));
  const labels = axes.flatMap((axis) => axis.labels).filter(isShown);
  return { under: compact ? [] : under, over: [...(shape.glass ? wires : []), ...labels] };
}
