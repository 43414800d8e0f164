// One view: Plotly draws the scenery, and a canvas over it draws the marks while they move.
import { element, setText } from "./dom.js";
import { CONFIG, layOut, scenery, traces } from "./layout.js";
import { overlay, paint } from "./paint.js";

export class View {
  constructor(name, title, Plotly) {
    Object.assign(this, { name, title, Plotly, marks: [], figure: null, camera: null });
    this.plot = element("div.gd-plot");
    this.backdrop = element("canvas.gd-backdrop", { "aria-hidden": "true" });
    this.canvas = element("canvas.gd-marks", { "aria-hidden": "true" });
    this.note = element("p.gd-note");
    this.tools = element("div.gd-view-tools");
    this.node = element(
      "section.gd-view",
      { "data-view": name, "aria-label": title },
      this.plot,
      this.backdrop,
      this.canvas,
      this.note,
      this.tools,
    );
    this.size = [0, 0];
    this.plotted = []; // what Plotly last drew
    this.queue = Promise.resolve();
    // A still picture cannot turn, so Plotly takes over again before the pointer can reach the camera.
    for (const type of ["pointermove", "pointerdown", "wheel"])
      this.node.addEventListener(type, () => this.is3d && this.covered && this.replot(null), {
        capture: true,
        passive: true,
      });
  }

  get is3d() {
    return Boolean(this.figure?.layout.scene);
  }

  get visible() {
    return Boolean(this.figure) && this.size[0] > 40 && this.size[1] > 40;
  }

  measure() {
    this.size = [this.node.clientWidth, this.node.clientHeight];
  }

  get canCover() {
    return this.bare === this.geometry;
  }

  get covered() {
    return this.node.classList.contains("gd-covered");
  }

  // Draw the marks on the canvas, over the bare scenery. Covering Plotly's old marks is far quicker than removing them.
  move(figure, marks, theme) {
    Object.assign(this, { figure, marks, theme, resting: false });
    if (!this.visible) return;
    setText(this.note, figure.layout.meta?.note ?? "");
    this.draw();
    if (this.canCover && this.plotted.at(-1) && !this.held) this.node.classList.add("gd-covered");
    else this.replot(null);
  }

  // Hand the marks over to Plotly.
  async rest() {
    if (!this.visible || this.resting || this.held) return;
    const marks = this.marks;
    if (this.turning) {
      Object.assign(this, { turning: false, plotted: [] });
      await this.replot(null);
    }
    await this.replot(marks);
    if (marks !== this.marks) return;
    this.resting = true;
    this.draw();
  }

  turnTo(camera) {
    this.camera = camera;
    this.laidOut = null;
    this.turning = true; // Plotly's camera lags by a few frames, so the still waits until the view rests
  }

  get geometry() {
    const inputs = [this.figure, this.theme, ...this.size];
    if (!this.laidOut?.inputs.every((input, i) => input === inputs[i])) {
      this.laidOut = { inputs, ...layOut(this.figure, ...this.size, this.theme, this.camera) };
    }
    return this.laidOut;
  }

  draw() {
    const ratio = window.devicePixelRatio;
    const [width, height] = this.size.map((length) => Math.round(length * ratio));
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    const pen = this.canvas.getContext("2d");
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.clearRect(0, 0, ...this.size);
    paint(pen, this.resting ? overlay(this.marks, this.is3d) : this.marks, this.geometry, this.theme);
  }

  // Plotly is slow, so it is asked only when its picture would differ, and never under a pointer that turns the camera.
  replot(marks) {
    const wanted = [this.figure, this.theme, ...this.size, marks];
    if (this.held || wanted.every((input, i) => input === this.plotted[i])) return this.queue;
    this.plotted = wanted;
    this.queue = this.queue.then(async () => {
      if (this.plotted !== wanted || !this.node.isConnected) return;
      const data = [...scenery(this.figure, this.theme), ...traces(marks ?? [], this.is3d, this.theme)];
      const { geometry } = this;
      await this.Plotly.react(this.plot, data, structuredClone(geometry.layout), CONFIG);
      this.node.classList.toggle("gd-covered", Boolean(marks) && marks !== this.marks && this.canCover);
      if (!this.listening) this.onPlot?.(this.plot);
      this.listening = true;
      if (!marks && !this.turning) this.keepScenery(geometry);
    });
    return this.queue;
  }

  // A flat view's marks can be hidden by style; a 3-D one needs a still of the scenery to cover them.
  // WebGL can be read only just after it has drawn.
  keepScenery(geometry) {
    this.bare = geometry;
    const drawn = this.is3d && this.plot.querySelector("canvas");
    Object.assign(this.backdrop, { width: drawn?.width ?? 0, height: drawn?.height ?? 0, hidden: !drawn });
    if (drawn) this.backdrop.getContext("2d").drawImage(drawn, 0, 0);
  }

  // Where a pointer event is, in the figure's own units.
  pointed(event) {
    const { left, top } = this.node.getBoundingClientRect();
    const pixel = [event.clientX - left, event.clientY - top];
    const [x, y, width, height] = this.geometry.box;
    const inside = pixel[0] >= x && pixel[0] <= x + width && pixel[1] >= y && pixel[1] <= y + height;
    return { pixel, inside, at: this.geometry.unproject?.(...pixel) };
  }
}
