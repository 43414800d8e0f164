"""What holds for every solver on every kind of problem."""

import json

import numpy as np
import pytest

import gdviz
from gdviz.data.examples import EXAMPLES
from gdviz.solvers import SOLVERS
from tests.core.problems import TWO_WELLS, X, Y, classes, example, formula, line

PROBLEMS = {
    "line": line,
    "redundant": lambda: gdviz.linear({"a": X, "b": 2 * X, "y": Y}, ["a", "b"], "y"),
    "logistic": classes,
    "curve": lambda: example("decay"),
    "bowl": lambda: formula("x^2 + x*y + 3y^2"),
    "saddle": lambda: formula("x^2 - y^2"),
    "wells": lambda: formula(TWO_WELLS),
}
SKIPPED = {
    "closed_form": {"logistic", "curve", "saddle", "wells"},
    "sgd": {"bowl", "saddle", "wells"},
    "line_search": {"saddle"},
    "conjugate_gradient": {"saddle"},
    "bfgs": {"saddle"},
    "levenberg_marquardt": {"logistic", "bowl", "saddle", "wells"},
}
PAIRS = [(solver, kind) for solver in SOLVERS for kind in PROBLEMS if kind not in SKIPPED.get(solver, ())]


@pytest.mark.parametrize(("solver", "kind"), [(s, kind) for s in SKIPPED for kind in sorted(SKIPPED[s])])
def test_a_solver_that_does_not_suit_says_why(solver, kind):
    with pytest.raises(gdviz.InputError, match=r"closed form|no rows|no lowest point|squared residuals"):
        gdviz.descend(PROBLEMS[kind](), solver)


@pytest.mark.parametrize(("solver", "kind"), PAIRS)
def test_a_sweep_equals_single_runs_though_one_overflows(solver, kind):
    problem, options = PROBLEMS[kind](), {"start": "random", "seed": 3, "steps": 40}
    rates = [0.01, 1e200, 0.1]
    swept = gdviz.sweep(problem, solver, lrs=rates, **options)
    for i, rate in enumerate(rates):
        run = gdviz.descend(problem, solver, lr=rate, **options)
        summary = json.loads(json.dumps(run.summary(), allow_nan=False))
        assert summary["verdict"] == swept.verdicts[i]
        assert np.isfinite(run.weights).all() and np.isfinite(run.losses).all()
        np.testing.assert_allclose(swept.weights[i], run.weights, rtol=1e-9, atol=1e-12)
        np.testing.assert_allclose(swept.losses[i], run.losses, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(("solver", "kind"), PAIRS)
def test_a_seed_repeats_and_another_differs(solver, kind):
    problem = PROBLEMS[kind]()
    options = {"lr": 0.01, "steps": 8, "start": "random", "batch_size": 2 if problem.rows else None}
    first, again, other = (gdviz.descend(problem, solver, seed=seed, **options).weights for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first[0], other[0])


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_default_rate_makes_progress(name):
    problem = example(name)
    for solver in SOLVERS:
        # Newton's method seeks any level point, so only on a convex loss need it go down.
        if SOLVERS[solver].skip(problem) or (solver == "newton" and not problem.convex):
            continue
        run = gdviz.descend(problem, solver, start=EXAMPLES[name].start)
        gaps = problem.gap(run.weights)
        assert run.summary()["verdict"] != "diverging", solver
        assert np.median(gaps[1:][-20:]) < gaps[0] / 2, solver


@pytest.mark.parametrize("kind", PROBLEMS)
@pytest.mark.parametrize("steps", [0, 1, 60])
def test_every_sentence_fits_a_projector(kind, steps):
    problem = PROBLEMS[kind]()
    for solver in ("gd", "sgd", "nesterov", "adamw", "newton"):
        if kind in SKIPPED.get(solver, ()):
            continue
        for rate in (1e-6, 0.3, 300):
            words = gdviz.descend(problem, solver, lr=rate, steps=steps).diagnosis.explain()
            assert 0 < len(words.headline) <= 62 and 0 < len(words.evidence) <= 210, words
            assert "undefined" not in str(words)
