"""What theory says of a batch of runs, and where each is heading. Each fact is worked out on first use."""

import numpy as np

from gdviz.diagnosis import thresholds
from gdviz.diagnosis.convergence import Tolerance, loss_scale, rounding_error
from gdviz.diagnosis.modes import EVERY_RUN, Modes
from gdviz.engine import Trace
from gdviz.lazy import lazy
from gdviz.numerics import critical_points, trust_region
from gdviz.numerics.arrays import Array, Indices, Mask
from gdviz.numerics.quadratic import EPS, norm
from gdviz.solvers.theory import STABLE, Stability


class Targets:
    """Arrays have one entry for each run. A run's target is the minimum that lies downhill from its end."""

    def __init__(self, trace: Trace, stability: Stability | None = None) -> None:
        self.trace, self.problem = trace, trace.problem
        self.settings, self.method = trace.settings, trace.method
        self.stability = stability or self.settings.stability(self.problem)
        self.runs, self.steps = np.arange(len(trace.rates)), trace.ends
        self.start, self.end = trace.weights[0], trace.weights[-1]
        self.stochastic = self.settings.is_stochastic(self.problem.rows)
        self.constant_rate = self.settings.has_constant_rate
        self.scale = loss_scale(self.problem)

    def every(self, fact: object) -> Mask:
        """The same answer for every run."""
        return np.full(len(self.runs), bool(fact))

    # Theory

    @lazy
    def last_rates(self) -> Array:
        """The rate of each run's last step."""
        return self.trace.rates_at(np.maximum(self.steps - 1, 0))

    @lazy
    def spent(self) -> Mask:
        """The schedule has run out."""
        schedule = self.settings.rate_schedule
        if not (self.method.rate and schedule.runs_out):
            return self.every(False)
        factors = np.append(1, self.settings.rate_factors())
        past_its_peak = self.steps > factors[1:].argmax() + 1 if self.settings.steps else self.every(False)
        return past_its_peak & (self.finished | (factors[self.steps] < thresholds.SPENT))

    @property
    def finished(self) -> Mask:
        """It has come to the end of a schedule that is made for the run's length."""
        return self.settings.rate_schedule.spans_the_run & (self.steps == self.settings.steps)

    @lazy
    def rate_is_final(self) -> Mask:
        """A longer run would keep the last rate for ever."""
        schedule, period = self.settings.rate_schedule, self.settings.period
        now, later = (
            schedule.factor(t, period, self.settings.steps) for t in (self.steps - 1.0, np.array(1e18))
        )
        unchanged = self.steps > max((step for step, _ in self.settings.used_changes), default=-1)
        return self.constant_rate | ((now == later) & unchanged & (not schedule.decays))

    @lazy
    def modes(self) -> Modes | None:
        """At the last rate. If the rate has varied, they tell what would follow from the end."""
        if not (quadratic := self.problem.quadratic) or not self.settings.has_exact_gradients(self.problem):
            return None
        rates = np.minimum(self.last_rates, 1e100 / max(quadratic.eigenvalues[0], 1))
        recurrence = self.method.recurrence(rates[:, None], quadratic.eigenvalues)
        starts = self.start if self.constant_rate else self.end
        return Modes(quadratic, starts, recurrence, self.tolerance) if recurrence else None

    @lazy
    def predicted(self) -> Array:
        """The step from which theory has each run at the optimum; infinite where it gives none."""
        return self.modes.arrival if self.modes and self.constant_rate else np.full(len(self.runs), np.inf)

    @lazy
    def radius(self) -> Array:
        """The growth per sweep or epoch, for the solvers that are judged by a matrix; else NaN."""
        radius = self.stability.radius
        return radius(self.last_rates) if radius else np.full(len(self.runs), np.nan)

    @lazy
    def stable(self) -> Mask:
        """Proven by a matrix, or by a bound on the curvature."""
        return (self.radius <= STABLE) | (self.last_rates < self.stability.safe_below)

    # Where each run is heading

    @lazy
    def has_one_target(self) -> bool:
        """The optimum is known, and every other minimum is as good."""
        exact = self.problem.quadratic or (self.problem.linear and self.problem.convex)
        return bool(exact) and self.problem.optimum.weights is not None

    @lazy
    def target(self) -> Array:
        problem = self.problem
        if self.has_one_target:
            optimum = np.asarray(problem.optimum.weights)
            nearest = optimum + (self.end - optimum) @ problem.null_space @ problem.null_space.T
            if problem.quadratic:
                return nearest
            # A loss that is straight in places can have a whole region of optima.
            is_one = self.trace.losses[-1] <= self.target_loss + rounding_error(problem, self.target_loss)
            return np.where(is_one[:, None], self.end, nearest)
        if problem.is_quadratic:  # it has no minimum to look for
            return self.end
        bottom = trust_region.minimize(problem, self.end, problem.widths)
        # The search wanders along a level valley, whose nearest point is just as low.
        if len(runs := np.flatnonzero(self.level_axes(bottom))):
            nearest = trust_region.minimize(
                problem, self.end[runs], problem.widths, steps=30, walls_only=True
            )
            lowest = problem.loss(bottom[runs])
            as_low = np.abs(problem.loss(nearest) - lowest) <= rounding_error(problem, lowest)
            bottom[runs[as_low]] = nearest[as_low]
        return bottom

    def level_axes(self, w: Array) -> Indices:
        """How many eigenvectors have no curvature at each point."""
        points, scale = trust_region.prepared(w, self.problem.widths)
        sizes = np.abs(trust_region.curvature(self.problem, points, scale)[0])
        return np.sum(sizes < thresholds.LEVEL_AXIS * sizes.max(axis=1, keepdims=True), axis=1)

    @lazy
    def target_loss(self) -> Array:
        if self.has_one_target:
            return np.full(len(self.runs), self.problem.optimum.loss)
        return self.problem.loss(self.target)

    @lazy
    def target_kind(self) -> np.ndarray:
        if self.has_one_target or self.problem.is_quadratic:
            return np.full(len(self.runs), "minimum" if self.has_one_target else "slope")
        widths = self.problem.widths
        kinds = critical_points.classify(self.problem, self.target, widths)
        if window := self.problem.window:
            distances = [
                norm((self.target - place) / widths) for place in (self.end, np.mean(window, axis=1))
            ]
            kinds[(np.min(distances, axis=0) > thresholds.FAR_AWAY) & (kinds == "minimum")] = "slope"
        return kinds

    @lazy
    def target_is_minimum(self) -> Mask:
        """A point as low as the optimum counts, whatever its shape."""
        level = (self.target_kind == "flat") | self.problem.convex
        return (self.target_kind == "minimum") | (level & self.target_is_lowest)

    @lazy
    def target_is_lowest(self) -> Mask:
        best = self.problem.optimum.loss
        if best is None:
            return self.every(False)
        depth = np.minimum(np.abs(self.trace.losses[0] - best), self.problem.loss_scale)
        return self.target_loss <= best + thresholds.SAME_LOSS * depth + 1e-12 * abs(best) + EPS * self.scale

    @lazy
    def target_is_best(self) -> Mask:
        return self.target_is_minimum & (self.target_is_lowest | self.problem.convex)

    @lazy
    def target_hessians(self) -> Array:
        """(runs, d, d), or (1, d, d) where all are the same."""
        shared = self.has_one_target or self.problem.is_quadratic
        return self.problem.finite_hessian(self.target[: 1 if shared else None])

    @lazy
    def repelled(self) -> Mask:
        """The minimum ahead is too sharp for this rate, so the run cannot come to rest in it."""
        if self.stochastic or self.settings.rate_schedule.decays or not self.problem.smooth:
            return self.every(False)
        return self.target_is_minimum & self.method.is_unstable(self.target_hessians, self.last_rates)

    # How close each run is

    def _measure(
        self, steps: Indices, point: Array, level: Array, runs: Indices | slice
    ) -> tuple[Array, Array]:
        """The gap to a point whose loss is `level`, and each weight's error, at steps shaped (..., runs)."""
        w, null_space = self.trace.weights[steps, self.runs[runs]], self.problem.null_space
        errors = w - point[runs]
        if null_space.size:
            errors -= errors @ null_space @ null_space.T
        if self.problem.quadratic:
            return self.problem.quadratic.gap(w), errors
        gaps = self.trace.losses[steps, self.runs[runs]] - level[runs]
        return gaps.clip(0) if self.has_one_target else np.abs(gaps), errors

    def _tolerance(self, point: Array, level: Array) -> Tolerance:
        start_gap, start_errors = self._measure(np.zeros_like(self.runs), point, level, EVERY_RUN)
        return Tolerance.of(self.problem, start_gap, start_errors, point, level)

    @lazy
    def tolerance(self) -> Tolerance:
        return self._tolerance(self.target, self.target_loss)

    def near_target(self, steps: Indices, runs: Indices | slice = EVERY_RUN) -> Mask:
        gap, errors = self._measure(steps, self.target, self.target_loss, runs)
        return self.tolerance.holds(gap, norm(errors), errors, runs)

    @lazy
    def stay(self) -> int:
        """The steps that a run must have spent at its target. One is enough if it cannot leave again."""
        memory = self.method.memory
        settles = self.problem.smooth and self.constant_rate and memory is not None and not np.any(memory)
        if not self.stochastic and (settles or self.method.never_rises):
            return 1
        return int(max(thresholds.STAY, 2 * np.max(0 if memory is None else memory)))

    @lazy
    def at_target(self) -> Mask:
        """It is at its target, and stays there."""
        there = self.near_target(self.steps) & self.target_is_minimum
        if self.modes and self.constant_rate:
            if (there & ~self.modes.stays_from(self.steps)).any():
                return there & (self.predicted <= self.steps)
            return there
        if not there.any():
            return there
        stayed = self.near_target(np.maximum(self.steps - np.arange(self.stay)[:, None], 0)).all(axis=0)
        if self.stochastic:
            stayed &= self.steps > 0
        earlier = self.trace.weights[np.maximum(self.steps - self.stay, 0), self.runs]
        unmoved = (earlier == self.end).all(axis=1)
        cannot_leave = (self.trace.stops == "gradient") | (self.finished & self.spent)
        return there & ((stayed & (unmoved | ~self.repelled)) | cannot_leave)

    @lazy
    def settled_at(self) -> Indices:
        """The first step from which each run is at its target to the end."""
        away = ~self.near_target(np.arange(len(self.trace.losses))[:, None])
        return np.where(away.any(axis=0), len(away) - away[::-1].argmax(axis=0), 0)

    @lazy
    def bursts(self) -> tuple[Indices, Indices]:
        """The steps at which each run first came to stay at its target and then burst out; else 0 and 0."""
        arrived, left = np.zeros((2, len(self.runs)), dtype=int)
        if (self.modes and self.constant_rate) or self.stay == 1 or self.stochastic:
            return arrived, left
        losses, allowed = self.trace.losses, np.maximum(self.tolerance.gap, self.tolerance.rounding)
        low = losses <= self.target_loss + allowed
        steps = np.arange(len(losses))[:, None]
        bursting = (losses > self.target_loss + thresholds.BURST * allowed) & (steps > low.argmax(axis=0))
        if len(runs := np.flatnonzero(low.any(axis=0) & bursting.any(axis=0) & self.target_is_minimum)):
            last_away = np.maximum.accumulate(np.where(self.near_target(steps, runs), -1, steps))
            stayed = steps - last_away >= self.stay
            after = bursting[:, runs] & np.logical_or.accumulate(stayed)
            arrived[runs] = (stayed.argmax(axis=0) - self.stay + 1) * after.any(axis=0)
            left[runs] = after.argmax(axis=0)
        return arrived, left

    @lazy
    def resting_on(self) -> np.ndarray:
        """The kind of stationary point at which each run has stopped, or an empty string."""
        point = trust_region.stationary(self.problem, self.end, self.problem.widths)
        level = self.problem.loss(point)
        # A step that does not shrink with the gradient may just be passing through.
        steps = np.maximum(self.steps - np.arange(2 if self.method.rate == "unit step" else 1)[:, None], 0)
        gap, errors = self._measure(steps, point, level, EVERY_RUN)
        there = self._tolerance(point, level).holds(gap, norm(errors), errors).all(axis=0)
        kinds = np.full(len(self.runs), "", dtype="U7")
        if there.any():
            kinds[there] = critical_points.classify(self.problem, point[there], self.problem.widths)
        return kinds
