"""BFGS with a weak Wolfe line search, for many points at once.

Newton's method stalls on a kink. BFGS learns the kink as a direction of huge curvature, and follows it.
"""

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective
from gdviz.numerics.tolerances import MIN_STEP, STATIONARY_WITHIN, WOLFE_CURVATURE, WOLFE_DECREASE
from gdviz.progress import pulse


def bfgs(problem: Objective, start: Array, scale: Array, evaluations: int, max_step: float) -> Array:
    """Each point after its descent, or unmoved if that found nothing lower. Steps are shares of `scale`."""
    count, d = start.shape
    # Exactly on a kink, minus the gradient need not lead downhill, so start just beside it.
    w = start + STATIONARY_WITHIN * np.sin(np.arange(1, d + 1)) * scale
    loss, gradient = np.array(problem.loss(w)), problem.gradient(w) * scale
    inverse = np.eye(d) * (max_step / 8 / np.abs(gradient).max(axis=1))[:, None, None]
    # The line search's multiple of the direction, between one that was too short and one that was too long.
    trial, short, long = np.ones(count), np.zeros(count), np.full(count, np.inf)
    active = np.flatnonzero(np.isfinite(loss))
    for _ in range(evaluations):
        direction = -np.matvec(inverse[active], gradient[active])
        travelled = np.abs((w[active] - start[active]) / scale[active]).max(axis=1)
        size = np.abs(direction).max(axis=1)
        longest = (max_step + (travelled - 1).clip(0)) / size
        moving = (np.minimum(trial[active], longest) - short[active]) * size > MIN_STEP
        active, direction, longest = active[moving], direction[moving], longest[moving]
        if not len(active):
            break
        pulse()
        trial[active] = np.minimum(trial[active], longest)
        step = trial[active, None] * direction
        point = w[active] + step * scale[active]
        new_loss, new_gradient = problem.loss(point), problem.gradient(point) * scale[active]
        slope = np.vecdot(gradient[active], step)
        lower = new_loss < loss[active] + WOLFE_DECREASE * slope
        flatter = np.vecdot(new_gradient, step) > WOLFE_CURVATURE * slope
        nearly_longest = trial[active] > 0.9 * longest
        done = lower & (flatter | nearly_longest)

        learned = lower & flatter
        change = new_gradient[learned] - gradient[active[learned]]
        inverse[active[learned]] = _updated(inverse[active[learned]], step[learned], change)
        inverse[active[done & ~flatter]] *= 2 * trial[active[done & ~flatter], None, None]
        moved = active[done]
        w[moved], loss[moved], gradient[moved] = point[done], new_loss[done], new_gradient[done]

        short[active] = np.where(done, 0, np.where(lower, trial[active], short[active]))
        long[active] = np.where(done, np.inf, np.where(lower, long[active], trial[active]))
        bisected = np.where(long[active] < np.inf, (short[active] + long[active]) / 2, 2 * trial[active])
        trial[active] = np.where(done, 1, bisected)
    return np.where((loss < problem.loss(start))[:, None], w, start)


def _updated(inverse: Array, step: Array, change: Array) -> Array:
    """The BFGS update of the inverse Hessian, for a step and the change of the gradient along it."""
    scaled = step / np.vecdot(step, change)[:, None]
    projection = np.eye(step.shape[1]) - scaled[:, :, None] * change[:, None, :]
    return projection @ inverse @ projection.mT + scaled[:, :, None] * step[:, None, :]
