"""Weigh the results of many descents: which is the best minimum, is there one at all, and how wide is its basin?"""

import numpy as np

from gdviz.problems.base import Array, Objective, Optimum, Window
from gdviz.problems.bowl import EPS
from gdviz.problems.search import TINY, distinct, grid, shapes, sink
from gdviz.text import point, rounded

LADDER = 2.0 ** np.arange(-60, 61)
FOUND = "The best minimum known, from a search with many starts. A lower one may exist elsewhere."
ENDLESS = Optimum(
    "none", note="The search found the loss still falling as the weights grow, so no point is lowest."
)
UNKNOWN = Optimum("unknown", note="A search with many starts could not tell where the loss is lowest.")


def own_lengths(problem: Objective, w: Array) -> Array:
    """For each weight, how far from w the loss stops growing like one power of the distance. NaN if it never does."""
    offsets = np.eye(len(w))[:, None] * LADDER[:, None]
    loss = problem.loss(w)
    rises = np.abs(problem.loss(w + np.stack([offsets, -offsets])) - loss).mean(axis=0)
    powers = np.diff(np.log2(rises))
    lengths = np.full(len(w), np.nan)
    for axis, (rise, power) in enumerate(zip(rises, powers, strict=True)):
        # Begin above rounding, where the power has been steady for a few rungs.
        usable = (rise > 1e4 * EPS * abs(loss) + TINY) & (1e-11 * abs(w[axis]) < LADDER)
        spread = np.ptp(np.lib.stride_tricks.sliding_window_view(power, 5), axis=1)
        steady = np.flatnonzero(usable[:-5] & (spread < 0.02) & (power[:-4] > 0.05))
        if len(steady):
            changed = ~(np.abs(power[steady[0] :] / power[steady[0]] - 1) < 0.25)
            place = steady[0] + changed.argmax()
            lengths[axis] = LADDER[place + 1] if changed.any() and rise[place] < 1e100 else np.nan
    return lengths


def tidied(problem: Objective, w: Array, scale: Array) -> Array:
    """Round away what the search left over, if that is no worse: 1e-13 becomes 0, and 0.99999999 becomes 1."""
    for precision in (1e-4, 1e-8):
        plain = np.array(
            [round(float(u), -int(np.log10(precision * s))) + 0.0 for u, s in zip(w, scale, strict=True)]
        )
        if problem.loss(plain) <= problem.loss(w) + 4 * EPS * abs(problem.loss(w)) and (
            np.abs(problem.gradient(plain) * scale).max() <= np.abs(problem.gradient(w) * scale).max()
        ):
            return plain
    return w


def ranked(problem: Objective, ends: Array, scales: Array, tie: float) -> tuple[Array, Array]:
    """Points and their scales, lowest first. Of those that tie for lowest, the small and positive come first."""
    loss = problem.loss(ends)
    loss = np.where(np.isfinite(loss), loss, np.inf)
    level = np.maximum(loss, loss.min() + tie + 64 * EPS * abs(loss.min()))
    order = np.lexsort(((np.abs(ends) - 1e-3 * ends * np.linspace(1, 2, ends.shape[1])).sum(axis=1), level))
    return ends[order], scales[order]


def best_minimum(problem: Objective, ends: Array, scales: Array, tie: float) -> tuple[Array, Array] | None:
    """The first true minimum, with its scale, among the ranked points that tie for lowest."""
    loss = problem.loss(ends)
    tied = np.flatnonzero(loss <= loss[0] + tie + 64 * EPS * abs(loss[0]))
    tied = tied[distinct(ends[tied], scales[0], 1e-9, most=24)]
    minima = tied[shapes(problem, ends[tied], scales[tied]) == "minimum"]
    return (ends[minima[0]], scales[minima[0]]) if len(minima) else None


def found(problem: Objective, w: Array, scale: Array) -> Optimum:
    w = tidied(problem, w, scale)
    return Optimum("numerical", w, float(problem.loss(w)), FOUND)


def without_minimum(problem: Objective, w: Array, scale: Array) -> Optimum:
    """Explain a lowest point that is no minimum: a pole, the domain's edge, or the way out to infinity."""
    loss, axes = problem.loss(w), np.concatenate([np.diag(scale), -np.diag(scale)])
    near = problem.loss(w + axes[:, None] * np.array([1e-8, 1e-7, 1e-6])[:, None])
    gains = np.diff(near)
    place = point(np.where(np.abs(w) < 1e-9 * scale, 0, w))
    if ((gains[:, 0] > 0.99 * gains[:, 1]) & (gains[:, 1] > 1e-9 * abs(loss))).any():
        return Optimum("none", note=f"The loss falls without bound near {place}, so no point is lowest.")
    if np.isnan(near).any() and abs(loss) < 1e100:
        return Optimum("unknown", note=f"The lowest loss found is at the edge of the domain, near {place}.")
    stretches = np.vstack([np.full(len(w), 3.0), 1 + 2 * np.eye(len(w))])
    further = sink(problem, w * stretches, scale, steps=60)
    stayed_out = (np.abs(further) > 2 * np.abs(w) + 1e-3 * scale).any(axis=1)
    no_higher = problem.loss(further) <= loss + 64 * EPS * abs(loss)
    return ENDLESS if loss < -1e100 or (stayed_out & no_higher).any() else UNKNOWN


def window_of(low: Array, high: Array) -> Window:
    return tuple(zip(low.tolist(), high.tolist(), strict=True))


def good_start(problem: Objective, window: Window, target: Array) -> Array:
    """A round point of the window, off the axes and diagonals, on a real slope, and best in the target's basin."""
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
    starts = starts[
        np.argsort(~((steepness > fall / 2) & (fall <= np.quantile(fall, 0.7))), kind="stable")[:8]
    ]
    arrives = np.abs((sink(problem, starts, width, steps=50) - target) / width).max(axis=1) < 0.02
    return starts[arrives.argmax()]


def inside_domain(problem: Objective, window: Window) -> Window:
    """The window without its margins where the loss is undefined."""
    points = grid(window, 65)
    inside = points[np.isfinite(problem.loss(points))]
    if not len(inside) or not np.ptp(inside, axis=0).all():
        return window
    return window_of(inside.min(axis=0), inside.max(axis=0))
