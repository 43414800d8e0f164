"""The geometry of a quadratic loss that has a minimum."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array
from gdviz.numerics.chunks import BLOCK_ROWS, blocks

EPS = float(np.finfo(float).eps)


def squared_norm(vectors: Array) -> Array:
    # A product with ones is several times faster than a sum over a short last axis.
    flat = np.square(vectors).reshape(math.prod(vectors.shape[:-1]), vectors.shape[-1])
    return (flat @ np.ones(vectors.shape[-1])).reshape(vectors.shape[:-1])


def norm(vectors: Array) -> Array:
    return np.sqrt(squared_norm(vectors))


def qr_r(columns: Array) -> Array:
    """The square R of a QR factorisation."""
    return qr_r_of_rows(columns.__getitem__, *columns.shape)


def qr_r_of_rows(get: Callable[[slice], Array], rows: int, width: int) -> Array:
    """The same for a matrix that is made a block of rows at a time, which stays in the processor's cache."""
    factors = [np.linalg.qr(get(part), mode="r") for part in blocks(rows, BLOCK_ROWS)]
    return np.asarray(np.linalg.qr(np.vstack([*factors, np.zeros((width, width))]), mode="r"))


@dataclass(frozen=True, eq=False)
class Quadratic:
    """E(w) = min_value + ½‖factor · (w − minimum)‖², so the Hessian is factorᵀ · factor."""

    factor: Array  # (at least rank, d)
    minimum: Array  # (d,), one optimum
    min_value: float
    null_space: Array  # (d, d − rank), orthonormal directions along which the loss does not change

    @lazy
    def _spectrum(self) -> tuple[Array, Array]:
        # With the large columns first, the small singular values keep their digits on raw data.
        order = np.argsort(-np.abs(self.factor).max(axis=0))
        _, singular, axes = np.linalg.svd(np.linalg.qr(self.factor[:, order], mode="r"))
        rank = len(self.minimum) - self.null_space.shape[1]
        return np.maximum(singular[:rank] ** 2, 1e-300), axes[:rank, np.argsort(order)].T

    @property
    def eigenvalues(self) -> Array:
        """The Hessian's non-zero eigenvalues, from L down to μ."""
        return self._spectrum[0]

    @property
    def eigenvectors(self) -> Array:
        """(d, rank): the matching eigenvectors."""
        return self._spectrum[1]

    @property
    def condition(self) -> float:
        return float(self.eigenvalues[0]) / float(self.eigenvalues[-1])

    @lazy
    def rounding_error(self) -> float:
        """The loss gap that rounding alone can cause."""
        terms = np.abs(self.factor) @ np.abs(self.minimum)
        return max(4 * EPS * abs(self.min_value), float(squared_norm(16 * EPS * terms)))

    def components(self, w: Array) -> Array:
        """The error w − w* along each eigenvector."""
        return (w - self.minimum) @ self.eigenvectors

    def nearest(self, w: Array) -> Array:
        """The optimum closest to w."""
        return self.minimum + (w - self.minimum) @ self.null_space @ self.null_space.T

    def gap(self, w: Array) -> Array:
        return self.gap_of(w - self.minimum)

    def gap_of(self, errors: Array) -> Array:
        """How far the loss is above its minimum, at these distances from it."""
        stretched = errors.reshape(-1, len(self.minimum)) @ self.factor.T
        return squared_norm(stretched).reshape(errors.shape[:-1]) / 2
