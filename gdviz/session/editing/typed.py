"""Lists of numbers as people type them, where a comma may part two numbers or be a decimal mark."""

import math
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import cycle

from gdviz.data.values import Variable
from gdviz.errors import InputError
from gdviz.frozen import read_number, shown
from gdviz.text import count
from gdviz.views.panels.fit import MOST_PREDICTIONS

THOUSANDS = re.compile(r"[-−+]?[1-9]\d{0,2},\d{3}")


def numbers(text: str, counts: Collection[int], need: str) -> list[float]:
    """The reading that gives a right count of numbers. `need` is the sentence that says what is wanted.

    Semicolons, spaces and a comma before a space always part numbers. If there are none, commas may.
    """
    words = [word for word in re.split(r",?\s+|;", text.strip(" \t\r\n()[],")) if word]
    for reading in [words, words[0].split(",")] if len(words) == 1 else [words]:
        if len(reading) not in counts:
            continue
        if doubt := next(filter(THOUSANDS.fullmatch, reading), None):
            small, large = doubt.replace(",", "."), doubt.replace(",", "")
            raise InputError(f"{doubt} may mean {small} or {large}. Type one of those.")
        with suppress(ValueError):
            values = [read_number(word) for word in reading]
            if all(map(math.isfinite, values)):
                return values
    hint = " Put semicolons between, as in -4; 0.5." if max(counts) > 1 else ""
    raise InputError(f"{need}, and {shown(text.strip())} is not that.{hint}")


def start(text: str, weights: int) -> list[float] | str | None:
    if text.strip().lower() in ("", "random"):
        return text.strip() or None
    return numbers(text, [weights], f"The start needs {count(weights, 'number')}, one for each weight")


def window(text: str, sides: int) -> list[list[float]] | None:
    if not text.strip():
        return None
    need = f"The window needs {2 * sides} numbers, from and to{' for each axis' * (sides > 1)}"
    if len(parts := text.split(";")) == sides:
        with suppress(InputError):  # so that the complaint quotes the whole text
            return [numbers(part, [2], need) for part in parts]
    values = numbers(text, [2 * sides], need)
    return [values[first : first + 2] for first in range(0, 2 * sides, 2)]


def cells(text: str, variables: Sequence[Variable], most_rows: int, need: str) -> list[str | float]:
    """A cell for each variable, for one row or more. A date or a class is typed as its column writes it."""
    counts = range(len(variables), len(variables) * most_rows + 1, len(variables))
    if all(variable.is_plain for variable in variables):
        return [*numbers(text, counts, need)]
    for separator in (r"[;\t]", ",", r"\s+"):
        words = [word.strip() for word in re.split(separator, text.strip()) if word.strip()]
        if len(words) in counts:
            values = [(variable, variable.number(word)) for variable, word in zip(cycle(variables), words)]
            return [value if variable.is_plain else variable.text(value) for variable, value in values]
    raise InputError(f"{need}, and {shown(text.strip())} is not that. Put semicolons between.")


def rows(text: str, variables: Sequence[Variable]) -> list[list[str | float]]:
    need = f"Each validation row needs {len(variables)} values, each x and then y"
    return [cells(line, variables, 1, need) for line in text.splitlines() if line.strip()]


def new_x(text: str, variables: Sequence[Variable]) -> str:
    """In a spelling that has only one reading."""
    if not text.strip() or not variables:
        return ""
    need = f"Each of up to {MOST_PREDICTIONS} predictions needs {count(len(variables), 'value')}"
    values = cells(text, variables, MOST_PREDICTIONS, need)
    return "; ".join(value if isinstance(value, str) else f"{value:.15g}" for value in values)
