// The learning-rate slider and the step control.
import { button, clamp, element, iconButton, onChange, setHidden, setText, written } from "./dom.js";

const TRAVEL = 1000;
export const SPEEDS = [1, 3, 10, 30, 100, 1000, 10000];

export function nearest(rates, rate) {
  const misses = rates.map((candidate) => Math.abs(Math.log(candidate / rate)));
  return misses.indexOf(Math.min(...misses));
}

export function rateControl(player) {
  const ends = () => [player.parts.slider.rates[0], player.parts.slider.rates.at(-1)].map(Math.log);
  const share = (rate) => clamp((Math.log(rate) - ends()[0]) / (ends()[1] - ends()[0]), 0, 1);
  const range = element("input", {
    type: "range",
    "aria-label": "Learning rate",
    min: 0,
    max: TRAVEL,
    oninput: () => player.tryRate(Math.exp(ends()[0] + (range.value / TRAVEL) * (ends()[1] - ends()[0]))),
    onchange: () => player.keepRate(),
    onpointerdown: () => player.hold(),
  });
  const typed = element("input.gd-typed", {
    type: "text",
    "aria-label": "Typed rate",
    title: "Type a rate: 0.499, 3e-7 or 8/17",
    spellcheck: "false",
    onfocus: () => typed.select(),
    onchange: () => {
      player.typeRate(typed.value);
      typed.blur();
    },
  });
  const name = element("span.gd-name");
  const bands = element("div.gd-bands", { "aria-hidden": "true" });
  const instead = element("span.gd-instead");
  const slider = element("div.gd-slider", {}, bands, range);
  const node = element("div.gd-rate", {}, name, slider, typed, instead);

  const showBands = onChange((spec) => {
    const at = (rate) => `${100 * share(rate)}%`;
    const pieces = spec.bands.map((band, i) => {
      const from = i ? spec.bands[i - 1].to : spec.rates[0];
      return element(
        `div.gd-band.gd-${band.tone}`,
        { style: `left:${at(from)};width:calc(${at(band.to)} - ${at(from)})` },
        element("span", {}, band.name),
      );
    });
    const ticks = spec.limit
      ? [
          [spec.rates[0], written(spec.rates[0])],
          [spec.limit.at, spec.limit.label],
        ]
      : [0, -1].map((i) => [spec.rates.at(i), written(spec.rates.at(i))]);
    bands.replaceChildren(
      ...pieces,
      ...ticks.map(([rate, text]) => element("span.gd-tick", { style: `left:${at(rate)}` }, text)),
    );
  });

  const show = ({ parts, run, rate }) => {
    for (const part of [slider, typed]) setHidden(part, !parts.slider);
    setText(name, parts.slider ? `Learning rate ${parts.readout.symbols.lr}` : "");
    setText(instead, parts.slider ? "" : `${parts.readout.solver} needs no learning rate.`);
    if (!parts.slider) return;
    showBands(parts.slider);
    const label = rate === run.rate ? run.label : String(Number(rate.toPrecision(6)));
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
    oninput: () => player.update({ step: Number(range.value), playing: false }),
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
  const show = ({ head, run }) => {
    const step = Math.floor(player.state.step ?? head.length);
    if (Number(range.max) !== head.length) range.max = head.length;
    range.value = step;
    const [shown, length, kept] = [step, head.length, run.kept].map((steps) => steps.toLocaleString("en-US"));
    const goneBack = player.state.step === null && run.kept < run.end;
    setText(counter, goneBack ? `back at step ${kept}` : `step ${shown} / ${length}`);
    showPlaying(player.state.playing);
    showSpeed(player.speed);
  };
  return { node, show };
}
