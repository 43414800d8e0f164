"""The rows below the header: which are not data, and whether the rest line up with the names."""

import numpy as np

from gdviz.data.cells import Rows, matches, quoted
from gdviz.data.grid import Grid, lines_named
from gdviz.data.layout import Head, is_comment, is_value, kinds, value_columns
from gdviz.data.numerals import is_number
from gdviz.data.options import Ambiguous, Notice
from gdviz.errors import InputError
from gdviz.text import count

FOOTER_ROWS = 20
TOO_SHORT = "too few values to tell their columns"


def data_rows(body: Grid, head: Head, separator: str | None, settled: bool) -> tuple[Grid, list[Notice]]:
    """The body without its other rows, and a notice of each kind of them. `settled`: skip was given."""
    numeric = value_columns(body)
    if not len(numeric):
        return body, []
    odd = np.flatnonzero(
        ~matches(body.cells[:, numeric[0]], r"[\d.,+-].*") | matches(body.cells[:, 0], "[#/%].*")
    )
    odd = np.union1d(odd, np.arange(len(body))[-FOOTER_ROWS:])  # only these need a close look
    rows = body[odd]
    values, words = (kind.sum(axis=1) for kind in kinds(rows.cells[:, numeric]))
    first = rows.cells[:, 0]
    comment = is_comment(rows) & (is_comment(body[:100]).mean() < 0.8)
    comment &= (numeric[0] == 0) | (values == 0) | matches(first, r"\W+ .*")  # "#3" or "#fff" can be a label
    header = [name.lower() for name in head.names]
    repeated = np.array([[cell.lower() for cell in row] == header for row in rows.cells], bool)
    labels = (words == len(numeric)) & (words > 1) & ~repeated & ~comment
    alone = (values == 0) & (rows.filled() == 1) & ((words > 0) | matches(first, r".*:.*|\S+ \S+ \S+ .*"))
    too_long = rows.widths > max(head.width, np.median(body.widths[:100]))
    prose = too_long & (numeric[0] == 0) & (words >= values) & matches(first, r"[\W_]*[^\W\d_].*")
    end = _end_of_table(body, odd[labels], head, settled)
    reasons = {
        "another table": np.arange(end, len(body)),
        "a comment": odd[comment],
        "the header again": odd[repeated],
        "text, not data": odd[labels | alone | prose],
    }
    if separator == " ":
        short = np.setdiff1d(
            np.flatnonzero(body.widths <= numeric.max()), np.concatenate([*reasons.values()])
        )
        _refuse_split_labels(body[short[:1000]], numeric)
        reasons[TOO_SHORT] = short
    keep, notes = np.ones(len(body), bool), []
    for reason, places in reasons.items():
        if len(places := places[keep[places]]):
            text = f"Skipped {lines_named(body.lines[places])}: {reason}."
            notes.append(Notice(text, urgent=reason == TOO_SHORT))
            keep[places] = False
    return body[keep], notes


def _refuse_split_labels(short: Grid, numeric: Rows) -> None:
    """A short row that has all its numbers is no row with a gap: the others have spaces in their labels."""
    whole = kinds(short.cells)[0].sum(axis=1) >= len(numeric)
    if np.any(whole):
        raise InputError(
            f"Line {short.lines[np.argmax(whole)]} has fewer words than the others, so the columns cannot be "
            "told apart. Put quotes around cells that contain spaces, or two spaces between the columns."
        )


def _end_of_table(body: Grid, labels: Rows, head: Head, settled: bool) -> int:
    """Where a different header, after an empty line, starts another table."""
    title = np.maximum(labels - 2, 0)  # the row above may be the new table's title
    after_gap = body.lines[labels] - body.lines[title] > labels - title
    starts = labels[after_gap & (labels < len(body) - 1)]
    if not len(starts):
        return len(body)
    end, line = int(starts[0]), int(body.lines[starts[0]])
    if settled or len(body) - end <= 3:
        return end
    raise Ambiguous(
        f"Line {line}, {quoted(' '.join(body.cells[end]))}, starts a second table. "
        f"Say which to read, with the option skip: {head.skip} for the first, or {line - 1} for the second.",
        [("Read the first table", {"skip": head.skip}), ("Read the second table", {"skip": line - 1})],
    )


def aligned_names(body: Grid, head: Head, separator: str | None, has_quotes: bool) -> list[str]:
    """One name for each column, "" for none. A row whose numbers have slid sideways is refused."""
    names = head.names[: head.width]
    width = head.width or int(np.bincount(body.widths).argmax())
    if names and _has_row_names(body, width, separator, has_quotes):
        names, width = ["row", *names], width + 1
    if names and separator == " " and width > body.widths.max():
        names = _rejoined(names, int(body.widths.max()))
    extra = body[(body.cells[:, width : width + 1] != "").any(axis=1)]  # not a note off to the side
    slid = np.flatnonzero(kinds(extra.cells[:, width:])[0].any(axis=1))
    # Between blanks, the words of a last column of free text spill over, and harm no number.
    if len(slid) and (separator != " " or any(map(is_value, body.cells[:1000, width - 1]))):
        raise InputError(
            f"Line {extra.lines[slid[0]]} has {count(extra.widths[slid[0]], 'cell')} where the table has "
            f"{width}, so its numbers cannot be told apart. Put quotes around cells that contain the "
            "separator, name every column, or set the option separator or skip."
        )
    return names + [""] * (body.cells.shape[1] - len(names))


def _has_row_names(body: Grid, width: int, separator: str | None, has_quotes: bool) -> bool:
    """R writes a name before each row, and nothing above those names."""
    if (body.widths <= width).any() or not any(body.cells[:, width]):
        return False
    first = body.cells[:1000, 0]
    if len(set(first)) < len(first) or not matches(first, r"\d+|.*[^\W\d_].*").all():
        return False
    if separator != "," or not any(map(is_number, first)):
        return True
    # The extra cell may be the tail of a number, as in 850,152,000 or 1,2,5. R quotes its names.
    tail = r"\d{3}" if has_quotes else r"\d+"
    return first[0] in ("0", "1") and not matches(body.cells[:1000, width], tail).all()


def _rejoined(names: list[str], width: int) -> list[str]:
    """Names that were split at their spaces, as in "mass (g)"; none if they cannot be matched up."""
    joined: list[str] = []
    for name in names:
        if joined and name.startswith(("(", "[")):
            joined[-1] += f" {name}"
        else:
            joined.append(name)
    return joined if len(joined) == width else []
