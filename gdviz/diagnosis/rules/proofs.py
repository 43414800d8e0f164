"""Verdicts that theory proves, however the run looks so far."""

import math

import numpy as np

from gdviz.diagnosis import thresholds
from gdviz.diagnosis.report import Report
from gdviz.diagnosis.rules.base import Rule, Words
from gdviz.diagnosis.rules.moving import Improving, crawl_headline
from gdviz.diagnosis.statistics import RunStatistics
from gdviz.diagnosis.verdicts import Verdict
from gdviz.numerics.arrays import Mask
from gdviz.numerics.quadratic import EPS
from gdviz.solvers.theory import STABLE
from gdviz.text import count, distinguished, number, rounded


class Separable(Rule):
    verdict = Verdict.NO_OPTIMUM

    def holds(self, stats: RunStatistics) -> Mask:
        return stats.every(stats.problem.linear and stats.problem.optimum.kind == "none")

    def explain(self, run: Report) -> Words:
        return "No learning rate can reach a minimum here.", [run.problem.optimum.note, run.progress()]


def _on_scanned_limit(stats: RunStatistics) -> Mask:
    return np.abs(stats.last_rates / (stats.stability.limit or np.inf) - 1) < thresholds.ON_SCANNED_LIMIT


class OverLimit(Rule):
    """An unstable direction has an error, whether the start put it there or rounding has grown it since."""

    verdict = Verdict.DIVERGING

    def holds(self, stats: RunStatistics) -> Mask:
        quadratic, modes = stats.problem.quadratic, stats.modes
        if modes:
            grown = ~modes.arrived(modes.quadratic.components(stats.end) * modes.over)
            return (modes.over & modes.excited).any(axis=1) | grown
        if not (quadratic and stats.stability.radius):
            return stats.every(False)
        has_error = (quadratic.gap(stats.end) > quadratic.rounding_error) | stats.noisy
        return (stats.radius > STABLE) & has_error & ~_on_scanned_limit(stats)

    def explain(self, run: Report) -> Words:
        stats, modes = run.stats, run.stats.modes
        growth = float(np.abs(modes.factor[run.index]).max() if modes else stats.radius[run.index])
        factor = distinguished(growth, 1)[0] if growth < 1e40 else "over 1e40"
        period = "epoch" if stats.stochastic else "step"
        hidden = ""
        if modes and not (modes.over & modes.excited)[run.index].any():
            hidden = "The start had no error across the valley, but rounding seeded one."
        elif run.last_loss < run.first_loss and not run.settings.rate_schedule.decays:
            hidden = "The loss is still below its start, but it cannot stay there."
        grows = f"By theory, each {period} overshoots and multiplies the miss by {factor}."
        return self._headline(run), [grows, run.schedule(), run.why_unstable(), hidden, run.overflow()]

    def _headline(self, run: Report) -> str:
        if not run.limit or run.lr <= run.limit:
            return f"{run.rate} is unstable."
        (rate, limit), times = distinguished(run.lr, run.limit), run.lr / run.limit
        excess = f"{number(times)}×" if times >= 2 else f"{number(100 * (times - 1), 2)}% over"
        excess = excess if times < 1e100 else "far over"
        return f"{run.notation.lr} = {rate.replace(',', '')} is {excess} the limit of {limit}."


def _slopes_at_start(stats: RunStatistics) -> Mask:
    """(runs, d): whether a quadratic slopes at the start along each eigenvector, from the lowest up."""
    hessian = stats.target_hessians[0]
    vectors, gradient = np.linalg.eigh(hessian)[1], stats.problem.gradient(stats.start)
    noise = 64 * EPS * (np.abs(gradient) + np.abs(stats.start) @ np.abs(hessian)) @ np.abs(vectors)
    return np.abs(gradient @ vectors) > noise


class OverLimitOnSaddle(Rule):
    verdict = Verdict.DIVERGING

    def holds(self, stats: RunStatistics) -> Mask:
        if stats.problem.quadratic or not stats.problem.is_quadratic:
            return stats.every(False)
        over = stats.last_rates > stats.limit_at_target * (1 + thresholds.ON_EXACT_LIMIT)
        return over & _slopes_at_start(stats)[:, -1]

    def explain(self, run: Report) -> Words:
        steep = run.too_steep("their curvature", run.stats.limit_at_target[run.index])
        return f"{run.rate} overshoots the rising sides.", [steep, run.overflow(), run.problem.optimum.note]


