// The tabbed panel. Python describes each tab as a list of blocks.
import { button, element, iconButton, onChange, onContentChange, setHidden, typeset } from "./dom.js";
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
    code: ({ label, words }) => element("p.gd-code", {}, element("span", {}, label), element("code", {}, ...words)),
    table({ head, rows, total }) {
      const lines = [row("th", head), ...rows.map((cells) => row("td", cells))];
      return element("div.gd-scroll", {}, element(total ? "table.gd-total" : "table", {}, ...lines));
    },
    values({ values }) {
      const pair = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
      return element("dl.gd-values", {}, ...values.map(pair));
    },
    button: ({ label, action }) => player.online && button(label, () => player.send(action)),
    field({ label, setting, value }) {
      const input = element("input", {
        type: "text",
        value,
        onchange: () => player.setView({ [setting]: input.value }),
      });
      if (player.online) return element("label", {}, label, " ", input);
      return value && element("p", {}, `${label} ${value} (another x needs the dashboard)`);
    },
    figure({ figure, pick }) {
      plots.push({ node: element("div.gd-figure"), figure, pick, drawn: Promise.resolve() });
      return plots.at(-1).node;
    },
    steps({ pages }) {
      const page = element("div");
      const reason = player.online ? "Pause to work out this step." : "This file holds no arithmetic for this step.";
      const missing = [{ type: "text", text: reason }];
      turnPages.push(onChange((step) => page.replaceChildren(...(pages[step] ?? missing).map(render))));
      return page;
    },
  };
  const render = (block) => renderers[block.type](block) || "";

  async function draw({ node, figure, pick }, theme) {
    if (!node.isConnected) return;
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

  // An export holds only the tab that was open, and most tabs would give a homework's answer away.
  function offeredTabs() {
    const { tabs, view, lesson } = player.head;
    const isOffered = (name) => player.online && (!lesson?.secret || name === "data");
    return tabs.filter(([name]) => name === view.panel || isOffered(name));
  }

  const showTabs = onContentChange((open, names) => {
    const tab = ([name, title]) => {
      const node = button(title, () => player.setView({ panel: name }), {
        role: "tab",
        "aria-selected": name === open,
      });
      return explain(node, player.parts.readout.glossary[title.toLowerCase()]);
    };
    const focused = tabs.contains(document.activeElement);
    tabs.replaceChildren(...names.map(tab));
    if (focused) tabs.querySelector("[aria-selected=true]")?.focus();
  });
  // A figure takes the room that the text leaves, so it is drawn whenever that changes.
  const resizes = new ResizeObserver(() => {
    for (const plot of plots) if (plot.node.clientWidth) plot.drawn = plot.drawn.then(() => draw(plot, player.theme));
  });
  const showBlocks = onChange((blocks) => {
    resizes.disconnect();
    for (const { node, drawn } of plots) drawn.finally(() => player.Plotly.purge(node));
    [plots, turnPages] = [[], []];
    body.replaceChildren(...(blocks ?? [{ type: "text", text: "Working it out…" }]).map(render));
    for (const plot of plots) resizes.observe(plot.node);
  });
  const show = ({ head, parts, view, theme, run }) => {
    setHidden(node, !view.panel);
    if (!view.panel) return;
    last = view.panel;
    showTabs(view.panel, offeredTabs());
    showBlocks(view.panel === head.view.panel ? parts.panel : null, theme);
    body.classList.toggle("gd-stale", player.state.rate !== null);
    for (const turnTo of turnPages) turnTo(run.step);
  };

  // The scene may name a tab that this problem does not have, and then the panel is closed.
  const openTab = () => player.scene().view.panel;
  const names = () => offeredTabs().map(([name]) => name);
  const toggle = () =>
    player.setView({ panel: openTab() ? null : (names().find((name) => name === last) ?? names()[0] ?? null) });
  const nextTab = (by) => {
    if (openTab()) player.setView({ panel: names().at((names().indexOf(openTab()) + by) % names().length) });
  };
  return { node, show, toggle, nextTab };
}
