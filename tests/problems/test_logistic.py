import numpy as np
import pytest
from scipy import differentiate, optimize, special

from gdviz.problems.build import logistic

X, Y = np.arange(-2.0, 4), np.array([0, 0, 1, 0, 1, 1])
BEST = [-0.6070137929257096, 1.2140275858514198]


def fitted(x, y, **options):
    columns = {f"x{index}": column for index, column in enumerate(np.reshape(x, (len(y), -1)).T)}
    return logistic({**columns, "y": y}, list(columns), "y", **options)


def test_the_loss_and_its_derivatives_match_the_definition():
    problem, w = fitted(X, Y), np.array([0.3, -0.8])
    chance = special.expit(w[0] + w[1] * X)
    assert problem.predict(w, X[:, None]) == pytest.approx(chance)
    assert problem.loss(w) == pytest.approx(-np.log(np.where(Y, chance, 1 - chance)).mean())
    for part in (problem, problem.batch(np.array([0, 2]))):
        slopes = differentiate.jacobian(lambda v, part=part: part.loss(v.T).T[None], w).df[0]
        assert part.gradient(w) == pytest.approx(slopes)
        assert part.hessian(w) == pytest.approx(
            differentiate.jacobian(lambda v, p=part: p.gradient(v.T).T, w).df
        )


def test_finite_weights_give_finite_numbers_whatever_is_beside_them():
    problem = fitted(X, Y)
    points = np.array([[0.3, 0.1], [1e3, -1e5], [1e308, -1e308], [np.nan, np.inf]])
    with np.errstate(all="ignore"):
        for method in (problem.loss, problem.gradient, problem.hessian):
            assert np.isfinite(method(points)[:-1]).all()
            np.testing.assert_array_equal(method(points), [method(w) for w in points])


@pytest.mark.parametrize("scaling", ["none", "center", "standardize"])
@pytest.mark.parametrize(("shift", "unit"), [(0, 1), (1.7e9, 60), (0, 1e-20), (1e24, 1e20)])
def test_the_optimum_is_right_in_any_units(shift, unit, scaling):
    problem = fitted(shift + unit * X, Y, scaling=scaling)
    expected = [BEST[0] - BEST[1] * shift / unit, BEST[1] / unit]
    assert problem.coefficients(problem.optimum.weights) == pytest.approx(expected, rel=1e-8, abs=0)


def test_redundant_columns_give_the_smallest_weights():
    problem = fitted(np.column_stack([X, 2 * X]), Y)
    assert problem.optimum.weights == pytest.approx([BEST[0], BEST[1] / 5, 2 * BEST[1] / 5])
    assert np.abs(problem.null_space[:, 0]) == pytest.approx(np.array([0, 2, 1]) / 5**0.5)


@pytest.mark.parametrize(
    ("x", "kind"),
    [
        ([0, 1, 2, 3, 4, 5], "none"),
        ([0, 1, 2, 2 + 1e-9, 4, 5], "none"),
        ([0, 1, 2, 2, 4, 5], "none"),
        ([0, 1, 2 + 1e-9, 2, 4, 5], "numerical"),
        ([0, 1, 3, 2, 4, 1e9], "numerical"),
    ],
)
def test_separation_is_told_from_near_separation(x, kind):
    assert fitted(np.array(x, dtype=float), [0, 0, 0, 1, 1, 1]).optimum.kind == kind


@pytest.mark.parametrize("seed", range(150))
def test_separation_agrees_with_a_linear_program(seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(-2, 3, (rng.integers(4, 40), rng.integers(1, 5))).astype(float)
    y = x @ rng.integers(-2, 3, x.shape[1]) + rng.choice([0.1, 1, 2]) * rng.normal(size=len(x)) > 0
    y[0] ^= y.all() or not y.any()
    signed = np.column_stack([np.ones(len(x)), x]) * (2 * y - 1)[:, None]
    separable = optimize.linprog(-signed.sum(axis=0), -signed, np.zeros(len(x)), bounds=(-1, 1)).fun < -1e-6
    problem = fitted((x + rng.choice([0, 1000])) * 10.0 ** rng.integers(-3, 4, x.shape[1]), y.astype(int))
    assert problem.optimum.kind == ("none" if separable else "numerical")
    if not separable:
        best = optimize.minimize(lambda w: np.logaddexp(0, -signed @ w).mean(), 0 * signed[0], tol=1e-10)
        assert problem.optimum.loss == pytest.approx(best.fun, abs=1e-8)
