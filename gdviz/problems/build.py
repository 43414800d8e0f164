"""The four kinds of problem, built from what a user gives."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from gdviz import limits
from gdviz.data.columns import find_column, select
from gdviz.data.sample import Sample
from gdviz.errors import InputError
from gdviz.frozen import Frozen, Number, Seed, Whole, native, shown
from gdviz.problems.base import Problem
from gdviz.problems.fit import CONVENTIONS, SCALINGS
from gdviz.problems.linear import Linear
from gdviz.problems.logistic import Logistic

Data = pd.DataFrame | Mapping[str, Any]
Columns = str | Sequence[str]
Validation = float | Data | None  # a share of the rows to hold out, or a table of other rows
Codes = Sequence[tuple[str, float]]  # (column, value) pairs that stand for "missing"


class Options(Frozen):
    """The arguments that shape a problem, checked."""

    loss: str = "half_mse"
    scaling: str = "none"
    intercept: Annotated[bool, BeforeValidator(native)] = True
    degree: Whole = Field(1, ge=1, le=limits.WEIGHTS)
    ridge: Number = Field(0, ge=0, lt=1e60)
    model: str = ""
    formula: str = ""
    validation: Number = Field(0, ge=0, lt=1)
    split_seed: Seed = 0
    leave_out: tuple[tuple[Any, Number], ...] = ()

    @field_validator("loss", "scaling")
    @classmethod
    def _known(cls, name: str, info: ValidationInfo) -> str:
        choices = CONVENTIONS if info.field_name == "loss" else SCALINGS
        if name not in choices:
            raise InputError(
                f"There is no {info.field_name} {shown(name)}. Choose from {', '.join(choices)}."
            )
        return name

    @property
    def terms(self) -> dict[str, Any]:
        return {"scaling": self.scaling, "intercept": self.intercept, "degree": self.degree}


def linear(
    data: Data,
    x: Columns,
    y: str,
    *,
    loss: str = "half_mse",
    scaling: str = "none",
    intercept: bool = True,
    degree: int = 1,
    ridge: float = 0.0,
    validation: Validation = None,
    split_seed: int = 0,
    leave_out: Codes = (),
) -> Linear:
    """Least squares. The intercept is the first weight."""
    chosen = Options.of(loss=loss, scaling=scaling, intercept=intercept, degree=degree, ridge=ridge)
    rows = _rows(data, x, y, validation, split_seed, leave_out)
    return Linear(**rows, **chosen.terms, convention=chosen.loss, ridge=chosen.ridge)


def logistic(
    data: Data,
    x: Columns,
    y: str,
    *,
    scaling: str = "none",
    intercept: bool = True,
    degree: int = 1,
    validation: Validation = None,
    split_seed: int = 0,
    leave_out: Codes = (),
) -> Logistic:
    """Mean cross-entropy. `y` has two values; the later in sort order is the positive class."""
    chosen = Options.of(scaling=scaling, intercept=intercept, degree=degree)
    return Logistic(**_rows(data, x, y, validation, split_seed, leave_out, two_valued=True), **chosen.terms)


def curve(
    data: Data,
    x: Columns,
    y: str,
    *,
    model: str,
    loss: str = "half_mse",
    validation: Validation = None,
    split_seed: int = 0,
    leave_out: Codes = (),
) -> Problem:
    """Least squares for a typed model such as `tanh(w0*x) + tanh(w1*x)`."""
    from gdviz.problems.curve import Curve  # SymPy is slow to import

    chosen = Options.of(loss=loss, model=model)
    rows = _rows(data, x, y, validation, split_seed, leave_out)
    return Curve(**rows, model=chosen.model, convention=chosen.loss)


def formula(text: str) -> Problem:
    """A typed loss such as `x1^2 + x1*x2 + 3*x2^2`. Its variables, in alphabetical order, are the weights."""
    from gdviz.problems.formula import Formula  # SymPy is slow to import

    return Formula(Options.of(formula=text).formula)


def _rows(
    data: Data, x: Columns, y: str, validation: Validation, seed: int, codes: Codes, two_valued: bool = False
) -> dict[str, Any]:
    """The training rows, and the held-out ones if there are any."""
    share = 0 if isinstance(validation, pd.DataFrame | Mapping | None) else validation
    chosen = Options.of(validation=share, split_seed=seed, leave_out=codes)
    sample = select(data, x, y, two_valued=two_valued, leave_out=chosen.leave_out)
    if isinstance(validation, pd.DataFrame | Mapping):
        # Read as one table, so that dates and classes are counted alike in both parts.
        select(validation, sample.x_names, sample.y_name)
        parts = [_columns(table, sample) for table in (data, validation)]
        both = pd.concat(parts, ignore_index=True)
        used = [code for code in chosen.leave_out if find_column(data, code[0]) in both]
        sample = select(both, sample.x_names, sample.y_name, two_valued=two_valued, leave_out=used)
        held = sample.positions >= len(parts[0])
    elif chosen.validation:
        rows = len(sample.y)
        places = np.random.RandomState(chosen.split_seed).permutation(rows)
        held = places < max(1, round(chosen.validation * rows))
    else:
        return {"sample": sample}
    if held.all() or not held.any():
        raise InputError("Validation needs at least one row to train on and one to hold out.")
    return {"sample": sample.take(np.flatnonzero(~held)), "held_out": sample.take(np.flatnonzero(held))}


def _columns(table: Data, sample: Sample) -> pd.DataFrame:
    """The sample's columns, as this table has them."""
    columns = {str(label): cells for label, cells in table.items()}
    names = (*sample.x_names, sample.y_name)
    return pd.DataFrame({name: pd.Series(columns[find_column(table, name)]).array for name in names})
