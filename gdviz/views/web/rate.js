// The learning rate under the user's hand: previewed from ready-made runs, and then sent to Python.
import { nearest } from "./controls.js";

export class Rate {
  constructor(player) {
    this.player = player;
  }

  // Paused in the middle of a run, a new rate holds from this step on. Otherwise it is null.
  get branch() {
    const { online, parts, head, state } = this.player;
    const canChange = online && parts.slider && !head.replayed;
    const isMidRun = !state.playing && state.step >= 1 && state.step < parts.live.runs[0].end;
    return canChange && isMidRun ? Math.floor(state.step) : null;
  }

  // The runs that the slider chooses from, if they have come.
  get grid() {
    const { parts, head } = this.player;
    if (this.branch === null) return parts.rateGrid;
    return head.view.step === this.branch ? parts.futureGrid : null;
  }

  // The stretch of the live run whose rate the slider shows.
  get segment() {
    return this.player.parts.live.runs[0].segments.findLast(({ from }) => from <= (this.branch ?? Infinity));
  }

  // Coloured by theory at first, and by real runs once they have come.
  get slider() {
    return this.grid?.slider ?? this.player.parts.rateGrid?.slider ?? this.player.parts.slider;
  }

  get rates() {
    return this.slider?.rates ?? [];
  }

  preview(rate) {
    const { openingPlayback, state } = this.player;
    if (openingPlayback && state.playing === openingPlayback) Object.assign(state, { playing: false, step: null });
    this.player.update({
      rate: this.rates[nearest(this.rates, rate)],
      notice: null,
      following: false,
      rateTried: true,
    });
  }

  keep() {
    if (this.player.state.rate !== null) this.send(this.player.state.rate);
  }

  send(lr, step = this.branch) {
    this.player.send({ do: "rate", lr, step });
  }

  nudge(by) {
    const [rates, now] = [this.rates, this.player.state.rate ?? this.segment.rate];
    if (!rates.length) return;
    const next = by > 0 ? rates.find((rate) => rate > now) : rates.findLast((rate) => rate < now);
    this.preview(Number.isFinite(by) ? (next ?? now) : rates.at(by > 0 ? -1 : 0));
    this.player.whenStill("rate", () => this.keep());
  }

  type(text) {
    if (this.player.online) return this.send(text);
    const [top, bottom = 1] = text.replace(",", ".").split("/").map(Number);
    const rate = top / bottom;
    if (!(rate > 0 && rate < Infinity)) return this.player.tell("Type a rate above 0, such as 0.01, 3e-7 or 8/17.");
    this.preview(rate);
    if (this.player.state.rate !== rate)
      this.player.tell("This file holds ready-made runs, so it shows the nearest rate that it has.");
  }
}
