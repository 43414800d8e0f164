// The tabbed panel. Python describes each tab as a list of blocks.
import { button, element, iconButton, onChange, setHidden, typeset } from "./dom.js";
import { CONFIG, themed } from "./layout.js";
import { pickedRun } from "./pointer.js";
import { explain } from "./tooltip.js";

export function panel(player) {
  const tabs = element("div.gd-tabs", { role: "tablist" });
  const body = element("div.gd-blocks", { role: "tabpanel", tabindex: 0 });
  const close = iconButton("×", "Close the details", () => player.setView({ panel: null }));
  const node = element(
    "section.gd-panel",
    { "aria-label": "Details" },
    element("div.gd-tab-row", {}, tabs, close),
    body,
  );
  let plots = [];
  let turnPages = [];
  let last = null; // the tab that was open last

  // A cell is text or a button.
  const row = (tag, cells) =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, typeof cell === "string" ? cell : render(cell))));
  const renderers = {
    heading: ({ text }) => element("h3", {}, text),
    text: ({ text }) => element("p", {}, text),
    equation: ({ words }) => element("p.gd-equation", {}, ...typeset(words)),
    table({ head, rows, total }) {
      const lines = [row("th", head), ...rows.map((cells) => row("td", cells))];
      return element("div.gd-scroll", {}, element(total ? "table.gd-total" : "table", {}, ...lines));
    },
    button: ({ label, action }) => player.online && button(label, () => player.send(action)),
    field({ label, setting, value }) {
      const input = element("input", {
        type: "text",
        value,
        onchange: () => player.setView({ [setting]: input.value }),
      });
      return element("label", {}, label, " ", player.online ? input : `${value} (another x needs the dashboard)`);
    },
    figure({ figure, pick }) {
      plots.push({ node: element("div.gd-figure"), figure, pick });
      return plots.at(-1).node;
    },
    steps({ pages }) {
      const page = element("div");
      const excuse = player.online ? "Pause to work out this step." : "This file holds no arithmetic for this step.";
      const missing = [{ type: "text", text: excuse }];
      turnPages.push(onChange((step) => page.replaceChildren(...(pages[step] ?? missing).map(render))));
      return page;
    },
  };
  const render = (block) => renderers[block.type](block) || "";

  async function draw({ node, figure, pick }, theme) {
    const layout = {
      ...themed(figure.layout, theme),
      margin: { l: 10, r: 10, t: 10, b: 10 },
      width: node.clientWidth,
      height: node.clientHeight,
    };
    for (const axis of [layout.xaxis, layout.yaxis]) axis.automargin = true;
    await player.Plotly.newPlot(node, structuredClone(figure.data), layout, CONFIG);
    if (!pick || !player.online) return;
    node.on("plotly_click", ({ points, event }) => {
      const run = points.map(pickedRun).find(Boolean);
      if (run && !event.button) player.send({ do: pick, run });
    });
  }

  const showTabs = onChange((open, names) => {
    const tab = ([name, title]) => {
      const node = button(title, () => player.setView({ panel: name }), {
        role: "tab",
        "aria-selected": name === open,
      });
      return explain(node, player.parts.readout.glossary[title.toLowerCase()]);
    };
    const focused = tabs.contains(document.activeElement);
    tabs.replaceChildren(
      ...JSON.parse(names)
        .filter(([name]) => player.online || name === open)
        .map(tab),
    );
    if (focused) tabs.querySelector("[aria-selected=true]")?.focus();
  });
  const showBlocks = onChange((blocks, theme) => {
    for (const { node, drawn } of plots) drawn?.finally(() => player.Plotly.purge(node));
    [plots, turnPages] = [[], []];
    body.replaceChildren(...(blocks ?? [{ type: "text", text: "Working it out…" }]).map(render));
    for (const plot of plots) if (plot.node.clientWidth) plot.drawn = draw(plot, theme);
  });
  const show = ({ head, parts, view, theme, run }) => {
    setHidden(node, !view.panel);
    if (!view.panel) return;
    last = view.panel;
    showTabs(view.panel, JSON.stringify(head.tabs));
    // A page turn may put a board above the panel, and then its figures need another size.
    showBlocks(view.panel === head.view.panel ? parts.panel : null, theme, head.lesson?.beat);
    body.classList.toggle("gd-stale", player.state.rate !== null);
    for (const turnTo of turnPages) turnTo(run.step);
  };

  // The scene may name a tab that this problem does not have, and then the panel is closed.
  const openTab = () => player.scene().view.panel;
  const names = () => (player.online ? player.head.tabs.map(([name]) => name) : [player.head.view.panel]);
  const toggle = () =>
    player.setView({ panel: openTab() ? null : (names().find((name) => name === last) ?? names()[0]) });
  const nextTab = (by) => {
    if (openTab()) player.setView({ panel: names().at((names().indexOf(openTab()) + by) % names().length) });
  };
  return { node, show, toggle, nextTab };
}
