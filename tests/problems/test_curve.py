import numpy as np
import pytest
from scipy import differentiate, optimize

from gdviz.errors import InputError
from gdviz.numerics.critical_points import classify
from gdviz.problems.build import curve
from gdviz.text import NOTATIONS

UNITS = "tanh(w0*x) + tanh(w1*x)"
X = np.linspace(-2, 2, 21)
TABLE = {"x": X, "y": np.tanh(X / 2) + np.tanh(2 * X)}


@pytest.mark.parametrize("loss", ["sse", "half_mse"])
@pytest.mark.parametrize("model", [UNITS, "a*sin(b*x + c)", "a*b*x + exp(c)", "ax^2 + bx + sin(x)"])
def test_derivatives_agree_with_finite_differences(model, loss):
    whole = curve(TABLE, "x", "y", model=model, loss=loss, validation=0.25)
    w = np.array([0.6, 1.1, -0.4])[: whole.size]
    for part in (whole, whole.batch(np.array([1, 5])), whole.validation):
        gradient = differentiate.jacobian(lambda v, part=part: part.loss(v.T).T[None], w).df[0]
        hessian = differentiate.jacobian(lambda v, part=part: part.gradient(v.T).T, w).df
        assert part.gradient(w) == pytest.approx(gradient, abs=1e-6)
        assert part.hessian(w) == pytest.approx(hessian, abs=1e-6)


@pytest.mark.parametrize(
    ("model", "truth", "x", "weights"),
    [
        ("a*exp(-b*x)", lambda x, a, b: a * np.exp(-b * x), (0, 300, 20_000), [5000, 0.02]),
        ("a*exp(-x/b) + c", lambda x, a, b, c: a * np.exp(-x / b) + c, (0, 1e-3, 40), [1e-6, 2e-4, 3e-7]),
        ("a*sin(b*x + c)", lambda x, a, b, c: a * np.sin(b * x + c), (0, 100, 120), [3, 0.7, 1]),
        ("a*exp(b/(x+c))", lambda x, a, b, c: a * np.exp(b / (x + c)), (50, 125, 16), [0.0056, 6200, 345]),
        ("a*x^b", lambda x, a, b: a * x**b, (0, 50, 30), [2, 1.5]),
        (
            "a*sigmoid(k(x-m))",
            lambda x, a, k, m: a / (1 + np.exp(k * (m - x))),
            (1900, 2020, 25),
            [8e9, 0.07, 1980],
        ),
    ],
)
def test_the_optimum_is_found_in_the_datas_units(model, truth, x, weights):
    x = np.linspace(*x)
    y = truth(x, *weights)
    y += 1e-3 * y.std() * np.random.default_rng(0).normal(size=len(x))
    fit = optimize.least_squares(
        lambda u: (truth(x, *u * weights) - y) / y.std(), np.ones(len(weights)), xtol=1e-14
    )
    problem = curve({"x": x, "y": y}, "x", "y", model=model)
    assert problem.optimum.kind == "numerical"
    assert problem.optimum.weights == pytest.approx(fit.x * weights, rel=1e-4, abs=0)
    assert problem.optimum.loss < problem.loss(problem.default_start) < np.inf


@pytest.mark.slow
def test_overlapping_peaks_on_a_background_are_fitted():
    model = "b1*exp(-b2*x) + b3*exp(-(x-b4)^2/b5^2) + b6*exp(-(x-b7)^2/b8^2)"
    x, truth = np.arange(1.0, 251), np.array([99, 0.011, 102, 107, 23, 72, 153, 19.5])
    clean = curve({"x": x, "y": x}, "x", "y", model=model).predict(truth, x[:, None])
    problem = curve(
        {"x": x, "y": clean + np.random.default_rng(0).normal(0, 2.5, 250)}, "x", "y", model=model
    )
    fit = optimize.least_squares(lambda w: problem.predict(w, x[:, None]) - problem.sample.y, truth)
    assert problem.optimum.loss == pytest.approx(problem.loss(fit.x), rel=1e-6)


def test_residuals_give_the_loss_and_the_gradient():
    problem, w = curve(TABLE, "x", "y", model=UNITS, loss="mse"), np.array([[0.3, 1.2], [2, -1]])
    residuals, jacobian = problem.residuals(w)
    assert np.vecdot(residuals, residuals) / 2 == pytest.approx(problem.loss(w))
    assert np.vecmat(residuals, jacobian) == pytest.approx(problem.gradient(w))


def test_a_valley_of_equally_good_fits_has_an_optimum():
    assert curve(TABLE, "x", "y", model="a*b*x + exp(c*x)").optimum.kind == "numerical"


def test_two_units_have_a_minimum_and_a_saddle_where_they_are_equal():
    problem = curve(TABLE, "x", "y", model=UNITS)
    assert problem.optimum.weights == pytest.approx([0.5, 2])
    assert list(classify(problem, np.full((1, 2), 0.90188652), np.ptp(problem.window, axis=1))) == ["saddle"]
    assert problem.parts(np.array([[0.5, 2]]), X[:, None])[0] == pytest.approx(np.tanh(np.outer([0.5, 2], X)))
    assert curve(TABLE, "x", "y", model="a*tanh(x) + b").parts(np.ones(2), X[:, None]).shape == (0, 21)


def test_a_step_has_no_best_tanh():
    assert curve({"x": X, "y": np.sign(X)}, "x", "y", model="tanh(w*x)").optimum.kind == "none"


def test_a_model_that_is_linear_in_its_weights_is_quadratic():
    problem = curve(TABLE, "x", "y", model="ax^3 + bx + c")
    assert (problem.is_quadratic, problem.optimum.kind) == (True, "unique")
    assert problem.quadratic.minimum == pytest.approx(np.polyfit(X, TABLE["y"], 3)[[0, 2, 3]])
    assert curve(TABLE, "x", "y", model="a*x + b*x").optimum.kind == "many"


def test_columns_go_by_their_own_names():
    table = {"Time (s)": X, "cost": X**2, "b": X, "y": X}
    problem = curve(table, ["Time (s)", "cost"], "y", model="y = k*time_s + exp(w*cost)")
    assert problem.names(NOTATIONS["theta"]) == ["k", "θ"]
    assert problem.predict(np.array([2.0, 1]), problem.sample.x) == pytest.approx(2 * X + np.exp(X**2))
    assert curve(table, "b", "y", model="a*x + b").size == 2


def test_a_point_gives_the_same_bits_alone_and_beside_broken_ones():
    problem = curve(TABLE, "x", "y", model=UNITS)
    points = np.vstack([np.random.default_rng(0).normal(size=(9, 2)), [np.inf, np.nan]])
    with np.errstate(all="ignore"):
        for method in (problem.loss, problem.gradient, problem.hessian):
            np.testing.assert_array_equal(method(points), [method(w) for w in points])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("a + b", "does not use the data"),
        ("x^2", "no weight"),
        ("a*ln(x)", "no finite value"),
        ("a/x", "finite"),
    ],
)
def test_a_model_that_cannot_be_fitted_is_refused(model, message):
    with pytest.raises(InputError, match=message):
        curve(TABLE, "x", "y", model=model)
