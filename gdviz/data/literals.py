"""Values written as code or as points, such as x = [1, 2, 3] or (1, 2.5). The text is never run."""

import csv
import io
import re
from collections.abc import Sequence

from gdviz.data.cells import quoted
from gdviz.errors import InputError
from gdviz.text import listing

LONGEST = 2**22  # characters; nobody types or prints more
HEAD = 2000  # characters in which the first list of numbers begins
COMMENT = re.compile(r"#.*")
# What says how the values are held, as in np.array([1, 2], dtype=float).reshape(-1, 1).
CONTAINER = re.compile(r"(?<![\w.])(?:[\w.]*(?:array|tensor)|c)(?=\()|, ?dtype=[\w.]+|\.reshape\([^()]*\)")
OPENING = re.compile(r"[(\[]\s*[-−+]?\.?\d[^()\[\]\s,;]*[\s,;]+[-−+]?\.?\d|\[\s*\[")
INNERMOST = re.compile(r"[(\[]([^()\[\]{}]+)[)\]]")
# No tab: that parts a spreadsheet's cells, in which (1,234) is a negative number.
PUNCTUATION = r"[()\[\]{}, \r\n]"
ASSIGNMENT = re.compile(
    rf"""\b(\w++)['"]?[ \t]*(?:=|<-|:)[ \t]*(?=[(\[{{])((?:{INNERMOST.pattern}|{PUNCTUATION})++)"""
)
BETWEEN_POINTS = re.compile(rf"(?:{PUNCTUATION}|\.|and|[A-Z]\d?)*+")  # as in A(1, 2) and B(3, 4).
TABLE_ROW = re.compile(r"^(?!.*=)(?:.*[,;\t|])?[ \"$€£]*[-−+]?\.?\d", re.MULTILINE)

Rows = Sequence[Sequence[str]]


def as_csv(text: str) -> str | None:
    """The same values as a table, or None if the text is not made of lists or points."""
    if len(text) > LONGEST or not OPENING.search(text[:HEAD]) or text.count("{") > 1:
        return None
    code = CONTAINER.sub("", COMMENT.sub("", text))
    rows = _rows(code) if BETWEEN_POINTS.fullmatch(INNERMOST.sub("", code)) else _assigned_rows(code)
    if len(rows) < 2:
        return None
    table = io.StringIO()
    csv.writer(table).writerows(rows)
    return table.getvalue()


def _rows(value: str) -> Rows:
    """The cells in each innermost pair of brackets. Where semicolons part them, commas are decimal marks."""
    rows = []
    for group in INNERMOST.findall(value):
        separator = next((mark for mark in ";," if mark in group), None)
        rows.append([cell.strip().strip("'\"") for cell in group.strip().removesuffix(",").split(separator)])
    return rows


def _assigned_rows(code: str) -> Rows:
    """From the lists that are given names. Other statements are passed over, but rows of a table are not."""
    if TABLE_ROW.search(INNERMOST.sub("", ASSIGNMENT.sub("", code))):
        return []
    named = [(name, _rows(value)) for name, value, _ in ASSIGNMENT.findall(code)]
    lists = {name: rows for name, rows in named if sum(map(len, rows)) > 1}
    every_row = [row for rows in lists.values() for row in rows]
    are_points = len(every_row) == len(lists) > 2 and all(len(row) == 2 for row in every_row)
    return every_row if are_points or len(lists) < 2 else _side_by_side(lists)


def _side_by_side(lists: dict[str, Rows]) -> Rows:
    """A flat list is one column, and a list of rows has a numbered column for each place."""
    columns: list[tuple[str, Sequence[str]]] = []
    for name, rows in lists.items():
        if len(set(map(len, rows))) > 1:
            raise InputError(f"The rows of {quoted(name)} differ in length. Give each as many values.")
        own = rows if len(rows) == 1 else list(zip(*rows, strict=True))
        columns += [(name if len(own) == 1 else f"{name}{i}", cells) for i, cells in enumerate(own, 1)]
    if len({len(cells) for _, cells in columns}) > 1:
        lengths = listing(f"{quoted(name)} has {len(cells):,}" for name, cells in columns[:6])
        remedy = "Keep only the lists of data, and mark each gap with None."
        raise InputError(f"The lists differ in length: {lengths}. {remedy}")
    return list(zip(*((name, *cells) for name, cells in columns), strict=True))
