"""The four kinds of problem, built from what a user gives."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gdviz import limits
from gdviz.data.columns import find_column, select
from gdviz.data.sample import Sample
from gdviz.errors import InputError
from gdviz.problems.base import Problem
from gdviz.problems.fit import CONVENTIONS, SCALINGS
from gdviz.problems.linear import Linear
from gdviz.problems.logistic import Logistic

Data = pd.DataFrame | Mapping[str, Any]
Columns = str | Sequence[str]
Validation = float | Data | None  # a share of the rows to hold out, or a table of other rows
Codes = Sequence[tuple[str, float]]  # (column, value) pairs that stand for "missing"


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
    if not (isinstance(ridge, int | float | np.number) and 0 <= ridge < 1e60):
        raise InputError(f"ridge is {ridge!r}. Give a number that is 0 or more.")
    return Linear(
        **_rows(data, x, y, validation, split_seed, leave_out=leave_out),
        **_terms(scaling, intercept, degree),
        convention=_one_of("loss", loss, CONVENTIONS),
        ridge=float(ridge),
    )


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
    rows = _rows(data, x, y, validation, split_seed, leave_out=leave_out, two_valued=True)
    return Logistic(**rows, **_terms(scaling, intercept, degree))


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

    rows = _rows(data, x, y, validation, split_seed, leave_out=leave_out)
    return Curve(**rows, model=model, convention=_one_of("loss", loss, CONVENTIONS))


def formula(text: str) -> Problem:
    """A typed loss such as `x1^2 + x1*x2 + 3*x2^2`. Its variables, in alphabetical order, are the weights."""
    from gdviz.problems.formula import Formula  # SymPy is slow to import

    return Formula(text)


def _one_of(name: str, value: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"There is no {name} called {value!r}. Choose from {', '.join(choices)}.")
    return value


def _terms(scaling: str, intercept: bool, degree: int) -> dict[str, Any]:
    if not (isinstance(degree, int | np.integer) and 1 <= degree <= limits.WEIGHTS):
        raise InputError(f"degree is {degree!r}. Give a whole number from 1 to {limits.WEIGHTS - 1}.")
    return {
        "scaling": _one_of("scaling", scaling, SCALINGS),
        "intercept": bool(intercept),
        "degree": int(degree),
    }


def _rows(data: Data, x: Columns, y: str, validation: Validation, seed: int, **how: Any) -> dict[str, Sample]:
    """The training rows, and the held-out ones if there are any."""
    sample = select(data, x, y, **how)
    if isinstance(validation, pd.DataFrame | Mapping):
        # Read as one table, so that dates and classes are counted alike in both parts.
        parts = [_columns(table, sample) for table in (data, validation)]
        both = select(pd.concat(parts, ignore_index=True), sample.x_names, sample.y_name, **how)
        sample, held = both, both.positions >= len(parts[0])
    elif validation:
        if not (isinstance(validation, float) and 0 < validation < 1):
            raise InputError(
                f"validation is {validation!r}. Give a share between 0 and 1, or a table of rows."
            )
        if not (isinstance(seed, int | np.integer) and 0 <= seed < 2**32):
            raise InputError(f"split_seed is {seed!r}. Give a whole number that is 0 or more.")
        rows = len(sample.y)
        held = np.random.RandomState(seed).permutation(rows) < max(1, round(validation * rows))
    else:
        return {"sample": sample}
    if held.all() or not held.any():
        raise InputError("Validation needs at least one row to train on and one to hold out.")
    return {"sample": sample.take(np.flatnonzero(~held)), "held_out": sample.take(np.flatnonzero(held))}


def _columns(table: Data, sample: Sample) -> pd.DataFrame:
    frame, names = (
        pd.DataFrame({name: pd.Series(cells) for name, cells in table.items()}),
        (*sample.x_names, sample.y_name),
    )
    return pd.DataFrame({name: frame[find_column(frame, name)] for name in names})
