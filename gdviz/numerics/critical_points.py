"""Find and name the stationary points of any loss. `scale` is the window's width for each weight."""

from dataclasses import dataclass

import numpy as np

from gdviz.numerics.arrays import Array, Indices, Window
from gdviz.numerics.classification import Kinds, shapes
from gdviz.numerics.objective import Objective
from gdviz.numerics.trust_region import curvature, largest, minimize, prepared, stationary


@dataclass(frozen=True, eq=False)
class CriticalPoint:
    weights: Array
    loss: float
    kind: str


@np.errstate(all="ignore")
def classify(problem: Objective, points: Array, scale: Array) -> Kinds:
    """For each point: minimum, saddle, maximum, flat (a plateau or asymptote) or slope (not stationary)."""
    w, scale = prepared(points, scale)
    kinds = shapes(problem, w, scale)
    if np.isfinite(problem.loss_scale):
        faint = largest(problem.gradient(w) * scale) < 1e-5 * problem.loss_scale
        kinds[(kinds == "slope") & faint] = "flat"
    return kinds


def landmarks(problem: Objective, window: Window) -> list[CriticalPoint]:
    """The distinct minima and saddles within a window, lowest first."""
    return [mark for mark in turning_points(problem, window) if mark.kind != "maximum"]


@np.errstate(all="ignore")
def turning_points(problem: Objective, window: Window) -> list[CriticalPoint]:
    """The landmarks and the maxima."""
    low, high = np.array(window, dtype=float).T
    scale = high - low
    dips, turning = _seeds(problem, window)
    points = np.concatenate([minimize(problem, dips, scale, 80), stationary(problem, turning, scale, 40)])
    points = points[largest((points - (low + high) / 2) / scale) <= 0.5 + 1e-9]
    points = points[np.argsort(problem.loss(points), kind="stable")]
    points = points[np.sort(np.unique(np.round(points / scale, 7), axis=0, return_index=True)[1])]
    kinds, loss = shapes(problem, points, scale), problem.loss(points)
    # Where the Hessian is degenerate there may be a line or ring of stationary points, which is thinned.
    eigenvalues = np.abs(curvature(problem, *prepared(points, scale))[0])
    degenerate = eigenvalues.min(axis=1) <= 1e-9 * eigenvalues.max(axis=1)
    chosen = []
    for kind in ("minimum", "saddle", "maximum"):
        alike = np.flatnonzero(kinds == kind)
        chosen += list(
            alike[distinct(points[alike], scale, np.where(degenerate[alike], 0.1, 1e-4), most=500)]
        )
    chosen.sort()
    return [CriticalPoint(points[at], float(loss[at]), str(kinds[at])) for at in chosen]


def distinct(points: Array, scale: Array, apart: float | Array, most: int) -> Indices:
    """The places of the first few points that keep their distance from the earlier ones."""
    left, chosen = np.arange(len(points)), list[int]()
    gaps = np.broadcast_to(apart, len(points))
    while len(left) and len(chosen) < most:
        chosen.append(int(left[0]))
        left = left[largest((points[left] - points[left[0]]) / scale) > gaps[left]]
    return np.array(chosen, dtype=np.intp)


def grid(window: Window, side: int) -> Array:
    """(side, …, side, d): evenly spaced points over a window."""
    return np.stack(np.meshgrid(*(np.linspace(*ends, side) for ends in window), indexing="ij"), axis=-1)


def _seeds(problem: Objective, window: Window) -> tuple[Array, Array]:
    """Where to look for minima, and where for saddles."""
    d, cost = len(window), problem.cost
    low, high = np.array(window).T
    if d > 2:
        points = np.random.default_rng(0).uniform(low, high, (int(np.clip(2e5 / cost, 4, 40)), d))
        return points, points
    points = grid(window, int(np.clip(2e7 / cost, 100, 6500 if d == 2 else 2000) ** (1 / d)) | 1)
    loss, slope = problem.loss(points), problem.gradient(points) * (high - low)
    lowest, steepness = np.isfinite(loss), largest(slope)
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
    most = int(np.clip(2e5 / cost, 8, 1000))
    dips, turning = (points[mask][np.argsort(loss[mask])[:most]] for mask in (lowest, gentlest | crossing))
    return dips, turning
