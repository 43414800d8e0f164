// Puts the views, the controls and the text together, and chooses a layout. styles/layout.css has the grids.
import { cures, formulas, notices, settings, verdict, weights } from "./captions.js";
import { element, mapValues, setHidden } from "./dom.js";
import { addKeys, helpDialog } from "./keys.js";
import { lesson } from "./lesson.js";
import { panel } from "./panel.js";
import { toolbar } from "./toolbar.js";
import { addTooltip } from "./tooltip.js";

// `controls` are the nodes of the footer, and `legend` is the row that names the runs.
export function arrange(player, { controls, legend }) {
  const makers = { lesson, verdict, cures, formulas, toolbar, notices, weights, settings, panel };
  const pieces = mapValues(makers, (make) => make(player));
  const nodes = mapValues(pieces, (piece) => piece.node);
  const views = Object.values(player.views);
  const help = helpDialog();
  const side = element("div.gd-side", {}, pieces.lesson.board, nodes.panel);
  const readout = element("div.gd-readout", {}, nodes.notices, nodes.weights, nodes.settings);
  const grid = element("div.gd-grid", {}, ...views.map((view) => view.node), readout, side);
  const top = element("header.gd-top", {}, nodes.verdict, nodes.cures, nodes.formulas, nodes.toolbar);
  const footer = element("footer.gd-controls", {}, ...controls);
  const root = element("div.gd", {}, nodes.lesson, top, legend, grid, footer, help);
  addTooltip(root, views);
  addKeys(player, document, player.alive.signal);

  // `shown` says which views this scene has. Returns whether the layout is a new one.
  function layOut({ head, view: { panel, enlarged } }, shown) {
    pieces.lesson.follow(head.lesson);
    const changed = root.classList.contains("gd-in-lesson") !== Boolean(head.lesson);
    root.classList.toggle("gd-in-lesson", Boolean(head.lesson));
    root.classList.toggle("gd-secret", Boolean(head.lesson?.secret));
    root.classList.toggle("gd-awaiting", Boolean(head.awaiting));
    for (const control of ["rate", "steps"]) root.classList.toggle(`gd-no-${control}`, !player.offers(control));

    const large = shown[enlarged] ? enlarged : shown.surface ? "surface" : "contour";
    const small = views.map((view) => view.name).filter((name) => shown[name] && name !== large);
    const hasSide = Boolean(panel) || pieces.lesson.onBoard();
    const layout = hasSide ? "side" : large === enlarged ? "one" : small.join("-");
    const editing = Boolean(player.pointerMode);
    const chosen = { layout, large, editing: String(editing) };
    if (!changed && Object.keys(chosen).every((key) => grid.dataset[key] === chosen[key])) return false;
    Object.assign(grid.dataset, chosen);
    setHidden(side, !hasSide);
    for (const view of views) {
      setHidden(view.node, view.name !== large && !layout.includes(view.name));
      view.node.classList.toggle("gd-large", view.name === large);
    }
    return true;
  }

  function show(scene) {
    for (const piece of Object.values(pieces)) piece.show(scene);
  }

  return { root, grid, help, lesson: pieces.lesson, panel: pieces.panel, layOut, show };
}
