"""How the optimum moves as a penalty grows."""

import numpy as np

from gdviz import budgets
from gdviz.errors import InputError
from gdviz.numerics.arrays import Array
from gdviz.problems.build import with_options
from gdviz.problems.linear import LinearModel
from gdviz.text import rounded


def penalty_range(model: LinearModel, penalty: str) -> tuple[float, float]:
    """From a λ that barely matters to one that leaves little of any weight. `penalty` is ridge or lasso."""
    columns = model.design.matrix[:, int(model.design.intercept) :]
    y = model.sample.y
    if model.design.intercept:
        columns, y = columns - columns.mean(axis=0), y - y.mean()
    if penalty == "ridge":
        highest = 100 * float(np.mean(columns**2, axis=0).max())
    else:  # about here, the slope of the loss at zero no longer outweighs the penalty
        slopes = y if model.criterion.classifies else model.criterion.slope(y)
        highest = 1.5 * float(np.abs(slopes @ columns).max()) / model.rows
    highest = rounded(highest or 1.0)
    return highest / (1e5 if penalty == "ridge" else 1e3), highest


def penalty_path(model: LinearModel, penalty: str, points: int = 24) -> tuple[Array, Array]:
    """Values of λ over that range, and the optimal weights at each, with NaN where none was found."""
    if model.rows * model.size * points > budgets.PENALTY_PATH:
        raise InputError("The paths would take too long on so many rows and weights.")
    strengths = np.array([rounded(value) for value in np.geomspace(*penalty_range(model, penalty), points)])
    optima = [with_options(model, **{penalty: strength}).optimum.weights for strength in strengths]
    return strengths, np.array([np.full(model.size, np.nan) if w is None else w for w in optima])
