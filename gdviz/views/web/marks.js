// Everything that moves, as the pictures of each view: a figure, and the marks to paint over it.
import { dataMarks } from "./data-marks.js";
import { contourMarks, curveMarks, surfaceMarks } from "./landscape-marks.js";
import { lossMarks } from "./loss-marks.js";

// A surface with the runs that belong on it. While playback follows a climb, a wider one may take its place.
function surfacePicture(pane, scene) {
  const { parts, runs } = scene;
  const onIt = pane.runs.map((index) => ({ ...runs[index], run: runs[index].own ?? runs[index].run }));
  const [first] = onIt;
  // A run that leads its own pane is drawn as the live one is.
  if (scene.head.panes.length > 1) first.style = { ink: first.style.color, ...first.style, dash: "solid", live: true };
  const wider = scene.following && first.wide && first.run.hasLeft && scene.head.panes.length === 1;
  const figure = wider ? parts.wide.figure : parts[pane.surface];
  const shown = wider ? [{ ...first, run: first.wide }] : onIt.toReversed();
  const title = pane.title ?? (scene.head.panes.length > 1 ? `${first.name}: ${first.run.outcome}` : null);
  const compact = scene.head.panes.length > 2;
  const { marks, zoom, zoomFactor } = (figure.shape ? surfaceMarks : curveMarks)(figure, shown, { ...scene, compact });
  return {
    figure,
    marks,
    compact,
    zoom: wider ? "zoomed out" : zoom,
    zoomFactor,
    staleTicks: Boolean(zoom),
    title: scene.unrevealed && !pane.title ? title && first.name : title,
    color: pane.title ? null : first.style.color,
    setsStart: pane.surface === "surface" && !wider && !zoom,
  };
}

export function picturesOf(scene) {
  const { parts, head } = scene;
  const single = (figure, marks, more) => (figure ? [{ figure, marks: marks(scene), ...more }] : []);
  return {
    surface: head.panes.map((pane) => surfacePicture(pane, scene)),
    contour: single(parts.contour, contourMarks, { setsStart: true }),
    data: single(parts.data, dataMarks),
    loss: single(scene.run.has("rate") ? parts.loss.withStrip : parts.loss, lossMarks),
  };
}
