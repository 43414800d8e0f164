"""The settings of one run."""

import re
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from gdviz import limits
from gdviz.engine.log import Log, Rate
from gdviz.engine.schedules import SCHEDULES, Schedule
from gdviz.errors import InputError
from gdviz.frozen import Choices, Declaration, Frozen, Number, Seed, When, Whole, native, read_number
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.solvers import SOLVERS, Solver
from gdviz.solvers.theory import Batches, Stability

ORDERS = {"shuffle": "Shuffled each epoch", "fixed": "Fixed", "random": "Random, with replacement"}
SCHEDULE_NAMES = Choices(
    lambda: {name: schedule.title for name, schedule in SCHEDULES.items()},
    spellings=(("1/t", "inverse"), ("warm-up", "warmup")),
)
WITH_RATE = When(lambda run, problem: run.method.rate)
WITH_GRADIENT = When(lambda run, problem: run.method.rate not in (None, "full step"))
WITH_STEPS = When(lambda run, problem: run.method.iterative)
WITH_ROWS = When(lambda run, problem: problem.rows)
WITH_BATCHES = When(lambda run, problem: run.batch_size or run.method.batch_size)
WITH_PERIOD = When(lambda run, problem: run.rate_schedule.has_period)
WITH_VALIDATION = When(lambda run, problem: problem.validation)
Step = Annotated[Whole, Field(ge=0, le=limits.STEPS)]


