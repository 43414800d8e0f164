"""Classify points by probing the loss around them, which also works where the Hessian is singular."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gdviz.numerics import tolerances as tol
from gdviz.numerics.arrays import Array, Mask, irregular_directions
from gdviz.numerics.objective import Objective
from gdviz.numerics.quadratic import EPS
from gdviz.numerics.trust_region import curvature, max_norm, minimize, prepared

Kinds = NDArray[np.str_]


def rounding_error(measure: Callable[[Array], Array], w: Array, scale: Array) -> Array:
    """The rounding error of a loss or gradient near each point, estimated from third differences."""
    offsets = (1e-4 + 1e-9 * np.arange(9))[:, None, None] * np.sqrt(1 + np.arange(w.shape[1]))
    values = measure(w + offsets * scale)
    return np.nan_to_num(np.abs(np.diff(values, 3, axis=0)), posinf=0).max(axis=0)


def is_pole(losses: Array) -> Mask:
    """Whether losses at three distances, each ten times the last, fall inwards as fast as ln|x|."""
    inner, outer = losses[..., 1] - losses[..., 0], losses[..., 2] - losses[..., 1]
    return (inner > tol.POLE_RATIO * outer) & (outer > tol.SIGNIFICANT * np.abs(losses[..., 1]) + tol.TINY)


@np.errstate(all="ignore")
def is_regular(problem: Objective, w: Array, scale: Array) -> Mask:
    """Whether the Hessian is far from singular and puts a stationary point right at each point."""
    eigenvalues, axes = curvature(problem, w, scale)
    newton = np.matvec(axes, problem.gradient(w) * scale) / eigenvalues
    sizes = np.abs(eigenvalues)
    invertible = sizes.min(axis=1) > tol.SINGULAR * sizes.max(axis=1)
    return invertible & (max_norm(newton) < tol.STATIONARY_WITHIN) & (max_norm(w / scale) < tol.RESOLVED)


def _on_kink(problem: Objective, w: Array, scale: Array) -> Mask:
    """Whether the gradient jumps: it changes as much across the point as over ten times the distance."""
    offsets = np.eye(w.shape[1]) * scale[:, None] * tol.STATIONARY_WITHIN
    near, far = (
        np.abs((problem.gradient(w[:, None] + step) - problem.gradient(w[:, None] - step)) * scale[:, None])
        for step in (offsets, 10 * offsets)
    )
    return near.max(axis=(1, 2)) > far.max(axis=(1, 2)) / 2


@np.errstate(all="ignore")
def local_kinds(problem: Objective, points: Array, scale: Array) -> Kinds:
    """For each point, from its surroundings alone: minimum, saddle, maximum, flat or slope.

    A point on a kink is a minimum or a slope, never a saddle or a maximum.
    """
    w, scale = prepared(points, scale)
    kinds = np.full(len(w), "slope", dtype="U7")
    eigenvalues, axes = curvature(problem, w, scale)
    kink = np.zeros(len(w), dtype=bool) if problem.smooth else _on_kink(problem, w, scale)
    level = kink | _is_stationary(problem, w, scale, axes)
    if level.any():
        kinds[level] = _probe(problem, w[level], scale[level], eigenvalues[level], axes[level], kink[level])
    kinds[kink & (kinds != "minimum")] = "slope"
    doubtful = np.flatnonzero(kink & (kinds == "minimum"))
    if len(doubtful):
        kinds[doubtful[_descends_along_kink(problem, w[doubtful], scale[doubtful])]] = "slope"
    return kinds


def _is_stationary(problem: Objective, w: Array, scale: Array, axes: Array) -> Mask:
    """Whether the slope along each of the Hessian's axes vanishes nearby, or is lost in rounding."""
    directions, gradient = axes * scale[:, None], problem.gradient(w)
    here = np.abs(np.matvec(directions, gradient))
    beside = w[:, None] + tol.STATIONARY_WITHIN * np.stack([directions, -directions])
    ahead, behind = np.vecdot(directions, problem.gradient(beside))
    vanishes = (here <= np.fmax(np.abs(ahead), np.abs(behind)) / 8) | (np.sign(ahead) == -np.sign(behind))
    noise = rounding_error(problem.gradient, w, scale) + 16 * EPS * np.abs(gradient)
    lost = here <= np.matvec(np.abs(directions), noise)
    in_range = here < 1 / tol.TINY  # near overflow, both tests are void
    return ((vanishes | lost) & in_range).all(axis=1) & np.isfinite(problem.loss(w))


