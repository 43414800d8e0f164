"""A file's cells as text, before it is known which of them are the table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gdviz import limits
from gdviz.data.cells import BLANKS, Cells, Mask, Rows
from gdviz.text import listing

COLUMNS = 2000
SPARE_LINES = 1000  # for titles, the header and footers, on top of the limit on rows


def require_size(rows: int, columns: int) -> None:
    if rows > limits.ROWS + SPARE_LINES:
        limits.require(rows, limits.ROWS, "rows", "Use a sample of them.")
    require_columns(min(rows, columns))  # the series may yet turn out to lie in rows
    limits.require(rows * columns, limits.CELLS, "cells", "Keep only the rows and columns you need.")


def require_columns(columns: int) -> None:
    limits.require(columns, COLUMNS, "columns", "Keep only those you need, with one row for each case.")


def lines_named(lines: Rows) -> str:
    shown = [str(line) for line in lines[:5]] + ([f"{len(lines) - 5:,} more"] if len(lines) > 5 else [])
    return f"line{'s' * (len(lines) > 1)} {listing(shown)}"


@dataclass(frozen=True, eq=False)
class Grid:
    cells: Cells  # (rows, columns), with "" after the end of a short row
    lines: Rows  # each row's line in the file, from 1
    widths: Rows  # how many cells each row was written with

    @classmethod
    def of(cls, rows: Iterable[tuple[int, Sequence[str]]]) -> "Grid":
        """From numbered rows, without the empty ones, and without blanks around the cells."""
        flat, lines, widths = [], [], []
        for line, row in rows:
            if any(row := [cell.strip(BLANKS) for cell in row]):
                flat += row
                lines.append(line)
                widths.append(len(row))
        width = max(widths, default=1)
        require_size(len(lines), width)
        grid = cls(np.full((len(lines), width), "", object), np.array(lines, int), np.array(widths, int))
        grid.cells[np.arange(width) < grid.widths[:, None]] = np.array(flat, object)
        return grid

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice | Rows | Mask) -> "Grid":
        return Grid(self.cells[rows], self.lines[rows], self.widths[rows])

    def filled(self) -> Rows:
        """How many cells of each row are not empty."""
        return (self.cells != "").sum(axis=1)