class Settings(Frozen):
    """`applies(name, problem)` tells whether a setting has any effect on a run."""

    solver: Annotated[str, Choices(SOLVERS.titles)] = Field(
        "gd", title="Solver", description="The update rule."
    )
    lr: Annotated[Number | None, WITH_RATE] = Field(
        None, ge=1e-300, le=1e300, title="Learning rate", description="By default, a safe rate."
    )
    start: tuple[Number, ...] | None = Field(None, title="Start", description="The first weights, or random.")
    random_start: bool = False
    steps: Annotated[Whole, WITH_STEPS] = Field(
        200, ge=0, le=limits.STEPS, title="Steps", description="How many updates to make."
    )
    seed: Seed = Field(0, title="Seed", description="Seeds a random start and the order of the rows.")
    batch_size: Annotated[Whole | None, WITH_ROWS, WITH_STEPS] = Field(
        None, ge=1, title="Rows per step", description="By default all of them, or 1 for SGD."
    )
    order: Annotated[str, Choices(lambda: ORDERS), WITH_ROWS, WITH_STEPS, WITH_BATCHES] = Field(
        "shuffle", title="Order of the rows", description="How batches are drawn."
    )
    schedule: Annotated[str, SCHEDULE_NAMES, WITH_RATE] = Field(
        "constant", title="Schedule of the rate", description="How the rate changes during the run."
    )
    period: Annotated[Whole, WITH_RATE, WITH_PERIOD] = Field(
        100, ge=1, le=10**9, title="Period, in steps", description="The schedule's time scale."
    )
    rate_changes: Annotated[tuple[tuple[Step, Rate], ...], WITH_RATE] = Field(
        (),
        max_length=limits.RATE_CHANGES,
        title="Changes of rate",
        description="Pairs of a step and the rate from there on, such as 10:0.25.",
    )
    clip: Annotated[Number | None, WITH_GRADIENT] = Field(
        None,
        ge=1e-300,
        le=1e300,
        title="Clip the gradient at",
        description="A longer gradient is shortened to this.",
    )
    tolerance: Annotated[Number | None, WITH_STEPS] = Field(
        None,
        gt=0,
        lt=1,
        title="Stop when the gradient falls to",
        description="A share of the start's gradient, such as 1e-6.",
    )
    patience: Annotated[Whole | None, WITH_STEPS, WITH_VALIDATION] = Field(
        None,
        ge=1,
        le=limits.STEPS,
        title="Patience",
        description="Stop when the validation loss has not improved for so many steps.",
    )
    # Someone else's run. The other settings are then those of the correct run from the same start.
    log: Log | None = Field(None, exclude_if=lambda log: log is None)
    # They may also be given by name. Stored scenes call them knobs.
    hyperparameters: dict[str, Any] = Field({}, validate_default=True, serialization_alias="knobs")

    @model_validator(mode="before")
    @classmethod
    def _read_shorthand(cls, values: Any) -> Any:
        """Accept start="random", a typed or bare start, and hyperparameters given by name."""
        if not isinstance(values, dict):
            return values
        values, start = dict(values), native(values.get("start"))
        if "knobs" in values:
            values["hyperparameters"] = values.pop("knobs")
        values = SOLVERS.gather(values, "hyperparameters")
        if isinstance(start, str) and start.strip().lower() == "random":
            return values | {"start": None, "random_start": True}
        if isinstance(start, str):
            text = start.strip("()[] ")
            return values | {"start": text.split(";") if ";" in text else text.replace(",", " ").split()}
        if isinstance(start, set | frozenset):
            raise InputError("The start is a set, which has no order. Give a list such as [0, 0].")
        return values | {"start": [start] if isinstance(start, int | float) else start}

    @field_validator("lr", mode="before")
    @classmethod
    def _positive(cls, value: Any) -> Any:
        value = read_number(value)
        if isinstance(value, int | float) and value <= 0:
            raise ValueError("it should be above 0, such as 0.01")
        return value

    @field_validator("rate_changes", mode="before")
    @classmethod
    def _read_changes(cls, changes: Any) -> Any:
        """Accept text such as "10:0.25; 50:0.1", a list of such pairs, or a dict from steps to rates."""
        if isinstance(changes, str):
            changes = re.split(r";|,\s|\s(?=\d+\s*:)", changes)
        if isinstance(changes, dict):
            return list(changes.items())
        if not isinstance(changes := native(changes), list | tuple):
            return changes
        pairs = [pair.split(":") if isinstance(pair, str) else pair for pair in changes if str(pair).strip()]
        if any(isinstance(pair, list | tuple) and len(pair) != 2 for pair in pairs):
            raise InputError("Each change of rate needs a step and a rate, such as 10:0.25.")
        return pairs

    @field_validator("rate_changes")
    @classmethod
    def _in_order(cls, changes: tuple[tuple[int, float], ...]) -> tuple[tuple[int, float], ...]:
        if len(dict(changes)) < len(changes):
            raise InputError("Two changes of rate are at the same step. Keep one of them.")
        return tuple(sorted(changes))

    @field_validator("hyperparameters")
    @classmethod
    def _fill_hyperparameters(cls, given: dict[str, Any], info: ValidationInfo) -> dict[str, float]:
        return SOLVERS.filled(info.data["solver"], given) if "solver" in info.data else {}

    @classmethod
    def declared(cls) -> dict[str, Declaration]:
        return super().declared() | SOLVERS.declared()

    def applies(self, name: str, *context: Any) -> bool:
        if name in type(self).model_fields:
            return super().applies(name, *context)
        return name in self.hyperparameters

    def get(self, name: str) -> Any:
        return self.hyperparameters[name] if name in self.hyperparameters else super().get(name)

    def default(self, name: str) -> Any:
        return getattr(SOLVERS[self.solver], name) if name in self.hyperparameters else super().default(name)

    def replace(self, /, **changes: Any) -> Self:
        """Another solver starts from its own default hyperparameters. A changed run leaves its log behind."""
        if changes.get("solver", self.solver) != self.solver:
            changes = {"hyperparameters": {}} | changes
        changed = super().replace(**changes)
        if self.log and "log" not in changes and changed != self:
            return changed.replace(log=None)
        return changed

    @property
    def method(self) -> Solver:
        """The solver, with these hyperparameters."""
        solver = SOLVERS[self.solver]
        return solver.model_copy(update=self.hyperparameters) if self.hyperparameters else solver

    @property
    def rate_schedule(self) -> Schedule:
        return SCHEDULES[self.schedule]

    @property
    def used_changes(self) -> tuple[tuple[int, float], ...]:
        """The changes of rate that come before the run's end."""
        return tuple(change for change in self.rate_changes if change[0] < self.steps and self.method.rate)

    @property
    def has_constant_rate(self) -> bool:
        return (self.schedule == "constant" and not self.used_changes) or not self.method.rate

    @property
    def current_rate(self) -> float | None:
        """The rate after the last change, before the schedule's factor."""
        return self.used_changes[-1][1] if self.used_changes else self.lr

    def rate_from(self, step: int, rate: float) -> dict[str, Any]:
        """The changes to these settings that keep the past, and use this rate from that step on."""
        if step == 0:
            return {"lr": rate, "rate_changes": ()}
        return {"rate_changes": (*(change for change in self.rate_changes if change[0] < step), (step, rate))}

    def current_rate_as(self, rate: float) -> dict[str, Any]:
        """The changes that put this rate in the place of `current_rate`."""
        return self.rate_from(self.used_changes[-1][0], rate) if self.used_changes else {"lr": rate}

    @property
    def longest_gradient(self) -> float | None:
        """Where the gradient is clipped, if this solver's is."""
        return self.clip if self.applies("clip", None) else None

    def has_exact_gradients(self, problem: Problem) -> bool:
        return not (self.is_stochastic(problem.rows) or self.longest_gradient)

    def has_bounded_steps(self, problem: Problem) -> bool:
        if self.rate_schedule.grows:
            return False
        return self.method.has_bounded_steps(problem) or bool(self.clip and self.method.rate == "gradient")

    def rate_factors(self) -> Array:
        """What the schedule multiplies the rate by, at each step."""
        return self.rate_schedule.factor(np.arange(self.steps, dtype=float), self.period, self.steps)

    def rows_per_step(self, rows: int) -> int:
        return min(rows, self.batch_size or self.method.batch_size or rows)

    def is_stochastic(self, rows: int) -> bool:
        drawn = self.order == "random" and bool(self.batch_size or self.method.batch_size)
        return rows > 1 and self.method.iterative and (drawn or self.rows_per_step(rows) < rows)

    def batches(self, rows: int) -> Batches | None:
        return Batches(self.rows_per_step(rows), self.order) if self.is_stochastic(rows) else None

    def stability(self, problem: Problem) -> Stability:
        with np.errstate(all="ignore"):
            found = self.method.stability(problem, self.batches(problem.rows))
        if self.longest_gradient and found.limit:
            note = f"{found.note} With clipping, a higher rate gives a loop in place of divergence."
            return replace(found, note=note, radius=None, safe_below=0.0)
        return found
