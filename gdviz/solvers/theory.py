"""The values in which a solver states its theory."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.numerics.quadratic import norm
from gdviz.problems.base import Problem
from gdviz.text import rounded

STABLE = 1 + 1e-9  # level and very shallow directions have a spectral radius of 1, give or take rounding


@dataclass(frozen=True)
class Batches:
    """How a stochastic run draws its rows."""

    size: int
    order: str


@dataclass(frozen=True)
class Stability:
    """The note says where the limit comes from, or why there is none. It has {lr} for the rate's symbol."""

    note: str
    limit: float | None = None
    smooth_below: float | None = None  # above this, the run crosses the valley at every step
    best: float | None = None  # the rate with the best worst case
    radius: Callable[[Array], Array] | None = None  # growth per `span` steps, where the limit does not tell
    span: int = 1
    mean_square: bool = False  # a limit on the average of many runs; one run may survive above it
    safe_below: float = 0.0  # proven stable, though the limit may be higher or unknown


@dataclass(frozen=True)
class Recurrence:
    """The error along an eigenvector is a·r₁ᵗ + b·r₂ᵗ. Each factor is r = 1 − u, where u² − m·u + h = 0."""

    h: Array
    m: Array
    first: Array  # the share of the error that the first step removes
    limit: Array | float  # the h from which it is unstable

    def roots(self) -> np.ndarray:
        """Both values of u, the smaller first. Unlike r, u keeps the digits of a tiny rate."""
        discriminant, least = self.m**2 - 4 * self.h, 1e-14 * self.m**2
        discriminant = np.where(np.abs(discriminant) < least, least, discriminant)  # equal roots are parted
        large = (self.m + np.sqrt(discriminant.astype(complex))) / 2
        return np.stack([self.h / large, large])


@dataclass(frozen=True)
class Sum:
    """One line of a worked step: symbol = β × kept + gradient, where `kept` is a velocity called v."""

    symbol: str
    beta: float
    kept: Array
    value: Array


@dataclass(frozen=True)
class WorkedStep:
    direction: Array
    sums: tuple[Sum, ...] = ()  # the last of them is the direction; without any, it is the gradient


def likely_curvature(problem: Problem, start: Array, batches: Batches | None) -> float:
    """The largest curvature that a run is likely to meet, with that of sampling noise."""
    largest = problem.max_curvature or _local_curvature(problem, start)
    if not batches:
        return largest
    smallest = batches.size if batches.order == "random" else problem.rows % batches.size or batches.size
    worst_batch = problem.max_batch_curvature(batches.size) or 4 * largest
    return largest * problem.batch_share(batches.size) + worst_batch / smallest


def _local_curvature(problem: Problem, start: Array) -> float:
    optimum = problem.optimum.weights
    places = np.array([start, start if optimum is None else optimum])
    largest = np.abs(np.linalg.eigvalsh(problem.finite_hessian(places))).max()
    # Where nothing curves, one step should still not cross the whole window.
    crossing = 10 * norm(np.nan_to_num(problem.gradient(start), posinf=0, neginf=0)) / norm(problem.widths)
    return float(np.maximum(largest, crossing)) or 1.0


def spectral_radius(matrices: Array) -> Array:
    finite = np.all(np.isfinite(matrices), axis=(1, 2))
    eigenvalues = np.linalg.eigvals(np.where(finite[:, None, None], matrices, 0))
    return np.where(finite, np.abs(eigenvalues).max(axis=1), np.inf)


def first_unstable_rate(radius: Callable[[Array], Array], safe: float) -> float | None:
    """The lowest unstable rate above one that is known to be safe. The radius need not be monotone."""
    for doubling in range(30):
        rates = safe * np.geomspace(2**doubling, 2 ** (doubling + 1), 96)
        if (unstable := radius(rates) > STABLE).any():
            for _ in range(9):
                first = max(1, int(unstable.argmax()))
                rates = np.linspace(rates[first - 1], rates[first], 9)
                unstable = radius(rates) > STABLE
            return rounded(float(rates[-1]), 9)
    return None


def no_batch_limit() -> Stability:
    return Stability("No limit is known for this solver with mini-batches.")


def no_global_limit(problem: Problem, safe_below: float = 0.0) -> Stability:
    """For a loss that is not a quadratic with a minimum."""
    if problem.is_quadratic:
        return Stability("This loss has no minimum for any rate to reach.")
    return Stability(
        "The curvature changes from place to place, so no one limit holds everywhere.", safe_below=safe_below
    )
