"""The verdict is that of the first rule that holds. Proof comes first, then where a run stopped, then how it moves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdviz.analysis.evidence import Evidence, norm, widths
from gdviz.analysis.stability import STABLE
from gdviz.problems.base import Mask

Test = Callable[[Evidence], Mask]


@dataclass(frozen=True)
class Rule:
    verdict: str
    holds: Test


RULES: dict[str, Rule] = {}


def rule(verdict: str) -> Callable[[Test], Test]:
    def register(test: Test) -> Test:
        RULES[test.__name__] = Rule(verdict, test)
        return test

    return register


def judge(e: Evidence) -> list[str]:
    """The name of the rule that decides each run."""
    decided = np.full(len(e.runs), "", dtype=object)
    for name, candidate in RULES.items():
        if not (waiting := decided == "").any():
            break
        decided[waiting & candidate.holds(e)] = name
    return list(decided)


@rule("no_optimum")
def separable(e: Evidence) -> Mask:
    return e.everyone(e.problem.convex and e.problem.optimum.kind == "none")


@rule("undecided")
def left_domain(e: Evidence) -> Mask:
    return e.trace.stops == "domain"


@rule("diverging")
def over_limit(e: Evidence) -> Mask:
    """An unstable axis with an error on it, whether the start put it there or rounding has grown it since."""
    if not e.modes:
        return (
            (e.radius > STABLE) & (e.end_gap > e.problem.bowl.rounding)
            if e.problem.bowl
            else e.everyone(False)
        )
    grown = ~e.modes.arrived(e.modes.bowl.components(e.end) * e.modes.over)
    return (e.modes.over & e.modes.excited).any(axis=1) | grown


@rule("diverging")
def over_limit_on_a_saddle(e: Evidence) -> Mask:
    solver = e.settings.rule
    if e.problem.bowl or not (e.problem.quadratic and solver.limit and solver.rate == "gradient"):
        return e.everyone(False)
    curvatures, axes = np.linalg.eigh(e.problem.hessian(e.start[0]))
    unstable = e.last_rates * curvatures[-1] > np.ravel(solver.limit(**e.trace.knobs)) * (1 + 1e-12)
    return unstable & (e.problem.gradient(e.start) @ axes[:, -1] != 0)


@rule("no_optimum")
def fell_for_ever(e: Evidence) -> Mask:
    return (
        (e.trace.stops == "overflow")
        & (e.problem.optimum.kind == "none")
        & (e.trace.losses[-1] < e.trace.losses[0])
    )


@rule("diverging")
def overflowed(e: Evidence) -> Mask:
    return e.trace.stops == "overflow"


@rule("converged")
def arrived(e: Evidence) -> Mask:
    return e.at_target & e.target_is_best


@rule("cycling")
def on_limit(e: Evidence) -> Mask:
    return (e.modes.on & e.modes.excited).any(axis=1) & (not e.decaying) if e.modes else e.everyone(False)


@rule("converging")
def under_limit(e: Evidence) -> Mask:
    return e.everyone(e.modes or (e.problem.bowl and e.settings.rule.rate is None and not e.stochastic)) | (
        (e.radius <= STABLE) & (not e.stochastic)
    )


@rule("local_minimum")
def trapped(e: Evidence) -> Mask:
    return e.at_target


@rule("saddle")
def on_saddle(e: Evidence) -> Mask:
    return e.everyone(False) if e.problem.convex else np.isin(e.resting_on, ["saddle", "maximum"])


@rule("plateau")
def on_plateau(e: Evidence) -> Mask:
    """At this slope, crossing the whole landscape would win next to nothing of what is left to win."""
    if e.problem.convex or e.problem.optimum.loss is None:
        return e.everyone(False)
    scale, left = widths(e.problem), e.trace.losses[-1] - e.problem.optimum.loss
    flat = norm(e.problem.gradient(e.end) * scale) < 0.01 * np.minimum(left, e.problem.relief)
    return flat & ~(e.target_is_minimum & (norm((e.end - e.target) / scale) < 0.02))


@rule("diverging")
def exploding(e: Evidence) -> Mask:
    """Far above anything that noise explains. Bounded steps or a bounded gradient rule it out."""
    decay = e.last_rates * e.settings.knobs.get("weight_decay", 0)
    if e.settings.rule.adaptive:
        return decay > 2
    if e.problem.convex and not e.problem.quadratic and e.settings.rule.rate != "share":
        return e.everyone(False)
    height = e.typical_gap / np.maximum(e.start_gap, np.nan_to_num(e.problem.relief, posinf=0))
    rising = (e.trend > 3) & (e.end_gap > 10 * e.start_gap)
    return (height > 1e3) & rising | (height > 1e9) & (e.trend > 1)


@rule("noise_floor")
def in_the_noise(e: Evidence) -> Mask:
    if not e.stochastic:
        return e.everyone(False)
    low = e.typical_gap < 0.5 * np.maximum(e.start_gap, np.nan_to_num(e.problem.relief, posinf=0))
    return e.hovering & low & e.target_is_best


@rule("cycling")
def in_a_loop(e: Evidence) -> Mask:
    return e.loop > 0


@rule("undecided")
def held_by_decay(e: Evidence) -> Mask:
    """AdamW's step is about η at most, so its decay outweighs it at weights above 1/λ."""
    decay = e.settings.knobs.get("weight_decay", 0)
    return e.target_is_minimum & (decay * np.abs(e.target).max(axis=1) > 1) if decay else e.everyone(False)


@rule("no_optimum")
def falling_for_ever(e: Evidence) -> Mask:
    falling = e.descending | (e.trace.losses[-1] <= e.trace.losses.min(axis=0))
    return (e.problem.optimum.kind == "none") & ~e.target_is_minimum & (falling | e.problem.quadratic)


@rule("converging")
def descending(e: Evidence) -> Mask:
    stalled = e.wandering & (e.trend > 0.9999)  # the loss also only falls on the way into a loop
    return (
        e.descending
        & ~stalled
        & (e.trace.losses[-1] <= e.trace.losses[0])
        & (e.problem.optimum.kind != "none")
    )


@rule("cycling")
def bouncing(e: Evidence) -> Mask:
    """To and fro, no longer falling, and no longer rising either."""
    third, last = e.late_gaps.mean(axis=1)
    if e.stochastic:
        return e.hovering & (e.trend < 3) & (e.typical_gap < 1e3 * e.start_gap)
    return e.wandering & (last > 0.9 * third) & (e.settings.rule.adaptive | (e.trend < 1.5))


@rule("converging")
def improving(e: Evidence) -> Mask:
    third, last = e.late_gaps.mean(axis=1)
    falling = (last < third) & (e.typical_gap < e.start_gap) & (e.trace.ends >= 4)
    if (
        e.stochastic and e.problem.convex
    ):  # under the limit, the average run closes in however noisy this one is
        falling |= (
            (e.typical_gap < e.start_gap) | (e.radius <= STABLE) | (e.trace.rates < (e.stability.limit or 0))
        )
    return falling & (e.problem.optimum.kind != "none")


@rule("undecided")
def unclear(e: Evidence) -> Mask:
    return e.everyone(True)
