"""What every problem offers. Weights are shaped (..., d), so a method serves a point, ladder or surface."""

from abc import abstractmethod

import numpy as np

from gdviz.lazy import lazy
from gdviz.numerics.objective import Array, Indices, Objective, Optimum, Window
from gdviz.text import Notation


class Problem(Objective):
    """An objective with a name for each weight, an optimum and a place to start."""

    convex: bool = False  # proven, so that every minimum is the best one
    rows: int = 0  # training rows; a typed loss has none

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of weights, d."""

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
    def window(self) -> Window | None:
        """Where the landscape is worth looking at. A bowl needs none: it is framed by its level sets."""
        return None

    @property
    def null_space(self) -> Array:
        """(d, k): orthonormal directions along which the loss never changes."""
        return self.quadratic.null_space if self.quadratic else np.zeros((self.size, 0))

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
        return self.quadratic.gap(w) if self.quadratic else self.loss(w) - (self.optimum.loss or 0.0)
