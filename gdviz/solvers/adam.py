"""Adam and its variants, with PyTorch's rules and defaults."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field

from gdviz.frozen import Number
from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective
from gdviz.problems.base import Problem
from gdviz.solvers.adaptive import Adaptive, Beta2, Eps, average
from gdviz.solvers.base import State, Update
from gdviz.solvers.momentum import Beta
from gdviz.solvers.theory import Batches, likely_curvature
from gdviz.text import number


class Adam(Adaptive):
    """Kingma and Ba (2015). The averages start at zero; the hats undo that bias."""

    name, title = "adam", "Adam"
    latex = r"\w \leftarrow \w - \lr \frac{\hat m}{\sqrt{\hat v}}"

    beta: Beta = 0.9
    beta2: Beta2 = 0.999
    eps: Eps = 1e-8

    @property
    def memory(self) -> float:
        return 1 / (1 - self.beta)

    def moments(self, g: Array, state: State) -> tuple[int, Array, Array]:
        """The step number, and the running averages of the gradient and of its square."""
        m, v = average(state.get("m", 0), g, self.beta), average(state.get("v", 0), g * g, self.beta2)
        return state.get("t", 0) + 1, m, v

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        t, m, v = self.moments(problem.gradient(w), state)
        m_hat, v_hat = m / (1 - self.beta**t), v / (1 - self.beta2**t)
        return w - lr * m_hat / (np.sqrt(v_hat) + self.eps), {"t": t, "m": m, "v": v}

    def has_bounded_steps(self, problem: Problem) -> bool:
        return self.beta**2 < self.beta2  # otherwise v forgets a gradient sooner than m does


class AdamW(Adam):
    """Loshchilov and Hutter (2019): Adam, with the weights shrunk apart from the gradient."""

    name, title = "adamw", "AdamW"
    latex = r"\w \leftarrow (1 - \lr \lambda) \w - \lr \frac{\hat m}{\sqrt{\hat v}}"

    weight_decay: Number = Field(
        0.01, ge=0, le=1e3, title="Weight decay λ", description="Pulls every weight towards zero."
    )

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        moved, state = super().step(problem, w, lr, state)
        return moved - lr * self.weight_decay * w, state

    def safe_rate(self, problem: Problem, start: Array, batches: Batches | None) -> float:
        rate = super().safe_rate(problem, start, batches)
        return min(rate, 0.1 / self.weight_decay) if self.weight_decay else rate

    def has_bounded_steps(self, problem: Problem) -> bool:
        return not self.weight_decay and super().has_bounded_steps(problem)

    def why_it_runs_away(self, rate: float) -> str:
        factor = 1 - rate * self.weight_decay
        return f"The weight decay multiplies each weight by {number(factor)} a step." if factor < -1 else ""

    def obstacle(self, target: Array) -> str | None:
        """Its own step is about η at most, so the decay outweighs it at weights above 1/λ."""
        if self.weight_decay * np.abs(target).max() <= 1:
            return None
        reach = number(1 / self.weight_decay)
        return (
            f"Weight decay outweighs AdamW's step at weights above about {reach}, and the optimum is beyond."
        )

    def cures(self, problem: Problem) -> Iterator[dict[str, Any]]:
        if self.weight_decay:
            yield {"weight_decay": 0}
            yield {"weight_decay": 0, "lr": None}  # without the decay, a larger rate may be needed


class NAdam(Adam):
    """Dozat (2016): Adam with Nesterov's look-ahead."""

    name, title = "nadam", "NAdam"
    latex = r"\w \leftarrow \w - \lr \frac{\beta_t \hat m + (1 - \beta_t) \nabla \E}{\sqrt{\hat v}}"

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        g = problem.gradient(w)
        t, m, v = self.moments(g, state)
        now, ahead = (self.beta * (1 - 0.96 ** (0.004 * step) / 2) for step in (t, t + 1))
        product = state.get("product", 1) * now
        m_hat = ahead * m / (1 - product * ahead) + (1 - now) * g / (1 - product)
        v_hat = v / (1 - self.beta2**t)
        return w - lr * m_hat / (np.sqrt(v_hat) + self.eps), {"t": t, "m": m, "v": v, "product": product}


class RAdam(Adam):
    """Liu et al. (2020): plain momentum until v has seen enough gradients to be trusted."""

    name, title = "radam", "RAdam"
    latex = (
        r"\w \leftarrow \w - \lr r \frac{\hat m}{\sqrt{\hat v}} "
        r"\text{, at first } \w \leftarrow \w - \lr \hat m"
    )

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        t, m, v = self.moments(problem.gradient(w), state)
        step, beta2 = m / (1 - self.beta**t), self.beta2
        most = 2 / (1 - beta2) - 1
        seen = most - 2 * t * beta2**t / (1 - beta2**t)
        if seen > 5:
            trust = ((seen - 4) * (seen - 2) * most / ((most - 4) * (most - 2) * seen)) ** 0.5
            step = step * trust * (1 - beta2**t) ** 0.5 / (np.sqrt(v) + self.eps)
        return w - lr * step, {"t": t, "m": m, "v": v}

    def safe_rate(self, problem: Problem, start: Array, batches: Batches | None) -> float:
        return min(super().safe_rate(problem, start, batches), 1 / likely_curvature(problem, start, batches))

    def has_bounded_steps(self, problem: Problem) -> bool:
        return problem.bounded_gradient

    def why_it_runs_away(self, rate: float) -> str:
        return "RAdam's first steps are plain momentum, which is not bounded."