class Bottomless(Rule):
    """The run has a way down that never ends, however close to a saddle it passes first."""

    verdict = Verdict.NO_OPTIMUM

    def holds(self, stats: RunStatistics) -> Mask:
        problem, losses = stats.problem, stats.trace.losses
        if problem.is_quadratic and not problem.quadratic and stats.method.rate in ("gradient", "unit step"):
            return _slopes_at_start(stats)[:, 0]
        fell = (stats.trace.stops == "overflow") & (losses[-1] < losses[0])
        return fell & (problem.optimum.kind == "none")

    def explain(self, run: Report) -> Words:
        return "There is no lowest point to reach.", [
            run.problem.optimum.note,
            run.overflow() or run.progress(),
        ]


class OnLimit(Rule):
    verdict = Verdict.CYCLING

    def holds(self, stats: RunStatistics) -> Mask:
        if stats.stability.mean_square or not stats.stability.limit:
            return stats.every(False)
        return stats.rate_is_final & (
            np.any(stats.modes.on & stats.modes.excited, axis=1) if stats.modes else _on_scanned_limit(stats)
        )

    def explain(self, run: Report) -> Words:
        return f"{run.rate} is exactly the limit.", [
            "By theory, it crosses the valley for ever and comes no closer.",
            f"The loss stays bounded, but the gradient is {number(run.gradient_length, 2)}, not 0.",
        ]


class UnderLimit(Rule):
    verdict = Verdict.CONVERGING

    def holds(self, stats: RunStatistics) -> Mask:
        if not stats.problem.quadratic or stats.stochastic:
            return stats.every(False)
        under = stats.constant_rate | (stats.last_rates < (stats.stability.limit or 0))
        return stats.rate_is_final & (stats.stable | (under & bool(stats.modes)))

    def explain(self, run: Report) -> Words:
        needed = float(run.stats.predicted[run.index])
        if not math.isfinite(needed):
            return Improving().explain(run)
        narrow = run.why_narrow()
        if run.stats.crawling[run.index]:
            timid = run.lr < (run.stats.stability.best or 0) / thresholds.TIMID
            theory = f"By theory it needs about {number(rounded(needed))} steps."
            return crawl_headline(run, timid), [theory, narrow, self._pace(run, bool(narrow))]
        more = f": {number(needed - run.steps)} more" if run.steps else ""
        return f"It needs {count(needed, 'step')}{more}.", [
            "That count is exact, by theory.",
            self._pace(run, bool(narrow)),
            narrow,
        ]

    def _pace(self, run: Report, narrow: bool) -> str:
        """Whether the rate, the momentum or the valley's shape takes the time."""
        best, limit = run.stats.stability.best or run.lr, run.limit or math.inf
        zigzags, written = run.stats.zigzags[run.index], distinguished(limit, run.lr)[0]
        if run.stats.swings[run.index]:
            return "Momentum carries it past the optimum, and β sets how fast the swing dies away."
        if zigzags and run.lr > max(best, 0.8 * limit):
            return f"{run.rate} is near the limit of {written}, so it zig-zags for long."
        if run.lr < best / 3:
            blame = "partly to blame" if narrow else "to blame"
            return f"The rate is {blame}: {run.rate} is far below the limit of {written}."
        if zigzags:
            return "It zig-zags across the valley while it moves along it."
        return (
            "No stable rate is fast here."
            if narrow
            else f"{run.rate} is a sound rate, under the limit of {written}."
        )


class HeldBack(Rule):
    """The rate, or the solver's own rule, cannot let it rest in the minimum ahead."""

    verdict = Verdict.UNDECIDED

    def holds(self, stats: RunStatistics) -> Mask:
        blocked = np.array([bool(stats.method.obstacle(target)) for target in stats.target])
        return stats.repelled | (blocked & stats.target_is_minimum)

    def explain(self, run: Report) -> Words:
        if obstacle := run.method.obstacle(run.stats.target[run.index]):
            return f"{run.method.title} cannot rest at the minimum ahead.", [obstacle, run.progress_to_best()]
        return f"The minimum ahead is too sharp for {run.rate}.", [
            run.too_steep("that minimum", run.stats.limit_at_target[run.index]),
            "By theory it cannot come to rest there. It may bounce or leave.",
        ]
