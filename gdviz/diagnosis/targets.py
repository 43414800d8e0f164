"""What theory says of a batch of runs, and where each is heading. Each fact is measured on first use."""

import numpy as np

from gdviz.diagnosis.convergence import STAY, tolerances, within
from gdviz.diagnosis.modes import Modes
from gdviz.engine import Trace
from gdviz.lazy import lazy
from gdviz.numerics import critical_points, trust_region
from gdviz.numerics.arrays import Array, Indices, Mask
from gdviz.numerics.quadratic import EPS, norm
from gdviz.problems.base import Problem
from gdviz.solvers.theory import STABLE, Stability


def level_axes(problem: Problem, w: Array) -> Indices:
    """How many axes have no curvature at each point, beside the steepest."""
    sizes = np.abs(trust_region.curvature(problem, *trust_region.prepared(w, problem.widths))[0])
    return np.sum(sizes < 1e-12 * sizes.max(axis=1, keepdims=True), axis=1)


class Targets:
    """Arrays have one entry per run."""

    def __init__(self, trace: Trace, known: Stability | None = None) -> None:
        self.trace, self.problem, self.settings = trace, trace.problem, trace.settings
        self.stability = known or self.settings.stability(self.problem)
        self.runs = np.arange(len(trace.rates))
        self.start, self.end = trace.weights[0], trace.weights[-1]
        self.stochastic = self.settings.is_stochastic(self.problem.rows)
        self.decaying = self.settings.rate_schedule.decays
        self.method = trace.method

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
        if self.stochastic or not (quadratic := self.problem.quadratic):
            return None
        recurrence = self.method.recurrence(
            self.last_rates[:, None].clip(0, 1e100 / quadratic.eigenvalues[0]), quadratic.eigenvalues
        )
        return Modes(self.trace, quadratic, recurrence) if recurrence else None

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

    @lazy
    def stable(self) -> Mask:
        """Proven by a matrix or by a bound on the curvature, for the runs that have no modes."""
        return (self.radius <= STABLE) | (self.last_rates < self.stability.safe_below)

    @lazy
    def bounded_steps(self) -> Mask:
        return self.everyone(self.method.has_bounded_steps(self.problem))

    @lazy
    def bounded(self) -> Mask:
        """It cannot run away."""
        return self.stable | self.bounded_steps

    @lazy
    def tilts(self) -> Mask:
        """(runs, d): whether a quadratic slopes at the start along each axis, from its lowest curvature."""
        axes = self.curvature[1][0]
        slopes, bends = self.problem.gradient(self.start), np.abs(self.target_hessians[0])
        return np.abs(slopes @ axes) > 64 * EPS * (np.abs(slopes) + np.abs(self.start) @ bends) @ np.abs(axes)

    # Where each run is heading

    @lazy
    def one_goal(self) -> bool:
        """Every minimum is the optimum, and it is known."""
        return self.problem.convex and self.problem.optimum.weights is not None

    @lazy
    def target(self) -> Array:
        """The optimum nearest to each run's end, or the minimum that lies downhill from it."""
        optimum, flat = self.problem.optimum.weights, self.problem.null_space
        if self.problem.convex and optimum is not None:
            return optimum + (self.end - optimum) @ flat @ flat.T
        if self.problem.is_quadratic:  # it has no minimum to look for
            return self.end
        scale = self.problem.widths
        bottom = trust_region.minimize(self.problem, self.end, scale)
        # Sliding wanders along a level valley, whose nearest floor is just as low.
        if len(runs := np.flatnonzero(level_axes(self.problem, bottom))):
            floor = trust_region.minimize(self.problem, self.end[runs], scale, steps=30, walls_only=True)
            lowest = self.problem.loss(bottom[runs])
            as_low = np.abs(self.problem.loss(floor) - lowest) <= self.rounding(lowest)
            bottom[runs[as_low]] = floor[as_low]
        return bottom

    @lazy
    def target_loss(self) -> Array:
        if self.one_goal:
            return np.full(len(self.runs), self.problem.optimum.loss)
        return self.problem.loss(self.target)

    @lazy
    def target_kind(self) -> np.ndarray:
        if self.one_goal or self.problem.is_quadratic:
            return np.full(len(self.runs), "minimum" if self.one_goal else "slope")
        scale = self.problem.widths
        kinds = critical_points.classify(self.problem, self.target, scale)
        if window := self.problem.window:
            # Far down a bottomless valley, the landscape grows too fine to probe, and passes for a minimum.
            far = [norm((self.target - place) / scale) > 100 for place in (self.end, np.mean(window, axis=1))]
            kinds[np.all(far, axis=0) & (kinds == "minimum")] = "slope"
        return kinds

    @lazy
    def target_is_minimum(self) -> Mask:
        """The floor of a flat-bottomed loss counts too."""
        return (self.target_kind == "minimum") | ((self.target_kind == "flat") & self.target_is_lowest)

    @lazy
    def target_is_lowest(self) -> Mask:
        best = self.problem.optimum.loss
        if best is None:
            return self.everyone(False)
        depth = np.minimum(np.abs(self.trace.losses[0] - best), self.problem.loss_scale)
        return self.target_loss <= best + 1e-7 * depth + 1e-12 * abs(best) + EPS * self.loss_scale

    @lazy
    def target_is_best(self) -> Mask:
        return self.target_is_minimum & (self.target_is_lowest | (self.problem.optimum.kind == "unknown"))

    @lazy
    def target_hessians(self) -> Array:
        """(runs, d, d), or (1, d, d) where all are the same."""
        shared = self.one_goal or self.problem.is_quadratic
        return self.problem.finite_hessian(self.target[: 1 if shared else None])

    @lazy
    def curvature(self) -> tuple[Array, Array]:
        """Their eigenvalues, in rising order, and their eigenvectors."""
        return np.linalg.eigh(self.target_hessians)

    @lazy
    def repelled(self) -> Mask:
        """The minimum ahead is too sharp for this rate, so the run cannot come to rest in it."""
        if self.stochastic or self.decaying:
            return self.everyone(False)
        return self.target_is_minimum & self.method.is_unstable(self.target_hessians, self.last_rates)

    # How close each run is

    @lazy
    def loss_scale(self) -> float:
        """The problem's own, or 0 if it has none."""
        return float(np.nan_to_num(self.problem.loss_scale, posinf=0))

    def rounding(self, loss: Array) -> Array:
        """The error of a loss of this size, off a bowl. A small residual is the difference of large terms."""
        size = np.abs(loss)
        return 8 * EPS * (size + np.sqrt(size) * np.sqrt(self.loss_scale)) + EPS**2 * self.loss_scale

    @lazy
    def _lowest(self) -> Array:
        best = self.problem.optimum.loss
        goal = np.where(self.target_is_minimum, self.target_loss, np.nan if best is None else best)
        return np.fmin(goal, self.trace.losses.min(axis=0))

    def gaps(self, steps: Indices) -> Array:
        """How far the loss is above the target's, at steps shaped (..., runs)."""
        if quadratic := self.problem.quadratic:
            return quadratic.gap(self.trace.weights[steps, self.runs])
        return self.trace.losses[steps, self.runs] - self._lowest

    @lazy
    def start_gap(self) -> Array:
        return self.gaps(0 * self.runs)

    @lazy
    def end_gap(self) -> Array:
        return self.gaps(self.trace.ends)

    def near(self, steps: Indices, point: Array, level: Array) -> Mask:
        """Whether the runs are at this point, whose loss is `level`, at steps shaped (m, runs)."""
        quadratic, flat = self.problem.quadratic, self.problem.null_space

        def measure(steps: Indices) -> tuple[Array, Array]:
            w = self.trace.weights[steps, self.runs]
            if quadratic:
                return quadratic.gap(w), norm(quadratic.components(w))
            errors = w - point
            return np.abs(self.trace.losses[steps, self.runs] - level), norm(errors - errors @ flat @ flat.T)

        gap, distance = measure(steps)
        allowed = tolerances(self.problem, *measure(0 * self.runs))
        if quadratic:
            return within(gap, distance, allowed, quadratic.rounding_error)
        # On a plateau the loss is level to the last digit far from any minimum, so rounding needs nearness.
        close = distance <= 1e-6 * norm(self.problem.widths)
        return within(gap, distance, allowed, np.where(close, self.rounding(level), -1.0))

    @lazy
    def at_target(self) -> Mask:
        """A stochastic or adaptive run must have stayed, unless it never moved or a stopping rule fired."""
        ends, stay = self.trace.ends, STAY if self.stochastic or self.method.rate == "unit step" else 1
        near = self.near(np.maximum(ends - np.arange(stay)[:, None], 0), self.target, self.target_loss)
        stayed = near.all(axis=0) & ((ends > 0) | (not self.stochastic))
        return np.where(self.trace.stops == "gradient", near[0], stayed) & self.target_is_minimum

    @lazy
    def settled_at(self) -> Indices:
        """The first step from which each run stays at its target."""
        away = ~self.near(np.arange(len(self.trace.losses))[:, None], self.target, self.target_loss)
        return np.where(away.any(axis=0), len(away) - away[::-1].argmax(axis=0), 0)

    @lazy
    def resting_on(self) -> np.ndarray:
        """The kind of stationary point at which each run has stopped, or an empty string."""
        scale = self.problem.widths
        point = trust_region.stationary(self.problem, self.end, scale)
        steps = np.maximum(self.trace.ends - np.arange(2)[:, None], 0)
        near = self.near(steps, point, self.problem.loss(point))
        # An adaptive step does not shrink with the gradient, so it may just be passing through.
        there = near[0] if self.settings.method.rate != "unit step" else np.all(near, axis=0)
        kinds = np.full(len(self.runs), "", dtype="U7")
        if there.any():
            kinds[there] = critical_points.classify(self.problem, point[there], scale)
        return kinds
