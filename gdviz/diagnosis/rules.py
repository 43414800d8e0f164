"""The verdict is that of the first rule that holds: proof, then where a run stopped, then how it moves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdviz.diagnosis.statistics import LONG, RunStatistics
from gdviz.numerics.arrays import Mask
from gdviz.numerics.quadratic import norm
from gdviz.solvers.theory import STABLE

Test = Callable[[RunStatistics], Mask]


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


def judge(e: RunStatistics) -> list[str]:
    """The name of the rule that decides each run."""
    decided = np.full(len(e.runs), "", dtype=object)
    for name, candidate in RULES.items():
        if not (waiting := decided == "").any():
            break
        decided[waiting & candidate.holds(e)] = name
    return list(decided)


# Proof


@rule("no_optimum")
def separable(e: RunStatistics) -> Mask:
    return e.everyone(e.problem.convex and e.problem.optimum.kind == "none")


@rule("undecided")
def left_domain(e: RunStatistics) -> Mask:
    return e.trace.stops == "domain"


@rule("diverging")
def over_limit(e: RunStatistics) -> Mask:
    """An unstable axis with an error on it, whether the start put it there or rounding has grown it since."""
    if e.modes:
        grown = ~e.modes.arrived(e.modes.quadratic.components(e.end) * e.modes.over)
        return (e.modes.over & e.modes.excited).any(axis=1) | grown
    if quadratic := e.problem.quadratic:
        return (e.radius > STABLE) & ((e.end_gap > quadratic.rounding_error) | e.noisy)
    return e.everyone(False)


@rule("diverging")
def over_limit_on_a_saddle(e: RunStatistics) -> Mask:
    if e.problem.quadratic or not e.problem.is_quadratic:
        return e.everyone(False)
    steepest = e.curvature[0][0, -1]
    return (
        (e.last_rates > e.method.local_limit(e.target_hessians) * (1 + 1e-12))
        & e.tilts[:, -1]
        & (steepest > 0)
    )


@rule("no_optimum")
def bottomless(e: RunStatistics) -> Mask:
    """The run has a way down that never ends, however close to a saddle it passes first."""
    if e.problem.is_quadratic and not e.problem.quadratic and e.settings.method.rate != "full step":
        return e.tilts[:, 0]
    fell = (e.trace.stops == "overflow") & (e.trace.losses[-1] < e.trace.losses[0])
    return fell & (e.problem.optimum.kind == "none")


@rule("diverging")
def overflowed(e: RunStatistics) -> Mask:
    return e.trace.stops == "overflow"


@rule("converged")
def arrived(e: RunStatistics) -> Mask:
    return e.at_target & e.target_is_best


@rule("diverging")
def diverged_before_decay(e: RunStatistics) -> Mask:
    """It blew up while the rate was high, and the schedule has left no rate to come back with."""
    spent = (e.last_rates < 0.1 * e.trace.rates) & e.settings.rate_schedule.runs_out
    return spent & (e.end_gap > 2 * np.maximum(e.start_gap, e.loss_scale)) & ~e.bounded_steps


@rule("cycling")
def on_limit(e: RunStatistics) -> Mask:
    if e.decaying or e.stochastic:
        return e.everyone(False)
    if e.modes:
        return np.any(e.modes.on & e.modes.excited, axis=1)
    return np.abs(e.last_rates / (e.stability.limit or np.inf) - 1) < 1e-8


@rule("converging")
def under_limit(e: RunStatistics) -> Mask:
    if not e.problem.quadratic or e.stochastic:
        return e.everyone(False)
    return e.stable | (
        e.modes is not None or (not e.method.rate and bool(e.method.why_it_converges(e.problem)))
    )


# Where it stopped


@rule("local_minimum")
def trapped(e: RunStatistics) -> Mask:
    return e.at_target


@rule("saddle")
def on_saddle(e: RunStatistics) -> Mask:
    return e.everyone(False) if e.problem.convex else np.isin(e.resting_on, ["saddle", "maximum"])


@rule("plateau")
def on_plateau(e: RunStatistics) -> Mask:
    """At this slope, crossing the whole landscape would win next to nothing of what is left to win."""
    if e.problem.convex or e.problem.optimum.loss is None:
        return e.everyone(False)
    scale, left = e.problem.widths, e.trace.losses[-1] - e.problem.optimum.loss
    flat = norm(e.problem.gradient(e.end) * scale) < 0.01 * np.minimum(left, e.problem.loss_scale)
    in_a_dip = e.target_is_minimum & (norm((e.end - e.target) / scale) < 0.02)
    return flat & ~in_a_dip & (norm(e.last_move / scale) < 1e-3)


# How it moves


@rule("diverging")
def exploding(e: RunStatistics) -> Mask:
    """Far above its start, and not on the way back."""
    soaring = (e.height > 1e3) & (e.trend > 3) & (e.end_gap > 10 * e.start_gap)
    lost = (e.height > 1e6) & ((e.trend >= 1) | (e.stochastic and not e.decaying))
    climbing = (e.height > 10) & (e.mean_gaps[1:] > 1.2 * e.mean_gaps[:-1]).all(axis=0)
    return ~e.bounded & (soaring | lost | (climbing & (e.trace.ends >= LONG) & (not e.stochastic)))


@rule("noise_floor")
def in_the_noise(e: RunStatistics) -> Mask:
    return e.hovering & (e.height < 0.5) & e.target_is_best


@rule("local_minimum")
def trapped_in_the_noise(e: RunStatistics) -> Mask:
    """Its cloud lies wholly above the best minimum known, and is shallow beside the drop to it."""
    drop = e.target_loss - (e.problem.optimum.loss or 0)
    return e.hovering & ~e.target_is_best & (e.typical_gap < 0.1 * drop)


@rule("cycling")
def noise_dominated(e: RunStatistics) -> Mask:
    """Sampling noise keeps it about as high as it started."""
    if not e.stochastic:
        return e.everyone(False)
    high = (e.height >= np.where(e.hovering, 0.5, 1)) & ~e.gaining & (e.trace.ends >= LONG)
    return high & (e.bounded | ((e.trace.ends >= 200) & (e.height < 100)))


@rule("converging")
def calming_down(e: RunStatistics) -> Mask:
    """AdaGrad's steps shrink for as long as it overshoots, so it reaches a convex optimum at any rate."""
    return e.everyone(e.method.why_it_converges(e.problem) and e.one_goal and not e.stochastic)


