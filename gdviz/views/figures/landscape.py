"""The contour map and the critical points on it, in frame units with relabelled ticks."""

from typing import Any

import numpy as np

from gdviz.numerics import critical_points
from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective
from gdviz.problems.base import Problem
from gdviz.text import Notation
from gdviz.views.figures.penalty import constraint
from gdviz.views.figures.theme import (
    GREEN,
    GREY,
    LEVEL_LINE,
    PURPLE,
    Figure,
    axis,
    line,
    listed,
    literal,
    ticks,
    with_gaps,
)
from gdviz.views.frame import Frame, fineness

SYMBOLS = {"minimum": ("diamond-open", "local minimum"), "saddle": ("x", "saddle")}
DRAWN_RINGS = [1, 3, 6, 9, 12, 15, 18, 21, 24, 27, 30]
FIELD = "#3F7FBF"
SHADE = "rgba(60,140,215,{:.2f})"  # lower ground is bluer, on light or dark paper
VALLEY = 2  # a bowl that is this many times longer than wide looks like one


def axis_names(frame: Frame, notation: Notation) -> list[str]:
    if frame.weights is None:
        is_long = frame.length_over_width > VALLEY
        return ["along the valley", "across it"] if is_long else ["gentlest direction", "steepest"]
    return [frame.problem.names(notation)[index] for index in frame.weights]


def optimum_names(problem: Problem) -> tuple[str, str]:
    """In full, and short."""
    if problem.quadratic:
        return ("closed form",) * 2 if problem.rows else ("minimum",) * 2
    if problem.convex:
        return "optimum (numerical)", "optimum"
    return ("optimum",) * 2 if problem.optimum.proved else ("best minimum known", "best known")


def weight_ticks(
    frame: Frame, index: int, low: float, high: float, about: int, beyond: float = 0
) -> tuple[Array, list[str]]:
    """Round weights between two places on an axis of the frame. Turned axes count from the optimum."""
    optimum, half = frame.problem.optimum.weights, frame.half[index]
    origin = frame.centre - (optimum if frame.weights is None and optimum is not None else 0)
    middle = origin @ frame.axes[:, index]
    values, labels = ticks(middle + low * half, middle + high * half, about, beyond)
    return (values - middle) / half, labels


def weight_axes(frame: Frame, notation: Notation, about: int = 4, box: Array | None = None) -> list[Figure]:
    """Over the whole frame, or over a box in it; then the ticks go on, for a view that is wider."""
    axes = []
    for index, name in enumerate(axis_names(frame, notation)):
        low, high = (-1, 1) if box is None else box[:, index]
        places, labels = weight_ticks(frame, index, low, high, about, 0 if box is None else 4)
        axes.append(axis(literal(name), low, high, tickvals=listed(places, 6), ticktext=labels))
    return axes


def _level_lines(frame: Frame, z: Array, levels: tuple[float, float, float], **style: Any) -> Figure:
    ruler = listed(np.linspace(-1, 1, len(z)), 4)
    return {
        "type": "contour",
        **{"x": ruler, "y": ruler, "z": listed(z, 4)},
        **{"autocontour": False, "showscale": False, "hoverinfo": "skip"},
        "contours": {"coloring": "none", **dict(zip(("start", "end", "size"), levels, strict=True))},
        "line": {"width": 1.3, "color": LEVEL_LINE, **style},
    }


def _validation_lines(frame: Frame, validation: Objective) -> Figure:
    losses = validation.loss(frame.lift(frame.grid(fineness(frame.problem))))
    shares = np.sqrt(np.minimum((losses - np.fmin.reduce(losses, axis=None)) / frame.top, 4))
    return _level_lines(frame, shares, (0.07, 1, 0.2), color=GREEN, dash="dot", width=1.6)


def _gradient_field(frame: Frame, box: Array) -> Figure:
    middle, reach = box.mean(axis=0), np.ptp(box, axis=0).max() / 2
    tails = middle + frame.grid(11).reshape(-1, 2) * 0.92 * reach
    downhill = -frame.problem.gradient(frame.lift(tails)) @ (frame.axes / frame.half)
    way = 0.1 * reach * downhill / np.hypot(*downhill.T)[:, None]
    heads, side = tails + way, way[:, ::-1] * [-1, 1] * (frame.half[::-1] / frame.half).clip(1 / 3, 3)
    arrows = np.stack(
        [tails, heads, heads - 0.35 * way + 0.2 * side, heads, heads - 0.35 * way - 0.2 * side], 1
    )
    return line(with_gaps(arrows[..., 0]), with_gaps(arrows[..., 1]), FIELD, 1.4)


def _rings(rings: Array) -> list[Figure]:
    """A bowl's level lines, each shaded within. Plotly draws shapes sooner than so many traces."""
    # Plotly never clears the layer "between", so rings there would stay on the next problem's map.
    style = {"layer": "below", "fillcolor": SHADE.format(0.05), "line": {"color": LEVEL_LINE, "width": 1}}
    paths = ["L".join(f"{u:.4f},{v:.4f}" for u, v in ring) for ring in rings[DRAWN_RINGS].tolist()]
    return [{"type": "path", "path": f"M{path}Z", **style} for path in paths]


