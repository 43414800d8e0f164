"""Lists of numbers as people type them, where a comma may part two numbers or be a decimal mark."""

import math
import re
from collections.abc import Container
from contextlib import suppress

from gdviz.errors import InputError
from gdviz.frozen import read_number, shown
from gdviz.text import count

MOST_PREDICTIONS = 10
THOUSANDS = re.compile(r"[-−+]?[1-9]\d{0,2},\d{3}")


def numbers(text: str, counts: Container[int], need: str) -> list[float]:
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
    raise InputError(f"{need}, and {shown(text.strip())} is not that. Put semicolons between, as in -4; 0.5.")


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


def rows(text: str, features: int) -> list[list[float]]:
    need = f"Each validation row needs {features + 1} numbers, each x and then y"
    return [numbers(line, [features + 1], need) for line in text.splitlines() if line.strip()]


def new_x(text: str, features: int) -> str:
    """In a spelling that has only one reading."""
    if not text.strip():
        return ""
    need = f"Each of up to {MOST_PREDICTIONS} predictions needs {count(features, 'number')}"
    values = numbers(text, range(features, features * MOST_PREDICTIONS + 1, features), need)
    return "; ".join(f"{value:.15g}" for value in values)
