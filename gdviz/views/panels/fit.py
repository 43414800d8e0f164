"""The fitted model in the data's own units, and the data itself."""

import numpy as np

from gdviz.data.table import Table
from gdviz.frozen import read_number
from gdviz.numerics.arrays import Array
from gdviz.problems.fit import Fit
from gdviz.problems.linear import LinearModel
from gdviz.text import count, number
from gdviz.views.panels.blocks import Block, equation, field, heading, table, text
from gdviz.views.stage import Stage

PREVIEW_ROWS, PREVIEW_COLUMNS = 8, 20


def fit(stage: Stage) -> list[Block]:
    problem, notation = stage.problem.fit, stage.notation
    assert problem
    fits = {f"Step {stage.step:,}": stage.live.trace.weights[stage.step, 0]}
    if problem.optimum.weights is not None:
        fits["Closed form" if problem.quadratic else "Optimum"] = problem.optimum.weights
    rows = [
        [name, *(number(w[i], 6) for w in fits.values())] for i, name in enumerate(problem.names(notation))
    ]
    blocks = []
    if model := problem.linear:
        blocks = [equation(f"{name}:  {_equation(model, w)}") for name, w in fits.items()]
        if model.design.scaling != "none":
            own = np.transpose([problem.coefficients(w) for w in fits.values()])
            rows = [[f"{row[0]} (rescaled)", *row[1:]] for row in rows]
            rows += [
                [f"{term} (data units)", *(number(value, 6) for value in values)]
                for term, values in zip(model.design.terms, own, strict=True)
            ]
    rows += [[name, *values] for name, values in _scores(problem, list(fits.values())).items()]
    label = f"Predict {problem.sample.y_name[:30]} at {', '.join(problem.sample.x_names)[:80]} ="
    prediction = [field(label, "new_x", stage.view.new_x), *_predictions(problem, stage.view.new_x, fits)]
    return [*blocks, *prediction, table(["", *fits], rows), text(problem.optimum.note, *problem.sample.notes)]


def _equation(problem: LinearModel, w: Array) -> str:
    terms = [""] * problem.design.intercept + [
        f" · {term}" for term in problem.design.terms[int(problem.design.intercept) :]
    ]
    written = " + ".join(
        number(value, 6) + term for value, term in zip(problem.coefficients(w), terms, strict=True)
    )
    classes, y = problem.sample.classes, problem.sample.y_name
    written = written.replace(" + −", " − ")
    return f"P({y} = {classes[1]}) = σ({written})" if classes else f"{y} = {written}"


def _scores(problem: Fit, fits: list[Array]) -> dict[str, list[str]]:
    sample = problem.sample
    if sample.classes:
        right = [np.mean((problem.predict(w, sample.x) > 0.5) == sample.y) for w in fits]
        return {"Rows classed right": [f"{number(100 * share)}%" for share in right]}
    squares = [float(problem.rss(w)) for w in fits]
    total = float(sample.y.var() * problem.rows) if np.ptp(sample.y) else np.nan
    return {"RSS": [number(rss, 6) for rss in squares], "R²": [number(1 - rss / total, 4) for rss in squares]}


def _predictions(problem: Fit, typed: str, fits: dict[str, Array]) -> list[Block]:
    names = problem.sample.x_names
    if not typed.strip():
        return []
    try:
        x = np.array(
            [read_number(part) for part in typed.replace(";", " ").replace(",", " ").split()]
        ).reshape(-1, len(names))[:10]
    except ValueError:
        return [text(f"Type {count(len(names), 'number')} for each prediction, with spaces between them.")]
    predictions = np.transpose([problem.predict(w, x) for w in fits.values()])
    rows = [
        [", ".join(number(value, 8) for value in row), *(number(value, 6) for value in ys)]
        for row, ys in zip(x, predictions, strict=True)
    ]
    return [table(["At", *fits], rows)]


def data(stage: Stage) -> list[Block]:
    problem, own = stage.problem.fit, stage.table
    assert problem
    sample = problem.sample
    held = f", and {len(problem.held_out.y):,} are held out for validation" if problem.held_out else ""
    fitted = f"{count(problem.rows, 'row')} {'is' if problem.rows == 1 else 'are'} fitted{held}."
    blocks = [text(fitted, *sample.notes)]
    unit, numbers = ("line", own.lines) if own and own.lines is not None else ("row", None)
    for reason, places in sample.left_out.items():
        first = ", ".join(f"{place + 1 if numbers is None else numbers[place]}" for place in places[:12])
        where = f"{unit}{'s' * (len(places) > 1)} {first}{', …' * (len(places) > 12)}"
        blocks.append(text(f"{count(len(places), 'row')} left out, {reason}: {where}."))
    if own and own.notes:
        blocks += [
            heading(f"How {own.name} was read"),
            text(*own.notes, "To overrule it, open “How the file is read” in the sidebar."),
        ]
    table_in_use = own or Table(
        "", dict(zip((*sample.x_names, sample.y_name), (*sample.x.T, sample.y), strict=True))
    )
    shown = table_in_use.only(list(table_in_use.columns)[:PREVIEW_COLUMNS])
    rows = [[cell[:40] for cell in row] for row in shown.text(slice(PREVIEW_ROWS))]
    return [*blocks, heading("The first rows"), table(list(shown.columns), rows)]
