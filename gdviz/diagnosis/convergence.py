"""When a point counts as being at the optimum. No threshold is in the data's units."""

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem

GAP_SHARE = 1e-6  # of the start's loss gap
DISTANCE_SHARE = 1e-3  # of the start's distance: the loss can fall a millionfold with the line still wrong
LOSS_SCALE_SHARE = 1e-4  # of the problem's own relief: a far start makes the first two too easy
STAY = 10  # steps that a stochastic or adaptive run must have stayed


def tolerances(problem: Problem, start_gap: Array, start_distance: Array) -> tuple[Array, Array]:
    """The largest loss gap and distance that still count as arrived."""
    return np.minimum(
        GAP_SHARE * start_gap, LOSS_SCALE_SHARE * problem.loss_scale
    ), DISTANCE_SHARE * start_distance


def within(gap: Array, distance: Array, allowed: tuple[Array, Array], rounding: Array | float) -> np.ndarray:
    return (gap <= rounding) | ((gap <= allowed[0]) & (distance <= allowed[1]))
