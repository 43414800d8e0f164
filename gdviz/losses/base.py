"""What a loss declares. Whatever it leaves out, gdviz does not claim."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from gdviz.frozen import Frozen, Registry
from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Optimum

LOSSES: Registry["Loss"] = Registry()


class Loss(Frozen):
    """A loss of one number u for each row: the residual r = ŷ − y or, for classes, the margin.

    The whole loss is `weight(n)` times the sum of `value(u)` over n rows. A subclass that has a name is
    registered, and its fields become options of the problem.
    """

    name: ClassVar[str]
    title: ClassVar[str]  # in a menu
    formula: ClassVar[str]  # the whole loss in plain text
    latex: ClassVar[str]
    classifies: ClassVar[bool] = False  # y is 0 or 1, and u is the score, negated where y is 0
    constant: ClassVar[float] = 1.0
    mean: ClassVar[bool] = True  # the sum is divided by n

    # Theory
    convex: ClassVar[bool] = False
    smooth: ClassVar[bool] = False  # its slope has no jump
    is_quadratic: ClassVar[bool] = False  # value(u) = u²/2, so QR gives the optimum
    is_absolute: ClassVar[bool] = False  # value(u) = |u|, the one kink whose optimum can be found
    bounded_slope: ClassVar[bool] = False
    max_curvature: ClassVar[float | None] = None  # of one row
    analytic_within: ClassVar[float] = 0.0  # `value` has no singularity closer than this to the real axis

    # The worked gradient is Σ slope·x. This is the slope's symbol, and what it stands for.
    slope_symbol: ClassVar[str] = "s"
    slope_formula: ClassVar[str] = "the slope of the loss at r"

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if "name" in vars(cls):
            LOSSES[cls.name] = cls.model_construct()

    @abstractmethod
    def value(self, u: Array) -> Array: ...

    @abstractmethod
    def slope(self, u: Array) -> Array: ...

    @abstractmethod
    def curvature(self, u: Array) -> Array: ...

    def total(self, u: Array, counts: Array | None = None) -> Array:
        """The sum of `value` over the last axis, with each entry taken `counts` times."""
        return self.value(u).sum(axis=-1) if counts is None else np.vecdot(self.value(u), counts)

    def total_and_slope(self, u: Array, counts: Array | None = None) -> tuple[Array, Array]:
        """A loss whose value and slope have a costly part in common computes it once here."""
        return self.total(u, counts), self.slope(u)

    def weight(self, rows: int) -> float:
        return self.constant / rows if self.mean else self.constant

    def predict(self, scores: Array) -> Array:
        """The model's output, given the weighted sum of a row's features."""
        return scores

    def source(self) -> str | None:
        """NumPy source for each row's slope by its score, in terms of the arrays `score` and `y`."""
        return None

    def against_outliers(self, spread: float) -> dict[str, float] | None:
        """If it cures outliers, its parameters for that, given the spread of the other residuals."""
        return None

    def minimize(self, design: Array, y: Array, rounding: float) -> Optimum | None:
        """The loss's own way to the optimum of a standardized design of full rank, with no penalty."""
        return None
