// One run's path through the frame, as marks with points in frame units.
import { written } from "./dom.js";
import { dot, GAP, label, mark, range, tooltips } from "./shapes.js";

const MARKED_STEPS = 30;
const TRAIL = [6, 14, 26, 44]; // how many steps back each paler piece of a noisy run's trail reaches

// Where a run is at each frame, in a picture that is zoomed out by exp(`logZoom`) about the `optimum`.
// A run that has the channel "climb" stays in that picture. Any other is cut off where it left the usual one.
export function placeOf(run, logZoom = 0, optimum = [0, 0]) {
  const climbs = logZoom > 0 && run.has("climb");
  const at = (frame) => {
    if (!logZoom) return [run.at("u", frame), run.at("v", frame), run.at("z", frame)];
    const shrink = Math.exp(Math.min((climbs ? run.at("logZoom", frame) : 0) - logZoom, 0));
    const [u, v, z] = climbs
      ? [0, 1, 2].map((i) => run.at("climb", frame, i))
      : [run.at("u", frame) - optimum[0], run.at("v", frame) - optimum[1], run.at("z", frame)];
    return [optimum[0] + u * shrink, optimum[1] + v * shrink, z * shrink * shrink];
  };
  const outside = (frame) =>
    climbs ? run.at("logZoom", frame) > logZoom + 1e-4 && frame > run.frame + 1 : Boolean(run.at("outside", frame));
  const [here, next] = [at(run.frame), at(Math.min(run.frame + 1, run.last))];
  return { at, outside, climbs, now: here.map((value, i) => value + run.onward * (next[i] - value)) };
}

// The points from frame `first` to `last`, with a gap wherever the run is out of the picture.
function trail({ at, outside }, first, last) {
  const points = [];
  for (let frame = first; frame <= last; frame++) {
    const stillOut = outside(frame) && (frame === first || outside(frame - 1));
    if (stillOut && points.at(-1) !== GAP) points.push(GAP);
    if (!stillOut || (frame < last && !outside(frame + 1))) points.push(at(frame));
  }
  return points;
}

// A noisy run would bury the optimum under its own line, so its past is a cloud, and only its last steps are joined.
function fadingTrail(run, place, style, tip) {
  const past = range(0, run.frame).filter((frame) => !place.outside(frame));
  const pieces = TRAIL.map((reach, i) => {
    const points = trail(place, Math.max(0, run.frame - reach), run.frame - (TRAIL[i - 1] ?? 0));
    return mark("line", i ? points : [...points, ...tip], {
      ...style,
      width: style.width - 0.5 * i,
      alpha: 0.95 - 0.22 * i,
    });
  });
  const approach = trail(place, 0, Math.min(run.frame, TRAIL.at(-1)));
  return [
    mark("specks", past.map(place.at), { color: style.color, size: 2.6, alpha: 0.3 }),
    mark("line", approach, { ...style, width: style.width - 1, alpha: 0.7, keepClear: true }),
    ...pieces.reverse(),
  ];
}

// Each step so far, with what to say when it is pointed at.
function stepsOf(run, place, symbols) {
  const shown = range(0, run.frame).filter((frame) => !place.outside(frame));
  return shown.map((frame) => {
    const loss = run.has("loss") ? `: ${symbols.E} = ${written(Number(run.at("loss", frame).toPrecision(4)))}` : "";
    return { point: place.at(frame), text: `step ${Math.min(run.track.steps[frame], run.end)}${loss}` };
  });
}

// Returns the `line` with its steps, the `ball`, and the `labels`, which belong on different levels of a picture.
export function pathOf({ run, style }, place, { unrevealed, theme, compact, branch, parts }, ballSize) {
  const inside = !place.outside(run.frame);
  const tip = inside && run.onward ? [place.now] : [];
  const points = [...trail(place, 0, run.frame), ...tip];
  const line = [];
  if (run.noisy) line.push(...fadingTrail(run, place, style, tip));
  else {
    if (style.live && !unrevealed && run.frame < run.last && !place.climbs)
      line.push(
        mark("line", trail(place, run.frame, run.last), {
          ...style,
          width: branch ? 2.2 : 1.5,
          alpha: branch ? 0.6 : 0.3,
          keepClear: true,
        }),
      );
    line.push(mark("line", points, { ...style, outlined: true, keepClear: true }));
    const steps = range(1, Math.min(run.frame, MARKED_STEPS)).filter((frame) => !place.outside(frame));
    if (style.live) line.push(mark("dots", steps.map(place.at), { color: style.color, size: style.width + 4 }));
  }
  line.push(tooltips(() => stepsOf(run, place, parts.readout.symbols)));
  const [ball, labels] = [[], []];
  const named = style.live && !unrevealed && !compact;
  if (run.hasLeft && !place.climbs) {
    const exit = place.at(run.frameAt(run.leaves - 1) + 1);
    const fails = run.verdict === "diverging" && !unrevealed;
    const color = fails ? theme.diverging : style.color;
    ball.push(dot(exit, { color, symbol: "x", size: Math.max(16, 0.8 * ballSize), edge: theme.paper, whole: true }));
    const text = named ? `leaves at step ${run.leaves}` : fails && !compact && "diverges";
    if (text) labels.push(label(exit, text, { color: fails ? color : style.ink, prefer: [0, -1] }));
  }
  for (const { from, label: rate } of named ? run.segments.slice(1) : []) {
    const frame = run.frameAt(from);
    if (from > run.step || place.outside(frame)) continue;
    line.push(dot(place.at(frame), { size: 11, symbol: "circle-open" }));
    labels.push(label(place.at(frame), `${parts.readout.symbols.lr} = ${rate} from step ${from}`, { optional: true }));
  }
  const parting = style.live && !unrevealed && run.parts && run.parts <= run.step ? run.frameAt(run.parts) : null;
  if (parting && !place.outside(parting)) {
    ball.push(
      dot(place.at(parting), { color: style.color, symbol: "diamond", size: 0.8 * ballSize, edge: theme.paper }),
    );
    if (named)
      labels.push(label(place.at(parting), `parts at step ${run.parts}`, { color: style.ink, prefer: [-1, -1] }));
  }
  if (inside) ball.push(mark("ball", [place.now], { color: style.color, size: ballSize, keepClear: true }));
  if (inside && named && run.endLabel && run.frame === run.last)
    labels.push(label(place.now, run.endLabel, { color: style.ink, prefer: [-0.3, 1] }));
  return { points, line, ball, labels, inside };
}
