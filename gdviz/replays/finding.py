"""All that follows from a log and a problem: the rule, the mistake, their path and the correct one."""

from dataclasses import replace
from itertools import product

import numpy as np

from gdviz import engine
from gdviz.diagnosis.rates import resolve
from gdviz.engine.log import Log
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array, Indices
from gdviz.problems.base import Problem
from gdviz.replays import clues, fitting, losses, thresholds
from gdviz.replays.candidates import PLAIN, Candidate
from gdviz.replays.columns import as_given, orders, scalings
from gdviz.replays.observed import Observed
from gdviz.replays.reading import require_width
from gdviz.replays.search import Match, find
from gdviz.replays.simulation import Simulation, Work
from gdviz.solvers import SOLVERS
from gdviz.text import point, rounded


class Finding:
    """Weights are the author's, in the problem's order, and step 0 is the first row of the log."""

    @np.errstate(all="ignore")
    def __init__(self, given: Problem, log: Log) -> None:
        require_width(given, len(log.weights[0]))
        self.given, self.log, seen = given, log, Observed.of(log)
        if not np.isfinite(given.loss(seen.weights[0, orders(given.size)])).any():
            raise InputError(
                f"The loss has no usable value at {point(seen.weights[0])}, where the log starts."
            )
        resting = _resting(given, seen, log)
        self.match, self.aliased = resting or (find(given, seen), False)
        self.rests = bool(resting) and not self.aliased and not self.match.mistake
        self.seen = seen.ordered(self.match.order)
        self.problem = self.match.scaling.problem  # as the author's code saw it
        self.rule: Candidate = self.match.candidate or PLAIN

    @property
    def is_explained(self) -> bool:
        """Whether a rule and its rate are known."""
        return self.match.candidate is not None and self.match.rate > 0

    @lazy
    def mistake(self) -> str | None:
        if self.aliased:
            return "aliased_history"
        return self.match.mistake or ("summed_gradient" if self._is_summed else None)

    # The rate

    @property
    def batch_rows(self) -> int:
        return self.rule.batch_size or self.problem.rows

    @lazy
    def times_stated(self) -> float | None:
        """The rate that the steps have, over the one that the author gave."""
        stated = self.log.lr or self.log.optimizer_lr
        return self.match.rate / stated if stated and self.is_explained and not self.match.estimated else None

    @lazy
    def convention(self) -> tuple[str, float] | None:
        """The loss that the author descends, as a multiple of the problem's, if their rate or losses tell."""
        if not self.is_explained or self._is_summed or SOLVERS[self.rule.solver].rate != "gradient":
            return None
        factor = self.times_stated or (self.loss_check and self.loss_check.factor)
        known = losses.conventions(self.problem, self.batch_rows).items()
        return next(((name, own) for name, own in known if factor and _same(own, factor)), None)

    @property
    def _is_summed(self) -> bool:
        times, rows = self.times_stated, self.batch_rows
        if not (times and self.log.lr and rows and SOLVERS[self.rule.solver].rate == "gradient"):
            return False
        meant = self.loss_check and self.loss_check.factor  # a logged sum shows that the sum was meant
        if any(_same(times, factor) for factor in (1, 2, 0.5, meant or 1)):
            return False
        return any(_same(times, rows * factor) for factor in (1, 2, 0.5))

    @lazy
    def settings(self) -> Settings:
        """The correct run from the same start and rate, on the author's problem."""
        match, rule = self.match, self.rule
        solver = "sgd" if rule.batch_size and rule.solver == "gd" else rule.solver
        lr = match.rate if self.is_explained else self.log.lr or self._first_rate()
        if self.mistake == "summed_gradient":
            lr = rounded(match.rate / self.batch_rows, 6)
        settings = Settings.of(
            solver=solver,
            lr=lr if SOLVERS[solver].rate else None,
            start=None if self.aliased else self.path[0],
            steps=int(self.rows[-1]),
            batch_size=rule.batch_size,
            order="fixed" if rule.batch_size and match.fit else "shuffle",
            hyperparameters={
                name: value for name, value in match.values.items() if name in vars(SOLVERS[solver])
            },
        )
        return resolve(self.problem, settings)

    @np.errstate(all="ignore")
    def _first_rate(self) -> float | None:
        """The rate at which plain descent comes closest to the first move."""
        if not self.seen.clear[0]:
            return None
        plain = replace(PLAIN, order=tuple(range(self.problem.size)))
        fit = fitting.search(Simulation(plain, self.problem, Work()), self.seen.head(2))
        return rounded(fit.rate, 6 if fit.misfit < thresholds.STEP_SHARE else 3) if fit.misfit < 0.5 else None

    # The paths

    @property
    def rows(self) -> Indices:
        """The step of each row of the log."""
        return (self.seen.steps - self.seen.steps[0]) * self.rule.updates

    @lazy
    @np.errstate(all="ignore")
    def path(self) -> Array:
        """Every step. Between rows it has the rule's own steps or, if those are unknown, a straight line."""
        if self.rows[-1] < len(self.rows):
            return self.seen.weights
        if fit := self.match.fit:
            return fit.simulation.unlimited().path(fit.parameters, self.seen)
        steps = np.arange(self.rows[-1] + 1)
        return np.column_stack([np.interp(steps, self.rows, column) for column in self.seen.weights.T])

    @property
    def is_filled(self) -> bool:
        """Whether every step of the path is known."""
        return bool(self.match.fit) or self.rows[-1] < len(self.rows)

    @lazy
    def correct(self) -> engine.Trace:
        return engine.run(self.problem, self.settings)

    @lazy
    @np.errstate(all="ignore")
    def parts_at(self) -> int | None:
        """The first step at which a run with a mistake is not where the correct run is."""
        if not self.mistake or self.aliased:
            return None
        steps = np.arange(len(self.path)) if self.is_filled else self.rows
        steps = steps[steps < len(self.correct.weights)]
        theirs, correct = self.path[steps], self.correct.weights[steps, 0]
        error = self.seen.error[np.searchsorted(self.rows, steps)]
        slack = thresholds.MARGIN * error + thresholds.SETTLED * np.abs(correct - correct[0])
        apart = (np.abs(theirs - correct) > slack).any(axis=1)
        return int(steps[apart.argmax()]) if apart.any() else None

    @lazy
    @np.errstate(all="ignore")
    def loss_check(self) -> losses.LossCheck | None:
        if not self.log.losses or self.aliased:
            return None
        logged = np.array(self.log.losses, float)
        found = losses.check(self.problem, self.path, self.seen.error, self.rows, logged, self.is_filled)
        # With batches, people log the batch's loss, or its mean over an epoch.
        return None if found and found.right is None and self.rule.batch_size else found


