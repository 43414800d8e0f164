"""A file as people save it, read into a table, with notes on how it was read."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from gdviz import limits
from gdviz.data.body import aligned_names, data_rows, lines_named
from gdviz.data.cells import Cells, Mask, Rows, glimpse, is_filled, is_gap, quoted
from gdviz.data.dates import are_dates, read_dates
from gdviz.data.delimited import read_text
from gdviz.data.grid import Grid
from gdviz.data.layout import Head, find_head
from gdviz.data.numerals import Numerals, are_numbers
from gdviz.data.options import SEPARATORS, Ambiguous, ReadOptions
from gdviz.data.table import Table
from gdviz.data.workbook import is_workbook, read_workbook
from gdviz.errors import InputError

__all__ = ["Ambiguous", "ReadOptions", "Reading", "read_bytes", "read_table"]

WORK_IT_OUT = ReadOptions()


@dataclass(frozen=True, eq=False)
class Reading:
    frame: pd.DataFrame  # its columns are float64, datetime64 or text
    options: ReadOptions  # as resolved; None where one does not apply
    sheets: tuple[str, ...]
    notes: tuple[str, ...]
    lines: Rows  # each row's line in the file, from 1
    table: Table


def read_table(source: str | os.PathLike[str] | IO[Any], **options: Any) -> pd.DataFrame:
    """The table in a local file or a file object. The options are those of ReadOptions."""
    settings = ReadOptions.of(**options)
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else str(getattr(source, "name", ""))
    return read_bytes(_content(source, name), Path(name).name, settings).frame


def _content(source: str | os.PathLike[str] | IO[Any], name: str) -> bytes:
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).expanduser().open("rb") as file:
                return file.read(limits.FILE_BYTES + 1)
        content = source.read(limits.FILE_BYTES + 1)
        return content.encode() if isinstance(content, str) else content
    except (OSError, ValueError, AttributeError, RuntimeError) as error:
        why = getattr(error, "strerror", None) or error
        remedy = "Download it first." if "://" in name else "Give the path of a file, or an open file."
        raise InputError(f"Cannot read {name or 'the source'}: {why}. {remedy}") from None


def read_bytes(raw: bytes, name: str, options: ReadOptions = WORK_IT_OUT) -> Reading:
    """The table in a file's content. The content decides the format; `name` is only for messages."""
    what = quoted(name) if name else "The file"
    if len(raw) > limits.FILE_BYTES:
        raise InputError(
            f"{what} is over the limit of {limits.FILE_BYTES >> 20} MB. Keep fewer rows or columns."
        )
    sheet, separator = None, None
    sheets: tuple[str, ...] = ()
    if is_workbook(raw):
        grid, sheet, sheets = read_workbook(raw, options.sheet, options.skip or 0)
        what, notes = f"Sheet {quoted(sheet)}", [f"Read sheet {quoted(sheet)}."]
    else:
        grid, separator = read_text(raw, options.separator, options.skip or 0)
        notes = [f"Columns are separated by {SEPARATORS[separator]}."] * (len(grid.columns) > 1)
    if not len(grid):
        below = f" below line {options.skip}" if options.skip else ""
        raise InputError(f"{what} is empty{below}. Choose one with a table of numbers.")

    head = find_head(grid, options, separator)
    body, skipped = data_rows(grid[head.body :], head, separator, settled=options.skip is not None)
    if not len(body):
        raise InputError(
            f"{what} has no rows of data below line {head.skip + 1}. Add some, or choose another."
        )
    limits.require(len(body), limits.ROWS, "rows", "Use a sample of them.")

    names = aligned_names(body, head, separator, has_quotes=b'"' in raw)
    columns = _Columns(_named(body, names), body.lines, options, separator)
    notes += _head_notes(grid, head, any(names))
    resolved = ReadOptions(
        sheet=sheet,
        separator=separator,
        decimal=options.decimal or _agreed(columns.decimals),
        header=bool(head.names),
        skip=head.skip,
        day_first=_agreed(columns.orders) if options.day_first is None else options.day_first,
    )
    table = Table(name, columns.frame, (*notes, *skipped, *columns.notes), body.lines)
    return Reading(columns.frame, resolved, sheets, table.notes, body.lines, table)


