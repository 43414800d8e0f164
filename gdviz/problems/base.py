"""What every problem offers. Weights are shaped (..., d), so a method serves a point, ladder or surface."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gdviz.lazy import lazy
from gdviz.problems.bowl import Bowl
from gdviz.text import Notation

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Window = tuple[tuple[float, float], ...]  # the lowest and highest value of each weight


@dataclass(frozen=True, eq=False)
class Optimum:
    """The best point known. `weights` is in the solver's coordinates, or None if there is no such point."""

    kind: Literal["unique", "many", "numerical", "none", "unknown"]
    weights: Array | None = None
    loss: float | None = None
    note: str = ""  # a sentence on why there are many or none, or on how it was found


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

    bowl: Bowl | None = None  # the exact geometry of a quadratic loss that has a minimum
    quadratic: bool = False  # the Hessian is constant; a saddle is quadratic too

    @abstractmethod
    def loss(self, w: Array) -> Array:
        """Shape (...). NaN outside the domain, and infinite on overflow."""

    @abstractmethod
    def gradient(self, w: Array) -> Array:
        """Shape (..., d)."""

    @abstractmethod
    def hessian(self, w: Array) -> Array:
        """Shape (..., d, d)."""

    def newton_step(self, w: Array) -> Array:
        """H⁺∇E: what Newton's method subtracts from w."""
        if self.bowl:
            return w - self.bowl.nearest(w)
        hessian = self.hessian(w)
        broken = ~np.all(np.isfinite(hessian), axis=(-2, -1))
        inverse = pseudo_inverse(np.where(broken[..., None, None], 0, hessian))
        return np.where(broken[..., None], np.nan, np.matvec(inverse, self.gradient(w)))


class Problem(Objective):
    """An objective with a name for each weight, an optimum and a place to start."""

    convex: bool = False  # proven, so that every minimum is the best one
    rows: int = 0  # training rows; a typed loss has none

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of weights, d."""

    @property
    @abstractmethod
    def cost(self) -> int:
        """Roughly how many numbers one gradient at one point touches. Budgets are set in this unit."""

    @property
    def calls(self) -> int:
        """Roughly how many NumPy calls one gradient makes, for any number of points."""
        return 10

    @abstractmethod
    def find_optimum(self) -> Optimum: ...

    @abstractmethod
    def names(self, notation: Notation) -> list[str]:
        """The symbol of each weight."""

    @abstractmethod
    def loss_formula(self, notation: Notation) -> str:
        """The loss on one short line of plain text, such as `E = RSS / 2n`."""

    @lazy
    def optimum(self) -> Optimum:
        with np.errstate(all="ignore"):
            return self.find_optimum()

    @property
    def default_start(self) -> Array:
        return np.zeros(self.size)

    @property
    def relief(self) -> float:
        """A loss gap that is large for this problem. It guards verdicts against far starts."""
        return np.inf

    @property
    def window(self) -> Window | None:
        """Where the landscape is worth looking at. A bowl needs none: it is framed by its level sets."""
        return None

    @property
    def flat(self) -> Array:
        """(d, k): orthonormal directions along which the loss never changes."""
        return self.bowl.flat if self.bowl else np.zeros((self.size, 0))

    @property
    def validation(self) -> Objective | None:
        """The same loss on the held-out rows, if there are any."""
        return None

    def batch(self, rows: Indices) -> Objective:
        """The same loss on some training rows alone."""
        raise NotImplementedError

    def batch_share(self, rows: int) -> float:
        """The mean loss of a batch of so many rows, as a share of the whole loss."""
        return 1.0

    def coefficients(self, w: Array) -> Array:
        """The solver's weights in the data's own units."""
        return w

    def weights_for(self, coefficients: Array) -> Array:
        """The inverse of `coefficients`."""
        return coefficients

    def gap(self, w: Array) -> Array:
        """E − E*, or plain E where no optimum is known."""
        return self.bowl.gap(w) if self.bowl else self.loss(w) - (self.optimum.loss or 0.0)
