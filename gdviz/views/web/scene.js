// What is to be shown now: Python's parts, seen at the step and the rate that the user has chosen.
import { themeOf } from "./theme.js";
import { Run } from "./track.js";

// The live run and then the pinned ones, each with its name and style. A run on another loss has its `own` surface.
export function runsAt(step, { parts, head, rate, grid, theme, unrevealed }) {
  const index = grid?.runs.findIndex((run) => run.rate === rate) ?? -1;
  // While the slider is dragged, a run of the rate grid stands in for the live one.
  const isLive = index < 0 || (grid === parts.rateGrid && rate === parts.live.runs[0].rate);
  const run = isLive ? new Run(parts.live, 0, step) : new Run(grid, index, step);
  const runOf = (track) => track && new Run(track, 0, step);
  const fails = run.verdict === "diverging" && !unrevealed;
  const [color, ink] = fails ? [theme.diverging, theme.diverging] : [theme.live, theme.liveInk];
  const namesRate = parts.slider && (head.ratesDiffer || !head.live || !isLive);
  const live = {
    run,
    wide: isLive ? runOf(parts.wide?.track) : null,
    name: [head.live, namesRate && `${parts.readout.symbols.lr} = ${run.label}`].filter(Boolean).join(", "),
    style: { color, ink, width: 3.5, live: true },
  };
  const pins = head.pins.map(({ label, slot, dash }, i) => ({
    run: runOf(parts[`pin${i}`]),
    own: runOf(parts[`own${i}`]),
    name: label,
    style: { color: theme.pins[slot] ?? theme.ghost, dash, width: 2.8 },
  }));
  return { run, runs: [live, ...pins] };
}

export function sceneOf(player) {
  const { head, parts, state } = player;
  const panel = head.tabs.some(([name]) => name === state.panel) ? state.panel : null;
  const view = { ...head.view, panel, enlarged: parts[state.enlarged] ? state.enlarged : null };
  // A lesson's question hides the verdict and the run's future until its answer is revealed.
  const unrevealed = Boolean(head.lesson && !head.lesson.revealed && !head.lesson.goal);
  const scene = {
    head,
    parts,
    view,
    unrevealed,
    theme: player.theme ?? themeOf(player),
    following: state.following,
    branch: player.rate.branch,
    grid: state.rate === null ? null : player.rate.grid,
    rate: state.rate ?? parts.live.runs[0].rate,
  };
  return { ...scene, ...runsAt(state.step, scene) };
}
