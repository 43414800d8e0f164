"""The tab "Closed form": least squares by the textbook formulas. The results are the problem's own."""

from collections.abc import Callable, Sequence

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.problems.linear import LinearModel
from gdviz.text import Notation, point, rounded
from gdviz.views import typeset
from gdviz.views.panels import blocks
from gdviz.views.panels.blocks import Block, heading, text
from gdviz.views.panels.formatting import (
    DIGITS,
    NOISE,
    SHOWN_COLUMNS,
    SHOWN_ROWS,
    Constant,
    added,
    column,
    decimal,
    denoised,
    features,
    legend,
    num,
    operand,
    partial,
    symbol,
    vector,
)
from gdviz.views.stage import Stage


def solve(stage: Stage) -> list[Block]:
    problem = stage.problem.linear
    assert problem
    return stage.computed(_blocks, problem, stage.notation)


def _blocks(problem: LinearModel, notation: Notation) -> list[Block]:
    return ClosedForm(problem, notation).blocks()


def digits_for(formula: Callable[..., float], operands: Sequence[float], result: float) -> int | None:
    """The fewest digits with which a reader who works the formula gets the result; None if no digits do."""
    slack = 1e-5 * abs(result)
    slack = min(slack, 1.0) if abs(result) < 1e9 else slack  # up to there, every whole digit is written
    for digits in range(DIGITS, 16):
        worked = formula(*(np.float64(rounded(value, digits)) for value in operands))
        if abs(worked - result) <= slack:
            return digits
    return None


def minus(first: float, second: float) -> float:
    return float(denoised(np.array(first - second), abs(first)))


def fraction(top: str, bottom: str) -> str:
    return rf"\frac{{{top}}}{{{bottom}}}"


def matrix(cells: Sequence[Sequence[str]], rows: int, columns: int = 1) -> str:
    """The LaTeX of a matrix that has so many rows and columns, from the cells of its top left corner."""
    lines = [[*row, r"\cdots"] if columns > len(row) else list(row) for row in cells]
    if rows > len(cells):
        lines.append([r"\vdots"] * len(cells[0]))
    return r"\begin{bmatrix}" + r" \\ ".join(" & ".join(line) for line in lines) + r"\end{bmatrix}"


def cells_of(values: Array) -> list[list[str]]:
    columns = map(column, np.atleast_2d(values.T))
    return [[typeset.numbers(cell) for cell in row] for row in zip(*columns, strict=True)]


