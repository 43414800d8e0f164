"""Theory against real runs, on random problems."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gdviz
from tests.core.problems import X, five, random_bowl

quick = settings(derandomize=True, deadline=None, max_examples=40)
seeds = st.integers(0, 10_000)
EXACT = [{"solver": "gd"}, *({"solver": s, "beta": b} for s in ("momentum", "nesterov") for b in (0.3, 0.9))]
BY_MATRIX = [
    {"solver": "sequential"},
    *({"solver": "sgd", "order": "fixed", "batch_size": b} for b in (1, 3)),
]


def limit_of(problem, options):
    return gdviz.descend(problem, steps=0, **options).summary()["lr_limit"]


@quick
@given(seeds, st.sampled_from(EXACT + BY_MATRIX))
def test_the_limit_separates_real_runs(seed, options):
    problem, start = random_bowl(seed)
    rates = limit_of(problem, options) * np.array([0.99, 1.01])
    swept = gdviz.sweep(problem, lrs=rates, start=start, steps=3000, **options)
    under, over = swept.losses
    assert len(under) == 3001 and under[-500:].max() < 2 * under[:-500].max()
    assert len(over) < 3001 or over[-500:].max() > 10 * over[:500].max()
    assert [word == "diverging" for word in swept.verdicts] == [False, True]


@pytest.mark.parametrize("size", [1, 2, 3])
def test_the_mean_square_limit_is_where_its_operator_reaches_one(size):
    rate = five("sgd", order="random", batch_size=size).summary()["lr_limit"]
    rows = np.column_stack([np.ones(5), X])
    batches = map(np.array, itertools.product(rows, repeat=size))
    steps = [np.eye(2) - rate * batch.T @ batch / size for batch in batches]
    operator = np.mean([np.kron(step, step) for step in steps], axis=0)
    assert np.abs(np.linalg.eigvals(operator)).max() == pytest.approx(1)


@settings(quick, max_examples=120)
@given(seeds, st.sampled_from([*EXACT, {"solver": "newton"}]), st.floats(0.05, 0.99))
def test_the_prediction_equals_the_real_run(seed, options, share):
    problem, start = random_bowl(seed)
    options = options | {"lr": share * limit_of(problem, options), "start": start}
    predicted = gdviz.descend(problem, steps=1, **options).summary()["predicted_steps"]
    run = gdviz.descend(problem, steps=min(2 * predicted + 50, 10_000), **options)
    gaps = run.losses - problem.optimum.loss
    distances = np.linalg.norm(run.weights - problem.optimum.weights, axis=1)
    away = (gaps > min(1e-6 * gaps[0], 1e-4 * problem.loss_scale)) | (distances > 1e-3 * distances[0])
    best, errors = problem.optimum.weights, np.abs(run.weights - problem.optimum.weights)
    away |= (errors > np.where(np.abs(best) < 1e-3 * errors[0], 1e-3 * errors[0], 0.1 * np.abs(best))).any(
        axis=1
    )
    assert np.flatnonzero(away)[-1] + 1 == min(predicted, len(gaps))
    assert run.summary()["converged_at"] == (predicted if predicted < len(gaps) else None)


@quick
@given(
    seeds,
    st.sampled_from([*EXACT, *BY_MATRIX, {"solver": "sgd"}, {"solver": "line_search"}]),
    st.sampled_from([1e-12, 1e-3, 1e9]),
)
def test_rescaling_y_changes_no_verdict(seed, options, factor):
    problem, start = random_bowl(seed)
    rescaled = replace(problem, sample=replace(problem.sample, y=factor * problem.sample.y))
    options = options | {"lrs": np.geomspace(1e-4, 3, 12), "steps": 300}
    before = gdviz.sweep(problem, start=start, **options)
    assert gdviz.sweep(rescaled, start=factor * start, **options).verdicts == before.verdicts
