"""A cure is offered only if it helps, and the obvious ones are offered."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gdviz
from tests.core.problems import START, TWO_WELLS, WELL, classes, example, five, formula, line, random_bowl

FAILURES = [
    (example("houses"), {"lr": 0.01}, "Standardize area"),
    (example("years"), {}, "Standardize year"),
    (example("houses"), {"solver": "adamw"}, "Use weight decay = 0"),
    (line(), {"solver": "sgd", "lr": 0.1, "steps": 1000}, "Decay the rate"),
    (line(), {"solver": "lion", "lr": 1}, "Decay the rate"),
    (line(), {"solver": "momentum", "lr": 0.3, "steps": 50}, "Use β = 0.5"),
    (line(), {"lr": 0.25, "steps": 10, "start": START}, "Take 120 steps"),
    (classes(), {"lr": 30}, "Use η"),
    (formula("x^2 - y^2"), {"lr": 0.1, "start": (1, 0)}, "Use the start"),
    (formula(WELL), {"lr": 0.25, "start": (3, 3)}, "Use the start"),
    (formula(TWO_WELLS), {"lr": 0.02, "start": (1.5, 1)}, "Use η = 0.2"),
    (formula("x*ln(x)"), {"lr": 3, "start": 2}, "Use η"),
    (formula("sqrt(1 + x^2)"), {"solver": "newton", "lr": 1, "start": 2}, "Use Line search"),
]


def late_gap(run):
    """The last quarter's typical height, or the last for a run that is not stochastic."""
    gaps = run.problem.gap(run.weights)
    return np.median(gaps[len(gaps) * 3 // 4 :]) if run.settings.solver == "sgd" else gaps[-2:].max()


def test_just_over_the_limit():
    assert [cure.label for cure in five(lr=0.515).cures()] == [
        "Use η = 0.47",
        "Standardize x, with η = 1 and the start (−1, 2)",
    ]


def test_a_converged_run_needs_none():
    assert five(lr=0.25).cures() == []


@pytest.mark.parametrize(("problem", "options", "label"), FAILURES)
def test_the_obvious_cure_is_offered(problem, options, label):
    run = gdviz.descend(problem, **options)
    (cure,) = (cure for cure in run.cures() if cure.label.startswith(label))
    before = run.losses[0] if run.summary()["stopped_by"] else run.losses[-2:].max()
    assert run.cured(cure).losses[-1] < before


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(0, 10_000),
    st.sampled_from(["gd", "sgd", "momentum", "nesterov", "sequential", "rmsprop", "adam"]),
    st.floats(-4, 1),
)
def test_every_offered_cure_improves_its_run(seed, solver, exponent):
    problem, start = random_bowl(seed)
    run = gdviz.descend(problem, solver, lr=10**exponent, start=start, steps=150)
    for cure in run.cures():
        cured = run.cured(cure)
        assert cured.summary()["verdict"] not in ("diverging", "cycling")
        assert cured.summary()["verdict"] == "converged" or late_gap(cured) < late_gap(run)
