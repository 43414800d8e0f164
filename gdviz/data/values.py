"""One column of any type as the numbers that a model can use."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from gdviz.data.arrays import Column
from gdviz.data.cells import Cells, as_cells, glimpse, is_gap, quoted
from gdviz.data.dates import are_dates, read_dates
from gdviz.data.numerals import Numerals, are_numbers
from gdviz.errors import InputError

DAY = np.timedelta64(1, "D")


@dataclass(frozen=True, eq=False)
class Values:
    numbers: NDArray[np.float64]  # NaN where there is none
    note: str = ""  # how they were made, unless they were numbers already
    classes: tuple[str, str] | None = None  # what 0 and 1 stand for
    are_dates: bool = False


def values_of(column: Column, name: str) -> Values:
    match column.dtype.kind:
        case "f":
            return Values(column)
        case "b":
            return Values(column.astype(float), classes=("False", "True"))
        case "M":
            return _days_since_first(column, name)
        case "m":
            return Values(column / DAY, f"{quoted(name)} is counted in days.")
    return _from_text(pc.utf8_trim_whitespace(as_cells(column)), name)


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
            return _days_since_first(dates, name)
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


def _days_since_first(dates: Column, name: str) -> Values:
    if np.isnat(dates).all():
        return Values(np.full(len(dates), np.nan))
    first = np.nanmin(dates)
    since = str(first.item()).removesuffix(" 00:00:00")
    return Values((dates - first) / DAY, f"{quoted(name)} is counted in days since {since}.", are_dates=True)


def has_two_values(numbers: NDArray[np.float64]) -> bool:
    low, high = numbers.min(initial=np.inf), numbers.max(initial=-np.inf)
    return bool(low < high and ((numbers == low) | (numbers == high)).all())
