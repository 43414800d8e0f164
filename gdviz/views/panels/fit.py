"""The tab "Fit": the fitted model in the data's own units."""

import re
from itertools import cycle

import numpy as np

from gdviz.data.names import short_names
from gdviz.data.sample import Sample
from gdviz.frozen import read_number
from gdviz.numerics.arrays import Array
from gdviz.problems.fit import Fit
from gdviz.problems.linear import LinearModel
from gdviz.text import SUPERSCRIPTS, count, number, rounded
from gdviz.views.panels.blocks import Block, field, plain_equation, table, text
from gdviz.views.panels.formatting import DIGITS, NAME_CHARACTERS, decimal
from gdviz.views.stage import Stage

MOST_PREDICTIONS = 10
CHECKED_ROWS = 200  # a printed equation is evaluated on so many rows
PRINTED_ERROR = 1e-5  # how far it may be from the fit there, as a share of the fit's range


def fit(stage: Stage) -> list[Block]:
    problem, notation = stage.problem.fit, stage.notation
    assert problem
    fits = {f"Step {stage.step:,}": stage.live.trace.weights[stage.step, 0]}
    if problem.optimum.weights is not None:
        fits["Closed form" if problem.quadratic else "Optimum"] = problem.optimum.weights
    names, weights, blocks = problem.names(notation), list(fits.values()), []
    if model := problem.linear:
        blocks = [plain_equation(f"{name}:  {fitted_equation(model, w)}") for name, w in fits.items()]
        if model.design.scaling != "none":
            names = [f"{name} (rescaled)" for name in names]
            names += [f"{term} (data units)" for term in model.design.terms]
            weights = [np.append(w, problem.coefficients(w)) for w in weights]
    rows = [[name, *(number(w[i], DIGITS) for w in weights)] for i, name in enumerate(names)]
    rows += [[name, *values] for name, values in _scores(problem, list(fits.values())).items()]
    *inputs, target = (variable.name for variable in problem.sample.variables)
    short = short_names([*inputs, target], NAME_CHARACTERS)
    label = f"Predict {short[target]} at {', '.join(short[name] for name in inputs)} ="
    prediction = [field(label, "new_x", stage.view.new_x), *_predictions(problem, stage.view.new_x, fits)]
    return [*blocks, *prediction, table(["", *fits], rows), text(problem.optimum.note, *problem.sample.notes)]


def fitted_equation(problem: LinearModel, w: Array) -> str:
    """The model in the data's units, such that evaluating it as printed gives the fitted values."""
    design, sample = problem.design, problem.sample
    x = sample.x[:: -(-problem.rows // CHECKED_ROWS)]
    scores = design.at(x) @ w
    terms = ["", *design.terms[1:]] if design.intercept else design.terms
    written = _sum(problem.coefficients(w), terms, design.expand(x), scores)
    if not written and design.degree > 1:
        written = _centred_polynomial(x[:, 0], sample.x_names[0], design.degree, scores)
    if not written:
        return "its terms are too large, or cancel too nearly, to be written out."
    return (
        f"P({sample.y_name} = {sample.classes[1]}) = σ({written})"
        if sample.classes
        else f"{sample.y_name} = {written}"
    )


def _sum(coefficients: Array, terms: list[str], values: Array, scores: Array) -> str | None:
    """The terms with as few digits as give these scores; None if no digits do."""
    allowed = PRINTED_ERROR * max(np.ptp(scores), PRINTED_ERROR * np.abs(scores).max())
    for digits in range(DIGITS, 16):
        printed = [rounded(value, digits) for value in coefficients]
        if np.abs(values @ printed - scores).max() <= allowed:
            products = [
                f"{decimal(value, digits)} · {term}" if term else decimal(value, digits)
                for value, term in zip(printed, terms, strict=True)
            ]
            return " + ".join(products).replace(" + −", " − ")
    return None


def _centred_polynomial(x: Array, name: str, degree: int, scores: Array) -> str | None:
    """High powers of years cancel beyond any digits, but those of (year − 1920) / 50 do not."""
    scale = rounded(np.ptp(x) / 2 or 1, 1)
    centre = rounded(round(x.mean() / scale, 1) * scale, 15)
    powers = np.vander((x - centre) / scale, degree + 1, increasing=True)
    if not np.isfinite(scores).all():
        return None
    terms = ["", "u", *(f"u{str(power).translate(SUPERSCRIPTS)}" for power in range(2, degree + 1))]
    written = _sum(np.linalg.lstsq(powers, scores)[0].astype(float), terms, powers, scores)
    shift = f"{'−' if centre >= 0 else '+'} {decimal(abs(centre), 15)}"
    return written and f"{written}, where u = ({name} {shift}) / {decimal(scale)}"


def _scores(problem: Fit, fits: list[Array]) -> dict[str, list[str]]:
    sample = problem.sample
    if sample.classes:
        right = [np.mean((problem.predict(w, sample.x) > 0.5) == sample.y) for w in fits]
        return {"Rows classed right": [f"{number(100 * share)}%" for share in right]}
    squares = [float(problem.rss(w)) for w in fits]
    total = float(sample.y.var() * problem.rows) if np.ptp(sample.y) else np.nan
    return {"RSS": [number(rss, 6) for rss in squares], "R²": [number(1 - rss / total, 4) for rss in squares]}


def inputs_to_predict(sample: Sample, typed: str) -> Array:
    """(predictions, chosen columns): the numbers for a view's `new_x`; a ValueError if it has none.

    Semicolons part cells, which may be dates or words. Plain numbers may also be parted by spaces or commas.
    """
    inputs = sample.variables[:-1]
    try:
        numbers = [variable.number(cell.strip()) for variable, cell in zip(cycle(inputs), typed.split(";"))]
    except ValueError:
        numbers = [read_number(part) for part in re.findall(r"[^\s,;]+", typed)]
    return np.reshape(numbers, (-1, len(inputs)))


def _predictions(problem: Fit, typed: str, fits: dict[str, Array]) -> list[Block]:
    inputs = problem.sample.variables[:-1]
    if not typed.strip():
        return []
    try:
        x = inputs_to_predict(problem.sample, typed)[:MOST_PREDICTIONS]
    except ValueError:
        return [
            text(f"Type {count(len(inputs), 'value')} for each prediction, with semicolons between them.")
        ]
    predictions = np.transpose([problem.predict(w, problem.sample.encode(x)) for w in fits.values()])
    rows = []
    for values, ys in zip(x, predictions, strict=True):
        where = ", ".join(variable.text(value) for variable, value in zip(inputs, values, strict=True))
        rows.append([where, *(number(y, DIGITS) for y in ys)])
    return [table(["At", *fits], rows)]
