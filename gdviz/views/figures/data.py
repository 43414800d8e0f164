"""The data with the current model drawn over it.

The player knows no model. For every step it gets a few numbers, the step's `fit`, and each moving shape is a
fixed linear combination of those: its points are at offset + fit · basis.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdviz.data.names import short_names
from gdviz.numerics.arrays import Array, Indices
from gdviz.problems.base import Problem
from gdviz.problems.fit import Fit
from gdviz.problems.linear import LinearModel
from gdviz.views.figures.theme import (
    BLUE,
    GREEN,
    LEVEL_LINE,
    PURPLE,
    Figure,
    dots,
    line,
    listed,
    literal,
    padded,
    ticked_axis,
    with_gaps,
)

MOST_POINTS = 400
CURVE_POINTS = 64


@dataclass(frozen=True)
class Shape:
    kind: str  # "model", "part", "residuals" or "points"; a NaN offset breaks a line
    x: Array
    y: Array
    y_basis: Array
    x_basis: Array | None = None


@dataclass(frozen=True)
class DataView:
    figure: Figure
    fit: Callable[[Array], Array]  # weights (..., d) → (..., m), of order 1 within the view
    shapes: list[Shape]
    locate: Callable[[Indices], Array] | None = None  # training rows → (rows, 2), where they are drawn
    handles: dict[str, Any] = field(default_factory=dict)  # the points that the pointer can move


def shown_rows(problem: Fit, most: int = MOST_POINTS) -> Indices:
    """All rows, or a fixed sample that includes the extremes."""
    sample = problem.sample
    if problem.rows <= most:
        return np.arange(problem.rows)
    columns = [sample.y, *sample.x.T[:2]]
    extremes = np.unique([pick(column) for column in columns for pick in (np.argmin, np.argmax)])
    others = np.setdiff1d(np.random.default_rng(0).choice(problem.rows, most, replace=False), extremes)
    return np.union1d(extremes, np.random.default_rng(0).permutation(others)[: most - len(extremes)])


@np.errstate(all="ignore")
def starting_heights(whole: Problem, start: Array) -> tuple[float, ...]:
    """The ends of the starting line, if showing them leaves the data about half of the view."""
    problem = whole.linear
    if not (problem and problem.predicts_linearly and problem.sample.x.shape[1] == 1):
        return ()
    x, low, high = problem.sample.x, problem.sample.y.min(), problem.sample.y.max()
    ends = problem.predict(start, np.array([[x.min()], [x.max()]]))
    if not np.ptp([*ends, low, high]) <= 2 * (high - low):
        return ()
    return tuple(end for end in ends.tolist() if not low <= end <= high)


@np.errstate(all="ignore")
def data_view(whole: Problem, heights: tuple[float, ...] = ()) -> DataView | None:
    if not (problem := whole.fit):
        return None
    features = problem.sample.x.shape[1]
    if features == 1:
        return _over_one_feature(problem, heights)
    if features == 2 and problem.linear:
        return _plane(problem.linear) if problem.predicts_linearly else _decision_boundary(problem.linear)
    return _predicted_against_actual(problem)


def _predictor(problem: Fit, x: Array, span: float) -> tuple[Callable[[Array], Array], Array, Array]:
    """The fit, offset and basis that give the predictions at x."""
    if problem.linear and problem.predicts_linearly:  # d numbers are enough, however many points are drawn
        optimum = problem.default_start if problem.optimum.weights is None else problem.optimum.weights
        basis, factor = np.linalg.qr(problem.linear.design.at(x))
        return lambda w: (w - optimum) @ (factor.T / span), problem.predict(optimum, x), basis.T * span
    middle = float(problem.sample.y.mean())
    return lambda w: (problem.predict(w, x) - middle) / span, np.full(len(x), middle), np.eye(len(x)) * span


def _residuals(x: Array, y: Array, offset: Array, basis: Array) -> Shape:
    """A segment from each point to its prediction."""
    moving = np.zeros((len(basis), len(x), 3))
    moving[:, :, 1] = basis
    return Shape(
        "residuals",
        with_gaps(np.column_stack([x, x])),
        with_gaps(np.column_stack([y, offset])),
        moving.reshape(len(basis), -1),
    )


def _names(problem: Fit, width: int) -> list[str]:
    """The features' names and then the target's, shortened so that no two look the same."""
    names = [*problem.sample.x_names, problem.sample.y_name]
    short = short_names(names, width)
    return [literal(short[name], 2 * width) for name in names]


def _points(x: Array, y: Array, **marker: Any) -> Figure:
    size, opacity = (11, 1) if len(x) <= 25 else (7, 0.8) if len(x) <= 120 else (5, 0.55)
    return dots(x, y, {"size": size, "opacity": opacity, **marker}, hoverinfo="x+y")


def _figure(problem: Fit, traces: list[Figure], x: Figure, y: Figure, shown: int, *notes: str) -> Figure:
    sampled = f"sample: {shown:,} of {problem.rows:,} rows" if shown < problem.rows else ""
    note = " · ".join(part for part in (*notes, sampled) if part)
    return {
        "data": traces,
        "layout": {"xaxis": x, "yaxis": y, "meta": {"note": note}},
    }


def _over_one_feature(problem: Fit, heights: tuple[float, ...]) -> DataView:
    sample, held, rows = problem.sample, problem.held_out, shown_rows(problem)
    x, y = sample.x[rows, 0], sample.y[rows]
    exact = problem.predicts_linearly
    straight = exact and problem.options.degree == 1
    across = padded(np.append(x, held.x if held else []))
    up = padded(np.append(y, held.y if held else []), 0.1 if sample.classes else 0.2)
    up = padded(np.array([*up, *heights]), 0.04 if heights else 0.01)
    span = up[1] - up[0]
    grid = np.linspace(*across, 2 if straight else 200 if exact else CURVE_POINTS)
    fit, offset, basis = _predictor(problem, (np.append(grid, x) if exact else grid)[:, None], span)
    curve = Shape("model", grid, offset[: len(grid)], basis[:, : len(grid)])
    if exact:
        shapes = [_residuals(x, y, offset[len(grid) :], basis[:, len(grid) :]), curve]
    else:  # read the residuals off the drawn curve
        some = slice(None, None, 1 + len(x) // 60)
        between = np.array([np.interp(x[some], grid, row) for row in basis])
        shapes = [_residuals(x[some], y[some], np.interp(x[some], grid, offset), between), curve]
    fit, shapes = _with_parts(
        fit, shapes, lambda w: problem.parts(w, grid[:, None]), problem.default_start, grid, span
    )

    traces = [_points(x, y)]
    if held:
        square = {"color": GREEN, "symbol": "square-open", "line": {"width": 2}}
        traces.append(_points(held.x[:MOST_POINTS, 0], held.y[:MOST_POINTS], **square))
    if (optimum := problem.optimum.weights) is not None:
        traces.insert(0, line(grid, problem.predict(optimum, grid[:, None]), dash="dash", meta="optimum"))
    classes: Figure = (
        {"tickvals": [0, 1], "ticktext": [literal(name, 6) for name in sample.classes]}
        if sample.classes
        else {}
    )
    axes = (
        ticked_axis(_names(problem, 30)[0], *across, 3),
        ticked_axis(_names(problem, 24)[-1], *up, **classes),
    )
    figure = _figure(problem, traces, *axes, len(rows), "squares: validation" if held else "")
    handles = {
        "x": listed(x),
        "y": listed(y),
        "rows": sample.positions[rows].tolist(),
        "straight": straight and problem.size == 2,
        "editable": len(rows) == problem.rows,
    }
    return DataView(
        figure, fit, shapes, lambda rows: np.column_stack([sample.x[rows, 0], sample.y[rows]]), handles
    )


def _with_parts(
    fit: Callable[[Array], Array],
    shapes: list[Shape],
    parts: Callable[[Array], Array],
    start: Array,
    grid: Array,
    span: float,
) -> tuple[Callable[[Array], Array], list[Shape]]:
    """Add a curve for each unit of a model that is a sum."""
    extra = parts(start).size
    if not extra:
        return fit, shapes
    widened = [
        Shape(shape.kind, shape.x, shape.y, np.pad(shape.y_basis, ((0, extra), (0, 0)))) for shape in shapes
    ]
    bases = np.split(np.eye(len(grid) + extra)[:, len(grid) :] * span, extra // len(grid), axis=1)
    units = [Shape("part", grid, 0 * grid, basis) for basis in bases]

    def fit_with_parts(w: Array) -> Array:
        return np.concatenate([fit(w), parts(w).reshape(*w.shape[:-1], -1) / span], axis=-1)

    return fit_with_parts, units + widened


def _plane(problem: LinearModel) -> DataView:
    """An oblique drawing, so that it needs no second WebGL scene."""
    sample, rows = problem.sample, shown_rows(problem, 200)
    low, high = np.transpose([padded(column, 0.03) for column in sample.x.T])
    bottom, top = padded(sample.y, 0.1)

    def drawn(x: Array) -> tuple[Array, Array]:
        """Where the floor under x is drawn; the height adds to the second."""
        first, second = ((x - low) / (high - low)).T
        return first + 0.55 * second, 0.4 * second * (top - bottom)

    marks = np.linspace(0, 1, 5)
    shares = np.array([[(t, 0), (t, 1)] for t in marks] + [[(0, t), (1, t)] for t in marks]).reshape(-1, 2)
    x = np.vstack([low + shares * (high - low), sample.x[rows]])
    m = len(shares)  # x holds the ends of the plane's grid lines, and then the data
    across, lift = drawn(x)
    fit, offset, basis = _predictor(problem, x, top - bottom)
    mesh = np.pad(basis[:, :m].reshape(len(basis), -1, 2), ((0, 0), (0, 0), (0, 1))).reshape(len(basis), -1)
    plane = Shape(
        "model", with_gaps(across[:m].reshape(-1, 2)), with_gaps((offset + lift)[:m].reshape(-1, 2)), mesh
    )
    residuals = _residuals(across[m:], sample.y[rows] + lift[m:], (offset + lift)[m:], basis[:, m:])
    rim = [0, 8, 9, 1, 0]
    traces = [
        line(across[rim], bottom + lift[rim], LEVEL_LINE, 1.3),
        line(across[rim], (offset + lift)[rim], dash="dash", meta="optimum"),
        _points(across[m:], sample.y[rows] + lift[m:]) | {"hoverinfo": "skip"},
    ]
    first, second = _names(problem, 16)[:2]
    axes = (
        ticked_axis(
            f"{first} →    {second} ↗", -0.03, 1.58, showticklabels=False, showgrid=False, showline=False
        ),
        ticked_axis(
            _names(problem, 24)[-1],
            bottom - 0.02 * (top - bottom),
            top + 0.4 * (top - bottom),
            showgrid=False,
        ),
    )

    def locate(rows: Indices) -> Array:
        across, lift = drawn(sample.x[rows])
        return np.column_stack([across, sample.y[rows] + lift])

    figure = _figure(problem, traces, *axes, len(rows), "scale at the front edge")
    return DataView(figure, fit, [residuals, plane], locate)


def _decision_boundary(problem: LinearModel) -> DataView:
    sample, rows = problem.sample, shown_rows(problem)
    low, high = np.transpose([padded(column) for column in sample.x.T])
    middle, half = (high + low) / 2, (high - low) / 2
    probes = problem.design.at(middle + np.array([[0, 0], [1, 0], [0, 1]]) * half)

    def fit(w: Array) -> Array:
        """Two points on the line where the score is zero, in units of the view."""
        scores = w @ probes.T
        normal = scores[..., 1:] - scores[..., :1]
        length = np.hypot(normal[..., :1], normal[..., 1:])
        foot, along = -scores[..., :1] * normal / length**2, normal[..., ::-1] * [-1.5, 1.5] / length
        return np.nan_to_num(np.concatenate([foot - along, foot + along], axis=-1), nan=9)

    shape = Shape(
        "model",
        middle[[0, 0]],
        middle[[1, 1]],
        np.eye(4)[:, [1, 3]] * half[1],
        np.eye(4)[:, [0, 2]] * half[0],
    )
    traces = []
    for value, (color, symbol) in enumerate([(BLUE, "circle-open"), (PURPLE, "triangle-up")]):
        x, y = sample.x[rows][sample.y[rows] == value].T
        traces.append(_points(x, y, color=color, symbol=symbol))
    if problem.optimum.weights is not None:
        x, y = (middle + fit(problem.optimum.weights).reshape(2, 2) * half).T
        traces.append(line(x, y, dash="dash", meta="optimum"))
    axes = [ticked_axis(name, *ends) for name, *ends in zip(_names(problem, 24)[:2], low, high, strict=True)]
    legend = "○ {:.12}  ▲ {:.12}".format(*sample.classes or "01")
    return DataView(
        _figure(problem, traces, axes[0], axes[1], len(rows), legend),
        fit,
        [shape],
        lambda rows: sample.x[rows],
    )


def _predicted_against_actual(problem: Fit) -> DataView:
    sample = problem.sample
    rows = shown_rows(problem, MOST_POINTS if problem.predicts_linearly else CURVE_POINTS)
    actual, ends = sample.y[rows], padded(sample.y, 0.15)
    fit, offset, basis = _predictor(problem, sample.x[rows], float(np.ptp(ends)))
    traces = [line(np.array(ends), np.array(ends), LEVEL_LINE, 1.5)]
    note = ""
    if problem.optimum.weights is not None:
        best = problem.predict(problem.optimum.weights, sample.x[rows])
        traces.append(_points(actual, best, symbol="circle-open", opacity=0.5) | {"meta": "optimum"})
        note = "○ optimum"
    axes = ticked_axis(f"actual {_names(problem, 20)[-1]}", *ends, about=3), ticked_axis("predicted", *ends)
    return DataView(
        _figure(problem, traces, *axes, len(rows), note), fit, [Shape("points", actual, offset, basis)]
    )
