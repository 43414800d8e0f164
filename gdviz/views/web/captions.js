// The text round the views: the verdict and its cures, notices, the formulas, the weights and the settings.
import { button, element, iconButton, onChange, setText, textBox, typeset, written } from "./dom.js";
import { explain } from "./tooltip.js";

const SIGNS = {
  converged: "✓",
  converging: "↘",
  diverging: "↗",
  cycling: "↻",
  noise_floor: "≈",
  undecided: "?",
  mistake: "✗",
};

export function verdict() {
  const [title, headline, evidence] = [element("b"), element("span"), element("p.gd-evidence")];
  const { node, fit } = textBox(
    "div.gd-verdict",
    { role: "status", "aria-label": "Verdict" },
    element("p.gd-headline", {}, title, " ", headline),
    evidence,
  );
  const write = onChange((...texts) => {
    for (const [i, part] of [title, headline, evidence].entries()) setText(part, texts[i]);
    fit();
  });
  const show = ({ head: { lesson }, run, parts, unrevealed, rate }) => {
    const waits = unrevealed && !lesson.goal;
    node.dataset.verdict = waits ? "unrevealed" : run.verdict;
    node.classList.toggle("gd-stale", Boolean(parts.slider) && rate !== run.rate);
    node.classList.toggle("gd-warns", Boolean(run.warns));
    const word = `${run.warns ? "!" : (SIGNS[run.verdict] ?? "■")} ${run.title}`;
    if (waits) write("", "The verdict comes with the reveal.", "");
    else if (lesson?.secret)
      write(word, "", ""); // its sentences name the limit
    else write(word, run.headline, run.evidence);
  };
  return { node, show };
}

export function cures(player) {
  const { node, box, fit } = textBox("div.gd-cures");
  const offer = ({ label, ...cure }) =>
    button(label, () => player.send({ do: "cure", ...cure, of: player.head.parts.cures }), {
      class: "gd-cure",
      title: "gdviz has tried this, and it helps",
    });
  const build = onChange((offered) => {
    box.replaceChildren(...(offered ?? []).map(offer));
    fit();
  });
  const show = ({ parts, unrevealed }) =>
    build(player.online && !unrevealed && player.state.rate === null ? parts.cures : null);
  return { node, show };
}

export function notices(player) {
  const node = element("div.gd-notices");
  const dismissed = new Set();
  const render = onChange((_, list) => {
    const shown = list.filter((notice) => !dismissed.has(notice.id));
    node.replaceChildren(
      ...shown.map(({ id, text, error, offers = [] }) => {
        const close = iconButton("×", "Dismiss", () => {
          dismissed.add(id);
          card.remove();
        });
        const buttons = player.online
          ? offers.map(({ label, action }) => button(label, () => player.send(action)))
          : [];
        const card = element(
          error ? "div.gd-notice.gd-error" : "div.gd-notice",
          { role: error ? "alert" : "note" },
          element("span", {}, text),
          ...buttons,
          close,
        );
        return card;
      }),
    );
  });
  const list = onChange((...lists) => render({}, lists.flat().filter(Boolean)));
  return { node, show: ({ head }) => list(head.notices, player.state.notice) };
}

// The model, the loss and the update rule.
export function formulas() {
  const { node, box, fit } = textBox("div.gd-formulas");
  const formula = ({ words, explanation, optional }) =>
    explain(element(optional ? "p.gd-optional" : "p", {}, ...typeset(words)), explanation);
  const build = onChange((readout) => {
    box.replaceChildren(...readout.formulas.map(formula));
    fit();
  });
  return { node, show: ({ parts }) => build(parts.readout) };
}

// Leading zeros take the room of digits.
const inCell = (value) => written(value, Math.abs(value) < 0.01 ? 3 : Math.abs(value) < 0.1 ? 4 : 5);

// The current weights over the optimum's.
export function weights() {
  const table = element("table", { "aria-label": "Weights" });
  const { node, fit } = textBox("div.gd-weights", {}, table);
  let cells = [];
  const build = onChange((readout, rescaled, withRss, hidden, goal) => {
    const best = !hidden && readout.best ? { ...readout.best, w: goal ?? readout.best.w } : null;
    const columns = readout.names.map((name, i) => [name, "w", i, best?.w[i]]);
    columns.push([readout.symbols.E, "loss", 0, best?.loss]);
    if (withRss) columns.push(["RSS", "rss", 0, best?.rss]);
    if (rescaled && readout.names.length <= 2)
      columns.push(...readout.terms.map((term, i) => [term, "units", i, best?.units[i]]));
    cells = columns.map(([, channel, i]) => ({ cell: element("td"), channel, i }));
    const header = (name, explanation = readout.glossary[name]) => explain(element("th", {}, name), explanation);
    const heading = ([name, channel]) =>
      channel === "units" ? header(name, `${name}, in the data's units`) : header(name);
    const row = (name, ...entries) => element("tr", {}, header(name), ...entries);
    const shown = readout.more ? `${readout.names.length} of ${readout.names.length + readout.more}` : "";
    node.style.setProperty("--columns", columns.length);
    table.replaceChildren(
      row(shown, ...columns.map(heading)),
      row("now", ...cells.map(({ cell }) => cell)),
      row(
        best ? readout.bestName : "",
        ...columns.map(([, , , value]) => element("td", {}, best ? inCell(value) : "")),
      ),
    );
    fit();
  });
  const show = ({ parts, run, view }) => {
    build(parts.readout, run.has("units"), run.has("rss"), view.hide_optimum, run.goal);
    for (const { cell, channel, i } of cells) setText(cell, inCell(run.at(channel, run.frame, i)));
  };
  return { node, show };
}

// The variables found in a typed formula, and each setting that differs from its default.
export function settings() {
  const node = element("ul.gd-settings", { "aria-label": "Settings in use" });
  const build = onChange((listed) =>
    node.replaceChildren(...JSON.parse(listed).map((text) => element("li", {}, text))),
  );
  const show = ({ head, parts }) =>
    build(JSON.stringify([parts.readout.variables, ...(head.changed ?? [])].filter(Boolean)));
  return { node, show };
}
