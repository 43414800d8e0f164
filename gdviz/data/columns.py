"""From a table to a Sample: which columns can be fitted, which are by default, and which rows are used."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gdviz import limits
from gdviz.data.cells import quoted, spread
from gdviz.data.sample import Sample
from gdviz.data.values import Values, values_of
from gdviz.errors import InputError
from gdviz.text import count, listing, number

Table = pd.DataFrame | Mapping[Any, Any]

# Patterns for column names, once they are lower-case words.
ID_NAME = re.compile(
    r"(.* )?(id|uuid|index|idx|key|zip|zipcode|postcode)|id .*|unnamed.*|level 0|#?"
    r"|(row|obs|observation|case|record|serial|sr|sl|s|roll)? ?(no|nr|num|number|names?)?"
)
TIME_NAME = re.compile(r"t|(.* )?(time|timestamp|date|year|month|week|day|quarter|period|epoch|step)( .*)?")
FEATURE_NAME = re.compile(
    r"x ?\d*|(.* )?(age|hours?|minutes?|seconds?|days|weeks|months|years|dose|size)( .*)?"
)
TARGET_NAME = re.compile(
    r"y|target|label|class|outcome|response|output|(.* )?(price|sales|salary|quality|mpg)"
)

MISSING_CODES = (-999999, -99999, -9999.9, -9999, -999.99, -999.9, -999.25, -999, -200, -99.99, -99.9, -99)
MISSING_CODES += (999999, 99999, 9999.9, 9999, 999.9, 999)  # type: ignore[assignment]
MODEST_CODES = (-9, -1, 99)  # common as real values too, so they must repeat


def find_column(frame: Table, name: object) -> str:
    """The column called `name`, if need be regardless of letter case and surrounding spaces."""
    names, wanted = [str(label) for label in frame], str(name)
    found = [each for each in names if each == wanted]
    found = found or [each for each in names if each.strip().casefold() == wanted.strip().casefold()]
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
    limits.require(len(frame) * len(x_names), limits.CELLS, "numbers", "Use fewer rows or columns.")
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
    if not _has_two_values(target):
        raise InputError(
            f"Column {quoted(name)} has {count(len(np.unique(target)), 'value')} in the rows used, "
            "and logistic regression needs exactly two. Choose a column such as yes/no or 0/1."
        )
    low, high = target.min(), target.max()
    return (target == high).astype(float), classes or (f"{low:.15g}", f"{high:.15g}")


def _has_two_values(numbers: NDArray[np.float64]) -> bool:
    low, high = numbers.min(initial=np.inf), numbers.max(initial=-np.inf)
    return bool(low < high and ((numbers == low) | (numbers == high)).all())


def _listed(names: Sequence[str]) -> str:
    more = [f"{len(names) - 30} more"] if len(names) > 30 else []
    return listing([*map(quoted, names[:30]), *more])


def _usable(frame: pd.DataFrame) -> dict[str, Values]:
    usable = {}
    for label, column in frame.items():
        with suppress(InputError):
            values = values_of(column, str(label))
            if np.isfinite(values.numbers).any():
                usable[str(label)] = values
    return usable


def usable_columns(frame: pd.DataFrame) -> list[str]:
    """The columns of numbers or dates, and those of text with two values."""
    return list(_usable(frame))


def two_valued_columns(frame: pd.DataFrame) -> list[str]:
    return [name for name, values in _usable(frame).items() if _has_two_values(_finite(values.numbers))]


def default_target(frame: pd.DataFrame) -> str | None:
    """The column that logistic regression most likely should predict."""
    names = two_valued_columns(frame)
    if not names:
        return None
    leads = names[0] == next(
        (name for name, values in _usable(frame).items() if not _is_id(name, values)), None
    )
    by_place = names[0] if leads and names[-1] != str(frame.columns[-1]) else names[-1]
    return next((name for name in names if TARGET_NAME.fullmatch(_words(name))), by_place)


def default_columns(frame: pd.DataFrame) -> tuple[str, str]:
    """An x and a y that make a first picture worth looking at."""
    usable = _usable(frame)
    if len(usable) < 2:
        found = f"only {_listed(list(usable))}" if usable else "none"
        raise InputError(
            f"A fit needs two columns of numbers, and this table has {found}. "
            "Add a column, or check the separator and the header row."
        )
    pool = _best_candidates(usable)
    literal = {name.strip().lower(): name for name in usable}
    x, y = literal.get("x"), literal.get("y")
    others = [name for name in pool if name not in (x, y)]
    if y is None and len(pool) > 2:
        targets = [name for name in others if TARGET_NAME.fullmatch(_words(name))]
        timeless = [
            name for name in others if not (usable[name].are_dates or TIME_NAME.fullmatch(_words(name)))
        ]
        y = (targets or _varied(timeless, usable) or others)[-1]
    y = y or others[-1]
    if x is None:
        features = _varied([name for name in others if name != y], usable)
        x = max(features, key=lambda name: _association(usable[name].numbers, usable[y].numbers))
    return x, y


def _best_candidates(usable: dict[str, Values]) -> list[str]:
    """The best kind of column of which there are at least two."""
    data = [name for name, values in usable.items() if not _is_id(name, values)]
    varying = [name for name in data if np.ptp(_finite(usable[name].numbers) / 2) > 0]
    measured = [name for name in varying if not usable[name].classes]
    return next(pool for pool in (measured, varying, data, list(usable)) if len(pool) >= 2)


def _is_id(name: str, values: Values) -> bool:
    words = _words(name)
    if values.are_dates or values.classes:
        return False
    first = values.numbers[:1000]
    if ID_NAME.fullmatch(words) and (_finite(first) % 1 == 0).all():
        return True
    if TIME_NAME.fullmatch(words) or FEATURE_NAME.fullmatch(words) or TARGET_NAME.fullmatch(words):
        return False
    return len(first) > 2 and first[0] in (0, 1) and bool((first[1:] == first[:-1] + 1).mean() > 0.8)


def _varied(names: list[str], usable: dict[str, Values]) -> list[str]:
    """Those that are measurements rather than a few categories, or else all of them."""
    some = {name: usable[name].numbers[spread(len(usable[name].numbers))] for name in names}
    return [name for name in names if len(np.unique(some[name])) > min(15, len(some[name]) / 2)] or names


def _association(x: NDArray[np.float64], y: NDArray[np.float64]) -> float:
    """The size of the rank correlation, which a far-out row cannot fake."""
    rows = spread(len(x))
    correlation = pd.DataFrame({"x": x[rows], "y": y[rows]}).corr("spearman").to_numpy()[0, 1]
    return round(float(np.nan_to_num(abs(correlation))), 2)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _finite(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    return numbers[np.isfinite(numbers)]


@dataclass(frozen=True)
class Code:
    """A number that seems to stand for "missing"."""

    column: str
    value: float
    count: int


def suspect_codes(sample: Sample) -> list[Code]:
    """The customary codes for missing that stand well apart from the rest of their column."""
    columns = dict(zip((*sample.x_names, sample.y_name), (*sample.x.T, sample.y), strict=True))
    return [code for name, numbers in columns.items() for code in _codes_in(name, numbers)]


def _codes_in(name: str, numbers: NDArray[np.float64]) -> Iterable[Code]:
    known = (*MISSING_CODES, *MODEST_CODES)
    if not len(numbers) or (numbers.min() not in known and numbers.max() not in known):
        return
    for code in known:
        times = int((numbers == code).sum())
        if times >= (3 if code in MODEST_CODES else 1):
            rest = numbers[(numbers != code) & ~np.isin(numbers, MISSING_CODES)]
            if _stands_apart(code, times, np.unique(rest)):
                yield Code(name, float(code), times)


@np.errstate(over="ignore")
def _stands_apart(code: float, times: int, others: NDArray[np.float64]) -> bool:
    if len(others) < 2:
        return False
    gap = max(others[0] - code, code - others[-1])
    if gap > (1.5 if times > 1 else 3) * (others[-1] - others[0]):
        return True
    return bool(code < 0 <= others[0] and gap > 5 * np.median(np.diff(others)))