@rule("cycling")
def in_a_loop(e: RunStatistics) -> Mask:
    return (e.loop > 0) & (not e.stochastic) & (not e.method.steps_shrink)


@rule("undecided")
def held_by_decay(e: RunStatistics) -> Mask:
    """AdamW's step is about η at most, so its decay outweighs it at weights above 1/λ."""
    return e.target_is_minimum & np.array([bool(e.method.obstacle(target)) for target in e.target])


@rule("undecided")
def stalled(e: RunStatistics) -> Mask:
    """A solver that sizes its own step finds none to take, though it is at no minimum."""
    still = ~e.last_move.any(axis=1) & (e.trace.ends > 0) & (e.problem.optimum.kind != "none")
    return still & (e.settings.method.rate in ("full step", None)) & (not e.stochastic)


@rule("no_optimum")
def falling_for_ever(e: RunStatistics) -> Mask:
    if e.problem.optimum.kind != "none":
        return e.everyone(False)
    falling = e.descending | (e.trace.losses[-1] <= e.trace.losses.min(axis=0))
    return ~e.target_is_minimum & (
        falling | (e.problem.is_quadratic and e.settings.method.rate != "unit step")
    )


@rule("cycling")
def bouncing(e: RunStatistics) -> Mask:
    """To and fro, and neither falling nor running away."""
    if e.noisy or e.method.steps_shrink or (e.stochastic and e.method.rate != "unit step"):
        return e.everyone(False)
    proven = e.repelled & e.bounded & ~e.descending
    going_nowhere = (~e.gaining & (~e.drifting | (e.height >= 1))) | e.repelled
    # Adam's bursts are brief, so in a long run they can fall between the sampled steps.
    restless = e.to_and_fro | ((e.method.rate == "unit step") & (e.trace.ends >= 500) & ~e.falling)
    contained = e.bounded | ((e.trend < 1.5) & (e.height < 1e3))
    return proven | (restless & going_nowhere & contained)


@rule("undecided")
def too_sharp(e: RunStatistics) -> Mask:
    return e.repelled


@rule("converging")
def improving(e: RunStatistics) -> Mask:
    """Towards a minimum, or at least not towards anything else."""
    on_course = e.target_is_minimum | ((e.target_kind == "slope") & (e.problem.optimum.loss is not None))
    lower = (e.typical_gap < e.start_gap) & (e.trace.ends >= 4)
    if not e.stochastic:
        recovering = e.one_goal & e.falling & (e.trend < 1) & (e.trace.ends >= LONG)
        # Off a convex loss, the first steps of momentum or of Newton's method say little about the next.
        plain = e.one_goal or not (e.settings.hyperparameters or e.settings.method.rate == "full step")
        steady = e.descending & (plain | (e.trace.ends >= 4))
        return on_course & (steady | recovering | (lower & (e.gaining | e.creeping)))
    # Where it is stable, the average run closes in, however unlucky this one has been.
    return on_course & (e.stable | (lower & (e.trace.ends >= 10) & (e.one_goal | e.gaining | e.creeping)))


@rule("undecided")
def unclear(e: RunStatistics) -> Mask:
    return e.everyone(True)
