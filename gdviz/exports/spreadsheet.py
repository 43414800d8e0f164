"""CSV in which no spreadsheet finds a formula."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

# Quotes do not help: a spreadsheet that splits at semicolons sees none at the start of its cell.
CELL_BREAKS = re.compile(r"[;\x00-\x1f\x85\u2028\u2029]")


def as_csv(rows: Iterable[Iterable[Any]]) -> str:
    """Numbers are written exactly, and None as an empty cell."""
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return table.getvalue()


def _as_text(cell: str) -> str:
    cell = CELL_BREAKS.sub(" ", cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
