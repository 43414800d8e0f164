"""A log as arrays, with the precision to which it was written."""

from dataclasses import dataclass, replace

import numpy as np

from gdviz.engine.log import Log
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array, Indices, Mask
from gdviz.numerics.quadratic import norm
from gdviz.numerics.tolerances import HUGE
from gdviz.replays import thresholds

SAMPLED = 300  # values of a column whose digits are counted


@dataclass(frozen=True, eq=False)
class Observed:
    steps: Indices  # (rows,), as the log numbers them
    weights: Array  # (rows, d)
    rounding: Array  # (rows, d), the most that writing each number down can have changed it

    @classmethod
    def of(cls, log: Log) -> "Observed":
        weights = np.array(log.weights)
        return cls(np.array(log.steps), weights, rounding_of(weights))

    @lazy
    def gaps(self) -> Indices:
        return np.diff(self.steps)

    @lazy
    def error(self) -> Array:
        """The rounding, and what single precision adds. A small weight is disturbed by the large ones."""
        sizes = np.abs(self.weights)
        return self.rounding + thresholds.FLOAT32 * (sizes + sizes.max(axis=1, keepdims=True) / 4) + 1e-150

    @lazy
    def constant(self) -> Mask:
        """For each column, whether it never changes."""
        return np.ptp(self.weights, axis=0) == 0

    @property
    def clear(self) -> Mask:
        """For each move from one row to the next, whether it is large enough to show its direction."""
        return np.max(np.abs(np.diff(self.weights, axis=0)) / self.error[1:], axis=1) > thresholds.CLEAR

    @property
    def is_straight(self) -> bool:
        """Whether the whole path lies on one line."""
        moves = np.diff(self.weights, axis=0)
        spread = np.linalg.svd(moves / (np.abs(moves).max() or 1), compute_uv=False)
        return bool(spread[1:].sum() <= thresholds.STRAIGHT * spread[0])

    @property
    def is_coarse(self) -> bool:
        """Whether it has so few digits that unrelated rules might both fit."""
        return bool(np.ptp(self.weights, axis=0).max() < thresholds.COARSE * self.rounding.max())

    @property
    def is_rough(self) -> bool:
        """Whether its late moves are partly chance, as those of batches are."""
        return self._chance > thresholds.ROUGH

    @property
    def is_smooth(self) -> bool:
        """Whether they leave less to chance than any shuffled batches would."""
        return self._chance < thresholds.SMOOTH

    @lazy
    def _chance(self) -> float:
        """The share of a typical late move that the rows before it do not predict. NaN if unknown."""
        rows = min(len(self.steps), max(20, min(2 * len(self.steps) // 3, thresholds.ROUGH_ROWS)))
        weights, error = self.weights[-rows:], self.error[-rows:].max(axis=0)
        if (left := unpredicted(weights)) is None:
            return np.nan
        move = np.median(norm(np.diff(weights, axis=0))) + thresholds.CLEAR * norm(error)
        return float(np.median(norm(left)) / move)

    def head(self, rows: int) -> "Observed":
        return Observed(self.steps[:rows], self.weights[:rows], self.rounding[:rows])

    def ordered(self, order: tuple[int, ...]) -> "Observed":
        return replace(self, weights=self.weights[:, order], rounding=self.rounding[:, order])


def unpredicted(weights: Array) -> Array | None:
    """The part of each change of pace that does not follow from the two rows before it. None if unknown."""
    weights = weights[:, : thresholds.TESTED_WEIGHTS]
    moves = np.diff(weights, axis=0)
    terms = np.column_stack([weights[1:-1] - weights[-1], moves[:-1], np.ones(len(moves) - 1)])
    if len(terms) < 2 * terms.shape[1] or np.abs(weights).max() > HUGE:
        return None
    changes = np.diff(moves, axis=0)
    return changes - terms @ np.linalg.lstsq(terms, changes)[0]


def rounding_of(values: Array) -> Array:
    """Half a unit of the last digit, whether a column has fixed decimals or fixed significant digits."""
    varies = (values != values[0]).any(axis=0)
    rounding = np.empty_like(values)
    for index, column in enumerate(values.T):
        # A column that stays at 0 shows no digits of its own, so it takes the others'.
        rounding[:, index] = _rounding(column, column if varies[index] else values.ravel())
    return rounding


def _rounding(column: Array, shown: Array) -> Array:
    shown = np.unique(np.abs(shown[shown != 0]))
    if not len(shown):
        return np.zeros_like(column)
    shown = shown[np.linspace(0, len(shown) - 1, min(len(shown), SAMPLED)).astype(int)]
    written = [f"{value:.14e}".split("e") for value in shown.tolist()]
    digits = np.array([len(mantissa.rstrip("0")) - 1 for mantissa, _ in written])
    exponents = np.array([int(exponent) for _, exponent in written])
    decimals = max(0, (digits - 1 - exponents).max())
    # NumPy and PyTorch print large numbers with fewer digits than middling ones.
    digits_from_here_up = np.maximum.accumulate(digits[::-1])[::-1]
    own = np.floor(np.log10(np.maximum(np.abs(column), 1e-300)))
    place = np.searchsorted(exponents, np.minimum(own, exponents[-1] - 1))
    return np.maximum(10.0**-decimals, 10.0 ** (own + 1 - digits_from_here_up[place])) / 2
