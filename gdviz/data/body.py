"""The rows below the header: which are not data, and whether the rest line up with the names."""

import numpy as np
import pyarrow.compute as pc

from gdviz.data.cells import Mask, Rows, as_cells, is_filled, matches, quoted
from gdviz.data.grid import Grid
from gdviz.data.layout import Head, is_comment, is_value, kinds, value_columns
from gdviz.data.numerals import Numerals, is_number
from gdviz.data.options import Ambiguous
from gdviz.errors import InputError
from gdviz.text import count, listing

TOTAL = r"(?:grand |sub-?)?totals?(?: ?\(.*\))?:?|sum:?|(?:zwischen|gesamt)?summe:?|(?:ins)?gesamt:?|totale|totaal"
AVERAGE = r"(?:mean|average|avg|median|mittelwert|durchschnitt|moyenne|std|stdev|sd|std\.? dev)\.?:?"
SUMMARY = rf"{TOTAL}|{AVERAGE}|(?:min|max|minimum|maximum|count|n|variance):?|(?:total|sum|mean|average) .*"
FOOTER_ROWS = 20


def lines_named(lines: Rows) -> str:
    shown = [str(line) for line in lines[:5]] + ([f"{len(lines) - 5:,} more"] if len(lines) > 5 else [])
    return f"line{'s' * (len(lines) > 1)} {listing(shown)}"


def data_rows(body: Grid, head: Head, separator: str | None, settled: bool) -> tuple[Grid, list[str]]:
    """The body without its other rows, and a note on each kind of them. `settled`: skip was given."""
    numeric = value_columns(body)
    if not len(numeric):
        return body, []
    odd = _odd_rows(body, numeric)
    rows = body[odd]
    value, word = kinds(rows)
    values, words = value[:, numeric].sum(axis=1), word[:, numeric].sum(axis=1)
    filled = is_filled(rows.flat()).reshape(len(rows.columns), len(rows)).sum(axis=0)
    comment = is_comment(rows) & (is_comment(body[:1000]).mean() < 0.8)
    repeated = np.full(len(rows), bool(head.names))
    for column, name in zip(rows.columns, head.names, strict=False):
        repeated &= np.asarray(pc.equal(pc.utf8_lower(column), name.lower()))
    labels = (words == len(numeric)) & (words > 1) & ~repeated & ~comment
    end = _end_of_table(body, odd[labels], head, settled)
    last_value = odd[values > 0].max(initial=-1) if odd[-1] - FOOTER_ROWS < 0 else len(body) - FOOTER_ROWS - 1
    last_value = max(last_value, odd[values > 0].max(initial=-1))
    is_text = (
        (values == 0)
        & word.any(axis=1)
        & ((filled == 1) & (words > 0) | labels | (odd > last_value) & (filled < len(numeric)))
    )
    reasons = {
        "another table": np.arange(end, len(body)),
        "a comment": odd[comment],
        "the header again": odd[repeated],
        "a total or an average": _summaries(body[:end], numeric),
        "text, not data": odd[is_text],
    }
    if separator == " ":
        reasons["too few values to tell their columns"] = np.flatnonzero(body.widths <= numeric.max())
    keep, notes = np.ones(len(body), bool), []
    for reason, places in reasons.items():
        if len(places := places[keep[places]]):
            notes.append(f"Skipped {lines_named(body.lines[places])}: {reason}.")
            keep[places] = False
    return body[keep], notes


def _odd_rows(body: Grid, numeric: Rows) -> Rows:
    """The rows worth a closer look: the last ones, and those that do not start as data does."""
    odd = np.zeros(len(body), bool)
    odd[-FOOTER_ROWS:] = True
    odd |= ~_starts_with(body.columns[numeric[0]], b"0123456789+-.$")
    odd |= _starts_with(body.columns[0], b"#/%")
    return np.flatnonzero(odd)


def _starts_with(cells: pc.Expression, characters: bytes) -> Mask:
    first = pc.binary_slice(cells.cast("binary"), 0, 1)
    return np.asarray(pc.is_in(first, as_cells(list(characters.decode())).cast("binary")))


