"""What problems that are made from data share."""

from abc import abstractmethod
from dataclasses import dataclass, field

import numpy as np

from gdviz.data.sample import Sample
from gdviz.lazy import lazy
from gdviz.losses import Loss
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.problems.options import Options


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(Problem):
    """A model that is fitted to rows."""

    sample: Sample
    held_out: Sample | None = None
    options: Options = field(default_factory=Options)

    @property
    def fit(self) -> "Fit":
        return self

    @property
    def rows(self) -> int:  # type: ignore[override]
        return len(self.sample.y)

    @lazy
    def criterion(self) -> Loss:
        """The loss on each row."""
        return self.options.criterion

    @abstractmethod
    def predict(self, w: Array, x: Array) -> Array:
        """The model's output, (..., m), at m rows of raw features shaped (m, features)."""

    def parts(self, w: Array, x: Array) -> Array:
        """(..., terms, m): the terms of a model that is a sum of a few curves; otherwise none."""
        return np.zeros((*w.shape[:-1], 0, len(x)))

    def rss(self, w: Array) -> Array:
        """The residual sum of squares."""
        return np.sum((self.predict(w, self.sample.x) - self.sample.y) ** 2, axis=-1)

    def batch_share(self, rows: int) -> float:
        return 1.0 if self.criterion.mean else rows / self.rows

    @property
    def loss_latex(self) -> str:
        r"""The loss in LaTeX, with \E and \w for the notation's symbols."""
        return rf"\E = {self.criterion.latex}"
