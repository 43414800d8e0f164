// A stand-in for a canvas context that writes SVG, so that the same code paints both. It has only the calls in use.
const NAMESPACE = "http://www.w3.org/2000/svg";
const STATE = {
  fillStyle: "#000",
  strokeStyle: "#000",
  globalAlpha: 1,
  lineWidth: 1,
  lineCap: "butt",
  lineJoin: "miter",
  font: "10px sans-serif",
  textAlign: "start",
  dashes: [],
};
const ANCHORS = { center: "middle", right: "end", end: "end" };

const short = (...numbers) => numbers.map((number) => Math.round(100 * number) / 100).join(" ");
const finite = (...numbers) => numbers.every(Number.isFinite); // a canvas skips the others too

export class SvgPen {
  constructor() {
    Object.assign(this, STATE, { stack: [], path: "", ids: 0 });
    this.root = this.group = document.createElementNS(NAMESPACE, "svg");
    this.ruler = document.createElement("canvas").getContext("2d");
  }

  add(tag, attributes, parent = this.group) {
    const node = parent.appendChild(document.createElementNS(NAMESPACE, tag));
    for (const [name, value] of Object.entries(attributes)) if (value != null) node.setAttribute(name, value);
    return node;
  }

  save() {
    this.stack.push(Object.fromEntries([...Object.keys(STATE), "group"].map((key) => [key, this[key]])));
  }

  restore() {
    Object.assign(this, this.stack.pop());
  }

  translate(x, y) {
    this.group = this.add("g", { transform: `translate(${short(x, y)})` });
  }

  clip() {
    const id = `marks-${this.ids++}`;
    this.add("path", { d: this.path }, this.add("clipPath", { id }));
    this.group = this.add("g", { "clip-path": `url(#${id})` });
  }

  // Paths

  beginPath() {
    this.path = "";
  }

  closePath() {
    if (this.path) this.path += "Z";
  }

  moveTo(x, y) {
    if (finite(x, y)) this.path += `M${short(x, y)}`;
  }

  lineTo(x, y) {
    if (finite(x, y)) this.path += `${this.path ? "L" : "M"}${short(x, y)}`;
  }

  // Whole circles only.
  arc(x, y, r) {
    if (finite(x, y)) this.path += `M${short(x + r, y)}a${short(r, r, 0, 1, 1, -2 * r, 0, r, r, 0, 1, 1, 2 * r, 0)}Z`;
  }

  rect(x, y, width, height) {
    if (finite(x, y)) this.path += `M${short(x, y)}h${short(width)}v${short(height)}h${short(-width)}Z`;
  }

  roundRect(x, y, width, height) {
    this.rect(x, y, width, height);
  }

  setLineDash(dashes) {
    this.dashes = dashes;
  }

  get filling() {
    return { fill: this.fillStyle.address ?? this.fillStyle, opacity: this.globalAlpha };
  }

  get outline() {
    return {
      fill: "none",
      stroke: this.strokeStyle,
      opacity: this.globalAlpha,
      "stroke-width": short(this.lineWidth),
      "stroke-linecap": this.lineCap,
      "stroke-linejoin": this.lineJoin,
      "stroke-dasharray": short(...this.dashes) || null,
    };
  }

  fill() {
    if (this.path) this.add("path", { d: this.path, ...this.filling });
  }

  stroke() {
    if (this.path) this.add("path", { d: this.path, ...this.outline });
  }

  fillRect(x, y, width, height) {
    if (finite(x, y)) this.add("rect", { x: short(x), y: short(y), width, height, ...this.filling });
  }

  createRadialGradient(fx, fy, _innerRadius, cx, cy, r) {
    const id = `marks-${this.ids++}`;
    const gradient = this.add("radialGradient", { id, fx, fy, cx, cy, r, gradientUnits: "userSpaceOnUse" });
    const addColorStop = (offset, rgba) => {
      const [red, green, blue, alpha] = rgba.match(/[\d.]+/g);
      this.add("stop", { offset, "stop-color": `rgb(${red},${green},${blue})`, "stop-opacity": alpha }, gradient);
    };
    return { address: `url(#${id})`, addColorStop };
  }

  // Text, which is always centred on its y. Slide programs know neither the font shorthand nor baselines.

  measureText(text) {
    this.ruler.font = this.font;
    return this.ruler.measureText(text);
  }

  text(text, x, y, paint) {
    const [, weight, size, family] = this.font.match(/^(?:(\w+) )?([\d.]+)px (.+)$/);
    const font = { "font-weight": weight, "font-size": size, "font-family": family };
    const place = { x: short(x), y: short(y + 0.33 * size), "text-anchor": ANCHORS[this.textAlign] };
    this.add("text", { ...place, ...font, ...paint }).textContent = text;
  }

  fillText(text, x, y) {
    this.text(text, x, y, this.filling);
  }

  strokeText(text, x, y) {
    this.text(text, x, y, this.outline);
  }

  // Plotly's SVG of a flat figure, kept as vectors.
  drawImage(image) {
    const source = decodeURIComponent(image.src.slice(image.src.indexOf(",") + 1));
    const { documentElement } = new DOMParser().parseFromString(source, "image/svg+xml");
    this.add("g", {}).append(...documentElement.childNodes);
  }

  toBlob([width, height]) {
    for (const [name, value] of Object.entries({ width, height, viewBox: short(0, 0, width, height) }))
      this.root.setAttribute(name, value);
    return new Blob([new XMLSerializer().serializeToString(this.root)], { type: "image/svg+xml" });
  }
}