class ClosedForm:
    def __init__(self, problem: LinearModel, notation: Notation) -> None:
        assert problem.quadratic
        design, minimum = problem.design, problem.quadratic.minimum
        self.problem, self.quadratic, self.notation = problem, problem.quadratic, notation
        self.names = [symbol(name) for name in problem.names(notation)]
        self.features = [symbol(name) for name in features(problem)]
        self.intercept, self.singular = design.intercept, bool(problem.null_space.size)
        self.constant, self.penalty = Constant.of(problem, problem.rows), problem.rows * problem.options.ridge
        self.X, self.y = design.matrix[:, :SHOWN_COLUMNS], problem.sample.y

        lengths, y_length = np.linalg.norm(design.matrix, axis=0), float(np.linalg.norm(self.y))
        spreads = np.sqrt(problem.rows) * design.standard[1] / design.units[1]
        self.w = minimum if self.penalty else denoised(minimum, y_length / spreads / 10)
        rss = float(problem.rss(minimum))
        self.rss = rss if np.sqrt(rss) > NOISE * (lengths @ np.abs(self.w) + y_length) else 0.0

        # The two sides of the normal equations.
        lengths = lengths[:SHOWN_COLUMNS]
        squares = denoised(self.X.T @ self.X, np.outer(lengths, lengths))
        self.left = squares + np.diag(problem.rows * problem.ridge[:SHOWN_COLUMNS])
        self.right = denoised(self.X.T @ self.y, lengths * y_length)
        identity = "D" if self.intercept else "I"
        self.gram = rf"(X^\top X + n\lambda {identity})" if self.penalty else r"X^\top X"

    def equation(self, *sides: str) -> Block:
        return blocks.equation(" = ".join(side for side in sides if side), self.notation)

    def penalized(self, squares: str) -> str:
        return rf"{squares} + n\lambda" if self.penalty else squares

    def blocks(self) -> list[Block]:
        line = added([f"{num(value)} {name}" for value, name in zip(self.w, self.features, strict=True)])
        found = [self.equation(r"\hat{y}", rf"{line}, \quad \mathrm{{RSS}}", num(self.rss)), *self.notes()]
        found += self.derivatives()
        if self.problem.size - self.intercept == 1 and not self.singular:
            found += [*self.centred_sums(), *self.raw_sums()] if self.intercept else self.through_zero()
        return [*found, *self.normal_equations(), *self.second_derivatives()]

    def notes(self) -> list[Block]:
        notes = [legend(self.problem)]
        if self.penalty:
            spared = ", the intercept excepted" if self.intercept else ""
            notes.append(
                f"Ridge adds nλ = {decimal(self.penalty)} times each squared weight to the RSS{spared}."
            )
        if self.singular:
            notes += [
                self.problem.optimum.note,
                "This is one of them. XᵀX has no inverse, so no formula picks one.",
            ]
        return [text(*notes)] if any(notes) else []

    def derivatives(self) -> list[Block]:
        found = [text("Set each partial derivative to zero:")]
        for i, (name, feature) in enumerate(zip(self.names[:SHOWN_COLUMNS], self.features, strict=False)):
            total = rf"\sum(\hat{{y}} - y) {feature}"
            if self.penalty and feature:
                total = rf"\left({total} + n\lambda {name}\right)"
            zero = "0"
            if self.problem.size <= 2:
                terms = [f"{num(value)} {name}" for value, name in zip(self.left[i], self.names, strict=True)]
                zero += rf" \;\Rightarrow\; {added(terms)} = {num(self.right[i])}"
            found.append(self.equation(partial(name), self.constant.times(total), zero))
        if self.problem.size > SHOWN_COLUMNS:
            found.append(text("And likewise for the other weights."))
        return found

    def slope(self, formula: str, top: float, bottom: float) -> Block:
        """With its working, if that has the digits to give it."""
        digits = digits_for(np.divide, (top, bottom), self.w[-1])
        working = fraction(num(top, digits), num(bottom, digits)) if digits else ""
        return self.equation(self.names[-1], formula, working, num(self.w[-1]))

    def through_zero(self) -> list[Block]:
        x = self.features[0]
        formula = fraction(rf"\sum {x} y", self.penalized(rf"\sum {x}^2"))
        return [self.slope(formula, self.right[0], self.left[0, 0])]

    def centred_sums(self) -> list[Block]:
        (w0, w1), x, xs = self.names, self.features[1], self.X[:, 1]
        x_mean, y_mean = (float(denoised(v.mean(), np.abs(v).max())) for v in (xs, self.y))
        dx, dy, centred = xs - x_mean, self.y - y_mean, rf"({x} - \bar{{{x}}})"
        formula = fraction(rf"\sum{centred}(y - \bar{{y}})", self.penalized(rf"\sum{centred}^2"))
        top = float(denoised(dx @ dy, np.abs(dx) @ np.abs(dy)))
        digits = digits_for(lambda y, slope, x: minus(y, slope * x), (y_mean, self.w[1], x_mean), self.w[0])
        working = ""
        if digits:
            working = (
                rf"{num(y_mean, digits)} - {operand(self.w[1], digits)} \times {operand(x_mean, digits)}"
            )
        return [
            text("Solved, with centred sums:"),
            self.slope(formula, top, float(dx @ dx) + self.penalty),
            self.equation(w0, rf"\bar{{y}} - {w1} \bar{{{x}}}", working, num(self.w[0])),
        ]

    def raw_sums(self) -> list[Block]:
        name, x, n = self.names[1], self.features[1], self.problem.rows
        squares = rf"(\sum {x}^2 + n\lambda)" if self.penalty else rf"\sum {x}^2"
        formula = fraction(rf"n\sum {x} y - \sum {x} \sum y", rf"n{squares} - (\sum {x})^2")
        sums = (self.right[1], self.left[0, 1], self.right[0], self.left[1, 1])

        def slope(xy: float, x: float, y: float, xx: float) -> float:
            return np.divide(minus(n * xy, x * y), n * xx - x * x)

        if not (digits := digits_for(slope, sums, self.w[1])):
            warning = (
                "On this data that subtracts huge, nearly equal sums, and loses its digits. Centre first."
            )
            return [text("With raw sums:"), self.equation(name, formula), text(warning)]
        xy, x, y, xx = (operand(value, digits) for value in sums)
        working = fraction(rf"{n} \times {xy} - {x} \times {y}", rf"{n} \times {xx} - {x}^2")
        return [text("With raw sums:"), self.equation(name, formula, working, num(self.w[1]))]

    def normal_equations(self) -> list[Block]:
        problem, size = self.problem, self.problem.size
        unknowns = matrix([[name] for name in self.names[:SHOWN_COLUMNS]], size)
        notes = ["The column of ones carries the intercept." if self.intercept else "There is no intercept."]
        if self.penalty and self.intercept:
            notes.append("D is the identity, with a 0 for the intercept.")
        if problem.design.scaling != "none":
            notes.append(
                f"In the data's units, the weights are {point(problem.coefficients(self.w), DIGITS)}."
            )
        if not self.singular and self.digits_lost() >= 2:
            notes.append(
                f"Solving from XᵀX can lose {self.digits_lost()} digits here, so these rounded numbers "
                "will not give the weights exactly. gdviz factorises X instead."
            )
        return [
            text("As matrices, the normal equations:"),
            self.equation(
                rf"{self.gram} \w",
                r"X^\top y, \quad X",
                matrix(cells_of(self.X[:SHOWN_ROWS]), problem.rows, size),
            ),
            self.equation(
                matrix(cells_of(self.left), size, size) + unknowns, matrix(cells_of(self.right), size)
            ),
            self.equation(rf"\text{{{'One solution is' if self.singular else 'So'} }} \w", vector(self.w)),
            text(*notes),
        ]

    def digits_lost(self) -> int:
        """By XᵀX's condition number, once its columns' sheer sizes, which do no harm, are taken out."""
        factor = self.quadratic.factor
        return int(min(16, 2 * np.log10(np.linalg.cond(factor / np.linalg.norm(factor, axis=0)))))

    def second_derivatives(self) -> list[Block]:
        size, eigenvalues = self.problem.size, self.quadratic.eigenvalues
        hessian = self.constant.value * self.left
        found = [
            heading("Is it a minimum? The second derivatives"),
            self.equation("H", self.constant.times(self.gram), matrix(cells_of(hessian), size, size)),
        ]
        if self.singular:
            flat = (
                "No eigenvalue of H is negative, so it is a minimum. Some are 0, so it is not the only one."
            )
            return [*found, text(flat)]
        if size > 2:
            smallest, largest = (decimal(value, 3) for value in eigenvalues[[-1, 0]])
            found.append(text(f"Its eigenvalues run from {smallest} to {largest}, all above 0."))
        else:
            curvature = fraction(r"\partial^2 \E", rf"\partial {self.names[0]}^2")
            found.append(self.equation(curvature, f"{num(hessian[0, 0])} > 0"))
        if size == 2:
            entries, determinant = (hessian[0, 0], hessian[1, 1], hessian[0, 1]), float(np.prod(eigenvalues))
            working = ""
            if digits := digits_for(lambda a, d, b: a * d - b * b, entries, determinant):
                a, d, b = (operand(entry, digits) for entry in entries)
                working = rf"{a} \times {d} - {b}^2"
            found.append(self.equation(r"\det H", working, f"{num(determinant)} > 0"))
        return [*found, text("The loss curves up in every direction: the one minimum.")]
