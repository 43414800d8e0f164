"""The squared loss of a typed model on some rows, and a fast descent for it."""

import numpy as np

from gdviz.losses import Loss
from gdviz.numerics.arrays import Array
from gdviz.numerics.chunks import chunked, summed
from gdviz.numerics.objective import Objective
from gdviz.numerics.tolerances import CANCELLATION_RIDGE, HUGE
from gdviz.progress import pulse
from gdviz.symbolic.model import TypedModel


class NonlinearLeastSquares(Objective):
    """A convention's multiple of the residual sum of squares, on some rows."""

    has_residuals = True

    def __init__(self, model: TypedModel, x: Array, y: Array, criterion: Loss) -> None:
        self.model, self.x, self.y = model, x, y
        self.factor, self.smooth = criterion.weight(len(y)) / 2, model.smooth

    def loss(self, w: Array) -> Array:
        return summed(self._loss, w, len(self.y))

    def gradient(self, w: Array) -> Array:
        return summed(self._gradient, w, len(self.y))

    def hessian(self, w: Array) -> Array:
        return summed(self._hessian, w, len(self.y), self.model.size)

    def residuals(self, w: Array) -> tuple[Array, Array]:
        """For w shaped (k, d): residuals r, (k, m), such that E = ½‖r‖², and their Jacobian, (k, m, d)."""
        table = self.model.evaluate(w, self.x, order=1)
        table[:, 0] -= self.y
        table *= np.sqrt(2 * self.factor)
        return table[:, 0], table[:, 1:].mT

    def _loss(self, rows: slice, w: Array) -> Array:
        errors = self.model.evaluate(w, self.x[rows])[:, 0] - self.y[rows]
        return self.factor * np.vecdot(errors, errors)

    def _gradient(self, rows: slice, w: Array) -> Array:
        table = self.model.evaluate(w, self.x[rows], order=1)
        return 2 * self.factor * np.vecdot(table[:, 1:], table[:, :1] - self.y[rows])

    def _hessian(self, rows: slice, w: Array) -> Array:
        table, d = self.model.evaluate(w, self.x[rows], order=2), self.model.size
        jacobian, (i, j) = table[:, 1 : d + 1], self.model.hessian_indices
        hessian = jacobian @ jacobian.mT
        hessian[:, i, j] += np.vecdot(table[:, d + 1 :], table[:, :1] - self.y[rows])
        hessian[:, j, i] = hessian[:, i, j]
        return 2 * self.factor * hessian

    def with_best_linear(self, w: Array) -> Array:
        """The points, with the weights that enter linearly replaced by the best ones given the others."""
        return chunked(self._with_best_linear, w, len(self.y)) if self.model.linear else w

    def _with_best_linear(self, w: Array) -> Array:
        linear, w = self.model.linear, w.copy()
        w[:, linear] = 0
        residuals, jacobian = self.residuals(w)
        terms = jacobian[:, :, linear]
        w[:, linear] = _damped_step(terms, residuals, np.linalg.norm(terms, axis=1), CANCELLATION_RIDGE)
        return w

    def variable_projection(self, points: Array, steps: int, rows: int) -> Array:
        """Levenberg–Marquardt on the nonlinear weights, with the linear ones solved for after each step.

        That straightens the long curved valleys in which an amplitude makes up for an exponent. No step may
        lead to a wave that is too fast for the data's number of `rows`.
        """
        w = np.array(points)
        loss, damping, units = self.loss(w), np.full(len(w), 1e-2), np.zeros_like(w)
        active, linear = np.arange(len(w)), np.isin(np.arange(w.shape[1]), self.model.linear)
        for _ in range(steps):
            pulse()
            residuals, jacobian = self.residuals(w[active])
            # A weight whose effect fades keeps its earlier unit, or its steps would grow without bound.
            norms = np.linalg.norm(jacobian, axis=1)
            units[active] = np.where(linear, norms, np.fmax(units[active] / 2, norms))
            ridge = np.where(linear, CANCELLATION_RIDGE, damping[active, None])
            trial = self.with_best_linear(w[active] + _damped_step(jacobian, residuals, units[active], ridge))
            new_loss = np.where(self.model.aliased(trial, self.x, rows), np.inf, self.loss(trial))
            better = (new_loss < loss[active]) & (np.abs(trial) < HUGE).all(axis=1)
            settled = np.abs(new_loss - loss[active]) <= 1e-9 * loss[active]
            w[active[better]], loss[active[better]] = trial[better], new_loss[better]
            damping[active] = (damping[active] * np.where(better, 1 / 5, 8)).clip(1e-14)
            active = active[~settled & (damping[active] < 1e6)]
            if not len(active):
                break
        return w


def _damped_step(jacobian: Array, residuals: Array, units: Array, ridge: Array | float) -> Array:
    """The step s that minimises ‖Js + r‖² + Σ ridge·(units·s)². A weight with no effect does not move."""
    scaled = np.nan_to_num(jacobian / units[:, None], posinf=0, neginf=0).mT
    normal = scaled @ scaled.mT + np.eye(units.shape[1]) * np.broadcast_to(ridge, units.shape)[:, None]
    step = np.linalg.solve(normal, -np.matvec(scaled, residuals)[..., None])[..., 0]
    return np.where(units > 0, step / units, 0)
