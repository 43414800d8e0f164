"""Runs whose fate is known, above all those that a naive rule gets wrong."""

import numpy as np
import pytest

import gdviz
from tests.core.problems import START, TWO_WELLS, WELL, X, Y, classes, example, five, formula, line, verdict

ON_FIVE = [
    ("converged", "momentum", {"lr": 0.9, "steps": 600}),
    ("converging", "momentum", {"lr": 0.9, "steps": 5}),
    ("cycling", "momentum", {"lr": 0.95}),
    ("diverging", "nesterov", {"lr": 0.34, "steps": 3}),
    ("diverging", "gd", {"lr": 0.51, "start": (5, 0.01), "steps": 20}),
    ("diverging", "gd", {"lr": 0.51, "steps": 0}),
    ("diverging", "gd", {"lr": 1e250}),
    ("converging", "gd", {"lr": 1e-9}),
    ("converging", "gd", {"lr": 1e-250}),
    ("converged", "gd", {"lr": 0.9, "start": (1, 2)}),
    ("converging", "gd", {"lr": 0.6, "schedule": "warmup", "steps": 20}),
    ("diverging", "gd", {"lr": 0.6, "schedule": "warmup", "steps": 300}),
    ("converged", "gd", {"lr": 0.55, "schedule": "inverse", "steps": 500}),
    ("diverging", "gd", {"lr": 2, "schedule": "cosine"}),
    ("converging", "gd", {"lr": 0.25, "tolerance": 0.01}),
    ("cycling", "newton", {"lr": 2}),
    ("cycling", "sequential", {"lr": 17 / 13}),
    ("diverging", "sequential", {"lr": 1.32, "steps": 2}),
    ("converging", "sgd", {"lr": 0.001}),
    ("noise_floor", "sgd", {"lr": 0.1, "steps": 1000}),
    ("noise_floor", "sgd", {"lr": 0.1, "start": (1, 2)}),
    ("noise_floor", "sgd", {"lr": 0.3, "order": "random", "steps": 1000}),
    ("diverging", "sgd", {"lr": 1, "order": "random"}),
    ("cycling", "sgd", {"lr": 0.61, "order": "fixed", "steps": 1000}),
    ("diverging", "sgd", {"lr": 0.62, "order": "fixed", "steps": 5}),
    ("undecided", "sgd", {"lr": 5, "steps": 0}),
    ("noise_floor", "momentum", {"lr": 0.01, "batch_size": 2, "steps": 1000}),
    ("noise_floor", "adam", {"lr": 0.1, "batch_size": 2, "steps": 2000}),
    ("converging", "adam", {"lr": 0.001}),
    ("converging", "adam", {"lr": 10, "steps": 80}),
    ("converged", "adam", {"lr": 10, "steps": 500}),
    ("cycling", "rmsprop", {"lr": 0.1, "beta2": 0.9, "steps": 2000}),
    ("cycling", "lion", {"lr": 1}),
    ("converging", "adagrad", {"lr": 1000, "steps": 2}),
    ("diverging", "adamw", {"lr": 300}),
]
TYPED = [
    ("converged", "x^2/10 + 2y^2", "gd", 0.6, (-5, 0), 200),  # the unstable component is exactly zero
    ("converged", "(x + y)^2", "gd", 0.1, (1, 2), 100),
    ("converged", "x^2 y^2", "gd", 0.2, (-0.5, -1), 500),  # anywhere on the floor of a level valley
    ("converged", "(x y)^2 + 1", "momentum", 0.02, (-0.3, -1.2), 500),
    ("saddle", "x^2 - y^2", "gd", 0.1, (1, 0), 100),
    ("saddle", "x^2 - y^2", "newton", 1, (1, 1), 1),
    ("no_optimum", "x^2 - y^2", "gd", 0.1, (1, 1e-9), 50),
    ("no_optimum", "x^2 - y^2", "momentum", 0.1, (1, 1), 5000),
    ("diverging", "x^2 - y^2", "gd", 1.1, (1, 0), 3),
    ("no_optimum", "x^2 + y", "gd", 0.1, (1, 1), 0),
    ("no_optimum", "x + 2y", "nesterov", 0.1, (1, 1), 50),
    ("no_optimum", "exp(-x)", "gd", 1, (0,), 100),
    ("converging", "w^4", "gd", 0.1, (1,), 1000),
    ("diverging", "w^4", "gd", 0.1, (2.3,), 100),
    ("diverging", "x^2 + sin(x)/10", "gd", 1.02, (3,), 100),
    ("diverging", "sqrt(1 + x^2)", "newton", 1, (2,), 100),
    ("cycling", "abs(x)", "gd", 0.1, (1.03,), 100),
    ("undecided", "abs(x)", "newton", 1, (1,), 10),
    ("undecided", "x*ln(x)", "gd", 3, (2,), 10),
    ("local_minimum", "x^3 - 3x", "gd", 0.1, (2,), 100),
    ("plateau", WELL, "gd", 100, (3, 3), 100),
    ("converged", WELL, "adam", 0.1, (3, 3), 500),
    ("cycling", TWO_WELLS, "gd", 0.25, (1.5, 1), 500),
    ("undecided", TWO_WELLS, "gd", 0.25, (-1.04, 0.5), 1),  # falling, but into a minimum that cannot hold it
]


