"""A still picture of one run, for notebooks and scripts. With no player, Plotly draws all of it."""

from typing import Any

import numpy as np

from gdviz.engine import Trace
from gdviz.numerics.arrays import Array
from gdviz.text import NOTATIONS
from gdviz.views.figures import surface
from gdviz.views.figures.theme import COLORS, Figure, listed, literal, template
from gdviz.views.frame import Frame
from gdviz.views.framing import frame

INK = COLORS["light"]
SIZE = 2.3  # of the scene, in Plotly's units, in which the figure is 2 high


class _Marks:
    """Traces at points (u, v, z) of a frame."""

    def __init__(self, view: Frame) -> None:
        self.matrix = surface.placement(view) if len(view.half) == 2 else None

    def trace(self, name: str, points: Any, **style: Any) -> Figure:
        points, style = np.array(points, dtype=float), {"name": name, "hoverinfo": "skip"} | style
        if self.matrix is None:
            return {"type": "scatter", "x": listed(points[:, 0]), "y": listed(points[:, 2]), **style}
        x, y = self.matrix @ points[:, :2].T
        place = {"x": listed(x, 5), "y": listed(y, 5), "z": listed(points[:, 2], 5)}
        return {"type": "scatter3d", **place, **style}

    def line(self, name: str, points: Any, color: str, width: float, **style: Any) -> Figure:
        return self.trace(name, points, mode="lines", line={"color": color, "width": width}, **style)

    def point(self, name: str, points: Any, symbol: str, color: str = INK["ink"]) -> Figure:
        # Just short of opaque, a mark is drawn after the glass surface, which would otherwise dull it.
        marker = {
            "size": 3 if symbol == "x" and self.matrix is not None else 7,
            "symbol": symbol,
            "color": color,
        }
        return self.trace(name, points, mode="markers+text", text=name, marker=marker, opacity=0.99)

    def texts(self, name: str, points: Any, texts: list[str], position: str) -> Figure:
        font = {"color": INK["muted"], "size": 12}
        return self.trace(name, points, mode="text", text=texts, textposition=position, textfont=font)


def _joined(pieces: Array, height: Array | float) -> Array:
    points = np.full((len(pieces), 3, 3), np.nan)
    points[:, :2, :2], points[:, :2, 2] = pieces[:, :4].reshape(-1, 2, 2), height
    return points.reshape(-1, 3)


def _scenery(view: Frame, shape: dict[str, Any], marks: _Marks) -> list[Figure]:
    """The floor, the level lines and the axes."""
    assert marks.matrix is not None
    pieces, floor = surface.level_lines(view), shape["floor"]
    below = pieces[pieces[:, 4] <= shape["floorUpTo"]]
    traces = [marks.line("floor", _joined(below, floor), INK["floorLine"], 1.5)]
    if shape["glass"]:
        traces.append(
            marks.line("level lines", _joined(pieces, pieces[:, 4:5]), INK["rim"], 1.5, opacity=0.4)
        )
    for axis in shape["axes"]:
        edges = np.array(axis["edges"])
        depths = edges @ marks.matrix[1]
        nearest = depths.sum(axis=1).argmin()
        first, last = np.insert(edges[nearest], 2, floor, axis=1)
        beyond = 1.15 if depths[nearest, 1] < depths[nearest, 0] else -0.15
        ticks = axis["ticks"][:: 1 + len(axis["ticks"]) // 6]
        shares, texts = zip(*ticks, (beyond, literal(axis["name"])), strict=True)
        traces.append(marks.line(axis["name"], [first, last], INK["line"], 2))
        traces.append(
            marks.texts("ticks", first + np.outer(shares, last - first), list(texts), "bottom center")
        )
    u, v, _ = min(shape["hull"], key=lambda point: marks.matrix[0] @ point[:2])  # type: ignore[index]
    heights, texts = zip(*shape["height"]["ticks"], (1.1, shape["height"]["name"]), strict=True)
    traces.append(marks.line("height", [(u, v, floor), (u, v, 1)], INK["line"], 2))
    return [*traces, marks.texts("ticks", [(u, v, z) for z in heights], list(texts), "middle left")]


def _camera(shape: dict[str, Any]) -> Figure:
    azimuth, elevation, depth = (np.mean(shape[name]) for name in ("azimuths", "elevations", "depths"))
    eye = 3 * np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)])
    reach = {"xaxis": [-1.3, 1.3], "yaxis": [-1.3, 1.3], "zaxis": [shape["floor"] - 0.05, 1.15]}
    return {
        **{name: {"range": ends, "visible": False} for name, ends in reach.items()},
        "aspectratio": {"x": SIZE, "y": SIZE, "z": SIZE * depth * (1.2 - shape["floor"]) / 2.6},
        "camera": {
            "eye": dict(zip("xyz", eye.tolist(), strict=True)),
            "projection": {"type": "orthographic"},
        },
        "dragmode": "turntable",
    }


@np.errstate(all="ignore")
def run_figure(trace: Trace, title: str) -> Figure:
    """The surface, the path and the optimum."""
    view = frame(trace.problem, trace.weights[0])
    figure, marks = surface.surface(view, NOTATIONS["w"]), _Marks(view)
    traces, layout = figure["data"], figure["layout"]
    if shape := figure.get("shape"):
        traces[0]["colorscale"] = INK["surface"]
        traces += _scenery(view, shape, marks)
        layout["scene"] |= _camera(shape)

    uv, z, outside = (part[:, 0] for part in view.confine(trace.weights, trace.losses))
    raised = z + (0.012 if shape else 0)  # a surface hides what lies on it
    points = np.column_stack([uv[:, 0], uv[:, -1], raised])
    stays_out = outside & np.append(True, outside[:-1]) & np.append(outside[1:], True)
    color = INK["diverging"] if outside[-1] and trace.losses[-1, 0] > trace.losses[0, 0] else INK["live"]
    path = marks.line(
        "path", np.where(stays_out[:, None], np.nan, points), color, 6 if shape else 3, opacity=0.99
    )
    hover = {
        "customdata": listed(trace.losses[:, 0]),
        "hovertemplate": "step %{pointNumber}: E = %{customdata:.5g}",
    }
    traces += [path | hover | {"hoverinfo": "all"}, marks.point("start", points[:1], "circle")]
    if outside.any():
        step = int(outside.argmax())
        traces.append(marks.point(f"leaves at step {step}", points[[step]], "x", color))
    for spot in figure["criticalPoints"]:
        where = np.transpose([spot["u"], spot["v"], spot["z"]])
        if spot["symbol"] == "line":
            traces.append(marks.line(spot["name"], where, INK["ink"], 4, opacity=0.99))
        else:
            traces.append(marks.point(spot["name"], where, spot["symbol"]))
    heading = {"text": title, "subtitle": {"text": surface.note(view)}}
    margin = {"l": 50, "r": 10, "t": 70, "b": 40}
    return {
        "data": traces,
        "layout": layout | {"template": template("light"), "title": heading, "margin": margin},
    }
