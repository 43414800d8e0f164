// Everything that moves, as one list of marks per view. The canvas and the Plotly traces both draw this list.
import { written } from "./dom.js";

const dot = (x, y, z, style) => ({ kind: "dots", x: [x], y: [y], z: [z], size: 12, ...style });
const label = (x, y, z, text, style) => ({ kind: "text", x: [x], y: [y], z: [z], text, ...style });

// The frames from `first` to `last`, with a gap wherever the run is out of the picture.
function trail(run, first, last, gliding) {
  const line = { kind: "line", x: [], y: [], z: [], steps: [] };
  const add = (x, y, z, step) => {
    line.x.push(x);
    line.y.push(y);
    line.z.push(z);
    line.steps.push(step);
  };
  for (let frame = first; frame <= last; frame++) {
    const out = run.at("outside", frame);
    const stillOut = out && frame > first && run.at("outside", frame - 1);
    if (stillOut && !Number.isNaN(line.x.at(-1))) add(NaN, NaN, NaN);
    if (!out || (!stillOut && frame > first) || (frame < last && !run.at("outside", frame + 1))) {
      add(run.at("u", frame), run.at("v", frame), run.at("z", frame), run.track.steps[frame]);
    }
  }
  if (gliding && !run.at("outside")) add(run.now("u"), run.now("v"), run.now("z"), run.step);
  return line;
}

function path(run, style, { veiled, projected }) {
  const marks = [];
  const ahead = style.live && !veiled && run.frame < run.last;
  if (ahead) marks.push({ ...trail(run, run.frame, run.last), ...style, width: 1.5, alpha: 0.28 });
  const dash = projected && style.live ? "dash" : style.dash;
  marks.push({ ...trail(run, 0, run.frame, run.onward), ...style, dash });
  if (style.live) marks.push({ ...trail(run, 0, Math.min(run.frame, 40)), ...style, kind: "dots", size: 6 });
  if (run.leaves !== null && run.leaves <= run.step) {
    const frame = run.frameAt(run.leaves - 1) + 1;
    const spot = ["u", "v", "z"].map((channel) => run.at(channel, frame));
    marks.push(dot(...spot, { ...style, symbol: "x", size: 13 }));
    if (style.live) marks.push(label(...spot, `leaves at step ${run.leaves}`, { color: style.color, above: true }));
  }
  if (!run.at("outside")) {
    marks.push(dot(run.now("u"), run.now("v"), run.now("z"), { ...style, size: style.live ? 12 : 9, ring: true }));
  }
  return marks;
}

function fixedMarks(scene) {
  const spots = scene.view.hide_optimum ? [] : scene.parts.landmarks;
  const crowded = spots.length > 20;
  const marks = spots.flatMap(({ u: x, v: y, z, symbol, name }, i) => {
    const size = symbol === "diamond" ? 17 : crowded ? 4.5 : 9;
    const style = symbol === "line" ? { kind: "line", width: 3, dash: "dash" } : { kind: "dots", symbol, size, name };
    const named = spots.findIndex((spot) => spot.name === name) === i && (!crowded || symbol === "diamond");
    return [{ x, y, z, ...style, flatOnly: crowded && !named }, ...(named ? [label(x[0], y[0], z[0], name)] : [])];
  });
  const start = ["u", "v", "z"].map((channel) => scene.run.at(channel, 0));
  return [...marks, dot(...start, { size: 10, name: "start" }), label(...start, "start", { above: true })];
}