@pytest.mark.parametrize(("word", "solver", "options"), ON_FIVE, ids=str)
def test_on_five_points(word, solver, options):
    assert five(solver, **options).summary()["verdict"] == word


@pytest.mark.parametrize(("word", "text", "solver", "rate", "start", "steps"), TYPED, ids=str)
def test_on_typed_losses(word, text, solver, rate, start, steps):
    assert verdict(formula(text), solver, lr=rate, start=start, steps=steps) == word


@pytest.mark.parametrize("solver", ["gd", "sgd", "momentum", "adam"])
@pytest.mark.parametrize("x", [2000 + X, 1.75e9 + X], ids=["years", "timestamps"])
def test_a_fallen_loss_is_no_arrival_while_the_line_is_wrong(x, solver):
    options = {"order": "fixed", "steps": 1000}
    assert verdict(line(x, 20_000 + Y), solver, **options) not in ("converged", "noise_floor", "diverging")


def test_an_offset_in_y_does_not_hide_a_wrong_slope():
    assert verdict(line(y=10_000 + Y), lr=0.25, steps=110) == "converging"


@pytest.mark.parametrize(
    "problem",
    [line(y=1 + 2 * X), line(y=np.full(5, 5.0)), line(y=0 * Y), line([2], [3]), line([1, -1], [3, 1])],
    ids=["exact", "constant y", "zero y", "one row", "two rows"],
)
def test_an_exact_fit_has_no_noise_floor(problem):
    assert verdict(problem, "sgd", lr=0.1, start=START, steps=1500) == "converged"


def test_a_logistic_run_is_bounded_at_any_rate():
    assert set(gdviz.sweep(classes(), lrs=[10, 1e3, 1e9], steps=100).verdicts) == {"cycling"}


def test_the_gradient_rule_stops_at_the_first_small_gradient():
    run = five(lr=0.25, tolerance=0.01)
    slopes = np.linalg.norm(run.problem.gradient(run.weights), axis=1)
    assert slopes[-1] <= 0.01 * slopes[0] < slopes[-2]
    assert f"step {len(slopes) - 1}" in run.summary()["message"]


