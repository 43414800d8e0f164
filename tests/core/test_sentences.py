"""A verdict's sentences speak of the solver, the loss and the data at hand."""

import re

import numpy as np
import pytest

import gdviz
from gdviz.solvers import SOLVERS
from tests.core.problems import X, Y, formula, line

HOURS, NOISE = np.random.default_rng(0).normal([[10], [0]], 1, (2, 60))
STUDY = {"hours": HOURS, "y": 2 * HOURS + NOISE}


def message(problem, solver="gd", **settings):
    return gdviz.descend(problem, solver, **settings).summary()["message"]


@pytest.mark.parametrize(
    ("options", "problem"),
    [({"lasso": 0.01}, "The valley is narrow at the optimum"), ({"loss": "mae"}, "far steeper")],
)
def test_with_kinks_a_cause_follows_the_problem_that_it_explains(options, problem):
    text = message(gdviz.linear(STUDY, "hours", "y", **options), lr=1e-4, steps=30)
    before, _, cause = text.partition("The cause: ")
    assert problem in before and cause.startswith("hours is not centred")


def test_flat_ground_is_not_called_steep():
    decay = gdviz.curve({"x": X, "y": 3 * np.exp(-X)}, "x", "y", model="a*exp(-b*(x + 1))")
    text = message(decay, lr=0.1, start=[1, 200])
    assert text.startswith("Plateau") and "died out" in text and "steep" not in text


def test_units_are_not_blamed_once_min_max_scaling_has_removed_them():
    x = np.append(500 + 10 * NOISE, [200, 800])
    scaled = (x - x.min()) / np.ptp(x)
    text = message(gdviz.linear({"x": x, "y": x}, "x", "y", scaling="minmax"), lr=0.8, steps=20)
    assert f"x, scaled to 0–1, is not centred (mean {scaled.mean():.4g}," in text


def test_the_values_of_a_centred_column_are_given_as_in_the_file():
    text = message(gdviz.linear({"x": 100 * X + 1000, "y": Y}, "x", "y", scaling="center"), lr=1)
    assert "its values run to 1,300" in text


def test_an_exact_fit_by_absolute_error_has_a_best_loss_of_zero():
    problems = [line(HOURS, slope * HOURS + 0.7, loss="mae") for slope in (0.1, 0.3, 1.7, 23.1)]
    assert any(problem.optimum.loss for problem in problems)  # rounding errors
    assert all(
        re.search(r"the best is 0\.( |$)", message(problem, lr=1e-4, steps=20)) for problem in problems
    )


def test_clipping_is_named_where_it_slows_the_run():
    problem = gdviz.linear({"x": X, "y": 100 * Y}, "x", "y")
    run = gdviz.descend(problem, lr=0.01, clip=1, steps=20)
    length = np.linalg.norm(problem.gradient(run.weights[-1]))
    assert f"Clipping now shortens the gradient {round(length, -1):.0f}-fold." in run.summary()["message"]
    assert "Clipping" not in message(problem, lr=1e-4, clip=1e6, steps=20)


@pytest.mark.parametrize(
    "solver", [name for name, each in SOLVERS.items() if each.iterative and not each.rate]
)
@pytest.mark.parametrize("size", [1, 4])
def test_a_solver_without_a_rate_is_given_no_advice_on_one(solver, size):
    for start in ([0, 0], gdviz.linear(STUDY, "hours", "y").optimum.weights):
        text = message(gdviz.linear(STUDY, "hours", "y"), solver, batch_size=size, start=start, steps=400)
        assert not re.search(r"\brate\b|η", text)


def test_a_rate_that_decays_is_not_told_to():
    text = message(formula("abs(x)"), lr=0.3, start=[1], schedule="step", period=1000)
    assert text.startswith("Cycling") and text.endswith("Try a smaller rate.")


def test_noise_hovers_round_the_optimum_only_if_that_is_proved():
    rows = {"x": HOURS - 10, "y": np.tanh(HOURS - 10) + NOISE / 10}
    typed = gdviz.curve(rows, "x", "y", model="a*tanh(b*x)")
    assert "from the best minimum known." in message(typed, "sgd", lr=0.3, steps=1000, start=[2, 2])
    assert "from the optimum." in message(line(), "sgd", lr=0.1, steps=1000)


def test_a_kink_that_stops_a_search_is_not_blamed_on_the_valley():
    text = message(gdviz.linear(STUDY, "hours", "y", loss="mae"), "newton")
    assert "stopped short" in text and "cause" not in text


def test_a_solver_keeps_its_capitals_within_a_sentence():
    text = message(formula("x^2 + exp(x)"), "newton", lr=3, start=[1], steps=20)
    assert "Newton's method is stable only up to η = 2." in text
