"""Running a candidate beside a log. At each row it goes on from the logged weights, so errors do not grow."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdviz import budgets
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array, Indices
from gdviz.numerics.objective import Objective
from gdviz.problems.base import Problem
from gdviz.progress import pulse
from gdviz.replays import thresholds
from gdviz.replays.candidates import Candidate
from gdviz.replays.observed import Observed
from gdviz.solvers import SOLVERS


class OutOfWork(Exception):
    """The search has used its budget."""


class Work:
    """What a search may still spend, in operations."""

    def __init__(self, left: float = np.inf) -> None:
        self.left = left

    def spend(self, amount: float) -> None:
        pulse()
        if amount > self.left:
            raise OutOfWork
        self.left -= amount


@dataclass(frozen=True, eq=False)
class Simulation:
    """Parameters are shaped (runs, p): the rate, each free number, and the start if the log lacks it."""

    candidate: Candidate
    problem: Problem
    work: Work
    factors: Array | None = None  # on the rate, between each row and the next

    def unlimited(self) -> "Simulation":
        return replace(self, work=Work())

    @lazy
    def _batches(self) -> list[Objective]:
        size, rows = self.candidate.batch_size, self.problem.rows
        if not size:
            return [self.problem]
        return [
            self.problem.batch(np.arange(first, min(first + size, rows))) for first in range(0, rows, size)
        ]

    def predict(self, parameters: Array, weights: Array, gaps: Indices) -> Array:
        """Each row from the one before. `weights` is (rows, runs, d), and the result has the rows it can."""
        candidate = self.candidate
        if candidate.lead:
            start = parameters[None, :, 1 + len(candidate.free) :]
            weights, gaps = np.concatenate([start, weights]), np.append(candidate.lead, gaps)
        gaps = gaps * candidate.updates
        if candidate.has_state:
            return self._advance(parameters, weights[:-1], gaps, self.factors)
        # Without a state, all stretches of one length are run side by side.
        predicted = np.empty(weights[1:].shape)
        for gap in np.unique(gaps):
            chosen = np.flatnonzero(gaps == gap)
            stacked = np.tile(parameters, (len(chosen), 1))
            if self.factors is not None:
                stacked[:, 0] *= np.repeat(self.factors[chosen], len(parameters))
            rows = weights[chosen].reshape(1, len(stacked), -1)
            predicted[chosen] = self._advance(stacked, rows, gap[None]).reshape(
                len(chosen), len(parameters), -1
            )
        return predicted

    def path(self, parameters: Array, seen: Observed) -> Array:
        """Every step from the first row to the last: the log, with the rule's own steps in its gaps."""
        candidate, weights, gaps = self.candidate, seen.weights[:-1, None], seen.gaps
        if candidate.lead:
            start = parameters[None, None, 1 + len(candidate.free) :]
            weights, gaps = np.concatenate([start, weights]), np.append(candidate.lead, gaps)
        visited: list[Array] = []
        self._advance(parameters[None], weights, gaps * candidate.updates, self.factors, visited)
        return np.vstack([*visited[candidate.lead * candidate.updates :], seen.weights[-1]])

    def _advance(
        self,
        parameters: Array,
        weights: Array,
        gaps: Indices,
        factors: Array | None = None,
        visited: list[Array] | None = None,
    ) -> Array:
        candidate, problem, batches = self.candidate, self.problem, self._batches
        values = {free.name: parameters[:, [1 + index]] for index, free in enumerate(candidate.free)}
        rule = candidate.rule(values) if values else candidate.default_rule
        state, t = dict[str, Any](), 0
        step_cost = budgets.CALL * problem.calls + len(parameters) * (problem.cost + 4 * problem.size)
        self.work.spend(budgets.STEP_OVERHEAD * 30 + int(gaps.sum()) * step_cost * rule.effort(problem.size))
        ends, rates = np.empty(weights.shape), np.repeat(parameters[:, :1], problem.size, axis=1)
        for row, gap in enumerate(gaps.tolist()):
            w, lr = weights[row], rates if factors is None else rates * factors[row]
            for _ in range(gap):
                if visited is not None:
                    visited.append(w)
                rate = lr * candidate.decay.factor(t, values["k"]) if candidate.decay else lr
                w, state = rule.step(batches[t % len(batches)], w, rate, state)
                t += 1
            ends[row] = w
        return ends

    def misses(self, parameters: Array, weights: Array, gaps: Indices) -> Array:
        """How far each prediction is from its row."""
        predicted = self.predict(parameters, _for_each(weights, len(parameters)), gaps)
        return predicted - _for_each(weights, len(parameters))[-len(predicted) :]

    def tolerance(self, parameters: Array, seen: Observed) -> tuple[Array, Array, Array]:
        """The misses of one run, how large rounding can make each, and how large their running sum."""
        error, jitters = seen.error, thresholds.JITTERS
        signs = np.random.RandomState(0).choice([-1.0, 1.0], (len(error), 1 + jitters, error.shape[1]))
        signs[:, 0] = 0
        steady = slice(-jitters // 3, None)  # a weight at rest is rounded the same way each time
        signs[:, steady] = signs[0, steady]
        copies = seen.weights[:, None] + signs * error[:, None]
        misses = self.misses(np.tile(parameters, (1 + jitters, 1)), copies, seen.gaps)
        changes = misses[:, 1:] - misses[:, :1]

        rows, gaps = seen.weights, seen.gaps
        if self.candidate.lead:
            rows = np.vstack([parameters[1 + len(self.candidate.free) :], rows])
            gaps, error = np.append(self.candidate.lead, gaps), np.vstack([error[0], error])
        moves, sizes = np.abs(np.diff(rows, axis=0)), np.maximum(np.abs(rows[1:]), np.abs(rows[:-1]))
        adaptive = SOLVERS[self.candidate.solver].rate == "unit step"
        share = thresholds.ADAPTIVE_STEP_SHARE if adaptive else thresholds.STEP_SHARE
        arithmetic = share * (moves + moves.max(axis=1, keepdims=True) / 20)
        arithmetic += thresholds.FLOAT32 * (gaps * self.candidate.updates)[:, None] * sizes
        each = thresholds.MARGIN * np.abs(changes).max(axis=1) + error[1:] + error[:-1] + arithmetic
        summed = thresholds.MARGIN * np.abs(changes.cumsum(axis=0)).max(axis=1) + error[1:] + error[0]
        return misses[:, 0], each, summed + arithmetic.cumsum(axis=0)


def _for_each(weights: Array, runs: int) -> Array:
    if weights.ndim == 3:
        return weights
    return np.broadcast_to(weights[:, None], (len(weights), runs, weights.shape[1]))
