"""The loss curve's axes. Like the frame, they come from the start, and hold still while the rate moves."""

from dataclasses import dataclass

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.text import Notation
from gdviz.views.figures.theme import Figure, axis, listed, tick_label, ticks
from gdviz.views.framing import Frame


@dataclass(frozen=True)
class LossAxis:
    above_optimum: bool  # E − E*, where an optimum is known; otherwise E itself
    log: bool
    low: float
    high: float

    def place(self, values: Array) -> Array:
        """From 0 at the bottom of the view to 1 at the top. A run that has arrived rests on the bottom."""
        if self.log:
            values = np.log10(np.maximum(values, 1e-320))
        places = np.nan_to_num((values - self.low) / (self.high - self.low), nan=50)
        return np.clip(places, 0 if self.above_optimum else -50, 50)

    def figure(self, steps: int, notation: Notation, note: str) -> Figure:
        values, labels = ticks(self.low, self.high)
        if self.log and self.high - self.low > 2.5:
            values = np.arange(np.ceil(self.low), self.high, np.ceil((self.high - self.low) / 4))
            labels = [tick_label(10.0**power) if -3 < power < 12 else f"1e{power:.0f}" for power in values]
            labels[0] = "≤" * self.above_optimum + labels[0]
        elif self.log:
            round_values = np.outer(10.0 ** np.arange(np.floor(self.low), self.high), [1, 3]).ravel()
            values, labels = np.log10(round_values), [tick_label(value) for value in round_values]
        title = f"{notation.E} − {notation.E}*" if self.above_optimum else notation.E
        y = axis(
            title, -0.04, 1, tickvals=listed((values - self.low) / (self.high - self.low)), ticktext=labels
        )
        places, labels = ticks(0, max(steps, 3), 3)
        x = axis("step", 0, max(steps, 1) * 1.03, tickvals=listed(places), ticktext=labels)
        return {"data": [], "layout": {"xaxis": x, "yaxis": y, "meta": {"note": note}}}


@np.errstate(all="ignore")
def loss_axis(frame: Frame, start: Array, hide_optimum: bool) -> LossAxis:
    problem, best = frame.problem, frame.problem.optimum.loss
    loss = float(problem.loss(start))
    if problem.validation:
        top = float(np.log10(max(loss, float(problem.validation.loss(start)), 1e-300)))
        lowest = min(best or 0, np.nanmin(problem.validation.loss(frame.lift(frame.mesh[0]))))
        bottom = np.log10(max(lowest, 10 ** (top - 4)))
        return LossAxis(False, True, float(min(bottom, top - 1) - 0.5), top + 0.5)
    if best is not None and not hide_optimum:
        gap = float(problem.gap(start))
        top = float(np.log10(gap if gap > 1e-12 * frame.top else frame.top))
        return LossAxis(True, True, float(np.floor(top - 7)), top + 3)
    if problem.convex and loss > 0 and not hide_optimum:
        return LossAxis(False, True, float(np.log10(loss)) - 3, float(np.log10(loss)) + 1)
    return LossAxis(False, False, frame.base - 0.2 * frame.top, frame.base + 1.12 * frame.top)
