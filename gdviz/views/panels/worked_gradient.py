"""The gradient at one point, worked out from the rows."""

from dataclasses import dataclass

import numpy as np

from gdviz import budgets
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array, Indices
from gdviz.numerics.objective import Objective
from gdviz.problems.base import Problem
from gdviz.problems.linear import LinearModel
from gdviz.text import Notation
from gdviz.views.panels.blocks import Block, equation, table
from gdviz.views.panels.formatting import (
    SHOWN_COLUMNS,
    SHOWN_ROWS,
    Constant,
    column,
    decimal,
    denoised,
    features,
    num,
    operand,
    partial,
    symbol,
)


@dataclass(frozen=True, eq=False)
class WorkedGradient:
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
        problem = self.problem.fit
        assert problem
        rows = self.first_rows(
            self.count if self.count * problem.size <= budgets.WORKED_SUM_CELLS else SHOWN_ROWS
        )
        predicted, y = problem.predict(self.w, problem.sample.x[rows]), problem.sample.y[rows]
        sizes = np.abs(predicted) + np.abs(y)
        if problem.sample.classes:
            return predicted, predicted - y, np.abs(predicted - y)
        if problem.linear:
            sizes = np.abs(problem.linear.design.matrix[rows]) @ np.abs(self.w) + np.abs(y)
        return denoised(predicted, sizes), denoised(predicted - y, sizes), sizes

    @lazy
    def model(self) -> LinearModel:
        assert self.problem.linear
        return self.problem.linear

    @lazy
    def slopes(self) -> Array:
        """What each row's features are multiplied by: its residual, or the loss's own slope there."""
        criterion, residuals = self.model.criterion, self.residuals[1]
        return criterion.slope(residuals) if criterion.slope_formula else residuals

    def product(self, feature: str) -> str:
        slope = self.model.criterion.slope_symbol
        return f"{slope}·{feature}" if feature else slope

    @lazy
    def sums(self) -> Array:
        """Σr·x for each weight."""
        problem, (_, residuals, sizes) = self.model, self.residuals
        if len(residuals) < self.count:
            return self.objective.gradient(self.w) / Constant.of(problem, self.count).value - self.penalties
        terms = problem.design.matrix[self.first_rows(self.count)]
        return denoised(self.slopes @ terms, sizes @ np.abs(terms))

    @property
    def penalties(self) -> Array:
        return self.count * (self.model.ridge * self.w + self.model.lasso * np.sign(self.w))

    @lazy
    def gradient(self) -> Array:
        if not self.problem.linear:
            return self.objective.gradient(self.w)
        return Constant.of(self.model, self.count).value * denoised(
            self.sums + self.penalties, np.abs(self.penalties)
        )

    def penalty_terms(self, i: int, name: str) -> dict[str, str]:
        """What each penalty adds to a weight's sum: its formula, and the same with numbers."""
        ridge, lasso, terms = self.model.ridge[i], self.model.lasso[i], {}
        if ridge:
            terms[rf"n\lambda {name}"] = rf"{self.count} \times {num(ridge)} \times {operand(self.w[i])}"
        if lasso:
            formula = rf"n\lambda{'_1' if ridge else ''} \operatorname{{sign}}({name})"
            terms[formula] = rf"{self.count} \times {num(lasso)} \times {operand(np.sign(self.w[i]))}"
        return terms

    def line(self, i: int, name: str, notation: Notation) -> Block:
        """One partial derivative: its formula, the numbers in it and its value."""
        sides = [partial(name)]
        if self.problem.linear:
            constant, numbers = Constant.of(self.model, self.count), operand(self.sums[i])
            total = rf"\sum {self.model.criterion.slope_symbol} {symbol(features(self.model)[i])}"
            if terms := self.penalty_terms(i, name):
                total = rf"\left({' + '.join([total, *terms])}\right)"
                numbers = f"({' + '.join([num(self.sums[i]), *terms.values()])})"
            sides.append(constant.times(total))
            if terms or constant.value != 1:
                sides.append(constant.times(numbers, r"\times"))
        return equation(" = ".join([*sides, num(self.gradient[i])]), notation)

    def rows(self) -> list[Block]:
        """The first rows, each with its prediction and residual, over the sums of all the rows."""
        problem = self.problem.fit
        if not problem:
            return []
        rows, sample = self.first_rows(SHOWN_ROWS), problem.sample
        predicted, residuals = (values[:SHOWN_ROWS] for values in self.residuals[:2])
        inputs: dict[str, Array] = {}
        sums: dict[str, str] = {}
        if problem.linear:
            for i, feature in enumerate(features(self.model)[:SHOWN_COLUMNS]):
                inputs |= {feature: self.model.design.matrix[rows, i]} if feature else {}
                sums[self.product(feature)] = decimal(self.sums[i])
        elif len(sample.x_names) == 1:
            inputs = {"x": sample.x[rows, 0]}
        guess = "p" if sample.classes else "ŷ"
        worked = {guess: predicted, "r": residuals}
        if sums:
            slopes = worked[self.product("")] = self.slopes[:SHOWN_ROWS]
            worked |= {self.product(feature): slopes * values for feature, values in inputs.items()}
        columns = {name: column(values) for name, values in (inputs | {"y": sample.y[rows]}).items()}
        columns |= {name: [decimal(value) for value in values] for name, values in worked.items()}
        body = [
            list(cells) for cells in zip(map(str, sample.positions[rows] + 1), *columns.values(), strict=True)
        ]
        if self.count > SHOWN_ROWS:
            body.append(["…"] + [""] * len(columns))
        if sums:
            body.append(["Σ", *(sums.get(name, "") for name in columns)])
        head = [f"r = {guess} − y" if name == "r" else name for name in columns]
        return [table(["row", *head], body, total=bool(sums))]
