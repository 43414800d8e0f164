"""The only iteration loop. It advances many runs at once; a single run is a batch of one."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdviz import budgets, limits
from gdviz.engine.clipping import Clipped
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array, Indices, Mask
from gdviz.numerics.objective import Objective
from gdviz.problems.base import Problem
from gdviz.progress import within
from gdviz.solvers import Solver


@dataclass(frozen=True, eq=False)
class Trace:
    """What happened in each run. After its end, a run repeats its last point."""

    problem: Problem
    settings: Settings
    rates: Array  # (runs,): the rate in which they differ
    segment_rates: Array  # (changes + 1, runs): lr, and the rate after each change
    method: Solver  # each of its hyperparameters is a number, or (runs, 1)
    weights: Array  # (steps + 1, runs, d)
    losses: Array  # (steps + 1, runs)
    validation: Array | None  # (steps + 1, runs)
    ends: Indices  # (runs,), the steps taken
    stops: NDArray[np.str_]  # (runs,): "", "overflow", "domain", "gradient" or "patience"

    @lazy
    def _factors(self) -> Array:
        return np.append(self.settings.rate_factors(), 1)

    def rates_at(self, steps: Indices, runs: int | slice = slice(None)) -> Array:
        """The rate of the update that leaves each of these steps. Their last axis is that of the runs."""
        segments = _segments(self.settings)[steps]
        return self.segment_rates[segments, np.arange(len(self.rates))[runs]] * self._factors[steps]

    @lazy
    def best_steps(self) -> Indices:
        """The step of each run at which the validation loss was lowest."""
        assert self.validation is not None
        return np.nan_to_num(self.validation, nan=np.inf, posinf=np.inf).argmin(axis=0)

    def result_step(self, run: int) -> int:
        """The step whose weights the run returns: its last, or with patience its best."""
        return int(self.best_steps[run] if self.settings.patience else self.ends[run])


def _segments(settings: Settings) -> Indices:
    """How many changes of rate there have been by each step."""
    return np.searchsorted(
        [step for step, _ in settings.used_changes], np.arange(settings.steps + 1), "right"
    )


def batches(settings: Settings, rows: int) -> Iterator[Indices]:
    """The rows of each step. An epoch's last batch may be short."""
    size, random = settings.rows_per_step(rows), np.random.RandomState(settings.seed)
    while True:
        if settings.order == "random":
            epoch = random.randint(rows, size=size * max(1, 1024 // size))
        else:
            epoch = random.permutation(rows) if settings.order == "shuffle" else np.arange(rows)
        yield from (epoch[first : first + size] for first in range(0, len(epoch), size))


def step_cost(problem: Problem, settings: Settings) -> int:
    """Roughly how many numbers one run touches in a step, its loss included."""
    gradient = problem.cost
    if settings.is_stochastic(problem.rows):
        gradient = settings.rows_per_step(problem.rows) * problem.size
    return gradient * settings.method.effort(problem.size) + problem.cost


def run(
    problem: Problem,
    settings: Settings,
    rates: Array | None = None,
    starts: Array | None = None,
    hyperparameters: dict[str, Array] | None = None,
    keep_past: bool = False,
) -> Trace:
    """Run `settings`, whose rate and start are set. The other arguments give each run its own.

    `rates` take the place of `lr` or, with `keep_past`, of the rate after the last change.
    """
    own_rates = [settings.lr or 1.0, *(rate for _, rate in settings.used_changes)]
    varied = -1 if keep_past else 0
    rates = np.atleast_1d(np.array(own_rates[varied]) if rates is None else rates)
    starts = np.atleast_2d(np.array(settings.start) if starts is None else starts)
    runs, steps = max(len(rates), len(starts)), settings.steps
    recorded = runs * (steps + 1) * problem.size
    limits.require(recorded, limits.RECORDED, "weights to record", "Take fewer steps or rates.")
    work = runs * step_cost(problem, settings)
    calls = problem.calls * settings.method.effort(problem.size)
    cost = max(work, budgets.CALL * calls)
    limits.require(
        cost * steps,
        limits.WORK,
        "operations",
        f"Take at most {limits.WORK // cost:,} steps, or use fewer rows or rates.",
    )
    longest = max(1, min(budgets.WORK_BETWEEN_CHECKS // work, budgets.CALLS_BETWEEN_CHECKS // calls, 1024))

    # BLAS rounds a lone row differently. Where it is cheap, a second copy makes a run match a sweep.
    width = 2 if runs == 1 and problem.is_quadratic else runs
    shape = (width, problem.size)
    w, lrs = np.broadcast_to(starts, shape).copy(), np.multiply.outer(own_rates, np.ones(shape))
    lrs[varied] = rates[:, None]
    method, state = settings.method.model_copy(update=hyperparameters), dict[str, Any]()
    stochastic = settings.is_stochastic(problem.rows)
    objectives: Iterator[Objective] = (
        map(problem.batch, batches(settings, problem.rows)) if stochastic else repeat(problem)
    )
    if longest_gradient := settings.longest_gradient:
        objectives = (Clipped(objective, longest_gradient) for objective in objectives)
    factors, segments, segment_lrs = settings.rate_factors().tolist(), _segments(settings).tolist(), list(lrs)

    with np.errstate(all="ignore"):
        recorder = Recorder(problem, settings, w)
        done = 0
        while done < steps and recorder.running.any():
            # Stretches grow, so that a run that overflows at once wastes little and a long one checks rarely.
            stretch = min(steps - done, max(done, 64), longest)
            with within(done / steps, (done + stretch) / steps):
                # A search that has failed for a few steps would go on failing.
                may_stick = method.never_rises and not stochastic and done > 2
                stuck = may_stick and (recorder.weights[done - 3] == w).all()
                for t in range(done, done + stretch):
                    if not stuck:
                        lr = segment_lrs[segments[t]]
                        rate = lr if factors[t] == 1 else lr * factors[t]
                        w, state = method.step(next(objectives), w, rate, state)
                    recorder.weights[t + 1] = w
                # Where each step is checked, its loss and the next gradient take one pass over the rows.
                losses = problem.loss_before_step(w) if stretch == 1 and not stochastic else None
                recorder.check(done + 1, done + stretch + 1, losses)
            done += stretch
        segment_rates = lrs[:, :runs, 0]
        return Trace(problem, settings, segment_rates[varied], segment_rates, method, *recorder.close(runs))


class Recorder:
    """Records the losses of each stretch of steps, and where each run has to stop."""

    def __init__(self, problem: Problem, settings: Settings, starts: Array) -> None:
        self.problem, self.settings, runs = problem, settings, len(starts)
        self.weights = np.empty((settings.steps + 1, *starts.shape))
        self.losses = np.empty((settings.steps + 1, runs))
        self.validation = np.empty_like(self.losses) if problem.validation else None
        self.ends, self.stops = np.full(runs, settings.steps), np.full(runs, "", dtype="U8")
        self.lowest, self.lowest_at = np.full(runs, np.inf), np.zeros(runs, dtype=int)
        if settings.patience and self.validation is None:
            raise InputError("Patience watches the validation loss, so hold out some validation rows first.")
        if settings.tolerance:
            self.small_gradient = settings.tolerance * np.nan_to_num(self.slope(starts), posinf=0)
        self.weights[0] = starts
        self.check(0, 1)

    @property
    def running(self) -> Mask:
        return self.stops == ""

    def slope(self, weights: Array) -> Array:
        """The gradient's length, without the squares that could overflow."""
        return np.asarray(np.hypot.reduce(self.problem.gradient(weights), axis=-1, initial=0))

    def check(self, first: int, after: int, losses: Array | None = None) -> None:
        weights = self.weights[first:after]
        self.losses[first:after] = self.problem.loss(weights) if losses is None else losses
        if self.validation is not None and self.problem.validation:
            self.validation[first:after] = self.problem.validation.loss(weights)
        broken = ~np.isfinite(self.losses[first:after])
        if not self.problem.is_quadratic:  # a bounded loss can stay finite at infinite weights
            broken |= ~np.isfinite(weights).all(axis=-1)
        self.stop(broken, first - 1, "overflow")
        if self.settings.tolerance:
            self.stop(self.slope(weights) <= self.small_gradient, first, "gradient")
        if self.settings.patience and self.validation is not None:
            lowest = np.fmin.accumulate(np.vstack([self.lowest, self.validation[first:after]]))
            steps = np.arange(first, after)[:, None]
            lowest_at = np.maximum.accumulate(np.where(lowest[1:] < lowest[:-1], steps, self.lowest_at))
            self.lowest, self.lowest_at = lowest[-1], lowest_at[-1]
            self.stop(steps - lowest_at >= self.settings.patience, first, "patience")

    def stop(self, fired: Mask, offset: int, reason: str) -> None:
        """End each run at its first firing, unless it has ended earlier."""
        if fired.any():
            ends = offset + fired.argmax(axis=0)
            now = fired.any(axis=0) & (self.running | (ends < self.ends))
            self.ends[now], self.stops[now] = ends[now], reason

    def close(self, runs: int) -> tuple[Array, Array, Array | None, Indices, NDArray[np.str_]]:
        ends = np.maximum(self.ends[:runs], 0)
        length = ends.max() + 1
        for run in np.flatnonzero(~self.running[:runs]).tolist():
            end, bad = ends[run], self.ends[run] + 1
            if self.stops[run] == "overflow" and self.left_domain(run, end, bad):
                self.stops[run] = "domain"
            for record in (self.weights, self.losses, self.validation):
                if record is not None:
                    record[end + 1 : length, run] = record[end, run]
        validation = None if self.validation is None else self.validation[:length, :runs]
        return self.weights[:length, :runs], self.losses[:length, :runs], validation, ends, self.stops[:runs]

    def left_domain(self, run: int, end: int, bad: int) -> bool:
        """An undefined loss is an overflow only if the numbers had already run away."""
        last, landing = self.weights[end, run], self.weights[bad, run]
        huge = 1e30 * (1 + abs(self.losses[0, run]) + np.abs(self.weights[0, run]).max())
        if self.problem.is_quadratic or max(abs(self.losses[end, run]), np.abs(last).max()) > huge:
            return False
        if np.isfinite(landing).all():
            return bool(np.isnan(self.losses[bad, run]) and np.abs(landing).max() < huge)
        return not np.isfinite(self.problem.gradient(last)).all()  # such as that of √x at 0
