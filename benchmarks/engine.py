"""The engine and the reader beside their peers. gdviz's times include the set-up and the verdicts."""

import io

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


def arrays(table):
    return np.column_stack([np.ones(len(table)), table["x1"]]), table["y"].to_numpy(copy=True)


def our_sweep(table):
    found = gdviz.sweep(gdviz.linear(table, "x1", "y"), "gd", lrs=RATES, steps=STEPS)
    return [
        losses[STEPS - 1] if verdict != "diverging" else np.nan
        for losses, verdict in zip(found.losses, found.verdicts, strict=True)
    ]


def our_run(table):
    return gdviz.descend(gdviz.linear(table, "x1", "y"), "gd", lr=RATE, steps=STEPS).summary()["weights"]


def optax_sweep(table):
    def descend(rate, design, y):
        solver = optax.sgd(rate)

        def step(carry, _):
            w, state = carry
            loss, gradient = jax.value_and_grad(lambda w: jnp.mean((design @ w - y) ** 2) / 2)(w)
            update, state = solver.update(gradient, state)
            return (optax.apply_updates(w, update), state), (w, loss)

        start = jnp.zeros(2)
        return jax.lax.scan(step, (start, solver.init(start)), length=STEPS)[1]

    compiled = jax.jit(jax.vmap(descend, (0, None, None)))
    inputs = [jnp.asarray(array) for array in (RATES, *arrays(table))]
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
    """The first call of each warms it up, and shows that they agree wherever gdviz does not diverge."""
    mine, theirs = np.array(ours()), np.array(peer())
    compared = ~np.isnan(mine)
    assert compared.mean() > 0.9
    np.testing.assert_allclose(mine[compared], theirs[compared], rtol=1e-9)
    our_time, their_time = side_by_side(ours, peer, repeats=repeats)
    ratio = their_time / our_time
    goal = f"{target:g}x faster" if target > 1 else f"within {1 / target:g}x"
    found = f"{ratio:.1f}x faster" if ratio >= 1 else f"{1 / ratio:.2f}x slower"
    return work, peer_name, ms(their_time), ms(our_time), goal, found, met(ratio >= target)


def rows():
    small, middle, large = (made_up(size) for size in (100, 10_000, 1_000_000))
    rate_grid = "256 rates × 1,000 steps"
    yield row(f"{rate_grid}, 100 rows", "optax", lambda: our_sweep(small), optax_sweep(small), 2, 21)
    yield row(f"{rate_grid}, 10,000 rows", "optax", lambda: our_sweep(middle), optax_sweep(middle), 100, 5)
    yield row("1,000 steps, 100 rows", "torch.optim", lambda: our_run(small), torch_run(small), 5, 21)
    yield row("1,000 steps, 1,000,000 rows", "NumPy loop", lambda: our_run(large), numpy_run(large), 10, 5)
    raw = as_csv(large)
    readers = (lambda read=read: read(io.BytesIO(raw)) for read in (gdviz.read_table, pd.read_csv))
    yield row("Read a CSV of 1,000,000 rows", "pandas.read_csv", *readers, 1 / 2, 9)


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    print_table(["Work", "Peer", "Peer's time", "gdviz", "Target", "Measured", "Met"], rows())
