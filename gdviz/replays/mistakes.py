"""Mistakes as update rules. None has a `name`, so none is in the solver menu."""

from typing import Any, ClassVar

import numpy as np

from gdviz.engine.settings import Settings
from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective
from gdviz.solvers import SOLVERS, Solver
from gdviz.solvers.base import State, Update


class Given(Objective):
    """Hands a solver a gradient that was worked out elsewhere."""

    def __init__(self, given: Array) -> None:
        self.given = given

    def gradient(self, w: Array) -> Array:
        return self.given

    def loss(self, w: Array) -> Array:
        raise NotImplementedError

    def hessian(self, w: Array) -> Array:
        raise NotImplementedError


class Variant(Solver):
    """A solver that is fed something other than the gradient. It claims none of that solver's theory."""

    title, noun = "Your code", "your code"
    word: ClassVar[str | None] = None  # the mistake, if it is one
    remembers: ClassVar[bool] = False  # it uses the last gradient that it made

    meant: Solver = SOLVERS["gd"]

    def gradient(self, problem: Objective, w: Array, last: Array | None) -> Array:
        """What the code takes for the gradient, given what it took in the step before."""
        return problem.gradient(w)

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        gradient = self.gradient(problem, w, state.get("gradient"))
        moved, inner = self.meant.step(Given(gradient), w, lr, state.get("meant", {}))
        return moved, {"gradient": gradient, "meant": inner}

    @property
    def memory(self) -> Any:
        return None if self.remembers else self.meant.memory

    @property
    def involved(self) -> tuple[int, ...]:
        """The weights that the mistake is about, if it is about some only."""
        return ()


class WeightDecay(Variant):
    """No mistake: a ridge penalty that the problem was not told of."""

    decay: Any = 0.0
    decayed: Any = 1.0  # 1 for each weight that decays, and 0 for the others

    def gradient(self, problem: Objective, w: Array, last: Array | None) -> Array:
        return problem.gradient(w) + self.decay * self.decayed * w


class LookAhead(Variant):
    """No mistake: Nesterov's method as textbooks write it, which logs other points than PyTorch's form."""

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        carried = self.meant.momentum * state.get("velocity", 0)
        velocity = carried + problem.gradient(w - lr * carried)
        return w - lr * velocity, {"velocity": velocity}


class WrongSign(Variant):
    word = "wrong_sign"

    def gradient(self, problem: Objective, w: Array, last: Array | None) -> Array:
        return -problem.gradient(w)


class SequentialUpdate(Variant):
    word, in_turn = "sequential_update", True

    groups: tuple[tuple[int, ...], ...]  # the weights that move together, in the order in which they move

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        w = w.copy()
        for group in self.groups:
            w[:, group] -= (lr * problem.gradient(w))[:, group]
        return w, state

    def effort(self, size: int) -> int:
        return 2 * len(self.groups)


class FrozenWeight(Variant):
    word = "frozen_weight"

    frozen: tuple[int, ...]

    @property
    def involved(self) -> tuple[int, ...]:
        return self.frozen

    def gradient(self, problem: Objective, w: Array, last: Array | None) -> Array:
        gradient = np.array(problem.gradient(w))
        gradient[:, self.frozen] = 0
        return gradient


class SwappedGradients(Variant):
    word = "swapped_gradients"

    pair: tuple[int, int]

    @property
    def involved(self) -> tuple[int, ...]:
        return self.pair

    def gradient(self, problem: Objective, w: Array, last: Array | None) -> Array:
        gradient = np.array(problem.gradient(w))
        gradient[:, self.pair] = gradient[:, self.pair[::-1]]
        return gradient


class MissingFeature(Variant):
    """The mean residual is the intercept's gradient."""

    word = "missing_feature"

    with_intercept: Any = None  # the same model with an intercept, if this one has none

    def gradient(self, problem: Objective, w: Array, last: Array | None) -> Array:
        if self.with_intercept:
            gradient = self.with_intercept.gradient(np.insert(w, 0, 0, axis=1))
        else:
            gradient = problem.gradient(w)
        return np.broadcast_to(gradient[:, :1], w.shape)


class StaleGradient(Variant):
    word, remembers = "stale_gradient", True

    def gradient(self, problem: Objective, w: Array, last: Array | None) -> Array:
        return problem.gradient(w) if last is None else last


class AccumulatedGradient(Variant):
    word, remembers = "accumulated_gradient", True

    def gradient(self, problem: Objective, w: Array, last: Array | None) -> Array:
        return problem.gradient(w) if last is None else last + problem.gradient(w)


class Broadcast(Variant):
    """Every prediction is compared with every y, which is the same as comparing it with their mean."""

    word = "broadcast"

    offset: Any  # what replacing y by its mean adds to the gradient

    def gradient(self, problem: Objective, w: Array, last: Array | None) -> Array:
        return problem.gradient(w) + self.offset


class OverwrittenWeights(Variant):
    word = "overwritten_weights"

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        return -lr * problem.gradient(w), state


class RuleSettings(Settings):
    """Settings with which the engine runs, and the diagnosis judges, a rule that is not in the menu."""

    rule: Solver

    @property
    def method(self) -> Solver:
        return self.rule
