"""What the logged weights may mean: how the author scaled the data, and in which order they logged."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from gdviz.errors import InputError
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.problems.linear import LinearModel

Order = tuple[int, ...]  # for each of the problem's weights, its column in the log
WORDS = {
    "none": "raw columns",
    "center": "centred columns",
    "standardize": "standardized columns",
    "minmax": "min-max scaled columns",
}


@dataclass(frozen=True, eq=False)
class Scaling:
    """The author's columns: those of `shown`, with each feature and y changed a little further."""

    shown: Problem  # the given problem, under the nearest scaling that gdviz offers
    words: str = ""  # empty for raw columns that were given so
    stretch: Array | float = 1.0  # their features are the shown ones times this
    y_shift: float = 0.0
    y_scale: float = 1.0

    @lazy
    def problem(self) -> Problem:
        """The problem that the author's code descends."""
        model = self.shown.linear
        if not model or (np.all(self.stretch == 1) and (self.y_shift, self.y_scale) == (0, 1)):
            return self.shown
        first = int(model.design.intercept)
        sample = replace(
            model.sample,
            x=model.design.matrix[:, first:] * self.stretch,
            y=(model.sample.y - self.y_shift) / self.y_scale,
            x_names=tuple(model.design.terms[first:]),
        )
        options = model.options.replace(scaling="none", degree=1)
        return replace(model, sample=sample, held_out=None, options=options)

    def to_shown(self, w: Array) -> Array:
        """The author's weights as those of `shown` that give the same predictions."""
        if self.problem is self.shown:
            return w
        assert self.shown.linear
        first, shown = int(self.shown.linear.design.intercept), w * self.y_scale
        shown[..., first:] *= self.stretch
        shown[..., 0] += self.y_shift
        return shown


def as_given(problem: Problem) -> Scaling:
    scaling = problem.linear.options.scaling if problem.linear else "none"
    return Scaling(problem, "" if scaling == "none" else WORDS[scaling])


def scalings(problem: Problem) -> Iterator[Scaling]:
    """The given columns, and then the usual ways to scale them."""
    yield as_given(problem)
    model = problem.linear
    if not (model and model.design.intercept and model.size > 1 and model.rows > 1):
        return
    standard = _rescaled(model, "standardize")
    if standard and standard is not model:
        yield Scaling(standard, WORDS["standardize"])
    if standard:
        unbiased = float(np.sqrt(1 - 1 / model.rows))  # pandas and PyTorch divide by n − 1
        yield Scaling(standard, "standardized columns (with n − 1 in the variance)", unbiased)
    for name in ("none", "minmax", "center"):
        if (other := _rescaled(model, name)) and other is not model:
            yield Scaling(other, WORDS[name])
    y = model.sample.y
    if standard and model.predicts_linearly and np.ptp(y):
        for stretch in (1.0, unbiased):
            yield Scaling(standard, "standardized columns and y", stretch, y.mean(), y.std() / stretch)


def _rescaled(model: LinearModel, scaling: str) -> LinearModel | None:
    try:
        return model if scaling == model.options.scaling else model.rescaled(scaling)
    except InputError:
        return None


def orders(size: int) -> list[Order]:
    """The problem's own order, the intercept last, and the reverse; of three weights, every order."""
    own = tuple(range(size))
    usual = [own, (size - 1, *own[:-1]), own[::-1]]
    return list(dict.fromkeys([*usual, *(permutations(own) if size <= 3 else ())]))