@pytest.mark.parametrize(
    ("problem", "solver", "options", "cause"),
    [
        (example("houses"), "gd", {"lr": 0.01}, "The units of area"),
        (example("years"), "gd", {}, "year is not centred"),
        (example("far_row"), "sgd", {"lr": 0.2}, "row 20, where x = 25"),
        (line(), "nesterov", {"lr": 0.4}, "Momentum is to blame"),
        (line(), "sgd", {"lr": 0.49, "order": "random", "batch_size": 1, "steps": 2000}, "ampling noise"),
        (line(), "gd", {"lr": 0.001}, "The rate is to blame"),
        (line(), "gd", {"lr": 0.499}, "zig-zags"),
        (line(X / 1000), "gd", {}, "The units of x"),
        (line(degree=3, scaling="standardize"), "gd", {}, "nearly repeat each other"),
    ],
)
def test_the_message_names_the_cause(problem, solver, options, cause):
    assert cause in gdviz.descend(problem, solver, **options).summary()["message"]


def test_small_units_are_not_blamed_for_a_low_limit():
    assert "units" not in gdviz.descend(line(X / 1000), lr=3).summary()["message"]


@pytest.mark.parametrize("seed", range(10))
def test_a_bottomless_valley_has_no_minimum_ahead(seed):
    start = np.random.default_rng(seed).uniform(-5, 5, 2)
    run = gdviz.descend(gdviz.formula("x1*sin(x1*x2) + x2^2"), lr=0.01, start=start, steps=50)
    assert run.summary()["verdict"] == "no_optimum"


def test_a_minimum_far_from_the_window_still_counts():
    assert gdviz.descend(gdviz.formula("sin(x)"), lr=0.5, start=1e5).summary()["verdict"] == "converged"


def test_a_cloud_on_a_curve_of_optima_is_a_noise_floor():
    x = np.linspace(0, 5, 30)
    problem = gdviz.curve({"x": x, "y": 3 * x + 0.05 * np.sin(7 * x)}, "x", "y", model="a*b*x")
    assert verdict(problem, "sgd", lr=0.003, start=(1, 2), steps=400) == "noise_floor"


@pytest.mark.parametrize("nudge", [1e-13, 1e-12, 1e-11, 1e-10])
def test_a_close_fit_that_starts_at_its_optimum_has_converged(nudge):
    x = np.linspace(0, 5, 30)
    data = {"x": x, "y": 3 * np.exp(-0.7 * x) + 0.001 * np.sin(7 * x)}
    problem = gdviz.curve(data, "x", "y", model="a*exp(-b*x)")
    assert verdict(problem, lr=1e-3, start=problem.optimum.weights + nudge, steps=5) == "converged"


def test_a_pole_is_no_local_minimum():
    run = gdviz.descend(gdviz.formula("ln(x^2 + y^2)"), "line_search", start=(1, 2))
    assert run.summary()["verdict"] == "no_optimum"


@pytest.mark.parametrize(("build", "blamed"), [(gdviz.linear, True), (gdviz.logistic, False)])
def test_a_far_row_is_blamed_for_slow_progress_only_while_it_bends_the_loss(build, blamed):
    random = np.random.default_rng(0)
    x = np.append(2000, random.normal(size=999))
    table = {"x": x, "y": (x + random.normal(0, 0.05, 1000) > 0) * 1}
    summary = gdviz.descend(build(table, "x", "y")).summary()
    assert summary["verdict"] == "converging" and ("far-out row" in summary["message"]) == blamed


def test_adam_is_told_of_the_units_once_its_rate_suits_one_weight():
    random = np.random.default_rng(0)
    income = random.lognormal(10.5, 0.8, 2000)
    table = {"income": income, "y": (random.logistic(size=2000) < 1 - 6e-5 * income) * 1}
    problem = gdviz.logistic(table, "income", "y")
    usual = gdviz.descend(problem, "adam")
    assert "Try standardizing" in usual.summary()["message"]
    assert gdviz.descend(problem, "adam", lr=30 * usual.settings.lr).losses[-1] > 1.01 * problem.optimum.loss
    assert "units" not in gdviz.descend(problem, "adam", lr=1e-9).summary()["message"]
