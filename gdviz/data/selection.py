"""From a table to a Sample: the chosen columns, in the rows where each has a number."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gdviz import limits
from gdviz.data.arrays import Column, as_columns, file_lines, file_notices, is_list, named_columns
from gdviz.data.cells import Rows, quoted
from gdviz.data.codes import Code, codes_in
from gdviz.data.names import find_column
from gdviz.data.sample import Sample, Sources, encoded
from gdviz.data.values import Numbers, Variable, has_two_values, tally, values_of
from gdviz.errors import InputError
from gdviz.text import count, number


def select(
    data: Any,
    x: Any,
    y: Any,
    *,
    two_valued: bool = False,
    positive: str | float | None = None,
    leave_out: Sequence[tuple[str, float]] = (),
    keep_codes: bool = False,
    extra_rows: Any = None,
) -> Sample:
    """The columns `x` (a name or a list) and `y`, in the rows where each of them has a number.

    Args:
        data: A Table, a dict of columns or a DataFrame.
        two_valued: Whether y must become 0 and 1.
        positive: The value of y that becomes 1, against all the others.
        leave_out: Pairs of a column and a number that stands for "missing" in it.
        keep_codes: Whether to keep numbers such as -999 that plainly stand for "missing".
        extra_rows: A second table. Its rows follow the others, with dates and classes counted alike.
    """
    names = _chosen_names(data, x, y)
    read = {name: values_of(column, name) for name, column in _columns(data, names).items()}
    table_rows = len(read[names[0]][1])
    if extra_rows is not None:
        read = {name: _extended(*read[name], extra) for name, extra in _columns(extra_rows, names).items()}

    given = [(find_column(data, name), value) for name, value in leave_out]
    codes = [code for code in _codes(read) if (code.column, code.value) not in given]
    dropped = tuple(code for code in codes if code.is_plain and not keep_codes)
    kept, left_out = _complete_rows(read, [*given, *((code.column, code.value) for code in dropped)])

    variables = tuple(read[name][0] for name in names)
    *features, target = (read[name][1][kept if left_out else slice(None)] for name in names)
    sources = _sources(variables, features)
    x_names = [names[place] if code is None else variables[place].indicator(code) for place, code in sources]
    classes = None
    if two_valued and positive is not None:
        target, classes = _one_against_the_rest(variables[-1], target, positive)
    elif two_valued and has_two_values(target):
        classes = variables[-1].text(target.min()), variables[-1].text(target.max())
        target = target == target.max()
    elif two_valued or len(variables[-1].classes) > 2:
        used = np.full(len(read[names[-1]][1]), np.nan)
        used[kept] = target
        raise _unfit_target(variables[-1], tally(variables[-1], used, file_lines(data)), two_valued)
    return Sample(
        x=encoded(features, sources),
        y=target.astype(float),
        x_names=tuple(x_names),
        y_name=names[-1],
        positions=kept,
        left_out=left_out,
        classes=classes,
        notes=tuple(dict.fromkeys(_notes(variables if positive is None else variables[:-1], features))),
        table_rows=table_rows,
        variables=variables,
        sources=sources,
        codes_left_out=dropped,
        codes_kept=tuple(code for code in codes if code not in dropped),
        file_notices=file_notices(data),
    )


def _chosen_names(data: Any, x: Any, y: Any) -> list[str]:
    """Each x, then y."""
    wanted = list(x) if is_list(x) else [x]
    if x is None or not wanted:
        raise InputError("No x column is chosen. Choose at least one.")
    limits.require(len(wanted), limits.WEIGHTS, "x columns", "Choose fewer.")
    names = [find_column(data, name) for name in (*wanted, y)]
    if names[-1] in names[:-1]:
        raise InputError(
            f"Column {quoted(names[-1])} is both x and y. Choose another column for one of them."
        )
    return names


def _columns(data: Any, names: Sequence[str]) -> dict[str, Column]:
    given = dict(named_columns(data))
    columns = as_columns((name, given[find_column(data, name)]) for name in names)
    limits.require(len(columns[names[0]]), limits.ROWS, "rows", "Use a sample of them.")
    return columns


def _extended(variable: Variable, numbers: Numbers, extra: Column) -> tuple[Variable, Numbers]:
    both = np.concatenate([numbers, variable.numbers(extra)])
    if variable.origin is not None and -1e6 < (first := np.nanmin(both)) < 0:  # days count from the earliest
        origin = variable.origin + np.timedelta64(round(first * 86_400e6), "us")
        return replace(variable, origin=origin), both - first
    return variable, both


def _codes(columns: dict[str, tuple[Variable, Numbers]]) -> Iterator[Code]:
    for name, (variable, numbers) in columns.items():
        if variable.is_plain:
            yield from codes_in(name, numbers)


def _complete_rows(
    columns: dict[str, tuple[Variable, Numbers]], codes: list[tuple[str, float]]
) -> tuple[Rows, dict[str, Rows]]:
    """The rows to keep, and the others under the first reason that applies to each."""
    faults = {}
    for name, (variable, numbers) in columns.items():
        if not np.isfinite(numbers).all():
            faults[f"no {'value' if variable.classes else 'number'} in {quoted(name)}"] = np.isnan(numbers)
            faults[f"{quoted(name)} is infinite"] = np.isinf(numbers)
    for name, code in codes:
        if name in columns:
            faults[f"{quoted(name)} is {number(code, 12)}, a code for missing"] = columns[name][1] == code
    keep = np.ones(len(numbers), bool)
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


def _sources(variables: Sequence[Variable], features: Sequence[Numbers]) -> Sources:
    sources = tuple(
        (place, code)
        for place, numbers in enumerate(features)
        for code in _indicated(variables[place], numbers)
    )
    limits.require(len(sources), limits.WEIGHTS, "x columns, with one for each category", "Choose fewer.")
    limits.require(
        len(features[0]) * len(sources), limits.DESIGN, "rows × columns", "Use fewer rows or columns."
    )
    return sources


def _notes(variables: Sequence[Variable], features: Sequence[Numbers]) -> Iterator[str]:
    yield from (variable.note for variable in variables if variable.note)
    for variable, numbers in zip(variables, features, strict=False):
        if len(variable.classes) > 2:
            first = variable.text(numbers.min())
            yield f"In {quoted(variable.name)}, each value is compared with {quoted(first)}."


def _indicated(variable: Variable, numbers: Numbers) -> Sequence[int | None]:
    """The classes that get a column of 0 and 1, or else None for one column of the numbers themselves."""
    if len(variable.classes) <= 2:
        return [None]
    present = np.unique(numbers).astype(int).tolist()
    if len(present) == 1:
        raise InputError(
            f"Column {quoted(variable.name)} is {quoted(variable.text(present[0]))} in every row that is "
            "used, so it explains nothing. Choose another column."
        )
    return present[1:]


def _one_against_the_rest(
    variable: Variable, target: Numbers, positive: Any
) -> tuple[Column, tuple[str, str]]:
    is_truth_value = isinstance(positive, bool) and len(variable.classes) == 2
    value = variable.number(str(positive) if variable.classes and not is_truth_value else positive)
    chosen, label = target == value, variable.text(value)
    if chosen.all() or not chosen.any():
        raise InputError(
            f"Column {quoted(variable.name)} is {quoted(label)} in {'every' if chosen.any() else 'no'} row "
            "that is used. Choose another positive class."
        )
    rest = target[~chosen]
    return chosen, (variable.text(rest[0]) if (rest == rest[0]).all() else f"not {label}", label)


def _unfit_target(variable: Variable, values: str, two_valued: bool) -> InputError:
    found = f"Column {quoted(variable.name)} has {values}."
    if not two_valued:
        return InputError(
            f"{found} A y of words needs exactly two. Correct any slip, or choose another column."
        )
    return InputError(
        f"{found} Logistic regression needs exactly two. Correct any slip, name the positive class, "
        "or choose a column such as yes/no or 0/1."
    )
