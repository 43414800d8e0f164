// One picture. Plotly draws its scenery once; the marks move on a canvas over it, and their shadows on one under it.
import { zoomedTicks } from "./axes.js";
import { element, setText } from "./dom.js";
import { Layer, lookAlike } from "./layer.js";
import { CONFIG, flatGeometry, tracesOf } from "./layout.js";
import { spatialGeometry } from "./projection.js";
import { sceneryOf } from "./scenery.js";
import { byLayer } from "./shapes.js";

const SCENE_TOLERANCE = 0.002; // under a pixel, since a 3-D view is 2 units high

const same = (a, b) => Boolean(b) && a.every((input, i) => input === b[i]);

// One of several small pictures gives all its room to the surface.
function withoutFloor(figure) {
  const { hull, floor } = figure.shape;
  return { ...figure, shape: { ...figure.shape, hull: hull.filter(([, , z]) => z > floor), axes: null } };
}

// A note wraps, and the picture starts below it and the title.
export function geometryOf({ figure, title, compact, note = figure.layout.meta?.note }, size, theme, camera) {
  const letters = note?.length ?? 0;
  const lines = Math.min(2, Math.ceil((letters * 0.42 * theme.fontSize) / (size[0] - 1.4 * theme.fontSize)));
  const top = theme.fontSize * (title ? 1.6 : 1.1 * lines + 0.2);
  if (!figure.shape) return flatGeometry(figure, size, theme, top);
  return spatialGeometry(compact ? withoutFloor(figure) : figure, size, theme, top, camera);
}

export class Pane {
  constructor(Plotly) {
    Object.assign(this, { Plotly, under: new Layer("gd-shadows", true), over: new Layer("gd-marks") });
    this.plot = element("div.gd-plot");
    this.title = element("p.gd-pane-title");
    this.note = element("p.gd-note");
    this.zoom = element("p.gd-zoomed");
    const layers = [this.under.canvas, this.plot, this.over.canvas];
    this.node = element("div.gd-pane", {}, ...layers, this.title, this.note, this.zoom);
    this.node.pane = this; // for browser tests
    this.queue = Promise.resolve();
    // Plotly never recovers a lost context, so start again with a new one. The event does not bubble.
    this.node.addEventListener("webglcontextlost", () => this.restart(), true);
  }

  get is3d() {
    return Boolean(this.picture.figure.shape);
  }

  // A picture has a `figure` and `marks`, and may have a `title` with its `color`.
  show(picture, size, theme, camera, turning) {
    const { figure, marks, title, color } = picture;
    const inputs = [figure, Boolean(title), picture.compact, picture.note, ...size, theme, figure.shape && camera];
    if (!same(inputs, this.inputs)) {
      this.geometry = geometryOf(picture, size, theme, camera);
      this.node.classList.toggle("gd-3d", Boolean(figure.shape));
      if (turning && figure.shape) this.turn();
    }
    if (!same(inputs, this.inputs) || picture.staleTicks !== this.picture.staleTicks) {
      this.scenery = sceneryOf(picture, this.geometry, theme);
      this.node.classList.toggle("gd-stale-ticks", Boolean(picture.staleTicks));
    }
    Object.assign(this, { picture, theme, inputs });
    setText(this.zoom, picture.zoom ?? "");
    setText(this.title, title ?? "");
    if (title) this.title.style.color = color ?? "";
    setText(this.note, title ? "" : (picture.note ?? figure.layout.meta?.note ?? ""));
    const [shadows, others] = byLayer(marks);
    if (this.is3d) this.under.draw(this.scenery.under, shadows, this.geometry, theme);
    this.over.draw(this.scenery.over, [...others, ...zoomedTicks(picture, this.geometry)], this.geometry, theme);
    if (!turning) this.replot();
  }

  // Every public call that changes the scale also rebuilds the mesh, which is too slow for a drag.
  turn() {
    this.inPlotly = null;
    this.plot._fullLayout?.scene?._scene?.setViewport(this.geometry.layout.scene);
  }

  replot() {
    const { geometry, picture, theme } = this;
    if (this.plotted === geometry) return;
    this.plotted = geometry;
    this.queue = this.queue.then(async () => {
      if (this.plotted !== geometry || !this.node.isConnected) return;
      // A new start or a new y often leaves a bowl as it was, with other numbers on its axes.
      const wanted = picture.figure.shape && [theme.key, picture.figure.data, geometry.layout];
      if (wanted && lookAlike(wanted, this.inPlotly, SCENE_TOLERANCE)) return;
      this.inPlotly = wanted;
      const config = { ...CONFIG, plotGlPixelRatio: window.devicePixelRatio };
      await this.Plotly.react(this.plot, tracesOf(picture.figure, theme), structuredClone(geometry.layout), config);
    });
  }

  // The old plot is not purged, since Plotly keeps asking it whether its context is back.
  restart() {
    const lost = this.plot;
    Object.assign(this, { plot: element("div.gd-plot"), plotted: null, inPlotly: null });
    lost.replaceWith(this.plot);
    this.replot();
  }

  purge() {
    this.queue = this.queue.finally(() => this.Plotly.purge(this.plot));
  }

  // Where a pointer event is, in pixels of this pane.
  pixelOf(event) {
    const { left, top } = this.node.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  // The same in the figure's own units; nothing if it misses the plot.
  placeOf(event) {
    const [[x, y], [left, top, width, height]] = [this.pixelOf(event), this.geometry.box];
    const inside = x >= left && x <= left + width && y >= top && y <= top + height;
    return inside ? this.geometry.unproject(x, y) : undefined;
  }
}
