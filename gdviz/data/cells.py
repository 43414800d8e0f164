"""Cells of text, held in NumPy arrays of Python strings."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from gdviz import progress

T = TypeVar("T")
Cells: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = NDArray[np.intp]

GAPS = {
    *("", "na", "n/a", "n.a.", "n.a", "n/d", "n.d.", "nd", "k.a.", "nan", "-nan", "nat", "<na>", "null"),
    *("(null)", "\\n", "nil", "missing", "?", "??", ".", "..", "...", "…", "-", "--", "–", "—", "−"),
    *("#n/a", "#na", "#nv", "#div/0!", "#value!", "#wert!", "#ref!", "#name?", "#num!", "#null!", "#error!"),
    *("#spill!", "#calc!", "#zahl!", "#bezug!", "#valeur!", "#¡div/0!", "#¡valor!"),
}
BLANKS = " \t\r\n\xa0\u202f\u3000\u200b\ufeff\x1a\x0c"
BETWEEN_REPORTS = 1000  # cells or rows, which take some thousandths of a second


def reporting(items: Iterable[T], total: float = np.inf) -> Iterator[T]:
    """The same items. A long loop over them shows its progress, and can be interrupted."""

    def batches(remaining: Iterator[T]) -> Iterator[list[T]]:
        done = 0
        while batch := list(islice(remaining, BETWEEN_REPORTS)):
            if done:
                progress.tell(min(1, done / total))
            yield batch
            done += len(batch)

    return chain.from_iterable(batches(iter(items)))


def passing(test: Callable[[str], object], cells: Cells) -> Mask:
    return np.fromiter(map(bool, map(test, reporting(cells.flat))), bool).reshape(cells.shape)


def matches(cells: Cells, pattern: str) -> Mask:
    """Which cells are wholly `pattern`, in any letter case."""
    return passing(re.compile(pattern, re.IGNORECASE | re.DOTALL).fullmatch, cells)


def is_word(cell: str) -> bool:
    """Whether a cell says anything. "None" can be a category, but says nothing about a column's type."""
    return cell.lower() not in GAPS and cell.lower() != "none"


def cleaned(cells: Cells) -> Cells:
    """Without blanks around the cells, and with "" for each gap."""
    clean = {cell: cell.strip(BLANKS) for cell in reporting(set(cells))}
    clean.update({cell: "" for cell, text in clean.items() if len(text) < 10 and text.lower() in GAPS})
    return cells if list(clean) == list(clean.values()) else np.fromiter(map(clean.get, cells), object)


def spread(length: int, most: int = 1000) -> Rows:
    """Places from all over a column, to judge it without reading all of it."""
    if length <= most:
        return np.arange(length)
    return np.sort(np.random.default_rng(0).integers(length, size=most))


def some_filled(cells: Cells) -> Cells:
    """Up to 300 of the cells that are not gaps."""
    some = list(filter(is_word, cells[spread(len(cells), 300)]))
    if len(some) < 30:
        some = list(filter(is_word, reporting(filter(None, cells))))
    return np.array(some, object)[spread(len(some), 300)]


def mostly(test: Callable[[str], object], cells: Iterable[str]) -> bool:
    passed = [bool(test(cell)) for cell in cells]
    return any(passed) and 2 * sum(passed) >= len(passed)


def is_formula(cell: str) -> bool:
    return bool(re.match(r"=[^=\s]", cell))


def shortened(text: str, width: int) -> str:
    """Cut in the middle, since long names often differ only at the end."""
    end = (width - 1) * 2 // 5
    return text if len(text) <= width else f"{text[: width - 1 - end]}…{text[len(text) - end :]}"


def quoted(text: object) -> str:
    """A user's text, short enough for a message."""
    return f"“{shortened(' '.join(str(text).split()), 80)}”"
