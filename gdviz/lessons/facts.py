"""The numbers in a lesson's text, which come from the run."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdviz.diagnosis.diagnosis import Diagnosis
from gdviz.diagnosis.rate_in_time import limits_along
from gdviz.engine.settings import Settings
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.text import number, point, rounded
from gdviz.views import typeset
from gdviz.views.panels.fit import inputs_to_predict
from gdviz.views.panels.formatting import denoised, symbol
from gdviz.views.stage import Stage

# In full, {pin1.weights[0]@20:6}: which run, the fact, which entry, at which step, and to how many digits.
# Braces that are glued to a word, as in LaTeX's \hat{w} or \frac{w}{E}, are not ours.
FIELDS = (
    r"\{(?:pin(?P<pin>[1-9])\.)?(?P<name>[A-Za-z_]+)(?P<subscript>[0-9]{1,2})?"
    r"(?:\[(?P<entry>[0-9]{1,2})\])?(?:@(?P<step>[0-9]{1,6}))?(?::(?P<digits>[1-9]))?\}"
)
PLACEHOLDER = re.compile(r"(?<![A-Za-z_^\\{}])" + FIELDS)
PLACEHOLDER_IN_LATEX = re.compile(r"(?<![A-Za-z_^\\}])" + FIELDS)  # \frac{2}{{limit}} holds one
DIGITS, TYPED_DIGITS = 4, 10


@dataclass(frozen=True)
class RunAtStep:
    """The live run (0) or a pinned one (from 1), at a step: by default, the one on the stage."""

    stage: Stage
    run: int
    wanted: int | None

    @property
    def problem(self) -> Problem:
        return self.stage.pins[self.run - 1][1] if self.run else self.stage.problem

    @property
    def settings(self) -> Settings:
        return self.stage.pins[self.run - 1][0].run if self.run else self.stage.settings

    @property
    def diagnosis(self) -> Diagnosis:
        return self.stage.pinned[self.run - 1] if self.run else self.stage.live

    @property
    def last(self) -> int:
        return int(self.diagnosis.trace.ends[0])

    @property
    def step(self) -> int:
        if self.wanted is not None:
            return range(self.last + 1)[self.wanted]  # an IndexError beyond the end of the run
        shown = self.stage.view.step
        return self.diagnosis.trace.result_step(0) if shown is None else min(shown, self.last)

    @property
    def w(self) -> Array:
        return self.diagnosis.trace.weights[self.step, 0]

    def weights(self) -> Array:
        """A weight that is 0 on paper comes out as rounding noise, in proportion to where it started."""
        return denoised(self.w, 10 * np.abs(self.diagnosis.trace.weights[0, 0]))

    def needed(self) -> float:
        arrived = self.diagnosis.converged_at[0]
        return arrived if np.isfinite(arrived) else self.diagnosis.predicted_steps[0]

    def rss(self, w: Array | None) -> float | None:
        return None if w is None or not self.problem.fit else float(self.problem.fit.rss(w))

    def cloud(self) -> float | None:
        return None if self.problem.optimum.weights is None else self.diagnosis.statistics.cloud[0]

    def new_x(self) -> Array | None:
        fit = self.problem.fit
        return inputs_to_predict(fit.sample, self.stage.view.new_x).ravel() if fit else None

    def prediction(self) -> Array | None:
        fit, x = self.problem.fit, self.new_x()
        return fit.predict(self.w, fit.sample.encode(x)) if fit and x is not None else None

    def validation(self, read: Callable[[Array], Any]) -> Any:
        losses = self.diagnosis.trace.validation
        return None if losses is None else read(losses[:, 0])


# Each gives a number or several, or None where the scene has no such thing.
FACTS: dict[str, Callable[[RunAtStep], Any]] = {
    "rate": lambda at: at.settings.lr,
    "rate_now": lambda at: at.diagnosis.trace.rates_at(np.array([min(at.step, at.last - 1)]), 0),
    "beta": lambda at: at.settings.hyperparameters.get("beta"),
    "patience": lambda at: at.settings.patience,
    "start": lambda at: at.settings.start,
    "step": lambda at: at.step,
    "steps": lambda at: at.last,
    "needed": RunAtStep.needed,
    "limit": lambda at: at.diagnosis.stability.limit,
    "local_limit": lambda at: limits_along(at.diagnosis.trace, np.array([at.step])),
    "best_rate": lambda at: at.diagnosis.stability.best,
    "curvatures": lambda at: at.problem.quadratic and at.problem.quadratic.eigenvalues[[0, -1]],
    "condition": lambda at: at.problem.quadratic and at.problem.quadratic.condition,
    "weights": RunAtStep.weights,
    "coefficients": lambda at: at.problem.coefficients(at.w),
    "gradient": lambda at: at.problem.gradient(at.w),
    "steepness": lambda at: np.linalg.norm(at.problem.gradient(at.w)),
    "loss": lambda at: at.diagnosis.trace.losses[at.step, 0],
    "rss": lambda at: at.rss(at.w),
    "optimum": lambda at: at.problem.optimum.weights,
    "best_loss": lambda at: at.problem.optimum.loss,
    "best_rss": lambda at: at.rss(at.problem.optimum.weights),
    "cloud": RunAtStep.cloud,
    "validation": lambda at: at.validation(lambda losses: losses[at.step]),
    "best_validation": lambda at: at.validation(np.nanmin),
    "best_step": lambda at: at.validation(np.nanargmin),
    "new_x": RunAtStep.new_x,
    "prediction": RunAtStep.prediction,
}


def fill(text: str, stage: Stage) -> str:
    """Replace each known {name}. Anything else, and any fact that this scene lacks, stays as it was typed."""

    def in_words(match: re.Match[str]) -> str:
        return _symbol(match, stage) or _fact(match, stage) or match[0]

    def in_latex(match: re.Match[str]) -> str:
        if name := _symbol(match, stage):
            return f"{{{symbol(name)}}}"
        return typeset.numbers(_fact(match, stage) or "") or match[0]

    filled, position = "", 0
    for formula in typeset.FORMULA.finditer(text):
        filled += PLACEHOLDER.sub(in_words, text[position : formula.start()])
        filled += PLACEHOLDER_IN_LATEX.sub(in_latex, formula[0])
        position = formula.end()
    return filled + PLACEHOLDER.sub(in_words, text[position:])


def _symbol(match: re.Match[str], stage: Stage) -> str | None:
    notation = stage.notation
    if match["subscript"] and match[0] == f"{{w{match['subscript']}}}":
        return notation.weight(int(match["subscript"]))
    return {"{w}": notation.w, "{lr}": notation.lr, "{E}": notation.E}.get(match[0])


def value_of(placeholder: str, stage: Stage) -> Array | None:
    """The numbers for a placeholder without its braces, such as "optimum[1]"; None if the scene has none."""
    match = PLACEHOLDER.fullmatch(f"{{{placeholder}}}")
    return _values(match, stage) if match else None


@np.errstate(all="ignore")
def _values(match: re.Match[str], stage: Stage) -> Array | None:
    if match["name"] not in FACTS or match["subscript"]:
        return None
    at = RunAtStep(stage, int(match["pin"] or 0), int(match["step"]) if match["step"] else None)
    try:
        values = np.array(FACTS[match["name"]](at), dtype=float, ndmin=1)  # None becomes NaN
        values = values[[int(match["entry"])]] if match["entry"] else values
    except (IndexError, ValueError):  # no such run, step or entry, or no x to predict at
        return None
    return values if values.size and np.isfinite(values).all() else None


def _fact(match: re.Match[str], stage: Stage) -> str | None:
    if (values := _values(match, stage)) is None:
        return None
    # A rate that was typed as 0.49999 must not read as 0.5, but 8/17 is rounded like any result.
    is_typed_rate = match["name"] == "rate" and rounded(values[0], TYPED_DIGITS) == values[0]
    digits = int(match["digits"] or (TYPED_DIGITS if is_typed_rate else DIGITS))
    if match["digits"]:  # otherwise a large count keeps all its digits
        values = np.array([rounded(value, digits) for value in values])
    return number(values[0], digits) if values.size == 1 else point(values, digits)
