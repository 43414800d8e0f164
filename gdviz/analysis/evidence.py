"""Facts about a batch of runs, one entry per run. Each is measured only when a rule asks for it."""

import numpy as np

from gdviz.analysis.arrival import STAY, tolerances, within
from gdviz.analysis.modes import Modes
from gdviz.analysis.stability import Stability, stability
from gdviz.engine import Trace
from gdviz.lazy import lazy
from gdviz.problems import search
from gdviz.problems.base import Array, Indices, Mask, Problem
from gdviz.problems.bowl import EPS, squared_norm

# Irregular places in a stretch of steps, so that no loop can hide between them.
PLACES = np.sort(np.append(np.arange(1, 64) * 0.6180339887 % 1, 1))


def norm(vectors: Array) -> Array:
    return np.sqrt(squared_norm(vectors))


def widths(problem: Problem) -> Array:
    """The landscape's own scale along each weight."""
    return np.ptp(problem.window, axis=1) if problem.window else np.ones(problem.size)


class Evidence:
    def __init__(self, trace: Trace, known: Stability | None = None) -> None:
        self.trace, self.problem, self.settings = trace, trace.problem, trace.settings
        self.stability = known or stability(self.problem, self.settings)
        self.runs = np.arange(len(trace.rates))
        self.start, self.end = trace.weights[0], trace.weights[-1]
        self.stochastic = self.settings.is_stochastic(self.problem.rows)
        self.decaying = self.settings.schedule not in ("constant", "warmup")

    def everyone(self, fact: object) -> Mask:
        return np.full(len(self.runs), bool(fact))

    # Theory

    @lazy
    def last_rates(self) -> Array:
        """The rate that each run would go on with."""
        if not (self.decaying and self.settings.steps):
            return self.trace.rates
        return self.trace.rates * self.settings.rate_factors()[np.maximum(self.trace.ends - 1, 0)]

    @lazy
    def modes(self) -> Modes | None:
        if self.problem.bowl and self.settings.rule.recurrence and not self.stochastic:
            return Modes(self.trace, self.problem.bowl, self.last_rates)
        return None

    @lazy
    def predicted(self) -> Array:
        """The step from which theory has each run at the optimum; infinite where it gives none."""
        if self.modes and self.settings.schedule == "constant":
            return self.modes.arrival()
        return np.full(len(self.runs), np.inf)

    @lazy
    def radius(self) -> Array:
        """The growth per sweep or epoch, for the solvers that are judged by a matrix; else NaN."""
        radius = self.stability.radius
        return radius(self.last_rates) if radius else np.full(len(self.runs), np.nan)

    # Where each run is heading

    @lazy
    def target(self) -> Array:
        """The optimum nearest to each run's end, or the minimum that lies downhill from it."""
        optimum = self.problem.optimum.weights
        if self.problem.convex and optimum is not None:
            flat = self.problem.flat
            return optimum + (self.end - optimum) @ flat @ flat.T
        return search.sink(self.problem, self.end, widths(self.problem))

    @lazy
    def target_loss(self) -> Array:
        return (
            self.everyone(True) * self.problem.optimum.loss
            if self.problem.convex
            else self.problem.loss(self.target)
        )

    @lazy
    def target_is_minimum(self) -> Mask:
        if self.problem.convex:
            return self.everyone(True)
        return search.classify(self.problem, self.target, widths(self.problem)) == "minimum"

    @lazy
    def target_is_best(self) -> Mask:
        optimum = self.problem.optimum
        if self.problem.convex or optimum.loss is None:
            return self.target_is_minimum & (optimum.kind != "none")
        depth = np.minimum(np.abs(self.trace.losses[0] - optimum.loss), self.problem.relief)
        return self.target_is_minimum & (
            self.target_loss <= optimum.loss + 1e-7 * depth + 1e-12 * abs(optimum.loss)
        )

    def gaps(self, steps: Indices) -> Array:
        """How far the loss is above the target's, at steps shaped (m, runs)."""
        if bowl := self.problem.bowl:
            return bowl.gap(self.trace.weights[steps, self.runs])
        lowest = np.where(self.target_is_minimum, self.target_loss, self.problem.optimum.loss or 0.0)
        return self.trace.losses[steps, self.runs] - np.fmin(lowest, self.trace.losses.min(axis=0))

    @lazy
    def start_gap(self) -> Array:
        return self.gaps(0 * self.runs[None])[0]

    @lazy
    def end_gap(self) -> Array:
        return self.gaps(self.trace.ends[None])[0]

    def near(self, steps: Indices, point: Array, level: Array) -> Mask:
        """Whether the runs are at this point, whose loss is `level`, at steps shaped (m, runs)."""
        bowl, flat = self.problem.bowl, self.problem.flat

        def measure(steps: Indices) -> tuple[Array, Array]:
            w = self.trace.weights[steps, self.runs]
            if bowl:
                return bowl.gap(w), norm(bowl.components(w))
            return np.abs(self.trace.losses[steps, self.runs] - level), norm(
                w - point - (w - point) @ flat @ flat.T
            )

        gap, distance = measure(steps)
        allowed = tolerances(self.problem, *measure(0 * self.runs))
        if bowl:
            return within(gap, distance, allowed, bowl.rounding)
        # On a plateau the loss is equal to the last digit far from any minimum, so rounding needs nearness too.
        close = distance <= 1e-6 * norm(widths(self.problem))
        return within(
            gap, distance, allowed, close * (8 * EPS * np.abs(level) + EPS**2 * self.problem.relief) - ~close
        )

    @lazy
    def at_target(self) -> Mask:
        stay = STAY if self.stochastic or self.settings.rule.adaptive else 1
        steps = np.maximum(self.trace.ends - np.arange(stay)[:, None], 0)
        near = self.near(steps, self.target, self.target_loss)
        return np.where(self.trace.stops == "gradient", near[0], near.all(axis=0)) & self.target_is_minimum

    @lazy
    def settled_at(self) -> Indices:
        """The first step from which each run stays at its target."""
        away = ~self.near(np.arange(len(self.trace.losses))[:, None], self.target, self.target_loss)
        return np.where(away.any(axis=0), len(away) - away[::-1].argmax(axis=0), 0)

    @lazy
    def resting_on(self) -> np.ndarray:
        """The kind of stationary point at which each run has stopped, or an empty string."""
        scale = widths(self.problem)
        point = search.stationary(self.problem, self.end, scale)
        there = self.near(self.trace.ends[None], point, self.problem.loss(point))[0]
        return np.where(there, search.classify(self.problem, point, scale), "")

    # How each run moves: its third and its last quarter

    @lazy
    def late_steps(self) -> Indices:
        """(2, places, runs)."""
        return np.rint((np.array([2, 3])[:, None, None] + PLACES[:, None]) / 4 * self.trace.ends).astype(int)

    @lazy
    def late_gaps(self) -> Array:
        return self.gaps(self.late_steps)

    @lazy
    def late_weights(self) -> Array:
        """(places, runs, d), over the whole second half."""
        return self.trace.weights[self.late_steps.reshape(-1, len(self.runs)), self.runs]

    @lazy
    def typical_gap(self) -> Array:
        return np.median(self.late_gaps[1], axis=0)

    @lazy
    def trend(self) -> Array:
        """The typical gap of the last quarter, over that of the quarter before."""
        return self.typical_gap / np.median(self.late_gaps[0], axis=0)

    @lazy
    def descending(self) -> Mask:
        """The loss never rose in the last quarter, and the weights are still moving."""
        steps = np.vstack([np.maximum(self.late_steps[1, :1] - 1, 0), self.late_steps[1]])
        losses = self.trace.losses[steps, self.runs]
        return (np.diff(losses, axis=0) <= 16 * EPS * np.abs(losses[1:])).all(axis=0)

    @lazy
    def loop(self) -> Indices:
        """The length of the exact loop that each run ends in, or 0."""
        lengths = np.arange(1, 33)
        if self.stochastic:
            epoch = -(-self.problem.rows // self.settings.rows_per_step(self.problem.rows))
            lengths = np.array([1, epoch if self.settings.order == "fixed" else 1])
        earlier = self.trace.ends - lengths[:, None]
        moved = norm(self.trace.weights[np.maximum(earlier, 0), self.runs] - self.end)
        closed = (moved <= 1e-5 * moved[0]) & (earlier >= 0) & (moved[0] > 1e3 * EPS * norm(self.end))
        return np.where(closed.any(axis=0), lengths[closed.argmax(axis=0)], 0)

    @lazy
    def wandering(self) -> Mask:
        """In its second half the run went to and fro, and got nowhere."""
        travelled = norm(np.diff(self.late_weights, axis=0)).sum(axis=0)
        third, last = self.late_weights.reshape(2, -1, *self.end.shape).mean(axis=1)
        return (norm(last - third) < 0.05 * travelled) & (self.trace.ends >= 30)

    @lazy
    def hovering(self) -> Mask:
        """A stochastic run has lost the memory of its start, and only noise keeps it from its target."""
        bowl, late = self.problem.bowl, self.late_weights
        errors = bowl.components(late) if bowl else late - self.target
        surrounds = (np.abs(errors.mean(axis=0)) <= 2 * errors.std(axis=0)).all(axis=-1)
        settled = (surrounds & (self.trend > 0.2) & (self.trace.ends >= 30)) | (self.loop > 0)
        if bowl and self.settings.solver in ("gd", "sgd"):  # on average, it moves as batch descent does
            rows = self.settings.rows_per_step(self.problem.rows)
            share = self.problem.batch_share(rows)
            factors = np.append(0, np.cumsum(self.settings.rate_factors()))[self.late_steps[1, 0]]
            pace = np.minimum(self.trace.rates[:, None] * bowl.curvatures * share, 1) * factors[:, None]
            left = norm(bowl.components(self.start) * np.exp(-pace))
            settled |= (left <= 0.3 * np.median(norm(errors[len(errors) // 2 :]), axis=0)) & (
                self.trace.ends >= 30
            )
        exact_fit = bowl and bowl.floor <= bowl.rounding and not self.settings.rule.adaptive
        return settled & self.target_is_minimum & (not exact_fit)
