"""Numbers such as -999 that stand for "missing"."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gdviz.data.cells import quoted
from gdviz.text import count, number

NINES = [float("9" * digits + decimals) for digits in range(3, 10) for decimals in ("", ".9", ".99", ".999")]
CODES = (*NINES, *(-code for code in NINES), -99, -99.9, -99.99, -99.999, -200, -999.25, -32767, -32768)
MODEST_CODES = (-9, -9.9, -9.99, -1, 99, 99.9, 99.99)  # common as real values too, so they must repeat


@dataclass(frozen=True)
class Code:
    """A number that seems to stand for "missing"."""

    column: str
    value: float
    count: int
    is_plain: bool = False  # it stands so far apart that it can be nothing else

    def __str__(self) -> str:
        return f"{quoted(self.column)} is {number(self.value, 12)} in {count(self.count, 'row')}"


def codes_in(name: str, column: NDArray[np.float64]) -> Iterator[Code]:
    """The customary codes for missing that stand apart from the rest of a column."""
    known = (*CODES, *MODEST_CODES)
    finite = np.isfinite(column)
    numbers = column if finite.all() else column[finite]
    if not len(numbers) or (numbers.min() not in known and numbers.max() not in known):
        return
    values, counts = np.unique(numbers, return_counts=True)
    found = [
        Code(name, float(values[place]), int(counts[place]))
        for place in np.flatnonzero(np.isin(values, known))
        if values[place] in CODES or counts[place] >= 3
    ]
    for code in found:
        others = values[(values != code.value) & ~np.isin(values, CODES)]
        if len(others) >= 2 and (is_plain := _judged(code, others)) is not None:
            yield Code(name, code.value, code.count, is_plain)


@np.errstate(all="ignore")
def _judged(code: Code, others: NDArray[np.float64]) -> bool | None:
    """True for a plain code, False for a doubtful one and None for data. `others` are sorted and distinct."""
    gap = max(others[0] - code.value, code.value - others[-1])
    ranges = gap / (others[-1] - others[0])  # the gap, in widths of the other values
    repeats = code.count > 1 and len(others) >= 10
    is_far = ranges > (1.5 if repeats else 3)
    only_negative = code.value < 0 <= others[0] and gap > 5 * np.median(np.diff(others))
    if not (is_far or only_negative):
        return None
    if gap < abs(code.value) / 2:  # such as 999 among air pressures
        return False
    if code.value < 0 and code.value in CODES:
        return bool(is_far or repeats or code.value <= -999)
    # A large positive number is often real, as a price or an outlier, so it must stand further apart.
    if code.value > 0 and (code.value < others[0] or len(others) < 3):
        return False
    return bool(ranges > 10 or (ranges > 3 and repeats and code.value in CODES))
