"""Level lines of a surface, as straight pieces that a canvas can draw."""

import numpy as np

from gdviz.numerics.arrays import Array


def _triangles(points: Array) -> Array:
    """(triangles, 3, 3): each cell of a mesh in two halves, with the corners in order of height."""
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    halves = np.stack([np.stack([a, b, c], axis=2), np.stack([a, c, d], axis=2)]).reshape(-1, 3, 3)
    halves = halves[np.isfinite(halves).all(axis=(1, 2))]
    return np.take_along_axis(halves, np.argsort(halves[..., 2])[..., None], axis=1)


def _crossing(low: Array, high: Array, level: Array) -> Array:
    share = (level - low[:, 2]) / (high[:, 2] - low[:, 2])
    return low[:, :2] + share[:, None] * (high - low)[:, :2]


@np.errstate(all="ignore")
def segments(uv: Array, z: Array, levels: Array) -> Array:
    """Marching triangles. Each row has u and v at both ends of a piece, its level, and the gradient there."""
    triangles = _triangles(np.dstack([uv, z]))
    which, index = np.nonzero((triangles[:, :1, 2] < levels) & (levels <= triangles[:, 2:, 2]))
    (low, middle, high), level = triangles[which].swapaxes(0, 1), levels[index]
    first = _crossing(low, high, level)
    below = (level <= middle[:, 2])[:, None]
    second = _crossing(np.where(below, low, middle), np.where(below, middle, high), level)
    normal = np.cross(middle - low, high - low)
    pieces = np.column_stack([first, second, level, -normal[:, :2] / normal[:, 2:]])
    return pieces[np.isfinite(pieces).all(axis=1) & (np.abs(first - second).max(axis=1) > 1e-5)]
