"""The rows below the header: which are not data, and whether the rest line up with the names."""

from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from gdviz.data.cells import (
    Mask,
    Rows,
    edge_codes,
    is_filled,
    matches,
    quoted,
    starts_like_a_number,
)
from gdviz.data.grid import Grid
from gdviz.data.layout import Head, is_comment, is_value, kinds, value_columns
from gdviz.data.numerals import Numerals, is_number
from gdviz.data.options import Ambiguous
from gdviz.errors import InputError
from gdviz.text import count, listing

TOTAL = (
    r"(?:(?:grand |sub-?)?totals?|sum|(?:zwischen|gesamt)?summe|(?:ins)?gesamt|somme|suma|totale|totaal)"
    r"(?: ?\(.*\))?:?"
)
STATISTIC = r"(?:mean|avg|median|mittelwert|durchschnitt|moyenne|std|stdev|std\.? dev)\.?:?"
SUMMARY = (
    rf"{TOTAL}|{STATISTIC}|(?:average|min|max|minimum|maximum|count|n|sd):?|(?:total|sum|mean|average) .*"
)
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
    values, words = (kind.sum(axis=1) for kind in kinds(rows, numeric))
    first = rows.columns[0]
    comment = is_comment(rows) & (is_comment(body[:100]).mean() < 0.8)
    comment &= (numeric[0] == 0) | (values == 0) | matches(first, r"\W+ .*")  # "#3" or "#fff" can be a label
    repeated = np.full(len(rows), bool(head.names))
    for column, name in zip(rows.columns, head.names, strict=False):
        repeated &= np.asarray(pc.equal(pc.utf8_lower(column), name.lower()))
    labels = (words == len(numeric)) & (words > 1) & ~repeated & ~comment
    alone = (values == 0) & (rows.filled() == 1) & ((words > 0) | matches(first, r".*:.*|\S+ \S+ \S+ .*"))
    too_long = rows.widths > max(head.width, np.median(body.widths[:100]))
    prose = too_long & (numeric[0] == 0) & (words >= values) & matches(first, r"\PN*\pL.*")
    end = _end_of_table(body, odd[labels], head, settled)
    reasons = {
        "another table": np.arange(end, len(body)),
        "a comment": odd[comment],
        "the header again": odd[repeated],
        "a total or an average": _summaries(body[:end], numeric, odd[odd < end]),
        "text, not data": odd[labels | alone | prose],
    }
    if separator == " ":
        short = np.setdiff1d(
            np.flatnonzero(body.widths <= numeric.max()), np.concatenate([*reasons.values()])
        )
        _refuse_split_labels(body[short[:1000]], numeric)
        reasons["too few values to tell their columns"] = short
    keep, notes = np.ones(len(body), bool), []
    for reason, places in reasons.items():
        if len(places := places[keep[places]]):
            notes.append(f"Skipped {lines_named(body.lines[places])}: {reason}.")
            keep[places] = False
    return body[keep], notes


def _refuse_split_labels(short: Grid, numeric: Rows) -> None:
    """A short row that has all its numbers is no row with a gap: the others have spaces in their labels."""
    whole = kinds(short, np.arange(numeric.max()))[0].sum(axis=1) >= len(numeric) if len(short) else []
    if np.any(whole):
        raise InputError(
            f"Line {short.lines[np.argmax(whole)]} has fewer words than the others, so the columns cannot be "
            "told apart. Put quotes around cells that contain spaces, or two spaces between the columns."
        )


def _odd_rows(body: Grid, numeric: Rows) -> Rows:
    """The rows worth a closer look: the last ones, and those that do not start as data does."""
    first = edge_codes(body.columns[0])
    odd = (
        ~starts_like_a_number(body.columns[numeric[0]])
        | (first == ord("#"))
        | (first == ord("/"))
        | (first == ord("%"))
    )
    odd[-FOOTER_ROWS:] = True
    return np.flatnonzero(odd)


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
        f"Line {line}, {quoted(' '.join(body.row(end)))}, starts a second table. "
        f"Say which to read, with the option skip: {head.skip} for the first, or {line - 1} for the second.",
        [("Read the first table", {"skip": head.skip}), ("Read the second table", {"skip": line - 1})],
    )


