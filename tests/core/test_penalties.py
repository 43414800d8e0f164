"""Losses with kinks, and penalties, against SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize
from sklearn import linear_model

import gdviz
from gdviz.problems.penalty_path import penalty_path
from tests.core.problems import OUTLIERS, X, Y, classes, line, verdict


def random_rows(seed, rows=None):
    random = np.random.default_rng(seed)
    rows, features = rows or random.integers(12, 200), random.integers(1, 6)
    x = random.normal(random.choice([0, 5]), 10.0 ** random.integers(-1, 2, features), (rows, features))
    slopes = random.normal(size=features) * (random.random(features) < 0.7) / x.std(axis=0)
    return x, 3 + x @ slopes + random.standard_t(2, rows) / 2


def least_absolute_loss(x, y, lasso=0):
    """The dual linear program: the largest y·z with |z| ≤ 1/n, Σz = 0 and |Xᵀz| ≤ λ."""
    ones, bound = np.ones((1, len(y))), np.full(2 * x.shape[1], lasso)
    return -optimize.linprog(-y, np.vstack([x.T, -x.T]), bound, ones, [0], (-1 / len(y), 1 / len(y))).fun


@pytest.mark.parametrize("seed", range(25))
def test_absolute_error_agrees_with_a_linear_program(seed):
    x, y = random_rows(seed)
    x, y = (x.round(), y.round()) if seed % 3 == 0 else (x, y)  # ties make the program degenerate
    lasso = 0.05 * (seed % 2)
    assert gdviz.linear(x, y, loss="mae", lasso=lasso).optimum.loss == pytest.approx(
        least_absolute_loss(x, y, lasso)
    )


@pytest.mark.parametrize("seed", range(20))
def test_lasso_and_the_elastic_net_agree_with_scikit_learn(seed):
    (x, y), lasso, ridge = random_rows(seed), 10.0 ** (seed % 3 - 2), 0.2 * (seed % 2)
    share = lasso / (lasso + ridge)
    oracle = linear_model.ElasticNet(lasso + ridge, l1_ratio=share, tol=1e-14, max_iter=100_000).fit(x, y)
    weights = gdviz.linear(
        x, y, lasso=lasso, ridge=ridge, loss=["sse", "half_mse"][seed % 4 // 2]
    ).optimum.weights
    assert weights == pytest.approx([oracle.intercept_, *oracle.coef_], rel=1e-6, abs=0)


@pytest.mark.parametrize("seed", range(10))
def test_penalized_logistic_regression_agrees_with_scikit_learn(seed):
    x, y = random_rows(seed, 60)
    x, y, share = (x - x.mean(axis=0)) / x.std(axis=0), y > np.median(y), seed % 2
    oracle = linear_model.LogisticRegression(
        C=1 / (60 * 0.03), l1_ratio=share, solver="saga", tol=1e-12, max_iter=50_000
    )
    oracle.fit(x, y)
    weights = gdviz.logistic(x, y, **{"lasso" if share else "ridge": 0.03}).optimum.weights
    assert weights == pytest.approx([*oracle.intercept_, *oracle.coef_[0]], abs=1e-4)


@pytest.mark.slow
def test_optima_on_a_hundred_thousand_rows():
    x, y = random_rows(4, 100_000)
    oracle = linear_model.Lasso(0.1, tol=1e-12).fit(x, y)
    assert gdviz.linear(x, y, lasso=0.1).optimum.weights[1:] == pytest.approx(oracle.coef_, rel=1e-6, abs=0)
    assert gdviz.linear(x, y, loss="mae").optimum.loss == pytest.approx(least_absolute_loss(x, y), rel=1e-7)
    huber = gdviz.linear(x, y, loss="huber", scaling="standardize")
    found = optimize.minimize(huber.loss, huber.default_start, jac=huber.gradient, tol=1e-10)
    assert huber.optimum.weights == pytest.approx(found.x, abs=1e-6)


def test_plain_descent_chatters_round_zero_and_the_proximal_method_lands_on_it():
    x = np.column_stack([X - X.mean(), [1, -1, 0, 1, -1]])
    problem = gdviz.linear(x, Y, lasso=0.7)
    plain = gdviz.descend(problem, steps=400)
    assert problem.optimum.weights[2] == 0 != plain.weights[-1, 2] and plain.summary()["verdict"] == "cycling"
    (cure,) = (cure for cure in plain.cures() if cure.run == {"solver": "proximal"})
    assert plain.cured(cure).weights[-1, 2] == 0 and plain.cured(cure).summary()["verdict"] == "converged"


def test_absolute_error_cycles_in_a_band_that_grows_with_the_rate_and_a_decay_cures_it():
    problem = line(**OUTLIERS, loss="mae")
    wide, narrow = (gdviz.descend(problem, lr=rate, steps=3000) for rate in (0.4, 0.04))
    assert [run.summary()["verdict"] for run in (wide, narrow)] == ["cycling"] * 2
    assert np.ptp(wide.weights[-500:, 0]) > 5 * np.ptp(narrow.weights[-500:, 0])
    assert wide.summary()["lr_limit"] is None and wide.cures()[0].run == {"schedule": "cosine"}


def test_outliers_are_named_and_a_robust_loss_is_their_cure():
    run = gdviz.descend(line(**OUTLIERS), steps=1000)
    assert "3 rows are outliers" in run.summary()["message"]
    (cure,) = run.cures()
    assert cure.model["loss"] == "huber" and run.cured(cure).weights[-1] == pytest.approx([1, 2], abs=0.5)


def test_ridge_cures_separable_classes():
    run = gdviz.descend(classes(y=(0, 0, 0, 1, 1, 1)), steps=600)
    assert run.summary()["verdict"] == "no_optimum"
    assert run.cures()[0].label == "Use ridge = 0.1"
    assert run.cured(run.cures()[0]).summary()["verdict"] == "converged"


def test_the_lasso_path_runs_from_least_squares_to_zero():
    _, weights = penalty_path(line(), "lasso", points=6)
    assert weights[0] == pytest.approx([1, 2], abs=0.01) and weights[-1].tolist() == [pytest.approx(4), 0]


def test_min_max_scaling_maps_each_column_to_the_unit_interval():
    problem = line(X + 10, scaling="minmax")
    assert problem.design.matrix[:, 1] == pytest.approx(X / 3)
    assert problem.coefficients(problem.optimum.weights) == pytest.approx([-19, 2])
    assert verdict(problem, steps=500) == "converged"


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (X, Y),
        (X[:, None].tolist(), Y[:, None]),
        (pd.DataFrame({"a": X}), pd.Series(Y)),
        (pd.Series(X, name="y"), list(Y)),
    ],
)
def test_arrays_are_taken_as_scikit_learn_takes_them(x, y):
    assert gdviz.linear(x, y).optimum.weights == pytest.approx([1, 2])
    assert gdviz.linear(x, y=y).rows == 5


def test_arrays_that_do_not_fit_are_refused():
    for x, y, cause in [
        (X, Y[:4], "differ in length"),
        (X, np.eye(5), "5 columns"),
        (np.ones((5, 1, 1)), Y, "shape"),
    ]:
        with pytest.raises(gdviz.InputError, match=cause):
            gdviz.linear(x, y)
