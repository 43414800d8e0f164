"""Verdicts on how a run has moved. They are observations, and say what was seen."""

import numpy as np

from gdviz.diagnosis import thresholds
from gdviz.diagnosis.report import Report
from gdviz.diagnosis.rules.base import Rule, Words
from gdviz.diagnosis.statistics import RunStatistics
from gdviz.diagnosis.verdicts import Verdict
from gdviz.numerics.arrays import Mask
from gdviz.text import count, number, point, rounded


class Overflowed(Rule):
    verdict = Verdict.DIVERGING

    def holds(self, stats: RunStatistics) -> Mask:
        return stats.trace.stops == "overflow"

    def explain(self, run: Report) -> Words:
        stats, seen = run.stats, run.overflow() or run.progress()
        if not run.method.rate:
            return "The weights run away.", [seen]
        if not stats.constant_rate:
            highest = run.trace.rates_at(np.arange(max(run.steps, 1)), run.index).max()
            return f"It blew up, at rates of up to {number(highest)}.", [
                seen,
                run.schedule(),
                run.why_unstable(),
            ]
        why = run.method.why_it_runs_away(run.lr) or run.spikes()
        why = why or run.too_steep("the start", stats.limit_at_start[run.index])
        if not why and stats.stochastic and (safe := stats.stability.safe_below):
            why = f"Single batches overshoot; below {run.notation.lr} = {number(safe)} none can."
        return f"It has blown up at {run.rate}.", [seen, run.why_unstable(), why]


class BlownUp(Overflowed):
    """Far above its start, with no proof that it is bounded or will come back."""

    def holds(self, stats: RunStatistics) -> Mask:
        if stats.settings.has_bounded_steps(stats.problem):
            return stats.every(False)
        high = np.minimum(stats.height, stats.end_height)
        means = stats.mean_gaps
        if stats.stochastic:
            soaring = (high > thresholds.BLOWN_UP) & (means[3] > thresholds.CLIMBING_HEIGHT * means[2])
            lost = soaring | (high > thresholds.NOISE_SPIKE)
        else:
            rising = (means[1:] > thresholds.CLIMB * means[:-1]).all(axis=0) & stats.is_long
            lost = (high > thresholds.BLOWN_UP) | (rising & (high > thresholds.CLIMBING_HEIGHT))
        proven_stable = stats.stable & stats.constant_rate
        return (lost & ~proven_stable) | (stats.spent & (stats.end_height > thresholds.HIGH))


class BurstOut(Rule):
    """It had come to rest, left again, and has not been back for the whole of the last quarter."""

    verdict = Verdict.CYCLING

    def holds(self, stats: RunStatistics) -> Mask:
        burst = stats.bursts[1] > 0
        if not burst.any():
            return burst
        return burst & (stats.worst_gaps[3] > stats.tolerance.gap) & ~BlownUp().holds(stats)

    def explain(self, run: Report) -> Words:
        arrived, left = (int(steps[run.index]) for steps in run.stats.bursts)
        goal = run.best if run.stats.target_is_best[run.index] else "a local minimum"
        return f"It arrived at step {arrived:,}, and burst out at step {left:,}.", [
            f"It had rested at {goal}; {run.notation.E} is now {number(run.tidy(run.last_loss), 4)}.",
            run.method.why_it_bounces or run.schedule(),
            run.how_to_calm(),
        ]


class InTheNoise(Rule):
    verdict = Verdict.NOISE_FLOOR

    def holds(self, stats: RunStatistics) -> Mask:
        return stats.hovering & (stats.height < thresholds.NOISE_HEIGHT) & stats.target_is_best

    def explain(self, run: Report) -> Words:
        loop = run.stats.loop[run.index]
        shape = f"a loop of {loop:,} points" if loop else "a cloud"
        shrinks = run.settings.rate_schedule.decays or run.method.steps_shrink
        remedy = "a smaller or decaying rate" if run.method.rate else "larger batches"
        return f"It hovers about {number(run.stats.cloud[run.index], 2)} from {run.best}.", [
            f"Each batch pulls its own way, so sampling noise has kept it in {shape}.",
            run.spikes(),
            "That shrinks as its steps do." if shrinks else f"Waiting will not help; {remedy} will.",
        ]


class TrappedInTheNoise(Rule):
    verdict = Verdict.LOCAL_MINIMUM

    def holds(self, stats: RunStatistics) -> Mask:
        drop = stats.target_loss - (stats.problem.optimum.loss or 0)
        return stats.hovering & ~stats.target_is_best & (stats.typical_gap < thresholds.SHALLOW_CLOUD * drop)

    def explain(self, run: Report) -> Words:
        place = point(run.stats.target[run.index], 3)
        return f"It is trapped near {place}.", [
            "Sampling noise shakes it, but has not thrown it out.",
            run.better(),
        ]


class NoiseDominated(Rule):
    """Sampling noise keeps it about as high as it started, or higher."""

    verdict = Verdict.CYCLING

    def holds(self, stats: RunStatistics) -> Mask:
        if not stats.stochastic:
            return stats.every(False)
        high = stats.height >= np.where(stats.hovering, thresholds.NOISE_HEIGHT, 1)
        bounded = (
            stats.stable
            | stats.settings.has_bounded_steps(stats.problem)
            | (stats.height < thresholds.BLOWN_UP)
        )
        return high & bounded & ~stats.gaining & stats.to_and_fro & ~stats.spent

    def explain(self, run: Report) -> Words:
        cause = run.stats.cause
        each = f"At {run.rate}, each" if run.method.rate else "Each"
        return "Sampling noise keeps throwing it about.", [
            f"{each} batch has pulled it so far that the loss stays high.",
            cause.sentence if cause and cause.steep else "",
            run.spikes(),
            run.how_to_calm(),
        ]


