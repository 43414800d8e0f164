// The loss chart. Its axes run from 0 to 1, and Python says what they read, so that a run can bring its own.
import { written } from "./dom.js";
import { DOWN, dot, GAP, LEFT, label, mark, range, tick, tooltips } from "./shapes.js";

function gridAndTicks({ stepTicks, lossTicks }, theme) {
  const lines = [
    ...stepTicks.flatMap(([x]) => [[x, 0], [x, 1], GAP]),
    ...lossTicks.flatMap(([y]) => [[0, y], [1, y], GAP]),
  ];
  return [
    mark("line", lines, { color: theme.grid }),
    ...lossTicks.map(([y, text]) => tick([0, y], text, LEFT)),
    ...stepTicks.map(([x, text]) => tick([x, 0], text, DOWN)),
  ];
}

// A line without its parts above the height 1.
function cutAtTop(points) {
  if (points.every(([, y]) => !(y > 1))) return points;
  return points.flatMap(([x, y], i) => {
    const [lastX, lastY] = points[i - 1] ?? [x, y];
    const crossing = y > 1 !== lastY > 1 ? [[lastX + ((x - lastX) * (1 - lastY)) / (y - lastY), 1]] : [];
    return [...crossing, y > 1 ? GAP : [x, y]];
  });
}

// The rate at each step against its limit, above the chart and on the same clock.
function rateStrip(chart, { run, runs, parts, theme, unrevealed, head }) {
  if (!run.has("rate")) return [];
  const [bottom, top] = parts.loss.strip;
  const lifted = ([x, height]) => [x, bottom + height * (top - bottom)];
  const corners = [lifted([0, 0]), lifted([1, 0]), lifted([1, 1]), lifted([0, 1])];
  const xAt = (frame) => Math.min(run.track.steps[frame], run.end) / chart.steps;
  const stairs = (first, last) =>
    range(first, last - 1).flatMap((frame) =>
      [frame, frame + 1].map((end) => lifted([xAt(end), run.at("rate", frame)])),
    );
  const { color } = runs[0].style;
  const hidden = unrevealed || head.lesson?.secret;
  const limit = hidden
    ? []
    : cutAtTop(range(0, run.last).map((frame) => [xAt(frame), run.at("limit", frame)])).map(lifted);
  const named = limit.findLast(([, y]) => Number.isFinite(y));
  const now = lifted([
    (run.step + run.onward) / chart.steps,
    run.at("rate", Math.min(run.frame, Math.max(run.last - 1, 0))),
  ]);
  return [
    mark("area", corners, { color: theme.floor }),
    mark("line", limit, { color: theme.diverging, width: 1.6, dash: "dash", keepClear: true }),
    mark("line", stairs(0, run.last), { color, width: 2.2, alpha: 0.35, keepClear: true }),
    mark("line", stairs(0, run.frame), { color, width: 2.2 }),
    dot(now, { color, size: 9, edge: theme.paper }),
    ...run.rateTicks.map(([at, text]) => tick(lifted([0, at]), text, LEFT)),
    tick(lifted([0, 0.5]), parts.readout.symbols.lr, LEFT, { gap: 2.9, strong: true }),
    ...(named ? [label([0.8 * named[0], named[1]], "limit", { color: theme.diverging, optional: true })] : []),
  ];
}

// A curve that falls below the chart just leaves it, and a triangle on the floor marks its step.
function lossCurve({ run, style }, chart, { unrevealed, theme, parts }) {
  const stretch = (run.chart?.top ?? 1) / chart.top;
  const place = (step, height) => [step / chart.steps, Math.min(height * stretch, 50)];
  const pointAt = (channel, frame) => place(Math.min(run.track.steps[frame], run.end), run.at(channel, frame));
  const curve = (channel, first, last, more) => {
    const points = cutAtTop(range(first, last).map((frame) => pointAt(channel, frame)));
    return mark("line", points, { ...style, width: style.width - 0.6, keepClear: true, ...more });
  };
  const marks = [curve("curve", 0, run.frame)];
  if (!unrevealed) marks.unshift(curve("curve", run.frame, run.last, { alpha: 0.28 }));
  if (run.stopped && !unrevealed)
    marks.push(
      label(pointAt("curve", run.last), `stops: step ${written(run.end)}`, { color: style.ink ?? style.color }),
    );
  if (run.has("held")) {
    const color = theme.validation;
    marks.push(curve("held", 0, unrevealed ? run.frame : run.last, { color, dash: "dot" }));
    const lowest = pointAt("held", run.frameAt(run.best));
    const name = label(lowest, `lowest: step ${written(run.best)}`, { color, prefer: [0, -1] });
    if (!unrevealed) marks.push(dot(lowest, { color, symbol: "diamond" }), name);
  }
  const [x, y] = place(run.step + run.onward, run.now("curve"));
  const head = { color: style.color, size: style.live ? 12 : 9, edge: theme.paper };
  if (y > 1) return marks;
  if (!(y < 0)) return [...marks, dot([x, y], head)];
  const point = [x, 0.04];
  const explained = tooltips(() => [{ point, text: parts.loss.layout.meta.aboutTriangle }]);
  return [...marks, dot(point, { ...head, symbol: "down" }), explained];
}

function epochs(chart, { parts, theme }) {
  const epoch = parts.live.batches?.epoch;
  if (!epoch || epoch > chart.steps) return [];
  const every = 10 ** Math.max(0, Math.ceil(Math.log10(chart.steps / epoch / 50)));
  const ends = range(1, Math.floor(chart.steps / epoch / every)).map((i) => (i * epoch * every) / chart.steps);
  const name = every > 1 ? `every ${every} epochs` : "epochs";
  const strokes = ends.flatMap((x) => [[x, 0], [x, 0.04], GAP]);
  return [
    mark("line", strokes, { color: theme.muted }),
    label([0.5, 0.02], name, { color: theme.muted, prefer: [0, -1], optional: true }),
  ];
}

export function lossMarks(scene) {
  const usual = scene.parts.loss.chart;
  const chart = (!scene.unrevealed && scene.run.chart) || usual;
  const shared = scene.runs.length > 1 ? { ...chart, steps: usual.steps, stepTicks: usual.stepTicks } : chart;
  const curves = scene.runs.toReversed().flatMap((entry) => lossCurve(entry, shared, scene));
  return [...gridAndTicks(shared, scene.theme), ...curves, ...epochs(shared, scene), ...rateStrip(shared, scene)];
}
