// The text round the views: the verdict and its cures, notices, the formulas, the weights and the settings.
import { button, element, iconButton, onChange, onContentChange, setText, textBox, typeset, written } from "./dom.js";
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
    node.dataset.verdict = unrevealed ? "unrevealed" : run.verdict;
    node.classList.toggle("gd-stale", Boolean(parts.slider) && rate !== run.rate);
    node.classList.toggle("gd-warns", Boolean(run.warns));
    const word = `${run.warns ? "!" : (SIGNS[run.verdict] ?? "■")} ${run.title}`;
    if (unrevealed) write("", "The verdict comes with the reveal.", "");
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

// Python's notices, and then the player's own, if it has one.
export function notices(player) {
  const node = element("div.gd-notices");
  const dismissed = new Set();

  function cardOf({ id, text, error, offers = [] }) {
    const close = iconButton("×", "Dismiss", () => {
      dismissed.add(id);
      card.remove();
    });
    const buttons = player.online ? offers.map(({ label, action }) => button(label, () => player.send(action))) : [];
    const [tag, role] = error ? ["div.gd-notice.gd-error", "alert"] : ["div.gd-notice", "note"];
    const card = element(tag, { role }, element("span", {}, text), ...buttons, close);
    return card;
  }

  const build = onChange((fromPython, own) => {
    const shown = [...(fromPython ?? []), own].filter((notice) => notice && !dismissed.has(notice.id));
    node.replaceChildren(...shown.map(cardOf));
  });
  return { node, show: ({ head }) => build(head.notices, player.state.notice) };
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

// Each column of the weights has a `name`, the `channel` and `index` of its current value, and its `best` value.
function columnsOf({ names, terms, symbols, glossary }, best, rescaled, withRss) {
  const columns = names.map((name, index) => ({ name, channel: "w", index, best: best?.w[index] }));
  columns.push({ name: symbols.E, channel: "loss", index: 0, best: best?.loss });
  if (withRss) columns.push({ name: "RSS", explanation: glossary.RSS, channel: "rss", index: 0, best: best?.rss });
  if (!rescaled || names.length > 2) return columns;
  for (const [index, name] of terms.entries()) {
    const explanation = `${name}, in the data's units`;
    columns.push({ name, explanation, channel: "units", index, best: best?.units[index] });
  }
  return columns;
}

// The current weights over the optimum's.
export function weights() {
  const table = element("table", { "aria-label": "Weights" });
  const { node, fit } = textBox("div.gd-weights", {}, table);
  const header = ({ name, explanation }) => explain(element("th", {}, name), explanation);
  const row = (title, entries) => element("tr", {}, header(title), ...entries);
  let cells = [];
  const build = onChange((readout, rescaled, withRss, hidden, goal) => {
    const { names, more, bestName, glossary } = readout;
    const best = !hidden && readout.best ? { ...readout.best, w: goal ?? readout.best.w } : null;
    const columns = columnsOf(readout, best, rescaled, withRss);
    cells = columns.map(({ channel, index }) => ({ cell: element("td"), channel, index }));
    const nowCells = cells.map(({ cell }) => cell);
    const bestCells = columns.map((column) => element("td", {}, best ? inCell(column.best) : ""));
    node.style.setProperty("--columns", columns.length);
    table.replaceChildren(
      row({ name: more ? `${names.length} of ${names.length + more}` : "" }, columns.map(header)),
      row({ name: "now" }, nowCells),
      row(best ? { name: bestName, explanation: glossary[bestName] } : { name: "" }, bestCells),
    );
    fit();
  });
  const show = ({ parts, run, view }) => {
    build(parts.readout, run.has("units"), run.has("rss"), view.hide_optimum, run.goal);
    for (const { cell, channel, index } of cells) setText(cell, inCell(run.at(channel, run.frame, index)));
  };
  return { node, show };
}

// The variables found in a typed formula, and each setting that differs from its default.
export function settings() {
  const node = element("ul.gd-settings", { "aria-label": "Settings in use" });
  const build = onContentChange((listed) => node.replaceChildren(...listed.map((text) => element("li", {}, text))));
  const show = ({ head, parts }) => build([parts.readout.variables, ...(head.changed ?? [])].filter(Boolean));
  return { node, show };
}