def _head_notes(grid: Grid, head: Head, named: bool) -> Iterator[str]:
    if head.top:
        yield f"Skipped {lines_named(grid.lines[: head.top])}: above the table."
    if named:
        yield f"Line {head.skip + 1} names the columns."
    elif head.names:
        yield f"Skipped line {head.skip + 1}: it does not have one name for each column."
    else:
        yield "No row names the columns."
    if head.body > head.top + 1:
        yield f"Skipped {lines_named(grid.lines[head.top + 1 : head.body])}: units or other labels."


def _agreed(choices: Iterable[Any]) -> Any:
    made = set(choices) - {None}
    return made.pop() if len(made) == 1 else None


def _named(body: Grid, names: list[str]) -> dict[str, Cells]:
    """The columns that have a name or a cell, each under a name of its own."""
    named: dict[str, Cells] = {}
    for written, cells in zip(names, body.columns, strict=False):
        if written or is_filled(cells).any():
            name = base = " ".join(written.split()) or f"column {len(named) + 1}"
            copies = 1
            while name in named or (name != written and name in names):
                copies += 1
                name = f"{base} ({copies})"
            named[name] = cells
    return named


class _Columns:
    """Each column of text as numbers, dates or text, and notes on what that took."""

    def __init__(
        self, cells: dict[str, Cells], lines: Rows, options: ReadOptions, separator: str | None
    ) -> None:
        self.lines, self.options, self.separator = lines, options, separator
        self.notes: list[str] = []
        self.decimals: set[str] = set()
        self.orders: set[bool | None] = set()
        self.numerals = {name: Numerals(column) for name, column in cells.items() if are_numbers(column)}
        self.marks = {mark for numerals in self.numerals.values() for mark in numerals.marks}
        self.frame = pd.DataFrame(
            {name: self._read(name, column) for name, column in cells.items()}, copy=False
        )
        if "," in self.decimals:
            self.notes.insert(0, "A comma is the decimal mark.")

    def _read(self, name: str, cells: Cells) -> Any:
        if name in self.numerals:
            return self._numbers(name, self.numerals[name])
        if not len(glimpse(cells)):
            return np.full(len(cells), np.nan)
        if are_dates(cells) and (dates := self._dates(name, cells)) is not None:
            return dates
        gaps = is_gap(cells)
        return pd.array(pc.if_else(gaps, None, cells) if gaps.any() else cells, dtype="str")

    def _numbers(self, name: str, numerals: Numerals) -> np.ndarray:
        decimal = self.options.decimal or numerals.decimal(self.marks, self.separator)
        if decimal is None:
            raise numerals.question(self._place(name, numerals.two_way[0]))
        numbers = numerals.read(decimal)
        self.decimals |= {decimal} if numerals.written else set()
        for row in numerals.grouped(decimal)[:1]:
            text = quoted(numerals.cells[row].as_py())
            self.notes.append(f"In {quoted(name)}, {text} is read as {numbers[row]:g}.")
        if numerals.unit:
            self.notes.append(f"The unit of {quoted(name)} is {quoted(numerals.unit)}.")
        if len(numerals.percent):
            self.notes.append(f"In {quoted(name)}, percentages are fractions: 50% is 0.5.")
        self._note_unread(name, numerals.cells, np.isnan(numbers), "number")
        return numbers

    def _dates(self, name: str, cells: Cells) -> np.ndarray | None:
        try:
            dates, day_first = read_dates(cells, self.options.day_first, lambda row: self._place(name, row))
        except Ambiguous as question:
            self.notes.append(f"{question} Until then the column is text.")
            return None
        if np.isnat(dates).all():
            return None
        if day_first is not None:
            self.orders.add(day_first)
            self.notes.append(f"In {quoted(name)}, the {'day' if day_first else 'month'} comes first.")
        self._note_unread(name, cells, np.isnat(dates), "date")
        return dates

    def _note_unread(self, name: str, cells: Cells, unread: Mask, kind: str) -> None:
        rows = np.flatnonzero(unread)
        if len(rows := rows[is_filled(cells.take(rows))]):
            found = ", ".join(map(quoted, pc.unique(cells.take(rows))[:3].to_pylist()))
            self.notes.append(f"{quoted(name)} has no {kind} on {lines_named(self.lines[rows])}: {found}.")

    def _place(self, name: str, row: int) -> str:
        return f"Line {self.lines[row]}, column {quoted(name)}"
