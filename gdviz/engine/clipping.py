"""Gradient clipping, as PyTorch's clip_grad_norm_."""

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective


def clipped(gradient: np.ndarray, longest: float) -> np.ndarray:
    length = np.hypot.reduce(gradient, axis=-1, keepdims=True, initial=0)
    return gradient * np.minimum(1, longest / (length + 1e-6))


class Clipped(Objective):
    """The same loss, as a solver sees it when no gradient may be longer than `longest`."""

    def __init__(self, problem: Objective, longest: float) -> None:
        self.problem, self.longest = problem, longest

    def loss(self, w: Array) -> Array:
        return self.problem.loss(w)

    def gradient(self, w: Array) -> Array:
        return clipped(self.problem.gradient(w), self.longest)

    def hessian(self, w: Array) -> Array:
        return self.problem.hessian(w)

    def smooth_gradient(self, w: Array) -> Array:
        return clipped(self.problem.smooth_gradient(w), self.longest)

    def prox(self, w: Array, lr: Array) -> Array:
        return self.problem.prox(w, lr)
