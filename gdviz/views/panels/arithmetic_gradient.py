"""The gradient at one point, worked out from the rows."""

from dataclasses import dataclass

import numpy as np

from gdviz.lazy import lazy
from gdviz.numerics.objective import Array, Indices, Objective
from gdviz.problems.base import Problem
from gdviz.problems.fit import Fit, LinearModel
from gdviz.text import Notation
from gdviz.views.panels.blocks import Block, equation, table
from gdviz.views.panels.formatting import (
    SHOWN_COLUMNS,
    SHOWN_ROWS,
    Constant,
    column,
    figure,
    operand,
    symbols,
    tidy,
)

ADDED_CELLS = 10_000  # on more, the sums are read off the problem's own gradient, which is far quicker


@dataclass(frozen=True, eq=False)
class Working:
    """The gradient at w, on a batch of rows or else on all of them."""

    problem: Problem
    w: Array
    batch: Indices | None

    @property
    def count(self) -> int:
        return self.problem.rows if self.batch is None else len(self.batch)

    @lazy
    def objective(self) -> Objective:
        return self.problem if self.batch is None else self.problem.batch(self.batch)

    def first_rows(self, most: int) -> Indices:
        return np.arange(min(most, self.count)) if self.batch is None else self.batch[:most]

    @lazy
    def residuals(self) -> tuple[Array, Array, Array]:
        """ŷ, r = ŷ − y and the size of what was added to get r: for every row, or for those shown."""
        problem = self.problem
        assert isinstance(problem, Fit)
        rows = self.first_rows(self.count if self.count * problem.size <= ADDED_CELLS else SHOWN_ROWS)
        predicted, y = problem.predict(self.w, problem.sample.x[rows]), problem.sample.y[rows]
        sizes = np.abs(predicted) + np.abs(y)
        if problem.sample.classes:
            return predicted, predicted - y, np.abs(predicted - y)
        if isinstance(problem, LinearModel):
            sizes = np.abs(problem.matrix[rows]) @ np.abs(self.w) + np.abs(y)
        return tidy(predicted, sizes), tidy(predicted - y, sizes), sizes

    @lazy
    def ridges(self) -> Array:
        """The ridge penalty on each weight."""
        ridges = np.full(self.problem.size, float(getattr(self.problem, "ridge", 0)))
        ridges[: getattr(self.problem, "intercept", 0)] = 0
        return ridges

    @lazy
    def sums(self) -> Array:
        """Σr·x for each weight."""
        problem, (_, residuals, sizes) = self.problem, self.residuals
        assert isinstance(problem, LinearModel)
        if len(residuals) < self.count:
            return self.objective.gradient(self.w) / Constant.of(problem, self.count).value - self.pulls
        terms = problem.matrix[self.first_rows(self.count)]
        return tidy(residuals @ terms, sizes @ np.abs(terms))

    @property
    def pulls(self) -> Array:
        return self.count * self.ridges * self.w

    @lazy
    def gradient(self) -> Array:
        if not isinstance(self.problem, LinearModel):
            return self.objective.gradient(self.w)
        return Constant.of(self.problem, self.count).value * tidy(self.sums + self.pulls, np.abs(self.pulls))

    def line(self, i: int, name: str, notation: Notation) -> Block:
        """One partial derivative: its formula, the numbers in it and its value."""
        sides = [f"∂{notation.E}/∂{name}"]
        if isinstance(self.problem, LinearModel):
            constant, total = Constant.of(self.problem, self.count), f"Σ{product(symbols(self.problem)[i])}"
            numbers = operand(self.sums[i])
            if ridge := self.ridges[i]:
                pull = f"{self.count} × {figure(ridge)} × {operand(self.w[i])}"
                total, numbers = f"({total} + nλ{name})", f"({figure(self.sums[i])} + {pull})"
            sides.append(constant.times(total))
            if ridge or constant.value != 1:
                sides.append(constant.times(numbers, " × "))
        return equation(" = ".join([*sides, figure(self.gradient[i])]))

    def rows(self) -> list[Block]:
        """The first rows, each with its prediction and residual, over the sums of all the rows."""
        problem = self.problem
        if not isinstance(problem, Fit):
            return []
        rows, sample = self.first_rows(SHOWN_ROWS), problem.sample
        predicted, residuals = (values[:SHOWN_ROWS] for values in self.residuals[:2])
        features: dict[str, Array] = {}
        sums: dict[str, str] = {}
        if isinstance(problem, LinearModel):
            for i, symbol in enumerate(symbols(problem)[:SHOWN_COLUMNS]):
                features |= {symbol: problem.matrix[rows, i]} if symbol else {}
                sums[product(symbol)] = figure(self.sums[i])
        elif len(sample.x_names) == 1:
            features = {"x": sample.x[rows, 0]}
        guess = "p" if sample.classes else "ŷ"
        worked = {guess: predicted, "r": residuals}
        if sums:
            worked |= {product(symbol): residuals * values for symbol, values in features.items()}
        columns = {name: column(values) for name, values in (features | {"y": sample.y[rows]}).items()}
        columns |= {name: [figure(value) for value in values] for name, values in worked.items()}
        body = [
            list(cells) for cells in zip(map(str, sample.positions[rows] + 1), *columns.values(), strict=True)
        ]
        body += [["…"] + [""] * len(columns)] * (self.count > SHOWN_ROWS)
        if sums:
            body.append(["Σ", *(sums.get(name, "") for name in columns)])
        head = [f"r = {guess} − y" if name == "r" else name for name in columns]
        return [table(["row", *head], body, total=bool(sums))]


def product(symbol: str) -> str:
    return f"r·{symbol}" if symbol else "r"
