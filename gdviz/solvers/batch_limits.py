"""The limits on the rate of plain descent when each step sees only a batch of the rows."""

import numpy as np

from gdviz import budgets
from gdviz.numerics.arrays import Array
from gdviz.numerics.quadratic import Quadratic
from gdviz.problems.base import Problem
from gdviz.problems.linear import LinearModel
from gdviz.solvers.theory import Batches, Stability, first_unstable_rate, no_global_limit, spectral_radius

TOO_COSTLY = "The limit is too costly to find for so many rows and weights."


def batch_stability(problem: Problem, batches: Batches) -> Stability:
    steepest = problem.max_batch_curvature(batches.size)
    safe = 2 / steepest if steepest else 0.0  # below this, no batch can overshoot
    model, quadratic = problem.linear, problem.quadratic
    if not quadratic:
        return no_global_limit(problem, safe)
    if not model:
        return Stability("No limit is known for this model with mini-batches.")
    if batches.order == "random":
        return _mean_square(model, quadratic, batches.size, safe)
    if batches.order == "fixed":
        return _epoch(model, quadratic, batches.size, safe)
    note = "No exact limit is known for reshuffled rows. Fixed and random order have one."
    return Stability(note, safe_below=safe)


def _epoch(model: LinearModel, quadratic: Quadratic, size: int, safe: float) -> Stability:
    """In a fixed order, each epoch multiplies the error by the same matrix."""
    span = -(-model.rows // size)
    if span * max(model.size, 3) ** 3 > budgets.EPOCH_MATRIX:
        return Stability(TOO_COSTLY, safe_below=safe)
    epoch = np.split(np.arange(model.rows), range(size, model.rows, size))
    hessians = np.stack([model.batch(rows).hessian(quadratic.minimum) for rows in epoch])

    def radius(rates: Array) -> Array:
        steps = np.eye(model.size) - rates[:, None, None, None] * hessians
        while steps.shape[1] > 1:  # multiply neighbours, later on the left, until one epoch is left
            pairs = steps.shape[1] // 2 * 2
            steps = np.concatenate([steps[:, 1:pairs:2] @ steps[:, 0:pairs:2], steps[:, pairs:]], axis=1)
        return spectral_radius(steps[:, 0])

    note = "Stable while a whole epoch shrinks every error. The limit is the first rate at which it does not."
    limit = first_unstable_rate(radius, 2 / np.linalg.eigvalsh(hessians).max())
    return Stability(note, limit, radius=radius, span=span, safe_below=safe)


def _mean_square(model: LinearModel, quadratic: Quadratic, size: int, safe: float) -> Stability:
    """The squared error's mean obeys I − ηA + η²B, which is stable up to η = 1 / λmax(A⁻¹B)."""
    rank = len(quadratic.eigenvalues)
    if rank > budgets.MEAN_SQUARE_WEIGHTS or model.rows * rank**2 > budgets.MEAN_SQUARE_MATRIX:
        return Stability(TOO_COSTLY, safe_below=safe)
    rows = model.design.matrix @ quadratic.eigenvectors * np.sqrt(size * model.criterion.weight(size))
    outer = (rows[:, :, None] * rows[:, None, :]).reshape(model.rows, -1)
    mean = outer.mean(axis=0)
    covariance = (outer.T @ outer / model.rows - np.outer(mean, mean)).reshape((rank,) * 4)
    eigenvalues = quadratic.eigenvalues * model.batch_share(size)
    noise = covariance.transpose(0, 2, 1, 3).reshape(rank**2, -1) / size
    b = np.diag(np.outer(eigenvalues, eigenvalues).ravel()) + noise
    a = np.sqrt(np.add.outer(eigenvalues, eigenvalues).ravel())
    limit = float(1 / np.linalg.eigvalsh(b / np.outer(a, a))[-1])
    note = "A limit on the mean squared error. Just above it, a run spikes and may come back."
    return Stability(note, limit, mean_square=True, safe_below=limit)
