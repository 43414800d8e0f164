"""What every problem offers. Weights are shaped (..., d), so a method serves one point or many."""

from abc import abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array, Indices, Window
from gdviz.numerics.objective import Objective, Optimum
from gdviz.text import Notation

if TYPE_CHECKING:
    from gdviz.problems.fit import Fit
    from gdviz.problems.linear import LinearModel


class Problem(Objective):
    """An objective with a name for each weight, an optimum and a place to start."""

    has_source: bool = False
    variables_found: str = ""  # a sentence on how typed text was read
    rows: int = 0  # training rows; a typed loss has none

    # What is proven. The defaults claim nothing.
    convex: bool = False
    bounded_gradient: bool = False
    has_prox: bool = False

    @property
    def max_curvature(self) -> float | None:
        """A bound on the Hessian's largest eigenvalue that holds everywhere but at kinks, if one is known."""
        return float(self.quadratic.eigenvalues[0]) if self.quadratic else None

    def max_batch_curvature(self, size: int) -> float | None:
        """The same for every batch of so many rows."""
        return None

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

    @lazy
    def optimum(self) -> Optimum:
        with np.errstate(all="ignore"):
            return self.find_optimum()

    def gap(self, w: Array) -> Array:
        """E − E*, or plain E where no optimum is known."""
        return self.quadratic.gap(w) if self.quadratic else self.loss(w) - (self.optimum.loss or 0.0)

    @property
    def default_start(self) -> Array:
        return np.zeros(self.size)

    @property
    def window(self) -> Window | None:
        """Where the landscape is worth looking at. A quadratic needs none: its level sets frame it."""
        return None

    @property
    def widths(self) -> Array:
        """The landscape's own scale along each weight."""
        return np.ptp(self.window, axis=1) if self.window else np.ones(self.size)

    @property
    def null_space(self) -> Array:
        """(d, k): orthonormal directions along which the loss never changes."""
        return self.quadratic.null_space if self.quadratic else np.zeros((self.size, 0))

    def finite_hessian(self, w: Array) -> Array:
        """The Hessian, with 0 where the curvature has no finite value."""
        return np.nan_to_num(self.hessian(w), posinf=0, neginf=0)

    # Data

    @property
    def fit(self) -> "Fit | None":
        """The rows and the model's predictions, if the problem has data."""
        return None

    @property
    def linear(self) -> "LinearModel | None":
        """The design matrix and its scaling, if the model is a weighted sum of features."""
        return None

    @property
    def predicts_linearly(self) -> bool:
        """Whether it has a design matrix, and the prediction is the weighted sum itself."""
        return False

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

    # In writing

    @abstractmethod
    def names(self, notation: Notation) -> list[str]:
        """The symbol of each weight."""

    def latex(self, notation: Notation) -> list[str]:
        """A typed loss or model, then each of its partial derivatives."""
        return []

    def source(self) -> tuple[list[str], list[str]]:
        """NumPy source: the lines that set up X and y, and the body of the function `gradient`."""
        raise NotImplementedError
