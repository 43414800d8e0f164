"""Curves against a setting: the loss against a growing rate, and the weights against a penalty."""

from collections.abc import Sequence

import numpy as np

from gdviz.diagnosis.rate_in_time import RangeTest
from gdviz.numerics.arrays import Array
from gdviz.text import Notation, number, rounded
from gdviz.views.figures.maps import BASIN_COLORS, LEGEND, vertical_line
from gdviz.views.figures.theme import (
    BLUE,
    GREEN,
    GREY,
    LIVE,
    PIN_DASHES,
    Figure,
    axis,
    line,
    literal,
    padded,
    ticked_axis,
)

MOST_NAMED = 8  # a longer legend would crowd out the paths
CONSTANT = {"schedule": "constant", "rate_changes": []}  # a rate that the test suggests is meant to stay


def _log_axis(title: str, values: Sequence[float]) -> Figure:
    return axis(title, *padded(np.log10(values), 0.03), type="log", dtick=1)


def loss_by_rate(test: RangeTest, limit: float | None, notation: Notation) -> Figure:
    """A click on a point runs that rate."""
    first, lowest = float(test.losses[0]), float(np.nanmin(test.losses))
    fall = first - lowest or abs(first) or 1.0
    ceiling = first + 0.35 * fall  # the rise beyond it would flatten the fall that the test is about
    rates = np.array([rounded(rate, 3) for rate in test.rates])
    texts = [
        f"{notation.lr} = {number(rate)}: {notation.E} = {number(loss)}"
        for rate, loss in zip(rates, test.losses, strict=True)
    ]
    curve = line(rates, np.minimum(test.losses, ceiling + fall), BLUE, 3, hovertext=texts, hoverinfo="text")
    curve["meta"] = {"run": CONSTANT, "names": {"x": "lr"}}
    thumb = rounded(test.rule_of_thumb)
    rules = [vertical_line(thumb, f"rule of thumb {number(thumb)}", GREEN, "dot", "bottom")]
    if limit:
        rules.append(vertical_line(limit, f"exact limit {number(limit)}", GREY, "dash", "top"))
    layout = {
        "xaxis": _log_axis(f"learning rate {notation.lr}", [*rates, thumb, limit or thumb]),
        "yaxis": ticked_axis(f"loss {notation.E}", lowest - 0.05 * fall, ceiling),
        "shapes": rules,
        "hoverdistance": -1,
    }
    return {"data": [curve], "layout": layout}


def weights_by_penalty(strengths: Array, weights: Array, names: Sequence[str], strength: float) -> Figure:
    """One path for each column of `weights`. `strength` is the run's own λ, or 0."""
    largest = np.argsort(-np.abs(np.nan_to_num(weights)).max(axis=0), kind="stable")[:MOST_NAMED]
    traces = []
    for place, name in enumerate(names):
        hover = f"{literal(name)}: %{{y:.3g}} at λ = %{{x}}<extra></extra>"
        named = {
            "name": literal(name),
            "showlegend": place in largest,
            "hovertemplate": hover,
            "hoverinfo": "all",
        }
        color, dash = BASIN_COLORS[place % len(BASIN_COLORS)], PIN_DASHES[place % len(PIN_DASHES)]
        traces.append(line(strengths, weights[:, place], color, 3, dash, **named))
    layout = {
        "xaxis": _log_axis("penalty λ", [*strengths, strength or strengths[0]]),
        "yaxis": ticked_axis("weight", *padded(np.append(weights, 0)), zeroline=True, zerolinecolor=GREY),
        "shapes": [vertical_line(strength, "this run", LIVE, "solid", "bottom")] if strength else [],
    }
    return {"data": traces, "layout": layout | LEGEND}
