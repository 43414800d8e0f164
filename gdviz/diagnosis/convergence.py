"""When a point counts as being at the optimum."""

from dataclasses import dataclass

import numpy as np

from gdviz.diagnosis import thresholds
from gdviz.numerics.arrays import Array, Indices, Mask
from gdviz.numerics.quadratic import EPS, norm
from gdviz.numerics.tolerances import ROUNDING, SIGNIFICANT
from gdviz.problems.base import Problem


def loss_scale(problem: Problem) -> float:
    """The problem's own, or 0 if it has none."""
    return float(problem.loss_scale) if np.isfinite(problem.loss_scale) else 0.0


def rounding_error(problem: Problem, loss: Array) -> Array:
    """The error of a loss of this size. A small residual is the difference of large terms."""
    size, scale = np.abs(loss), loss_scale(problem)
    return 8 * EPS * (size + np.sqrt(size) * np.sqrt(scale)) + EPS**2 * scale


@np.errstate(all="ignore")
def rounding_at_optimum(problem: Problem) -> float:
    """What the last digits of the best weights do to the loss: on a kink, far more than in a bowl."""
    if (best := problem.optimum.weights) is None:
        return 0.0
    change = float(np.ptp(problem.loss(np.outer([1, 1 + ROUNDING], best))))
    return change if change < SIGNIFICANT * loss_scale(problem) else 0.0  # a larger one is a jump


@dataclass(frozen=True)
class Tolerance:
    """How far from its target each run may be. Arrays have one entry, or one row, for each run."""

    gap: Array
    distance: Array
    weights: Array
    rounding: Array  # a gap this small is enough by itself, within the distance `close`
    close: float

    @classmethod
    def of(
        cls, problem: Problem, start_gap: Array, start_errors: Array, target: Array, level: Array
    ) -> "Tolerance":
        gap = np.minimum(thresholds.GAP_SHARE * start_gap, thresholds.LOSS_SCALE_SHARE * problem.loss_scale)
        distance, sizes, ways = norm(start_errors), np.abs(target), np.abs(start_errors)
        as_good_as_zero = sizes < thresholds.DISTANCE_SHARE * ways
        weights = np.where(as_good_as_zero, thresholds.DISTANCE_SHARE * ways, thresholds.WEIGHT_SHARE * sizes)
        weights[np.maximum(sizes, ways) <= thresholds.NO_SIZE * distance[:, None]] = np.inf
        if problem.quadratic:
            rounding, close = np.full(len(gap), problem.quadratic.rounding_error), np.inf
        else:
            if problem.rows:  # a close fit's loss is tiny beside the start's, and must still be reached
                inexact = level > thresholds.EXACT_FIT * loss_scale(problem)
                gap = np.where(inexact, np.minimum(gap, thresholds.OWN_LOSS_SHARE * level), gap)
            rounding, close = rounding_error(problem, level), thresholds.CLOSE * float(norm(problem.widths))
        return cls(gap, thresholds.DISTANCE_SHARE * distance, weights, rounding, close)

    def holds(self, gap: Array, distance: Array, errors: Array, runs: Indices | slice = slice(None)) -> Mask:
        """`errors` has each weight's own. The last axis of `gap` and `distance` is that of these runs."""
        exact = (gap <= self.rounding[runs]) & (distance <= self.close)
        near = (gap <= self.gap[runs]) & (distance <= self.distance[runs])
        return exact | (near & (np.abs(errors) <= self.weights[runs]).all(axis=-1))
