"""Pictures of many runs, and of what theory says about one."""

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.text import Notation, number
from gdviz.views.figures.landscape import weight_axes
from gdviz.views.figures.theme import AMBER, BLUE, GREEN, GREY, LIVE, PURPLE, SKY, Figure, dots, line, listed
from gdviz.views.framing import Frame
from gdviz.views.maps import Map

LEGEND = {
    "showlegend": True,
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 13}},
}
FAILED = "rgba(213,94,0,0.35)"
UNFINISHED = "rgba(138,147,160,0.25)"


def _markers(x: Array, y: Array, name: str, **marker: object) -> Figure:
    return dots(x, y, marker, name=name)


def _here(x: float, y: float, name: str) -> Figure:
    return _markers(
        np.array([x]), np.array([y]), name, color=LIVE, size=13, line={"color": "white", "width": 2}
    )


def _cells(found: Map, z: Array, **style: object) -> Figure:
    cells = {"x": listed(found.x), "y": listed(found.y), "z": listed(z, 3)}
    return {"type": "heatmap", **cells, "hoverongaps": False, **style}


def _rule_at(x: float, label: str, color: str, dash: str, side: str) -> Figure:
    text = {
        "text": label,
        "textposition": "middle",
        "yanchor": side,
        "font": {"color": color, "size": 13},
    }
    return {
        "type": "line",
        "x0": x,
        "x1": x,
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "line": {"color": color, "dash": dash},
        "label": text,
    }


def _where(found: Map, mask: np.ndarray, color: str, name: str) -> Figure:
    """One flat colour over some cells."""
    flat = {"colorscale": [[0, color], [1, color]], "showscale": False, "hoverinfo": "name"}
    return _cells(found, np.where(mask, 1, np.nan), name=name, showlegend=bool(mask.any()), **flat)


def steps_by_rate(found: Map, lr: float, limit: float | None, notation: Notation) -> Figure:
    done, diverged = np.isfinite(found.values), found.verdicts == "diverging"
    known = found.theory[np.isfinite(found.theory)]
    ceiling = 2.0 * max(found.steps, *known, 1)
    traces = [
        line(found.x, np.maximum(found.theory, 1), name="theory", showlegend=bool(len(known))),
        _markers(found.x[done], np.maximum(found.values[done], 1), "real runs", color=BLUE, size=7),
        _markers(
            found.x[diverged], np.full(diverged.sum(), ceiling), "diverges", color=LIVE, symbol="x", size=7
        ),
        _markers(
            found.x[~done & ~diverged],
            np.full((~done & ~diverged).sum(), ceiling),
            f"not there after {found.steps:,}",
            color=GREY,
            symbol="triangle-up",
        ),
    ]
    sides = ("top", "bottom") if limit and lr > limit else ("bottom", "top")  # the labels face apart
    rules = [
        _rule_at(lr, "this run", LIVE, "solid", sides[0]),
        *([_rule_at(limit, f"limit {number(limit)}", GREY, "dash", sides[1])] if limit else []),
    ]
    layout = {
        "xaxis": {"type": "log", "title": {"text": f"learning rate {notation.lr}"}, "dtick": 1},
        "yaxis": {
            "type": "log",
            "title": {"text": "steps to converge"},
            "dtick": 1 if ceiling < 1e8 else None,
        },
        "shapes": rules,
        "hovermode": "x",
    }
    return {"data": traces, "layout": layout | LEGEND}


