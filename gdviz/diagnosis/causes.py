"""What in the data makes a valley steep or narrow."""

from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from gdviz import budgets
from gdviz.data import cells
from gdviz.data.names import short_names
from gdviz.diagnosis import thresholds
from gdviz.numerics.arrays import Array
from gdviz.numerics.quadratic import squared_norm
from gdviz.problems.base import Problem
from gdviz.problems.linear import LinearModel
from gdviz.text import Notation, number, rounded


@dataclass(frozen=True)
class Cause:
    kind: Literal["row", "offset", "units", "correlation", "scales", "dead weight", "outliers"]
    sentence: str
    column: str = ""
    row: int | None = None  # its place in the table
    steep: bool = True  # it lowers the limit; otherwise it only makes the valley long


@cached(WeakKeyDictionary(), key=lambda problem: problem)  # it reads every row
def data_cause(problem: Problem) -> Cause | None:
    model = problem.linear
    return (far_row(model) or badly_scaled(model) or correlated(model)) if model else None


def model_cause(problem: Problem, w: Array, notation: Notation) -> Cause | None:
    """In a typed model or loss: a weight that does nothing at w, or two that act on very different scales."""
    if problem.linear or problem.size < 2:
        return None
    names, optimum = problem.names(notation), problem.optimum.weights
    here = np.abs(problem.finite_hessian(w).diagonal())
    if optimum is not None:
        usual = np.abs(problem.finite_hessian(optimum).diagonal())
        if (dead := here < thresholds.DEAD * usual).any():
            name = names[dead.argmax()]
            return Cause("dead weight", f"Here {name} has almost no effect, as its term has died out.")
    if not 0 < thresholds.SCALES**2 * here.min() < here.max():
        return None
    times = number(rounded(np.sqrt(here.max() / here.min()), 1))
    sharp, dull = names[here.argmax()], names[here.argmin()]
    return Cause("scales", f"The weights' scales differ: {sharp} acts {times} times as strongly as {dull}.")


def shortened(model: LinearModel, name: str) -> str:
    return short_names([*model.design.terms, *model.sample.x_names], 24)[name]


def far_row(problem: LinearModel) -> Cause | None:
    """A row that is further from the others than all of them are from each other."""
    x = problem.sample.x
    if problem.rows < 5:
        return None
    spread = x.std(axis=0)
    shares = ((x - x.mean(axis=0)) / np.where(spread > 0, spread, 1)) ** 2 / (problem.rows - 1)
    row, column = np.unravel_index(shares.argmax(), shares.shape)
    lengths = squared_norm(problem.design.matrix)
    # Among many rows, a far one is a small share of the spread, yet still sets what SGD can bear.
    outlying = (
        shares[row, column] > thresholds.FAR_ROW_SHARE
        or shares[row, column] * problem.rows > thresholds.FAR_ROW_SQUARES
    )
    if not outlying or lengths[row] < thresholds.FAR_ROW_LENGTH * np.partition(lengths, -2)[-2]:
        return None
    name, place = problem.sample.x_names[column], int(problem.sample.positions[row])
    where = f"row {place + 1:,}, where {shortened(problem, name)} = {number(float(x[row, column]), 4)}"
    return Cause("row", f"One far-out row is to blame: {where}.", name, place)


def badly_scaled(problem: LinearModel) -> Cause | None:
    """A column that sits far from zero, or whose size is far from that of the intercept's column of ones."""
    scaling = problem.design.scaling
    if scaling == "standardize":
        return None
    first = int(problem.design.intercept)
    names, columns = problem.design.terms[first:], problem.design.matrix[:, first:]
    mean, spread = columns.mean(axis=0), columns.std(axis=0)
    varies = np.ptp(columns, axis=0) > 0
    size = np.where(varies & problem.design.intercept, spread, np.hypot(mean, spread))
    size[size == 0] = 1
    offset = np.abs(mean) / size
    units = np.ones_like(size) if scaling == "minmax" else np.maximum(size, 1 / size)
    i = int(offset.argmax())
    # Units that are far off outweigh a smaller offset; with fair units, even a mild one narrows the valley.
    if (
        offset[i] > (units.max() if units.max() > thresholds.UNITS else thresholds.OFFSET)
        and np.hypot(mean[i], offset[i]) > thresholds.OFFSET_SIZE
    ):
        how = f"mean {number(mean[i], 4)}, spread only {number(spread[i], 2)}"
        name = shortened(problem, names[i]) + (", scaled to 0–1," if scaling == "minmax" else "")
        return Cause("offset", f"The cause: {name} is not centred ({how}).", names[i])
    if units.max() > thresholds.UNITS:
        i = int(size.argmax() if size.max() > thresholds.UNITS else size.argmin())
        large, largest = bool(size[i] > 1), number(np.abs(problem.design.extremes[:, first + i]).max())
        how = f"its values run to {largest}" if large else f"it varies by only {number(size[i], 2)}"
        return Cause(
            "units",
            f"The units of {shortened(problem, names[i])} are to blame: {how}.",
            names[i],
            steep=large,
        )
    return None


def correlated(problem: LinearModel) -> Cause | None:
    """Two columns that nearly repeat each other. Exact repeats do no harm: their valley is level."""
    kept = np.flatnonzero(np.ptp(problem.design.extremes, axis=0) > 0)
    if len(kept) < 2:
        return None
    correlations = np.triu(np.corrcoef(problem.design.raw[:, kept], rowvar=False), 1)
    likeness = np.abs(correlations) * (np.abs(correlations) < 1 - 1e-13)
    i, j = np.unravel_index(likeness.argmax(), likeness.shape)
    if likeness[i, j] < thresholds.CORRELATION:
        return None
    first, second = problem.design.terms[kept[i]], problem.design.terms[kept[j]]
    digits = 2 + int(-np.log10(1 - likeness[i, j]))
    how = f"nearly repeat each other (correlation {number(correlations[i, j], digits)})"
    return Cause(
        "correlation",
        f"The cause: {shortened(problem, first)} and {shortened(problem, second)} {how}.",
        second,
        steep=False,
    )


@cached(WeakKeyDictionary(), key=lambda problem: problem)
def outliers(problem: Problem) -> tuple[Cause, float] | None:
    """A few rows that make most of the squared error, with the spread of the other residuals."""
    model = problem.linear
    if not (model and problem.quadratic) or model.rows < 5 * model.size:
        return None
    # On a million rows BLAS would start threads for these two products, which costs more than it saves.
    coefficients = model.coefficients(problem.quadratic.minimum)
    residuals = np.einsum("ij,j", model.design.raw, coefficients)
    residuals -= model.sample.y
    sampled = residuals[cells.spread(model.rows, budgets.MEDIAN_ROWS)]
    middle = np.median(sampled)
    spread = 1.4826 * float(np.median(np.abs(sampled - middle)))  # the standard deviation, if normal
    reach = thresholds.OUTLIER * spread
    far = (residuals < middle - reach) | (residuals > middle + reach)
    share = np.sum(residuals[far] ** 2) / np.einsum("i,i", residuals, residuals)
    if not share > thresholds.OUTLIER_SHARE or spread <= 1e-9 * np.abs(model.sample.y).max():
        return None
    place = int(model.sample.positions[np.abs(residuals - middle).argmax()])
    which = f"Row {place + 1:,} is an outlier" if far.sum() == 1 else f"{far.sum():,} rows are outliers"
    return Cause("outliers", f"{which}, with {100 * share:.0f}% of the squared error.", row=place), spread
