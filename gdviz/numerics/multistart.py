"""Choose the best minimum from the ends of many descents, or explain why there is none."""

import numpy as np

from gdviz.numerics.arrays import Array, Indices
from gdviz.numerics.classification import is_pole, is_regular, local_kinds
from gdviz.numerics.objective import Objective, Optimum
from gdviz.numerics.quadratic import EPS
from gdviz.numerics.tolerances import HUGE, NOISIER, SIGNIFICANT, SINGULAR, TIE
from gdviz.numerics.trust_region import curvature
from gdviz.numerics.valleys import falls_for_ever, uncertainty
from gdviz.text import number, point, rounded

ROUND_OFF = (1e-4, 1e-8)  # shares of the scale, the coarser first
POLE_RADII = np.array([1e-8, 1e-7, 1e-6])  # the same, for the three distances that show a pole


def round_off(problem: Objective, w: Array, scale: Array) -> Array:
    """Round a point if that makes it no worse: 1e-13 becomes 0, and 0.99999999 becomes 1."""
    loss, steepness = problem.loss(w), np.abs(problem.gradient(w) * scale).max()
    for precision in ROUND_OFF:
        digits = -np.log10(precision * scale)
        simple = np.array([round(float(u), int(n)) + 0.0 for u, n in zip(w, digits, strict=True)])
        no_steeper = not problem.smooth or np.abs(problem.gradient(simple) * scale).max() <= steepness
        if no_steeper and problem.loss(simple) <= loss + 4 * EPS * abs(loss):
            return simple
    return w


def nearest_first(points: Array) -> Indices:
    """The order by distance from the origin. Of mirror images, the positive, ascending one is first."""
    tie_break = points * np.linspace(1e-3, 2e-3, points.shape[1])
    return np.argsort((np.abs(points) - tie_break).sum(axis=1))


def levels(problem: Objective, points: Array, loss_scale: float) -> Array:
    """The losses at their worst, so that no point wins by rounding. Those that tie for lowest are equal."""
    loss, noise = problem.loss(points), uncertainty(problem, points)
    worst = np.where(np.isfinite(loss + noise), loss + noise, np.inf)
    as_low = loss <= worst.min() + TIE * loss_scale
    as_certain = noise <= NOISIER * noise[worst.argmin()] + TIE * loss_scale
    return np.where(as_low & as_certain, worst.min(), worst)


def ranking(problem: Objective, points: Array, loss_scale: float) -> Indices:
    """The order by loss. Of the points that tie for lowest, the nearest to the origin is first."""
    order = nearest_first(points)
    return order[np.argsort(levels(problem, points[order], loss_scale), kind="stable")]


def conclude(problem: Objective, ends: Array, scales: Array, loss_scale: float, starts: Array) -> Optimum:
    """The optimum, from ranked ends. `loss_scale` is a typical gap; the descents began at `starts`."""
    level = levels(problem, ends, loss_scale)
    ends, scales = ends[level == level[0]], scales[level == level[0]]
    kinds, regular = local_kinds(problem, ends, scales), is_regular(problem, ends, scales)
    regular &= curvature(problem, ends, scales)[0][:, 0] > SINGULAR * loss_scale
    # Only a loss with kinks can be lowest on a whole flat region.
    found = np.flatnonzero((kinds == "minimum") | ((kinds == "flat") & (not problem.smooth)))
    for at in [*found[regular[found]], *found[:3]]:
        if regular[at] or not falls_for_ever(problem, ends[at], scales[at], loss_scale):
            w = round_off(problem, ends[at], scales[at])
            note = f"The best minimum that a search found; a lower one may exist. {_searched(starts)}"
            return Optimum("numerical", w, float(problem.loss(w)), note)

    w, scale, loss = ends[0], scales[0], problem.loss(ends[0])
    axes = np.concatenate([np.diag(scale), -np.diag(scale)])
    near = problem.loss(w + axes[:, None] * POLE_RADII[:, None])
    place = point(np.where(np.abs(w) < SIGNIFICANT * scale, 0, w))
    if is_pole(near).any():
        return Optimum("none", note=f"A search found the loss falling ever faster towards {place}.")
    if np.isnan(near).any() and abs(loss) < HUGE:
        return Optimum("unknown", note=f"The lowest loss found is at the edge of the domain, near {place}.")
    if loss < -HUGE or falls_for_ever(problem, w, scale, loss_scale):
        return no_minimum(problem, w)
    note = (
        f"The lowest point that a search found, {place}, was not confirmed as a minimum. {_searched(starts)}"
    )
    return Optimum("unknown", note=note)


def no_minimum(problem: Objective, w: Array) -> Optimum:
    """For a search that found lower points ever further out, and stopped at w."""
    reached = f"down to {number(float(problem.loss(w)))} at {point(w, 3)}"
    return Optimum(
        "none", note=f"A search found ever lower losses as the weights grow, {reached}, and no lowest point."
    )


def _searched(starts: Array) -> str:
    """A sentence on where the search looked."""
    ranges = np.quantile(starts if starts.shape[1] <= 2 else starts.reshape(-1, 1), [0.1, 0.9], axis=0).T
    box = " by ".join(f"{number(low, 2)} to {number(high, 2)}" for low, high in ranges)
    furthest = number(rounded(float(np.abs(starts).max())))
    return f"It descended from {len(starts)} starts, mostly within {box}, and as far out as {furthest}."
