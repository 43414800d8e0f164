"""From a table to a Sample: the chosen columns, in the rows where each has a number."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdviz import limits
from gdviz.data.arrays import Column, as_columns, is_list, joined, named_columns
from gdviz.data.cells import quoted
from gdviz.data.sample import Sample
from gdviz.data.values import Values, has_two_values, values_of
from gdviz.errors import InputError
from gdviz.text import count, listing, number


def find_column(data: Any, name: object) -> str:
    """The column called `name`, if need be regardless of letter case and surrounding spaces."""
    names, wanted = [label for label, _ in named_columns(data)], str(name)
    found = [each for each in names if each == wanted]
    found = found or [each for each in names if _folded(each) == _folded(wanted)]
    if len(found) > 1:
        raise InputError(f"{quoted(name)} could be column {_listed(found)}. Spell it exactly, or rename one.")
    if not found:
        known = f"The columns are {_listed(names)}." if names else "The table has no columns."
        raise InputError(f"There is no column {quoted(name)}. {known}")
    return found[0]


def select(
    data: Any,
    x: Any,
    y: Any,
    *,
    two_valued: bool = False,
    leave_out: Sequence[tuple[str, float]] = (),
    extra_rows: Any = None,
) -> Sample:
    """The columns `x` (a name or a list) and `y`, in the rows where each of them has a number.

    `data` is a Table, a dict of columns or a DataFrame. `extra_rows` is a second one, read as if it
    stood below the first, so that dates and classes are counted alike in both.
    """
    x_names, y_name = _chosen_names(data, x, y)
    cells = _columns(data, (*x_names, y_name))
    table_rows = len(cells[y_name])
    if extra_rows is not None:
        extra = _columns(extra_rows, list(cells))
        cells = {name: joined(column, extra[name]) for name, column in cells.items()}
    length = len(cells[y_name])
    limits.require(length, limits.ROWS, "rows", "Use a sample of them.")
    limits.require(length * len(x_names), limits.DESIGN, "rows × columns", "Use fewer rows or columns.")
    columns = {name: values_of(column, name) for name, column in cells.items()}
    kept, left_out = _complete_rows(columns, [(find_column(data, name), code) for name, code in leave_out])
    rows = kept if left_out else slice(None)
    features = np.column_stack([columns[name].numbers[rows] for name in x_names])
    target, classes = columns[y_name].numbers[rows].copy(), None
    if two_valued:
        target, classes = _zero_or_one(target, columns[y_name].classes, y_name)
    notes = tuple(column.note for column in columns.values() if column.note)
    return Sample(features, target, x_names, y_name, kept, left_out, classes, notes, table_rows)


def _columns(data: Any, names: Sequence[str]) -> dict[str, Column]:
    given = dict(named_columns(data))
    return as_columns((name, given[find_column(data, name)]) for name in names)


def _chosen_names(data: Any, x: Any, y: Any) -> tuple[tuple[str, ...], str]:
    wanted = list(x) if is_list(x) else [] if x is None else [x]
    if not wanted:
        raise InputError("No x column is chosen. Choose at least one.")
    limits.require(len(wanted), limits.WEIGHTS, "x columns", "Choose fewer.")
    x_names, y_name = tuple(find_column(data, name) for name in wanted), find_column(data, y)
    if y_name in x_names:
        raise InputError(f"Column {quoted(y_name)} is both x and y. Choose another column for one of them.")
    return x_names, y_name


def _complete_rows(
    columns: dict[str, Values], codes: list[tuple[str, float]]
) -> tuple[NDArray[np.intp], dict[str, NDArray[np.intp]]]:
    """The rows to keep, and the others under the first reason that applies to each."""
    faults = {}
    for name, column in columns.items():
        if not np.isfinite(column.numbers).all():
            faults[f"no {'value' if column.classes else 'number'} in {quoted(name)}"] = np.isnan(
                column.numbers
            )
            faults[f"{quoted(name)} is infinite"] = np.isinf(column.numbers)
    for name, code in codes:
        if name in columns:
            faults[f"{quoted(name)} is {number(code, 7)}, a code for missing"] = columns[name].numbers == code
    keep = np.ones(len(column.numbers), bool)
    left_out = {}
    for reason, fault in faults.items():
        if (keep & fault).any():
            left_out[reason] = np.flatnonzero(keep & fault)
            keep &= ~fault
    if not keep.any():
        why = "; ".join(f"{reason} ({count(len(rows), 'row')})" for reason, rows in left_out.items())
        raise InputError(
            f"No rows are left to fit: {why or 'the table is empty'}. Choose other columns or data."
        )
    return np.flatnonzero(keep), left_out


def _zero_or_one(
    target: NDArray[np.float64], classes: tuple[str, str] | None, name: str
) -> tuple[NDArray[np.float64], tuple[str, str]]:
    if not has_two_values(target):
        raise InputError(
            f"Column {quoted(name)} has {count(len(np.unique(target)), 'value')} in the rows used, "
            "and logistic regression needs exactly two. Choose a column such as yes/no or 0/1."
        )
    low, high = target.min(), target.max()
    return (target == high).astype(float), classes or (f"{low:.15g}", f"{high:.15g}")


def _listed(names: Sequence[str]) -> str:
    more = [f"{len(names) - 30} more"] if len(names) > 30 else []
    return listing([*map(quoted, names[:30]), *more])


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())
