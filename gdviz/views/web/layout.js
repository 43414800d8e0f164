// A figure laid out at a size: Plotly's layout, and the same mapping from data to pixels for the canvas.
import { suitsPlotly } from "./paint.js";

export const CONFIG = {
  displayModeBar: false,
  showSendToCloud: false,
  doubleClick: false,
  showTips: false,
};

const vector = ({ x, y, z }) => [x, y, z];
const minus = (a, b) => a.map((value, i) => value - b[i]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const unit = (a) => a.map((value) => value / Math.hypot(...a));

// Plotly maps each axis range to ±aspectratio/2, and looks from the eye with a vertical field of 45°.
function perspective(scene, width, height) {
  const eye = vector(scene.camera.eye);
  const forward = unit(minus(vector(scene.camera.center), eye));
  const right = unit(cross(forward, vector(scene.camera.up)));
  const up = cross(right, forward);
  const focal = height / 2 / Math.tan(Math.PI / 8);
  const ranges = [scene.xaxis.range, scene.yaxis.range, scene.zaxis.range];
  const sizes = vector(scene.aspectratio);
  return (...point) => {
    const seen = ranges.map(([low, high], i) => ((point[i] - low) / (high - low) - 0.5) * sizes[i] - eye[i]);
    const depth = dot(seen, forward);
    return depth > 0.01
      ? [width / 2 + (focal * dot(seen, right)) / depth, height / 2 - (focal * dot(seen, up)) / depth]
      : [NaN, NaN];
  };
}

export function themed(layout, theme) {
  const font = { family: theme.font, size: theme.fontSize, color: theme.ink };
  return { ...structuredClone(layout), template: theme.template, font, dragmode: false };
}

export function layOut(figure, width, height, theme, camera) {
  const layout = { ...themed(figure.layout, theme), width, height };
  const em = theme.fontSize;
  if (layout.scene) {
    layout.margin = { l: 0, r: 0, t: 0, b: 0 };
    layout.dragmode = layout.scene.dragmode;
    layout.scene.camera = structuredClone(camera ?? layout.scene.camera);
    // Plotly fits the scene to the height alone, so shrink it in a narrow view.
    const shrink = Math.min(1, width / height / 1.08);
    for (const axis of "xyz") layout.scene.aspectratio[axis] *= shrink;
    for (const axis of ["xaxis", "yaxis", "zaxis"]) {
      layout.scene[axis].tickfont = { size: em * 0.9 };
      layout.scene[axis].title.font = { size: em * (layout.scene[axis].title.text.length > 8 ? 1 : 1.3) };
    }
    return { layout, box: [0, 0, width, height], project: perspective(layout.scene, width, height) };
  }
  const longest = Math.max(2, ...(layout.yaxis.ticktext ?? ["00000"]).map((text) => text.length));
  const margin = {
    l: Math.round(em * (2.1 + 0.52 * Math.min(longest, 9))),
    r: Math.round(em * 0.8),
    t: Math.round(em * 1.3),
    b: Math.round(em * 2.9),
  };
  const room = () => [width - margin.l - margin.r, height - margin.t - margin.b];
  if (layout.meta?.aspect) {
    // For equal scales, widen one axis; or narrow the box, where nothing is drawn beyond the frame.
    const stretch = room()[0] / room()[1] / layout.meta.aspect;
    const [i, axis, sides, factor] = stretch > 1 ? [0, "xaxis", "lr", stretch] : [1, "yaxis", "tb", 1 / stretch];
    const spare = Math.round((room()[i] * (1 - 1 / factor)) / 2);
    if (layout.meta.bounded) for (const side of sides) margin[side] += spare;
    else layout[axis].range = layout[axis].range.map((end) => end * factor);
  }
  layout.margin = { ...margin, autoexpand: false };
  const box = [margin.l, margin.t, ...room()];
  const [[x0, x1], [y0, y1]] = [layout.xaxis.range, layout.yaxis.range];
  return {
    layout,
    box,
    project: (x, y) => [box[0] + ((x - x0) / (x1 - x0)) * box[2], box[1] + ((y1 - y) / (y1 - y0)) * box[3]],
    unproject: (x, y) => [x0 + ((x - box[0]) / box[2]) * (x1 - x0), y1 - ((y - box[1]) / box[3]) * (y1 - y0)],
  };
}

// The scenery at this size of type, without the optimum while a lesson hides it.
export function scenery(figure, theme) {
  const shown = figure.data.filter((trace) => !(theme.hideOptimum && trace.meta === "optimum"));
  return shown.map((trace) => {
    const sized = { ...trace };
    if (trace.line?.width) sized.line = { ...trace.line, width: trace.line.width * theme.scale };
    if (typeof trace.marker?.size === "number")
      sized.marker = { ...trace.marker, size: trace.marker.size * theme.scale };
    return sized;
  });
}

// The marks as Plotly traces, for depth, hover and export.
export function traces(marks, is3d, theme) {
  const listed = (values) => values.map((value) => (Number.isFinite(value) ? value : null));
  const drawn = marks.filter((mark) => suitsPlotly(mark, is3d) && mark.x.length);
  return drawn.map((mark, i) => {
    const color = mark.color ?? theme.ink;
    const trace = {
      type: is3d ? "scatter3d" : "scatter",
      x: listed(mark.x),
      y: listed(mark.y),
      opacity: mark.alpha ?? 1,
      meta: "mark",
      uid: `mark${i}`,
    };
    // Just short of opaque, a mark is drawn after the surface, whose near wall would otherwise dull it.
    if (is3d) Object.assign(trace, { z: listed(mark.z), opacity: mark.alpha ?? 0.99 });
    if (mark.steps)
      Object.assign(trace, { customdata: mark.steps, hovertemplate: "step %{customdata}<extra></extra>" });
    else Object.assign(trace, mark.name ? { hovertemplate: `${mark.name}<extra></extra>` } : { hoverinfo: "skip" });
    if (mark.kind === "line") {
      return {
        ...trace,
        mode: "lines",
        line: { color, width: mark.width * theme.scale * (is3d ? 1.9 : 1), dash: mark.dash, simplify: false },
      };
    }
    const symbol = mark.symbol ?? "circle";
    const size = mark.size * theme.scale * (is3d ? (symbol === "circle" ? 0.55 : 0.45) : 1);
    const line = symbol.endsWith("open")
      ? { color, width: Math.min(3, mark.size / 4.5) * theme.scale }
      : { color: theme.paper, width: mark.ring && !is3d ? 1.5 : 0 };
    return { ...trace, mode: "markers", marker: { color, size, symbol, line, opacity: 1 } };
  });
}
