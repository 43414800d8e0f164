// The buttons in the corner of each view.
import { savePicture } from "./capture.js";
import { button, element, iconButton, setHidden, setText } from "./dom.js";

export function viewTools(player) {
  const { surface, data } = player.views;
  for (const view of Object.values(player.views)) {
    const save = () => savePicture(view, view.figure.layout.meta?.note ?? "");
    view.tools.append(
      iconButton("↓", `Save ${view.title} as PNG`, save),
      iconButton("⤢", `Enlarge ${view.title}`, () => player.enlarge(view.name)),
    );
  }
  const toggle = (text, mode) =>
    button(text, () => player.setView({ hands: player.pointerMode === mode ? null : mode }));
  const [points, line] = [toggle("Points", "points"), toggle("Line", "line")];
  points.title = "Add, drag and delete points";
  line.title = "Drag the starting line";
  data.tools.prepend(points, line);
  const zoomOut = button("Zoom out", () => player.send({ do: "follow" }));
  const zoomBack = button("Reset zoom", () => player.setView({ zoom: 1 }));
  surface.node.append(element("div.gd-zoom", {}, zoomOut, zoomBack));

  const show = ({ run, view, parts }) => {
    setHidden(zoomOut, !player.online || run.leaves === null || run.leaves > run.step);
    setHidden(zoomBack, !player.online || view.zoom === 1);
    setHidden(points, !player.online || !parts.data?.handles.editable);
    setHidden(line, !player.online || !parts.data?.handles.straight);
    points.setAttribute("aria-pressed", player.pointerMode === "points");
    line.setAttribute("aria-pressed", player.pointerMode === "line");
    data.node.dataset.pointer = player.pointerMode ?? "";
    if (player.pointerMode === "points") setText(data.note, "Click to add or delete; drag to move");
    if (view.hands && !player.online) setText(data.note, "Dragging here needs the dashboard");
  };
  return { show };
}
