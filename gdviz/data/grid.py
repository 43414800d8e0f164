"""A file's cells as text, before it is known which of them are the table."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gdviz import limits
from gdviz.data.cells import Cells, Mask, Rows, as_cells, codes, is_filled

COLUMNS = 2000
SPARE_LINES = 1000  # for titles, the header and footers, on top of the limit on rows


def require_size(rows: int, columns: int) -> None:
    if rows > limits.ROWS + SPARE_LINES:
        limits.require(rows, limits.ROWS, "rows", "Use a sample of them.")
    limits.require(columns, COLUMNS, "columns", "Keep only those you need, with one row for each case.")
    limits.require(rows * columns, limits.CELLS, "cells", "Keep only the rows and columns you need.")


def transposed(rows: Sequence[Sequence[str]]) -> list[Cells]:
    require_size(len(rows), max(map(len, rows), default=0))
    return [as_cells(column) for column in zip_longest(*rows, fillvalue="")]


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[Cells]
    lines: Rows  # each row's line in the file, from 1
    widths: Rows  # how many cells each row was written with

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice | Rows | Mask) -> "Grid":
        if isinstance(rows, slice):
            return Grid([column[rows] for column in self.columns], self.lines[rows], self.widths[rows])
        if rows.dtype == bool and rows.all():
            return self
        places = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Grid([column.take(places) for column in self.columns], self.lines[rows], self.widths[rows])

    def row(self, index: int) -> list[str]:
        return [column[int(index)].as_py() for column in self.columns]

    def flat(self) -> Cells:
        """All cells, column after column."""
        return pa.concat_arrays(self.columns)

    def filled(self) -> Rows:
        """How many cells of each row are not empty."""
        return is_filled(self.flat()).reshape(len(self.columns), len(self)).sum(axis=0)

    def tidied(self) -> "Grid":
        """Without empty rows, and without blanks around the cells."""
        columns = [_trimmed(column) for column in self.columns]
        filled = np.zeros(len(self), bool)
        for column in columns:
            if not filled.all():
                filled |= is_filled(column)
        return Grid(columns, self.lines, self.widths)[filled]


def _trimmed(cells: Cells) -> Cells:
    visible_ascii = codes(cells).view(np.int8).min(initial=127) > ord(" ")
    return cells if visible_ascii else pc.utf8_trim(cells, " \t\r\n\xa0\u202f\u3000\u200b\ufeff\x1a\x0c")
