// The marks on the surface, the contour map, and the curve of a loss with one weight.
import { clamp, written } from "./dom.js";
import { pathOf, placeOf } from "./path-marks.js";
import { dot, label, mark } from "./shapes.js";

const FEW = 5; // critical points, up to which each is named
const CROWD = 20; // critical points, above which they are drawn small
const plus = (point, by) => point.map((value, i) => value + (by[i] ?? 0));

// The optimum is drawn over everything, so that no run can bury it.
function criticalPoints(spots, start, { view, theme }, ballSize, is3d) {
  const shown = view.hide_optimum ? [] : spots;
  const crowded = shown.length > CROWD;
  const found = { under: [], over: [], labels: [] };
  for (const [i, { u, v, z, symbol, text: name }] of shown.entries()) {
    const [points, best] = [u.map((_, j) => [u[j], v[j], z[j]]), symbol === "diamond"];
    if (best)
      found.over.push(dot(points[0], { symbol, size: 0.45 * ballSize, color: theme.optimum, edge: theme.optimumEdge }));
    else if (symbol === "line") found.under.push(mark("line", points, { width: 3, dash: "dash", outlined: true }));
    else if (!crowded) found.under.push(dot(points[0], { symbol, size: 10, edge: symbol === "x" && theme.paper }));
    else if (!is3d) found.under.push(dot(points[0], { symbol, size: 4.5, keepClear: false }));
    const at = symbol === "line" ? points[0].map((value, axis) => 0.8 * value + 0.2 * points[1][axis]) : points[0];
    const isFirst = shown.findIndex((spot) => spot.text === name) === i;
    if (best ? isFirst : shown.length <= FEW || (isFirst && !crowded))
      found.labels.push(
        best ? mark("text", [at, start], { text: name, beside: true }) : label(at, name, { optional: true }),
      );
  }
  return found;
}

// The critical points, the start and the paths, in the order of painting. `runs` ends with the one that leads.
function landscape(spots, runs, places, scene, ballSize, is3d) {
  const start = places.at(-1).at(0);
  const fixed = criticalPoints(spots, start, scene, ballSize, is3d);
  const sizeOf = ({ style }) => (style.live || runs.length === 1 ? ballSize : 0.72 * ballSize);
  const paths = runs.map((entry, i) => pathOf(entry, places[i], scene, sizeOf(entry)));
  const all = (part) => paths.flatMap((path) => path[part]);
  return {
    paths,
    lines: [...fixed.under, ...all("line"), dot(start, { size: 9, edge: scene.theme.paper })],
    tops: [...all("ball"), ...fixed.over],
    labels: scene.compact ? [] : [...all("labels"), ...fixed.labels, label(start, "start", { prefer: [-0.6, -1] })],
  };
}

function arrow(tail, by, text, color, width = 3) {
  const tip = plus(tail, by);
  return [
    mark("arrow", [tail, tip], { color, width, outlined: true, keepClear: true }),
    mark("text", [tip, tail], { text, color, optional: true }),
  ];
}

const hasArrows = (run) => run.has("taken") && !run.at("outside") && run.frame < run.last;

// The gradient step, its two components, and the step really taken. `lift` gives a move its change of height.
function arrows({ run, view, head, parts, theme }, lift, shortened = false) {
  if (!hasArrows(run)) return [];
  const from = [run.at("u"), run.at("v"), run.at("z")];
  const [downhill, taken] = [run.all("downhill"), run.all("taken")];
  const gradient = shortened ? `−∇${parts.readout.symbols.E}` : head.arrows.downhill;
  const marks = [];
  if (view.components) {
    const named = (i) => `${gradient.replace("∇", "∂")}/∂${parts.readout.axes[i]}`;
    const sides = [lift([downhill[0], 0]), lift([0, downhill[1]])];
    const corners = [sides[0], lift(downhill), sides[1]].map((by) => plus(from, by));
    marks.push(mark("line", corners, { color: theme.muted, width: 1.2, dash: "dot" }));
    marks.push(...sides.flatMap((by, i) => arrow(from, by, named(i), theme.components[i], 2.5)));
  }
  marks.unshift(...arrow(from, lift(downhill), gradient, theme.gradient, 4));
  const rest = [taken[0] - downhill[0], taken[1] - downhill[1]];
  if (view.arrows && !shortened && Math.hypot(...rest) > 1e-3 * Math.hypot(...taken)) {
    if (head.arrows.rest)
      marks.push(...arrow(plus(from, lift(downhill)), lift(rest), head.arrows.rest, theme.components[0]));
    marks.push(...arrow(from, lift(taken), "step", theme.liveInk));
  }
  return marks;
}

// The tangent plane at the ball, with the arrows lying in it.
function tangentPlane(shape, scene) {
  const { run, theme } = scene;
  if (!hasArrows(run)) return [];
  const [from, slope] = [[run.at("u"), run.at("v"), run.at("z")], run.all("slope")];
  const lift = ([du, dv]) => [du, dv, slope[0] * du + slope[1] * dv];
  const sides = shape.patch.map(lift);
  const shrink = Math.min(1, clamp(1.05 - from[2], 0.15, 0.33) / (Math.abs(sides[0][2]) + Math.abs(sides[1][2])));
  const corner = (a, b) => from.map((value, i) => value + shrink * (a * sides[0][i] + b * sides[1][i]));
  const corners = [corner(1, 1), corner(1, -1), corner(-1, -1), corner(-1, 1), corner(1, 1)];
  // The plane falls faster than the surface. An arrow that would go below the bottom shows only its direction.
  const kept = Math.min(1, Math.max(from[2], 0.05) / Math.abs(lift(run.all("downhill"))[2]));
  const highest = corners.reduce((best, point) => (point[2] > best[2] ? point : best));
  return [
    mark("area", corners, { color: theme.paper, alpha: 0.55 }),
    mark("line", corners, { color: theme.gradient, width: 1.3 }),
    ...arrows(scene, (move) => lift(move).map((part) => part * kept), kept < 1),
    mark("text", [highest, from], { text: "tangent plane", color: theme.gradient, optional: true }),
  ];
}