function arrows({ run, view, head, parts, theme, veiled }, flat) {
  if ((flat && veiled) || !run.has("taken") || run.at("outside") || run.frame === run.last) return [];
  const from = [run.at("u"), run.at(flat ? "z" : "v")];
  const pair = (channel) => [run.at(channel), flat ? 0 : run.at(channel, run.frame, 1)];
  const [downhill, taken] = [pair("downhill"), pair("taken")];
  const plus = (point, by) => [point[0] + by[0], point[1] + by[1]];
  const arrow = (tail, by, text, color, width = 2.5) => {
    const tip = plus(tail, by);
    return [
      { kind: "arrow", x: [tail[0], tip[0]], y: [tail[1], tip[1]], color, width },
      label(...tip, 0, text, { color, optional: by, above: by[1] >= 0 }),
    ];
  };
  if (flat) return arrow(from, taken, "step", theme.green, 3.5);
  const marks = [];
  if (view.components) {
    const named = (i) => `${head.arrows.downhill.replace("∇", "∂")}/∂${parts.readout.axes[i]}`;
    marks.push(
      ...arrow(from, [downhill[0], 0], named(0), theme.purple),
      ...arrow(from, [0, downhill[1]], named(1), theme.blue),
    );
  }
  marks.push(...arrow(from, downhill, head.arrows.downhill, theme.green, 3));
  const rest = [taken[0] - downhill[0], taken[1] - downhill[1]];
  if (view.arrows && Math.hypot(...rest) > 1e-3 * Math.hypot(...taken)) {
    if (head.arrows.rest) marks.push(...arrow(plus(from, downhill), rest, head.arrows.rest, theme.purple));
    marks.push(...arrow(from, taken, "step", theme.live, 3));
  }
  return marks;
}

function tangent({ run, theme }) {
  if (run.at("outside")) return [];
  const [u, z, slope] = [run.at("u"), run.at("z"), run.at("slope")];
  const reach = 0.35 / Math.hypot(1, slope);
  return [
    {
      kind: "line",
      x: [u - reach, u + reach],
      y: [z - slope * reach, z + slope * reach],
      color: theme.purple,
      width: 2.5,
    },
  ];
}

// The numbers of the rows that the step under the scrubber will use.
function batch({ run, parts }, field, width) {
  const { batches, steps } = parts.live;
  const frame = steps.indexOf(run.step);
  if (!batches?.[field] || frame < 0 || run.frame === run.last) return [];
  const first = frame * batches.shown;
  return Array.from({ length: batches.shown }, (_, i) =>
    batches[field].slice((first + i) * width, (first + i + 1) * width),
  );
}

function mixture(offset, basis, fit) {
  return offset.map((value, point) => {
    let sum = value ?? NaN;
    for (let i = 0; basis && i < fit.length; i++) sum += fit[i] * basis[i * offset.length + point];
    return sum;
  });
}

function model(run, style, { parts, theme }) {
  const fit = run.all("fit", (i) => run.now("fit", i));
  const units = [theme.blue, theme.green, theme.purple, theme.muted];
  const shapes = parts.data.shapes.filter((shape) => style.live || shape.kind === "model");
  return shapes.map((shape, i) => {
    const where = { x: mixture(shape.x, shape.xBasis, fit), y: mixture(shape.y, shape.yBasis, fit) };
    const styles = {
      model: { width: shape.x.includes(null) ? 1.6 : style.width + 0.5 },
      part: { color: units[i % 4], width: 2, dash: i % 2 ? "dot" : "dash" },
      residuals: { width: shape.x.length > 300 ? 1 : 1.5, alpha: shape.x.length > 300 ? 0.22 : 0.5 },
      points: { kind: "dots", size: shape.x.length > 100 ? 5 : 7 },
    };
    return { kind: "line", ...where, ...style, ...styles[shape.kind] };
  });
}

// Say so, when the whole model has left the data view.
function outOfSight(scene) {
  const { xaxis, yaxis } = scene.parts.data.layout;
  const heights = model(scene.run, { width: 0 }, scene).flatMap((mark) => mark.y.filter(Number.isFinite));
  const side = [heights.every((y) => y < yaxis.range[0]), heights.every((y) => y > yaxis.range[1])].indexOf(true);
  if (side < 0 || !heights.length) return [];
  return [
    label((xaxis.range[0] + xaxis.range[1]) / 2, yaxis.range[side], 0, ["↓ far below", "↑ far above"][side], {
      color: scene.theme.live,
    }),
  ];
}

