"""Gauss quadrature of a sample: a few weighted points that give the same sums as all of its points."""

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.progress import pulse

LOG_ERROR = -37  # e to this power is below the rounding error


def gauss_rule(x: Array, size: int) -> tuple[Array, Array]:
    """Nodes and weights such that Σ weight·f(node) = Σ f(x) for each polynomial f of degree below 2·size.

    Lanczos's recurrence gives a tridiagonal matrix whose eigenvalues are the nodes (Golub and Welsch, 1969).
    """
    values, counts = np.unique(x, return_counts=True)
    if len(values) <= size:
        return values, counts.astype(float)
    middle = (values[0] + values[-1]) / 2
    centred, diagonal, off_diagonal = values - middle, list[float](), [0.0]
    vector, previous = np.sqrt(counts / len(x)), np.zeros(len(values))
    for _ in range(size):
        pulse()
        following = centred * vector - off_diagonal[-1] * previous
        diagonal.append(following @ vector)
        following -= diagonal[-1] * vector
        off_diagonal.append(np.sqrt(following @ following))
        if not off_diagonal[-1]:  # the remaining values differ by less than rounding
            break
        vector, previous = following / off_diagonal[-1], vector
    nodes, eigenvectors = np.linalg.eigh(np.diag(diagonal) + np.diag(off_diagonal[1:-1], -1))
    return middle + nodes, len(x) * eigenvectors[0] ** 2


def widest_span(size: int, analytic_within: float) -> float:
    """The widest span of x on which a rule of this size is exact to rounding, for a function f.

    f has no singularity closer to the real axis than `analytic_within`. The error then falls like
    ρ^(−2·size), where ρ belongs to the Bernstein ellipse of that height.
    """
    return float(2 * analytic_within / np.sinh(-LOG_ERROR / (2 * size)))
