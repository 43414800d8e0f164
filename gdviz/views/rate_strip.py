"""The strip over the loss chart that shows a rate which varies, against its limit."""

from typing import Any

import numpy as np

from gdviz import budgets
from gdviz.diagnosis.rate_in_time import limits_along
from gdviz.engine import Trace
from gdviz.numerics.arrays import Array, Indices
from gdviz.views.figures.theme import tick_label

FURTHEST_LIMIT = 4  # times the highest rate; a higher limit would flatten the rate, and is left off the strip


def _limits(trace: Trace, steps: Indices, limit: float | None) -> Array:
    """A local limit takes a Hessian at each step, so only a single run has it."""
    work = len(steps) * trace.problem.cost * trace.problem.size
    if not limit and len(trace.rates) == 1 and work <= budgets.HESSIANS_WORK:
        return limits_along(trace, steps)[:, None]
    return np.full((len(steps), len(trace.rates)), limit or np.nan)


def strips(trace: Trace, steps: Indices, limit: float | None) -> tuple[dict[str, Array], list[Any]]:
    """Channels with the heights of the rate and the limit, from 0 to 1, and each run's ticks."""
    last_update = np.minimum(steps, max(trace.settings.steps - 1, 0))
    rates, limits = trace.rates_at(last_update[:, None]), _limits(trace, steps, limit)
    highest = rates.max(axis=0)
    in_reach = np.where(limits <= FURTHEST_LIMIT * highest, limits, 0).max(axis=0)
    top = 1.15 * np.maximum(highest, in_reach)

    def height(values: Array) -> Array:
        if not trace.settings.rate_schedule.grows:
            return values / top
        return np.log(2 * values / rates[0]) / np.log(2 * top / rates[0])

    lowest = rates.min(axis=0)
    marked = np.transpose([height(highest), highest, height(lowest), lowest]).reshape(-1, 2, 2)
    ticks = [[[at, tick_label(rate, 2)] for at, rate in run if np.isfinite(at)] for run in marked.tolist()]
    return {"rate": height(rates), "limit": height(limits)}, ticks
