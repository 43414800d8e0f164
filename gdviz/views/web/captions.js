// The words on the stage: the lesson, the verdict, notices, the formulas and the weights.
import { button, element, iconButton, onChange, setHidden, setText, written } from "./dom.js";

const SIGNS = { converged: "✓", converging: "↘", diverging: "↗", cycling: "↻", noise_floor: "≈", undecided: "?" };

export function verdict(player) {
  const [title, headline, evidence] = [element("b"), element("span"), element("p.gd-evidence")];
  const status = element(
    "div.gd-verdict",
    { role: "status", "aria-label": "Verdict" },
    element("p.gd-headline", {}, title, " ", headline),
    evidence,
  );
  const cures = element("div.gd-cures");
  const showCures = onChange((offered) => {
    const offer = ({ label, ...cure }) =>
      button(label, () => player.send({ do: "cure", ...cure }), {
        class: "gd-cure",
        title: `${label} (tried, and it helps)`,
      });
    cures.replaceChildren(...(offered ?? []).map(offer));
  });
  const show = ({ run, parts, veiled, rate }) => {
    status.dataset.verdict = veiled ? "veiled" : run.verdict;
    status.classList.toggle("gd-stale", Boolean(parts.slider) && rate !== run.rate);
    setText(title, veiled ? "" : `${SIGNS[run.verdict] ?? "■"} ${run.title}`);
    setText(headline, veiled ? "The verdict comes with the reveal." : run.headline);
    setText(evidence, veiled ? "" : run.evidence);
    showCures(player.online && !veiled && player.state.rate === null ? parts.cures : null);
  };
  return { node: element("header.gd-top", {}, status, cures), show };
}

export function lesson(player) {
  const [title, ask, why] = [element("span"), element("p.gd-ask"), element("p.gd-why", { "aria-live": "polite" })];
  const back = iconButton("‹", "Back in the lesson", () => player.turnPage(-1));
  const next = button("", () => player.turnPage(1), { class: "gd-cure" });
  const script = button("Back to the script", () => player.turnPage(0));
  const words = element("div", {}, element("p.gd-title", {}, title), ask, why);
  const node = element(
    "header.gd-lesson",
    {},
    words,
    element("nav", { "aria-label": "Lesson" }, element("div", {}, back, next), script),
  );
  const show = ({ head: { lesson } }) => {
    setHidden(node, !lesson);
    if (!lesson) return;
    setText(title, lesson.title);
    setText(ask, lesson.ask);
    setText(why, lesson.revealed ? lesson.why : "");
    setText(next, lesson.revealed ? (lesson.last ? "The end" : "Next ›") : "Reveal ›");
    next.disabled = lesson.revealed && lesson.last;
    back.disabled = lesson.beat === 0;
    setHidden(script, !lesson.strayed);
  };
  return { node, show, focus: () => next.focus() };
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

export function formulas() {
  const node = element("p.gd-formulas");
  const show = onChange((readout) => {
    const typeset = element("span.gd-typeset");
    typeset.innerHTML = readout.typeset ?? ""; // MathML that Python built from an allow-list
    const parts = [
      readout.typeset && typeset,
      readout.loss && element("span", {}, readout.loss),
      element("span", {}, readout.rule),
    ];
    node.replaceChildren(...parts.filter(Boolean));
    node.title = readout.rule;
  });
  return { node, show: ({ parts }) => show(parts.readout) };
}

// The current weights over the optimum's.
export function weights() {
  const table = element("table", { "aria-label": "Weights" });
  let cells = [];
  const build = onChange((readout, rescaled, withRss, hidden, goal) => {
    const best = !hidden && readout.best ? { ...readout.best, w: goal ?? readout.best.w } : null;
    const columns = readout.names.map((name, i) => [name, "w", i, best?.w[i]]);
    columns.push([readout.symbols.E, "loss", 0, best?.loss]);
    if (withRss) columns.push(["RSS", "rss", 0, best?.rss]);
    if (rescaled && readout.names.length <= 2)
      columns.push(...readout.terms.map((term, i) => [term, "units", i, best?.units[i]]));
    cells = columns.map(([, channel, i]) => ({ node: element("td"), channel, i }));
    const heading = ([name, channel]) =>
      element("th", { title: channel === "units" ? `${name}, in the data's units` : null }, name);
    const row = (name, ...entries) => element("tr", {}, element("th", {}, name), ...entries);
    table.replaceChildren(
      row(
        readout.more ? `${readout.names.length} of ${readout.names.length + readout.more}` : "",
        ...columns.map(heading),
      ),
      row("now", ...cells.map(({ node }) => node)),
      row(
        best ? readout.bestName : "\u00a0",
        ...columns.map(([, , , value]) => element("td", {}, best ? written(value) : "")),
      ),
    );
  });
  const show = ({ parts, run, view }) => {
    build(parts.readout, run.has("units"), run.has("rss"), view.hide_optimum, run.goal);
    for (const { node, channel, i } of cells) setText(node, written(run.at(channel, run.frame, i)));
  };
  return { node: element("div.gd-weights", {}, table), show };
}
