"""Steps that remember their direction, in PyTorch's form."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from gdviz.frozen import Number
from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective
from gdviz.problems.base import Problem
from gdviz.solvers.base import State, Update
from gdviz.solvers.plain import GradientSolver
from gdviz.solvers.theory import (
    Batches,
    Recurrence,
    Stability,
    Sum,
    WorkedStep,
    no_batch_limit,
    no_global_limit,
)
from gdviz.text import rounded

Beta = Annotated[
    Number, Field(ge=0, le=0.9999, title="β", description="How much of the past gradients each step keeps.")
]


class Momentum(GradientSolver):
    """Polyak's heavy ball (1964)."""

    name, title, family = "momentum", "Momentum", "Momentum"
    noun = "momentum"
    latex = r"v \leftarrow \beta v + \nabla \E, \quad \w \leftarrow \w - \lr v"
    limit_formula: ClassVar[str] = "2(1 + β)/L"

    beta: Beta = 0.9

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        velocity = self.beta * state.get("velocity", 0) + problem.gradient(w)
        return w - lr * velocity, {"velocity": velocity}

    def recurrence(self, rates: Array, eigenvalues: Array) -> Recurrence:
        h = rates * eigenvalues
        return Recurrence(h, 1 - self.beta + h, h, 2 * (1 + self.beta))

    def local_limit(self, hessians: Array) -> Array:
        largest = np.linalg.eigvalsh(hessians)[:, -1].clip(0)
        return np.ravel(self.recurrence(largest[:1], largest[:1]).limit) / largest

    def stability(self, problem: Problem, batches: Batches | None) -> Stability:
        if not problem.quadratic:
            return no_global_limit(problem)
        if batches:
            return no_batch_limit()
        extremes = problem.quadratic.eigenvalues[[0, -1]]
        limit = rounded(float(self.recurrence(np.ones(1), extremes).limit / extremes[0]), 14)
        if not self.beta:
            return Stability("Stable while {lr} < 2/L.", limit, limit / 2, 2 / float(extremes.sum()))
        rates = limit * np.geomspace(1e-4, 1, 2000)
        worst = np.abs(1 - self.recurrence(rates[:, None], extremes).roots()).max(axis=(0, 2))
        best = float(np.median(rates[worst <= worst.min() + 1e-15]))  # it is equally good over a range
        return Stability(f"Stable while {{lr}} < {self.limit_formula}.", limit, best=best)

    def safe_rate(self, problem: Problem, start: Array, batches: Batches | None) -> float:
        rate = 0.3 * super().safe_rate(problem, start, batches)
        return rate * (1 - self.beta) if batches else rate  # momentum adds up the noise too

    @property
    def momentum(self) -> float:
        return self.beta

    @property
    def memory(self) -> float:
        return 1 / (1 - self.beta)

    def cures(self, problem: Problem) -> Iterator[dict[str, Any]]:
        if self.beta > 0.5:
            yield {"beta": 0.5}

    def work(self, gradient: Array, last_direction: Array, last_gradient: Array) -> WorkedStep:
        velocity = self.beta * last_direction + gradient
        return WorkedStep(velocity, (Sum("v", self.beta, last_direction, velocity),))

    def source(self) -> tuple[list[str], list[str]]:
        return ["v = 0"], [f"v = {self.beta} * v + gradient(w)", "w = w - rate * v"]


class Nesterov(Momentum):
    """Nesterov (1983): the step looks ahead to where the velocity is going."""

    name, title = "nesterov", "Nesterov"
    noun = "Nesterov's method"
    latex = r"v \leftarrow \beta v + \nabla \E, \quad \w \leftarrow \w - \lr (\nabla \E + \beta v)"
    limit_formula = "2(1 + β)/((1 + 2β)L)"

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        gradient = problem.gradient(w)
        velocity = self.beta * state.get("velocity", 0) + gradient
        return w - lr * (gradient + self.beta * velocity), {"velocity": velocity}

    def recurrence(self, rates: Array, eigenvalues: Array) -> Recurrence:
        h, beta = rates * eigenvalues, self.beta
        return Recurrence(h, 1 - beta + (1 + beta) * h, (1 + beta) * h, 2 * (1 + beta) / (1 + 2 * beta))

    def work(self, gradient: Array, last_direction: Array, last_gradient: Array) -> WorkedStep:
        kept = (last_direction - last_gradient) / self.beta if self.beta else last_gradient
        velocity = self.beta * kept + gradient
        direction = self.beta * velocity + gradient
        sums = Sum("v", self.beta, kept, velocity), Sum("d", self.beta, velocity, direction)
        return WorkedStep(direction, sums)

    def source(self) -> tuple[list[str], list[str]]:
        return ["v = 0"], [
            "g = gradient(w)",
            f"v = {self.beta} * v + g",
            f"w = w - rate * (g + {self.beta} * v)",
        ]
