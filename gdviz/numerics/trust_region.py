"""Trust-region Newton methods that move many points at once to minima, or to stationary points.

`scale` is the window's width for each weight, shaped (d,) or (k, d). Every length here is a share of it.
"""

import numpy as np

from gdviz.numerics import tolerances as tol
from gdviz.numerics.arrays import Array, Mask
from gdviz.numerics.nonsmooth import bfgs
from gdviz.numerics.objective import Objective
from gdviz.numerics.quadratic import EPS
from gdviz.progress import pulse


def prepared(points: Array, scale: Array) -> tuple[Array, Array]:
    w = np.array(points, dtype=float)
    return w, np.broadcast_to(np.asarray(scale, dtype=float), w.shape)


def max_norm(vectors: Array) -> Array:
    return np.abs(vectors).max(axis=-1)


def curvature(problem: Objective, w: Array, scale: Array) -> tuple[Array, Array]:
    """The scaled Hessian's eigenvalues (k, d), and its eigenvectors as rows (k, d, d)."""
    hessian = problem.hessian(w) * scale[:, :, None] * scale[:, None, :]
    values, vectors = np.linalg.eigh(np.where(np.abs(hessian) < tol.NEAR_OVERFLOW, hessian, 0))
    return values, vectors.mT


def _bounded_step(components: Array, eigenvalues: Array, radius: Array) -> Array:
    """Newton's step along each axis, damped just enough that none is longer than the radius."""
    damping = (np.abs(components) / radius[:, None] - np.abs(eigenvalues)).max(axis=1, keepdims=True).clip(0)
    return np.where(components == 0, 0, -components / (eigenvalues + np.copysign(damping, eigenvalues)))


def _still_moving(step: Array, w: Array, scale: Array) -> Mask:
    return max_norm(step / (tol.MIN_STEP + EPS * np.abs(w) / scale)) > 1


@np.errstate(all="ignore")
def minimize(
    problem: Objective,
    points: Array,
    scale: Array,
    steps: int = 200,
    walls_only: bool = False,
    max_step: float = tol.MAX_STEP,
) -> Array:
    """The local minimum in each point's basin, or where the descent stood after `steps` steps.

    With `walls_only` it moves only in directions of positive curvature, and so stops on a valley's floor.
    """
    w, scale = prepared(points, scale)
    if not problem.smooth and not walls_only:
        # Newton's steps then only add the last digits of a minimum that is not on a kink.
        w, steps = bfgs(problem, w, scale, steps * (w.shape[1] + 1), max_step), 5
    loss, gradient = np.array(problem.loss(w)), problem.gradient(w) * scale
    start, first_loss = w.copy(), np.abs(loss)
    radius, active = np.full(len(w), max_step / 8), np.flatnonzero(np.isfinite(loss))
    for _ in range(steps):
        if not len(active):
            break
        pulse()
        eigenvalues, axes = curvature(problem, w[active], scale[active])
        components = np.where(walls_only & (eigenvalues <= 0), 0, np.matvec(axes, gradient[active]))
        along = _bounded_step(components, np.where(eigenvalues > 0, eigenvalues, 0), radius[active])
        step, length = np.vecmat(along, axes), max_norm(along)
        predicted = -np.vecdot(components + eigenvalues * along / 2, along)
        trial = w[active] + step * scale[active]
        new_loss, new_gradient = problem.loss(trial), problem.gradient(trial) * scale[active]

        # The gradients still measure a decrease that is too small to show in the loss. A loss near zero may
        # be the difference of large terms, whose size the first loss hints at.
        size = np.maximum(np.abs(loss[active]), np.where(length < tol.SHORT_STEP, first_loss[active], 0))
        decrease = loss[active] - new_loss
        by_gradients = -np.vecdot(gradient[active] + new_gradient, step) / 2
        decrease = np.where(np.abs(decrease) < tol.ROUNDING * size, by_gradients, decrease)
        ratio = np.where(np.isfinite(decrease) & (predicted > 0), decrease / predicted, 0)
        good = ratio > tol.ACCEPT_RATIO
        moved = active[good]
        w[moved], loss[moved], gradient[moved] = trial[good], new_loss[good], new_gradient[good]

        longest = max_step + (max_norm((w[active] - start[active]) / scale[active]) - 1).clip(0)
        as_predicted = np.abs(ratio - 1) < tol.GROW_WITHIN
        grown = np.where(as_predicted, np.maximum(radius[active], 2 * length), radius[active])
        radius[active] = np.where(good, np.minimum(grown, longest), length / 4)
        active = active[_still_moving(step, w[active], scale[active])]
    return w


@np.errstate(all="ignore")
def stationary(problem: Objective, points: Array, scale: Array, steps: int = 80) -> Array:
    """The nearby point of zero gradient, of any type; or where the gradient stopped shrinking."""
    w, scale = prepared(points, scale)
    gradient, radius, active = problem.gradient(w) * scale, np.full(len(w), tol.MAX_STEP), np.arange(len(w))
    for _ in range(steps):
        if not len(active):
            break
        pulse()
        eigenvalues, axes = curvature(problem, w[active], scale[active])
        along = _bounded_step(np.matvec(axes, gradient[active]), eigenvalues, radius[active])
        step = np.vecmat(along, axes)
        trial = w[active] + step * scale[active]
        new_gradient = problem.gradient(trial) * scale[active]
        # Judge by the step that would follow too, since a narrow valley's walls dominate the gradient.
        following = _bounded_step(np.matvec(axes, new_gradient), eigenvalues, radius[active])
        good = max_norm(following) < tol.CONTRACTION * max_norm(along)
        good |= max_norm(new_gradient) < max_norm(gradient[active])
        w[active[good]], gradient[active[good]] = trial[good], new_gradient[good]
        radius[active] = np.where(good, np.minimum(2 * radius[active], tol.MAX_STEP), max_norm(along) / 8)
        active = active[_still_moving(step, w[active], scale[active])]
    return w
