"""Any loss of a linear model, added up over rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from gdviz.losses.base import Loss
from gdviz.numerics.arrays import Array
from gdviz.numerics.chunks import summed
from gdviz.numerics.objective import Objective

HUGE = 1e150  # weights up to this size cannot overflow a score


class Rows:
    """The loss and its derivatives, summed over a slice of the rows, for points w shaped (k, d).

    `counts` gives each row a weight. Weighted rows must be few enough to fit in one block.
    """

    def __init__(self, criterion: Loss, design: Array, y: Array, counts: Array | None = None) -> None:
        self.criterion, self.y, self.counts = criterion, y, counts
        self.columns = np.ascontiguousarray(design.T * (2 * y - 1) if criterion.classifies else design.T)
        self.counted = self.columns if counts is None else self.columns * counts

    def summed(self, term: "Term", w: Array, width: int) -> Array:
        """One of the methods below, over all the rows and for w of any shape."""
        return summed(partial(term, self), w, len(self.y), width)

    def loss(self, part: slice, w: Array) -> Array:
        return self.criterion.total(self._arguments(part, w), self.counts)

    def gradient(self, part: slice, w: Array) -> Array:
        return np.matvec(self.counted[:, part], self.criterion.slope(self._arguments(part, w)))

    def loss_and_gradient(self, part: slice, w: Array) -> Array:
        total, slope = self.criterion.total_and_slope(self._arguments(part, w), self.counts)
        return np.column_stack([total, np.matvec(self.counted[:, part], slope)])

    def hessian(self, part: slice, w: Array) -> Array:
        curvature = self.criterion.curvature(self._arguments(part, w))
        return self.counted[:, part] * curvature[:, None] @ self.columns[:, part].T

    def _arguments(self, part: slice, w: Array) -> Array:
        """The residuals or margins. They stay finite for any finite weights."""
        if np.abs(w).max(initial=0) <= HUGE:
            u = np.vecmat(w, self.columns[:, part])
        else:
            excess = np.maximum(np.abs(w).max(axis=1, keepdims=True) / HUGE, 1)
            u = np.clip(np.vecmat(w / excess, self.columns[:, part]) * excess, -1e300, 1e300)
        if not self.criterion.classifies:
            u -= self.y[part]
        return u


Term = Callable[[Rows, slice, Array], Array]


class RowLoss(Objective):
    """weight(n) · (Σ value(u) + n/2 · Σ ridge·w²), where `ridge` has an entry for each weight."""

    def __init__(self, criterion: Loss, design: Array, y: Array, ridge: Array | None = None) -> None:
        self.rows, self.weight = Rows(criterion, design, y), criterion.weight(len(y))
        self.ridge = None if ridge is None else self.weight * len(y) * ridge
        # The weights last given to loss_before_step, and the sum of the rows' gradients there.
        self._cached_gradient: tuple[Array | None, Array] = None, np.empty(0)

    def loss(self, w: Array) -> Array:
        return self._weighted(self._summed(Rows.loss, w), w)

    def loss_before_step(self, w: Array) -> Array:
        sums = self._summed(Rows.loss_and_gradient, w)
        self._cached_gradient = w, sums[..., 1:]
        return self._weighted(sums[..., 0], w)

    def _weighted(self, total: Array, w: Array) -> Array:
        return self.weight * total if self.ridge is None else self.weight * total + w**2 @ self.ridge / 2

    def gradient(self, w: Array) -> Array:
        points, total = self._cached_gradient
        gradient = self.weight * (total if w is points else self._summed(Rows.gradient, w))
        return gradient if self.ridge is None else gradient + self.ridge * w

    def hessian(self, w: Array) -> Array:
        hessian = self.weight * self._summed(Rows.hessian, w, w.shape[-1])
        return hessian if self.ridge is None else hessian + np.diag(self.ridge)

    def _summed(self, term: Term, w: Array, width: int = 1) -> Array:
        return self.rows.summed(term, w, width)


@dataclass(eq=False)
class SquaredError(Objective):
    """E(w) = ½‖design · w − target‖² + rest."""

    design: Array
    target: Array
    rest: float = 0.0
    is_quadratic = True

    def loss(self, w: Array) -> Array:
        residuals = self.design @ w.reshape(-1, w.shape[-1]).T
        residuals -= self.target[:, None]  # in place, since a sweep has megabytes of them
        return np.square(residuals, out=residuals).sum(axis=0).reshape(w.shape[:-1]) / 2 + self.rest

    def gradient(self, w: Array) -> Array:
        # In column order NumPy loops along the runs, which are many, and not along the few weights.
        return np.subtract(w.dot(self.design.T), self.target, order="F").dot(self.design)

    def hessian(self, w: Array) -> Array:
        return np.broadcast_to(self.design.T @ self.design, (*w.shape, w.shape[-1]))

    def residuals(self, w: Array) -> tuple[Array, Array]:
        return w @ self.design.T - self.target, np.broadcast_to(self.design, (len(w), *self.design.shape))

    def newton_step(self, w: Array) -> Array:
        return (w @ self.design.T - self.target) @ np.linalg.pinv(self.design, rtol=1e-13).T
