"""The minimum of a smooth convex loss on rows."""

from collections.abc import Callable

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective, Optimum, pseudo_inverse
from gdviz.numerics.quadratic import EPS
from gdviz.progress import pulse

NEWTON_STEPS = 200
FOUND = "Found by Newton's method. The loss is convex, so no other point is lower."


def minimize(problem: Objective, start: Array, metric: Array, slope_scale: float) -> Optimum:
    """Newton's method with a line search. `slope_scale` is the size of the terms that the gradient sums.

    Where the loss is straight the Hessian says nothing, so a fading multiple of `metric` is added to it.
    """
    w, best, least = start, start, np.inf
    for step in range(NEWTON_STEPS):
        pulse()
        gradient = problem.gradient(w)
        steepness = float(np.abs(gradient).max())
        if steepness < least:
            best, least = w, steepness
        if steepness <= 16 * EPS * slope_scale:
            break
        hessian = problem.hessian(w)
        damping = max(0.1**step, 1e-9) * (np.trace(hessian) / np.trace(metric) or 1)
        direction = -pseudo_inverse((hessian + damping * metric)[None])[0] @ gradient
        length = _bottom(lambda t, w=w, d=direction: float(problem.gradient(w + t * d) @ d))  # type: ignore[misc]
        moved = w + length * direction
        if np.abs(moved - w).max() <= 4 * EPS * np.abs(w).max():
            break
        w = moved
    if least > 1e-6 * slope_scale:
        return Optimum("unknown", note="Newton's method did not find where the loss is lowest.")
    return Optimum("numerical", best, note=FOUND)


def _bottom(slope: Callable[[float], float]) -> float:
    """A step length at which a convex function of it has lost nearly all of its first slope."""
    low, high, length, first = 0.0, np.inf, 1.0, slope(0)
    for _ in range(200):
        here = slope(length)
        if abs(here) <= 0.01 * abs(first) or high - low <= 4 * EPS * low:
            break
        low, high = (length, high) if here < 0 else (low, length)
        length = 16 * low if high == np.inf else (low + high) / 2 if low else high / 16
    return length
