// The buttons in the corner of each view.
import { figureOf, saveFigure } from "./capture.js";
import { button, element, iconButton, setHidden, setText } from "./dom.js";

export function viewTools(player) {
  const { surface, data, loss } = player.views;
  const asSvg = {};
  for (const view of Object.values(player.views)) {
    view.node.figure = (format) => figureOf(player, view.name, format); // for `gdviz run --figure`
    asSvg[view.name] = button("SVG", () => saveFigure(player, view.name, "svg"), {
      "aria-label": `Save ${view.title} as SVG`,
    });
    view.tools.append(
      asSvg[view.name],
      iconButton("↓", `Save ${view.title} as PNG`, () => saveFigure(player, view.name, "png")),
      iconButton("⤢", `Enlarge ${view.title}`, () => player.enlarge(view.name)),
    );
  }
  const toggle = (text, mode, title) =>
    button(text, () => player.setView({ hands: player.pointerMode === mode ? null : mode }), { title });
  const points = toggle("Points", "points", "Add, drag and delete points");
  const line = toggle("Line", "line", "Drag the starting line");
  data.tools.prepend(points, line);
  const plain = button("", () => player.setView({ plain_loss: !player.head.view.plain_loss }), {
    title: "Show the loss itself, on a linear axis",
  });
  loss.tools.prepend(plain);
  const turnBack = iconButton("⟲", "Reset the camera", () => player.camera.reset());
  surface.tools.prepend(turnBack);
  const zoomOut = button("Zoom out", () => player.send({ do: "follow" }));
  const zoomBack = button("Reset zoom", () => player.setView({ zoom: 1 }));
  surface.node.append(element("div.gd-zoom", {}, zoomOut, zoomBack));

  const show = ({ run, view, parts, head, unrevealed }) => {
    const isZoomed = surface.pictures.some((picture) => picture.zoom);
    setHidden(zoomOut, !player.online || !run.hasLeft || isZoomed || unrevealed || head.panes.length > 1);
    setHidden(zoomBack, !player.online || view.zoom === 1);
    setHidden(asSvg.surface, parts.surface?.shape);
    setHidden(turnBack, !player.camera.angles);
    setHidden(points, !player.online || !parts.data?.handles.editable);
    setHidden(line, !player.online || !parts.data?.handles.straight);
    setHidden(plain, !player.online);
    setText(plain, `Plain ${parts.readout.symbols.E}`);
    plain.setAttribute("aria-pressed", view.plain_loss);
    points.setAttribute("aria-pressed", player.pointerMode === "points");
    line.setAttribute("aria-pressed", player.pointerMode === "line");
    data.node.dataset.pointer = player.pointerMode ?? "";
  };
  return { show };
}
