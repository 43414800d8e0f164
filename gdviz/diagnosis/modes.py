"""The exact future of gd, momentum, Nesterov and Newton on a quadratic.

Along each axis of the Hessian the error is a·r₁ᵗ + b·r₂ᵗ, so any step can be read off without running to it.
"""

import numpy as np

from gdviz.diagnosis.convergence import tolerances, within
from gdviz.engine import Trace
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array, Indices, Mask
from gdviz.numerics.quadratic import EPS, Quadratic, squared_norm
from gdviz.solvers.theory import Recurrence

ON_THE_LIMIT = 1e-12  # relative; what rounding can do to a rate that is typed as the exact limit


class Modes:
    """Arrays are shaped (runs, axes), with a first dimension for the two factors where they differ."""

    def __init__(self, trace: Trace, quadratic: Quadratic, recurrence: Recurrence) -> None:
        self.quadratic, starts, first = quadratic, trace.weights[0], recurrence.first
        self.stability_ratio = recurrence.h / recurrence.limit  # above 1, the axis is unstable
        u = recurrence.roots()
        self.factors = 1 - u
        self.growth = np.maximum(np.log1p(np.maximum(np.abs(u) ** 2 - 2 * u.real, -1)) / 2, -700)
        self.turn = np.angle(self.factors)

        self.errors = quadratic.components(starts)
        self.noise = 64 * EPS * (np.abs(starts) + np.abs(quadratic.minimum)) @ np.abs(quadratic.eigenvectors)
        self.excited: Mask = np.abs(self.errors) > self.noise
        share = (u[1] - first) / (u[1] - u[0])
        self.amplitudes = (
            np.stack([share, 1 - share]) * self.errors * (self.excited | (self.stability_ratio < 1))
        )
        self.allowed = tolerances(trace.problem, quadratic.gap(starts), np.sqrt(squared_norm(self.errors)))

    @property
    def over(self) -> Mask:
        return self.stability_ratio > 1 + ON_THE_LIMIT

    @property
    def on(self) -> Mask:
        return np.abs(self.stability_ratio - 1) <= ON_THE_LIMIT

    @lazy
    def factor(self) -> np.ndarray:
        """The factor that dominates each axis in the long run. It is complex where the error swings."""
        return np.where(self.growth[0] >= self.growth[1], self.factors[0], self.factors[1])

    def arrived(self, errors: Array, runs: Indices | slice = slice(None)) -> Mask:
        allowed = (self.allowed[0][runs], self.allowed[1][runs])
        gap = errors**2 @ self.quadratic.eigenvalues / 2
        return within(gap, np.sqrt(squared_norm(errors)), allowed, self.quadratic.rounding_error)

    def arrival(self) -> Array:
        """The first step from which each run stays at the optimum; infinite if it never does."""
        sizes, growth = np.abs(self.amplitudes), np.minimum(self.growth, 0)
        low, high = np.full(len(self.errors), -2.0), np.full(len(self.errors), 690.0)
        for _ in range(56):  # bisect log t on the envelope, which only falls
            middle = (low + high) / 2
            inside = self.arrived((sizes * np.exp(growth * np.exp(middle)[:, None])).sum(axis=0))
            low, high = np.where(inside, low, middle), np.where(inside, middle, high)
        never = (high == 690) | ((self.over | self.on) & self.excited & (high > -1)[:, None]).any(axis=1)
        steps = np.where(never, np.inf, np.ceil(np.exp(high)))

        # The true error swings inside its envelope, so walk back to the last step that is outside.
        runs, length = np.flatnonzero(steps < 1e12), 2
        while len(runs) and length * sizes[:, runs].size < 4e6:
            t = steps[runs] - np.arange(1, length + 1)[:, None]
            exponents = (growth + 1j * self.turn)[:, None, runs] * np.maximum(t, 0)[..., None]
            errors = (self.amplitudes[:, None, runs] * np.exp(exponents)).sum(axis=0).real
            outside = ~self.arrived(errors, runs) | (t < 0)
            found = outside.any(axis=0)
            steps[runs] -= np.where(found, outside.argmax(axis=0), length)
            runs, length = runs[~found], length * 2
        return steps
