"""Tell minima, saddles, maxima and level ground apart, even where the Hessian cannot."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gdviz.numerics.arrays import Array, Mask
from gdviz.numerics.objective import Objective
from gdviz.numerics.quadratic import EPS
from gdviz.numerics.trust_region import curvature, minimize, prepared

NEAR = 1e-6  # a point this close to a stationary one counts as stationary, as a share of the scale
RADII = 10.0 ** np.arange(-5, 4)  # where the loss is probed round it
TINY = 1e-290  # below this, numbers lose their digits to underflow
Kinds = NDArray[np.str_]


def rounding_error(measure: Callable[[Array], Array], w: Array, scale: Array) -> Array:
    """The rounding error of a loss or gradient near each point: what third differences leave of it."""
    offsets = (1e-4 + 1e-9 * np.arange(9))[:, None, None] * np.sqrt(1 + np.arange(w.shape[1]))
    values = measure(w + offsets * scale)
    return np.nan_to_num(np.abs(np.diff(values, 3, axis=0)), posinf=0).max(axis=0)


def is_funnel(losses: Array) -> Mask:
    """Whether losses at three distances, each ten times the last, fall inwards unslowed, as ln|x| does."""
    inner, outer = losses[..., 1] - losses[..., 0], losses[..., 2] - losses[..., 1]
    return (inner > 0.99 * outer) & (outer > 1e-9 * np.abs(losses[..., 1]) + TINY)


@np.errstate(all="ignore")
def shapes(problem: Objective, points: Array, scale: Array) -> Kinds:
    """For each point, from its surroundings alone: minimum, saddle, maximum, flat or slope."""
    w, scale = prepared(points, scale)
    kinds = np.full(len(w), "slope", dtype="U7")
    eigenvalues, axes = curvature(problem, w, scale)
    # Along each axis the slope must vanish nearby, or be lost in rounding.
    moves, gradient = axes * scale[:, None], problem.gradient(w)
    here = np.abs(np.matvec(moves, gradient))
    ahead, behind = np.vecdot(moves, problem.gradient(w[:, None] + NEAR * np.stack([moves, -moves])))
    vanishes = (here <= np.fmax(np.abs(ahead), np.abs(behind)) / 8) | (np.sign(ahead) == -np.sign(behind))
    lost = here <= np.matvec(
        np.abs(moves), rounding_error(problem.gradient, w, scale) + 16 * EPS * np.abs(gradient)
    )
    still = (vanishes | lost).all(axis=1) & np.isfinite(problem.loss(w))
    still &= (here < 1 / TINY).all(axis=1)  # near overflow, every test above is void
    if still.any():
        kinds[still] = _probe(problem, w[still], scale[still], eigenvalues[still], axes[still])
    return kinds


def _probe(problem: Objective, w: Array, scale: Array, eigenvalues: Array, axes: Array) -> Kinds:
    """Name stationary points by the first clear change of the loss in each direction."""
    d = w.shape[1]
    mixed = np.sin(np.outer(np.arange(1, 7), np.arange(1, d + 1) ** 2) + np.arange(d))[: 6 * (d > 1)]
    moves = np.concatenate([axes, mixed @ axes], axis=1) * scale[:, None]
    moves = np.stack([moves, -moves], axis=1)  # (k, side, direction, d)
    loss, around = (
        problem.loss(w),
        problem.loss(w[:, None, None, None] + moves[..., None, :] * RADII[:, None]),
    )
    rises = around - loss[:, None, None, None]
    loss_scale = np.nan_to_num(np.abs(rises[..., RADII == 0.01]), posinf=0).max(axis=(1, 2, 3))
    noise = 64 * EPS * np.abs(loss) + 4 * rounding_error(problem.loss, w, scale) + 1e-12 * loss_scale + TINY
    clear = np.abs(rises) > noise[:, None, None, None]
    reach = np.where(clear.any(axis=-1), RADII[clear.argmax(axis=-1)], np.inf)
    first = np.take_along_axis(rises, clear.argmax(axis=-1)[..., None], axis=-1)[..., 0]
    up, down = np.array([((sign * first > 0) & (reach <= 0.1)).any(axis=(1, 2)) for sign in (1, -1)])
    # Level for ever on one side, and at first on the other too: the far end of an asymptote.
    sooner, later = reach.min(axis=1), reach.max(axis=1)
    fading = (np.isinf(later) & np.isfinite(sooner) & (sooner > 1e-3)).any(axis=1)
    pole = is_funnel(around).any(axis=(1, 2)) & (eigenvalues[:, 0] <= 0)
    edge = np.isnan(rises[..., 0]).any(axis=(1, 2))
    # Where the Hessian is degenerate, a way down may curve or follow a kink, and so slip between the probes.
    doubtful = np.flatnonzero(up & ~down & ~pole & (eigenvalues[:, 0] <= 1e-5 * loss_scale))
    if d > 1 and len(doubtful):
        nudged = (w[doubtful, None] + 1e-2 * moves[doubtful, :, 0]).reshape(-1, d)
        ends = minimize(problem, nudged, np.repeat(scale[doubtful], 2, axis=0) / 10, steps=25)
        down[doubtful] = problem.loss(ends).reshape(-1, 2).min(axis=1) < (loss - 4 * noise)[doubtful]
    cases = {"slope": pole | edge, "saddle": up & down, "flat": fading, "minimum": up, "maximum": down}
    return np.select(list(cases.values()), list(cases), "flat")
