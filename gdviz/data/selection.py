"""From a table to a Sample: the chosen columns, in the rows where each has a number."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gdviz import limits
from gdviz.data.cells import quoted
from gdviz.data.sample import Sample
from gdviz.data.values import Values, has_two_values, values_of
from gdviz.errors import InputError
from gdviz.text import count, listing, number

Table = pd.DataFrame | Mapping[Any, Any]


def find_column(frame: Table, name: object) -> str:
    """The column called `name`, if need be regardless of letter case and surrounding spaces."""
    names, wanted = [str(label) for label in frame], str(name)
    found = [each for each in names if each == wanted]
    found = found or [each for each in names if _folded(each) == _folded(wanted)]
    if len(found) > 1:
        raise InputError(f"{quoted(name)} could be column {_listed(found)}. Spell it exactly, or rename one.")
    if not found:
        known = f"The columns are {_listed(names)}." if names else "The table has no columns."
        raise InputError(f"There is no column {quoted(name)}. {known}")
    return found[0]


def select(
    data: Table,
    x: Any,
    y: Any,
    *,
    two_valued: bool = False,
    leave_out: Sequence[tuple[str, float]] = (),
) -> Sample:
    """The columns `x` (a name or a list) and `y`, in the rows where each of them has a number."""
    frame = _as_frame(data)
    x_names, y_name = _chosen_names(frame, x, y)
    limits.require(len(frame), limits.ROWS, "rows", "Use a sample of them.")
    limits.require(len(frame) * len(x_names), limits.DESIGN, "rows × columns", "Use fewer rows or columns.")
    labels = {str(label): label for label in frame}
    columns = {name: values_of(frame[labels[name]], name) for name in (*x_names, y_name)}
    kept, left_out = _complete_rows(columns, [(find_column(frame, name), code) for name, code in leave_out])
    rows = kept if left_out else slice(None)
    features = np.column_stack([columns[name].numbers[rows] for name in x_names])
    target, classes = columns[y_name].numbers[rows].copy(), None
    if two_valued:
        target, classes = _zero_or_one(target, columns[y_name].classes, y_name)
    notes = tuple(column.note for column in columns.values() if column.note)
    return Sample(features, target, x_names, y_name, kept, left_out, classes, notes)


def _as_frame(data: Table) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if not isinstance(data, Mapping):
        raise InputError(f"The data must be a DataFrame or a dict of columns, not {type(data).__name__}.")
    columns = {}
    for name, column in data.items():
        if not pd.api.types.is_list_like(column, allow_sets=False) or getattr(column, "ndim", 1) != 1:
            raise InputError(f"Column {quoted(name)} must be a flat list of values, one for each row.")
        try:
            columns[name] = pd.Series(column, copy=False).reset_index(drop=True)
        except (ValueError, TypeError, OverflowError) as error:
            raise InputError(f"Column {quoted(name)} cannot be read ({error}). Give plain numbers.") from None
    if len({len(column) for column in columns.values()}) > 1:
        lengths = listing(f"{quoted(name)} has {len(column):,}" for name, column in columns.items())
        raise InputError(f"The columns differ in length: {lengths}. Mark each gap with None.")
    return pd.DataFrame(columns, copy=False)


def _chosen_names(frame: pd.DataFrame, x: Any, y: Any) -> tuple[tuple[str, ...], str]:
    wanted = list(x) if pd.api.types.is_list_like(x) else [] if x is None else [x]
    if not wanted:
        raise InputError("No x column is chosen. Choose at least one.")
    limits.require(len(wanted), limits.WEIGHTS, "x columns", "Choose fewer.")
    x_names, y_name = tuple(find_column(frame, name) for name in wanted), find_column(frame, y)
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
