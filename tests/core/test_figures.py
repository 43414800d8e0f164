"""The figures that a lecture quotes."""

import numpy as np
import pytest
from pytest import approx

import gdviz
from tests.core.problems import START, TWO_WELLS, WELL, X, Y, classes, example, five, formula, line, verdict


@pytest.mark.parametrize(
    ("loss", "limit"), [("sse", 0.05), ("mse", 0.25), ("half_mse", 0.5), ("quarter_mse", 1)]
)
def test_each_convention_has_its_limit(loss, limit):
    assert gdviz.descend(line(loss=loss)).summary()["lr_limit"] == approx(limit)


@pytest.mark.parametrize(
    ("solver", "options", "limit"),
    [
        ("momentum", {}, 0.95),
        ("nesterov", {}, 0.339286),
        ("sgd", {"order": "fixed"}, 0.619186),
        ("sgd", {"order": "random"}, 0.287554),
        ("sgd", {"order": "shuffle"}, None),
        ("sequential", {}, 17 / 13),
        ("adam", {}, None),
    ],
)
def test_each_solver_has_its_limit(solver, options, limit):
    assert five(solver, **options).summary()["lr_limit"] == approx(limit, abs=1e-6)


@pytest.mark.parametrize(
    ("rate", "steps"), [(0.01, 2716), (0.25, 106), (0.45, 57), ("8/17", 56), (0.49, 167), (0.499, 1696)]
)
def test_steps_needed(rate, steps):
    assert five(lr=rate, steps=0).summary()["predicted_steps"] == steps
    assert five(lr=rate, steps=3000).summary()["converged_at"] == steps


def test_the_best_momentum():
    summary = five("momentum", lr=0.64, beta=0.36).summary()
    assert summary["predicted_steps"] == summary["converged_at"] == 21


def test_one_weight():
    parabola = formula("5(w - 1)^2 + 3.5")
    swept = gdviz.sweep(parabola, lrs=[0.02, 0.1, 0.2, 0.22], start=[-3], steps=10)
    assert swept.verdicts == ["converging", "converged", "cycling", "diverging"]
    assert swept.weights[1][1] == approx([1])


def test_a_tilted_bowl():
    run = gdviz.descend(formula("x1^2 + x1*x2 + 3x2^2"), lr=0.1, start=[3, 2])
    assert (run.weights[0] - run.weights[1]) / 0.1 == approx([8, 15])
    assert run.summary()["lr_limit"] == approx(0.320715, abs=1e-6)


def test_on_and_over_the_limit():
    run = five(lr=0.5, steps=400)
    assert run.weights[-2:] == approx(np.array([[2, 4], [0, 0]]), abs=1e-9)
    assert run.losses[-1] == approx(10.35)
    assert run.summary()["verdict"] == "cycling" and "8.9" in run.summary()["message"]
    assert five(lr=0.51, steps=100).losses[-1] == approx(25_508, abs=0.5)


def test_one_weight_after_another_is_another_algorithm():
    assert five("sequential", lr=0.25).weights[1] == approx([-2.75, 3.40625])
    assert five(lr=0.25).weights[1] == approx([-2.75, 3.875])
    assert five("sequential", lr=0.55).summary()["verdict"] == "converged"


def test_only_the_units_changed():
    raw = gdviz.descend(line(1000 + 500 * X)).summary()
    assert (raw["condition_number"], raw["lr_limit"]) == approx((4.4e7, 6.04e-7), rel=0.003)
    assert raw["verdict"] == "converging"
    standard = gdviz.descend(line(1000 + 500 * X, scaling="standardize"), lr=1).summary()
    assert (standard["condition_number"], standard["converged_at"]) == approx((1, 1))


