// The tabbed panel. Python describes each tab as a list of blocks.
import { button, element, iconButton, onChange, setHidden } from "./dom.js";
import { CONFIG, themed } from "./layout.js";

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

  const grid = (tag, rows, head) =>
    element(tag, {}, head && element("tr", {}, ...head.map((cell) => element("th", {}, cell))), ...rows.map(row));
  const row = (cells) =>
    element("tr", {}, ...cells.map((cell) => element("td", {}, typeof cell === "string" ? cell : render(cell))));
  const renderers = {
    heading: ({ text }) => element("h3", {}, text),
    text: ({ text }) => element("p", {}, text),
    equation: ({ text }) => element("p.gd-equation", {}, text),
    mathml: ({ markup }) => Object.assign(element("div.gd-equation"), { innerHTML: markup }), // built from an allow-list
    table: ({ head, rows, total }) =>
      element("div.gd-scroll", {}, grid(total ? "table.gd-total" : "table", rows, head)),
    matrices: ({ terms }) =>
      element(
        "div.gd-matrices",
        {},
        ...terms.map((term) => (typeof term === "string" ? element("span", {}, term) : grid("table", term))),
      ),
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
      const missing = [
        {
          type: "text",
          text: player.online ? "Pause to work out this step." : "This file holds no arithmetic for this step.",
        },
      ];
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
    if (pick && player.online) node.on("plotly_click", ({ points: [{ x, y }] }) => player.send({ do: pick, x, y }));
  }

  const showTabs = onChange((_, open, names) => {
    const tab = ([name, title]) =>
      button(title, () => player.setView({ panel: name }), { role: "tab", "aria-selected": name === open });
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
    showTabs(null, view.panel, JSON.stringify(head.tabs));
    showBlocks(view.panel === head.view.panel ? parts.panel : null, theme, view.enlarged);
    body.classList.toggle("gd-stale", player.state.rate !== null);
    for (const turnTo of turnPages) turnTo(run.step);
  };
  return { node, show };
}
