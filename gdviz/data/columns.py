"""A table's columns: which can be fitted, and which make a good first picture."""

import re
from typing import Any

import numpy as np

from gdviz.data.arrays import as_column, column_names, file_lines, named_columns
from gdviz.data.cells import quoted, spread
from gdviz.data.values import (
    MOST_CLASSES,
    Numbers,
    UnsavedFormulas,
    Variable,
    has_two_values,
    tally,
    values_of,
)
from gdviz.errors import InputError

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


def _readable(data: Any, strict: bool = False) -> dict[str, tuple[Variable, Numbers]]:
    """The columns that give any numbers. `strict` refuses formulas that were saved without their values."""
    readable = {}
    for name, column in named_columns(data):
        try:
            variable, numbers = values_of(as_column(column, name), name)
        except InputError as error:
            if strict and isinstance(error, UnsavedFormulas):
                raise
        else:
            if np.isfinite(numbers).any():
                readable[name] = variable, numbers
    return readable


def usable_columns(data: Any) -> list[str]:
    """The columns that can be x or y: numbers, dates, durations, and text with two values."""
    return [name for name, (variable, _) in _readable(data).items() if len(variable.classes) <= 2]


def feature_columns(data: Any) -> list[str]:
    """The columns that can be x: the usable ones, and text with a few values that repeat."""
    return [
        name
        for name, (variable, numbers) in _readable(data).items()
        if len(variable.classes) <= max(2, len(numbers) / 2)
    ]


def class_columns(data: Any) -> dict[str, list[str]]:
    """The columns that logistic regression can predict, each with the classes that can be positive."""
    found = {}
    for name, (variable, numbers) in _readable(data).items():
        if len(np.unique(_finite(numbers[spread(len(numbers))]))) <= MOST_CLASSES:
            values = np.unique(_finite(numbers))
            few = len(values) <= min(MOST_CLASSES, len(numbers) / 2) and (values % 1 == 0).all()
            if len(values) == 2 or (len(values) > 2 and few):
                found[name] = list(map(variable.text, values.tolist()))
    return found


def two_valued_columns(data: Any) -> list[str]:
    return [name for name, (_, numbers) in _readable(data).items() if has_two_values(_finite(numbers))]


def default_target(data: Any) -> str | None:
    """The column that logistic regression most likely should predict."""
    names = two_valued_columns(data)
    named = [name for name in names if TARGET_NAME.fullmatch(_words(name))]
    last = [name for name in names if name == column_names(data)[-1]]
    return next(iter(named + last + names), None)


def default_columns(data: Any) -> tuple[str, str]:
    """An x and a y that make a first picture worth looking at."""
    readable = _readable(data, strict=True)
    usable = {name: column for name, column in readable.items() if len(column[0].classes) <= 2}
    if len(usable) < 2:
        raise _too_few_columns(data, readable, list(usable))
    variables = {name: variable for name, (variable, _) in usable.items()}
    numbers = {name: column for name, (_, column) in usable.items()}
    pool = _best_candidates(variables, numbers)
    literal = {name.strip().lower(): name for name in usable}
    x, y = literal.get("x"), literal.get("y")
    others = [name for name in pool if name not in (x, y)]
    if y is None and len(pool) > 2:
        targets = [name for name in others if TARGET_NAME.fullmatch(_words(name))]
        timeless = [
            name
            for name in others
            if not (variables[name].origin is not None or TIME_NAME.fullmatch(_words(name)))
        ]
        y = (targets or _varied(timeless, numbers) or others)[-1]
    y = y or others[-1]
    if x is None:
        features = _varied([name for name in others if name != y], numbers)
        x = max(features, key=lambda name: _association(numbers[name], numbers[y]))
    return x, y


def _too_few_columns(
    data: Any, readable: dict[str, tuple[Variable, Numbers]], usable: list[str]
) -> InputError:
    only = f"only {quoted(*usable)}" if usable else "none"
    found = f"A fit needs two columns of numbers, and this table has {only}."
    others = [name for name in column_names(data) if name not in usable]
    if few := [readable[name] for name in others if name in readable]:
        variable, numbers = min(few, key=lambda column: len(column[0].classes))
        return InputError(
            f"{found} Column {quoted(variable.name)} would do with two values, but has "
            f"{tally(variable, numbers, file_lines(data))}. Correct any slip, or add a column."
        )
    if usable and others:
        return InputError(f"{found} Column {quoted(others[-1])} has no numbers. Correct it, or add a column.")
    return InputError(f"{found} Add a column, or check the separator and the header row.")


def _best_candidates(variables: dict[str, Variable], numbers: dict[str, Numbers]) -> list[str]:
    """The best kind of column of which there are at least two."""
    data = [name for name, variable in variables.items() if not _is_id(variable, numbers[name])]
    varying = [name for name in data if np.ptp(_finite(numbers[name]) / 2) > 0]
    measured = [name for name in varying if not variables[name].classes]
    return next(pool for pool in (measured, varying, data, list(variables)) if len(pool) >= 2)


def _is_id(variable: Variable, numbers: Numbers) -> bool:
    words = _words(variable.name)
    if not variable.is_plain:
        return False
    first = numbers[:1000]
    if ID_NAME.fullmatch(words) and (_finite(first) % 1 == 0).all():
        return True
    if TIME_NAME.fullmatch(words) or FEATURE_NAME.fullmatch(words) or TARGET_NAME.fullmatch(words):
        return False
    return len(first) > 2 and first[0] in (0, 1) and bool((first[1:] == first[:-1] + 1).mean() > 0.8)


def _varied(names: list[str], numbers: dict[str, Numbers]) -> list[str]:
    """Those that are measurements rather than a few categories, or else all of them."""
    some = {name: numbers[name][spread(len(numbers[name]))] for name in names}
    return [name for name in names if len(np.unique(some[name])) > min(15, len(some[name]) / 2)] or names


def _association(x: Numbers, y: Numbers) -> float:
    """The size of the rank correlation, which a far-out row cannot fake."""
    rows = spread(len(x))
    rows = rows[np.isfinite(x[rows]) & np.isfinite(y[rows])]
    ranks = [_ranks(x[rows]), _ranks(y[rows])]
    if min(len(set(each)) for each in ranks) < 2:
        return 0
    return round(abs(float(np.corrcoef(ranks[0], ranks[1])[0, 1])), 2)


def _ranks(numbers: Numbers) -> Numbers:
    ordered = np.sort(numbers)
    return (ordered.searchsorted(numbers, "left") + ordered.searchsorted(numbers, "right")) / 2


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _finite(numbers: Numbers) -> Numbers:
    return numbers[np.isfinite(numbers)]
