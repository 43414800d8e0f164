"""Values written as code or as points, such as x = [1, 2, 3] or (1, 2.5). The text is never run."""

import csv
import io
import re

from gdviz.data.cells import quoted
from gdviz.errors import InputError
from gdviz.text import listing

LONGEST = 2**22  # characters; nobody types or prints more
HEAD = 2000  # characters in which the first bracket opens
NAMING = r"(\w+)[ \t]*(?:=|<-)[ \t]*"
CONSTRUCTOR = r"(?:[\w.]*(?:array|tensor)|c)(?=\()"
ASSIGNMENT = re.compile(rf"^[ \t]*{NAMING}", re.MULTILINE)
OPENING = re.compile(rf"\s*(?:{NAMING})?(?:{CONSTRUCTOR})?[(\[]")
COMMENT = re.compile(r"#.*|^(?:import|from) .*", re.MULTILINE)
# What says how the values are held, as in np.array([1, 2], dtype=float).reshape(-1, 1).
CONTAINER = re.compile(rf"(?<![\w.]){CONSTRUCTOR}|, ?dtype=[\w.]+|\.reshape\([^()]*\)")
# No tab: that parts a spreadsheet's cells, in which (1,234) is a negative number.
PUNCTUATION = re.compile(r"[()\[\], \r\n]*(?:;\s*)?")
INNERMOST = re.compile(r"[(\[]([^()\[\]{}]+)[)\]]")

Column = tuple[str, list[str]]


def as_csv(text: str) -> str | None:
    """The same values as a table, or None if the text holds anything else."""
    if len(text) > LONGEST or not OPENING.match(COMMENT.sub("", text[:HEAD])):
        return None
    first, *assigned = ASSIGNMENT.split(CONTAINER.sub("", COMMENT.sub("", text)).strip())
    values = assigned[1::2] or [first]
    if (assigned and first) or not all(PUNCTUATION.fullmatch(INNERMOST.sub("", each)) for each in values):
        return None
    lists = [[_cells(group) for group in INNERMOST.findall(value)] for value in values]
    if not all(lists):
        return None
    table = io.StringIO()
    csv.writer(table).writerows(_named_rows(assigned[::2], lists) if len(lists) > 1 else lists[0])
    return table.getvalue()


def _cells(group: str) -> list[str]:
    """Where semicolons part the values, commas are decimal marks."""
    separator = next((mark for mark in ";," if mark in group), None)
    return [cell.strip().strip("'\"") for cell in group.strip().removesuffix(",").split(separator)]


def _named_rows(names: list[str], lists: list[list[list[str]]]) -> list[tuple[str, ...]]:
    """A flat list is one column, and a list of rows has a numbered column for each place."""
    columns: list[Column] = []
    for name, rows in zip(names, lists, strict=True):
        if len(set(map(len, rows))) > 1:
            raise InputError(
                f"The rows of {quoted(name)} differ in length. Give each the same number of values."
            )
        own = rows if len(rows) == 1 else list(map(list, zip(*rows, strict=True)))
        columns += [(name if len(own) == 1 else f"{name}{i}", cells) for i, cells in enumerate(own, 1)]
    if len({len(cells) for _, cells in columns}) > 1:
        lengths = listing(f"{quoted(name)} has {len(cells):,}" for name, cells in columns[:6])
        raise InputError(f"The lists differ in length: {lengths}. Mark each gap with None.")
    return list(zip(*((name, *cells) for name, cells in columns), strict=True))
