"""The minimum of a convex loss: a smooth part, and perhaps a sum of absolute values."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective, Optimum, pseudo_inverse
from gdviz.numerics.quadratic import EPS
from gdviz.progress import pulse

NEWTON_STEPS = 200
FINEST_ROUNDING = 1e-11  # against the kinks' arguments; with less, the Hessian is singular in float64
BESIDE_KINK = 1e3  # a rounded kink holds its argument within so many times the rounding
SOLVED = 1e-9  # the share of the loss that one more step may still promise
STAGE_SOLVED = 1e-3  # the same before the rounding shrinks, as a share of what the rounding itself adds
METRIC_FADE, LEAST_METRIC = 0.01, 1e-10  # the factor on the metric's share at each step, and its floor
SLOPE_LEFT = 0.1  # the share of its first slope at which a line search stops
FOUND = "Found by Newton's method. The loss is convex, so no other point is lower."
UNKNOWN = Optimum("unknown", note="Newton's method did not find where the loss is lowest.")


@dataclass(frozen=True)
class Kinks:
    """Σ costs·|rows·w − offsets|."""

    rows: Array
    offsets: Array
    costs: Array

    def loss(self, w: Array) -> float:
        return float(self.costs @ np.abs(self.rows @ w - self.offsets))


def minimize(smooth: Objective, kinks: Kinks, start: Array, metric: Array, scale: float) -> Optimum:
    """Newton's method on ever less rounded kinks. `scale` is a usual size of the kinks' arguments.

    Each |u| is rounded to √(u² + μ²). Keeping an estimate of its slope apart from u lets Newton's method
    converge quickly at any μ (Chan, Golub and Mulet, 1999).
    """
    w, slopes = start, np.zeros(len(kinks.costs))
    finest = max(FINEST_ROUNDING * scale, 1e3 * EPS * np.abs(kinks.offsets).max(initial=0))
    roundings = np.geomspace(max(scale, finest), finest, 10) if len(slopes) else [0.0]
    for rounding in roundings:
        w, slopes, left = _newton(smooth, kinks, w, slopes, metric, rounding)

    def loss(w: Array) -> float:
        return float(smooth.loss(w)) + kinks.loss(w)

    # Move exactly onto the kinks that it has come to rest beside.
    misses = kinks.rows @ w - kinks.offsets
    active = np.abs(misses) <= BESIDE_KINK * finest
    exact = w - np.linalg.lstsq(kinks.rows[active], misses[active])[0]
    w = exact if loss(exact) <= loss(w) * (1 + 1e-13) else w
    is_solved = left <= SOLVED * max(loss(w), EPS * loss(start)) + finest
    return Optimum("numerical", w, note=FOUND) if is_solved else UNKNOWN


def _newton(
    smooth: Objective, kinks: Kinks, w: Array, slopes: Array, metric: Array, rounding: float
) -> tuple[Array, Array, float]:
    """The weights, the kinks' slopes, and the fall in the loss that one more step would promise."""
    for step in range(NEWTON_STEPS):
        pulse()
        u = kinks.rows @ w - kinks.offsets
        size = np.hypot(u, rounding)
        curvatures = (1 - slopes * u / size) / size
        gradient, hessian = smooth.gradient(w) + (kinks.costs * u / size) @ kinks.rows, smooth.hessian(w)
        # Where the smooth part is straight its Hessian says nothing, so a fading share of `metric` is added.
        usual = np.trace(hessian) / np.trace(metric) or (0 if len(u) else 1)
        hessian = hessian + max(METRIC_FADE ** (step + bool(len(u))), LEAST_METRIC) * usual * metric
        hessian = hessian + kinks.rows.T * (kinks.costs * curvatures) @ kinks.rows
        direction = -pseudo_inverse(hessian[None])[0] @ gradient
        change, promised = kinks.rows @ direction, -float(gradient @ direction)
        slopes = np.clip(u / size + curvatures * change, -1, 1)
        length = _bottom(partial(_slope, smooth, kinks.costs, w, direction, u, change, rounding), -promised)
        w, before = w + length * direction, w
        enough = STAGE_SOLVED * rounding * kinks.costs.min() if len(u) else 0
        if (promised <= enough and step > 0) or np.abs(w - before).max() <= 16 * EPS * np.abs(w).max():
            break
    return w, slopes, promised * min(length, 1)


def _slope(
    smooth: Objective,
    costs: Array,
    w: Array,
    direction: Array,
    u: Array,
    change: Array,
    rounding: float,
    t: float,
) -> float:
    """The slope of the rounded loss along the direction, at length t."""
    moved = u + t * change
    return float(
        smooth.gradient(w + t * direction) @ direction + (costs * moved / np.hypot(moved, rounding)) @ change
    )


def _bottom(slope: Callable[[float], float], first: float) -> float:
    """A step length at which a convex function of it has lost most of its first slope."""
    low, high, length = 0.0, np.inf, 1.0
    for _ in range(60):
        here = slope(length)
        if abs(here) <= SLOPE_LEFT * abs(first) or high - low <= 1e-6 * low:
            break
        low, high = (length, high) if here < 0 else (low, length)
        if high == np.inf:
            length = 8 * low
        elif low == 0:
            length = high / 8
        else:
            length = (low + high) / 2
    return length
