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
    *("(null)", "\\n", "nil", "missing", "?", "??", ".", "..", "...", "…", "-", "--", "–", "—", "−"),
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


def codes(cells: Cells) -> NDArray[np.uint8]:
    """The bytes of all the cells, end to end. A look at these often spares a slower look at each cell."""
    offsets = _offsets(cells)
    return np.frombuffer(cells.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def holds(cells: Cells, character: str) -> bool:
    return bool((codes(cells) == ord(character)).any())


def with_points(cells: Cells) -> Cells:
    """The cells with each comma made a point."""
    if not holds(cells, ","):
        return cells
    swapped = pa.py_buffer(cells.buffers()[2].to_pybytes().replace(b",", b"."))
    return pa.Array.from_buffers(cells.type, len(cells), [*cells.buffers()[:2], swapped], offset=cells.offset)


def edge_codes(cells: Cells, last: bool = False) -> NDArray[np.uint8]:
    """Each cell's first or last byte, and 0 for an empty cell."""
    offsets, data = _offsets(cells), codes(cells)
    places = (offsets[1:] - 1 if last else offsets[:-1]) - offsets[0]
    return (
        data.take(places, mode="clip") * (offsets[1:] > offsets[:-1])
        if len(data)
        else places.astype(np.uint8) * 0
    )


def starts_like_a_number(cells: Cells) -> Mask:
    first = edge_codes(cells)
    return (first >= ord("+")) & (first <= ord("9")) & (first != ord("/"))


def _offsets(cells: Cells) -> NDArray[np.int32]:
    if not len(cells):
        return np.zeros(1, np.int32)
    return np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)


def spread(length: int, most: int = 1000) -> Rows:
    """Places from all over a column, to judge it without reading all of it."""
    if length <= most:
        return np.arange(length)
    return np.sort(np.random.default_rng(0).integers(length, size=most))


def glimpse(cells: Cells) -> Cells:
    """Some of the cells that are not gaps."""
    some = cells.take(spread(len(cells), 300))
    if is_gap(some).sum() > 270:
        some = cells
    some = some.filter(~among(some, (*GAPS, "none")))
    return some.take(spread(len(some), 300))


def mostly(mask: Mask) -> bool:
    return bool(mask.any() and mask.mean() >= 0.5)


def quoted(text: object) -> str:
    """A user's text, short enough for a message."""
    text = " ".join(str(text).split())
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"
