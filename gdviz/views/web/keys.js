// Keyboard and clicker. The keys work wherever the focus is, except where they type or choose something.
import { button, element } from "./dom.js";

const HELP = [
  ["PageDown, PageUp", "Through the lesson"],
  ["Space", "Play or pause"],
  ["← →", "One step back or on"],
  ["Home, End", "First or last step"],
  ["↑ ↓", "Raise or lower the learning rate"],
  ["1 2 3 4", "Enlarge the surface, contour, data or loss"],
  ["I", "Open or close the details"],
  ["[ ]", "Previous or next tab of the details"],
  ["W A S D", "Turn the surface"],
  ["P", "Present, or stop presenting"],
  ["N", "A lesson's notes in a second window"],
  ["T", "Light or dark"],
  ["U", "Undo"],
  ["?", "This help"],
];
const TYPING =
  "textarea, [contenteditable=true], [role=combobox], [role=listbox], [role=dialog] *, input:not([type=range], [type=checkbox], [type=radio], [type=file])";
const CHOOSING =
  "select, summary, [type=checkbox], [type=radio], [role=radio], [role=slider], [role=switch], input[type=range]:not(.gd *), .gd-penalties input";

export function helpDialog() {
  const rows = HELP.map(([keys, action]) => element("tr", {}, element("th", {}, keys), element("td", {}, action)));
  const hint = element("p", {}, "Click the contour or the surface to start there. Drag the surface to turn it.");
  const dialog = element(
    "dialog.gd-help",
    { "aria-label": "Keys" },
    element("table", {}, ...rows),
    hint,
    button("Close", () => dialog.close()),
  );
  return dialog;
}

// Listens in `root`: the page's document, or that of the second window.
export function addKeys(player, root, signal) {
  // The rate of a question is hidden, and changing it unseen would spoil the reveal.
  // An export holds other rates only for the steps that show the slider.
  const mayChangeRate = () => player.offers("rate") || (player.online && player.head.lesson.revealed);
  const nudgeRate = (by) => mayChangeRate() && player.rate.nudge(by);
  const enlarge = (name) => () => player.enlarge(name);
  const actions = {
    PageDown: () => player.page.lesson.turn(1),
    PageUp: () => player.page.lesson.turn(-1),
    " ": () => player.togglePlay(),
    ArrowLeft: (onRate) => (onRate ? nudgeRate(-1) : player.stepBy(-1)),
    ArrowRight: (onRate) => (onRate ? nudgeRate(1) : player.stepBy(1)),
    ArrowUp: () => nudgeRate(1),
    ArrowDown: () => nudgeRate(-1),
    Home: (onRate) => (onRate ? nudgeRate(-Infinity) : player.goTo(0)),
    End: (onRate) => (onRate ? nudgeRate(Infinity) : player.goTo(Infinity)),
    1: enlarge("surface"),
    2: enlarge("contour"),
    3: enlarge("data"),
    4: enlarge("loss"),
    a: () => player.camera.orbit(-0.15, 0),
    d: () => player.camera.orbit(0.15, 0),
    w: () => player.camera.orbit(0, 0.1),
    s: () => player.camera.orbit(0, -0.1),
    i: () => player.page.panel.toggle(),
    "[": () => player.page.panel.nextTab(-1),
    "]": () => player.page.panel.nextTab(1),
    n: () => player.page.lesson.toggleWindow(),
    p: () => player.present(!player.state.presenting),
    t: () => player.switchTheme(),
    u: () => player.send({ do: "undo" }),
    Escape: () => (player.state.enlarged ? player.enlarge(null) : player.present(false)),
    "?": () => (player.page.help.open ? player.page.help.close() : player.page.help.showModal()),
  };
  const actionFor = ({ key, target, ctrlKey, metaKey, altKey }) => {
    if (!player.head || ctrlKey || metaKey || altKey) return null;
    // A list keeps the focus after a choice, but has no use for these keys until it is opened again.
    const closed =
      target.matches?.("[role=combobox][aria-expanded=false]") && /^( |Page|ArrowLeft|ArrowRight)/.test(key);
    if (target.matches?.(TYPING) && !closed) return null;
    if (player.page.help.open && key !== "?") return null;
    if (target.matches?.(CHOOSING) && /^(Arrow| |Home|End)/.test(key)) return null;
    if (target.matches?.(".gd-blocks") && /^Arrow(Up|Down)/.test(key)) return null; // they scroll the details
    return actions[key.length === 1 ? key.toLowerCase() : key];
  };
  const listen = (type, act) => {
    const listener = (event) => {
      const action = actionFor(event);
      if (!action) return;
      event.preventDefault();
      if (act) action(event.target.matches?.(".gd-rate [type=range]"));
    };
    root.addEventListener(type, listener, { signal, capture: true });
  };
  listen("keydown", true);
  listen("keyup", false); // or Space would also press the focused button
}