// Every quadratic bowl looks the same at every scale, so following a climb only shrinks the marks.
function followed(figure, runs, scene) {
  const { run } = runs.at(-1);
  const logZoom = scene.following && run.has("climb") ? run.now("logZoom") : 0;
  const places = runs.map((entry) => placeOf(entry.run, logZoom, figure.optimum));
  if (!logZoom) return { places, notes: [] };
  const [zoom, loss] = [Math.exp(logZoom), run.has("loss") ? run.at("loss") : null];
  const style = { color: runs.at(-1).style.ink, prefer: [0, -1] };
  const height = `${scene.parts.readout.symbols.E} = ${written(Number(loss?.toPrecision(3)))}`;
  return {
    places,
    zoomFactor: zoom,
    zoom: `zoomed out ×${written(Number(zoom.toPrecision(2)))}`,
    notes: loss === null || scene.compact ? [] : [label(places.at(-1).now, height, style)],
  };
}

export function surfaceMarks(figure, runs, scene) {
  const { shape } = figure;
  const { places, notes, zoom, zoomFactor } = followed(figure, runs, scene);
  const { paths, lines, tops, labels } = landscape(
    figure.criticalPoints,
    runs,
    places,
    scene,
    scene.compact ? 18 : 24,
    true,
  );
  const onFloor = ([u, v]) => [u, v, shape.floor];
  const shadows = (scene.compact ? [] : paths).flatMap(({ points, inside }, i) => {
    const { style, run } = runs[i];
    const shadow = { color: style.color, under: true };
    return [
      mark(run.noisy ? "specks" : "line", points.map(onFloor), { ...shadow, size: 2, width: 2, alpha: 0.55 }),
      ...(inside ? [dot(onFloor(places[i].now), { ...shadow, size: 10, alpha: 0.8 })] : []),
    ];
  });
  const { now } = places.at(-1);
  const drop = { color: runs.at(-1).style.color, width: 1.6, dash: "dot" };
  const drops = paths.at(-1).inside && !scene.compact ? [mark("line", [now, onFloor(now)], drop)] : [];
  const plane = runs.at(-1).run === scene.run && !zoom && !scene.compact ? tangentPlane(shape, scene) : [];
  return { zoom, zoomFactor, marks: [...shadows, ...drops, ...lines, ...plane, ...tops, ...notes, ...labels] };
}

// With one weight, the height is drawn upwards and the tangent is a line.
export function curveMarks(figure, runs, scene) {
  const { places, notes, zoom } = followed(figure, runs, scene);
  const { lines, tops, labels } = landscape(figure.criticalPoints, runs, places, scene, scene.compact ? 18 : 22);
  const { run, theme, unrevealed } = scene;
  const extras = [];
  if (runs.at(-1).run === run && !run.at("outside") && !zoom) {
    const [here, slope] = [[run.at("u"), 0, run.at("z")], run.at("slope")];
    const reach = 0.35 / Math.hypot(1, slope);
    const ends = [-reach, reach].map((du) => plus(here, [du, 0, slope * du]));
    extras.push(mark("line", ends, { color: theme.components[0], width: 2.5, keepClear: true }));
    if (!unrevealed && hasArrows(run)) extras.push(...arrow(here, [run.at("taken")], "step", theme.gradient, 4));
  }
  return { zoom, marks: [...lines, ...extras, ...tops, ...notes, ...labels].map((each) => ({ ...each, y: each.z })) };
}

export function contourMarks(scene) {
  const { theme, parts } = scene;
  const large = scene.view.enlarged === "contour";
  const thinned = ({ style, ...rest }) => ({ ...rest, style: { ...style, width: style.width * (large ? 1 : 0.7) } });
  const runs = scene.runs
    .filter(({ run }) => run.has("u"))
    .map(thinned)
    .reverse();
  const places = runs.map(({ run }) => placeOf(run));
  const { lines, tops, labels } = landscape(parts.surface.criticalPoints, runs, places, scene, large ? 22 : 18);
  const color = theme.components[0];
  const valleys = scene.run.batch("valleys", 4).map(([x0, y0, x1, y1]) => [
    [x0, y0],
    [x1, y1],
  ]);
  const name = valleys.length > 1 ? "the rows' valleys" : "this row's valley";
  const middle = ([from, to]) => from.map((value, i) => 0.48 * value + 0.52 * to[i]);
  return [
    ...valleys.map((ends) => mark("line", ends, { color, width: 2, dash: "dash" })),
    ...lines,
    ...arrows(scene, (by) => by),
    ...tops,
    ...valleys.slice(0, 1).map((ends) => label(middle(ends), name, { color, optional: true })),
    ...(large ? labels : []),
  ];
}
