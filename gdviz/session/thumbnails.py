"""Small SVG pictures of the examples and landscapes, for the gallery. They suit light and dark pages."""

import base64
from collections.abc import Iterable
from functools import cache

import numpy as np

from gdviz.data.examples import EXAMPLES
from gdviz.data.selection import select
from gdviz.numerics.objective import Array
from gdviz.problems import build
from gdviz.problems.gallery import GALLERY

WIDTH, HEIGHT, MARGIN = 120, 64, 7
BLUE, ORANGE = "#3b82c4", "#e8712a"
MOST_POINTS = 120
LEVELS = (0.015, 0.05, 0.12, 0.22, 0.35, 0.5, 0.68, 0.85, 1)  # the share of the window below each


@cache
def of_example(name: str) -> str:
    """Its points, as a data: address. Two features are drawn against each other."""
    example = EXAMPLES[name]
    sample = select(example.load(), example.x, example.y, two_valued=example.kind == "logistic")
    some = slice(None, None, 1 + len(sample.y) // MOST_POINTS)
    x, y = sample.x[some], sample.y[some]
    across, down = _pixels(x[:, 0], WIDTH), _pixels(-(x[:, 1] if x.shape[1] > 1 else y), HEIGHT)
    radius = 3.2 if len(y) < 15 else 2
    colors = [ORANGE if sample.classes and value else BLUE for value in y]
    return _address(
        f'<circle cx="{left:.1f}" cy="{top:.1f}" r="{radius}" fill="{color}" opacity=".85"/>'
        for left, top, color in zip(across, down, colors, strict=True)
    )


@cache
@np.errstate(all="ignore")
def of_landscape(name: str) -> str:
    """Its loss as a curve or as filled contours, as a data: address."""
    entry = GALLERY[name]
    problem, x = build.formula(entry.text), np.linspace(*entry.window[0], WIDTH)
    if problem.size == 1:
        points = zip(_pixels(x, WIDTH), _pixels(-problem.loss(x[:, None]), HEIGHT), strict=True)
        line = " ".join(f"{left:.1f},{top:.1f}" for left, top in points)
        return _address([f'<polyline points="{line}" fill="none" stroke="{BLUE}" stroke-width="3"/>'])
    y = np.linspace(*entry.window[1], HEIGHT)[::-1]
    losses = problem.loss(np.stack(np.meshgrid(x, y), axis=-1))
    return _address(_shaded(losses <= level) for level in np.nanquantile(losses, LEVELS))


def _shaded(region: Array) -> str:
    """One thin layer of blue over a region, drawn as a line for each run of its pixels in a row."""
    rows, edges = np.nonzero(np.diff(region, prepend=False, append=False))
    runs = zip(rows[::2], edges[::2], edges[1::2], strict=True)
    path = "".join(f"M{first} {row}.5H{last}" for row, first, last in runs)
    return f'<path d="{path}" stroke="{BLUE}" opacity=".2"/>'


def _pixels(values: Array, size: int) -> Array:
    return MARGIN + (size - 2 * MARGIN) * (values - values.min()) / (np.ptp(values) or 1)


def _address(shapes: Iterable[str]) -> str:
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}">{"".join(shapes)}</svg>'
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
