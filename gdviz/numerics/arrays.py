"""The types of arrays."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Window = tuple[tuple[float, float], ...]  # the lowest and highest value of each weight


def irregular_directions(size: int, phase: Indices | int = 0) -> Array:
    """(6, size): fixed directions that no symmetry of a loss is likely to share."""
    return np.sin(np.outer(np.arange(1, 7), np.arange(1, size + 1) ** 2) + phase)
