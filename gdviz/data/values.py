"""One column of any type as the numbers that a model can use."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.api import types

from gdviz.data.cells import Cells, as_cells, glimpse, is_gap, quoted
from gdviz.data.dates import are_dates, read_dates
from gdviz.data.numerals import Numerals, are_numbers
from gdviz.errors import InputError


@dataclass(frozen=True, eq=False)
class Values:
    numbers: NDArray[np.float64]  # NaN where there is none
    note: str = ""  # how they were made, unless they were numbers already
    classes: tuple[str, str] | None = None  # what 0 and 1 stand for
    are_dates: bool = False


def values_of(column: pd.Series, name: str) -> Values:
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype == object:
        column = column.astype(object)
        if types.infer_dtype(column) in ("floating", "integer", "mixed-integer-float", "decimal", "empty"):
            return Values(np.array(column.astype("str").fillna("nan"), dtype=float))
        if types.infer_dtype(column) == "boolean":
            column = column.astype("boolean")
    if types.is_complex_dtype(column):
        raise InputError(f"Column {quoted(name)} holds complex numbers. Choose a column of real numbers.")
    if types.is_numeric_dtype(column):
        classes = ("False", "True") if types.is_bool_dtype(column) else None
        return Values(column.to_numpy(float, na_value=np.nan), classes=classes)
    if column.dtype.kind == "M":
        return _days_since_first(column, name)
    if column.dtype.kind == "m":
        return Values(_in_days(column), f"{quoted(name)} is counted in days.")
    return _from_text(pc.utf8_trim_whitespace(as_cells(column.astype("str").fillna(""))), name)


def _from_text(cells: Cells, name: str) -> Values:
    def place(row: int) -> str:
        return f"Column {quoted(name)}, row {row + 1}"

    some = glimpse(cells)
    if not len(some):
        return Values(np.full(len(cells), np.nan))
    if are_numbers(some):
        numerals = Numerals(cells)
        if decimal := numerals.decimal(set(), None):
            return Values(numerals.read(decimal))
        text = quoted(cells[numerals.two_way[0]].as_py())
        raise InputError(f"{place(numerals.two_way[0])}: {text} has two readings. Give numbers, not text.")
    if are_dates(some):
        dates, _ = read_dates(cells, None, place)
        if not np.isnat(dates).all():
            return _days_since_first(pd.Series(dates), name)
    if len(pc.unique(pc.utf8_lower(some))) <= 2 and (classes := _two_classes(cells, name)):
        return classes
    raise InputError(
        f"Column {quoted(name)} holds text, such as {quoted(some[0].as_py())}. "
        "Choose a column of numbers or dates, or one with exactly two values."
    )


def _two_classes(cells: Cells, name: str) -> Values | None:
    folded = pc.utf8_lower(cells)
    words = pc.unique(folded)
    words = sorted(words.filter(~is_gap(words)).to_pylist())
    if len(words) == 3 and "none" in words:
        words.remove("none")
    if len(words) != 2:
        return None
    no, yes = (cells[pc.index(folded, word).as_py()].as_py() for word in words)
    numbers = np.asarray(pc.index_in(folded, as_cells(words)).cast("float64"))
    return Values(numbers, f"In {quoted(name)}, {quoted(no)} counts as 0 and {quoted(yes)} as 1.", (no, yes))


def _days_since_first(dates: pd.Series, name: str) -> Values:
    if dates.isna().all():
        return Values(np.full(len(dates), np.nan))
    first = pd.Timestamp(dates.min())
    since = str(first).removesuffix(" 00:00:00")
    return Values(
        _in_days(dates - first), f"{quoted(name)} is counted in days since {since}.", are_dates=True
    )


def _in_days(durations: pd.Series) -> NDArray[np.float64]:
    return durations.dt.total_seconds().to_numpy(float, na_value=np.nan) / 86_400


def has_two_values(numbers: NDArray[np.float64]) -> bool:
    low, high = numbers.min(initial=np.inf), numbers.max(initial=-np.inf)
    return bool(low < high and ((numbers == low) | (numbers == high)).all())
