"""The theme of every figure, in light and dark."""

import base64
import math
from typing import Any

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.text import number

Figure = dict[str, Any]

LIVE, DIVERGING = "#FF8A1F", "#E5174F"
BLUE, GREEN, PURPLE, GREY = "#1F7FBF", "#009E73", "#B565D8", "#8A93A0"
LEVEL_LINE = "rgba(70,130,190,0.65)"
# Colour is never the only cue, so each place in the palette has its own dashes too.
PIN_DASHES = ["solid", "dash", "dot", "dashdot", "longdash"]
# The scenery is blue, the live run orange and a diverging one crimson, so no pinned run is any of those.
COLORS: dict[str, dict[str, Any]] = {
    "light": {
        **{"paper": "#FFFFFF", "ink": "#1B2330", "muted": "#566172", "grid": "#E4E8ED", "line": "#B4BCC7"},
        **{"live": "#F7790B", "liveInk": "#B85200", "diverging": "#DC0B47", "ghost": "#6B7482"},
        "pins": ["#0B9444", "#8E30C9", "#7A4A21", "#E255B8", "#9A9400"],
        "surface": [[0, "#1D5BA6"], [0.3, "#3A8FDD"], [0.65, "#7CC8FA"], [1, "#C4ECFF"]],
        **{"level": "#174A85", "rim": "#2A66A8", "floor": "#F1F5FA", "floorLine": "#B3C7DE"},
        **{"optimum": "#FFE14D", "optimumEdge": "#1B2330", "validation": GREEN},
        **{"gradient": "#00794F", "components": ["#8E30C9", "#7A4A21"]},
    },
    "dark": {
        **{"paper": "#0E1117", "ink": "#EEF1F5", "muted": "#AAB3C0", "grid": "#272D38", "line": "#505A69"},
        **{"live": "#FF9A2E", "liveInk": "#FFAE57", "diverging": "#FF4D7D", "ghost": "#B6BEC9"},
        "pins": ["#7BE85C", "#D39BFF", "#E3C39D", "#FF9EE2", "#F2EA3D"],
        "surface": [[0, "#35D6DB"], [0.3, "#2398D1"], [0.65, "#2F62C4"], [1, "#3B3AA0"]],
        **{"level": "#CFE8FF", "rim": "#9FB8FF", "floor": "#151B27", "floorLine": "#36466B"},
        **{"optimum": "#FFFFFF", "optimumEdge": "#0E1117", "validation": "#2FC79B"},
        **{"gradient": "#8CF5A8", "components": ["#DDB0FF", "#F5DDA8"]},
    },
}


def template(theme: str) -> Figure:
    """Traces that name no colour take the ink's, so the same figure serves both themes."""
    inks = COLORS[theme]
    axis = {
        "gridcolor": inks["grid"],
        "linecolor": inks["line"],
        "zeroline": False,
        "exponentformat": "power",
    }
    flat = axis | {"showline": True, "fixedrange": True, "title": {"standoff": 4}}
    in_3d = axis | {"showbackground": False, "showspikes": False, "tickfont": {"color": inks["muted"]}}
    layout = {
        "colorway": [inks["ink"]],
        "paper_bgcolor": inks["paper"],
        "plot_bgcolor": inks["paper"],
        "font": {"color": inks["ink"], "size": 14},
        "showlegend": False,
        "hovermode": "closest",
        "xaxis": flat,
        "yaxis": flat,
        "scene": dict.fromkeys(("xaxis", "yaxis", "zaxis"), in_3d),
    }
    return {"layout": layout}


def literal(text: str, most: int = 40) -> str:
    """Users' text, kept from being read as a link or a placeholder."""
    text = text if len(text) <= most else text[: most - 1] + "…"
    return "".join(f"&#{ord(char)};" if char in "&<>%$" else char for char in text)


def listed(values: Array, decimals: int | None = None) -> Any:
    """Nested lists, with None for what is not finite."""
    values = np.asarray(values, dtype=float)
    values = values if decimals is None else np.round(values, decimals)
    finite = np.isfinite(values)
    return (values if finite.all() else np.where(finite, values, np.array(None))).tolist()


def encoded(values: Array, kind: str = "f8") -> dict[str, str]:
    """An array in base64, which the player unpacks."""
    with np.errstate(over="ignore"):
        packed = np.ascontiguousarray(values, dtype="<" + kind)
    return {"array": kind, "base64": base64.b64encode(packed.tobytes()).decode()}


def tick_label(value: float, digits: int = 3) -> str:
    """A tick's label: 250k, not 250,000."""
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if max(size, 1e4) <= abs(value) < 1e3 * size:
            return number(value / size, digits) + suffix
    return number(value, digits).replace(",", "") if abs(value) < 1e4 else number(value, digits)


def ticks(low: float, high: float, about: int = 4, beyond: float = 0) -> tuple[Array, list[str]]:
    """Round values between low and high, continued for `beyond` times that span on each side."""
    rough = max(high - low, 1e-14 * abs(high), 1e-300) / about
    unit = 10.0 ** math.floor(math.log10(rough))
    step = unit * min((1, 2, 5, 10), key=lambda size: abs(math.log(size * unit / rough)))
    extra = beyond * (high - low)
    values = (
        np.arange(math.ceil((low - extra) / step), math.floor((high + extra) / step) + 1, dtype=float) * step
    )
    digits = max(3, int(math.log10(max(abs(low), abs(high), step) / step)) + 2)
    return values, [tick_label(value, digits) for value in values]


def axis(title: str, low: float, high: float, **more: Any) -> Figure:
    return {"title": {"text": title}, "range": [float(low), float(high)], **more}


def ticked_axis(title: str, low: float, high: float, about: int = 4, **more: Any) -> Figure:
    """An axis with short, round ticks."""
    values, labels = ticks(low, high, about)
    return axis(title, low, high, **{"tickvals": listed(values), "ticktext": labels, **more})


def padded(values: Array, share: float = 0.07) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = (high - low) * share or abs(high) * 0.1 or 1.0
    return low - margin, high + margin


def line(
    x: Array, y: Array, color: str | None = None, width: float = 2, dash: str = "solid", **more: Any
) -> Figure:
    style = {"width": width, "dash": dash} | ({"color": color} if color else {})
    return {
        "type": "scatter",
        "mode": "lines",
        "x": listed(x),
        "y": listed(y),
        "line": style,
        "hoverinfo": "skip",
        **more,
    }


def dots(x: Array, y: Array, marker: dict[str, Any], **more: Any) -> Figure:
    return {"type": "scatter", "mode": "markers", "x": listed(x), "y": listed(y), "marker": marker, **more}


def with_gaps(pieces: Array) -> Array:
    """Pieces shaped (pieces, points) as one line, with gaps between them."""
    return np.column_stack([pieces, np.full(len(pieces), np.nan)]).ravel()