class FallingForEver(Rule):
    verdict = Verdict.NO_OPTIMUM

    def holds(self, stats: RunStatistics) -> Mask:
        if stats.problem.optimum.kind != "none":
            return stats.every(False)
        losses = stats.trace.losses
        falling = stats.descending | (losses[-1] <= losses.min(axis=0))
        return ~stats.target_is_minimum & falling & (losses[-1] < losses[0])

    def explain(self, run: Report) -> Words:
        return "It keeps falling, with no lowest point in sight.", [run.problem.optimum.note, run.progress()]


class Bouncing(Rule):
    """In a loop, or to and fro without gaining."""

    verdict = Verdict.CYCLING

    def holds(self, stats: RunStatistics) -> Mask:
        if stats.noisy or stats.method.steps_shrink or stats.method.never_rises:
            return stats.every(False)
        # Where the minimum can hold it, a zig-zag that loses no height is only slow.
        can_settle = (stats.last_rates < stats.limit_at_target) & stats.problem.smooth & stats.descending
        restless = stats.to_and_fro & ~can_settle & (~stats.gaining | stats.repelled)
        cannot_settle = stats.repelled & stats.settings.has_bounded_steps(stats.problem) & ~stats.descending
        return ((stats.loop > 0) | restless | cannot_settle) & ~stats.spent

    def explain(self, run: Report) -> Words:
        stats, loop = run.stats, run.stats.loop[run.index]
        why = run.method.why_it_bounces
        if not run.problem.smooth:
            why = "At a kink the gradient does not shrink, so neither does the step."
        elif stats.repelled[run.index]:
            clipping = "Clipping keeps it from diverging. " if run.settings.longest_gradient else ""
            why = clipping + run.too_steep("the minimum", stats.limit_at_target[run.index])
        headline = (
            f"It repeats a loop of {loop} points." if loop else "It keeps bouncing, and has not settled."
        )
        return headline, [
            why or run.progress_to_best(),
            run.why_unstable() if stats.repelled[run.index] else "",
            run.how_to_calm(),
        ]


def crawl_headline(run: Report, rate_is_low: bool) -> str:
    cause = run.stats.cause
    if cause and cause.kind in ("offset", "units") and cause.sentence in run.why_narrow():
        return "It crawls along a narrow valley. Try standardizing."
    if rate_is_low:
        return "It crawls, as its steps are too short. Try a larger rate."
    if run.why_narrow():
        return "It crawls along a narrow valley. Try another solver."
    return "It crawls. Try another solver."


class Improving(Rule):
    """It is making progress now, towards a minimum or at least not towards anything else."""

    verdict = Verdict.CONVERGING

    def holds(self, stats: RunStatistics) -> Mask:
        problem = stats.problem
        on_course = stats.target_is_minimum | (
            (stats.target_kind == "slope") & (problem.optimum.loss is not None)
        )
        lower = (stats.typical_gap < stats.gaps[0]) & (stats.steps >= thresholds.FIRST_STEPS)
        low = stats.end_height < thresholds.HIGH
        if stats.stochastic:  # where it is stable, the average run closes in, however unlucky this one is
            closing = stats.stable | (
                lower & (stats.steps >= thresholds.STAY) & (stats.has_one_target | stats.gaining)
            )
            return on_course & closing & low & (stats.steps > 0) & ~stats.spent
        settled_in = (stats.steps >= thresholds.FIRST_STEPS) | problem.convex | (stats.stay == 1)
        closing = (stats.descending & settled_in) | (lower & stats.gaining & low)
        proven = stats.has_one_target and stats.constant_rate and bool(stats.method.why_it_converges(problem))
        return on_course & (closing | proven) & ~stats.spent

    def explain(self, run: Report) -> Words:
        stats, index = run.stats, run.index
        evidence = [
            run.progress_to_best(),
            self._why_higher(run) or run.clipping(),
            run.why_narrow(),
            run.why_slow(),
            run.schedule(),
        ]
        if stats.crawling[index] and not stats.stochastic and run.last_loss <= run.first_loss:
            left = float(stats.estimated_steps[index])
            pace = (
                f"At this pace it needs about {number(rounded(left, 1))} more steps." if left < 1e15 else ""
            )
            return crawl_headline(run, bool(run.why_slow())), [*evidence[:3], pace, *evidence[3:]]
        if not stats.target_is_minimum[index]:
            return "So far, it is on its way down.", evidence
        return (
            f"So far, it is on its way to {run.best if stats.target_is_best[index] else 'a local minimum'}.",
            evidence,
        )

    def _why_higher(self, run: Report) -> str:
        if run.last_loss <= run.first_loss:
            return ""
        if run.stats.stochastic:
            return "Single batches can raise the loss."
        if run.problem.quadratic and run.stats.rate_is_final[run.index] and run.lr < (run.limit or 0):
            return "By theory it comes back, as this rate is stable."
        return run.method.why_it_converges(run.problem) or ""


class Unclear(Rule):
    verdict = Verdict.UNDECIDED

    def holds(self, stats: RunStatistics) -> Mask:
        return stats.every(True)

    def explain(self, run: Report) -> Words:
        if not run.steps:
            return "It has not taken a step yet.", [run.progress()]
        if run.stats.spent[run.index]:
            return "The schedule ran out before it settled.", [
                run.progress_to_best(),
                run.schedule(),
                run.why_narrow(),
            ]
        ahead = {"saddle": "a saddle", "flat": "flat ground"}.get(run.stats.target_kind[run.index])
        return f"{count(run.steps, 'step')} cannot tell how this ends.", [
            run.progress_to_best(),
            f"Straight downhill lies {ahead}, not a minimum." if ahead else "",
            run.spikes() or run.schedule(),
            run.why_narrow(),
        ]