def _summaries(body: Grid, numeric: Rows, odd: Rows) -> Rows:
    """Totals anywhere, and averages and the like at the foot. "Max" and "Average" can be data, too."""
    found = np.zeros(len(body), bool)
    foot = max(0, len(body) - FOOTER_ROWS)
    for place, column in enumerate(body.columns[: numeric[0] + 1]):
        rows = odd if place in numeric else np.flatnonzero(np.isin(edge_codes(column), list(b"TtSsGgZzIi")))
        found[rows[matches(column.take(rows), TOTAL)]] = True
        labelled = np.logical_and.accumulate(matches(column[foot:], SUMMARY)[::-1])[::-1]
        if labelled.any() and place not in numeric:
            start = len(body) - labelled.sum()
            plainly = matches(column[start:], f"{TOTAL}|{STATISTIC}").any()
            labelled &= plainly or _sums_up(body[: start + 1], numeric, (np.nansum, np.nanmean)).any()
        found[foot:] |= labelled
    if len(body) > 3:  # a total without a label is set apart by an empty line or cell
        filled = body[-2:].filled()
        if body.lines[-1] > body.lines[-2] + 1 or filled[1] < filled[0]:
            agree = _sums_up(body, numeric, (np.nansum,), tolerance=1e-6)
            found[-1] |= agree.any() and agree.all()
    return np.flatnonzero(found)


@np.errstate(all="ignore")
def _sums_up(body: Grid, numeric: Rows, statistics: tuple[Callable, ...], tolerance: float = 0.01) -> Mask:
    """For each number in the last row, whether it is one of the statistics of the numbers above it."""
    columns = [Numerals(body.columns[place]).values for place in numeric]
    pairs = [(column[:-1], column[-1]) for column in columns if np.isfinite(column[:-1]).any()]
    return np.array(
        [
            any(np.isclose(statistic(above), last, tolerance, 0) for statistic in statistics)
            for above, last in pairs
            if abs(last) > 0
        ],
        bool,
    )


def aligned_names(body: Grid, head: Head, separator: str | None, has_quotes: bool) -> list[str]:
    """One name for each column, "" for none. A row whose numbers have slid sideways is refused."""
    names = head.names[: head.width]
    width = head.width or int(np.bincount(body.widths).argmax())
    if names and _has_row_names(body, width, separator, has_quotes):
        names, width = ["row", *names], width + 1
    if names and separator == " " and width > body.widths.max():
        names = _rejoined(names, int(body.widths.max()))
    for column in body.columns[width:]:
        rows = np.flatnonzero(
            is_filled(column) & is_filled(body.columns[width])
        )  # not a note off to the side
        if len(rows := rows[is_value(column.take(rows))]) and not _ends_in_text(body, width, separator):
            raise InputError(
                f"Line {body.lines[rows[0]]} has {count(body.widths[rows[0]], 'cell')} where the table has "
                f"{width}, so its numbers cannot be told apart. Put quotes around cells that contain the "
                "separator, name every column, or set the option separator or skip."
            )
    return names + [""] * (len(body.columns) - len(names))


def _has_row_names(body: Grid, width: int, separator: str | None, has_quotes: bool) -> bool:
    """R writes a name before each row, and nothing above those names."""
    if len(body.columns) <= width or (body.widths <= width).any() or not is_filled(body.columns[width]).any():
        return False
    first = body.columns[0][:1000]
    if len(pc.unique(first)) < len(first) or not matches(first, r"\d+|.*\pL.*").all():
        return False
    if separator != "," or not is_number(first).any():
        return True
    # The extra cell may be the tail of a number, as in 850,152,000 or 1,2,5. R quotes its names.
    tail = r"\d{3}" if has_quotes else r"\d+"
    return first[0].as_py() in ("0", "1") and not matches(body.columns[width][:1000], tail).all()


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