def rate_by_momentum(found: Map, here: tuple[float, float] | None, notation: Notation) -> Figure:
    done, diverged = np.isfinite(found.values), found.verdicts == "diverging"
    marks = [1, 3, 10, 30, 100, 300, 1000]
    traces = [
        _where(found, diverged, FAILED, "diverges"),
        _where(found, ~done & ~diverged, UNFINISHED, f"not there after {found.steps:,}"),
        _cells(
            found,
            np.log10(np.maximum(found.values, 1)),
            colorscale="Viridis",
            reversescale=True,
            customdata=listed(found.values),
            hovertemplate=f"{notation.lr} = %{{x}}, β = %{{y}}: %{{customdata}} steps<extra></extra>",
            colorbar={
                "title": {"text": "steps"},
                "thickness": 12,
                "tickvals": listed(np.log10(marks)),
                "ticktext": marks,
            },
        ),
        line(found.theory, found.y[: len(found.theory)], width=3, name="exact limit"),
    ]
    if here:
        traces.append(_here(*here, "this run"))
    x = {
        "title": {"text": f"learning rate {notation.lr}"},
        "range": [0, float(found.x[-1])],
        "showgrid": False,
    }
    return {
        "data": traces,
        "layout": {
            "xaxis": x,
            "yaxis": {"title": {"text": "momentum β"}, "range": [-0.025, 1], "showgrid": False},
        }
        | LEGEND,
    }


def basins(found: Map, frame: Frame, start: Array, notation: Notation) -> Figure:
    colors = [BLUE, GREEN, AMBER, PURPLE, SKY, "#7A5FC4", "#8C6D4B"]
    scale = [[(i + end) / len(colors), color] for i, color in enumerate(colors) for end in (0, 1)]
    lost, diverged = np.isnan(found.values), found.verdicts == "diverging"
    minima = np.pad(found.theory.reshape(-1, len(frame.half)), ((0, 0), (0, 2 - len(frame.half))))
    here = np.append(frame.place(start), 0)
    traces = [
        _where(found, diverged, FAILED, "diverges"),
        _where(found, lost & ~diverged, UNFINISHED, "reaches no minimum"),
        _cells(
            found,
            found.values % len(colors),
            colorscale=scale,
            zmin=-0.5,
            zmax=len(colors) - 0.5,
            showscale=False,
            opacity=0.7,
            customdata=listed(found.values + 1),
            hovertemplate="to minimum %{customdata}<extra></extra>",
        ),
        _markers(minima[:, 0], minima[:, 1], "minimum", symbol="diamond", size=9) | {"hoverinfo": "skip"},
        _here(here[0], here[1], "start"),
    ]
    if len(minima) <= 9:
        traces[3] |= {
            "mode": "markers+text",
            "text": list(range(1, len(minima) + 1)),
            "textposition": "top center",
        }
    x, y, *_ = [*weight_axes(frame, notation), {"visible": False}]
    return {
        "data": traces,
        "layout": {"xaxis": x | {"showgrid": False}, "yaxis": y | {"showgrid": False}} | LEGEND,
    }


def error_split(steps: np.ndarray, errors: Array, names: list[str]) -> Figure:
    """The error along the steep and the shallow axis, each as a share of the start's whole distance."""
    styles = [(PURPLE, "solid"), (BLUE, "dash")]
    traces = [
        line(steps, np.clip(column, -1e3, 1e3), color, 2.5, dash, name=name)
        for column, name, (color, dash) in zip(errors.T, names, styles, strict=False)
    ]
    reach = float(np.clip(np.abs(errors).max(), 1, 3)) * 1.1
    y = {"title": {"text": "share of the error"}, "range": [-reach, reach], "zeroline": True}
    return {"data": traces, "layout": {"xaxis": {"title": {"text": "step"}}, "yaxis": y} | LEGEND}


def local_load(steps: np.ndarray, loads: Array, notation: Notation) -> Figure:
    name = f"local {notation.lr}·λmax"
    traces = [
        line(steps, np.clip(loads, -1e3, 1e3), LIVE, 2.5, name=name),
        line(steps[[0, -1]], np.full(2, 2.0), dash="dash", name="2: overshoots above"),
    ]
    top = float(np.clip(np.nanmax(loads, initial=0), 2.2, 8)) * 1.1
    return {
        "data": traces,
        "layout": {
            "xaxis": {"title": {"text": "step"}},
            "yaxis": {
                "title": {"text": name},
                "range": [float(np.clip(np.nanmin(loads, initial=0), -top, 0)) - 0.1, top],
            },
        }
        | LEGEND,
    }
