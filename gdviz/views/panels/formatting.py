"""How the worked arithmetic writes its numbers and symbols."""

from dataclasses import dataclass

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.problems.fit import Fit
from gdviz.problems.linear import LinearModel
from gdviz.text import SUBSCRIPTS, SUPERSCRIPTS, number

DIGITS = 6
NOISE = 1e-14  # what is left of a sum whose terms cancel, as a share of them
LEGEND_ENTRIES = 6
SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_WEIGHTS = 6, 3, 8


def decimal(value: float, digits: int = DIGITS) -> str:
    """Without thousands' commas, which a list of numbers would muddle."""
    return number(value, digits).replace(",", "")


def operand(value: float, digits: int = DIGITS) -> str:
    """A number that follows a sign."""
    return f"({decimal(value, digits)})" if value < 0 else decimal(value, digits)


def column(values: Array) -> list[str]:
    """Data, with the digits that tell its entries apart: timestamps differ only in their last few."""
    for digits in range(DIGITS, 13):
        if len(set(cells := [decimal(value, digits) for value in values])) == len(set(values)):
            return cells
    return [decimal(value) for value in values]


def vector(values: Array) -> str:
    parts = [decimal(value) for value in values[:SHOWN_WEIGHTS]] + ["…"] * (len(values) > SHOWN_WEIGHTS)
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def added(terms: list[str]) -> str:
    """The terms with plus signs between them; the middle of a long sum is left out."""
    shown = terms if len(terms) <= 4 else [*terms[:2], "…", terms[-1]]
    return " + ".join(shown).replace("+ −", "− ")


def denoised(values: Array | float, scale: Array | float) -> Array:
    """Without the digits that are rounding noise, given the size of the numbers that were added."""
    unit = 10 ** np.ceil(np.log10(np.maximum(NOISE * np.nan_to_num(scale, posinf=0), 1e-300)))
    noisy = np.abs(values) < unit * 10**DIGITS
    return np.where(noisy, np.rint(np.where(noisy, values, 0) / unit) * unit, values)


@dataclass(frozen=True)
class Constant:
    """What multiplies Σ(ŷ − y)x in the gradient, as a fraction that keeps the number of rows in sight."""

    top: int
    bottom: int

    @classmethod
    def of(cls, problem: Fit, rows: int) -> "Constant":
        top, bottom = float(problem.criterion.constant).as_integer_ratio()
        return cls(top, bottom * rows if problem.criterion.mean else bottom)

    @property
    def value(self) -> float:
        return self.top / self.bottom

    def times(self, words: str, sign: str = " ") -> str:
        factor = str(self.top) if self.bottom == 1 else f"({self.top}/{self.bottom})"
        return words if factor == "1" else f"{factor}{sign}{words}"


def symbols(problem: LinearModel) -> list[str]:
    """What each weight multiplies: nothing, x, x₂ or x²; or z, where the columns are rescaled."""
    features, raw = problem.size - problem.design.intercept, problem.design.scaling == "none"
    letter, marks = "x" if raw else "z", SUPERSCRIPTS if raw and problem.design.degree > 1 else SUBSCRIPTS
    numbered = [letter + str(i).translate(marks) for i in range(1, features + 1)]
    if features == 1 or marks is SUPERSCRIPTS:
        numbered[0] = letter
    return [""] * problem.design.intercept + numbered


def legend(problem: LinearModel) -> str:
    """A sentence on the columns behind the symbols, if they are not simply x and y."""
    meanings, y = [], problem.sample.y_name
    for symbol, term, shift, scale in zip(
        symbols(problem), problem.design.terms, *problem.design.units, strict=True
    ):
        meaning = f"{term[:30]} − {operand(shift)}" if shift else term[:30]
        if scale != 1:
            meaning = f"({meaning}) / {decimal(scale)}" if shift else f"{meaning} / {decimal(scale)}"
        if symbol and symbol != meaning.translate(SUBSCRIPTS):
            meanings.append(f"{symbol} = {meaning}")
    meanings = meanings[:LEGEND_ENTRIES] + ["…"] * (len(meanings) > LEGEND_ENTRIES)
    if (classes := problem.sample.classes) and tuple(classes) != ("0", "1"):
        meanings.append(f"y = 1 where {y[:30]} is “{classes[1][:30]}”")
    elif y != "y":
        meanings.append(f"y = {y[:30]}")
    return f"Here {', '.join(meanings)}." if meanings else ""
