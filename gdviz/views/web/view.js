// One of the four views. It holds one pane, or several side by side that share a camera and a clock.
import { element, setHidden } from "./dom.js";
import { Pane } from "./pane.js";

const PANE_ASPECT = 1.3;

// The [left, top, width, height] of each of so many panes, in the rows that make them largest.
export function cells(count, [width, height]) {
  const sizeWith = (columns) => [Math.floor(width / columns), Math.floor(height / Math.ceil(count / columns))];
  const fit = (columns) => Math.min(sizeWith(columns)[0], PANE_ASPECT * sizeWith(columns)[1]);
  const choices = Array.from({ length: count }, (_, i) => i + 1);
  const columns = choices.reduce((best, choice) => (fit(choice) > fit(best) ? choice : best));
  const size = sizeWith(columns);
  return choices.map((_, i) => {
    const row = Math.floor(i / columns);
    const missing = Math.max(0, (row + 1) * columns - count);
    return [Math.round(((i % columns) + missing / 2) * size[0]), row * size[1], ...size];
  });
}

export class View {
  constructor(name, title, Plotly) {
    Object.assign(this, { name, title, Plotly, pictures: [], size: [0, 0], pool: [] });
    this.tools = element("div.gd-view-tools");
    this.node = element("section.gd-view", { "data-view": name, "aria-label": title }, this.tools);
  }

  get visible() {
    return this.pictures.length > 0 && this.size[0] > 40 && this.size[1] > 40;
  }

  get panes() {
    return this.visible ? this.pool.slice(0, this.pictures.length) : [];
  }

  measure() {
    this.size = [this.node.clientWidth, this.node.clientHeight];
  }

  // Spare panes are hidden and kept, since a page gets few WebGL contexts.
  show(pictures, theme, camera) {
    Object.assign(this, { pictures, theme });
    if (!this.visible) return;
    while (this.pool.length < pictures.length) {
      this.pool.push(new Pane(this.Plotly));
      this.tools.before(this.pool.at(-1).node);
    }
    for (const [i, pane] of this.pool.entries()) setHidden(pane.node, i >= pictures.length);
    for (const [i, [left, top, ...size]] of cells(pictures.length, this.size).entries()) {
      const [pane, place] = [this.pool[i], `left:${left}px;top:${top}px;width:${size[0]}px;height:${size[1]}px`];
      if (pane.node.getAttribute("style") !== place) pane.node.setAttribute("style", place);
      pane.show(pictures[i], size, theme, camera.angles, camera.turning);
    }
  }

  // Resolves when Plotly has drawn all that it was asked to.
  drawn() {
    return Promise.all(this.pool.map((pane) => pane.queue));
  }

  destroy() {
    for (const pane of this.pool) pane.purge();
  }
}
