"""Columns of text cells. They are Arrow arrays, so a pattern meets a million cells in one call."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Cells: TypeAlias = pa.StringArray
Mask: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = NDArray[np.intp]

GAPS = (
    *("", "na", "n/a", "n.a.", "n.a", "n/d", "n.d.", "nd", "k.a.", "nan", "-nan", "nat", "<na>", "null"),
    *("(null)", "\\n", "nil", "missing", "?", "??", ".", "..", "...", "…", "-", "--", "---", "–", "—", "−"),
    *("#n/a", "#na", "#nv", "#div/0!", "#value!", "#wert!", "#ref!", "#name?", "#num!", "#null!", "#error!"),
    *("#spill!", "#calc!", "#zahl!", "#bezug!", "#valeur!", "#¡div/0!", "#¡valor!"),
)


def as_cells(texts: Iterable[str]) -> Cells:
    return pa.array(texts, pa.string())


def matches(cells: Cells, pattern: str) -> Mask:
    """Which cells are wholly `pattern`, in any letter case."""
    return np.asarray(pc.match_substring_regex(cells, f"(?is)^(?:{pattern})$"))


def among(cells: Cells, words: Iterable[str]) -> Mask:
    return np.asarray(pc.is_in(pc.ascii_lower(cells), as_cells(words)))


def is_gap(cells: Cells) -> Mask:
    return among(cells, GAPS)


def is_filled(cells: Cells) -> Mask:
    return np.asarray(pc.binary_length(cells)) > 0


def replaced(cells: Cells, pattern: str, replacement: str = "") -> Cells:
    return pc.replace_substring_regex(cells, pattern, replacement)


def spread(length: int, most: int = 1000) -> Rows:
    """Places from all over a column, to judge it without reading all of it."""
    if length <= most:
        return np.arange(length)
    return np.sort(np.random.RandomState(0).randint(length, size=most))


def glimpse(cells: Cells) -> Cells:
    """Some of the cells that are not gaps."""
    some = cells.take(spread(len(cells)))
    if is_gap(some).mean() > 0.9 if len(some) else False:
        some = cells
    some = some.filter(~among(some, (*GAPS, "none")))
    return some.take(spread(len(some)))


def mostly(mask: Mask) -> bool:
    return bool(mask.any() and mask.mean() >= 0.5)


def quoted(text: object) -> str:
    """A user's text, short enough for a message."""
    text = " ".join(str(text).split())
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"
