"""The log of a run that someone else's code made. It travels in the settings of its replay."""

from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from gdviz import limits
from gdviz.cache import key_of
from gdviz.errors import InputError
from gdviz.frozen import Frozen, Number, Whole
from gdviz.text import count

LARGEST = 1e150  # beyond this weight, a squared loss overflows

Rate = Annotated[Number, Field(ge=1e-300, le=1e300)]
# TOML has no null, so a lesson writes a missing loss as nan.
Loss = Annotated[float | None, BeforeValidator(lambda value: None if value != value else value)]
Step = Annotated[Whole, Field(ge=0, le=10**12)]


class Log(Frozen):
    """The rows up to the first that is not finite, with the columns in the author's order."""

    weights: tuple[tuple[float, ...], ...]
    at: tuple[Step, ...] = ()  # the step of each row; by default 0, 1, 2 and so on
    losses: tuple[Loss, ...] = ()
    lr: Rate | None = None  # the rate that the author says they used
    optimizer_lr: Rate | None = None  # the rate that a recorded optimizer held
    nan_at: Step | None = None  # the step of the first row that was not finite
    aliased: bool = False  # the rows were seen to be one array in memory

    @model_validator(mode="after")
    def _check(self) -> Self:
        rows, widths = len(self.weights), {len(row) for row in self.weights}
        if rows < 2:
            raise InputError(
                f"The log has {count(rows, 'row')} of weights, so it shows no step. Log them inside the loop."
            )
        if len(widths) > 1 or 0 in widths:
            raise InputError("The rows of the log differ in length. Log every weight in every row.")
        limits.require(rows * max(widths), limits.LOG_NUMBERS, "numbers in the log", "Log fewer steps.")
        for name, values in (("step number", self.at), ("loss value", self.losses)):
            if values and len(values) != rows:
                raise InputError(f"The log has {count(rows, 'row')}, but {count(len(values), name)}.")
        if np.abs(self.weights).max() >= LARGEST:
            raise InputError("The log holds weights too large to square. End it before they overflow.")
        if (np.diff(self.steps) <= 0).any():
            raise InputError("The step numbers of the log must rise. Give one run at a time.")
        limits.require(
            self.steps[-1] - self.steps[0], limits.STEPS, "steps in the log", "Give its first part."
        )
        return self

    @property
    def steps(self) -> tuple[int, ...]:
        return self.at or tuple(range(len(self.weights)))

    @cached_property
    def _digest(self) -> str:
        return key_of(*(getattr(self, name) for name in type(self).model_fields))

    def __repr_args__(self) -> Any:
        """Cache keys are made from this, so it is short and still tells logs apart."""
        return [("digest", self._digest)]

    def shortened(self, rows: int) -> Self:
        """About so many rows: the first half of them as they are, and the others evenly spread."""
        if len(self.weights) <= rows:
            return self
        spread = np.linspace(rows // 2, len(self.weights) - 1, rows - rows // 2).round().astype(int)
        kept = [*range(rows // 2), *spread.tolist()]
        columns = {"weights": self.weights, "at": self.steps, "losses": self.losses}
        return self.replace(**{name: [values[i] for i in kept] for name, values in columns.items() if values})
