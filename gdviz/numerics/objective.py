"""A loss with its derivatives. Weights are shaped (..., d), so a method serves one point or many."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.numerics.quadratic import Quadratic


@dataclass(frozen=True, eq=False)
class Optimum:
    """The best point known. `weights` is in the solver's coordinates, or None if there is no such point."""

    kind: Literal["unique", "many", "numerical", "none", "unknown"]
    weights: Array | None = None
    loss: float | None = None
    note: str = ""  # a sentence on why there are many or none, or on how it was found
    proved: bool = False  # that no point is lower, or that no point is lowest


def pseudo_inverse(hessians: Array) -> Array:
    """Raw units can make a Hessian look singular, so it is first scaled to a diagonal of about 1."""
    units = np.sqrt(np.maximum(np.abs(hessians.diagonal(axis1=-2, axis2=-1)), 1e-300))
    scales = units[..., :, None] * units[..., None, :]
    values, vectors = np.linalg.eigh(np.clip(hessians / scales, -1e8, 1e8))
    inverse = vectors / values[..., None, :] @ vectors.mT / scales
    sizes = np.abs(values)
    doubtful = (sizes.min(axis=-1) < 1e-13) | (sizes.max(axis=-1) > 1e7)
    if doubtful.any():
        inverse[doubtful] = np.linalg.pinv(hessians[doubtful], hermitian=True)
    return inverse


class Objective(ABC):
    """A loss with its derivatives: all that a solver sees in one step."""

    quadratic: Quadratic | None = None  # the exact geometry of a quadratic loss that has a minimum
    is_quadratic: bool = False  # the Hessian is constant; a saddle is quadratic too
    smooth: bool = True  # otherwise its gradient may jump
    has_residuals: bool = False

    @property
    def cost(self) -> int:
        """Roughly how many numbers one gradient at one point touches. Budgets are set in this unit."""
        return 1

    @property
    def loss_scale(self) -> float:
        """A loss gap that is large for this problem. It guards verdicts against far starts."""
        return np.inf

    @abstractmethod
    def loss(self, w: Array) -> Array:
        """Shape (...). NaN outside the domain, and infinite on overflow."""

    @abstractmethod
    def gradient(self, w: Array) -> Array:
        """Shape (..., d)."""

    @abstractmethod
    def hessian(self, w: Array) -> Array:
        """Shape (..., d, d)."""

    def loss_before_step(self, w: Array) -> Array:
        """The loss at points whose gradient will be asked for next, so work for both may be done once."""
        return self.loss(w)

    def smooth_gradient(self, w: Array) -> Array:
        """The gradient, without that of a penalty which `prox` applies."""
        return self.gradient(w)

    def prox(self, w: Array, lr: Array) -> Array:
        """The proximal step of that penalty, if there is one."""
        return w

    def residuals(self, w: Array) -> tuple[Array, Array]:
        """For k points: r, (k, m), and its Jacobian, (k, m, d), where E = ½‖r‖² + a constant."""
        raise NotImplementedError

    def newton_step(self, w: Array) -> Array:
        """H⁺∇E: what Newton's method subtracts from w."""
        if self.quadratic:
            return w - self.quadratic.nearest(w)
        hessian = self.hessian(w)
        broken = ~np.all(np.isfinite(hessian), axis=(-2, -1))
        inverse = pseudo_inverse(np.where(broken[..., None, None], 0, hessian))
        return np.where(broken[..., None], np.nan, np.matvec(inverse, self.gradient(w)))


def sigmoid(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))
