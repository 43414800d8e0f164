"""The error surface and its contour map, in frame units with relabelled ticks."""

from typing import Any

import numpy as np

from gdviz.numerics import critical_points
from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective
from gdviz.problems.base import Problem
from gdviz.text import Notation, number, rounded
from gdviz.views.figures.theme import (
    BLUE,
    GREEN,
    LEVEL_LINE,
    PURPLE,
    SURFACE,
    Figure,
    axis,
    line,
    listed,
    literal,
    tick_label,
    ticks,
    with_gaps,
)
from gdviz.views.framing import Frame, fineness

LIFT = 0.012  # the surface hides a line that lies exactly on it
SYMBOLS = {"minimum": ("diamond-open", "local minimum"), "saddle": ("x", "saddle")}
# It looks nearly along the first axis, since on raw data the path zig-zags along the second.
CAMERA = {
    "eye": {"x": 1.78, "y": -0.78, "z": 1.05},
    "center": {"x": 0, "y": -0.08, "z": -0.16},
    "up": {"x": 0, "y": 0, "z": 1},
}
DRAWN_RINGS = [2, 4, 7, 10, 13, 16, 20]


def axis_names(frame: Frame, notation: Notation) -> list[str]:
    if frame.weights is None:
        return ["shallowest axis", "steepest axis"]
    return [frame.problem.names(notation)[index] for index in frame.weights]


def optimum_names(problem: Problem) -> tuple[str, str]:
    """In full, and short."""
    if problem.quadratic:
        return ("closed form",) * 2 if problem.rows else ("minimum",) * 2
    return ("optimum (numerical)", "optimum") if problem.convex else ("best minimum known", "best known")


def _origin(frame: Frame) -> Array:
    """What the ticks read at u = v = 0. Turned axes count from the optimum."""
    optimum = frame.problem.optimum.weights
    return (frame.centre - (optimum if frame.weights is None and optimum is not None else 0)) @ frame.axes


def weight_axes(frame: Frame, notation: Notation, about: int = 4, beyond: float = 0) -> list[Figure]:
    axes = []
    for name, middle, half in zip(axis_names(frame, notation), _origin(frame), frame.half, strict=True):
        values, labels = ticks(middle - half, middle + half, about, beyond)
        axes.append(axis(literal(name), -1, 1, tickvals=listed((values - middle) / half, 6), ticktext=labels))
    return axes


def _height_axis(frame: Frame, notation: Notation) -> Figure:
    if frame.log:
        rises = 10.0 ** (np.floor(np.log10(frame.top)) - np.arange(3))
        values = frame.base + np.append(0, rises)
        labels = [tick_label(value) for value in values]
    else:
        values, labels = ticks(frame.base, frame.base + frame.top)
    title = f"{notation.E} (log)" if frame.log else notation.E
    return axis(title, -0.04, 1.04, tickvals=listed(frame.height(values - frame.base), 6), ticktext=labels)


def _trimmed(frame: Frame) -> tuple[Array, Array]:
    """The mesh, cut off at the top. Points just above it slide down to it, which leaves a clean rim."""
    uv, rise = frame.mesh
    z = frame.height(np.where(rise >= -0.04 * frame.top, rise, np.nan))
    cut_uv, cut_z = uv.copy(), np.where(z <= 1 + 1e-9, z, np.nan)
    if z.ndim == 2:
        rows, columns = np.nonzero(z > 1 + 1e-9)
        for down, across in [(1, 1), (1, -1), (-1, 1), (-1, -1), (0, 1), (0, -1), (1, 0), (-1, 0)]:
            beside = np.clip(rows + down, 0, len(z) - 1), np.clip(columns + across, 0, len(z) - 1)
            fits = z[beside] <= 1
            here, there = (rows[fits], columns[fits]), (beside[0][fits], beside[1][fits])
            share = (1 - z[there]) / (z[here] - z[there])
            cut_uv[here], cut_z[here] = uv[there] + share[:, None] * (uv[here] - uv[there]), 1
    return cut_uv, cut_z


def slice_note(frame: Frame) -> str:
    quadratic = frame.problem.quadratic
    if frame.is_slice:
        through = "start" if frame.problem.optimum.weights is None else "optimum"
        projected = "The path is a projection, at its true height."
        return f"A slice through the {through} of {frame.problem.size} weights. {projected}"
    if frame.weights is None:
        longer = (
            f", which is {number(rounded(quadratic.condition**0.5))}× longer than wide" if quadratic else ""
        )
        return f"The axes are turned and stretched to fit the valley{longer}."
    return ""


