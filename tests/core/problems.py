"""Small problems that the tests share."""

from functools import cache

import numpy as np

import gdviz
from gdviz.data.examples import EXAMPLES

X = np.array([0, 1, 1.5, 2, 3])
Y = np.array([1.5, 2, 5, 4, 7.5])
# fmt: off
OUTLIERS = {  # a line, and three rows far above it
    "x": [1.35, 1.91, 1.36, 0.26, 1.04, 1.01, -1.71, 1.21, 0.62, 0.49, -0.23, 0.9, 1.59, 1.73, 1.91, 1.05,
          1.2, -0.65, 0.19, 0.65, 1.78, 1.88, 1.45, 0.91, 0.86],
    "y": [33.2, 34.19, 34.01, 1.1, 2.83, 2.85, -2.15, 3.22, 2.38, 1.89, 0.12, 2.64, 3.7, 4.46, 4.26, 2.55,
          4.13, -0.33, 1.35, 2.56, 4.35, 4.65, 4.11, 2.96, 2.14],
}
# fmt: on
START = (-4, 2)
TWO_WELLS = "(w0^2 - 1)^2 + 0.3*w0 + w1^2"
WELL = "1 - exp(-w0^2 - w1^2)"

formula = cache(gdviz.formula)


def line(x=X, y=Y, **options):
    return gdviz.linear({"x": x, "y": y}, "x", "y", **options)


def classes(y=(0, 0, 1, 0, 1, 1), x=(-2, -1, 0, 1, 2, 3), **options):
    return gdviz.logistic({"x": x, "y": y}, "x", "y", **options)


@cache
def example(name):
    chosen = EXAMPLES[name]
    columns = (chosen.load(chosen.recipe), chosen.x, chosen.y)
    if chosen.kind == "curve":
        return gdviz.curve(*columns, model=chosen.model)
    return getattr(gdviz, chosen.kind)(*columns, degree=chosen.degree)


def five(solver="gd", **options):
    """A run on the five points."""
    return gdviz.descend(line(), solver, **{"start": START} | options)


def verdict(problem, solver="gd", **options):
    return gdviz.descend(problem, solver, **options).summary()["verdict"]


def random_bowl(seed):
    """Noisy data with up to three features of unequal size, and a start."""
    random = np.random.RandomState(seed)
    rows, features = random.randint(5, 12), random.randint(1, 4)
    x = random.normal(random.uniform(-1, 1), random.uniform(0.5, 2, features), (rows, features))
    data = {f"x{i}": column for i, column in enumerate(x.T)}
    y = x @ random.normal(size=features) + random.normal(size=rows)
    loss = str(random.choice(["sse", "mse", "half_mse", "quarter_mse"]))
    problem = gdviz.linear(data | {"y": y}, list(data), "y", loss=loss, ridge=random.choice([0, 0, 0.1]))
    return problem, random.normal(0, 3, features + 1)
