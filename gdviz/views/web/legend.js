// The names and colours of the runs in a race.
import { element, iconButton, onChange, setHidden, setText } from "./dom.js";
import { DASHES } from "./paint.js";

function sample(color, dash) {
  const canvas = element("canvas", { width: 56, height: 12, "aria-hidden": "true" });
  const pen = Object.assign(canvas.getContext("2d"), { strokeStyle: color, lineWidth: 5 });
  pen.setLineDash(DASHES[dash].map((length) => length * 4));
  pen.stroke(new Path2D("M3 6H53"));
  return canvas;
}

export function legend(player) {
  const node = element("ul.gd-legend", { "aria-label": "Runs" });
  const live = element("span");
  const build = onChange((pins, theme) => {
    const remove = (pin) =>
      player.online && iconButton("×", `Remove ${pin.label}`, () => player.send({ do: "unpin", id: pin.id }));
    const items = pins.map((pin) =>
      element("li", {}, sample(pin.color, pin.dash), element("span", {}, pin.label), remove(pin)),
    );
    node.replaceChildren(element("li", {}, sample(theme.live, "solid"), live), ...items);
    setHidden(node, !pins.length);
  });
  const show = ({ head, parts, run, theme }) => {
    build(head.pins, theme);
    setText(live, [head.live, parts.slider && `${parts.readout.symbols.lr} = ${run.label}`].filter(Boolean).join(" "));
  };
  return { node, show };
}
