"""Choose the best minimum from the ends of many descents, or exsimple why there is none."""

import numpy as np

from gdviz.numerics.arrays import Array, Indices, Mask, Window
from gdviz.numerics.classification import is_pole, local_kinds, rounding_error
from gdviz.numerics.objective import Objective, Optimum
from gdviz.numerics.quadratic import EPS
from gdviz.numerics.tolerances import HUGE, ROUNDING, SINGULAR, TINY
from gdviz.numerics.trust_region import curvature, minimize
from gdviz.text import point, rounded

FOUND = "The best minimum known, from a search with many starts. A lower one may exist elsewhere."
NO_MINIMUM = Optimum(
    "none", note="A search found the loss still falling as the weights grow, so no point is lowest."
)
UNKNOWN = Optimum("unknown", note="A search with many starts could not tell where the loss is lowest.")


def round_off(problem: Objective, w: Array, scale: Array) -> Array:
    """Round a point if that makes it no worse: 1e-13 becomes 0, and 0.99999999 becomes 1."""
    loss, steepness = problem.loss(w), np.abs(problem.gradient(w) * scale).max()
    for precision in (1e-4, 1e-8):
        digits = -np.log10(precision * scale)
        simple = np.array([round(float(u), int(n)) + 0.0 for u, n in zip(w, digits, strict=True)])
        no_higher = problem.loss(simple) <= loss + 4 * EPS * abs(loss)
        if no_higher and np.abs(problem.gradient(simple) * scale).max() <= steepness:
            return simple
    return w


def nearest_first(points: Array) -> Indices:
    """The order by distance from the origin. Of mirror images, the positive, ascending one is first."""
    return np.argsort((np.abs(points) - points * np.linspace(1e-3, 2e-3, points.shape[1])).sum(axis=1))


def _levels(problem: Objective, points: Array, tie: float) -> Array:
    """The losses, with those that tie for lowest made equal."""
    loss = problem.loss(points)
    loss = np.where(np.isfinite(loss), loss, np.inf)
    return np.maximum(loss, loss.min() + tie + ROUNDING * abs(loss.min()))


def ranked(problem: Objective, ends: Array, scales: Array, tie: float) -> tuple[Array, Array]:
    """Points and their scales, lowest first. Of those that tie for lowest, the nearest is first."""
    order = nearest_first(ends)
    order = order[np.argsort(_levels(problem, ends[order], tie), kind="stable")]
    return ends[order], scales[order]


def conclude(problem: Objective, ends: Array, scales: Array, tie: float, kinked: bool) -> Optimum:
    """The optimum, from ranked ends. Only a piecewise loss can attain it on a flat region."""
    levels = _levels(problem, ends, tie)
    if not np.isfinite(levels[0]):
        return UNKNOWN
    ends, scales = ends[levels == levels[0]], scales[levels == levels[0]]
    kinds = local_kinds(problem, ends, scales)
    attained = np.full(len(ends), True) if kinked else ~is_asymptote(problem, ends, tie)
    best = [*np.flatnonzero((kinds == "minimum") & attained), *np.flatnonzero((kinds == "flat") & kinked)]
    if not best:
        return _without_minimum(problem, ends[0], scales[0])
    w, scale = round_off(problem, ends[best[0]], scales[best[0]]), scales[best[0]]
    eigenvalues = curvature(problem, w[None], scale[None])[0][0]
    if eigenvalues[0] < SINGULAR * eigenvalues[-1] and _falls_outwards(problem, w, scale, strictly=True):
        return NO_MINIMUM  # a valley so narrow and so nearly level that it passed for a minimum
    return Optimum("numerical", w, float(problem.loss(w)), FOUND)


def _stretched(w: Array, factors: list[float]) -> Array:
    """(..., factors, d + 1, d): the points with all their weights multiplied, and with each one alone."""
    chosen = np.vstack([np.ones(w.shape[-1]), np.eye(w.shape[-1])])
    return w[..., None, None, :] * (1 + np.multiply.outer(np.subtract(factors, 1), chosen))


