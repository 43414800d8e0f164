"""Work through many points a few at a time, so that memory stays small and the cache stays warm."""

from collections.abc import Callable, Iterator
from functools import partial, reduce

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.progress import pulse

NUMBERS = 2**15  # in one intermediate array
BLOCK_ROWS = 2**13


def blocks(count: int, size: int) -> Iterator[slice]:
    for first in range(0, count, size):
        pulse()
        yield slice(first, first + size)


def chunked(compute: Callable[[Array], Array], w: Array, rows: int = 1) -> Array:
    """Apply `compute` to w shaped (..., d). It takes points shaped (k, d), and works on `rows` rows each."""
    w, size = np.ascontiguousarray(w, dtype=float), max(1, NUMBERS // max(rows, 1))
    if w.ndim == 2 and len(w) <= size:  # every step of a run comes this way
        return compute(w)
    points = w.reshape(-1, w.shape[-1])
    if len(points) <= size:
        result = compute(points)
    else:
        result = np.concatenate([compute(points[part]) for part in blocks(len(points), size)])
    return result.reshape(w.shape[:-1] + result.shape[1:])


def summed(compute: Callable[[slice, Array], Array], w: Array, rows: int, width: int = 1) -> Array:
    """The same for a sum over the rows, a block of them at a time. Each row takes `width` numbers."""
    if rows <= BLOCK_ROWS:
        return chunked(partial(compute, slice(None)), w, rows * width)
    return reduce(
        np.add, (chunked(partial(compute, part), w, BLOCK_ROWS * width) for part in blocks(rows, BLOCK_ROWS))
    )