function lossCurve(run, style, { veiled, theme }) {
  const curve = (channel, first, last) => {
    const frames = Array.from({ length: last - first + 1 }, (_, i) => first + i);
    const x = frames.map((frame) => Math.min(run.track.steps[frame], run.end));
    return { kind: "line", x, y: frames.map((frame) => run.at(channel, frame)), steps: x, ...style };
  };
  const marks = [curve("curve", 0, run.frame), dot(0, run.at("curve", 0), 0, { ...style, size: 7 })];
  if (!veiled) marks.unshift({ ...curve("curve", run.frame, run.last), alpha: 0.28 });
  if (run.stopped && !veiled)
    marks.push(label(run.end, run.at("curve", run.last), 0, `stops: step ${written(run.end)}`, { color: style.color }));
  if (run.has("held")) {
    marks.push({ ...curve("held", 0, veiled ? run.frame : run.last), color: theme.green, dash: "dot" });
    const lowest = [run.best, run.at("held", run.frameAt(run.best)), 0];
    if (!veiled)
      marks.push(
        dot(...lowest, { color: theme.green, symbol: "diamond" }),
        label(...lowest, `lowest: step ${written(run.best)}`, { color: theme.green, above: true }),
      );
  }
  return [
    ...marks,
    dot(run.step + run.onward, run.now("curve"), 0, { ...style, size: style.live ? 12 : 8, ring: true }),
  ];
}

function epochs({ parts, head, theme }) {
  const epoch = parts.live.batches?.epoch;
  if (!epoch || epoch > head.length) return [];
  const every = 10 ** Math.max(0, Math.ceil(Math.log10(head.length / epoch / 50)));
  const ends = Array.from({ length: Math.floor(head.length / epoch / every) }, (_, i) => (i + 1) * epoch * every);
  const ticks = {
    kind: "line",
    x: ends.flatMap((x) => [x, x, NaN]),
    y: ends.flatMap(() => [0, 0.05, NaN]),
    color: theme.muted,
    width: 1,
  };
  return [
    ticks,
    label(head.length / 2, 0.05, 0, every > 1 ? `every ${every} epochs` : "epochs", {
      color: theme.muted,
      above: true,
    }),
  ];
}

export function marksOf(scene) {
  const { run, pins, parts, theme } = scene;
  const runs = [...pins, { run, style: { color: theme.live, width: 3, live: true } }];
  const each = (draw) => runs.flatMap(({ run, style }) => draw(run, style, scene));
  const landscape = [...fixedMarks(scene), ...each(path)];
  const marks = { loss: [...epochs(scene), ...each(lossCurve)] };
  if (parts.contour) {
    const valleys = batch(scene, "valleys", 4).map(([x0, y0, x1, y1]) => ({
      kind: "line",
      x: [x0, x1],
      y: [y0, y1],
      color: theme.purple,
      width: 2,
      dash: "dash",
    }));
    const unlabelled = landscape.filter((mark) => mark.kind !== "text" || scene.view.enlarged === "contour");
    const named = valleys.slice(0, 1).map(({ x, y, color }) => {
      const along = (ends) => 0.455 * ends[0] + 0.545 * ends[1];
      return label(along(x), along(y), 0, valleys.length > 1 ? "the rows' valleys" : "this row's valley", { color });
    });
    marks.contour = [...valleys, ...named, ...unlabelled, ...arrows(scene, false)];
    const { swapped } = parts.surface.layout.meta;
    marks.surface = landscape
      .filter((mark) => !mark.flatOnly)
      .map((mark) => ({ ...mark, ...(swapped && { x: mark.y, y: mark.x }), z: mark.z.map((z) => z + theme.lift) }));
  } else {
    marks.surface = [...tangent(scene), ...landscape.map((mark) => ({ ...mark, y: mark.z })), ...arrows(scene, true)];
  }
  if (parts.data) {
    const rows = batch(scene, "points", 2).map(([x, y]) =>
      dot(x, y, 0, { color: theme.purple, symbol: "circle-open", size: 22 }),
    );
    marks.data = [...each(model), ...rows, ...outOfSight(scene)];
  }
  return marks;
}
