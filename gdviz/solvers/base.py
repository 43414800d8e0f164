"""What a solver declares. Whatever it leaves out, gdviz does not claim."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import numpy as np

from gdviz.frozen import Frozen, Registry
from gdviz.numerics.arrays import Array, Mask
from gdviz.numerics.objective import Objective
from gdviz.problems.base import Problem
from gdviz.solvers.theory import Batches, Recurrence, Stability, WorkedStep, likely_curvature

State = dict[str, Any]
Update = tuple[Array, State]
SOLVERS: Registry["Solver"] = Registry()


class Solver(Frozen):
    """A pure update rule. A subclass that has a name is registered, and its fields are hyperparameters."""

    name: ClassVar[str]
    title: ClassVar[str]
    noun: ClassVar[str]  # what a sentence calls it; by default, its title
    family: ClassVar[str] = "Other"  # its group in the menu
    latex: ClassVar[str] = ""  # the update rule, with \w, \lr and \E for the notation's symbols

    # What the rate multiplies: a sum of gradients, a step of about unit length, a step that already reaches
    # the bottom of a quadratic, or something else. None means that the solver has no rate.
    rate: ClassVar[Literal["gradient", "unit step", "full step", "other"] | None] = "other"
    iterative: ClassVar[bool] = True  # otherwise it takes one step, on all the rows
    batch_size: ClassVar[int | None] = None  # its default; None is all rows
    uses_prox: ClassVar[bool] = False  # it applies a lasso penalty exactly, by the problem's `prox`
    in_turn: ClassVar[bool] = False  # each weight's derivative is taken after the earlier weights have moved

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if "name" in vars(cls):
            cls.noun = vars(cls).get("noun", cls.title)
            SOLVERS[cls.name] = cls.model_construct()

    @abstractmethod
    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        """The next weights and state. `w` and `lr` are shaped (runs, d), and the state starts empty."""

    def skip(self, problem: Problem) -> str | None:
        """Why it cannot run on this problem, if it cannot."""
        return None

    def effort(self, size: int) -> int:
        """How many gradients' worth of work one step takes, for so many weights."""
        return size if self.in_turn else 1

    # A rate to start with

    def safe_rate(self, problem: Problem, start: Array, batches: Batches | None) -> float:
        """A rate that should make steady progress."""
        return 1 / likely_curvature(problem, start, batches)

    def trusts_safe_rate(self, problem: Problem, start: Array, batches: Batches | None) -> bool:
        """Otherwise that rate and some smaller ones are tried, and the best is taken."""
        return False

    # Theory

    steps_shrink: ClassVar[bool] = False  # by themselves, as under a decaying schedule
    never_rises: ClassVar[bool] = False  # on all the rows, no step raises the loss

    @property
    def memory(self) -> Any:
        """For about how many steps a gradient goes on acting; 0 without a state, and None if unknown."""
        return None

    def stability(self, problem: Problem, batches: Batches | None) -> Stability:
        """The rates at which it is proven to be stable, or unstable."""
        if self.rate is None:
            return Stability("This solver chooses its own step, so it has no learning rate.")
        return Stability("No limit on the rate is known for this solver.")

    def recurrence(self, rates: Array, eigenvalues: Array) -> Recurrence | None:
        """How it moves the error along each eigenvector of a quadratic."""
        return None

    def local_limit(self, hessians: Array) -> Array:
        """The rate from which it is unstable near a minimum that has each Hessian; NaN if unknown."""
        return np.full(len(hessians), np.nan)

    def is_unstable(self, hessians: Array, rates: Array) -> Mask:
        return rates > self.local_limit(hessians) * (1 + 1e-6)

    def has_bounded_steps(self, problem: Problem) -> bool:
        """Whether the length of its steps is bounded, whatever the weights, so that it cannot blow up."""
        return False

    def why_it_converges(self, problem: Problem) -> str | None:
        """The reason that it reaches the optimum at any rate, on all rows, if that is proven."""
        return None

    @property
    def momentum(self) -> Any:
        """The share of its last step that it repeats, if it is plain descent apart from that; else None."""
        return None

    # Failures that are its own

    rescues: ClassVar[int] = 0  # above 0, it is tried as a cure for other solvers, the highest first
    why_it_bounces: ClassVar[str] = ""

    def why_it_runs_away(self, rate: float) -> str:
        return ""

    def why_it_rests(self, kind: str) -> str:
        """Why it may rest at a "saddle", or on a "slope"."""
        return ""

    def obstacle(self, target: Array) -> str | None:
        """What in the rule itself keeps it from this minimum."""
        return None

    def cures(self, problem: Problem) -> Iterator[dict[str, Any]]:
        """Changes of the run's settings that are worth trying when it fails."""
        return iter(())

    # By hand, and in a script

    def work(self, gradient: Array, last_direction: Array, last_gradient: Array) -> WorkedStep | None:
        """One step as a student would work it out. A step is the rate times its direction, subtracted."""
        return None

    def source(self) -> tuple[list[str], list[str]] | None:
        """NumPy source: the lines before the loop, and a step's, which use `rate` and `gradient(w)`."""
        return None
