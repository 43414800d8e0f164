"""Move many points at once to a minimum, or to any stationary point, of any loss.

`scale` is the window's width for each weight, shaped (d,) or (k, d). Every length here is a share of it.
"""

import numpy as np

from gdviz.numerics.arrays import Array, Indices, Mask
from gdviz.numerics.objective import Objective
from gdviz.numerics.quadratic import EPS
from gdviz.progress import pulse

STRIDE = 0.03  # the longest step inside the window, short enough not to hop over a ridge
SETTLED = 1e-12  # a step this short ends the search


def prepared(points: Array, scale: Array) -> tuple[Array, Array]:
    w = np.array(points, dtype=float)
    return w, np.broadcast_to(np.asarray(scale, dtype=float), w.shape)


def largest(vectors: Array) -> Array:
    return np.abs(vectors).max(axis=-1)


def curvature(problem: Objective, w: Array, scale: Array) -> tuple[Array, Array]:
    """The scaled Hessian's eigenvalues (k, d), and its eigenvectors as rows (k, d, d)."""
    hessian = problem.hessian(w) * scale[:, :, None] * scale[:, None, :]
    values, vectors = np.linalg.eigh(np.where(np.abs(hessian) < 1e300, hessian, 0))
    return values, vectors.mT


def _bounded_step(slopes: Array, eigenvalues: Array, radius: Array) -> Array:
    """Newton's step along each axis, damped just enough that none is longer than the radius."""
    damping = (np.abs(slopes) / radius[:, None] - np.abs(eigenvalues)).max(axis=1, keepdims=True).clip(0)
    return np.where(slopes == 0, 0, -slopes / (eigenvalues + np.copysign(damping, eigenvalues)))


def _unsettled(step: Array, w: Array, scale: Array) -> Mask:
    return largest(step / (SETTLED + EPS * np.abs(w) / scale)) > 1


@np.errstate(all="ignore")
def minimize(
    problem: Objective, points: Array, scale: Array, steps: int = 200, walls_only: bool = False
) -> Array:
    """The local minimum that each point slides down to, by a trust region; or as far as it got.

    With `walls_only` it moves only where the loss curves upwards, and so stops on a valley's floor.
    """
    w, scale = prepared(points, scale)
    loss, slope = np.array(problem.loss(w)), problem.gradient(w) * scale
    start, first_loss = w.copy(), np.abs(loss)
    radius, live = np.full(len(w), STRIDE / 8), np.flatnonzero(np.isfinite(loss))

    def attempt(rows: Indices, step: Array, promised: Array) -> tuple[Array, Array]:
        """Move where the loss falls about as promised. Returns the share kept, and the new slopes."""
        trial = w[rows] + step * scale[rows]
        new_loss, new_slope = problem.loss(trial), problem.gradient(trial) * scale[rows]
        # A loss near zero may be the difference of large terms, whose size the first loss hints at.
        size = np.maximum(np.abs(loss[rows]), first_loss[rows] * (largest(step) < 1e-3))
        fall, rounding = loss[rows] - new_loss, 64 * EPS * size
        # The slopes still measure a fall that is too small to show in the loss.
        fall = np.where(np.abs(fall) <= rounding, -np.vecdot(slope[rows] + new_slope, step) / 2, fall)
        kept = np.where(np.isfinite(fall) & (promised > 0), fall / promised, 0)
        good = kept > 0.2
        w[rows[good]], loss[rows[good]], slope[rows[good]] = trial[good], new_loss[good], new_slope[good]
        return kept, new_slope

    for _ in range(steps):
        if not len(live):
            break
        pulse()
        eigenvalues, axes = curvature(problem, w[live], scale[live])
        slopes = np.where(walls_only & (eigenvalues <= 0), 0, np.matvec(axes, slope[live]))
        along = _bounded_step(slopes, np.where(eigenvalues > 0, eigenvalues, 0), radius[live])
        step, length = np.vecmat(along, axes), largest(along)
        kept, beyond = attempt(live, step, -np.vecdot(slopes + eigenvalues * along / 2, along))
        if (failed := np.flatnonzero(kept <= 0.2)).size and w.shape[1] > 1:
            crease = _shortest_between(slope[live[failed]], beyond[failed])
            aside = -crease * (length[failed] / largest(crease))[:, None]
            kept[failed] = attempt(live[failed], aside, -np.vecdot(crease, aside))[0]
        longest = STRIDE + (largest((w[live] - start[live]) / scale[live]) - 1).clip(0)
        grown = np.where(np.abs(kept - 1) < 0.3, np.maximum(radius[live], 2 * length), radius[live])
        radius[live] = np.where(kept > 0.2, np.minimum(grown, longest), length / 4)
        live = live[_unsettled(step, w[live], scale[live])]
    return w


def _shortest_between(first: Array, second: Array) -> Array:
    """Between the slopes on two sides of a kink, the shortest points along the kink."""
    apart = first - second
    return first - apart * (np.vecdot(first, apart) / np.vecdot(apart, apart)).clip(0, 1)[:, None]


@np.errstate(all="ignore")
def stationary(problem: Objective, points: Array, scale: Array, steps: int = 80) -> Array:
    """The nearby point of zero gradient, of any type; or where the gradient stopped shrinking."""
    w, scale = prepared(points, scale)
    slope, radius, live = problem.gradient(w) * scale, np.full(len(w), STRIDE), np.arange(len(w))
    for _ in range(steps):
        if not len(live):
            break
        pulse()
        eigenvalues, axes = curvature(problem, w[live], scale[live])
        along = _bounded_step(np.matvec(axes, slope[live]), eigenvalues, radius[live])
        step = np.vecmat(along, axes)
        trial = w[live] + step * scale[live]
        new_slope = problem.gradient(trial) * scale[live]
        # Judge by the step that would follow too, since a narrow valley's walls dominate the gradient.
        following = _bounded_step(np.matvec(axes, new_slope), eigenvalues, radius[live])
        good = (largest(following) < 0.9 * largest(along)) | (largest(new_slope) < largest(slope[live]))
        w[live[good]], slope[live[good]] = trial[good], new_slope[good]
        radius[live] = np.where(good, np.minimum(2 * radius[live], STRIDE), largest(along) / 8)
        live = live[_unsettled(step, w[live], scale[live])]
    return w
