"""Checking the losses in a log against its weights."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gdviz.losses import LOSSES
from gdviz.numerics.arrays import Array, Indices
from gdviz.problems.base import Problem
from gdviz.replays import thresholds
from gdviz.replays.observed import rounding_of
from gdviz.text import number

CHECKED = 40  # rows


@dataclass(frozen=True)
class LossCheck:
    right: bool | None  # None if the loss is none that gdviz knows
    sentence: str
    factor: float | None = None  # the logged loss over the problem's, if they are proportional


def conventions(problem: Problem, rows: int) -> dict[str, float]:
    """The usual ways to write this problem's loss on so many rows, each as a multiple of it."""
    if not (fit := problem.fit):
        return {"the loss as typed": 1.0}
    own = fit.criterion
    if own.is_quadratic:
        # Of two that agree, as on a single row, the mean comes first.
        squared = [
            own,
            *sorted((loss for loss in LOSSES.values() if loss.is_quadratic), key=lambda loss: not loss.mean),
        ]
        return {loss.formula: loss.weight(rows) / own.weight(rows) for loss in squared}
    return {"the mean loss": 1.0, "the summed loss": float(rows)}


def _readings(problem: Problem, w: Array) -> Iterator[tuple[Array, LossCheck]]:
    """What people log under the name of the loss, at these weights."""
    loss = problem.loss(w)
    for name, factor in conventions(problem, problem.rows).items():
        yield factor * loss, LossCheck(True, f"The logged loss is right: it is {name}.", factor)
    for name, factor in conventions(problem, problem.rows).items():
        yield -factor * loss, LossCheck(False, f"The logged loss has the wrong sign: it is minus {name}.")
    if not (fit := problem.fit) or fit.rows * len(w) > thresholds.ROW_GRADIENTS:
        return
    n, y = fit.rows, fit.sample.y
    predicted = fit.predict(w, fit.sample.x)
    r = predicted - y
    squares, table = np.mean(r**2, axis=1), np.mean((predicted - y.mean()) ** 2, axis=1) + y.var()
    measures = {
        "the root mean squared error": np.sqrt(squares),
        "the mean absolute error": np.abs(r).mean(axis=1),
        "the mean squared error": squares,
    }
    for name, values in measures.items():
        yield (
            values,
            LossCheck(True, f"The logged loss is {name}: a fair measure, but not the one descended."),
        )
    wrong = {
        "does not square the residuals": r.mean(axis=1),
        "squares the sum of the residuals, not each one": r.mean(axis=1) ** 2,
        "compares every prediction with every y: flatten both": table,
    }
    if fit.criterion.classifies:
        wrong = {
            "takes logarithms to base 10": loss / np.log(10),
            "takes logarithms to base 2": loss / np.log(2),
            "lacks the term (1 − y)·ln(1 − p)": -np.mean(y * np.log(predicted), axis=1),
            "has the two classes swapped": -np.mean(
                (1 - y) * np.log(predicted) + y * np.log1p(-predicted), axis=1
            ),
        }
    else:
        for factor in (n * n / 2, n * n):
            yield factor * squares, LossCheck(False, "The logged loss multiplies by n: write 1 / (2 * n).")
    for name, values in wrong.items():
        for factor in (1, 0.5, n, n / 2, n * n, n * n / 2, -1, -0.5, -n):
            yield factor * values, LossCheck(False, f"The logged loss is wrong: it {name}.")


def check(
    problem: Problem, path: Array, error: Array, rows: Indices, logged: Array, filled: bool
) -> LossCheck | None:
    """`rows` are the logged steps of `path`. Unless `filled`, the steps between them are not known."""
    known = np.flatnonzero(np.isfinite(logged))
    if len(known) < 2:
        return None
    rounding = rounding_of(logged[known, None])[:, 0]
    chosen = np.unique(np.geomspace(1, len(known), CHECKED).astype(int)) - 1
    checked, rounding = known[chosen], rounding[chosen]
    logged, error, rows = logged[checked], error[checked], rows[checked]
    # A loop may take the loss before the update and log the weights after it, or the other way round.
    shifted = [
        (shift, (rows + shift >= 0) & (rows + shift < len(path)))
        for shift in ((0, -1, 1) if filled else (0,))
    ]
    for shift, kept in shifted:
        w = path[rows[kept] + shift]
        nudged = [
            w + error[kept] * signs for signs in np.random.RandomState(0).choice([-1, 1], (6, w.shape[1]))
        ]
        for values, reading in _readings(problem, np.vstack([w, *nudged])) if len(w) > 1 else ():
            values = values.reshape(-1, len(w))
            slack = 2 * thresholds.MARGIN * np.abs(values - values[0]).max(axis=0) + 2 * rounding[kept]
            slack += thresholds.LOSS_SHARE * np.abs(values[0]) + thresholds.FLOAT32 * np.abs(values[0]).min()
            if (np.abs(values[0] - logged[kept]) <= slack).all():
                return reading
    true = problem.loss(path[rows])
    ratios = logged / true
    if np.ptp(ratios) < 0.01 * abs(ratios[0]):
        return LossCheck(False, f"The logged loss is {number(ratios[0])} times the true one.")
    seen = f"At step {rows[0]:,} it is {number(logged[0], 4)}, where the weights give {number(true[0], 4)}."
    return LossCheck(None, f"The logged loss is not this problem's loss. {seen}")
