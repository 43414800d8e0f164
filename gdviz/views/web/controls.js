// The learning-rate slider and the step control.
import { button, clamp, element, iconButton, onChange, setHidden, setText, written } from "./dom.js";

const TRAVEL = 1000; // the rate slider's positions
export const SPEEDS = [1, 3, 10, 30, 100, 1000, 10000];

export function nearest(rates, rate) {
  const misses = rates.map((candidate) => Math.abs(Math.log(candidate / rate)));
  return misses.indexOf(Math.min(...misses));
}

// The value at `x` of the straight lines that join the points (xs, ys).
function interpolate(x, xs, ys) {
  const i = clamp(
    xs.findLastIndex((knot) => knot <= x),
    0,
    xs.length - 2,
  );
  return ys[i] + clamp((x - xs[i]) / (xs[i + 1] - xs[i] || 1), 0, 1) * (ys[i + 1] - ys[i]);
}

// The bands of colour, the names of those that are wide enough for them, and the numbers below.
function bandsOf({ rates, bands, limit }, share, ems) {
  const percent = (fraction) => `${100 * fraction}%`;
  const spans = bands.map((band, i) => ({ ...band, from: i ? share(bands[i - 1].to) : 0, to: share(band.to) }));
  const pieces = spans.map(({ from, to, tone, name }) =>
    element(`div.gd-band.gd-${tone}`, { style: `left:${percent(from)};width:${percent(to - from)}`, title: name }),
  );
  // A text that would overlap an earlier one is left out.
  const write = (kind, candidates) => {
    const kept = [];
    for (const [at, text] of candidates) {
      const reach = (0.21 * text.length + 0.2) / ems;
      if (kept.every((other) => Math.abs(other.at - at) > other.reach + reach)) kept.push({ at, text, reach });
    }
    return kept.map(({ at, text }) => element(`span.${kind}`, { style: `left:${percent(at)}` }, text));
  };
  const wide = spans.filter(({ from, to, name }) => (to - from) * ems > 0.3 * name.length);
  const names = wide
    .sort((a, b) => b.to - b.from - (a.to - a.from))
    .map(({ from, to, name }) => [(from + to) / 2, name]);
  const lowest = [0, written(rates[0])];
  const highest = [1, written(rates.at(-1))];
  const rule = limit ? [element("div.gd-limit", { style: `left:${percent(share(limit.at))}` })] : [];
  const numbers = limit ? [[share(limit.at), limit.label], lowest] : [lowest, highest];
  return [...pieces, ...rule, ...write("gd-band-name", names), ...write("gd-tick", numbers)];
}

