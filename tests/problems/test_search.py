import numpy as np
import pytest
from scipy import optimize

from gdviz.numerics.critical_points import classify, find
from gdviz.numerics.trust_region import minimize, stationary
from gdviz.problems.formula import Formula
from gdviz.problems.gallery import GALLERY


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_points_stay_in_their_own_basin_in_any_units(unit):
    problem = Formula(f"{unit}((x/{unit})^2 - 10cos(2pi x/{unit}))")
    halves = np.arange(-8, 9) / 2
    roots = optimize.newton(lambda x: x + 10 * np.pi * np.sin(2 * np.pi * x), halves, tol=1e-12)
    starts = np.linspace(-4, 4, 200)
    ends = minimize(problem, starts[:, None] * unit, np.array([10 * unit]))
    assert ends[:, 0] / unit == pytest.approx(roots[::2][np.searchsorted(roots[1::2], starts)], abs=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        "(x-1)^4 + (y-2)^4 + 7",
        "|x-1| + |y-2|",
        "|x-1| + (y-2)^2",
        "|x-y+1| + (x+y-3)^2/10",
        "(1-x)^2 + 100(y-2x^2)^2",
        "max(|x-1|, |y-2|)",
        "1 - exp(-(x-1)^2 - (y-2)^2)",
    ],
)
def test_degenerate_and_kinked_minima_are_reached(text):
    problem, scale = Formula(text), np.full(2, 8.0)
    ends = minimize(problem, np.random.default_rng(0).uniform(-2, 4, (20, 2)), scale)
    assert ends == pytest.approx(np.tile([1, 2], (20, 1)), abs=1e-5)
    assert set(classify(problem, ends, scale)) == {"minimum"}


def test_stationary_finds_a_saddle():
    ends = stationary(Formula("x1*sin(x1*x2)+x2^2"), np.array([[2.0, 1.1], [0.1, -0.1]]), np.full(2, 6.0))
    assert ends[0] == pytest.approx([2.093662, 0.969], abs=1e-3)
    assert ends[1] == pytest.approx([0, 0], abs=1e-8)


@pytest.mark.parametrize(
    ("text", "point", "kind"),
    [
        ("x^3", [0], "saddle"),
        ("x^3", [1e-10], "saddle"),
        ("x^4", [0], "minimum"),
        ("x^2", [3e-6], "minimum"),
        ("-x^4 - y^2", [0, 0], "maximum"),
        ("x^2 - y^4", [0, 0], "saddle"),
        ("x^3 - 3x y^2", [0, 0], "saddle"),
        ("(y - x^2)(y - 2x^2)", [0, 0], "saddle"),
        ("(x^2 + y^2 - 1)^2", [0.6, 0.8], "minimum"),
        ("1 - exp(-x^2 - y^2)", [3, 3], "flat"),
        ("1 - exp(-x^2 - y^2)", [300, 300], "flat"),
        ("exp(x) + y^2", [-50, 0], "flat"),
        ("1e-30 x^2", [1], "slope"),
        ("2x + |x|", [0], "slope"),
        ("sqrt(x^2 + y^2)", [0, 0], "minimum"),
        ("sqrt(x^2 + y^2)", [1e-7, -2e-7], "minimum"),
        ("x^2 + y^2 + 5|x - y|", [0, 0], "minimum"),
        ("x^2 + y^2 + 5|x - y|", [0.1, 0.1], "slope"),
        ("10|y - x^2| - x/100", [1, 1], "slope"),
        ("|x - y|", [1, 1], "minimum"),
        ("|x| - y^2", [0, 0], "slope"),
        ("-|x| - |y|", [0, 0], "slope"),
        ("x^2 - y^2 + relu(x - 5)", [0, 0], "saddle"),
        ("ln(x)", [-1], "slope"),
        ("x^2 + y^2", [np.inf, np.nan], "slope"),
    ],
)
def test_points_are_classified(text, point, kind):
    assert list(classify(Formula(text), np.array([point], dtype=float), np.full(len(point), 4.0))) == [kind]


@pytest.mark.parametrize(
    ("name", "reach", "minima", "saddles"),
    [("himmelblau", 5, 4, 4), ("two_wells", 2, 2, 1), ("rastrigin", 5.12, 121, 220), ("sine", 2.4, 0, 3)],
)
def test_critical_points_are_complete_and_lowest_first(name, reach, minima, saddles):
    points = find(Formula(GALLERY[name].text), ((-reach, reach),) * 2)
    kinds, losses = [point.kind for point in points], [point.loss for point in points]
    assert (kinds.count("minimum"), kinds.count("saddle")) == (minima, saddles)
    assert losses == sorted(losses)


def test_a_sum_of_absolute_values_has_one_minimum_and_no_saddle():
    problem = Formula("|1.5 - a| + |2 - a - b| + |5 - a - 1.5b| + |4 - a - 2b| + |7.5 - a - 3b|")
    (point,) = find(problem, ((-2, 5), (-1, 5)))
    assert point.kind == "minimum" and point.weights == pytest.approx([1.5, 2])


def test_a_ring_of_minima_is_thinned():
    *minima, peak = find(Formula("(x^2 + y^2 - 1)^2"), ((-2, 2), (-2, 2)))
    assert peak.kind == "maximum" and 4 <= len(minima) <= 20
    assert [np.linalg.norm(point.weights) for point in minima] == pytest.approx([1] * len(minima))


def test_no_points_give_no_results():
    problem, nothing = Formula("x + y^4"), np.zeros((0, 2))
    assert not any(len(search(problem, nothing, np.ones(2))) for search in (minimize, stationary, classify))
    assert find(Formula("ln(x)"), ((-2, -1),)) == []


def test_a_point_where_the_loss_is_undefined_is_no_saddle_and_sets_no_window():
    problem = Formula("x^2/(2*s) + s^2")
    assert (np.ptp(problem.window, axis=1) > 0.1).all() and find(problem, problem.window) == []
