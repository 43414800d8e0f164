"""Logs as people bring them: arrays, lists of tensors, DataFrames, CSV files and print-outs."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from gdviz import limits
from gdviz.data.arrays import is_list, is_table, named_columns
from gdviz.data.reader import read_bytes
from gdviz.data.workbook import is_workbook
from gdviz.engine.log import LARGEST, Log
from gdviz.errors import InputError
from gdviz.frozen import native
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.replays import printouts
from gdviz.text import NOTATIONS, PLAIN_DIGITS, count, listing

MOST_BYTES = 20 * limits.LOG_NUMBERS  # a number takes up to about 20 characters
FIRST_BYTES = 4000  # which tell a log from a table of data

# What a column holds, by its name in lower case. The first that matches decides.
BEFORE, AFTER = r"(.*[ _./])?", r"([ _./(].*)?"  # other words
ROLES = {
    "other": rf"{BEFORE}(val|valid\w*|test|grad|gradients?|acc|accuracy|time|norm|r2|data units){AFTER}"
    r"|(d[jlec]?[_/]?d?|g_?|v_?|grad)([wbm]|theta)[\d_\[\]]*|[∇∂].*|unnamed.*|index",
    "step": rf"{BEFORE}(steps?|iter(ation)?s?|itr|epochs?|after)([ _](no|num\w*))?|it|i|t|k|n",
    "loss": rf"{BEFORE}(loss(es)?|costs?|err(or)?|r?mse|sse|rss|bce|nll|objective){AFTER}"
    r"|[jel](\(.*\))?|f\(.*\)",
    "lr": r"lr|(learning[ _])?rate|alpha|eta|α|η",
    "intercept": rf"{BEFORE}(b|c|bias|intercept_?|const(ant)?)",
    "weight": rf"{BEFORE}(w|b|m|a|theta|θ|beta|β|weights?|coefs?|slope|params?)_?(\d+|[₀-₉]+|\[\d+\])?",
}


class WrongWidth(InputError):
    def __init__(self, message: str, width: int) -> None:
        super().__init__(message)
        self.width = width


def role_of(name: str) -> str:
    plain = name.partition("#")[0].strip().lower()[-60:]
    return next((role for role, pattern in ROLES.items() if re.fullmatch(pattern, plain)), "")


def is_log(raw: bytes) -> bool:
    """Whether a file is the log of a run. In doubt it is data, since a log can also be pasted as such."""
    text = raw[:FIRST_BYTES].decode("utf-8-sig", errors="replace")
    if printed := _printed(text):
        return len(printed) > 1 and len(next(iter(printed.values()))) > 1
    head, *lines = (
        re.split(r"\s*[,;\t]\s*|\s{2,}", line.strip("# \r")) for line in text.strip().split("\n")[:4]
    )
    names = [name.strip('"').lower() for name in head]
    roles = [role_of(name) for name in names if name]
    weights = roles.count("weight") + roles.count("intercept")
    counts_steps = False
    for place, name in enumerate(names):
        cells = [line[place] for line in lines if place < len(line)]
        if role_of(name) == "step" and len(name) > 1 and all(map(str.isdecimal, cells)):
            counts_steps |= [int(cell) for cell in cells] == sorted({int(cell) for cell in cells})
    if counts_steps and "loss" in roles:
        return weights > 0 or names[1:] == ["loss"]
    # Without a step and a loss, only a first weight's usual names are telling.
    telling = {"w0", "w_0", "theta0", "theta_0", "θ0", *(["w", "bias", "intercept"] if counts_steps else [])}
    is_weight_and_bias = {"w", "b"} < set(names) and "loss" in roles
    return "" not in roles and weights > 1 and (is_weight_and_bias or bool(telling & set(names)))


def _printed(text: str) -> printouts.Columns:
    """The columns of a print-out, or none if the text is a table."""
    labelled = re.search(
        r"[^\W\d][\w\])]* ?[=:] *[-−+\d.\[(nait]|(?i:epoch|iter\w*|step) +\[?\d", text[:FIRST_BYTES]
    )
    columns = printouts.columns_of(text) if labelled else {}
    return columns if any(role_of(name) for name in columns) else {}


def _is_bare_numbers(text: str) -> bool:
    """Whether it has no words but those of printed numbers and arrays."""
    rest = re.sub(r"(?i)nan|inf|(?<=[\d.])e|array|tensor", "", text)
    return not re.search(r"[^\d\s,.+\-−()\[\]]", rest)


def from_file(problem: Problem, raw: bytes, name: str = "the log", lr: Any = None) -> Log:
    """The log in a CSV file, a workbook or a print-out."""
    limits.require(len(raw), MOST_BYTES, "bytes in the log", "Log fewer steps.")
    text = "" if is_workbook(raw) else raw.decode("utf-8-sig", errors="replace")
    columns: Mapping[str, Any] = _printed(text)
    if not columns and text and _is_bare_numbers(text):
        columns = printouts.columns_of(text)
    if not columns:
        columns = dict(named_columns(read_bytes(raw, name).table))
    return _from_columns(problem, columns, lr=lr)


def from_values(problem: Problem, weights: Any, lr: Any = None, at: Any = None, losses: Any = None) -> Log:
    """The log in a Python value that has a row for each step."""
    given = {"lr": lr, "at": None if at is None else _listed(at, "at")}
    given["losses"] = None if losses is None else [_flat(loss)[0] for loss in _listed(losses, "losses")]
    if isinstance(weights, str):
        raise InputError(
            "The weights are text. Give an array, or read a log file with pandas.read_csv first."
        )
    if is_table(weights):
        return _from_columns(problem, dict(named_columns(weights)), **given)
    rows = list(weights) if isinstance(weights, list | tuple) else _listed(weights, "weights")
    limits.require(len(rows), limits.LOG_NUMBERS, "rows in the log", "Log fewer steps.")
    if rows and all(isinstance(row, Mapping) and row.keys() == rows[0].keys() for row in rows):
        return _from_columns(problem, {str(name): [row[name] for row in rows] for name in rows[0]}, **given)
    flat = [_flat(row) for row in rows]
    if len({len(row) for row in flat}) > 1:
        raise InputError("The rows of the log differ in length. Log every weight in every row.")
    if len(flat) == problem.size > 1 and len(flat[0]) == 1:
        flat = [[row[0] for row in flat]]  # the final weights alone
    if len(flat) == problem.size and len(flat[0]) > problem.size + 2:
        raise InputError("The log has a column for each step. Transpose it, so that each step is a row.")
    aliased = len(rows) > 2 and _share_memory(rows[-2], rows[-1]) and _share_memory(rows[1], rows[-1])
    recorded = {"optimizer_lr": getattr(weights, "lr", None), "aliased": aliased}
    return _log(problem, np.array(flat).reshape(len(flat), -1 if flat else problem.size), **given, **recorded)


def _listed(values: Any, name: str) -> list[Any]:
    if not is_list(values):
        raise InputError(f"{name} must be a list or an array, with an entry for each logged step.")
    return list(native(values))


def _flat(value: Any) -> list[float]:
    """The numbers in a number, an array, a tensor or any nesting of them."""
    value = native(value)
    if isinstance(value, list | tuple):
        return [number for entry in value for number in _flat(entry)]
    try:
        return [np.nan if value is None else float(value)]
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"The log holds {repr(value)[:40]}, which is not a number.") from None


def _share_memory(first: Any, second: Any) -> bool:
    """Whether two rows hold the same array, so that changing one changed the other."""
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return bool(first.size) and first.ctypes.data == second.ctypes.data
    if hasattr(first, "data_ptr") and hasattr(second, "data_ptr"):
        return bool(first.data_ptr() == second.data_ptr())
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return (first is second and isinstance(first, list)) or any(map(_share_memory, first, second))
    return False


def _weight_names(problem: Problem) -> list[str]:
    return problem.linear.design.terms if problem.linear else problem.names(NOTATIONS["w"])


def _from_columns(problem: Problem, columns: Mapping[str, Any], **given: Any) -> Log:
    """Names tell the step, the loss and each weight. Without names, the numbers do."""
    own = _weight_names(problem)
    numbers: dict[str, Array] = {}
    for name, cells in columns.items():
        if name in own or role_of(name) != "other":
            numbers |= _split_vectors(name, cells)
    roles = {name: "weight" if name in own and name != "intercept" else role_of(name) for name in numbers}
    named: dict[str, Array] = {}
    for name in list(numbers):
        if roles[name] in ("step", "loss", "lr"):
            named.setdefault(roles[name], numbers.pop(name))
    if "step" not in named and len(numbers) > problem.size:
        counting = [name for name, values in numbers.items() if _is_counter(values)]
        if counting:
            named["step"] = numbers.pop(counting[0])
    if "loss" not in named and len(numbers) == problem.size + 1 and not any(roles[name] for name in numbers):
        for name in _loss_columns(problem, numbers):
            named["loss"] = numbers.pop(name)
    if not numbers:
        raise InputError(
            "The log has no weights, and a loss alone does not show the path. Log the weights too."
        )
    require_width(problem, len(numbers), [name.partition("#")[0] for name in numbers])

    if set(numbers) == set(own):
        order = list(own)
    elif all(roles[name] for name in numbers):
        order = sorted(numbers, key=lambda name: (roles[name] != "intercept", _index(name)))
    else:
        order = sorted(numbers, key=lambda name: roles[name] != "intercept")
    found = {"at": named.get("step"), "losses": named.get("loss")}
    if "lr" in named and len(named["lr"]) and np.ptp(named["lr"]) == 0 and named["lr"][0] > 0:
        found["lr"] = named["lr"][0]
    found |= {name: value for name, value in given.items() if value is not None}
    return _log(problem, np.column_stack([numbers[name] for name in order]), **found)


def _split_vectors(name: str, cells: Any) -> dict[str, Array]:
    """One column, or several if each cell holds a vector."""
    cells = _listed(cells, f"The column {name[:40]}")
    if any(isinstance(cell, str) for cell in cells):
        text = "\n".join(str(cell).replace("\n", " ") or "nan" for cell in cells)
        rows = np.array(list(printouts.columns_of(text).values())).T
        if len(rows) != len(cells):
            return {}
    else:
        flat = [_flat(cell) for cell in cells]
        if len({len(row) for row in flat}) != 1:
            raise InputError(f"The cells of the column {name[:40]} differ in length, or there are none.")
        rows = np.array(flat)
    return {f"{name}#{index}" if index else name: column for index, column in enumerate(rows.T)}


def _index(name: str) -> int:
    digits = re.findall(r"\d+", name.translate(PLAIN_DIGITS))
    return int(digits[-1][:9]) if digits else 0


def _is_counter(values: Array) -> bool:
    return bool(
        len(values) > 1
        and (values == values.round()).all()
        and (np.diff(values) > 0).all()
        and values[0] >= 0
    )


@np.errstate(all="ignore")
def _loss_columns(problem: Problem, numbers: dict[str, Array]) -> list[str]:
    """The column, if there is one, that is in proportion to the loss of the others."""
    for name, logged in numbers.items():
        others = np.column_stack([values[:20] for other, values in numbers.items() if other != name])
        for weights in (others, np.roll(others, 1, axis=1)):
            losses = problem.loss(weights)
            for ratios in (logged[:20] / losses, logged[1:20] / losses[:-1]):
                if len(ratios) > 1 and np.ptp(ratios) < 0.05 * ratios[0]:
                    return [name]
    return []


def require_width(problem: Problem, width: int, names: list[str] | None = None) -> None:
    if width == problem.size:
        return
    own = _weight_names(problem)
    logged = f" ({_some(list(dict.fromkeys(names)))})" if names and all(names) else ""
    advice = "Choose the columns of data that your code used."
    if width == problem.size - 1 and own[0] == "intercept":
        advice = "Log the intercept too, or turn it off if your model has none."
    elif width > problem.size and not logged:
        advice = "Leave out the step and the loss, or name them, or choose the columns that your code used."
    raise WrongWidth(
        f"The log has {count(width, 'weight')} in each row{logged}, but this problem has {problem.size} "
        f"({_some(own)}). {advice if problem.rows else 'Log one number for each variable.'}",
        width,
    )


def _some(names: list[str]) -> str:
    return listing([*(name[:30] for name in names[:6]), *(["more"] if names[6:] else [])])


def _log(problem: Problem, weights: Array, at: Any = None, losses: Any = None, **others: Any) -> Log:
    """Ends the log before its first row that is not finite."""
    if len(weights):
        require_width(problem, weights.shape[1])
    for name, values in (("step number", at), ("loss value", losses)):
        if values is not None and len(values) != len(weights):
            raise InputError(f"The log has {count(len(weights), 'row')}, but {count(len(values), name)}.")
    finite = (np.abs(weights) < LARGEST).all(axis=1)
    kept, broken = int(np.append(finite, False).argmin()), np.flatnonzero(~np.isfinite(weights).all(axis=1))
    if kept < 2 <= len(weights):
        raise InputError(
            "The log has overflowed by its second row, so it shows no step. The rate may be far too large, "
            "or the data may hold a nan. Log every step, from the start."
        )
    steps = list(range(len(weights))) if at is None else list(native(at))
    if losses is not None:
        others["losses"] = [loss if np.isfinite(loss) else None for loss in native(losses)[:kept]]
    nan_at = steps[broken[0]] if len(broken) else None
    at = () if steps[:kept] == list(range(kept)) else steps[:kept]
    return Log.of(weights=weights[:kept].tolist(), at=at, nan_at=nan_at, **others)
