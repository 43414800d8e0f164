"""Find and classify the critical points of any loss. `scale` is the window's width for each weight."""

from dataclasses import dataclass

import numpy as np

from gdviz.numerics.arrays import Array, Indices, Window
from gdviz.numerics.classification import Kinds, local_kinds
from gdviz.numerics.objective import Objective
from gdviz.numerics.tolerances import FLAT_GRADIENT, LINE_SPACING, SAME_POINT, SINGULAR, STATIONARY_WITHIN
from gdviz.numerics.trust_region import curvature, max_norm, minimize, prepared, stationary

MOST_OF_A_KIND = 500  # more marks than this could not be told apart
GRID_WORK = 2e7  # operations for the loss on the grid of possible starts
STARTS_WORK = 2e5  # and for one step from all the chosen starts


@dataclass(frozen=True, eq=False)
class CriticalPoint:
    weights: Array
    loss: float
    kind: str
    isolated: bool  # otherwise it may be one of a whole line or ring


@np.errstate(all="ignore")
def classify(problem: Objective, points: Array, scale: Array) -> Kinds:
    """For each point: minimum, saddle, maximum, flat (a plateau or asymptote) or slope (not stationary)."""
    w, scale = prepared(points, scale)
    kinds = local_kinds(problem, w, scale)
    if np.isfinite(problem.loss_scale):
        # Exactly on a kink the gradient may be zero, however steep the two sides are.
        beside = w if problem.smooth else w + STATIONARY_WITHIN * np.sqrt(1 + np.arange(w.shape[1])) * scale
        faint = max_norm(problem.gradient(beside) * scale) < FLAT_GRADIENT * problem.loss_scale
        kinds[(kinds == "slope") & faint] = "flat"
    return kinds


@np.errstate(all="ignore")
def find(problem: Objective, window: Window) -> list[CriticalPoint]:
    """The distinct minima, saddles and maxima within a window, lowest first."""
    low, high = np.array(window, dtype=float).T
    scale = high - low
    for_minima, for_saddles = _starts(problem, window)
    minima = minimize(problem, for_minima, scale, 80)
    points = np.concatenate([minima, stationary(problem, for_saddles, scale, 40)])
    points = points[max_norm((points - (low + high) / 2) / scale) <= 0.5 + 1e-9]
    points = points[np.argsort(problem.loss(points), kind="stable")]
    _, firsts = np.unique(np.round(points / scale, 7), axis=0, return_index=True)  # of descents that met
    points = points[np.sort(firsts)]
    kinds, loss = local_kinds(problem, points, scale), problem.loss(points)
    # x²/s is level ever nearer to 0/0, and goes up and down from there, but has no saddle.
    unit = 10 ** np.floor(np.log10(SAME_POINT * scale))
    kinds[(kinds == "saddle") & ~np.isfinite(problem.loss(np.round(points / unit) * unit))] = "slope"
    # Where the Hessian is degenerate there may be a line or ring of stationary points, which is thinned.
    eigenvalues = np.abs(curvature(problem, *prepared(points, scale))[0])
    isolated = eigenvalues.min(axis=1) > SINGULAR * eigenvalues.max(axis=1)
    spacing = np.where(isolated, SAME_POINT, LINE_SPACING)
    chosen: list[int] = []
    for kind in ("minimum", "saddle", "maximum"):
        alike = np.flatnonzero(kinds == kind)
        chosen += list(alike[distinct(points[alike], scale, spacing[alike], most=MOST_OF_A_KIND)])
    return [
        CriticalPoint(points[at], float(loss[at]), str(kinds[at]), bool(isolated[at]))
        for at in sorted(chosen)
    ]


def distinct(points: Array, scale: Array, spacing: float | Array, most: int) -> Indices:
    """The indices of the first few points that keep their distance from the earlier ones."""
    left, chosen = np.arange(len(points)), list[int]()
    gaps = np.broadcast_to(spacing, len(points))
    while len(left) and len(chosen) < most:
        chosen.append(int(left[0]))
        left = left[max_norm((points[left] - points[left[0]]) / scale) > gaps[left]]
    return np.array(chosen, dtype=np.intp)


def _grid(window: Window, side: int) -> Array:
    """(side, …, side, d): evenly spaced points over a window."""
    return np.stack(np.meshgrid(*(np.linspace(*ends, side) for ends in window), indexing="ij"), axis=-1)


def spread(window: Window, count: int) -> Array:
    """About so many points that cover a window: a grid, or a random sample in more than two dimensions."""
    d = len(window)
    if d > 2:
        low, high = np.array(window).T
        return np.random.default_rng(0).uniform(low, high, (count, d))
    return _grid(window, round(count**0.5) if d == 2 else count).reshape(-1, d)


def _starts(problem: Objective, window: Window) -> tuple[Array, Array]:
    """Where to look for minima, and where for saddles."""
    d, cost = len(window), problem.cost
    low, high = np.array(window).T
    if d > 2:
        points = spread(window, int(np.clip(STARTS_WORK / cost, 4, 40)))
        return points, points
    count = np.clip(GRID_WORK / cost, 100, 6500 if d == 2 else 2000)
    points = _grid(window, int(count ** (1 / d)) | 1)  # an odd side, so that the centre is a point
    loss, slope = problem.loss(points), problem.gradient(points) * (high - low)
    lowest, steepness = np.isfinite(loss), max_norm(slope)
    gentlest, turns = lowest.copy(), np.sign(slope)
    highest_sign, lowest_sign = turns, turns
    for axis in range(d):
        for shift in (1, -1):
            neighbours = np.clip(np.arange(len(points)) + shift, 0, len(points) - 1)
            lowest &= ~(loss.take(neighbours, axis) < loss)
            gentlest &= ~(steepness.take(neighbours, axis) < steepness)
        neighbours = np.maximum(np.arange(len(points)) - 1, 0)
        highest_sign = np.maximum(highest_sign, highest_sign.take(neighbours, axis))
        lowest_sign = np.minimum(lowest_sign, lowest_sign.take(neighbours, axis))
    crossing = (highest_sign > lowest_sign).all(axis=-1)  # every partial derivative changes sign in this cell
    most = int(np.clip(STARTS_WORK / cost, 8, 1000))
    level = gentlest | crossing
    return points[lowest][np.argsort(loss[lowest])[:most]], points[level][np.argsort(loss[level])[:most]]
