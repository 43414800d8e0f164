"""Logistic regression on one feature sums over a few weighted rows. The oracle sums over all of them."""

import numpy as np
import pytest

import gdviz
from gdviz.numerics.quadrature import gauss_rule

FEATURES = {
    "normal": lambda random, rows: random.normal(size=rows),
    "skewed": lambda random, rows: random.lognormal(size=rows),
    "years": lambda random, rows: random.integers(1900, 2020, rows) * 1.0,
    "yes or no": lambda random, rows: random.integers(0, 2, rows) * 1.0,
    "nearly constant": lambda random, rows: np.append(np.zeros(rows - 3), [1, -1, 0.3]),
}


def classes(name, rows):
    random = np.random.default_rng(rows)
    x = FEATURES[name](random, rows)
    return {"x": x, "y": (random.uniform(size=rows) < 0.3 + 0.4 * (x > np.median(x))) * 1}, random


@pytest.mark.parametrize("seed", range(5))
def test_a_rule_sums_every_polynomial_below_twice_its_size(seed):
    x = np.tanh(np.random.default_rng(seed).normal(size=3000)).round(3)
    nodes, weights = gauss_rule(x, 40)
    sums = np.polynomial.chebyshev.chebvander(x, 80).sum(axis=0)
    errors = np.abs(weights @ np.polynomial.chebyshev.chebvander(nodes, 80) - sums) / len(x)
    assert len(nodes) == 40 and weights.min() > 0
    assert errors[:80].max() < 1e-12 < errors[80]


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("rows", [200, 2000])
@pytest.mark.parametrize("name", FEATURES)
def test_the_sums_are_those_of_all_rows_at_any_slope(name, rows, intercept):
    table, random = classes(name, rows)
    problem = gdviz.logistic(table, "x", "y", intercept=intercept)
    steepest = problem.training.steepest
    slopes = np.outer([0, 0.5, 0.999, -0.999, 1.001, 3], steepest).ravel()
    w = np.column_stack([random.choice([0, 0, 3, -30], len(slopes)), slopes])
    w[:, 0] -= slopes * random.choice(table["x"], len(slopes))
    design = np.column_stack([np.ones(rows), table["x"]]).astype(np.longdouble)
    w, design = w[:, -problem.size :], design[:, -problem.size :]
    signed = design * (2 * table["y"][:, None] - 1)
    margins = w @ signed.T
    wrong = np.exp(-np.logaddexp(0, margins))
    np.testing.assert_allclose(problem.loss(w), np.logaddexp(0, -margins).mean(axis=1), rtol=1e-12)
    assert (
        np.abs(problem.gradient(w) + wrong @ signed / rows) <= 1e-12 * wrong @ np.abs(design) / rows
    ).all()
    hessian = np.einsum("kn,ni,nj->kij", wrong * (1 - wrong), design, design) / rows
    np.testing.assert_allclose(problem.hessian(w), hessian, rtol=1e-11, atol=1e-13)


def test_a_run_is_the_same_alone_as_in_a_sweep():
    problem = gdviz.logistic(classes("normal", 5000)[0], "x", "y")
    rates = [0.01, 1, 25]
    sweep = gdviz.sweep(problem, lrs=rates, steps=60)
    assert len(problem.training.rules) > 2  # the runs needed different rules
    for rate, weights in zip(rates, sweep.weights, strict=True):
        np.testing.assert_array_equal(gdviz.descend(problem, lr=rate, steps=60).weights, weights)


def test_points_of_any_shape_and_size_are_answered():
    problem = gdviz.logistic(classes("normal", 500)[0], "x", "y")
    w = np.array([[[0, 1], [0, 1e200]], [[1, np.nan], [2, -2]]])
    with np.errstate(all="ignore"):
        assert np.isfinite(problem.loss(w)).tolist() == [[True, True], [False, True]]
    assert problem.loss(w[0, 0]).shape == () and problem.hessian(w[0]).shape == (2, 2, 2)
    assert problem.gradient(np.empty((0, 2))).shape == (0, 2)
