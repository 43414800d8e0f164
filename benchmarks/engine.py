"""The engine and the reader beside their peers. gdviz's times include the set-up and the verdicts."""

import io
import subprocess
import sys
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pandas as pd
import torch

import gdviz
from benchmarks.common import as_csv, made_up, met, ms, print_table, side_by_side

STEPS = 1000
RATE = 0.01
RATES = np.geomspace(1e-4, 3, 256)  # from crawling to diverging


def arrays(table, y="y"):
    return np.column_stack([np.ones(len(table)), table["x1"]]), table[y].to_numpy(float, copy=True)


def our_sweep(build, solver="gd", rates=RATES, **options):
    def sweep():
        found = gdviz.sweep(build(), solver, lrs=rates, steps=STEPS, **options)
        # Where a run does not settle, rounding errors grow, and two right programs need not agree.
        settled = np.isin(found.verdicts, ["converged", "converging", "noise_floor"])
        return np.where(settled, [losses[min(STEPS - 1, len(losses) - 1)] for losses in found.losses], np.nan)

    return sweep


def our_run(table):
    return gdviz.descend(gdviz.linear(table, "x1", "y"), "gd", lr=RATE, steps=STEPS).summary()["weights"]


def squared(w, design, y):
    return jnp.mean((design @ w - y) ** 2) / 2


def cross_entropy(w, design, y):
    return jnp.mean(optax.sigmoid_binary_cross_entropy(design @ w, y))


def rosenbrock(w, design, y):
    return (1 - w[0]) ** 2 + 100 * (w[1] - w[0] ** 2) ** 2


def optax_sweep(data, loss=squared, make=optax.sgd, rates=RATES, start=(0.0, 0.0), one_row=False):
    """It records the weights and the whole loss at each step, as gdviz does."""
    random, rows = np.random.RandomState(0), len(data[1])
    order = np.concatenate([random.permutation(rows) for _ in range(STEPS // rows + 1)])[:STEPS]

    def descend(rate, design, y):
        solver = make(rate)

        def step(carry, row):
            w, state = carry
            if one_row:
                value, gradient = loss(w, design, y), jax.grad(loss)(w, design[row], y[row])
            else:
                value, gradient = jax.value_and_grad(loss)(w, design, y)
            update, state = solver.update(gradient, state)
            return (optax.apply_updates(w, update), state), (w, value)

        first = jnp.array(start)
        return jax.lax.scan(step, (first, solver.init(first)), jnp.asarray(order))[1]

    compiled = jax.jit(jax.vmap(descend, (0, None, None)))
    inputs = [jnp.asarray(array) for array in (rates, *data)]
    return lambda: np.asarray(jax.block_until_ready(compiled(*inputs))[1])[:, -1]


def torch_run(table):
    design, y = map(torch.from_numpy, arrays(table))

    def run():
        w = torch.zeros(2, dtype=torch.float64, requires_grad=True)
        solver = torch.optim.SGD([w], lr=RATE)
        for _ in range(STEPS):
            solver.zero_grad()
            (torch.mean((design @ w - y) ** 2) / 2).backward()
            solver.step()
        return w.detach().numpy()

    return run


def numpy_run(table):
    design, y = arrays(table)
    design = np.asfortranarray(design)  # twice as fast as row order

    def run():
        w = np.zeros(2)
        for _ in range(STEPS):
            w -= RATE / len(y) * (design.T @ (design @ w - y))
        return w

    return run


def row(work, peer_name, ours, peer, target, repeats):
    """The first call of each warms it up, and shows that they agree wherever the run settles."""
    mine, theirs = np.array(ours()), np.array(peer())
    compared = ~np.isnan(mine)
    assert compared.mean() > 0.6
    np.testing.assert_allclose(mine[compared], theirs[compared], rtol=1e-6)
    our_time, their_time = side_by_side(ours, peer, repeats=repeats)
    ratio = their_time / our_time
    goal = f"{target:g}x faster" if target > 1 else f"within {1 / target:g}x"
    found = f"{ratio:.1f}x faster" if ratio >= 1 else f"{1 / ratio:.2f}x slower"
    return work, peer_name, ms(their_time), ms(our_time), goal, found, met(ratio >= target)


def rows():
    small, middle, large = (made_up(size) for size in (100, 10_000, 1_000_000))
    rate_grid = "256 rates × 1,000 steps"
    for table, target, repeats in ((small, 4, 21), (middle, 300, 3)):
        ours = our_sweep(partial(gdviz.linear, table, "x1", "y"))
        yield row(
            f"{rate_grid}, {len(table):,} rows", "optax", ours, optax_sweep(arrays(table)), target, repeats
        )
    table = made_up(500)
    line, data = partial(gdviz.linear, table, "x1", "y"), arrays(table)
    yield row(
        "The same, 500 rows: Adam", "optax", our_sweep(line, "adam"), optax_sweep(data, make=optax.adam), 6, 7
    )
    ours = our_sweep(partial(gdviz.logistic, table, "x1", "label"))
    yield row("Logistic regression", "optax", ours, optax_sweep(arrays(table, "label"), cross_entropy), 4, 3)
    yield row("One-row SGD", "optax", our_sweep(line, "sgd"), optax_sweep(data, one_row=True), 2, 7)
    typed = {"rates": RATES / 1000, "start": (-1.2, 1.0)}
    ours = our_sweep(partial(gdviz.formula, "(1 - x)^2 + 100(y - x^2)^2"), **typed)
    yield row("Typed Rosenbrock", "optax", ours, optax_sweep(data, rosenbrock, **typed), 0.1, 7)

    def compiling():
        return optax_sweep(data, rosenbrock, **typed)()

    yield row("Typed Rosenbrock", "optax, compiling", ours, compiling, 10, 5)
    yield row("1,000 steps, 100 rows", "torch.optim", lambda: our_run(small), torch_run(small), 5, 21)
    yield row("1,000 steps, 1,000,000 rows", "NumPy loop", lambda: our_run(large), numpy_run(large), 10, 5)
    raw = as_csv(large)
    readers = (lambda read=read: read(io.BytesIO(raw)) for read in (gdviz.read_table, pd.read_csv))
    yield row("Read a CSV of 1,000,000 rows", "pandas.read_csv", *readers, 1 / 2, 9)


def other_rows():
    def importing(code):
        return partial(subprocess.run, [sys.executable, "-c", code], check=True)

    ours, theirs = side_by_side(importing("from gdviz import *"), importing("import pandas"), repeats=5)
    yield "Import every public name", ms(ours), f"pandas's {ms(theirs)}", met(ours <= theirs)
    table, columns = made_up(100_000, 5), [f"x{i}" for i in range(1, 6)]
    problems = {
        "Huber": partial(gdviz.linear, table, columns, "y", loss="huber"),
        "absolute error": partial(gdviz.linear, table, columns, "y", loss="mae"),
        "lasso": partial(gdviz.linear, table, columns, "y", lasso=0.3),
        "logistic with ridge": partial(gdviz.logistic, table, columns, "label", ridge=0.01),
        "logistic with lasso": partial(gdviz.logistic, table, columns, "label", lasso=0.03),
    }
    for name, build in problems.items():
        (seconds,) = side_by_side(lambda build=build: build().optimum, repeats=3)
        yield f"Optimum of {name}, 100,000 rows × 5", ms(seconds), "2 s", met(seconds < 2)


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    print_table(["Work", "Peer", "Peer's time", "gdviz", "Target", "Measured", "Met"], rows())
    print_table(["Work", "gdviz", "Target", "Met"], other_rows())
