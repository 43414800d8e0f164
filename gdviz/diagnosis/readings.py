"""The numbers that the sentences quote. Each is worked out once for a whole batch of runs, on first use."""

import numpy as np

from gdviz.diagnosis.causes import Cause, data_cause
from gdviz.diagnosis.statistics import RunStatistics
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array, Mask
from gdviz.numerics.quadratic import norm


class Readings:
    """Arrays have one entry per run."""

    def __init__(self, evidence: RunStatistics) -> None:
        self.e, self.problem, self.losses = evidence, evidence.problem, evidence.trace.losses

    @lazy
    def cause(self) -> Cause | None:
        return data_cause(self.problem)

    @lazy
    def growth(self) -> Array:
        """The factor on the worst error, per step or per epoch."""
        return np.abs(self.e.modes.factor).max(axis=1) if self.e.modes else self.e.radius

    @lazy
    def seeded_by_rounding(self) -> Mask:
        modes = self.e.modes
        return ~np.any(modes.over & modes.excited, axis=1) if modes else self.e.everyone(False)

    @lazy
    def zigzags(self) -> Mask:
        modes = self.e.modes
        return (
            np.any((modes.factor.real < -0.01) & modes.excited, axis=1) if modes else self.e.everyone(False)
        )

    @lazy
    def swings(self) -> Mask:
        """Momentum's own oscillation, rather than the rate, sets the pace of even the shallowest axis."""
        modes = self.e.modes
        return modes.factor[:, -1].imag != 0 if modes else self.e.everyone(False)

    @lazy
    def peak(self) -> Array:
        """The highest loss, as a multiple of the start's."""
        return np.where(self.losses.min(axis=0) >= 0, self.losses.max(axis=0) / self.losses[0], 1)

    @lazy
    def slope(self) -> Array:
        return norm(self.problem.gradient(self.e.end))

    @lazy
    def distance(self) -> Array:
        return norm(self.e.end - self.e.target)

    @lazy
    def stride(self) -> Array:
        return norm(self.e.last_move)

    @lazy
    def cloud(self) -> Array:
        """The root-mean-square distance from the target."""
        return np.sqrt(np.mean(norm(self.e.late_weights - self.e.target) ** 2, axis=0))

    @lazy
    def spot(self) -> Array:
        """Where each run ends, without the digits that are too fine for this landscape."""
        unit = 10 ** np.floor(np.log10(self.problem.widths) - 4)
        return np.rint(self.e.end / unit) * unit

    @lazy
    def limit_at_start(self) -> Array:
        """The rate that the curvature allows there; NaN where the solver has no such limit."""
        starts = self.e.start[:1] if (self.e.start == self.e.start[0]).all() else self.e.start
        return self.e.method.local_limit(self.problem.finite_hessian(starts)) * np.ones(len(self.e.runs))

    @lazy
    def limit_at_target(self) -> Array:
        return self.e.method.local_limit(self.e.target_hessians) * np.ones(len(self.e.runs))
