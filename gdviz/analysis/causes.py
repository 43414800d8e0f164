"""What in the data makes a valley steep or narrow."""

from dataclasses import dataclass

import numpy as np

from gdviz.problems.base import Problem
from gdviz.problems.bowl import squared_norm
from gdviz.problems.fit import WeightedSum
from gdviz.text import number


@dataclass(frozen=True)
class Cause:
    kind: str  # "row", "offset" or "units"
    sentence: str
    column: str = ""
    row: int | None = None  # its place in the table


def data_cause(problem: Problem) -> Cause | None:
    if not isinstance(problem, WeightedSum):
        return None
    return far_row(problem) or badly_scaled(problem)


def far_row(problem: WeightedSum) -> Cause | None:
    """A row that is further from the others than all of them are from each other."""
    x = problem.sample.x
    if problem.rows < 5:
        return None
    spread = x.std(axis=0)
    shares = ((x - x.mean(axis=0)) / np.where(spread > 0, spread, 1)) ** 2 / (problem.rows - 1)
    row, column = np.unravel_index(shares.argmax(), shares.shape)
    lengths = squared_norm(problem.matrix)
    if shares[row, column] < 0.85 or lengths[row] < 5 * np.partition(lengths, -2)[-2]:
        return None
    name, place = problem.sample.x_names[column], int(problem.sample.positions[row])
    sentence = f"One far-out row is to blame: row {place + 1:,}, where {name} = {number(x[row, column], 4)}."
    return Cause("row", sentence, name, place)


def badly_scaled(problem: WeightedSum) -> Cause | None:
    if problem.scaling == "standardize":
        return None
    mean, spread = (part[int(problem.intercept) :] for part in problem.standard)
    names = problem.terms[int(problem.intercept) :]
    varies = np.ptp(problem.raw, axis=0)[int(problem.intercept) :] > 0
    offset = np.abs(mean) / spread * varies * (problem.scaling == "none")
    units = np.maximum(spread, 1 / spread)
    if offset.max() > max(5, units.max()):
        i = int(offset.argmax())
        sentence = f"{names[i]} is not centred: it sits near {number(mean[i], 4)} and varies by only {number(spread[i], 2)}."
        return Cause("offset", sentence, names[i])
    if units.max() > 8:
        i = int(units.argmax())
        size = "large" if spread[i] > 1 else "small"
        return Cause(
            "units",
            f"The units of {names[i]} are to blame: its values are {size} (spread {number(spread[i])}).",
            names[i],
        )
    return None
