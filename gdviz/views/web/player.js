// The player: it holds what Python sent and what the user is doing, and asks its parts to show that.
import { arrange } from "./arrange.js";
import { Camera } from "./camera.js";
import { rateControl, SPEEDS, stepControl } from "./controls.js";
import { clamp, element, mapValues, onRelease } from "./dom.js";
import { legend } from "./legend.js";
import { picturesOf } from "./marks.js";
import { addPointer, lineHandles } from "./pointer.js";
import { Rate } from "./rate.js";
import { sceneOf } from "./scene.js";
import { dot } from "./shapes.js";
import { reducedMotion, themeOf } from "./theme.js";
import { unpack } from "./track.js";
import { View } from "./view.js";
import { viewTools } from "./view-tools.js";

const TITLES = { surface: "the surface", contour: "the contour", data: "the data", loss: "the loss curve" };
const SLOW_PARTS = ["rateGrid", "futureGrid", "cures", "panel", "wide"]; // the picture does not wait for these
const REST_AFTER = 60; // milliseconds of stillness before the page says that it rests
const KEEP_AFTER = 250; // the same, before a key's change is sent
const ASK_AGAIN_AFTER = 15; // milliseconds between looks at whether Python has answered
const REPLAY_SECONDS = 5;

function hasWebGL() {
  const context = element("canvas").getContext("webgl");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return Boolean(context);
}

// A host has `online`, `send(action)`, `waiting` (for an answer) and `dark()`.
export class Player {
  constructor(parent, Plotly, host) {
    Object.assign(this, {
      Plotly,
      host,
      online: host.online,
      bodies: new Map(),
      timers: {},
      alive: new AbortController(),
    });
    this.state = {
      rate: null,
      step: null,
      playing: false,
      speed: null,
      presenting: false,
      draggedPoints: null,
      notice: null,
    };
    this.views = mapValues(TITLES, (title, name) => new View(name, title, Plotly));
    this.camera = new Camera(this);
    this.rate = new Rate(this);
    this.webgl = hasWebGL();
    this.pieces = mapValues({ legend, rateControl, stepControl, viewTools }, (make) => make(this));
    const nodes = mapValues(this.pieces, (piece) => piece.node);
    this.page = arrange(this, { controls: [nodes.rateControl, nodes.stepControl], legend: nodes.legend });
    Object.assign(this, { root: this.page.root, grid: this.page.grid });
    this.root.player = this; // for browser tests
    parent.append(this.root);

    const { signal } = this.alive;
    addPointer(this);
    document.addEventListener("fullscreenchange", () => document.fullscreenElement || this.present(false), { signal });
    this.resizes = new ResizeObserver(() => this.resize());
    for (const node of [this.root, ...Object.values(this.views).map((view) => view.node)]) this.resizes.observe(node);
  }

  destroy() {
    this.alive.abort();
    this.resizes.disconnect();
    for (const view of Object.values(this.views)) view.destroy();
    this.root.remove();
  }

  // Show a message from Python. Returns whether parts are still to come.
  receive({ head, bodies }) {
    for (const [key, body] of Object.entries(bodies)) if (!this.bodies.has(key)) this.bodies.set(key, unpack(body));
    const missing = Object.keys(head.parts).filter((name) => !this.bodies.has(head.parts[name]));
    if (missing.some((name) => !SLOW_PARTS.includes(name))) return true;
    const justRevealed = head.lesson && this.head?.lesson?.beat === head.lesson.beat - 1 && head.lesson.revealed;
    const lessonOpened = this.online && head.lesson?.beat === 0 && head.lesson.title !== this.head?.lesson?.title;
    const first = !this.head;
    if (head.parts.live !== this.head?.parts.live && !this.state.playing && head.view.step === null)
      this.state.following = false;
    this.head = head;
    this.parts = mapValues(head.parts, (key) => this.bodies.get(key));
    if (this.online)
      for (const key of this.bodies.keys()) if (!Object.values(head.parts).includes(key)) this.bodies.delete(key);
    if (first || !this.waiting) this.adopt(head.view);
    const opening = first && !head.lesson && !head.awaiting && head.view.step === null;
    if ((opening || (justRevealed && head.lesson.plays)) && !reducedMotion())
      this.play(0, head.view.step ?? this.length, REPLAY_SECONDS);
    if (opening) this.openingPlayback = this.state.playing;
    this.render();
    if (lessonOpened) this.page.lesson.focus(); // out of the sidebar's list, which would swallow a clicker's keys
    return missing.length > 0;
  }

  // Python's scene is the truth, except for what the user is still changing.
  adopt({ step, camera, panel, enlarged, theme }) {
    Object.assign(this.state, { panel, enlarged, theme });
    if (!this.holding && !this.timers.rate) this.state.rate = null;
    if (!this.holding && !this.timers.step && !this.state.playing) this.state.step = step;
    this.camera.adopt(camera);
  }

  get waiting() {
    return this.host.waiting;
  }

  // The step at which the last run ends.
  get length() {
    const { runs } = this.scene();
    return Math.min(this.head.length, Math.max(...runs.map(({ run }) => run.end)));
  }

  get speed() {
    return this.state.speed ?? SPEEDS.find((speed) => speed >= Math.max(3, this.head.length / 25));
  }

  get pointerMode() {
    const mode = this.head.view.hands;
    return this.online && this.parts.data?.handles[mode === "line" ? "straight" : "editable"] ? mode : null;
  }

  offers(control) {
    return !this.head.lesson || this.head.lesson.controls.includes(control);
  }

  // Drawing

  scene() {
    return sceneOf(this);
  }