def test_redundant_columns():
    def fitted(x2, solver, **options):
        problem = gdviz.linear({"x1": X, "x2": x2, "y": Y}, ["x1", "x2"], "y")
        summary = gdviz.descend(problem, solver, lr=0.1, steps=1000, **options).summary()
        assert summary["verdict"] == "converged"
        return summary["weights"]

    assert fitted(2 * X, "gd") == approx([1, 0.4, 0.8])
    assert fitted(2 * X, "gd", start=[0, 2, -1]) == approx([1, 2.4, -0.2])
    assert fitted(2 * X + 0.01 * np.array([1, -1, 0, -1, 1]), "closed_form") == approx([1, -148, 75])


def radius(run):
    return np.sqrt(np.mean(np.sum((run.weights[len(run.weights) // 4 :] - [1, 2]) ** 2, axis=1)))


@pytest.mark.parametrize(("rate", "size"), [(0.1, 0.27), (0.025, 0.117)])
def test_the_cloud(rate, size):
    run = five("sgd", lr=rate, order="random", steps=20_000)
    assert radius(run) == approx(size, rel=0.08)
    assert run.summary()["verdict"] == "noise_floor"


def test_the_loop():
    run = five("sgd", lr=0.1, order="fixed", steps=2000)
    assert run.weights[-1] == approx([0.810954, 2.229682], abs=1e-6)
    assert run.summary()["verdict"] == "noise_floor" and "loop of 5 points" in run.summary()["message"]


def test_saddles_and_no_minimum():
    problem = formula("x1*sin(x1*x2) + x2^2")
    summary = gdviz.descend(problem, "newton", lr=1, start=[2.1, 1], steps=10).summary()
    assert summary["weights"] == approx([2.093662, 0.969], abs=1e-3)
    assert (summary["verdict"], summary["optimum"]["kind"]) == ("saddle", "none")


def test_it_has_stopped_moving():
    assert verdict(formula(WELL), lr=0.25, start=[3, 3]) == "plateau"
    swept = gdviz.sweep(formula(TWO_WELLS), lrs=[0.02, 0.2], start=[1.5, 1], steps=500)
    assert swept.verdicts == ["local_minimum", "converged"]
    assert [path[-1, 0] for path in swept.weights] == approx([0.96015, -1.035579], abs=1e-5)


def test_logistic_regression():
    safe, twice = (gdviz.descend(classes(), lr=rate, steps=300).summary() for rate in (2.4, 4.8))
    assert safe["weights"] == approx([-0.607014, 1.214028], abs=1e-6)
    assert twice["converged_at"] < safe["converged_at"]
    assert verdict(classes(), lr=30) == "cycling"
    assert verdict(classes(y=(0, 0, 0, 1, 1, 1))) == "no_optimum"


@pytest.mark.parametrize(
    ("start", "end", "word"), [((0.1, 0.2), (0.5, 2), "converged"), ((0.1, 0.1), (0.901887,) * 2, "saddle")]
)
def test_two_hidden_units(start, end, word):
    summary = gdviz.descend(example("two_units"), lr=1, start=start, steps=2000).summary()
    assert (summary["weights"], summary["verdict"]) == (approx(end, abs=1e-5), word)


def test_patience_returns_the_best_weights():
    problem = line(validation={"x": [0.5, 1, 2, 2.5], "y": [1.5, 2.25, 4.75, 6.5]})
    run = gdviz.descend(problem, lr=0.25, start=START, patience=10)
    summary = run.summary()
    assert (summary["best_step"], summary["steps"], summary["stopped_by"]) == (21, 31, "patience")
    assert summary["weights"] == run.weights[21].tolist()


@pytest.mark.parametrize("order", ["random", "fixed"])
def test_a_decaying_rate_shrinks_the_noise(order):
    steady, decayed = (
        radius(five("sgd", lr=0.1, order=order, steps=5000, schedule=name))
        for name in ("constant", "inverse")
    )
    assert decayed < steady / 2


def test_appearances_deceive():
    doomed, fine = five(lr=0.51, start=(5, 0.01)), five("momentum", lr=0.9, steps=600)
    assert (doomed.losses.argmin(), doomed.summary()["verdict"]) == (31, "diverging")
    assert fine.losses.max() > 10 * fine.losses[0] and fine.summary()["verdict"] == "converged"
