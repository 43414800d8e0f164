// The few buttons above the views, and those in each view's corner.
import { savePicture, saveVideo } from "./capture.js";
import { button, element, iconButton, setHidden, setText } from "./dom.js";

export function toolbar(player) {
  const ask = (text, action, title) => button(text, () => player.send({ do: action }), { title });
  const undo = ask("↶ Undo", "undo", "Undo the last change");
  const pin = ask("Pin", "pin", "Keep this run on the stage, to race it against others");
  const compare = ask(
    "Compare rates",
    "compare_rates",
    "Too small, good, zig-zag, on the edge and diverging, together",
  );
  const details = button(
    "Details",
    () => player.setView({ panel: player.state.panel ? null : (player.head.view.panel ?? "theory") }),
    { title: "Theory, maps, arithmetic and data" },
  );
  const present = button("Present", () => player.present(!player.state.presenting), {
    title: "Full screen, with large type",
  });
  const video = button("Save a video", async () => {
    video.disabled = true;
    player.tell("Recording the playback…");
    await saveVideo(player).finally(() => (video.disabled = false));
    player.tell(null);
  });
  const items = [
    button("Light or dark", () => player.switchTheme()),
    video,
    button("Keys and help", () => player.help.showModal()),
  ];
  const menu = element("div.gd-menu", { onclick: () => (more.open = false) }, ...items);
  const more = element("details.gd-more", {}, element("summary", { "aria-label": "More", title: "More" }, "⋯"), menu);
  const node = element("div.gd-tools", {}, undo, pin, compare, details, present, more);

  const show = ({ head, parts, view }) => {
    const spare = !player.online || !player.offers("tools");
    setHidden(undo, !player.online || !head.undo || (head.lesson && spare));
    setHidden(pin, spare);
    setHidden(compare, spare || !parts.slider);
    setHidden(details, !player.online && !head.view.panel);
    details.setAttribute("aria-expanded", Boolean(view.panel));
    setText(present, player.state.presenting ? "Exit" : "Present");
  };
  return { node, show };
}

export function viewTools(player) {
  const { surface, data } = player.views;
  for (const view of Object.values(player.views)) {
    const save = () => savePicture(view, view.figure.layout.meta?.note ?? "");
    view.tools.append(
      iconButton("↓", `Save ${view.title} as PNG`, save),
      iconButton("⤢", `Enlarge ${view.title}`, () => player.enlarge(view.name)),
    );
  }
  const toggle = (text, hands) => button(text, () => player.setView({ hands: player.hands === hands ? null : hands }));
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
    points.setAttribute("aria-pressed", player.hands === "points");
    line.setAttribute("aria-pressed", player.hands === "line");
    data.node.dataset.hands = player.hands ?? "";
    if (player.hands === "points") setText(data.note, "Click to add or delete; drag to move");
    if (view.hands && !player.online) setText(data.note, "Dragging here needs the dashboard");
  };
  return { show };
}
