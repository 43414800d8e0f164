// The names and colours of the runs in a race.
import { element, iconButton, onChange, setHidden, setText } from "./dom.js";
import { DASHES } from "./paint.js";

// A piece of a run's line, `width` thick and nine times as long, that starts at (x, y).
export function paintSample(pen, { color, dash = "solid" }, x, y, width) {
  Object.assign(pen, { strokeStyle: color, lineWidth: width, lineCap: "butt" });
  pen.setLineDash(DASHES[dash].map((length) => 0.8 * length * width));
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(x + 9 * width, y);
  pen.stroke();
  pen.setLineDash([]);
}

function sample(style) {
  const canvas = element("canvas", { width: 54, height: 12, "aria-hidden": "true" });
  paintSample(canvas.getContext("2d"), style, 0, 6, 6);
  return canvas;
}

// A name that is too long is cut short before its rate, which tells runs apart.
function writeName(node, name, rate) {
  const cut = name.endsWith(rate) ? name.length - rate.length : name.length;
  setText(node.firstChild, name.slice(0, cut));
  setText(node.lastChild, name.slice(cut));
  if (node.title !== name) node.title = name;
}

export function legend(player) {
  const node = element("ul.gd-legend", { "aria-label": "Runs" });
  let names = [];
  const build = onChange((pins) => {
    const { runs } = player.scene();
    const remove = ({ id, label }) =>
      player.online && iconButton("×", `Remove ${label}`, () => player.send({ do: "unpin", id }));
    names = runs.map(() => element("p", {}, element("span.gd-run-name"), element("span.gd-run-rate")));
    const items = runs.map(({ style }, i) => element("li", {}, sample(style), names[i], i > 0 && remove(pins[i - 1])));
    node.replaceChildren(...items);
    setHidden(node, !pins.length);
  });
  const show = ({ head, parts, runs, theme }) => {
    build(head.pins, theme, runs[0].style.color);
    for (const [i, { name, run }] of runs.entries())
      writeName(names[i], i ? name : `live: ${name}`, `${parts.readout.symbols.lr} = ${run.label}`);
  };
  return { node, show };
}
