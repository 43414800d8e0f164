"""The validated settings of one run."""

import difflib
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    Field,
    field_validator,
    model_validator,
)

from gdviz import limits
from gdviz.errors import InputError
from gdviz.frozen import Frozen, Number, Seed, Whole, native, read_number
from gdviz.numerics.objective import Array
from gdviz.solvers import HYPERPARAMETERS, SOLVERS, Solver

# The factor on the rate at steps t, given the schedule's period and the length of the run.
SCHEDULES: dict[str, tuple[str, Callable[[Array, int, int], Array]]] = {
    "constant": ("Constant", lambda t, period, steps: np.ones_like(t)),
    "step": ("Halve every period", lambda t, period, steps: 0.5 ** (t // period)),
    "inverse": ("1 / (1 + t/period)", lambda t, period, steps: 1 / (1 + t / period)),
    "cosine": ("Cosine, down to 0", lambda t, period, steps: (1 + np.cos(np.pi * t / max(steps, 1))) / 2),
    "warmup": ("Warm up for a period", lambda t, period, steps: np.minimum(1, (t + 1) / period)),
}


class Settings(Frozen):
    solver: str = Field("gd", description="The update rule.")
    lr: Annotated[Number, Field(ge=1e-300, le=1e300)] | None = Field(None, description="The learning rate.")
    start: tuple[Number, ...] | None = Field(None, description="The first weights.")
    random_start: bool = Field(False, description="Draw the start at random.")
    steps: Whole = Field(200, ge=0, le=limits.STEPS, description="How many updates to make.")
    seed: Seed = Field(0, description="Seeds a random start and the order of the rows.")
    batch_size: Whole | None = Field(None, ge=1, description="Rows per step.")
    order: Literal["shuffle", "random", "fixed"] = Field("shuffle", description="How batches are drawn.")
    schedule: str = Field("constant", description=f"How the rate changes: {', '.join(SCHEDULES)}.")
    period: Whole = Field(100, ge=1, le=10**9, description="The schedule's time scale, in steps.")
    tolerance: Annotated[Number, Field(gt=0, lt=1)] | None = Field(
        None, description="Stop when the gradient is this share of the start's."
    )
    patience: Whole | None = Field(
        None,
        ge=1,
        le=limits.STEPS,
        description="Stop when the validation loss has not improved for so many steps.",
    )
    knobs: dict[str, Number] = Field({}, validate_default=True)

    @model_validator(mode="before")
    @classmethod
    def _read_shorthand(cls, values: Any) -> Any:
        """Accept start="random", a typed or bare start, and knobs given by name."""
        if not isinstance(values, dict):
            return values
        values, start = dict(values), native(values.get("start"))
        named = {name: values.pop(name) for name in HYPERPARAMETERS if name in values}
        if named and isinstance(knobs := values.get("knobs", {}), dict):
            values["knobs"] = knobs | {name: value for name, value in named.items() if value is not None}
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

    @field_validator("solver", "schedule")
    @classmethod
    def _known(cls, name: str, info: Any) -> str:
        choices = list(SOLVERS if info.field_name == "solver" else SCHEDULES)
        name = {"1/t": "inverse", "warm-up": "warmup"}.get(name, name.strip().lower())
        if name not in choices:
            hint = "".join(f"Did you mean {close}? " for close in difflib.get_close_matches(name, choices, 1))
            raise InputError(
                f"There is no {info.field_name} {name[:40]!r}. {hint}Choose from {', '.join(choices)}."
            )
        return name

    @field_validator("knobs")
    @classmethod
    def _fill_knobs(cls, knobs: dict[str, float], info: Any) -> dict[str, float]:
        """Spell out every knob, so that a saved scene does not depend on the defaults."""
        solver = SOLVERS[info.data.get("solver", "gd")]
        for name, value in knobs.items():
            if name not in solver.knobs:
                raise InputError(
                    f"{solver.name} has no {name[:40]}. Its knobs: {', '.join(solver.knobs) or 'none'}."
                )
            low, high = HYPERPARAMETERS[name].low, HYPERPARAMETERS[name].high
            if not low <= value <= high:
                raise InputError(f"{name} cannot be {value}: keep it from {low} to {high}.")
        return solver.knobs | knobs

    def replace(self, /, **changes: Any) -> Self:
        """Another solver starts from its own default knobs."""
        if changes.get("solver", self.solver) != self.solver:
            changes = {"knobs": {}} | changes
        return super().replace(**changes)

    @property
    def method(self) -> Solver:
        return SOLVERS[self.solver]

    def rate_factors(self) -> Array:
        """What the schedule multiplies the rate by, at each step."""
        return SCHEDULES[self.schedule][1](np.arange(self.steps, dtype=float), self.period, self.steps)

    def rows_per_step(self, rows: int) -> int:
        return min(rows, self.batch_size or self.method.batch_size or rows)

    def is_stochastic(self, rows: int) -> bool:
        drawn = self.order == "random" and bool(self.batch_size or self.method.batch_size)
        return rows > 1 and self.solver != "closed_form" and (drawn or self.rows_per_step(rows) < rows)