export function rateControl(player) {
  const share = (rate) =>
    interpolate(Math.log(rate), player.rate.slider.knots.logRates, player.rate.slider.knots.shares);
  const rateAt = (share) =>
    Math.exp(interpolate(share, player.rate.slider.knots.shares, player.rate.slider.knots.logRates));
  const range = element("input", {
    type: "range",
    "aria-label": "Learning rate",
    min: 0,
    max: TRAVEL,
    oninput: () => player.rate.preview(rateAt(range.value / TRAVEL)),
    onchange: () => player.rate.keep(),
    onpointerdown: () => player.hold(),
  });
  const typed = element("input.gd-typed", {
    type: "text",
    "aria-label": "Typed rate",
    title: "Type a rate: 0.499, 3e-7 or 8/17",
    spellcheck: "false",
    onfocus: () => typed.select(),
    onchange: () => {
      player.rate.type(typed.value);
      typed.blur();
    },
  });
  const name = element("span.gd-name");
  const bands = element("div.gd-bands", { "aria-hidden": "true" });
  const instead = element("span.gd-instead");
  const hint = element("span.gd-hint", { "aria-hidden": "true" }, "Drag the rate →");
  const whyBlank = element("span.gd-why-blank");
  const slider = element("div.gd-slider", {}, bands, whyBlank, hint, range);
  const whole = iconButton("×", "Use the first rate for the whole run", () =>
    player.rate.send(player.parts.live.runs[0].segments[0].rate, 0),
  );
  const node = element("div.gd-rate", {}, name, slider, typed, whole, instead);

  const showBands = onChange((spec, theme) => {
    bands.replaceChildren(...bandsOf(spec, share, (bands.clientWidth || 300) / (16 * theme.scale)));
  });

  const showColor = onChange((color) => range.style.setProperty("--live", color));
  const show = ({ head, parts, run, runs, branch, theme }) => {
    const rate = player.state.rate ?? player.rate.segment.rate;
    for (const part of [slider, typed]) setHidden(part, !parts.slider);
    const [{ lr }, from] = [parts.readout.symbols, branch ?? player.rate.segment.from];
    setText(name, !parts.slider ? "" : from ? `${lr} from step ${written(from)}` : `Learning rate ${lr}`);
    setHidden(whole, !player.online || parts.live.runs[0].segments.length === 1);
    setText(instead, parts.slider ? "" : `${parts.readout.solver} needs no learning rate.`);
    if (!parts.slider) return;
    showBands(player.rate.slider, theme, head.lesson?.controls.join());
    // The grid is undefined while it is being computed, and null if Python will not compute it.
    setText(whyBlank, parts.rateGrid === null ? (parts.slider.withoutRuns ?? "") : "");
    const isNew = !player.state.rateTried && !head.lesson && !head.undo && !player.state.presenting;
    setHidden(hint, !isNew);
    showColor(runs[0].style.color);
    const known = [run, player.rate.segment].find((each) => each.rate === rate);
    const label = known?.label ?? String(Number(rate.toPrecision(6)));
    if (!player.holding) range.value = Math.round(TRAVEL * share(rate));
    range.setAttribute("aria-valuetext", label);
    if (document.activeElement !== typed) typed.value = label;
  };
  return { node, show, range };
}

export function stepControl(player) {
  const play = button("▶ Play", () => player.togglePlay(), { class: "gd-play", "aria-label": "Play" });
  const range = element("input", {
    type: "range",
    "aria-label": "Step",
    min: 0,
    oninput: () => player.update({ step: Number(range.value), playing: false, following: true }),
    onchange: () => player.goTo(Number(range.value)),
    onpointerdown: () => player.hold(),
  });
  const counter = element("span.gd-counter");
  const choices = SPEEDS.map((speed) =>
    element("option", { value: speed }, `${speed >= 1000 ? `${speed / 1000}k` : speed}/s`),
  );
  const speed = element(
    "select",
    { "aria-label": "Speed", title: "Steps per second", onchange: () => player.update({ speed: Number(speed.value) }) },
    ...choices,
  );
  const [back, onward] = [
    iconButton("‹", "Previous step", () => player.stepBy(-1), { repeats: true }),
    iconButton("›", "Next step", () => player.stepBy(1), { repeats: true }),
  ];
  const node = element("div.gd-steps", {}, back, play, onward, element("div.gd-scrub", {}, range, counter), speed);

  const showPlaying = onChange((playing) => {
    setText(play, playing ? "❚❚ Pause" : "▶ Play");
    play.setAttribute("aria-label", playing ? "Pause" : "Play");
  });
  const showSpeed = onChange((value) => (speed.value = value));
  const show = ({ run }) => {
    const last = player.length;
    const step = Math.floor(Math.min(player.state.step ?? last, last));
    if (Number(range.max) !== last) range.max = last;
    range.value = step;
    const [shown, length, kept] = [step, last, run.kept].map((steps) => steps.toLocaleString("en-US"));
    const goneBack = player.state.step === null && run.kept < run.end;
    setText(counter, goneBack ? `back at step ${kept}` : `step ${shown} / ${length}`);
    showPlaying(player.state.playing);
    showSpeed(player.speed);
  };
  return { node, show };
}