def _end_of_table(body: Grid, labels: Rows, head: Head, settled: bool) -> int:
    """Where a different header, after an empty line, starts another table."""
    after_gap = np.flatnonzero(np.diff(body.lines) > 1) + 1
    starts = labels[(np.isin(labels, after_gap) | np.isin(labels - 1, after_gap)) & (labels < len(body) - 1)]
    if not len(starts):
        return len(body)
    end, line = int(starts[0]), int(body.lines[starts[0]])
    if settled or len(body) - end <= 3:
        return end
    raise Ambiguous(
        f"Line {line}, {quoted(' '.join(body.row(end)))}, starts a second table. "
        f"Say which to read, with the option skip: {head.skip} for the first, or {line - 1} for the second.",
        [("Read the first table", {"skip": head.skip}), ("Read the second table", {"skip": line - 1})],
    )


def _summaries(body: Grid, numeric: Rows) -> Rows:
    """Totals anywhere, and averages and the like at the foot. "Max" and "Average" can be data, too."""
    found = np.zeros(len(body), bool)
    foot = max(0, len(body) - FOOTER_ROWS)
    for place, column in enumerate(body.columns[: numeric[0] + 1]):
        rows = np.flatnonzero(_starts_with(column, b"TtSsGgZzIi"))
        found[rows[matches(column.take(rows), TOTAL)]] = True
        labelled = np.logical_and.accumulate(matches(column[foot:], SUMMARY)[::-1])[::-1]
        labels = column[foot:].filter(labelled)
        if len(labels) and place not in numeric:
            unique = np.asarray(pc.is_in(column, labels)).sum() == len(pc.unique(labels))
            labelled &= unique and matches(labels, f"{TOTAL}|{AVERAGE}").any()
        found[foot:] |= labelled
    found[-1] |= _is_bare_total(body, numeric)
    return np.flatnonzero(found)


def _is_bare_total(body: Grid, numeric: Rows) -> bool:
    """Whether the last row, set apart by an empty line or cell, is the sum of the others."""
    if len(body) < 4:
        return False
    last, before = body.row(len(body) - 1), body.row(len(body) - 2)
    apart = body.lines[-1] > body.lines[-2] + 1 or sum(map(bool, last)) < sum(map(bool, before))
    columns = [Numerals(body.columns[place]).values for place in numeric if last[place]] if apart else []
    with np.errstate(all="ignore"):
        return bool(columns) and all(c[-1] and np.isclose(np.nansum(c[:-1]), c[-1], 1e-6, 0) for c in columns)


def aligned_names(body: Grid, head: Head, separator: str | None) -> list[str]:
    """One name for each column, "" for none. A row whose numbers have slid sideways is refused."""
    names = head.names[: head.width]
    width = head.width or int(np.bincount(body.widths).argmax())
    if names and _has_row_names(body, width, separator):
        names, width = ["row", *names], width + 1
    if names and separator == " " and width > body.widths.max():
        names = _rejoined(names, int(body.widths.max()))
    for column in body.columns[width:]:
        rows = np.flatnonzero(is_filled(column))
        if len(rows := rows[is_value(column.take(rows))]) and not _ends_in_text(body, width, separator):
            raise InputError(
                f"Line {body.lines[rows[0]]} has {count(body.widths[rows[0]], 'cell')} where the table has "
                f"{width}, so its numbers cannot be told apart. Put quotes around cells that contain the "
                "separator, name every column, or choose another separator."
            )
    return names + [""] * (len(body.columns) - len(names))


def _has_row_names(body: Grid, width: int, separator: str | None) -> bool:
    """R writes a name before each row, and nothing above those names."""
    if len(body.columns) <= width or (body.widths <= width).any() or not is_filled(body.columns[width]).any():
        return False
    first = body.columns[0][:1000]
    if len(pc.unique(first)) < len(first) or not matches(first, r"\d+|.*\pL.*").all():
        return False
    if separator != "," or not is_number(first).any():
        return True
    # Otherwise 850,152,000 would pass for a row called 850.
    return first[0].as_py() in ("0", "1") and not matches(body.columns[width][:1000], r"\d{3}").all()


def _ends_in_text(body: Grid, width: int, separator: str | None) -> bool:
    """Whether the last column is free text, whose unquoted words spill over and harm no number."""
    some = body.columns[width - 1][:1000]
    return separator == " " and not is_value(some).any()


def _rejoined(names: list[str], width: int) -> list[str]:
    """Names that were split at their spaces, as in "mass (g)"; none if they cannot be matched up."""
    joined: list[str] = []
    for name in names:
        if joined and name.startswith(("(", "[")):
            joined[-1] += f" {name}"
        else:
            joined.append(name)
    return joined if len(joined) == width else []
