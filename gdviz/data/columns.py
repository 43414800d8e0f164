"""A table's columns: which can be fitted, and which make a good first picture."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdviz.data.arrays import as_column, named_columns
from gdviz.data.cells import quoted, spread
from gdviz.data.codes import Code, suspect_codes
from gdviz.data.selection import find_column, select
from gdviz.data.values import Values, has_two_values, values_of
from gdviz.errors import InputError

__all__ = [
    "Code",
    "default_columns",
    "default_target",
    "find_column",
    "select",
    "suspect_codes",
    "two_valued_columns",
    "usable_columns",
]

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
    r"y|target|label|class|outcome|response|output|survived|passed|admit"
    r"|(.* )?(price|sales|salary|quality|mpg)"
)


def _usable(data: Any) -> dict[str, Values]:
    usable = {}
    for name, column in named_columns(data):
        with suppress(InputError):
            values = values_of(as_column(column, name), name)
            if np.isfinite(values.numbers).any():
                usable[name] = values
    return usable


def usable_columns(data: Any) -> list[str]:
    """The columns of numbers or dates, and those of text with two values."""
    return list(_usable(data))


def two_valued_columns(data: Any) -> list[str]:
    return [name for name, values in _usable(data).items() if has_two_values(_finite(values.numbers))]


def default_target(data: Any) -> str | None:
    """The column that logistic regression most likely should predict."""
    names = two_valued_columns(data)
    named = [name for name in names if TARGET_NAME.fullmatch(_words(name))]
    last = [name for name in names if name == named_columns(data)[-1][0]]
    return next(iter(named + last + names), None)


def default_columns(data: Any) -> tuple[str, str]:
    """An x and a y that make a first picture worth looking at."""
    usable = _usable(data)
    if len(usable) < 2:
        found = f"only {quoted(*usable)}" if usable else "none"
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
    rows = rows[np.isfinite(x[rows]) & np.isfinite(y[rows])]
    ranks = [_ranks(x[rows]), _ranks(y[rows])]
    if min(len(set(each)) for each in ranks) < 2:
        return 0
    return round(abs(float(np.corrcoef(*ranks)[0, 1])), 2)


def _ranks(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    ordered = np.sort(numbers)
    return (ordered.searchsorted(numbers, "left") + ordered.searchsorted(numbers, "right")) / 2


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _finite(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    return numbers[np.isfinite(numbers)]
