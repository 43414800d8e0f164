"""Pictures of many runs, and of what theory says about one."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gdviz.numerics.arrays import Array
from gdviz.text import Notation, count, number, point
from gdviz.views.figures.landscape import weight_axes
from gdviz.views.figures.theme import BLUE, DIVERGING, GREY, LIVE, PURPLE, Figure, axis, dots, line, listed
from gdviz.views.frame import Frame
from gdviz.views.maps import Map

LEGEND = {
    "showlegend": True,
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 13}},
}
FAILED = "rgba(229,23,79,0.4)"
UNFINISHED = "rgba(138,147,160,0.25)"
BASIN_COLORS = [
    "#4C9BE0",
    "#3DBE8B",
    "#F2C744",
    "#B57BE0",
    "#F29CC8",
    "#A9764A",
    "#7FDDE6",
    "#B5D94E",
    "#5560C8",
]
NEIGHBOURHOOD = 3  # basins that come within so many cells of each other must differ in colour


def _run_on_click(found: Map, **names: str) -> Figure:
    """What a click on a trace runs: the map's settings, and those named by the point's x, y or customdata."""
    shared = found.settings.model_dump(include={"solver", "steps"})
    return {"meta": {"run": shared, "names": names}}


def _markers(x: Array, y: Array, name: str, **marker: object) -> Figure:
    return dots(x, y, marker, name=name)


def _here(x: float, y: float, name: str) -> Figure:
    marker = {"color": LIVE, "size": 13, "line": {"color": "white", "width": 2}}
    return dots(np.array([x]), np.array([y]), marker, name=name, hoverinfo="skip")


def _cells(found: Map, z: Array, **style: object) -> Figure:
    cells = {"x": listed(found.x), "y": listed(found.y), "z": listed(z, 3)}
    return {"type": "heatmap", **cells, "hoverongaps": False, **style}


def vertical_line(x: float, label: str, color: str, dash: str, side: str) -> Figure:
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


def _where(found: Map, mask: np.ndarray, color: str, name: str, **more: object) -> Figure:
    """One flat colour over some cells."""
    flat = {"colorscale": [[0, color], [1, color]], "showscale": False, "showlegend": bool(mask.any())}
    return _cells(found, np.where(mask, 1, np.nan), name=name, **flat, **more)


def steps_by_rate(found: Map, lr: float, limit: float | None, notation: Notation) -> Figure:
    done, diverged = np.isfinite(found.values), found.verdicts == "diverging"
    known, steps = found.theory[np.isfinite(found.theory)], found.settings.steps
    ceiling = 2.0 * max(steps, *known, 1)

    def runs(mask: np.ndarray, name: str, **marker: object) -> Figure:
        """Those that did not converge stand in a row at the top, so their tooltip says what they did."""
        ends = [
            count(taken, "step")
            if np.isfinite(taken)
            else f"{verdict.replace('_', ' ')} after {steps:,} steps"
            for taken, verdict in zip(found.values[mask], found.verdicts[mask], strict=True)
        ]
        texts = [
            f"{notation.lr} = {number(rate, 4)}: {end}" for rate, end in zip(found.x[mask], ends, strict=True)
        ]
        heights = np.where(done, np.maximum(found.values, 1), ceiling)[mask]
        hover = {"hovertext": texts, "hoverinfo": "text"}
        return _markers(found.x[mask], heights, name, size=7, **marker) | hover | _run_on_click(found, x="lr")

    traces = [
        line(found.x, np.maximum(found.theory, 1), name="theory", showlegend=bool(len(known))),
        runs(done, "real runs", color=BLUE),
        runs(diverged, "diverges", color=DIVERGING, symbol="x"),
        runs(~done & ~diverged, f"not there after {steps:,}", color=GREY, symbol="triangle-up"),
    ]
    sides = ("top", "bottom") if limit and lr > limit else ("bottom", "top")  # the labels face apart
    rules = [
        vertical_line(lr, "this run", LIVE, "solid", sides[0]),
        *([vertical_line(limit, f"limit {number(limit)}", GREY, "dash", sides[1])] if limit else []),
    ]
    layout = {
        "xaxis": {"type": "log", "title": {"text": f"learning rate {notation.lr}"}, "dtick": 1},
        "yaxis": {
            "type": "log",
            "title": {"text": "steps to converge"},
            "dtick": 1 if ceiling < 1e8 else None,
        },
        "shapes": rules,
        "hoverdistance": -1,  # the nearest run, however far
    }
    return {"data": traces, "layout": layout | LEGEND}


def rate_by_momentum(found: Map, here: tuple[float, float] | None, notation: Notation) -> Figure:
    done, diverged = np.isfinite(found.values), found.verdicts == "diverging"
    marks, unfinished = [1, 3, 10, 30, 100, 300, 1000], f"not there after {found.settings.steps:,} steps"

    def saying(outcome: str) -> Figure:
        hover = f"{notation.lr} = %{{x}}, β = %{{y}}: {outcome}<extra></extra>"
        return {"hovertemplate": hover} | _run_on_click(found, x="lr", y="beta")

    traces = [
        _where(found, diverged, FAILED, "diverges", **saying("diverges")),
        _where(found, ~done & ~diverged, UNFINISHED, unfinished, **saying(unfinished)),
        _cells(
            found,
            np.log10(np.maximum(found.values, 1)),
            colorscale="Viridis",
            reversescale=True,
            customdata=listed(found.values),
            **saying("%{customdata} steps"),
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
    x = axis(f"learning rate {notation.lr}", 0, found.x[-1], showgrid=False)
    y = axis("momentum β", -0.025, 1, showgrid=False)
    return {"data": traces, "layout": {"xaxis": x, "yaxis": y} | LEGEND}


def basin_colors(basin: Array) -> Array:
    """A place in the palette for each cell. Each basin takes the rarest colour that its neighbours lack."""
    colors = np.full(basin.shape, np.nan)
    used = np.zeros(len(BASIN_COLORS))
    for index in np.unique(basin[np.isfinite(basin)]):
        cells = basin == index
        padded = np.pad(cells, NEIGHBOURHOOD)
        near = sliding_window_view(padded, (2 * NEIGHBOURHOOD + 1,) * 2).any(axis=(2, 3))
        clashes = [np.count_nonzero(colors[near] == color) for color in range(len(used))]
        color = np.lexsort((used, clashes))[0]
        colors[cells] = color
        used[color] += 1
    return colors


def basins(found: Map, frame: Frame, start: Array, notation: Notation) -> Figure:
    assert found.starts is not None
    size = len(BASIN_COLORS)
    scale = [[(i + end) / size, color] for i, color in enumerate(BASIN_COLORS) for end in (0, 1)]
    lost, diverged = np.isnan(found.values), found.verdicts == "diverging"
    minima = np.pad(found.theory.reshape(-1, len(frame.half)), ((0, 0), (0, 2 - len(frame.half))))
    ends = [f"to {point(frame.readable(frame.lift(minimum)), 3)}" for minimum in found.theory]
    texts = [
        f"from {point(begin, 3)}: {verdict.replace('_', ' ') if np.isnan(basin) else ends[int(basin)]}"
        for begin, verdict, basin in zip(
            found.starts.reshape(lost.size, -1), found.verdicts.ravel(), found.values.ravel(), strict=True
        )
    ]
    here = np.append(frame.place(start), 0)
    pointed = {"hovertext": np.reshape(texts, lost.shape).tolist(), "hoverinfo": "text", "showlegend": False}
    pointed |= {"customdata": listed(found.starts)} | _run_on_click(found, customdata="start")
    colored = {"colorscale": scale, "zmin": -0.5, "zmax": size - 0.5, "showscale": False, "opacity": 0.8}
    traces = [
        _where(found, diverged, FAILED, "diverges", hoverinfo="skip"),
        _where(found, lost & ~diverged, UNFINISHED, "reaches no minimum", hoverinfo="skip"),
        _cells(found, basin_colors(found.values), hoverinfo="skip", **colored),
        _markers(minima[:, 0], minima[:, 1], "minimum", symbol="diamond", size=9) | {"hoverinfo": "skip"},
        _here(here[0], here[1], "start"),
        _where(found, np.ones(lost.shape, bool), "rgba(0,0,0,0)", "") | pointed,
    ]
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


def rate_times_curvature(steps: np.ndarray, products: Array, notation: Notation) -> Figure:
    """The rate times the steepest curvature at each step. Above 2, a step overshoots."""
    name = f"local {notation.lr}·λmax"
    traces = [
        line(steps, np.clip(products, -1e3, 1e3), LIVE, 2.5, name=name),
        line(steps[[0, -1]], np.full(2, 2.0), dash="dash", name="2: overshoots above"),
    ]
    top = float(np.clip(np.nanmax(products, initial=0), 2.2, 8)) * 1.1
    bottom = float(np.clip(np.nanmin(products, initial=0), -top, 0)) - 0.1
    layout = {"xaxis": {"title": {"text": "step"}}, "yaxis": axis(name, bottom, top)}
    return {"data": traces, "layout": layout | LEGEND}
