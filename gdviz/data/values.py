"""One column of any type as the numbers that a model can use."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gdviz.data.arrays import Column, as_column
from gdviz.data.cells import Cells, Rows, cleaned, is_formula, mostly, quoted, some_filled
from gdviz.data.dates import is_date, read_dates
from gdviz.data.durations import SECONDS, is_duration, read_durations
from gdviz.data.numerals import Numerals, is_number
from gdviz.errors import InputError
from gdviz.text import count, listing

DAY = np.timedelta64(1, "D")
MOST_CLASSES = 20  # a text column with more values holds names, not categories
SAVE_AGAIN = "Open the workbook in a spreadsheet program, and save it again."

Numbers = NDArray[np.float64]


class UnsavedFormulas(InputError):
    """A column of formulas that no spreadsheet program has worked out yet."""


@dataclass(frozen=True)
class Variable:
    """A column's name, and what its numbers stand for."""

    name: str
    classes: tuple[str, ...] = ()  # the words that 0, 1, … stand for
    origin: np.datetime64 | None = None  # the date from which days are counted
    unit: str | None = None  # of durations

    @property
    def is_plain(self) -> bool:
        return self == Variable(self.name)

    @property
    def note(self) -> str:
        """How its cells became numbers, unless they were numbers already."""
        name = quoted(self.name)
        if self.origin is not None:
            return f"{name} is counted in days since {self.text(0)}."
        if self.unit is not None:
            return f"{name} is counted in {self.unit or 'the unit of its first part: 4:30 is 4.5'}."
        if len(self.classes) == 2 and self.classes != ("False", "True"):
            return f"In {name}, {quoted(self.classes[0])} counts as 0 and {quoted(self.classes[1])} as 1."
        return ""

    def indicator(self, code: int) -> str:
        """The name of the 0/1 column for one of its classes."""
        return f"{self.name} = {self.classes[code]}"

    def number(self, typed: str | float) -> float:
        """The number for one typed cell: a number, or a date, duration or word like the column's own."""
        value = self.numbers(as_column([typed], self.name))[0]
        if not np.isfinite(value):
            raise self._refusal(typed)
        return float(value)

    def text(self, value: float) -> str:
        """A number as the column would write it. `number` reads it back."""
        if value in range(len(self.classes)):
            return self.classes[int(value)]
        if self.origin is not None and abs(value) < 1e5:
            moment = self.origin + np.timedelta64(round(value * 86_400_000), "ms")
            return str(moment.item()).removesuffix(" 00:00:00")
        return f"{value:.15g}"

    def numbers(self, column: Column) -> Numbers:
        """Further cells of this column, counted as its own are. A number always stands for itself."""
        if self.classes and column.dtype == object:
            words = {str(code): code for code in range(len(self.classes))}
            words |= {word.lower(): code for code, word in enumerate(self.classes)}
            cells = cleaned(column)
            if unknown := [cell for cell in cells if cell and cell.lower() not in words]:
                raise self._refusal(unknown[0])
            return np.array([words.get(cell.lower(), np.nan) for cell in cells], float)
        try:
            other, numbers = values_of(column, self.name)
        except TextColumn:
            raise self._refusal(some_filled(column)[0]) from None
        if other.origin is not None and self.origin is not None:
            return numbers + (other.origin - self.origin) / DAY
        if other.unit is not None and self.unit is not None:
            return numbers * (SECONDS[other.unit] / SECONDS[self.unit] if other.unit and self.unit else 1)
        wrong = np.isfinite(numbers) & (not other.is_plain and column.dtype != bool)
        if self.classes:
            wrong |= np.isfinite(numbers) & ~np.isin(numbers, range(len(self.classes)))
        if wrong.any():
            raise self._refusal(column[wrong][0])
        return numbers

    def _refusal(self, cell: object) -> InputError:
        held = "numbers" if self.unit is None else "durations such as 1:30:00"
        if self.classes:
            held = listing(map(quoted, self.classes))
        elif self.origin is not None:
            held = f"dates such as {self.text(0)}"
        return InputError(f"Column {quoted(self.name)} holds {held}, and {quoted(cell)} is not one of those.")


