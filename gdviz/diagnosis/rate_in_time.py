"""The limit along a run's path, and the learning-rate range test (Smith, 2017)."""

from dataclasses import dataclass

import numpy as np

from gdviz.diagnosis.rates import safe_rate
from gdviz.engine import Trace
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.numerics.arrays import Array, Indices
from gdviz.problems.base import Problem
from gdviz.text import rounded


@np.errstate(all="ignore")
def limits_along(trace: Trace, steps: Indices) -> Array:
    """The first run's limit at these steps: the exact one, or else the local one. NaN where none is known."""
    problem, settings = trace.problem, trace.settings
    if limit := settings.stability(problem).limit:
        return np.full(len(steps), limit)
    if settings.is_stochastic(problem.rows) or not problem.smooth:
        return np.full(len(steps), np.nan)
    limits = trace.method.local_limit(problem.finite_hessian(trace.weights[steps, 0]))
    return np.where(np.isfinite(limits), limits, np.nan)


def range_test(problem: Problem, settings: Settings) -> Settings:
    """The same run with a rate that doubles every 8 steps, from far below a safe one to far above it."""
    if not settings.method.rate:
        raise InputError(f"{settings.method.title} has no learning rate to test. Choose another solver.")
    lowest = rounded(safe_rate(problem, settings) / 500, 1)
    plain = {"rate_changes": (), "clip": None, "tolerance": None, "patience": None}
    return settings.replace(lr=lowest, schedule="growing", period=8, steps=112, **plain)


@dataclass(frozen=True)
class RangeTest:
    rates: Array
    losses: Array  # after the step at each rate
    lowest_at: float  # the rate at which the loss was lowest
    rule_of_thumb: float  # a tenth of that

    @classmethod
    def of(cls, trace: Trace) -> "RangeTest":
        """For a run that took at least one step."""
        rates, losses = trace.rates_at(np.arange(trace.ends[0]), 0), trace.losses[1:, 0]
        lowest_at = float(rates[losses.argmin()])
        return cls(rates, losses, lowest_at, lowest_at / 10)
