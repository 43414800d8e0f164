"""The design matrix of a linear model: its terms, and how they are scaled."""

from dataclasses import dataclass

import numpy as np

from gdviz import limits
from gdviz.data.sample import Sample
from gdviz.errors import InputError
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array
from gdviz.numerics.chunks import BLOCK_ROWS, blocks
from gdviz.text import SUPERSCRIPTS, number, rounded

DISTINCT = 1e-12  # the least singular value of unit columns that leaves a fit about three digits


def require_squarable(name: str, largest: float) -> None:
    if not (largest == 0 or 1e-60 < largest < 1e60):
        raise InputError(f"The values of {name} are too extreme to square safely. Change its units.")


def _are_distinct(columns: Array) -> bool:
    return bool(np.linalg.svd(columns / np.linalg.norm(columns, axis=0), compute_uv=False)[-1] > DISTINCT)


@dataclass(frozen=True, eq=False)
class Design:
    """The terms are a column of ones, and the features or the powers of a single one."""

    sample: Sample
    scaling: str
    intercept: bool
    degree: int

    def __post_init__(self) -> None:
        if self.degree > 1 and len(self.sample.x_names) > 1:
            raise InputError(
                "A degree above 1 takes the powers of a single column. Choose one x, or degree 1."
            )
        if self.scaling in ("center", "minmax") and not self.intercept:
            raise InputError(
                "This scaling needs an intercept to absorb its shift. Turn it on, or standardize."
            )
        size = len(self.terms)
        limits.require(size, limits.WEIGHTS, "weights", "Choose fewer columns or a lower degree.")
        limits.require(
            size * len(self.sample.y), limits.DESIGN, "rows × weights", "Choose fewer columns or rows."
        )
        for name, largest in zip(self.terms, np.abs(self.extremes).max(axis=0), strict=True):
            require_squarable(name, largest)

    def require_distinct_powers(self) -> None:
        """Refuse a degree whose best weights would cancel each other in more digits than a number has."""
        if self.degree == 1:
            return
        x = np.unique(self.sample.x)
        x = x if self.intercept else x[x != 0]
        terms = self.expand(x[np.linspace(0, len(x) - 1, min(len(x), 1000), dtype=int), None])
        if len(x) < 2 or _are_distinct(terms):
            return
        distinct_terms = sum(_are_distinct(terms[:, :size]) for size in range(1, len(self.terms) + 1))
        highest = distinct_terms - self.intercept
        name, middle = self.sample.x_names[0], number(rounded(float(np.median(x)), 4), 4)
        shift = f", or subtract about {middle} from {name} first" if x[0] * x[-1] >= 0 else ""
        raise InputError(
            f"At degree {self.degree}, the powers of {name} are too alike for 16 digits to tell apart, so no "
            f"fit could be trusted. Use degree {max(highest, 1)} or less{shift}."
        )

    @lazy
    def terms(self) -> list[str]:
        """What each weight multiplies."""
        names = list(self.sample.x_names)
        powers = [names[0] + str(power).translate(SUPERSCRIPTS) for power in range(2, self.degree + 1)]
        return ["intercept", *names, *powers] if self.intercept else names + powers

    def expand(self, x: Array) -> Array:
        """(m, d): the terms in the data's units."""
        terms = np.empty((len(x), len(self.terms)), dtype=x.dtype, order="F")
        terms[:, : int(self.intercept)] = 1
        with np.errstate(over="ignore"):
            terms[:, int(self.intercept) :] = x ** np.arange(1, self.degree + 1) if self.degree > 1 else x
        return terms

    @lazy
    def raw(self) -> Array:
        return self.expand(self.sample.x)

    @lazy
    def extremes(self) -> Array:
        """(2, d): the lowest and the highest value of each term."""
        return np.array([self.raw.min(axis=0), self.raw.max(axis=0)])

    @lazy
    def standard(self) -> tuple[Array, Array]:
        """The shift and scale that standardize each term. Without an intercept there is no shift."""
        mean, rows = self.raw.mean(axis=0), len(self.raw)
        squares = sum(np.square(self.raw[part] - mean).sum(axis=0) for part in blocks(rows, BLOCK_ROWS))
        spread = np.sqrt(squares / rows)
        constant = np.ptp(self.extremes, axis=0) <= 4e-16 * np.abs(mean)
        shift = np.where(constant, self.raw[0], mean) * self.intercept
        shift[0] = 0
        return shift, np.where(constant, 1.0, spread)

    @lazy
    def units(self) -> tuple[Array, Array]:
        """The shift and scale that the solver's coordinates use."""
        shift, scale = self.standard
        if self.scaling == "minmax":
            low, extent = self.extremes[0], np.ptp(self.extremes, axis=0)
            varies = extent > 4e-16 * np.abs(low)
            return np.where(varies, low, shift), np.where(varies, extent, 1)
        if self.scaling == "none":
            shift = np.zeros_like(shift)
        return shift, scale if self.scaling == "standardize" else np.ones_like(scale)

    def at(self, x: Array) -> Array:
        """(m, d): the terms of these raw rows, as the solver sees them."""
        shift, scale = self.units
        return (self.expand(x) - shift) / scale

    @lazy
    def matrix(self) -> Array:
        """The same for the training rows."""
        return np.ascontiguousarray(self.at(self.sample.x))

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

    def source(self) -> list[str]:
        """NumPy source that builds X and y. Users' text appears only as Python literals."""
        columns = zip(self.sample.x_names, self.sample.x.T.tolist(), strict=True)
        lines = [
            "columns = [",
            *(f"    ({name!a}, {values})," for name, values in columns),
            "]",
            f"y = np.array({self.sample.y.tolist()})",
            "n = len(y)",
            "X = np.column_stack([values for name, values in columns])",
        ]
        if self.degree > 1:
            lines.append(f"X = X ** np.arange(1, {self.degree + 1})")
        if self.scaling != "none":
            shift, scale = (part[int(self.intercept) :].tolist() for part in self.units)
            lines.append(f"X = (X - {shift}) / {scale}  # {self.scaling}")
        return [*lines, "X = np.column_stack([np.ones(n), X])"] if self.intercept else lines
