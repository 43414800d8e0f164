"""Carrying a visitor's edits of a table over to another reading of its file."""

from collections import Counter
from typing import Any

from gdviz.data.table import Table


def carried_over(original: Table, edited: Table, reread: Table) -> Table | None:
    """`reread` with the rows that turned `original` into `edited`; None if it has other columns.

    A changed row counts as one removed and one added. Rows are matched by their lines in the file.
    """
    if _layout(reread) != _layout(original) or original.lines is None or reread.lines is None:
        return None
    unmatched, removed = Counter(_rows(edited)), set()
    for line, row in zip(original.lines.tolist(), _rows(original), strict=True):
        if unmatched[row]:
            unmatched[row] -= 1
        else:
            removed.add(line)
    rows = [
        row for line, row in zip(reread.lines.tolist(), _rows(reread), strict=True) if line not in removed
    ]
    rows += unmatched.elements()
    columns = {name: [row[place] for row in rows] for place, name in enumerate(reread.columns)}
    return Table.from_stored(reread.stored() | {"columns": columns})


def _layout(table: Table) -> list[tuple[str, str]]:
    return [(name, column.dtype.kind) for name, column in table.columns.items()]


def _rows(table: Table) -> list[tuple[Any, ...]]:
    return list(zip(*table.stored()["columns"].values(), strict=True))
