"""A still picture of one run, for notebooks and scripts."""

from typing import Any

import numpy as np

from gdviz.engine import Trace
from gdviz.text import NOTATIONS
from gdviz.views.figures import landscape
from gdviz.views.figures.theme import LIVE, Figure, listed, template
from gdviz.views.framing import frame


@np.errstate(all="ignore")
def run_figure(trace: Trace, title: str) -> Figure:
    """The surface, the path and the optimum."""
    view = frame(trace.problem, trace.weights[0])
    figure = landscape.surface(view, NOTATIONS["w"])
    uv, z, outside = (part[:, 0] for part in view.confine(trace.weights, trace.losses))
    hidden = (
        outside & np.append(True, outside[:-1]) & np.append(outside[1:], True)
    )  # neither leaving nor returning

    def mark(name: str, u: Any, v: Any, z: Any, **style: Any) -> Figure:
        if len(view.half) == 1:
            return {"type": "scatter", "name": name, "x": listed(u), "y": listed(z), **style}
        if figure["layout"]["meta"]["swapped"]:
            u, v = v, u
        return {
            "type": "scatter3d",
            "name": name,
            "x": listed(u),
            "y": listed(v),
            "z": listed(np.add(z, landscape.LIFT)),
            **style,
        }

    def label(name: str, u: Any, v: Any, z: Any, symbol: str) -> Figure:
        return mark(
            name,
            u,
            v,
            z,
            mode="markers+text",
            text=name,
            hoverinfo="name",
            marker={"size": 6, "symbol": symbol},
        )

    u, v = uv[:, 0], uv[:, -1]
    steps = {
        "customdata": listed(trace.losses[:, 0]),
        "hovertemplate": "step %{pointNumber}: E = %{customdata:.5g}",
    }
    path = {
        "mode": "lines+markers",
        "line": {"color": LIVE, "width": 4},
        "marker": {"color": LIVE, "size": 2},
    }
    figure["data"] += [
        mark("path", u, v, np.where(hidden, np.nan, z), **path, **steps),
        label("start", u[:1], v[:1], z[:1], "circle"),
    ]
    if outside.any():
        step = [int(outside.argmax())]
        figure["data"].append(label(f"leaves at step {step[0]}", u[step], v[step], z[step], "x"))
    for spot in landscape.landmarks(view):
        where = spot["name"], spot["u"], spot["v"], spot["z"]
        figure["data"].append(
            mark(*where, mode="lines") if spot["symbol"] == "line" else label(*where, spot["symbol"])
        )
    heading = {"text": title, "subtitle": {"text": landscape.slice_note(view)}}
    figure["layout"] |= {
        "template": template("light"),
        "title": heading,
        "margin": {"l": 50, "r": 10, "t": 70, "b": 40},
    }
    return figure