@np.errstate(all="ignore")
def surface(frame: Frame, notation: Notation) -> Figure:
    """E over two weights, or the curve of E over one."""
    uv, z = _trimmed(frame)
    axes, height = weight_axes(frame, notation), _height_axis(frame, notation)
    if len(axes) == 1:
        return {
            "data": [line(uv[:, 0], z, BLUE, 3)],
            "layout": {"xaxis": axes[0], "yaxis": height | {"range": [-0.12, 1.04]}},
        }
    x, y = uv[..., 0], uv[..., 1]
    if swapped := not frame.problem.convex:  # show a landscape as its contour lies, with u across
        x, y, axes = y, x, [axes[1] | {"range": [1, -1]}, axes[0]]
    traces: list[Figure] = [
        {
            "type": "surface",
            "uid": "grid" if frame.rings is None else "rings",  # a reused trace keeps its old level lines
            **{"x": listed(x, 4), "y": listed(y, 4), "z": listed(z, 4)},
            **{"colorscale": SURFACE, "cmin": 0, "cmax": 1, "showscale": False, "hoverinfo": "none"},
            "opacity": 0.45 if frame.rings is not None else 0.7,
            "lighting": {"ambient": 0.95, "diffuse": 0.2, "specular": 0.02},
            "contours": {
                "x": {"highlight": False},
                "y": {"highlight": False},
                "z": {
                    "highlight": False,
                    "show": frame.rings is None,
                    "start": 0.04,
                    "end": 1,
                    "size": 0.1,
                    "color": "#5A87B4",
                },
            },
        }
    ]
    if frame.rings is not None:
        u, v, level = (listed(with_gaps(part[DRAWN_RINGS]), 4) for part in (x, y, z))
        style = {"color": "#5A87B4", "width": 2}
        traces.append(
            {
                "type": "scatter3d",
                "mode": "lines",
                "x": u,
                "y": v,
                "z": level,
                "line": style,
                "hoverinfo": "skip",
            }
        )
    if swapped and _hidden_by_a_wall(frame):  # turn the surface round, since only the user moves the camera
        axes = [axis | {"range": axis["range"][::-1]} for axis in axes]
    far_end = axes[0]["range"][0]  # a tick there would run into those of the height
    axes[0]["ticktext"] = [
        text if at * far_end < 0.7 else ""
        for at, text in zip(axes[0]["tickvals"], axes[0]["ticktext"], strict=True)
    ]
    scene = {
        **{"xaxis": axes[0], "yaxis": axes[1], "zaxis": height},
        "aspectmode": "manual",
        "aspectratio": {"x": 1.1, "y": 1.1, "z": 0.95 if frame.problem.convex else 0.6},
        "camera": CAMERA,
        "dragmode": "turntable",
    }
    return {
        "data": traces,
        "layout": {"scene": scene, "meta": {"note": slice_note(frame), "swapped": swapped}},
    }


def _hidden_by_a_wall(frame: Frame) -> bool:
    """Whether the side nearest to the camera is much the higher one."""
    z = np.clip(np.nan_to_num(frame.height(frame.mesh[1])), 0, 1)
    return bool(z[: len(z) // 4].mean() > z[-len(z) // 4 :].mean() + 0.25)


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
    shares = np.sqrt(np.minimum((losses - np.nanmin(losses)) / frame.top, 4))
    return _level_lines(frame, shares, (0.07, 1, 0.2), color=GREEN, dash="dot", width=1.6)


def _gradient_field(frame: Frame) -> Figure:
    tails = frame.grid(11).reshape(-1, 2) * 0.92
    downhill = -frame.problem.gradient(frame.lift(tails)) @ (frame.axes / frame.half)
    heads = tails + 0.1 * downhill / np.hypot(*downhill.T)[:, None]
    x, y = (with_gaps(np.column_stack([tails[:, i], heads[:, i]])) for i in (0, 1))
    heads_only = {
        "symbol": "arrow",
        "angleref": "previous",
        "size": [0, 8, 0] * len(tails),
        "color": LEVEL_LINE,
        "line": {"width": 0},
    }
    return line(x, y, LEVEL_LINE, 1.3) | {"mode": "lines+markers", "marker": heads_only}


@np.errstate(all="ignore")
def contour(frame: Frame, notation: Notation, field: bool = False, zero_lines: bool = False) -> Figure:
    names, notes = axis_names(frame, notation), []
    if frame.rings is not None:
        u, v = np.round(frame.rings[DRAWN_RINGS], 4).transpose(2, 0, 1)
        traces = [line(with_gaps(u), with_gaps(v), LEVEL_LINE, 1.3)]
    else:
        z = np.clip(frame.height(frame.mesh[1]), 0, 2)
        # On a costly loss's coarse grid, the lowest line would break into islands, like local minima.
        lowest = 0.06 if frame.problem.cost < 1e4 else 0.15
        traces = [_level_lines(frame, z if frame.log else np.sqrt(z), (lowest, 1, 0.09))]
    if frame.problem.validation:
        traces.append(_validation_lines(frame, frame.problem.validation))
        notes.append("dotted: validation")
    if field:
        traces.append(_gradient_field(frame))
    if zero_lines:
        slopes = frame.problem.gradient(frame.lift(frame.grid(fineness(frame.problem)))) @ frame.axes
        for i, (color, dash) in enumerate([(GREEN, "dash"), (PURPLE, "dot")]):
            shares = slopes[..., i] / np.nanmax(np.abs(slopes[..., i]))
            traces.append(_level_lines(frame, shares, (0, 0, 1), color=color, dash=dash, width=2.5))
            notes.append(f"{'dashed' if i == 0 else 'dotted'}: ∂{notation.E}/∂{names[i]} = 0")
    aspect = float(frame.half[0] / frame.half[1])
    equal = 1 / 2.5 <= aspect <= 5
    if not equal:
        notes.append("unequal scales: right angles look skewed")
    x, y = weight_axes(frame, notation, 3, beyond=2)
    meta = {"aspect": aspect if equal else None, "bounded": frame.rings is None, "note": " · ".join(notes)}
    return {"data": traces, "layout": {"xaxis": x, "yaxis": y, "meta": meta}}


@np.errstate(all="ignore")
def landmarks(frame: Frame) -> list[dict[str, Any]]:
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
        uv, z = (
            np.pad(frame.place(spots), ((0, 0), (0, 2 - len(frame.half)))),
            frame.height(frame.rise(spots)),
        )
        if np.abs(uv).max() <= 1.001 and z.max() <= 1:
            marks.append(
                {
                    "u": listed(uv[:, 0]),
                    "v": listed(uv[:, 1]),
                    "z": listed(z),
                    "symbol": symbol,
                    "name": label,
                }
            )
    return marks
