"""Columns that a user gives (lists, arrays, Series) as plain NumPy arrays, without importing pandas."""

import sys
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gdviz.data.cells import Rows, quoted
from gdviz.errors import InputError
from gdviz.text import listing

# Floats with NaN for a gap, dates or durations with NaT, booleans, or strings (dtype object) with "".
Column: TypeAlias = NDArray[Any]


def is_table(data: object) -> bool:
    """Whether `data` has named columns, as a Table, a dict and a DataFrame have."""
    return isinstance(data, Mapping) or hasattr(data, "columns")


def is_list(value: object) -> bool:
    return (
        isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0
    )


def _by_label(data: Any) -> Any:
    if isinstance(getattr(data, "columns", None), Mapping):
        data = data.columns
    if not is_table(data) or not hasattr(data, "items"):
        raise InputError(f"The data must be a DataFrame or a dict of columns, not {type(data).__name__}.")
    return data


def column_names(data: Any) -> list[str]:
    """Those of a Table, a dict or a DataFrame."""
    return list(map(str, _by_label(data).keys()))


def named_columns(data: Any) -> list[tuple[str, Any]]:
    """The same names, each with its unconverted column."""
    return [(str(label), cells) for label, cells in _by_label(data).items()]


def file_notices(data: Any) -> tuple[str, ...]:
    """What the reader skipped or doubted, if the data is a Table or a DataFrame that came from a file."""
    attrs = getattr(data, "attrs", None)
    notices = attrs.get("notices") if isinstance(attrs, Mapping) else None
    return tuple(map(str, notices)) if isinstance(notices, list) else ()


def file_lines(data: Any) -> Rows | None:
    """Each row's line in its file, if the data is a Table that knows them."""
    lines = getattr(data, "lines", None)
    return lines if isinstance(lines, np.ndarray) else None


def as_columns(columns: Iterable[tuple[str, Any]]) -> dict[str, Column]:
    converted = {name: as_column(cells, name) for name, cells in columns}
    if len({len(column) for column in converted.values()}) > 1:
        lengths = listing(f"{quoted(name)} has {len(column):,}" for name, column in converted.items())
        raise InputError(f"The columns differ in length: {lengths}. Mark each gap with None.")
    return converted


def as_column(cells: Any, name: str) -> Column:
    if not is_list(cells) or isinstance(cells, Set) or getattr(cells, "ndim", 1) != 1:
        raise _not_flat(name)
    array = _array(cells)
    if array.dtype.kind == "c":
        raise _not_real(name)
    if array.dtype.kind in "fiu":
        return array.astype(float, copy=False)
    if array.dtype.kind in "Mm":
        return array.astype(f"{array.dtype.kind}8[us]", copy=False)
    return array if array.dtype.kind == "b" else _from_objects(array.astype(object, copy=False), name)


def _not_flat(name: str) -> InputError:
    return InputError(f"Column {quoted(name)} must be a flat list of values, one for each row.")


def _not_real(name: str) -> InputError:
    return InputError(f"Column {quoted(name)} holds complex numbers. Choose a column of real numbers.")


def _array(cells: Any) -> Column:
    if getattr(getattr(cells, "dtype", None), "tz", None):
        return np.asarray(cells, "datetime64[us]")  # in UTC
    if isinstance(cells, np.ma.MaskedArray):
        return np.array(cells.tolist(), object)
    if hasattr(cells, "__array__"):
        return np.asarray(cells)
    return np.fromiter(cells.values() if isinstance(cells, Mapping) else cells, object)


def _from_objects(cells: Column, name: str) -> Column:
    types = set(map(type, cells))
    if types == {str}:
        return cells
    pandas = sys.modules.get("pandas")  # its own marks for a gap can occur only once it is imported
    gaps = pandas.isna(cells) if pandas else np.array([cell is None or cell != cell for cell in cells], bool)
    types = set(map(type, cells[~gaps]))
    if types & {list, tuple, dict, set, np.ndarray}:
        raise _not_flat(name)
    if any(issubclass(each, complex) for each in types):
        raise _not_real(name)
    if types and types <= {bool, np.bool_} and not gaps.any():
        return cells.astype(bool)
    try:
        if types != {bool} and all(issubclass(each, Real | Decimal) for each in types):
            return np.where(gaps, np.nan, cells).astype(float)
        texts = cells if types == {str} else np.frompyfunc(written, 1, 1)(cells)
    except (ValueError, OverflowError) as error:
        raise InputError(f"Column {quoted(name)} cannot be read ({error}). Give plain numbers.") from None
    return np.where(gaps, "", texts)


def written(cell: object) -> str:
    """A typed value as text that reads back the same."""
    if not isinstance(cell, float):
        return str(cell)
    text = repr(float(cell))
    # With an exponent, a true 1.234 is never taken for someone's way of writing 1234.
    return text.removesuffix(".0") if text.endswith(".0") or "e" in text or "n" in text else text + "e0"
