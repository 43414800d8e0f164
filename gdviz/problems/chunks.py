"""Work through many points a few at a time, so that memory stays small and the cache stays warm."""

from collections.abc import Callable

import numpy as np

from gdviz.problems.base import Array

NUMBERS = 2**15  # in one intermediate array


def chunked(compute: Callable[[Array], Array], w: Array, rows: int = 1) -> Array:
    """Apply `compute` to w shaped (..., d). It takes points shaped (k, d), and works on `rows` rows each."""
    points = np.ascontiguousarray(w, dtype=float).reshape(-1, np.shape(w)[-1])
    size = max(1, NUMBERS // max(rows, 1))
    if len(points) <= size:
        result = compute(points)
    else:
        result = np.concatenate([compute(points[at : at + size]) for at in range(0, len(points), size)])
    return result.reshape(np.shape(w)[:-1] + result.shape[1:])
