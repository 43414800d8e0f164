"""How the worked arithmetic writes its numbers and symbols. `decimal`, `column` and `legend` give plain text,
and the others LaTeX."""

from dataclasses import dataclass

import numpy as np

from gdviz.data.names import short_names
from gdviz.numerics.arrays import Array
from gdviz.problems.fit import Fit
from gdviz.problems.linear import LinearModel
from gdviz.text import SUBSCRIPTS, SUPERSCRIPTS, Notation, number
from gdviz.views import typeset

DIGITS = 6
NOISE = 1e-14  # what is left of a sum whose terms cancel, as a share of them
LEGEND_ENTRIES, NAME_CHARACTERS = 6, 30
SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_WEIGHTS = 6, 3, 8
PLAIN_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789" * 2)


def decimal(value: float, digits: int = DIGITS) -> str:
    """Without thousands' commas, which a list of numbers would muddle."""
    return number(value, digits).replace(",", "")


def num(value: float, digits: int = DIGITS) -> str:
    return typeset.numbers(decimal(value, digits))


def operand(value: float, digits: int = DIGITS) -> str:
    """A number that follows a sign, or is raised to a power."""
    needs_brackets = value < 0 or "e" in decimal(value, digits)
    return f"({num(value, digits)})" if needs_brackets else num(value, digits)


def column(values: Array) -> list[str]:
    """Data, with the digits that tell its entries apart: timestamps differ only in their last few."""
    for digits in range(DIGITS, 13):
        cells = [decimal(value, digits) for value in values]
        if len(set(cells)) == len(set(values)):
            return cells
    return [decimal(value) for value in values]


def vector(values: Array) -> str:
    parts = [num(value) for value in values[:SHOWN_WEIGHTS]]
    if len(values) > SHOWN_WEIGHTS:
        parts.append(r"\ldots")
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def added(terms: list[str]) -> str:
    """The terms with plus signs between them; the middle of a long sum is left out."""
    shown = terms if len(terms) <= 4 else [*terms[:2], r"\cdots", terms[-1]]
    return " + ".join(shown).replace(r"+ \num{−", r"- \num{")


def symbol(name: str) -> str:
    """The LaTeX of a name such as w₀, x² or rate."""
    stem = name.rstrip("₀₁₂₃₄₅₆₇₈₉⁰¹²³⁴⁵⁶⁷⁸⁹")
    script = name[len(stem) :]
    if len(stem) > 1:
        stem = r"\mathit{" + stem.replace("_", r"\_") + "}"
    if not script:
        return stem
    return f"{stem}{'_' if script[0] in '₀₁₂₃₄₅₆₇₈₉' else '^'}{{{script.translate(PLAIN_DIGITS)}}}"


def partial(name: str) -> str:
    return rf"\frac{{\partial \E}}{{\partial {name}}}"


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

    def times(self, latex: str, sign: str = "") -> str:
        factor = str(self.top) if self.bottom == 1 else rf"\frac{{{self.top}}}{{{self.bottom}}}"
        return latex if factor == "1" else f"{factor} {sign} {latex}"


def features(problem: LinearModel) -> list[str]:
    """What each weight multiplies, in plain text: nothing, x, x₂ or x²; or z, where columns are rescaled."""
    design = problem.design
    count, raw = problem.size - design.intercept, design.scaling == "none"
    letter, marks = "x" if raw else "z", SUPERSCRIPTS if raw and design.degree > 1 else SUBSCRIPTS
    numbered = [letter + str(i).translate(marks) for i in range(1, count + 1)]
    if count == 1 or marks is SUPERSCRIPTS:
        numbered[0] = letter
    return ["", *numbered] if design.intercept else numbered


def model_equation(problem: LinearModel, notation: Notation) -> str:
    """The prediction ŷ, or a class's probability p, in terms of the weights."""
    pairs = zip(problem.names(notation), features(problem), strict=True)
    score = added([f"{symbol(weight)} {symbol(feature)}" for weight, feature in pairs])
    return rf"p = \frac{{1}}{{1 + e^{{-({score})}}}}" if problem.sample.classes else rf"\hat{{y}} = {score}"


def legend(problem: LinearModel) -> str:
    """A sentence on the columns behind the symbols, if they are not simply x and y."""
    meanings, design, y = [], problem.design, problem.sample.y_name
    short = short_names([*design.terms, y], NAME_CHARACTERS)
    shifts, scales = design.units
    shifts = denoised(shifts, np.abs(design.extremes).max(axis=0))  # the mean of a centred column is 0
    for feature, term, shift, scale in zip(features(problem), design.terms, shifts, scales, strict=True):
        meaning = short[term]
        if shift:
            meaning += f" {'−' if shift > 0 else '+'} {decimal(abs(shift))}"
        if scale != 1:
            meaning = f"({meaning}) / {decimal(scale)}" if shift else f"{meaning} / {decimal(scale)}"
        if feature and feature != meaning.translate(SUBSCRIPTS):
            meanings.append(f"{feature} = {meaning}")
    if len(meanings) > LEGEND_ENTRIES:
        meanings[LEGEND_ENTRIES:] = ["…"]
    if (classes := problem.sample.classes) and tuple(classes) != ("0", "1"):
        meanings.append(f"y = 1 where {short[y]} is “{classes[1][:NAME_CHARACTERS]}”")
    elif y != "y":
        meanings.append(f"y = {short[y]}")
    return f"Here {', '.join(meanings)}." if meanings else ""
