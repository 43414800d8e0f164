"""One column of any type as the numbers that a model can use."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gdviz.data.arrays import Column
from gdviz.data.cells import Cells, cleaned, mostly, quoted, some_filled
from gdviz.data.dates import is_date, read_dates
from gdviz.data.numerals import Numerals, is_number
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
    return _from_text(cleaned(column), name)


def _from_text(cells: Cells, name: str) -> Values:
    def place(row: int) -> str:
        return f"Column {quoted(name)}, row {row + 1}"

    some = some_filled(cells)
    if not len(some):
        return Values(np.full(len(cells), np.nan))
    if mostly(is_number, some):
        numerals = Numerals(cells)
        if decimal := numerals.decimal(set(), None):
            return Values(numerals.read(decimal))
        row = numerals.two_way[0]
        raise InputError(f"{place(row)}: {quoted(cells[row])} has two readings. Give numbers, not text.")
    if mostly(is_date, some):
        dates, _ = read_dates(cells, None, place)
        if not np.isnat(dates).all():
            return _days_since_first(dates, name)
    spellings = {cell.lower(): cell for cell in reversed(dict.fromkeys(cells)) if cell}  # the first of each
    if len(spellings) == 3:
        spellings.pop("none", None)
    if len(spellings) != 2 and not set(spellings) <= {"true", "false"}:
        raise InputError(
            f"Column {quoted(name)} holds text, such as {quoted(some[0])}. "
            "Choose a column of numbers or dates, or one with exactly two values."
        )
    words = sorted(spellings) if len(spellings) == 2 else ["false", "true"]
    no, yes = (spellings.get(word, word) for word in words)
    codes = {cell: words.index(cell.lower()) if cell.lower() in words else np.nan for cell in set(cells)}
    note = f"In {quoted(name)}, {quoted(no)} counts as 0 and {quoted(yes)} as 1."
    return Values(np.fromiter(map(codes.get, cells), float), note, (no, yes))


def _days_since_first(dates: Column, name: str) -> Values:
    if np.isnat(dates).all():
        return Values(np.full(len(dates), np.nan))
    first = np.nanmin(dates)
    since = str(first.item()).removesuffix(" 00:00:00")
    return Values((dates - first) / DAY, f"{quoted(name)} is counted in days since {since}.", are_dates=True)


def has_two_values(numbers: NDArray[np.float64]) -> bool:
    low, high = numbers.min(initial=np.inf), numbers.max(initial=-np.inf)
    return bool(low < high and ((numbers == low) | (numbers == high)).all())
