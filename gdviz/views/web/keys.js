// Keyboard and clicker. The keys work wherever the focus is, except where they type or choose something.
import { button, element } from "./dom.js";

const HELP = [
  ["PageDown, PageUp", "Through the lesson"],
  ["Space", "Play or pause"],
  ["← →", "One step back or on"],
  ["Home, End", "First or last step"],
  ["↑ ↓", "Raise or lower the learning rate"],
  ["1 2 3 4", "Enlarge the surface, contour, data or loss"],
  ["W A S D", "Turn the surface"],
  ["P", "Present, or stop presenting"],
  ["T", "Light or dark"],
  ["U", "Undo"],
  ["?", "This help"],
];
const TYPING =
  "textarea, [contenteditable=true], [role=combobox], [role=listbox], [role=dialog] *, input:not([type=range], [type=checkbox], [type=radio], [type=file])";
const CHOOSING =
  "select, summary, [type=checkbox], [type=radio], [role=radio], [role=slider], [role=switch], input[type=range]:not(.gd *)";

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

export function addKeys(player, signal) {
  const enlarge = (name) => () => player.enlarge(name);
  const actions = {
    PageDown: () => player.turnPage(1),
    PageUp: () => player.turnPage(-1),
    " ": () => player.togglePlay(),
    ArrowLeft: (onRate) => (onRate ? player.nudgeRate(-1) : player.stepBy(-1)),
    ArrowRight: (onRate) => (onRate ? player.nudgeRate(1) : player.stepBy(1)),
    ArrowUp: () => player.nudgeRate(1),
    ArrowDown: () => player.nudgeRate(-1),
    Home: (onRate) => (onRate ? player.nudgeRate(-Infinity) : player.goTo(0)),
    End: (onRate) => (onRate ? player.nudgeRate(Infinity) : player.goTo(Infinity)),
    1: enlarge("surface"),
    2: enlarge("contour"),
    3: enlarge("data"),
    4: enlarge("loss"),
    a: () => player.camera.orbit(-0.15, 0),
    d: () => player.camera.orbit(0.15, 0),
    w: () => player.camera.orbit(0, 0.1),
    s: () => player.camera.orbit(0, -0.1),
    p: () => player.present(!player.state.presenting),
    t: () => player.switchTheme(),
    u: () => player.send({ do: "undo" }),
    Escape: () => (player.state.enlarged ? player.enlarge(null) : player.present(false)),
    "?": () => (player.help.open ? player.help.close() : player.help.showModal()),
  };
  const actionFor = ({ key, target, ctrlKey, metaKey, altKey }) => {
    if (!player.head || ctrlKey || metaKey || altKey) return null;
    // A list keeps the focus after a choice, but has no use for these keys until it is opened again.
    const closed =
      target.matches?.("[role=combobox][aria-expanded=false]") && /^( |Page|ArrowLeft|ArrowRight)/.test(key);
    if (target.matches?.(TYPING) && !closed) return null;
    if (player.help.open && key !== "?") return null;
    if (target.matches?.(CHOOSING) && /^(Arrow| |Home|End)/.test(key)) return null;
    return actions[key.length === 1 ? key.toLowerCase() : key];
  };
  const listen = (type, act) => {
    const listener = (event) => {
      const action = actionFor(event);
      if (!action) return;
      event.preventDefault();
      if (act) action(event.target === player.rateRange);
    };
    document.addEventListener(type, listener, { signal, capture: true });
  };
  listen("keydown", true);
  listen("keyup", false); // or Space would also press the focused button
}
