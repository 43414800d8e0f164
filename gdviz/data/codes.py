"""Numbers such as -999 that stand for "missing"."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gdviz.data.sample import Sample

NINES = (999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 999999, 9999999)
MISSING_CODES = (*NINES, *(-code for code in NINES), -999.25, -200, -99.99, -99.9, -99, -32768)
MODEST_CODES = (-9, -1, 99)  # common as real values too, so they must repeat


@dataclass(frozen=True)
class Code:
    """A number that seems to stand for "missing"."""

    column: str
    value: float
    count: int


def suspect_codes(sample: Sample) -> list[Code]:
    """The customary codes for missing that stand well apart from the rest of their column."""
    columns = dict(zip((*sample.x_names, sample.y_name), (*sample.x.T, sample.y), strict=True))
    return [code for name, numbers in columns.items() for code in _codes_in(name, numbers)]


def _codes_in(name: str, numbers: NDArray[np.float64]) -> Iterable[Code]:
    known = (*MISSING_CODES, *MODEST_CODES)
    if not len(numbers) or (numbers.min() not in known and numbers.max() not in known):
        return
    for code in known:
        times = int((numbers == code).sum())
        if times >= (3 if code in MODEST_CODES else 1):
            rest = numbers[(numbers != code) & ~np.isin(numbers, MISSING_CODES)]
            if _stands_apart(code, times, np.unique(rest)):
                yield Code(name, float(code), times)


@np.errstate(over="ignore")
def _stands_apart(code: float, times: int, others: NDArray[np.float64]) -> bool:
    if len(others) < 2:
        return False
    gap = max(others[0] - code, code - others[-1])
    if gap > (1.5 if times > 1 and len(others) >= 10 else 3) * (others[-1] - others[0]):
        return True
    return bool(code < 0 <= others[0] and gap > 5 * np.median(np.diff(others)))
