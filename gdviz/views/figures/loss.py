"""The loss chart. Its axes hold still while the rate moves, unless a run climbs out of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.text import Notation
from gdviz.views.figures.theme import Figure, axis, listed, tick_label, ticks
from gdviz.views.frame import Frame

DECADES = 7  # how far below the start's E − E* the chart goes: a little past where a run has converged
STRIP = (1.12, 1.62)  # the bottom and top of the strip for a rate that varies; the chart is 1 high
ABOUT_TRIANGLE = "The triangle marks the current step. The curve has fallen below the bottom of this chart."


@dataclass(frozen=True)
class LossAxis:
    above_optimum: bool  # E − E*, where an optimum is known; otherwise E itself
    log: bool
    low: float
    high: float

    def place(self, values: Array) -> Array:
        """From 0 at the bottom of the chart to 1 at its top, and beyond both."""
        if self.log:
            values = np.log10(np.maximum(values, 1e-320))
        return np.clip((values - self.low) / (self.high - self.low), -1e6, 1e290)

    def _ticks(self, high: float) -> tuple[Array, list[str]]:
        if not self.log:
            return ticks(self.low, high)
        if high - self.low > 2.5:
            powers = ticks(self.low, high)[0]
            powers = powers[powers == np.round(powers)]
            return powers, [
                tick_label(10.0**power) if -3 < power < 9 else f"1e{power:.0f}" for power in powers
            ]
        values = np.outer(10.0 ** np.arange(np.floor(self.low), high), [1, 3]).ravel()
        return np.log10(values), [tick_label(value) for value in values]

    def chart(self, steps: int, top: float = 1.0) -> dict[str, Any]:
        """The ticks of a chart that is `top` times as high as usual, at their shares of each axis."""
        span, length = top * (self.high - self.low), 1.04 * max(steps, 1)
        values, labels = self._ticks(self.low + span)
        places, names = ticks(0, max(steps, 2), 2)
        return {
            "top": top,
            "steps": length,
            "lossTicks": list(zip(listed((values - self.low) / span, 4), labels, strict=True)),
            "stepTicks": list(zip(listed(places / length, 4), names, strict=True)),
        }

    def _about_axis(self, notation: Notation) -> str:
        meaning = "{E} is the loss."
        if self.above_optimum:
            meaning = (
                "{E} is the loss and {E}* is the loss at the optimum, so this is how far it can still fall."
            )
        return notation.write(meaning + (" The scale is logarithmic." if self.log else ""))

    def figure(self, steps: int, notation: Notation, note: str) -> Figure:
        """The player draws the ticks, since a diverging run brings its own. Blank ones keep their room."""
        title = f"{notation.E} − {notation.E}*" if self.above_optimum else notation.E
        blank = {
            "tickvals": [0],
            "ticktext": ["00000"],
            "tickfont": {"color": "rgba(0,0,0,0)"},
            "showgrid": False,
        }
        layout = {"xaxis": axis("step", 0, 1, **blank), "yaxis": axis(title, 0, 1, **blank)}
        meta = {"note": note, "aboutAxis": self._about_axis(notation), "aboutTriangle": ABOUT_TRIANGLE}
        figure: Figure = {"data": [], "layout": layout | {"meta": meta}}
        taller = figure["layout"] | {"yaxis": axis(title, 0, STRIP[1], **blank)}
        return figure | {"chart": self.chart(steps), "strip": STRIP, "withStrip": figure | {"layout": taller}}


@np.errstate(all="ignore")
def loss_axis(frame: Frame, starts: Array, hide_optimum: bool, plain: bool) -> LossAxis:
    problem, best = frame.problem, frame.problem.optimum.loss
    loss = float(problem.loss(starts).max())
    highest = max(loss, float(problem.validation.loss(starts).max())) if problem.validation else loss
    if plain:
        low = min(0.0, frame.base)
        return LossAxis(False, False, low - 0.04 * (highest - low), low + (1.15 * (highest - low) or 1.0))
    if problem.validation:
        top = float(np.log10(max(highest, 1e-300)))
        lowest = min(best or 0, np.nanmin(problem.validation.loss(frame.lift(frame.mesh[0]))))
        bottom = np.log10(max(lowest, 10 ** (top - 4)))
        return LossAxis(False, True, float(min(bottom, top - 1) - 0.5), top + 0.5)
    if best is not None and not hide_optimum:
        gap = float(problem.gap(starts).max())
        top = float(np.log10(gap if gap > 1e-12 * frame.top else frame.top))
        return LossAxis(True, True, top - DECADES, top + 1)
    if problem.convex and loss > 0 and not hide_optimum:
        return LossAxis(False, True, float(np.log10(loss)) - 3, float(np.log10(loss)) + 1)
    return LossAxis(False, False, frame.base - 0.2 * frame.top, frame.base + 1.12 * frame.top)
