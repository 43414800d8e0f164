"""How the worked arithmetic writes its numbers and symbols."""

import numpy as np

from gdviz.problems.base import Array
from gdviz.problems.fit import CONVENTIONS, Fit, WeightedSum
from gdviz.text import SUBSCRIPTS, SUPERSCRIPTS, number

DIGITS = 6
NOISE = 1e-14  # what is left of a sum whose terms cancel, as a share of them
LEGEND_ENTRIES = 6


def figure(value: float, digits: int = DIGITS) -> str:
    """Without thousands' commas, which a list of numbers would muddle."""
    return number(value, digits).replace(",", "")


def operand(value: float, digits: int = DIGITS) -> str:
    """A number that follows a sign."""
    return f"({figure(value, digits)})" if value < 0 else figure(value, digits)


def vector(values: Array) -> str:
    parts = [figure(value) for value in values[:8]] + ["…"] * (len(values) > 8)
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def added(terms: list[str]) -> str:
    """The terms with plus signs between them; the middle of a long sum is left out."""
    shown = terms if len(terms) <= 4 else [*terms[:2], "…", terms[-1]]
    return " + ".join(shown).replace("+ −", "− ")


def tidy(values: Array, scale: Array | float) -> Array:
    """Zero in place of rounding noise, given the size of the numbers that were added."""
    return np.where(np.abs(values) < NOISE * np.nan_to_num(scale, posinf=0), 0.0, values)


def constant(problem: Fit, rows: int) -> tuple[float, str]:
    """What multiplies Σ(ŷ − y)x in the gradient, and how it is written. Cross-entropy's is half_mse's."""
    value = 2 * CONVENTIONS[getattr(problem, "convention", "half_mse")].factor(rows)
    if value >= 1:
        return value, figure(value)
    top = 2 if getattr(problem, "convention", "") == "mse" else 1
    return value, f"({top}/{round(top / value)})"


def symbols(problem: WeightedSum) -> list[str]:
    """What each weight multiplies: nothing, x, x₂ or x²; or z, where the columns are rescaled."""
    features, raw = problem.size - problem.intercept, problem.scaling == "none"
    letter, marks = "x" if raw else "z", SUPERSCRIPTS if raw and problem.degree > 1 else SUBSCRIPTS
    numbered = [letter + str(i).translate(marks) for i in range(1, features + 1)]
    if features == 1 or marks is SUPERSCRIPTS:
        numbered[0] = letter
    return [""] * problem.intercept + numbered


def legend(problem: WeightedSum) -> str:
    """A sentence on the columns behind the symbols, if they are not simply x and y."""
    meanings, y = [], problem.sample.y_name
    for symbol, term, shift, scale in zip(symbols(problem), problem.terms, *problem.units, strict=True):
        meaning = f"({term[:30]} − {operand(shift)})" if shift else term[:30]
        meaning += f" / {figure(scale)}" if scale != 1 else ""
        if symbol and symbol != meaning:
            meanings.append(f"{symbol} = {meaning}")
    meanings = meanings[:LEGEND_ENTRIES] + ["…"] * (len(meanings) > LEGEND_ENTRIES)
    meanings += [f"y = {y[:30]}"] * (y != "y")
    return f"Here {', '.join(meanings)}." if meanings else ""
