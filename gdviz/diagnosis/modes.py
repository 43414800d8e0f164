"""The exact future, on a quadratic, of a solver that declares a recurrence.

Along each eigenvector the error is a·r₁ᵗ + b·r₂ᵗ, so any step can be read off without running to it.
"""

import numpy as np

from gdviz import budgets
from gdviz.diagnosis.convergence import Tolerance
from gdviz.diagnosis.thresholds import ON_EXACT_LIMIT
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array, Indices, Mask
from gdviz.numerics.quadratic import EPS, Quadratic, norm
from gdviz.solvers.theory import Recurrence

EVERY_RUN = slice(None)


class Modes:
    """Arrays are shaped (runs, eigenvectors), with a first axis for the two factors where they differ."""

    def __init__(
        self, quadratic: Quadratic, starts: Array, recurrence: Recurrence, tolerance: Tolerance
    ) -> None:
        self.quadratic, self.tolerance = quadratic, tolerance
        stability_ratio = recurrence.h / recurrence.limit
        self.over: Mask = stability_ratio > 1 + ON_EXACT_LIMIT
        self.on: Mask = np.abs(stability_ratio - 1) <= ON_EXACT_LIMIT
        u = recurrence.roots()
        self.factors = 1 - u
        self.growth = np.maximum(np.log1p(np.maximum(np.abs(u) ** 2 - 2 * u.real, -1)) / 2, -700)

        errors = quadratic.components(starts)
        noise = 64 * EPS * (np.abs(starts) + np.abs(quadratic.minimum)) @ np.abs(quadratic.eigenvectors)
        self.excited: Mask = np.abs(errors) > noise
        share = (u[1] - recurrence.first) / (u[1] - u[0])
        self.amplitudes = np.stack([share, 1 - share]) * errors * (self.excited | (stability_ratio < 1))

    @lazy
    def factor(self) -> np.ndarray:
        """The factor that dominates in the long run. It is complex where the error swings."""
        return np.where(self.growth[0] >= self.growth[1], self.factors[0], self.factors[1])

    def arrived(self, components: Array, runs: Indices | slice = EVERY_RUN, bound: bool = False) -> Mask:
        """With `bound`, the components are sizes, whose signs may be the least favourable."""
        vectors = self.quadratic.eigenvectors.T
        gap = components**2 @ self.quadratic.eigenvalues / 2
        return self.tolerance.holds(
            gap, norm(components), components @ (np.abs(vectors) if bound else vectors), runs
        )

    def stays_from(self, steps: np.ndarray) -> Mask:
        """Whether a bound on the error, which only falls, is at the optimum by these steps."""
        sizes = np.abs(self.amplitudes) * np.exp(np.minimum(self.growth, 0) * steps[:, None])
        return self.arrived(sizes.sum(axis=0), bound=True)

    @lazy
    def arrival(self) -> Array:
        """The first step from which each run stays at the optimum; infinite if it never does."""
        low, high = np.full(len(self.over), -2.0), np.full(len(self.over), 690.0)
        for _ in range(56):  # bisect the logarithm of the step
            middle = (low + high) / 2
            inside = self.stays_from(np.exp(middle))
            low, high = np.where(inside, low, middle), np.where(inside, middle, high)
        never = (high == 690) | ((self.over | self.on) & self.excited & (high > -1)[:, None]).any(axis=1)
        steps = np.where(never, np.inf, np.ceil(np.exp(high)))

        # The true error swings inside its bound, so walk back to the last step that is outside.
        exponents = np.minimum(self.growth, 0) + 1j * np.angle(self.factors)
        runs, length = np.flatnonzero(steps < 1e12), 2
        while len(runs) and length * self.amplitudes[:, runs].size < budgets.PREDICTED_ERRORS:
            t = steps[runs] - np.arange(1, length + 1)[:, None]
            powers = np.exp(exponents[:, None, runs] * np.maximum(t, 0)[..., None])
            errors = (self.amplitudes[:, None, runs] * powers).sum(axis=0).real
            outside = ~self.arrived(errors, runs) | (t < 0)
            found = outside.any(axis=0)
            steps[runs] -= np.where(found, outside.argmax(axis=0), length)
            runs, length = runs[~found], length * 2
        return steps
