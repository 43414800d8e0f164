"""Steps straight down the gradient."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from gdviz import budgets
from gdviz.numerics.arrays import Array, Mask
from gdviz.numerics.objective import Objective
from gdviz.problems.base import Problem
from gdviz.solvers.base import SOLVERS, Solver, State, Update
from gdviz.solvers.batch_limits import batch_stability
from gdviz.solvers.theory import (
    Batches,
    Recurrence,
    Stability,
    WorkedStep,
    first_unstable_rate,
    no_batch_limit,
    no_global_limit,
    spectral_radius,
)
from gdviz.text import rounded


class GradientSolver(Solver):
    """A solver whose step is the rate times a fading sum of gradients."""

    rate = "gradient"

    def trusts_safe_rate(self, problem: Problem, start: Array, batches: Batches | None) -> bool:
        return problem.max_curvature is not None

    @property
    def memory(self) -> float:
        return 0

    def has_bounded_steps(self, problem: Problem) -> bool:
        return problem.bounded_gradient


class GradientDescent(GradientSolver):
    name, title, family = "gd", "Gradient descent", "Plain"
    noun = "gradient descent"
    latex = r"\w \leftarrow \w - \lr \nabla \E"

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        return w - lr * problem.gradient(w), state

    def stability(self, problem: Problem, batches: Batches | None) -> Stability:
        if batches:
            return batch_stability(problem, batches)
        if not problem.quadratic:
            return no_global_limit(problem, 2 / (problem.max_curvature or np.inf))
        largest, smallest = problem.quadratic.eigenvalues[[0, -1]].tolist()
        limit = rounded(2 / largest, 14)
        return Stability("Stable while {lr} < 2/L.", limit, limit / 2, 2 / (largest + smallest))

    def recurrence(self, rates: Array, eigenvalues: Array) -> Recurrence:
        h = rates * eigenvalues
        return Recurrence(h, 1 + h, h, 2)

    def local_limit(self, hessians: Array) -> Array:
        return 2 / np.linalg.eigvalsh(hessians)[:, -1].clip(0)

    @property
    def momentum(self) -> float:
        return 0.0

    def cures(self, problem: Problem) -> Iterator[dict[str, Any]]:
        if problem.has_prox and not self.uses_prox:
            yield from ({"solver": name} for name, solver in SOLVERS.items() if solver.uses_prox)

    def work(self, gradient: Array, last_direction: Array, last_gradient: Array) -> WorkedStep:
        return WorkedStep(gradient)

    def source(self) -> tuple[list[str], list[str]]:
        return [], ["w = w - rate * gradient(w)"]


class StochasticGradientDescent(GradientDescent):
    """The same rule. The engine hands it a problem made of the batch's rows alone."""

    name, title, batch_size = "sgd", "Stochastic (SGD)", 1
    noun = "SGD"
    latex = r"\w \leftarrow \w - \lr \nabla \E_\text{batch}"


class Sequential(GradientSolver):
    """What a loop without a temporary does: each weight sees the new values of the earlier ones."""

    name, title, family = "sequential", "One weight at a time", "Plain"
    noun = "updating one weight at a time"
    latex = r"\w_i \leftarrow \w_i - \lr \frac{\partial \E}{\partial \w_i} \text{, in turn}"
    in_turn = True

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        w = w.copy()
        for i in range(w.shape[-1]):
            w[:, i] -= lr[:, i] * problem.gradient(w)[:, i]
        return w, state

    def stability(self, problem: Problem, batches: Batches | None) -> Stability:
        if not problem.quadratic:
            return no_global_limit(problem)
        if batches:
            return no_batch_limit()
        hessian = problem.hessian(problem.quadratic.minimum)
        safe = float(2 / hessian.diagonal().max())  # up to here, each single update lowers the loss
        if len(hessian) > budgets.SWEEP_WEIGHTS:
            return Stability("The limit is too costly to find for so many weights.", safe_below=safe)
        radius = partial(_sweep_radius, hessian)
        note = "Stable while a sweep over the weights shrinks every error. Plain descent has another limit."
        return Stability(note, first_unstable_rate(radius, safe), radius=radius)

    def is_unstable(self, hessians: Array, rates: Array) -> Mask:
        return _sweep_radius(hessians, rates) > 1 + 1e-6

    def work(self, gradient: Array, last_direction: Array, last_gradient: Array) -> WorkedStep:
        return WorkedStep(gradient)

    def source(self) -> tuple[list[str], list[str]]:
        return [], ["for i in range(len(w)):", "    w[i] = w[i] - rate * gradient(w)[i]"]


def _sweep_radius(hessians: Array, rates: Array) -> Array:
    """The growth per sweep over the weights, given one Hessian or one for each rate."""
    size = hessians.shape[-1]
    sweep = np.tile(np.eye(size), (len(rates), 1, 1))
    for i in range(size):
        sweep[:, i] -= rates[:, None] * np.vecmat(hessians[..., i, :], sweep)
    return spectral_radius(sweep)
