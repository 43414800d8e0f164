"""How long it takes to diagnose a log, and how that grows with its length: python -m benchmarks.replay"""

from functools import partial

import numpy as np

import gdviz
from benchmarks.common import made_up, met, ms, print_table, side_by_side
from gdviz import cache

LENGTHS = (1000, 10_000)
DATA = made_up(200, features=2)
X, Y = np.column_stack([np.ones(200), DATA[["x1", "x2"]]]), DATA["y"].to_numpy()
LOOPS = (
    "plain descent",
    "momentum",
    "Adam",
    "cosine schedule",
    "shuffled batches",
    "wrong sign",
    "no zero_grad",
)


def logged(loop, steps):
    """The weights of a loop in plain NumPy."""
    random, w, v, s, rows = np.random.default_rng(0), np.zeros(3), 0, 0, []
    for t in range(1, steps + 2):
        rows.append(w)
        batch = random.choice(200, 16, replace=False) if loop == "shuffled batches" else slice(None)
        step = X[batch].T @ (X[batch] @ w - Y[batch]) / len(Y[batch])
        match loop:
            case "momentum" | "no zero_grad":
                step = v = (0.9 if loop == "momentum" else 1) * v + step
            case "Adam":
                v, s = 0.9 * v + 0.1 * step, 0.999 * s + 0.001 * step**2
                step = v / (1 - 0.9**t) / (np.sqrt(s / (1 - 0.999**t)) + 1e-8)
            case "cosine schedule":
                step = step * (1 + np.cos(np.pi * t / steps)) / 2
            case "wrong sign":
                step = -step
            case "no known rule":
                step = step + random.normal(0, 20, 3)
        w = w - 0.005 * step
    return np.array(rows)


def diagnosed(weights, at=None):
    cache.clear_all()
    return gdviz.replay(gdviz.linear(X[:, 1:], Y), weights, at=at).summary()


def measured():
    cases = [(loop, 1) for loop in (*LOOPS, "no known rule")] + [("plain descent", 100), ("wrong sign", 10)]
    for loop, every in cases:
        works = [
            partial(diagnosed, logged(loop, steps)[::every], range(0, steps + 1, every)) for steps in LENGTHS
        ]
        summary, (short, long) = works[0](), side_by_side(*works, repeats=5)
        name = loop if every == 1 else f"{loop}, every {every}th step"
        in_time = short < 0.5 and long / short <= LENGTHS[1] / LENGTHS[0]
        yield name, summary["mistake"] or summary["solver"], ms(short), ms(long), met(in_time)


if __name__ == "__main__":
    heads = ["Log", "Found", *(f"{steps:,} steps" for steps in LENGTHS), "Under 0.5 s, and at most linear"]
    print_table(heads, measured())
