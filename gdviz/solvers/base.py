"""What a solver is: a pure update rule, with its formula and knobs.

A rule takes (problem, w, lr, memory) and its knobs, and returns the new weights and the new memory. `w` and
`lr` are shaped (runs, d), so one call advances a whole ladder of rates. The memory starts empty.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from gdviz.numerics.objective import Array
from gdviz.problems.base import Problem

State = dict[str, Any]
Update = tuple[Array, State]
Rule = Callable[..., Update]


@dataclass(frozen=True)
class Hyperparameter:
    label: str
    low: float
    high: float
    help: str


HYPERPARAMETERS = {
    "beta": Hyperparameter("β", 0, 0.9999, "How much of the past gradients is kept at each step."),
    "beta2": Hyperparameter(
        "β₂", 0, 0.999999, "How much of the past squared gradients is kept at each step."
    ),
    "eps": Hyperparameter("ε", 1e-300, 1e3, "Keeps the division safe where the gradient is tiny."),
    "weight_decay": Hyperparameter("Weight decay λ", 0, 1e3, "Pulls every weight towards zero."),
}


@dataclass(frozen=True)
class Solver:
    step: Rule
    title: str
    family: str
    formula: str  # with {w}, {lr} and {E} for the notation's symbols
    # What the rate multiplies: a gradient, a step of about unit length, or a step that is already sized.
    rate: Literal["gradient", "length", "share"] | None = "gradient"
    usual_rate: float = 1.0  # relative to the rate that suits its kind
    adaptive: bool = False
    batch_size: int | None = None  # its default; None is all rows
    effort: Callable[[int], int] = lambda size: 1  # gradients' worth of work per step, for so many weights
    # On a quadratic, with h = ηλ, some rules move each eigen-component by a recurrence whose factors per step
    # r = 1 − u solve u² − m·u + h = 0. This gives m, and the share of the error that the first step removes.
    recurrence: Callable[..., tuple[Array, Array]] | None = None
    limit: Callable[..., float] | None = None  # the h from which that recurrence is unstable
    skip: Callable[[Problem], str | None] = lambda problem: None  # why it does not suit a problem

    @property
    def name(self) -> str:
        return self.step.__name__

    @property
    def knobs(self) -> dict[str, float]:
        """Each knob's default, read from the rule's keyword arguments."""
        return dict(self.step.__kwdefaults__ or {})


SOLVERS: dict[str, Solver] = {}


def solver(title: str, family: str, formula: str, **traits: Any) -> Callable[[Rule], Rule]:
    """Register an update rule under its function's name."""

    def register(step: Rule) -> Rule:
        SOLVERS[step.__name__] = Solver(step, title, family, formula, **traits)
        return step

    return register
