"""The theme of every figure, in light and dark. The hues follow Okabe and Ito's colour-blind-safe set."""

import math
from typing import Any

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.text import number

Figure = dict[str, Any]

LIVE, BLUE, GREEN, PURPLE, AMBER, SKY, GREY = (
    "#D55E00",
    "#1F7FBF",
    "#009E73",
    "#CC79A7",
    "#D99A00",
    "#56B4E9",
    "#8A93A0",
)
PIN_STYLES = [(BLUE, "solid"), (GREEN, "dash"), (PURPLE, "dot"), (AMBER, "dashdot"), (SKY, "longdash")]
GHOST_STYLE = (GREY, "dash")
LEVEL_LINE = "rgba(90,135,180,0.7)"
SURFACE = [[0, "#3F84BE"], [0.35, "#7FB2DE"], [1, "#C6DFF5"]]
INKS = {
    "light": {"paper": "#FFFFFF", "ink": "#1B2330", "muted": "#566172", "grid": "#E4E8ED", "line": "#B4BCC7"},
    "dark": {"paper": "#0E1117", "ink": "#EEF1F5", "muted": "#AAB3C0", "grid": "#272D38", "line": "#505A69"},
}


def template(theme: str) -> Figure:
    """Traces that name no colour take the ink's, so the same figure serves both themes."""
    inks = INKS[theme]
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


def ruled(title: str, low: float, high: float, about: int = 4, **more: Any) -> Figure:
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