  render() {
    if (!this.head || this.alive.signal.aborted) return;
    this.theme = themeOf(this);
    const scene = this.scene();
    const shown = { ...scene.parts, surface: (this.webgl || !scene.parts.contour) && scene.parts.surface };
    // The text and controls decide the views' sizes, so they are updated first. Otherwise Plotly would draw twice.
    const isRearranged = this.page.layOut(scene, shown);
    const { viewTools, ...rows } = this.pieces;
    for (const piece of [this.page, ...Object.values(rows)]) piece.show(scene);
    if (isRearranged || this.measuredFor !== this.head) for (const view of Object.values(this.views)) view.measure();
    this.measuredFor = this.head;

    const pictures = picturesOf(scene);
    if (pictures.data.length) this.addEditing(pictures.data[0], scene);
    for (const view of Object.values(this.views))
      view.show(shown[view.name] ? pictures[view.name] : [], this.theme, this.camera);
    viewTools.show(scene);
    this.root.dataset.state = "moving";
    this.restSoon();
  }

  // The handles of the line or the dragged point, and a note on how to use them.
  addEditing(picture, scene) {
    this.handles = this.pointerMode === "line" ? lineHandles(scene, picture.marks) : [];
    const style = { size: 20, color: this.theme.live, edge: this.theme.paper };
    for (const point of this.state.draggedPoints ?? this.handles) picture.marks.push(dot(point, style));
    picture.figure = this.heldStill(picture.figure);
    if (scene.view.hands && !this.online) picture.note = "Dragging here needs the dashboard";
    if (this.pointerMode === "points") picture.note = "Click to add or delete; drag to move";
  }

  // While a point is dragged, new data keeps the old axes, which would otherwise run away under the pointer.
  heldStill(figure) {
    if (!this.state.draggedPoints) this.held = { source: figure, figure };
    else if (this.held.source !== figure)
      this.held = { source: figure, figure: { ...figure, layout: this.held.figure.layout } };
    return this.held.figure;
  }

  update(changes = {}) {
    Object.assign(this.state, changes);
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.render();
    });
  }

  resize() {
    this.size = [this.root.clientWidth, this.root.clientHeight];
    for (const view of Object.values(this.views)) view.measure();
    this.update();
  }

  later(name, milliseconds, act) {
    clearTimeout(this.timers[name]);
    this.timers[name] = setTimeout(() => {
      this.timers[name] = null;
      if (!this.alive.signal.aborted) act();
    }, milliseconds);
  }

  cancel(name) {
    clearTimeout(this.timers[name]);
    this.timers[name] = null;
  }

  // During a drag, Python gets one position at a time, and always the latest.
  whenAnswered(act) {
    this.cancel("drag");
    if (this.waiting) this.later("drag", ASK_AGAIN_AFTER, () => this.whenAnswered(act));
    else act();
  }

  whenStill(name, act) {
    this.later(name, KEEP_AFTER, act);
  }

  sendSoon(name, changes) {
    this.whenStill(name, () => this.send({ do: "change", view: changes() }));
  }

  restSoon() {
    this.later("rest", REST_AFTER, async () => {
      if (this.holding || this.state.playing || this.state.draggedPoints) return;
      await Promise.all(Object.values(this.views).map((view) => view.drawn()));
      if (this.frame || Object.values(this.timers).some(Boolean)) this.restSoon();
      else this.root.dataset.state = "resting";
    });
  }

  // Actions

  send(action) {
    this.host.send(action);
  }

  tell(text) {
    this.update({ notice: text && { id: Symbol(), text } });
  }

  setView(view) {
    this.send({ do: "change", view });
    this.update(Object.fromEntries(Object.entries(view).filter(([key]) => key in this.state)));
  }

  hold() {
    this.holding = true;
    onRelease(() => {
      this.holding = false;
      this.update();
    });
  }

  goTo(step) {
    const kept = step >= this.length ? null : Math.max(0, step);
    this.update({ step: kept, playing: false, following: true });
    if (kept !== this.head.view.step || this.waiting || this.timers.step) this.sendSoon("step", () => ({ step: kept }));
  }

  stepBy(by) {
    this.goTo(Math.floor(Math.min(this.state.step ?? Infinity, this.length)) + by);
  }

  togglePlay() {
    if (this.state.playing) return this.stepBy(0);
    this.play((this.state.step ?? Infinity) >= this.length ? 0 : this.state.step, Infinity);
  }

  // With `seconds`, it starts slowly and gathers pace to finish in about that time.
  play(from, until, seconds) {
    const playing = Symbol();
    Object.assign(this.state, { playing, step: from, following: true });
    let [position, before] = [from, performance.now()];
    const tick = (now) => {
      if (this.state.playing !== playing || this.alive.signal.aborted) return;
      const last = Math.min(until, this.length); // the run may change while it plays
      const speed = seconds ? ((position + 3) * Math.log(1 + last / 3)) / Math.min(seconds, last || 1) : this.speed;
      position += (speed * clamp(now - before, 0, 100)) / 1000;
      before = now;
      if (position >= last) return this.goTo(last);
      this.state.step = reducedMotion() ? Math.floor(position) : position;
      if (!this.frame) this.render();
      requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
  }

  turnPage(by) {
    if (!this.head.lesson) return;
    for (const name of ["step", "rate"]) this.cancel(name);
    Object.assign(this.state, { playing: false, notice: null, following: false });
    this.send({ do: "turn_page", by });
  }

  enlarge(name) {
    this.setView({ enlarged: this.state.enlarged === name ? null : name });
  }

  switchTheme() {
    this.setView({ theme: this.theme.name === "dark" ? "light" : "dark" });
  }

  present(presenting) {
    if (presenting === this.state.presenting) return;
    document.body.classList.toggle("gd-presenting", presenting);
    // A frame may forbid full screen; the large type works without it.
    if (presenting) document.documentElement.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement) document.exitFullscreen();
    this.update({ presenting });
  }
}
