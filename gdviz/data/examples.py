"""The data sets that come with gdviz: a few real ones, and generated ones that each teach something."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, Literal

import numpy as np
from numpy.random import RandomState  # its streams never change, so a link always gives the same data
from numpy.typing import NDArray
from pydantic import Field

from gdviz import limits
from gdviz.data.reader import read_bytes
from gdviz.data.table import Table
from gdviz.frozen import Frozen, Number, Seed, Whole

Column = NDArray[np.float64]


class Recipe(Frozen):
    """The settings of a generated data set."""

    rows: Whole = Field(default=40, ge=1, le=limits.ROWS, title="Rows")
    slope: Number = Field(default=2.0, ge=-1e6, le=1e6, title="Slope")
    intercept: Number = Field(default=1.0, ge=-1e9, le=1e9, title="Intercept")
    noise: Number = Field(default=1.0, ge=0, le=1e9, title="Noise")
    centre: Number = Field(default=1.0, ge=-1e10, le=1e10, title="Centre of x")
    spread: Number = Field(default=1.0, ge=0, le=1e9, title="Spread of x")
    outliers: Whole = Field(default=0, ge=0, le=1000, title="Outliers")
    correlation: Number = Field(default=0.9, ge=-1, le=1, title="Correlation")
    seed: Seed = Field(default=0, title="Seed")


Maker = Callable[[Recipe, RandomState], Any]  # gives a dict of columns


@dataclass(frozen=True)
class Example:
    title: str
    about: str
    make: Maker = field(repr=False)
    x: tuple[str, ...] = ("x",)
    y: str = "y"
    kind: Literal["linear", "logistic", "curve"] = "linear"
    degree: int = 1
    model: str = ""
    start: tuple[float, ...] | None = None
    lr: float | None = None  # with that start, where the safe rate would tell too little
    window: tuple[tuple[float, float], ...] | None = None
    recipe: Recipe = field(default_factory=Recipe)
    adjustable: tuple[str, ...] = ()  # the fields of the recipe that it uses

    def load(self, recipe: Recipe | None = None) -> Table:
        recipe = recipe or self.recipe
        return Table(self.title, self.make(recipe, RandomState(recipe.seed)))


def _bundled(name: str) -> Maker:
    def read(recipe: Recipe, random: RandomState) -> dict[str, Any]:
        raw = (files("gdviz.data") / "sets" / f"{name}.csv").read_bytes()
        return read_bytes(raw, name).table.columns

    return read


def _on_curve(curve: Callable[[Column], Column], low: float, high: float) -> Maker:
    def make(recipe: Recipe, random: RandomState) -> dict[str, Column]:
        x = np.linspace(low, high, recipe.rows)
        return {"x": x, "y": curve(x) + _noise(recipe, random)}

    return make


def _noise(recipe: Recipe, random: RandomState) -> Column:
    return recipe.noise * random.standard_normal(recipe.rows)


def _standard(values: Column) -> Column:
    """With a mean of exactly 0 and a spread of exactly 1, so that the settings are true of the sample."""
    return (values - values.mean()) / (values.std() or 1)


def _five(recipe: Recipe, random: RandomState) -> dict[str, list[float]]:
    return {"x": [0, 1, 1.5, 2, 3], "y": [1.5, 2, 5, 4, 7.5]}


def _line(recipe: Recipe, random: RandomState) -> dict[str, Column]:
    x = recipe.centre + recipe.spread * _standard(random.standard_normal(recipe.rows))
    y = recipe.intercept + recipe.slope * x + _noise(recipe, random)
    far = min(recipe.outliers, recipe.rows)
    usual = float(np.hypot(recipe.slope * recipe.spread, recipe.noise)) or 1
    y[:far] += usual * random.uniform(4, 7, far) * random.choice([-1, 1], far)
    return {"x": x, "y": y}


def _houses(recipe: Recipe, random: RandomState) -> dict[str, Column]:
    area = np.round(1700 * np.exp(0.3 * random.standard_normal(recipe.rows)), -1)
    bedrooms = np.clip(np.round(area / 600 + random.normal(0, 0.6, recipe.rows)), 1, 6)
    price = 40_000 + 135 * area + 6_000 * bedrooms + _noise(recipe, random)
    return {"area": area, "bedrooms": bedrooms, "price": np.round(price, -2)}


def _years(recipe: Recipe, random: RandomState) -> dict[str, Column]:
    elapsed = np.arange(25.0)
    return {
        "year": 2000 + elapsed,
        "level": np.round(30 + 1.5 * elapsed + random.normal(0, recipe.noise, 25), 1),
    }


def _far_row(recipe: Recipe, random: RandomState) -> dict[str, Column]:
    x = np.append(random.uniform(0, 5, recipe.rows - 1), 25)
    return {"x": x, "y": 1 + 2 * x + _noise(recipe, random)}


def _correlated(recipe: Recipe, random: RandomState) -> dict[str, Column]:
    x1, other = (_standard(random.standard_normal(recipe.rows)) for _ in range(2))
    unrelated = _standard(other - x1 * np.mean(x1 * other))
    x2 = recipe.correlation * x1 + np.sqrt(1 - recipe.correlation**2) * unrelated
    return {"x1": x1, "x2": x2, "y": 1 + 2 * x1 - x2 + _noise(recipe, random)}


def _classes(recipe: Recipe, random: RandomState) -> dict[str, Column]:
    x = random.uniform(-2, 3, recipe.rows)
    return {
        "x": x,
        "y": (1.5 * x - 0.75 + recipe.noise * random.logistic(size=recipe.rows) > 0).astype(float),
    }


def _blobs(recipe: Recipe, random: RandomState) -> dict[str, Column]:
    y = (np.arange(recipe.rows) % 2).astype(float)
    return {"x1": 2 * y - 0.5 + _noise(recipe, random), "x2": 1.5 * y - 0.5 + _noise(recipe, random), "y": y}


NOISY = ("rows", "noise", "seed")

EXAMPLES: dict[str, Example] = {
    "five": Example("Five points", "Few enough to check every step by hand.", _five, start=(-4, 2)),
    "line": Example(
        "Your own line",
        "Noisy points around a line that you set.",
        _line,
        adjustable=("rows", "slope", "intercept", "noise", "centre", "spread", "outliers", "seed"),
    ),
    "penguins": Example(
        "Palmer penguins",
        "Flipper length and body mass of penguins (Horst, Hill and Gorman; Palmer Station LTER; CC0).",
        _bundled("penguins"),
        x=("flipper_length_mm",),
        y="body_mass_g",
    ),
    "engel": Example(
        "Engel's food budgets",
        "Income and food spending of 235 Belgian households (Engel 1857; public domain).",
        _bundled("engel"),
        x=("income",),
        y="foodexp",
    ),
    "longley": Example(
        "Longley's economy",
        "US employment against six nearly redundant series (Longley 1967; public domain).",
        _bundled("longley"),
        x=("GNPDEFL", "GNP", "UNEMP", "ARMED", "POP", "YEAR"),
        y="TOTEMP",
    ),
    "nile": Example(
        "The Nile's flow",
        "The river's yearly flow at Aswan from 1871 to 1970 (Cobb 1978; public domain).",
        _bundled("nile"),
        x=("year",),
        y="volume",
    ),
    "houses": Example(
        "House prices",
        "Made-up prices in dollars against square feet: raw units make a long, narrow valley.",
        _houses,
        x=("area",),
        y="price",
        recipe=Recipe(rows=50, noise=25_000),
        adjustable=NOISY,
    ),
    "years": Example(
        "Years as x",
        "A made-up trend whose x is far from zero, so the intercept hardly moves until x is centred.",
        _years,
        x=("year",),
        y="level",
        recipe=Recipe(noise=3),
        adjustable=("noise", "seed"),
    ),
    "far_row": Example(
        "One far-out row",
        "One row lies far from the rest, and sets the rate that stochastic descent can bear.",
        _far_row,
        recipe=Recipe(rows=20),
        adjustable=NOISY,
    ),
    "correlated": Example(
        "Correlated features",
        "The more alike two features are, the narrower the valley, even after scaling.",
        _correlated,
        x=("x1", "x2"),
        recipe=Recipe(rows=60, noise=0.5),
        adjustable=("correlation", *NOISY),
    ),
    "curve": Example(
        "A noisy curve",
        "Points on a curve: degree 3 follows the curve, and degree 9 follows the noise.",
        _on_curve(lambda x: np.sin(np.pi * x), -1, 1),
        degree=3,
        recipe=Recipe(rows=12, noise=0.25, seed=5),
        adjustable=NOISY,
    ),
    "classes": Example(
        "Two classes",
        "Two classes that overlap along one feature; without noise they separate.",
        _classes,
        kind="logistic",
        adjustable=NOISY,
    ),
    "blobs": Example(
        "Two blobs",
        "Two overlapping clouds of points, and the line between them.",
        _blobs,
        x=("x1", "x2"),
        kind="logistic",
        recipe=Recipe(rows=80),
        adjustable=NOISY,
    ),
    "two_units": Example(
        "Two hidden units",
        "A tiny network with two mirrored minima, and a saddle between them.",
        _on_curve(lambda x: np.tanh(0.5 * x) + np.tanh(2 * x), -2, 2),
        kind="curve",
        model="tanh(w0*x) + tanh(w1*x)",
        start=(0, 0.6),
        lr=3,
        window=((-0.5, 3), (-0.5, 3)),
        recipe=Recipe(rows=21, noise=0),
        adjustable=NOISY,
    ),
    "decay": Example(
        "Exponential decay",
        "A height and a rate of decay, whose valley is curved.",
        _on_curve(lambda x: 2 * np.exp(-0.8 * x), 0, 4),
        kind="curve",
        model="w0*exp(-w1*x)",
        start=(0.5, 2),
        recipe=Recipe(rows=25, noise=0.08),
        adjustable=NOISY,
    ),
    "wave": Example(
        "A wave",
        "A height and a frequency: start at the wrong frequency, and a local minimum traps the descent.",
        _on_curve(lambda x: 1.5 * np.sin(2 * x), -3, 3),
        kind="curve",
        model="w0*sin(w1*x)",
        start=(0.5, 1.2),
        recipe=Recipe(noise=0.2),
        adjustable=NOISY,
    ),
}
