"""What the benchmarks share: made-up data, timing side by side, and Markdown tables."""

import io
import statistics
import time

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv


def made_up(rows, features=1, seed=0):
    """Columns x1, x2, …; then y, which is linear in them with noise; and its sign as `label`."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, features)).round(4)
    y = (1 + x @ np.linspace(2, -1, features) + random.normal(size=rows)).round(4)
    return pd.DataFrame({f"x{i + 1}": x[:, i] for i in range(features)} | {"y": y, "label": (y > 1) * 1})


def as_csv(frame):
    file = io.BytesIO()
    pyarrow.csv.write_csv(pa.table(frame), file)
    return file.getvalue()


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def side_by_side(*works, repeats):
    """The median seconds of each. They take turns, so that a busy moment slows them all."""
    rounds = [[timed(work) for work in works] for _ in range(repeats)]
    return [statistics.median(seconds) for seconds in zip(*rounds, strict=True)]


def ms(seconds):
    return f"{seconds * 1000:,.{int(seconds < 0.01)}f} ms"


def met(passed):
    return "yes" if passed else "**no**"


def print_table(heads, rows):
    """Rows appear as they are measured."""
    print(f"\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
