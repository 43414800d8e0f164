"""The tab "Closed form": least squares by the textbook formulas. The results are the problem's own."""

from collections.abc import Callable, Sequence

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.problems.linear import LinearModel
from gdviz.text import Notation, rounded
from gdviz.views.panels.blocks import Block, equation, heading, matrices, text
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
    legend,
    operand,
    symbols,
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


def grid(values: Array, rows: int, columns: int = 1) -> list[list[str]]:
    """The top left corner of a matrix that has so many rows and columns."""
    cut = columns > values[0].size
    cells = [[*row, *["…"] * cut] for row in zip(*map(column, np.atleast_2d(values.T)), strict=True)]
    return cells + [["⋮"] * values[0].size + [""] * cut] * (rows > len(values))


class ClosedForm:
    def __init__(self, problem: LinearModel, notation: Notation) -> None:
        self.problem, self.notation, self.names = problem, notation, problem.names(notation)
        assert problem.quadratic
        self.quadratic = problem.quadratic
        self.symbols, self.singular = symbols(problem), bool(problem.null_space.size)
        self.X, self.y = problem.design.matrix[:, :SHOWN_COLUMNS], problem.sample.y
        lengths, height = np.linalg.norm(problem.design.matrix, axis=0), float(np.linalg.norm(self.y))
        shown, self.penalty = lengths[:SHOWN_COLUMNS], problem.rows * problem.options.ridge
        spreads = np.sqrt(problem.rows) * problem.design.standard[1] / problem.design.units[1]
        self.w = (
            self.quadratic.minimum
            if problem.options.ridge
            else denoised(self.quadratic.minimum, height / spreads / 10)
        )
        rss = float(problem.rss(self.quadratic.minimum))
        self.rss = rss if np.sqrt(rss) > NOISE * (lengths @ np.abs(self.w) + height) else 0.0
        self.constant = Constant.of(problem, problem.rows)
        self.gram = f"(XᵀX + nλ{'D' if problem.design.intercept else 'I'})" if self.penalty else "XᵀX"
        squares = denoised(self.X.T @ self.X, np.outer(shown, shown))
        self.left = squares + np.diag([self.penalty * bool(name) for name in self.symbols[:SHOWN_COLUMNS]])
        self.right = denoised(self.X.T @ self.y, shown * height)

    def blocks(self) -> list[Block]:
        problem = self.problem
        line = added(
            [decimal(value) + f" {name}".rstrip() for value, name in zip(self.w, self.symbols, strict=True)]
        )
        blocks = [heading(f"ŷ = {line}, with RSS = {decimal(self.rss)}")]
        if notes := [note for note in (legend(problem), self.ridge_note(), self.singular_note()) if note]:
            blocks.append(text(*notes))
        blocks += self.derivatives()
        if problem.size - problem.design.intercept == 1 and not self.singular:
            blocks += (
                [*self.centred_sums(), *self.raw_sums()] if problem.design.intercept else self.through_zero()
            )
        return [*blocks, *self.normal_equations(), *self.second_derivatives()]

    def ridge_note(self) -> str:
        spared = ", the intercept excepted" * self.problem.design.intercept
        note = f"Ridge adds nλ = {decimal(self.penalty)} times each squared weight to the RSS{spared}."
        return note if self.penalty else ""

    def singular_note(self) -> str:
        note = (
            f"{self.problem.optimum.note} This is one of them. XᵀX has no inverse, so no formula picks one."
        )
        return note if self.singular else ""

    def derivatives(self) -> list[Block]:
        problem, E = self.problem, self.notation.E
        blocks = [text("Set each partial derivative to zero:")]
        for i, (name, symbol) in enumerate(zip(self.names[:SHOWN_COLUMNS], self.symbols, strict=False)):
            total = f"Σ(ŷ − y){symbol}"
            total = f"({total} + nλ{name})" if self.penalty and symbol else total
            line = f"∂{E}/∂{name} = {self.constant.times(total)} = 0"
            if problem.size <= 2:
                terms = [
                    f"{decimal(value)} {name}" for value, name in zip(self.left[i], self.names, strict=True)
                ]
                line += f"   ⇒   {added(terms)} = {decimal(self.right[i])}"
            blocks.append(equation(line))
        return blocks + [text("And likewise for the other weights.")] * (problem.size > SHOWN_COLUMNS)

    def quotient(self, formula: str, top: float, bottom: float) -> Block:
        """The slope, with its working if that has the digits to give it."""
        digits = digits_for(np.divide, (top, bottom), self.w[-1])
        working = f"{decimal(top, digits)} / {decimal(bottom, digits)} = " if digits else ""
        return equation(f"{self.names[-1]} = {formula} = {working}{decimal(self.w[-1])}")

    def through_zero(self) -> list[Block]:
        x = self.symbols[0]
        bottom = f"(Σ{x}² + nλ)" if self.penalty else f"Σ{x}²"
        return [self.quotient(f"Σ{x}y / {bottom}", self.right[0], self.left[0, 0])]

    def centred_sums(self) -> list[Block]:
        (w0, w1), x, xs = self.names, self.symbols[1], self.X[:, 1]
        x_mean, y_mean = (float(denoised(v.mean(), np.abs(v).max())) for v in (xs, self.y))
        dx, dy, bar = xs - x_mean, self.y - y_mean, f"{x}\N{COMBINING MACRON}"
        bottom = f"(Σ({x} − {bar})² + nλ)" if self.penalty else f"Σ({x} − {bar})²"
        top = float(denoised(dx @ dy, np.abs(dx) @ np.abs(dy)))
        digits = digits_for(lambda y, slope, x: minus(y, slope * x), (y_mean, self.w[1], x_mean), self.w[0])
        working = ""
        if digits:
            working = (
                f"{decimal(y_mean, digits)} − {operand(self.w[1], digits)} × {operand(x_mean, digits)} = "
            )
        return [
            text("Solved, with centred sums:"),
            self.quotient(f"Σ({x} − {bar})(y − ȳ) / {bottom}", top, float(dx @ dx) + self.penalty),
            equation(f"{w0} = ȳ − {w1}{bar} = {working}{decimal(self.w[0])}"),
        ]

    def raw_sums(self) -> list[Block]:
        x, n = self.symbols[1], self.problem.rows
        squares = f"(Σ{x}² + nλ)" if self.penalty else f"Σ{x}²"
        blocks = [equation(f"With raw sums, {self.names[1]} = (nΣ{x}y − Σ{x}Σy) / (n{squares} − (Σ{x})²)")]
        sums = (self.right[1], self.left[0, 1], self.right[0], self.left[1, 1])

        def slope(xy: float, x: float, y: float, xx: float) -> float:
            return np.divide(minus(n * xy, x * y), n * xx - x * x)

        if not (digits := digits_for(slope, sums, self.w[1])):
            warning = (
                "On this data that subtracts huge, nearly equal sums, and loses its digits. Centre first."
            )
            return [*blocks, text(warning)]
        xy, x, y, xx = (operand(value, digits) for value in sums)
        working = f"({n} × {xy} − {x} × {y}) / ({n} × {xx} − {x}²)"
        return [*blocks, equation(f"    = {working} = {decimal(self.w[1])}")]

    def normal_equations(self) -> list[Block]:
        problem, size, w = self.problem, self.problem.size, self.notation.w
        unknowns = [[name] for name in self.names[:SHOWN_COLUMNS]] + [["⋮"]] * (size > SHOWN_COLUMNS)
        design = ("X =", grid(self.X[:SHOWN_ROWS], problem.rows, size))
        system = (grid(self.left, size, size), unknowns, "=", grid(self.right, size))
        narrow = size <= 2 and max(len(decimal(value)) for value in self.left.flat) <= 6
        blocks = [
            text(f"As matrices, the normal equations {self.gram}{w} = Xᵀy:"),
            *([matrices(*design, " gives ", *system)] if narrow else [matrices(*system), matrices(*design)]),
            equation(f"{'One solution is ' if self.singular else 'So '}{w} = {vector(self.w)}"),
        ]
        notes = [
            "The column of ones carries the intercept."
            if problem.design.intercept
            else "There is no intercept.",
            "D is the identity, with a 0 for the intercept."
            * bool(self.penalty and problem.design.intercept),
        ]
        if problem.design.scaling != "none":
            notes.append(f"In the data's units, the weights are {vector(problem.coefficients(self.w))}.")
        if not self.singular and self.digits_lost() >= 2:
            notes.append(
                f"Solving from XᵀX can lose {self.digits_lost()} digits here, so these rounded numbers "
                "will not give the weights exactly. gdviz factorises X instead."
            )
        return [*blocks, text(*notes)]

    def digits_lost(self) -> int:
        """By XᵀX's condition number, once its columns' sheer sizes, which do no harm, are taken out."""
        factor = self.quadratic.factor
        return int(min(16, 2 * np.log10(np.linalg.cond(factor / np.linalg.norm(factor, axis=0)))))

    def second_derivatives(self) -> list[Block]:
        problem, E, eigenvalues = self.problem, self.notation.E, self.quadratic.eigenvalues
        hessian, formula = self.constant.value * self.left, self.constant.times(self.gram)
        blocks = [
            heading("Is it a minimum?"),
            matrices(f"Second derivatives: H = {formula} =", grid(hessian, problem.size, problem.size)),
        ]
        if self.singular:
            flat = (
                "No eigenvalue of H is negative, so it is a minimum. Some are 0, so it is not the only one."
            )
            return [*blocks, text(flat)]
        tests = f"∂²{E}/∂{self.names[0]}² = {decimal(hessian[0, 0])} > 0"
        if problem.size == 2:
            entries, determinant = (hessian[0, 0], hessian[1, 1], hessian[0, 1]), float(np.prod(eigenvalues))
            tests += ",   det H = "
            if digits := digits_for(lambda a, d, b: a * d - b * b, entries, determinant):
                a, d, b = (operand(entry, digits) for entry in entries)
                tests += f"{a} × {d} − {b}² = "
            tests += f"{decimal(determinant)} > 0"
        elif problem.size > 2:
            smallest, largest = (decimal(value, 3) for value in eigenvalues[[-1, 0]])
            tests = f"Its eigenvalues run from {smallest} to {largest}, all above 0."
        return [*blocks, equation(tests), text("The loss curves up in every direction: the one minimum.")]
