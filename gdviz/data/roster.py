"""A class list. IDs stay text, so that 00123 keeps its zeros."""

import re
from collections import Counter

from gdviz import limits
from gdviz.data.cells import quoted
from gdviz.data.delimited import TextFile
from gdviz.data.names import find_column
from gdviz.data.options import ReadOptions
from gdviz.data.workbook import is_workbook, read_workbook
from gdviz.errors import InputError

# The headings that mark the column of IDs, the likeliest first.
ID_HEADINGS = ("(student|user)? ?(id|number|no)", "user ?name|login", "e ?mail( address)?", "student", "name")


def read_roster(raw: bytes, column: str | None = None, encoding: str | None = None) -> list[str]:
    """The students' IDs, from a workbook, a CSV file or a list with one on each line.

    They are in the column called `column`, or else under a heading such as ID, or else in the first column.
    """
    limits.require(len(raw), limits.ROSTER_BYTES, "bytes in the roster", "Keep only the column of IDs.")
    rows = _rows(raw, encoding)
    if not rows:
        raise InputError("The roster is empty. Give a file with a student's ID on each line.")
    headings = rows[0][1]
    place = headings.index(find_column(dict.fromkeys(headings), column)) if column else _id_column(headings)
    students = rows if place is None else rows[1:]
    limits.require(len(students), limits.STUDENTS, "students", "Split the roster.")
    for line, cells in students:
        if not cells[place or 0]:
            raise InputError(f"Line {line} of the roster has no ID. Add one, or remove the line.")
    ids = [cells[place or 0] for _, cells in students]
    if not ids:
        raise InputError("The roster has a heading, but no students.")
    [(commonest, times)] = Counter(ids).most_common(1)
    if times > 1:
        raise InputError(
            f"{quoted(commonest)} is in the roster {times} times. Choose a column of unique IDs."
        )
    return ids


def _rows(raw: bytes, encoding: str | None) -> list[tuple[int, list[str]]]:
    if is_workbook(raw):
        grid = read_workbook(raw, None, 0)[0]
    else:
        # Names hold spaces, so a space is never the separator.
        first_line = raw.lstrip().partition(b"\n")[0]
        separator = max(",;\t", key=lambda mark: first_line.count(mark.encode()))
        grid = TextFile(raw, ReadOptions.of(separator=separator, encoding=encoding)).grid()
    return list(zip(grid.lines.tolist(), grid.cells.tolist(), strict=True))


def _id_column(headings: list[str]) -> int | None:
    words = [" ".join(re.findall(r"[^\W_]+", heading.lower())) for heading in headings]
    for pattern in ID_HEADINGS:
        for place, heading in enumerate(words):
            if re.fullmatch(pattern, heading):
                return place
    return None