def _same(first: float, second: float) -> bool:
    return abs(first / second - 1) < thresholds.SAME_RATE


def _resting(problem: Problem, seen: Observed, log: Log) -> tuple[Match, bool] | None:
    """For a log whose rows do not change: what it shows, and whether that is one array logged many times."""
    copied_start = len(seen.steps) > 3 and (seen.weights[1:] == seen.weights[1]).all()
    if not (log.aliased or seen.constant.all() or copied_start):
        return None
    scaling, tried = as_given(problem), orders(problem.size)
    order = tried[int(np.argmin(np.nan_to_num(problem.loss(seen.weights[-1, tried]), nan=np.inf)))]
    end, error = seen.weights[-1, order], seen.error[-1, order]
    logged = np.array(log.losses[1:], float)
    if log.aliased or (len(logged) and np.ptp(logged) > 0.1 * np.abs(logged).max()):
        return Match(scaling, order), True
    if not seen.constant.all():  # one step may well reach a point that it then keeps
        if find(problem, seen).candidate or clues.is_at_optimum(problem, end, error):
            return None
        return Match(scaling, order), True
    for columns, each in product(scalings(problem), tried):
        last = seen.ordered(each)
        is_level = end.any() and clues.is_at_optimum(columns.problem, last.weights[-1], last.error[-1])
        if is_level and not _would_have_moved(columns.problem, last):
            return Match(columns, each, PLAIN, also=("aliased_history",)), False
    # A run that never left its start has round numbers, or a rate too small to show.
    stated = log.lr or log.optimizer_lr or np.inf
    unseen = (stated * (seen.steps[-1] - seen.steps[0]) * np.abs(problem.gradient(end)) <= error).all()
    return Match(scaling, order), not (unseen or (end == end.round(1)).all())


def _would_have_moved(problem: Problem, seen: Observed) -> bool:
    """Whether even a slow run from this row would have changed its digits, though it is near the optimum."""
    if seen.steps[0] > seen.gaps[0]:  # the end of a longer run, which may have come to rest anywhere
        return False
    w, rounding = seen.weights[-1], seen.rounding[-1]
    hessian = problem.hessian(w[None])[0]
    is_double = rounding.max() < thresholds.DOUBLE * np.abs(w).max() and (w != w.astype(np.float32)).any()
    lost = np.abs(w).max() * (thresholds.DOUBLE if is_double else thresholds.FLOAT32)  # in any one step
    slope = np.abs(problem.gradient(w)) - np.abs(hessian) @ rounding
    step = thresholds.SLOW_RATE / np.linalg.norm(hessian, 2) * slope
    return bool(((step > lost) & (step * (seen.steps[-1] - seen.steps[0]) > 2 * rounding)).any())
