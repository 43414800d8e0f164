"""The lasso penalty (Tibshirani, 1996), added to any loss."""

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective


class WithLasso(Objective):
    """E(w) = rest(w) + Σ penalty·|w|, where `penalty` has an entry for each weight."""

    smooth = False

    def __init__(self, rest: Objective, penalty: Array) -> None:
        self.rest, self.penalty = rest, penalty

    def loss(self, w: Array) -> Array:
        return self.rest.loss(w) + np.abs(w) @ self.penalty

    def gradient(self, w: Array) -> Array:
        return self.rest.gradient(w) + self.penalty * np.sign(w)

    def hessian(self, w: Array) -> Array:
        return self.rest.hessian(w)

    def smooth_gradient(self, w: Array) -> Array:
        return self.rest.gradient(w)

    def prox(self, w: Array, lr: Array) -> Array:
        """Soft thresholding: each weight moves towards zero, and stops there."""
        return w - np.clip(w, -lr * self.penalty, lr * self.penalty)
