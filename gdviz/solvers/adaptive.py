"""Steps that each weight sizes for itself. The rules and defaults are PyTorch's; Lion's are its paper's."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from gdviz.frozen import Number
from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective
from gdviz.problems.base import Problem
from gdviz.solvers.base import Solver, State, Update
from gdviz.solvers.momentum import Beta
from gdviz.solvers.theory import Batches, Stability

Beta2 = Annotated[
    Number,
    Field(ge=0, le=0.999999, title="β₂", description="How much of the past squared gradients is kept."),
]
Eps = Annotated[
    Number,
    Field(ge=1e-300, le=1e3, title="ε", description="Keeps the division safe where the gradient is tiny."),
]


def average(old: Array | float, new: Array, keep: float) -> Array:
    """A running average that keeps this share of its past."""
    return keep * old + (1 - keep) * new


class Adaptive(Solver):
    """A solver that divides the gradient by its own size, so that the rate is about the length of a step."""

    family, rate = "Adaptive", "unit step"
    why_it_bounces = "Its steps do not shrink with the gradient, so it keeps overshooting."
    usual_rate: ClassVar[float] = 1.0  # as a multiple of Adam's

    def effort(self, size: int) -> int:
        return 3

    def safe_rate(self, problem: Problem, start: Array, batches: Batches | None) -> float:
        """A tenth of the way that the most sensitive weight has to go."""
        reach = problem.widths / 3
        if problem.quadratic:  # how far each weight would have to move, if it alone had to close the gap
            diagonal = problem.hessian(start).diagonal()
            reach = np.sqrt(2 * problem.quadratic.gap(start) / diagonal[diagonal > 0])
        return self.usual_rate * (float(reach.min()) or 1.0) / 10

    def trusts_safe_rate(self, problem: Problem, start: Array, batches: Batches | None) -> bool:
        return problem.max_curvature is not None

    def stability(self, problem: Problem, batches: Batches | None) -> Stability:
        return Stability("Adaptive solvers have no such limit. At a large rate they may never settle.")

    def has_bounded_steps(self, problem: Problem) -> bool:
        return True


class AdaGrad(Adaptive):
    """Duchi, Hazan and Singer (2011)."""

    name, title, usual_rate = "adagrad", "AdaGrad", 5
    steps_shrink = True
    latex = r"s \leftarrow s + (\nabla \E)^2, \quad \w \leftarrow \w - \lr \frac{\nabla \E}{\sqrt{s}}"

    eps: Eps = 1e-10

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        g = problem.gradient(w)
        squares = state.get("squares", 0) + g * g
        return w - lr * g / (np.sqrt(squares) + self.eps), {"squares": squares}

    def why_it_converges(self, problem: Problem) -> str | None:
        return "AdaGrad's steps shrink for as long as it overshoots." if problem.convex else None


class RMSProp(Adaptive):
    """Tieleman and Hinton (2012)."""

    name, title, usual_rate = "rmsprop", "RMSProp", 0.3
    latex = (
        r"v \leftarrow \beta_2 v + (1 - \beta_2)(\nabla \E)^2, "
        r"\quad \w \leftarrow \w - \lr \frac{\nabla \E}{\sqrt{v}}"
    )

    beta2: Beta2 = 0.99
    eps: Eps = 1e-8

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        g = problem.gradient(w)
        v = average(state.get("v", 0), g * g, self.beta2)
        return w - lr * g / (np.sqrt(v) + self.eps), {"v": v}


class AdaDelta(Adaptive):
    """Zeiler (2012)."""

    name, title, usual_rate = "adadelta", "AdaDelta", 30
    latex = (
        r"\Delta = \frac{\mathrm{rms}(\Delta)}{\mathrm{rms}(\nabla \E)} \nabla \E, "
        r"\quad \w \leftarrow \w - \lr \Delta"
    )

    beta2: Beta2 = 0.9
    eps: Eps = 1e-6

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        g, past = problem.gradient(w), state.get("past", 0)
        v = average(state.get("v", 0), g * g, self.beta2)
        delta = np.sqrt(past + self.eps) / np.sqrt(v + self.eps) * g
        return w - lr * delta, {"v": v, "past": average(past, delta * delta, self.beta2)}

    def has_bounded_steps(self, problem: Problem) -> bool:
        return False  # each step is sized by the earlier ones, so they can grow


class Lion(Adaptive):
    """Chen et al. (2023). Here β₂ is the share that the average of the gradient itself keeps."""

    name, title, usual_rate = "lion", "Lion", 0.1
    latex = r"\w \leftarrow \w - \lr \operatorname{sign}(\beta m + (1 - \beta) \nabla \E)"

    beta: Beta = 0.9
    beta2: Beta2 = 0.99

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        g, m = problem.gradient(w), state.get("m", 0)
        return w - lr * np.sign(average(m, g, self.beta)), {"m": average(m, g, self.beta2)}
