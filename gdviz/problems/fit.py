"""What problems made from data share: rows, loss conventions, features and their scaling."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from gdviz import limits
from gdviz.data.sample import Sample
from gdviz.errors import InputError
from gdviz.lazy import lazy
from gdviz.numerics.objective import Array
from gdviz.problems.base import Problem
from gdviz.text import SUPERSCRIPTS, Notation


@dataclass(frozen=True)
class Convention:
    """One of the constants that courses put before the residual sum of squares."""

    formula: str
    constant: float
    mean: bool = True

    def factor(self, rows: int) -> float:
        return self.constant / rows if self.mean else self.constant


CONVENTIONS = {
    "sse": Convention("RSS", 1, mean=False),
    "mse": Convention("RSS / n", 1),
    "half_mse": Convention("RSS / 2n", 1 / 2),
    "quarter_mse": Convention("RSS / 4n", 1 / 4),
}
SCALINGS = ("none", "center", "standardize")


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(Problem):
    """A model fitted to rows. `dataclasses.replace` gives the same problem with another option."""

    sample: Sample
    held_out: Sample | None = None

    @property
    def rows(self) -> int:  # type: ignore[override]
        return len(self.sample.y)

    @abstractmethod
    def predict(self, w: Array, x: Array) -> Array:
        """The model's output, (..., m), at m rows of raw features shaped (m, features)."""


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearModel(Fit):
    """A model built on w₀ + w₁x₁ + …, where the xᵢ are columns or powers of one column, perhaps rescaled."""

    scaling: str = "none"
    intercept: bool = True
    degree: int = 1
    convex = True

    def __post_init__(self) -> None:
        if self.degree > 1 and len(self.sample.x_names) > 1:
            raise InputError(
                "A degree above 1 takes the powers of a single column. Choose one x, or degree 1."
            )
        if self.scaling == "center" and not self.intercept:
            raise InputError("Centring needs an intercept to absorb the shift. Turn it on, or do not centre.")
        limits.require(self.size, limits.WEIGHTS, "weights", "Choose fewer columns or a lower degree.")
        limits.require(
            self.size * self.rows, limits.DESIGN, "rows × weights", "Choose fewer columns or rows."
        )
        for name, largest in zip(self.terms, np.abs(self.raw).max(axis=0), strict=True):
            if not (largest == 0 or 1e-60 < largest < 1e60):
                raise InputError(f"The values of {name} are too extreme to square safely. Change its units.")

    @property
    def size(self) -> int:
        return len(self.terms)

    @lazy
    def terms(self) -> list[str]:
        """What each weight multiplies."""
        names = list(self.sample.x_names)
        powers = [names[0] + str(power).translate(SUPERSCRIPTS) for power in range(2, self.degree + 1)]
        return ["intercept"] * self.intercept + names + powers

    def names(self, notation: Notation) -> list[str]:
        return [notation.weight(index + (not self.intercept)) for index in range(self.size)]

    def expand(self, x: Array) -> Array:
        """(m, d): the terms in the data's units, with the column of ones."""
        terms = np.ones((len(x), self.size), dtype=x.dtype, order="F")
        with np.errstate(over="ignore"):
            terms[:, int(self.intercept) :] = x ** np.arange(1, self.degree + 1) if self.degree > 1 else x
        return terms

    @lazy
    def raw(self) -> Array:
        return self.expand(self.sample.x)

    @lazy
    def standard(self) -> tuple[Array, Array]:
        """The shift and scale that standardize each term. Without an intercept there is no shift."""
        mean, spread = self.raw.mean(axis=0), self.raw.std(axis=0)
        constant = np.ptp(self.raw, axis=0) <= 4e-16 * np.abs(mean)
        shift = np.where(constant, self.raw[0], mean) * self.intercept
        shift[0] = 0
        return shift, np.where(constant, 1.0, spread)

    @lazy
    def units(self) -> tuple[Array, Array]:
        """The shift and scale that the solver's coordinates use."""
        shift, scale = self.standard
        return shift * (self.scaling != "none"), scale ** (self.scaling == "standardize")

    def design(self, x: Array) -> Array:
        """(m, d): the terms as the solver sees them."""
        shift, scale = self.units
        return (self.expand(x) - shift) / scale

    @lazy
    def matrix(self) -> Array:
        """The design of the training rows."""
        return np.ascontiguousarray(self.design(self.sample.x))

    def coefficients(self, w: Array) -> Array:
        shift, scale = self.units
        coefficients = w / scale
        if shift.any():
            coefficients[..., 0] -= coefficients @ shift
        return coefficients

    def weights_for(self, coefficients: Array) -> Array:
        shift, scale = self.units
        w = coefficients * scale
        w[..., 0] += coefficients @ shift
        return w
