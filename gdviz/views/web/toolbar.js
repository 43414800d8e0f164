// The few buttons above the views.
import { saveVideo } from "./capture.js";
import { button, element, onChange, setHidden, setText } from "./dom.js";
import { explain } from "./tooltip.js";

export function toolbar(player) {
  const ask = (text, action, title) => button(text, () => player.send({ do: action }), { title });
  const undo = ask("↶ Undo", "undo", "Undo the last change");
  const pin = ask("Pin", "pin");
  const compare = ask(
    "Compare rates",
    "compare_rates",
    "Too small, good, zig-zag, on the edge and diverging, together",
  );
  const details = button("Details", () => player.page.panel.toggle(), { title: "Theory, maps, arithmetic and data" });
  const present = button("Present", () => player.present(!player.state.presenting), {
    title: "Full screen, with large type",
  });
  const video = button("Save a video", async () => {
    video.disabled = true;
    await saveVideo(player).finally(() => (video.disabled = false));
  });
  const notes = button("Notes in a second window", () => player.page.lesson.toggleWindow());
  const items = [
    notes,
    button("Light or dark", () => player.switchTheme()),
    video,
    button("Keys and help", () => player.page.help.showModal()),
  ];
  const menu = element("div.gd-menu", { onclick: () => (more.open = false) }, ...items);
  const more = element("details.gd-more", {}, element("summary", { "aria-label": "More", title: "More" }, "⋯"), menu);
  const node = element("div.gd-tools", {}, undo, pin, compare, details, present, more);

  const explainPin = onChange((explanation) => explain(pin, explanation));
  const show = ({ head, parts, view }) => {
    explainPin(parts.readout.glossary.Pin);
    const noTools = !player.online || !player.offers("tools");
    setHidden(undo, !player.online || !head.undo || (head.lesson && noTools));
    setHidden(notes, !head.lesson);
    setHidden(pin, noTools);
    setHidden(compare, noTools || !parts.slider);
    setHidden(details, !player.online && !head.view.panel);
    details.setAttribute("aria-expanded", Boolean(view.panel));
    setText(present, player.state.presenting ? "Exit" : "Present");
  };
  return { node, show };
}