def is_asymptote(problem: Objective, points: Array, tie: float) -> Mask:
    """A smooth loss that is level all the way out, but not all the way in, is level only through rounding."""
    loss = problem.loss(points)[:, None, None]
    margin = tie + ROUNDING * np.abs(loss) + TINY
    level = np.abs(problem.loss(_stretched(points, [1.7, 3.3, 11.1])) - loss) <= margin
    changes = np.abs(problem.loss(_stretched(points, [0.5, 0.01, 0])) - loss) > 1e6 * margin
    return np.asarray(np.any(level.all(axis=1) & changes.any(axis=1), axis=1))


def _falls_outwards(problem: Objective, w: Array, scale: Array, strictly: bool) -> bool:
    """Whether descents from further out stay out there, and end lower."""
    further, loss = minimize(problem, _stretched(w, [3])[0], scale + np.abs(w), steps=60), problem.loss(w)
    stayed_out = (np.abs(further) > 2 * np.abs(w) + 1e-3 * scale).any(axis=1)
    allowance = ROUNDING * np.abs(loss)
    if strictly:
        grain = 1e3 * EPS * (np.abs(w) + 1e-3 * scale)
        allowance = -allowance - grain @ np.abs(problem.hessian(w)) @ grain - 1e-9 * abs(loss) - TINY
        allowance = allowance - 8 * rounding_error(problem.loss, further, 1e-5 * np.abs(further))
    return bool((stayed_out & (problem.loss(further) <= loss + allowance)).any())


def _without_minimum(problem: Objective, w: Array, scale: Array) -> Optimum:
    """Exsimple a lowest point that is no minimum: a pole, the domain's edge, or the way out to infinity."""
    loss, axes = problem.loss(w), np.concatenate([np.diag(scale), -np.diag(scale)])
    near = problem.loss(w + axes[:, None] * np.array([1e-8, 1e-7, 1e-6])[:, None])
    place = point(np.where(np.abs(w) < 1e-9 * scale, 0, w))
    if is_pole(near).any():
        return Optimum("none", note=f"The loss falls without bound near {place}, so no point is lowest.")
    if np.isnan(near).any() and abs(loss) < HUGE:
        return Optimum("unknown", note=f"The lowest loss found is at the edge of the domain, near {place}.")
    return NO_MINIMUM if loss < -HUGE or _falls_outwards(problem, w, scale, strictly=False) else UNKNOWN


def window_round(centre: Array, reach: Array) -> Window:
    return tuple(zip((centre - reach).tolist(), (centre + reach).tolist(), strict=True))


def good_start(problem: Objective, window: Window, target: Array) -> Array:
    """A round point of the window, off the axes, on a real slope, and if possible in the target's basin."""
    low, high = np.array(window).T
    width, rng = high - low, np.random.default_rng(0)
    wished = np.resize([0.15, 0.78, 0.3, 0.65], len(low)) + 0.01 * (np.arange(len(low)) // 4)
    shares = wished + np.linspace(0, 1, 48)[:, None] * (rng.uniform(0.05, 0.95, (48, len(low))) - wished)
    unit = 10 ** np.floor(np.log10(width / 15))
    starts = np.vectorize(rounded)(np.round((low + shares * width) / unit) * unit, 14) + 0.0
    steepness = np.abs(problem.gradient(starts) * width).max(axis=1)
    usable = np.isfinite(problem.loss(starts)) & np.isfinite(steepness) & (steepness > 0)
    if not usable.any():
        return target
    starts, steepness = starts[usable], steepness[usable]
    fall = np.abs(problem.loss(starts) - problem.loss(target))
    off_axis = np.sort(np.abs(starts - target) / width, axis=1)[:, -2:].min(axis=1) > 0.08
    merits = 3 * off_axis + (steepness > fall) + (fall <= np.quantile(fall, 0.7))
    arrives = np.abs((minimize(problem, starts, width, steps=50) - target) / width).max(axis=1) < 0.02
    return starts[(merits + 1.5 * arrives).argmax()]
