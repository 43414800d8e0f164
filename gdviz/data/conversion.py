"""Each column of a file's text as numbers, dates or text, with notes on what that took."""

from collections.abc import Callable
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from gdviz import progress
from gdviz.data.arrays import Column
from gdviz.data.bulk import USUAL_GAPS, Middle, NotClean
from gdviz.data.cells import Cells, Mask, cleaned, is_formula, is_word, mostly, quoted, some_filled
from gdviz.data.dates import has_short_year, is_date, read_dates
from gdviz.data.durations import is_duration
from gdviz.data.grid import Grid, lines_named
from gdviz.data.numerals import Numerals, is_number
from gdviz.data.options import Ambiguous, Notice, ReadOptions
from gdviz.data.summaries import summary_rows
from gdviz.data.values import SAVE_AGAIN

T = TypeVar("T")


class Conversion:
    def __init__(
        self, body: Grid, places: dict[str, int], options: ReadOptions, middle: Middle | None
    ) -> None:
        self.lines, self.options = body.lines, options
        parsed = 0.05 if middle else 0.7  # the share of the work that is done once the numbers are parsed
        self.notes: list[str | Notice] = []
        self.unread: dict[str, dict[int, str]] = {}  # the cells that are no number or date, by line
        self.decimals: set[str] = set()
        self.orders: set[bool] = set()
        self.columns: dict[str, Column] = {name: body.cells[:, place] for name, place in places.items()}
        numeric = [name for name, cells in self.columns.items() if _are_numbers(cells)]
        with progress.within(0, parsed):
            numerals = _each(numeric, lambda name: Numerals(self.columns[name]))
        marks = {mark for column in numerals.values() for mark in column.marks}
        self.columns |= {name: self._numbers(name, column, marks) for name, column in numerals.items()}
        if "," in self.decimals:
            self.notes.insert(0, "A comma is the decimal mark.")
        if middle:
            with progress.within(parsed, 0.7):
                self._insert(middle, places, int(body.widths.max()))
        others = [name for name in places if name not in numerals]
        with progress.within(0.7, 1):
            self.columns |= _each(others, self._dates_or_text)
        if not options.keep_totals:
            self._skip_summaries()
        self.notes += [self._unread_notice(name, cells) for name, cells in self.unread.items() if cells]

    def found(self) -> dict[str, Any]:
        """The options that were given, or that all columns agree on."""
        found: dict[str, set[Any]] = {"decimal": self.decimals, "day_first": self.orders}
        return {
            name: min(made)
            for name, made in found.items()
            if len(made) == 1 and getattr(self.options, name) is None
        }

    def _insert(self, middle: Middle, places: dict[str, int], width: int) -> None:
        """Put the blocks that pandas has read among the other rows."""
        texts = {places[name] for name, column in self.columns.items() if column.dtype == object}
        customary = "," if self.options.separator == ";" else "."
        decimal = max(self.decimals or {self.options.decimal or customary})
        if len(self.decimals) > 1 or not middle.is_among(self.lines):
            raise NotClean
        blocks = middle.clean_blocks(width, set(range(width)) - texts, decimal)
        for place in set(range(width)) - set(places.values()):  # it has neither a name nor a cell so far
            if not all(np.isnan(block.column(place, False)).all() for block in blocks):
                raise NotClean
        rows = self.lines.searchsorted([block.lines[0] for block in blocks])

        def joined(own: Column, inserted: list[Column]) -> Column:
            first, *others = np.split(own, rows)
            return np.concatenate([first, *chain(*zip(inserted, others, strict=True))])

        for name, place in places.items():
            inserted = [block.column(place, place in texts) for block in blocks]
            self.columns[name] = joined(self.columns[name], inserted)
        self.lines = joined(self.lines, [block.lines for block in blocks])

    def _numbers(self, name: str, numerals: Numerals, marks: set[str]) -> Column:
        decimal = self.options.decimal or numerals.decimal(marks, self.options.separator)
        if decimal is None:
            raise numerals.question(self._place(name, numerals.two_way[0]))
        numbers = numerals.read(decimal)
        if numerals.marks or len(numerals.two_way):
            self.decimals.add(decimal)
        for row in numerals.two_way[abs(numbers[numerals.two_way]) >= 1000][:1]:
            self.notes.append(
                f"In {quoted(name)}, {quoted(numerals.cells[row])} is read as {numbers[row]:g}."
            )
        if numerals.unit:
            self.notes.append(f"The unit of {quoted(name)} is {quoted(numerals.unit)}.")
        if numerals.percent.any():
            self.notes.append(f"In {quoted(name)}, percentages are fractions: 50% is 0.5.")
        self._note_unread(name, numerals.cells, np.isnan(numbers))
        return numbers

    def _dates_or_text(self, name: str) -> Column:
        cells = self.columns[name]
        if not mostly(is_date, some_filled(cells)):
            return cleaned(cells)
        try:
            dates, day_first = read_dates(cells, self.options.day_first, lambda row: self._place(name, row))
        except Ambiguous as question:
            self.notes.append(f"{question} Until then the column is text.")
            return cleaned(cells)
        if np.isnat(dates).all():
            return cleaned(cells)
        if day_first is not None:
            self.orders.add(day_first)
            self.notes.append(f"In {quoted(name)}, the {'day' if day_first else 'month'} comes first.")
        if any(map(has_short_year, some_filled(cells))):
            first, last = (str(day.astype("datetime64[Y]")) for day in (np.nanmin(dates), np.nanmax(dates)))
            years = first if first == last else f"{first} to {last}"
            self.notes.append(
                Notice(f"In {quoted(name)}, years of two digits are read as {years}.", urgent=False)
            )
        self._note_unread(name, cells, np.isnat(dates))
        return dates

    def _note_unread(self, name: str, cells: Cells, unread: Mask) -> None:
        found = zip(self.lines[unread].tolist(), cells[unread], strict=True)
        self.unread[name] = {line: cell for line, cell in found if cell not in USUAL_GAPS}

    def _unread_notice(self, name: str, cells: dict[int, str]) -> Notice:
        kind = "date" if self.columns[name].dtype.kind == "M" else "number"
        found = ", ".join(map(quoted, list(dict.fromkeys(cells.values()))[:3]))
        text = f"{quoted(name)} has no {kind} on {lines_named(np.array(list(cells)))}: {found}."
        if any(map(is_formula, cells.values())):
            return Notice(f"{text} A formula was saved without its value. {SAVE_AGAIN}")
        return Notice(text, urgent=False)

    def _skip_summaries(self) -> None:
        numbers, texts = (
            [each for each in self.columns.values() if each.dtype.kind == kind] for kind in "fO"
        )
        first = self.unread.get(next(iter(self.columns)), {})
        words = {int(self.lines.searchsorted(line)): cell for line, cell in first.items() if is_word(cell)}
        rows, doubtful = summary_rows(numbers, texts, words, self.lines)
        doubtful = doubtful[~np.isin(doubtful, list(words))]  # with a word for a number, it is a gap anyway
        if len(doubtful):
            text = (
                f"Kept {lines_named(self.lines[doubtful])} as data: it may be a summary, but equals no total "
                "or other usual statistic of the rows above. If it is one, delete it."
            )
            self.notes.append(Notice(text))
        if not len(rows):
            return
        lines = self.lines[rows]
        what = (
            "it equals a total or another statistic"
            if len(rows) == 1
            else "they equal totals or other statistics"
        )
        keep = f"Keep {'it' if len(rows) == 1 else 'them'} as data", {"keep_totals": True}
        self.notes.insert(0, Notice(f"Skipped {lines_named(lines)}: {what} of the other rows.", (keep,)))
        self.columns = {name: np.delete(column, rows) for name, column in self.columns.items()}
        self.lines = np.delete(self.lines, rows)
        for cells in self.unread.values():
            for line in lines.tolist():
                cells.pop(line, None)

    def _place(self, name: str, row: int) -> str:
        return f"Line {self.lines[row]}, column {quoted(name)}"


def _each(names: list[str], convert: Callable[[str], T]) -> dict[str, T]:
    """Each column takes an equal share of the progress."""
    converted = {}
    for place, name in enumerate(names):
        with progress.within(place / len(names), (place + 1) / len(names)):
            converted[name] = convert(name)
    return converted


def _are_numbers(cells: Cells) -> bool:
    """An empty column counts as one of numbers."""
    some = some_filled(cells)
    return not len(some) or (mostly(is_number, some) and not mostly(is_duration, some))
