"""Verdicts on where a run has stopped."""

import math

import numpy as np

from gdviz.diagnosis import thresholds
from gdviz.diagnosis.causes import outliers
from gdviz.diagnosis.report import Report
from gdviz.diagnosis.rules.base import Rule, Words
from gdviz.diagnosis.statistics import RunStatistics
from gdviz.diagnosis.verdicts import Verdict
from gdviz.numerics.arrays import Mask
from gdviz.numerics.quadratic import norm
from gdviz.text import count, distinguished, number


class LeftDomain(Rule):
    verdict = Verdict.UNDECIDED

    def holds(self, stats: RunStatistics) -> Mask:
        return stats.trace.stops == "domain"

    def explain(self, run: Report) -> Words:
        return f"Step {run.steps + 1:,} leaves the loss's domain.", [
            f"From {run.end} it lands where the formula has no value, so the run ends."
        ]


class Arrived(Rule):
    verdict = Verdict.CONVERGED

    def holds(self, stats: RunStatistics) -> Mask:
        return stats.at_target & stats.target_is_best

    def explain(self, run: Report) -> Words:
        optimum = run.problem.optimum
        if not run.method.iterative:
            which = f"{optimum.note} This one has the least norm." if optimum.kind == "many" else ""
            return "Solved in one jump, with no descent.", [run.progress(), which]
        arrived, evidence = int(run.stats.settled_at[run.index]), []
        first_arrived, left = (int(steps[run.index]) for steps in run.stats.bursts)
        if left:
            evidence.append(f"It burst out at step {left:,}, and has been back since step {arrived:,}.")
            arrived = first_arrived
        if found := outliers(run.problem):
            evidence.append(found[0].sentence)
        evidence.append(self._margin(run))
        if optimum.kind == "many":
            evidence.append(f"{optimum.note} The start decides which one is found.")
        if not arrived:
            return f"It starts at {run.best}.", evidence
        return f"It reaches {run.best} in {count(arrived, 'step')}.", evidence + self._the_way(run, arrived)

    def _the_way(self, run: Report, steps: int) -> list[str]:
        sentences = [run.schedule()] if run.limit else []
        if steps > 1 and run.stats.constant_rate and run.stats.zigzags[run.index]:
            sentences.append("It zig-zags across the valley on the way.")
        losses = run.trace.losses[:, run.index]
        peak = losses.max() / losses[0]
        if losses.min() >= 0 and 2 < peak < math.inf:
            sentences.append(f"On the way the loss rose {number(peak, 2)}-fold.")
        return sentences

    def _margin(self, run: Report) -> str:
        if not run.is_proved:
            return f"It ends {run.place}. A search found nothing lower, which is not a proof."
        if not (run.limit and run.stats.constant_rate):
            return run.progress()
        limit = distinguished(run.limit, run.lr)[0] if run.lr != run.limit else number(run.limit)
        if run.lr < run.limit:
            return f"{run.rate} is under the limit of {limit}."
        if run.stats.modes:
            return f"{run.rate} is not under the limit of {limit}, but the start has no error to amplify."
        return run.spikes() or run.progress()


class Trapped(Rule):
    verdict = Verdict.LOCAL_MINIMUM

    def holds(self, stats: RunStatistics) -> Mask:
        return stats.at_target

    def explain(self, run: Report) -> Words:
        return f"It is trapped {run.place}.", [
            "It has settled in a dip, where the loss was higher on every side that was tried.",
            run.better(),
        ]


class OnSaddle(Rule):
    verdict = Verdict.SADDLE

    def holds(self, stats: RunStatistics) -> Mask:
        return (
            stats.every(False) if stats.problem.convex else np.isin(stats.resting_on, ["saddle", "maximum"])
        )

    def explain(self, run: Report) -> Words:
        shape = "a peak" if run.stats.resting_on[run.index] == "maximum" else "a saddle"
        return f"It has stopped on {shape} {run.place}.", [
            "The ground is level here, but some directions lead down.",
            run.method.why_it_rests("saddle"),
        ]


class OnPlateau(Rule):
    """At this slope, crossing the whole landscape would gain next to nothing of what is left to gain."""

    verdict = Verdict.PLATEAU

    def holds(self, stats: RunStatistics) -> Mask:
        problem, widths = stats.problem, stats.problem.widths
        if problem.convex or problem.optimum.loss is None:
            return stats.every(False)
        left = np.minimum(stats.trace.losses[-1] - problem.optimum.loss, problem.loss_scale)
        flat = norm(problem.gradient(stats.end) * widths) < thresholds.PLATEAU_GAIN * left
        in_a_dip = stats.target_is_minimum & (norm((stats.end - stats.target) / widths) < thresholds.IN_A_DIP)
        return flat & ~in_a_dip & (norm(stats.last_move / widths) < thresholds.PLATEAU_STEP)

    def explain(self, run: Report) -> Words:
        tiny = f"At {run.end} the gradient is {number(run.gradient_length, 2)}, tiny for this landscape."
        return "The ground is almost flat here.", [tiny, run.why_narrow(), run.better()]


class Stalled(Rule):
    """It takes no step, though it is at no minimum."""

    verdict = Verdict.UNDECIDED

    def holds(self, stats: RunStatistics) -> Mask:
        still = ~stats.last_move.any(axis=1) & (stats.steps > 0) & (not stats.stochastic)
        if stats.method.why_it_rests("slope") and stats.problem.optimum.kind != "none":
            return still
        unmoved = still & (stats.end == stats.start).all(axis=1)
        return unmoved & ~stats.problem.gradient(stats.end).any(axis=1) if unmoved.any() else unmoved

    def explain(self, run: Report) -> Words:
        why = run.method.why_it_rests("slope") or "The gradient is 0 here, so there is no step to take."
        narrow = run.why_narrow() if run.problem.smooth else ""  # a kink can stop it in a valley of any shape
        return "It has stopped short of a minimum.", [why, run.progress_to_best(), narrow]
