// A flat figure laid out at a size: Plotly's layout, and the same mapping from data to pixels for the canvas.
import { mapValues } from "./dom.js";

export const CONFIG = {
  displayModeBar: false,
  showSendToCloud: false,
  doubleClick: false,
  showTips: false,
};

export function themed(layout, theme) {
  const font = { family: theme.font, size: theme.fontSize, color: theme.ink };
  return { ...structuredClone(layout), template: theme.template, font, dragmode: false };
}

// Widen one axis until both have the given scale. What lies beyond `limits` is blank, so the box narrows instead.
function keepAspect(layout, margin, room) {
  const { aspect, limits } = layout.meta;
  const spans = [layout.xaxis, layout.yaxis].map(({ range }) => range[1] - range[0]);
  const stretch = room[0] / room[1] / ((aspect * spans[0]) / spans[1]);
  const [i, axis, sides, factor] =
    stretch > 1 ? [0, layout.xaxis, "lr", stretch] : [1, layout.yaxis, "tb", 1 / stretch];
  const [low, high] = limits ?? [-Infinity, Infinity];
  const span = Math.min(spans[i] * factor, high - low);
  const first = Math.min(Math.max((axis.range[0] + axis.range[1] - span) / 2, low), high - span);
  axis.range = [first, first + span];
  for (const side of sides) margin[side] += Math.round((room[i] * (1 - span / spans[i] / factor)) / 2);
}

// Keep every second or third tick, if they would otherwise crowd each other.
function thinTicks(axis, length, roomFor) {
  const { tickvals, ticktext, range } = axis;
  if (!(tickvals?.length > 2)) return;
  const spacing = (length * (tickvals[1] - tickvals[0])) / (range[1] - range[0]);
  const shown = ticktext.filter((_, i) => tickvals[i] >= range[0] && tickvals[i] <= range[1]);
  const stride = Math.ceil(Math.max(1, ...shown.map(roomFor)) / Math.abs(spacing));
  const first = Math.max(0, ticktext.indexOf("0"));
  const kept = (_, i) => (i - first) % stride === 0;
  Object.assign(axis, { tickvals: tickvals.filter(kept), ticktext: ticktext.filter(kept), tickangle: 0 });
}

// `top` is the height that a title or a note takes.
export function flatGeometry(figure, [width, height], theme, top) {
  const layout = { ...themed(figure.layout, theme), width, height };
  const em = theme.fontSize;
  const longest = Math.max(2, ...(layout.yaxis.ticktext ?? ["00000"]).map((text) => text.length));
  const margin = {
    l: Math.round(em * (2.1 + 0.52 * Math.min(longest, 9))),
    r: Math.round(em * 0.8),
    t: Math.round(Math.max(top, em * 0.6)),
    b: Math.round(em * 2.9),
  };
  const room = () => [width - margin.l - margin.r, height - margin.t - margin.b];
  if (layout.meta?.aspect) keepAspect(layout, margin, room());
  layout.margin = { ...margin, autoexpand: false };
  const box = [margin.l, margin.t, ...room()];
  thinTicks(layout.xaxis, box[2], (text) => em * (0.6 * text.length + 0.7));
  thinTicks(layout.yaxis, box[3], () => 1.3 * em);
  const [[x0, x1], [y0, y1]] = [layout.xaxis.range, layout.yaxis.range];
  return {
    layout,
    box,
    project: (x, y) => [box[0] + ((x - x0) / (x1 - x0)) * box[2], box[1] + ((y1 - y) / (y1 - y0)) * box[3]],
    unproject: (x, y) => [x0 + ((x - box[0]) / box[2]) * (x1 - x0), y1 - ((y - box[1]) / box[3]) * (y1 - y0)],
  };
}

// Plotly resamples a surface to half a million vertices, so one that needs no level lines goes as plain triangles.
function asTriangles({ x, y, z, surfacecolor, contours, ...style }) {
  const [width, heights] = [z[0].length, z.flat()];
  const [i, j, k] = [[], [], []];
  for (let column = 0; column < width - 1; column++)
    for (let here = column; here + width < heights.length; here += width)
      for (const corners of [
        [here, here + 1, here + width],
        [here + 1, here + width + 1, here + width],
      ])
        if (corners.every((corner) => heights[corner] !== null))
          for (const [place, list] of [i, j, k].entries()) list.push(corners[place]);
  const vertices = mapValues({ x, y, z, intensity: surfacecolor }, (rows) => rows.flat().map(Number));
  return { ...style, ...vertices, type: "mesh3d", i, j, k };
}

// The figure's traces in this theme and size of type, without the optimum while a lesson hides it.
export function tracesOf(figure, theme) {
  const shown = figure.data.filter((trace) => !(theme.hideOptimum && trace.meta === "optimum"));
  return shown.flatMap((trace) => {
    const sized = { ...trace };
    if (trace.type === "surface") sized.colorscale = theme.surface;
    if (trace.line?.width) sized.line = { ...trace.line, width: trace.line.width * theme.scale };
    if (typeof trace.marker?.size === "number")
      sized.marker = { ...trace.marker, size: trace.marker.size * theme.scale };
    if (trace.type !== "surface" || trace.contours.z.show) return sized;
    // A trace that took the place of a surface would inherit its size, and be lit wrongly.
    return [{ type: "surface", visible: false }, asTriangles(sized)];
  });
}