def _descends_along_kink(problem: Objective, w: Array, scale: Array) -> Mask:
    """The way down along a kink is too narrow for probes to hit, but a descent finds it."""
    ends = minimize(problem, w, scale / 10, steps=30)
    loss = problem.loss(w)
    lower = problem.loss(ends) < loss - tol.ROUNDING * np.abs(loss)
    return lower & (max_norm((ends - w) / scale) > tol.SAME_POINT)


def _probe(problem: Objective, w: Array, scale: Array, eigenvalues: Array, axes: Array, kink: Mask) -> Kinds:
    """Name stationary points by the first clear change of the loss in each direction."""
    d = w.shape[1]
    mixed = irregular_directions(d, phase=np.arange(d)) if d > 1 else np.empty((0, 1))
    directions = np.concatenate([axes, mixed @ axes], axis=1) * scale[:, None]
    directions = np.stack([directions, -directions], axis=1)  # (k, side, direction, d)
    loss = problem.loss(w)
    around = problem.loss(w[:, None, None, None] + directions[..., None, :] * tol.PROBE_RADII[:, None])
    rises = around - loss[:, None, None, None]
    nearby = rises[..., tol.PROBE_RADII == tol.NEARBY]
    loss_scale = np.nan_to_num(np.abs(nearby), posinf=0).max(axis=(1, 2, 3))
    noise = tol.ROUNDING * np.abs(loss) + 4 * rounding_error(problem.loss, w, scale) + tol.TIE * loss_scale
    clear = np.abs(rises) > noise[:, None, None, None] + tol.TINY
    radius = np.where(clear.any(axis=-1), tol.PROBE_RADII[clear.argmax(axis=-1)], np.inf)
    first = np.take_along_axis(rises, clear.argmax(axis=-1)[..., None], axis=-1)[..., 0]
    local = np.where(radius <= tol.LOCAL_RADIUS, first, 0)
    up, down = local.max(axis=(1, 2)) > 0, local.min(axis=(1, 2)) < 0
    # Level for ever on one side, and at first on the other too: the far end of an asymptote.
    sooner, later = radius.min(axis=1), radius.max(axis=1)
    asymptote = (np.isinf(later) & np.isfinite(sooner) & (sooner > tol.LEVEL_RADIUS)).any(axis=1)
    pole = is_pole(around).any(axis=(1, 2)) & (eigenvalues[:, 0] <= 0)
    edge = np.isnan(rises[..., 0]).any(axis=(1, 2))
    # Where the Hessian is degenerate, a way down may curve, and so slip between the probes.
    weak = eigenvalues[:, 0] <= tol.WEAK_CURVATURE * loss_scale
    doubtful = np.flatnonzero(weak & up & ~(down | pole | kink))
    if d > 1 and len(doubtful):
        nudged = (w[doubtful, None] + tol.NEARBY * directions[doubtful, :, 0]).reshape(-1, d)
        ends = minimize(problem, nudged, np.repeat(scale[doubtful], 2, axis=0) / 10, steps=25)
        lowest = problem.loss(ends).reshape(-1, 2).min(axis=1)
        down[doubtful] = lowest < (loss - 4 * noise - tol.TINY)[doubtful]
    cases = {"slope": pole | edge, "saddle": up & down, "flat": asymptote, "minimum": up, "maximum": down}
    return np.select(list(cases.values()), list(cases), "flat")