def _shaded_levels(frame: Frame) -> Figure:
    """The level lines of a surface that is not a bowl, shaded by height."""
    z = np.clip(frame.height(frame.mesh[1]), 0, 2)
    # On a costly loss's coarse grid, the lowest line would break into islands, like local minima.
    lowest = 0.06 if frame.problem.cost < 1e4 else 0.15
    trace = _level_lines(frame, z if frame.log else np.sqrt(z), (lowest, 1, 0.09), width=1)
    trace["contours"]["coloring"] = "heatmap"
    return trace | {"colorscale": [[0, SHADE.format(0.45)], [1, SHADE.format(0)]], "zmin": 0, "zmax": 1}


@np.errstate(all="ignore")
def contour(frame: Frame, notation: Notation, box: Array, field: bool, zero_lines: bool) -> Figure:
    """The map of a box in the frame, whose rows are its lowest and its highest corner."""
    names, notes = axis_names(frame, notation), []
    traces, shapes = ([_shaded_levels(frame)], []) if frame.rings is None else ([], _rings(frame.rings))
    if frame.problem.validation:
        traces.append(_validation_lines(frame, frame.problem.validation))
        notes.append("dotted: validation")
    if found := constraint(frame):
        traces.append(_level_lines(frame, found.excess, (0, 0, 1), color=GREY, dash="dash", width=2))
        u, v = np.round(found.edge, 5).T
        traces.append(line(u, v, PURPLE, 3))
        notes.append(found.note)
    if field:
        traces.append(_gradient_field(frame, box))
    if zero_lines:
        slopes = frame.problem.gradient(frame.lift(frame.grid(fineness(frame.problem)))) @ frame.axes
        for i, (color, dash) in enumerate([(GREEN, "dash"), (PURPLE, "dot")]):
            shares = slopes[..., i] / np.fmax.reduce(np.abs(slopes[..., i]), axis=None)
            traces.append(_level_lines(frame, shares, (0, 0, 1), color=color, dash=dash, width=2.5))
            notes.append(f"{'dashed' if i == 0 else 'dotted'}: ∂{notation.E}/∂{names[i]} = 0")
    aspect: float | None = float(frame.half[0] / frame.half[1])
    if frame.is_narrow:
        aspect = frame.elongation
        notes.append("far narrower than drawn")
    elif not 1 / 2.5 <= frame.half[0] / frame.half[1] <= 5:
        aspect = None
        notes.append("unequal scales: right angles look skewed")
    x, y = weight_axes(frame, notation, 3, box)
    meta = {"aspect": aspect, "limits": [-1, 1] if frame.rings is None else None, "note": " · ".join(notes)}
    return {"data": traces, "layout": {"xaxis": x, "yaxis": y, "shapes": shapes, "meta": meta}}


@np.errstate(all="ignore")
def marked_points(frame: Frame) -> list[dict[str, Any]]:
    """The optimum, a line of optima, and the minima and saddles that a search of the window finds."""
    problem, optimum = frame.problem, frame.problem.optimum
    found: list[tuple[Array, str, str]] = []
    if optimum.weights is not None:
        found.append((optimum.weights[None], "diamond", optimum_names(problem)[0]))
        along = problem.null_space @ (problem.null_space.T @ frame.axes[:, 0])
        if np.linalg.norm(along) > 1e-9 and np.allclose(frame.axes @ (along @ frame.axes), along, atol=1e-9):
            uv, direction = frame.place(optimum.weights), along @ (frame.axes / frame.half)
            reach = [
                np.fmin.reduce(np.abs((np.copysign(1, way * direction) - uv) / direction)) * way
                for way in (-1, 1)
            ]
            found.append((optimum.weights + np.outer(reach, along), "line", "line of optima"))
    if not problem.convex and not frame.is_slice:
        window = tuple(
            (middle - half, middle + half) for middle, half in zip(frame.centre, frame.half, strict=True)
        )
        points = [point for point in critical_points.find(problem, window) if point.kind in SYMBOLS]
        for mark in points[:120]:
            if (
                optimum.weights is None
                or np.abs(frame.place(mark.weights) - frame.place(optimum.weights)).max() > 0.01
            ):
                tied = optimum.loss is not None and mark.loss <= optimum.loss + 1e-9 * frame.top
                style = found[0][1:] if tied else SYMBOLS[mark.kind]
                found.append((mark.weights[None], *style))
    marks = []
    for spots, symbol, label in found:
        uv = np.pad(frame.place(spots), ((0, 0), (0, 2 - len(frame.half))))
        z = frame.height(frame.rise(spots))
        if np.abs(uv).max() <= 1.001 and z.max() <= 1:
            marks.append(
                {
                    "u": listed(uv[:, 0]),
                    "v": listed(uv[:, 1]),
                    "z": listed(z),
                    "symbol": symbol,
                    "name": label,
                    "text": label.removesuffix(" (numerical)"),  # a long label would hide the path
                }
            )
    return marks