class TextColumn(InputError):
    """A column of words that are neither numbers nor a few categories."""


def values_of(column: Column, name: str) -> tuple[Variable, Numbers]:
    """What a column holds, and its numbers, with NaN where there is none."""
    match column.dtype.kind:
        case "f":
            return Variable(name), column
        case "b":
            return Variable(name, ("False", "True")), column.astype(float)
        case "m":
            return Variable(name, unit="days"), column / DAY
        case "M" if np.isnat(column).all():
            return Variable(name), np.full(len(column), np.nan)
        case "M":
            return Variable(name, origin=np.nanmin(column)), (column - np.nanmin(column)) / DAY
    return _from_text(column, name)


def _from_text(cells: Cells, name: str) -> tuple[Variable, Numbers]:
    def place(row: int) -> str:
        return f"Column {quoted(name)}, row {row + 1}"

    some = cleaned(some_filled(cells))
    if not any(some):
        return Variable(name), np.full(len(cells), np.nan)
    if mostly(is_duration, some):
        amounts, unit = read_durations(cleaned(cells))
        return Variable(name, unit=unit), amounts
    if mostly(is_number, some):
        numerals = Numerals(cleaned(cells))
        if decimal := numerals.decimal(set(), None):
            return Variable(name), numerals.read(decimal)
        row = numerals.two_way[0]
        raise InputError(f"{place(row)}: {quoted(cells[row])} has two readings. Give numbers, not text.")
    if mostly(is_date, some) and not np.isnat(dates := read_dates(cleaned(cells), None, place)[0]).all():
        return values_of(dates, name)
    if mostly(is_formula, some):
        raise UnsavedFormulas(
            f"Column {quoted(name)} holds formulas, such as {quoted(some[0])}, without their values. "
            f"{SAVE_AGAIN}"
        )
    cells = cleaned(cells) if _classes(some) else some  # a few cells may show that there are too many
    classes = _classes(cells)
    if len(classes) < 2:
        raise TextColumn(
            f"Column {quoted(name)} holds text, such as {quoted(some[0])}. "
            f"Choose a column of numbers or dates, or one with 2 to {MOST_CLASSES} values."
        )
    codes = {word.lower(): code for code, word in enumerate(classes)}
    numbers = {cell: codes.get(cell.lower(), np.nan) for cell in set(cells)}
    return Variable(name, classes), np.fromiter(map(numbers.get, cells), float)


def _classes(cells: Cells) -> tuple[str, ...]:
    """The first spelling of each word, in sort order. None at all if there are too many."""
    spellings = {cell.lower(): cell for cell in reversed(dict.fromkeys(cells)) if cell}
    if len(spellings) == 3:
        spellings.pop("none", None)  # beside two other words, it is a gap
    if set(spellings) <= {"false", "true"}:
        spellings = {"false": "False", "true": "True"} | spellings
    return tuple(spellings[word] for word in sorted(spellings)) if len(spellings) <= MOST_CLASSES else ()


def has_two_values(numbers: Numbers) -> bool:
    low, high = numbers.min(initial=np.inf), numbers.max(initial=-np.inf)
    return bool(low < high and ((numbers == low) | (numbers == high)).all())


def tally(variable: Variable, numbers: Numbers, lines: Rows | None) -> str:
    """A column's values with their counts, and where a lone one stands, since it is often a slip."""
    uses = Counter(numbers[np.isfinite(numbers)].tolist()).most_common()
    if len(uses) > MOST_CLASSES:
        return count(len(uses), "value")
    parts = []
    for value, times in uses[:6]:
        row = int(np.argmax(numbers == value))
        place = f"row {row + 1}" if lines is None or row >= len(lines) else f"line {lines[row]}"
        parts.append(
            f"{quoted(variable.text(value))} ({f'only in {place}' if times == 1 else count(times, 'row')})"
        )
    return f"{count(len(uses), 'value')}: {listing(parts + ['others'] * (len(uses) > 6))}"
