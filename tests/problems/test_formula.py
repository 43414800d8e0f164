import re

import numpy as np
import pytest
from scipy import differentiate, optimize

from gdviz.problems.formula import Formula
from gdviz.problems.gallery import GALLERY
from gdviz.symbolic.functions import FUNCTIONS
from gdviz.text import NOTATIONS

pytestmark = pytest.mark.filterwarnings("error")
CALLS = [f"{name}(x y / 2) + x" for name, function in FUNCTIONS.items() if function.arity == 1]
CALLS += ["acosh(2x y)", "pow(x y, y^2)", "max(x y, y^2) + min(x y, y^2)"]

MCCORMICK = "sin(x + y) + (x - y)^2 - 1.5x + 2.5y + 1"
LEVI = "sin(3pi x)^2 + (x - 1)^2 (1 + sin(3pi y)^2) + (y - 1)^2 (1 + sin(2pi y)^2)"
# Far out, its terms cancel to rounding errors that are lower than the minimum.
GOLDSTEIN_PRICE = (
    "(1 + (x + y + 1)^2 (19 - 14x + 3x^2 - 14y + 6x y + 3y^2))"
    "(30 + (2x - 3y)^2 (18 - 32x + 12x^2 + 48y - 36x y + 27y^2))"
)


@pytest.mark.parametrize("text", [*CALLS, *(entry.text for entry in GALLERY.values()), "x/y + 2^x", "3x + y"])
def test_derivatives_agree_with_finite_differences(text):
    problem = Formula(text)
    w = np.array([0.6, 1.1])[: problem.size]
    for function, derivative in (
        (lambda v: problem.loss(v.T).T[None], problem.gradient(w)[None]),
        (lambda v: problem.gradient(v.T).T, problem.hessian(w)),
    ):
        expected = differentiate.jacobian(function, w, initial_step=0.01).df
        assert derivative == pytest.approx(expected, rel=1e-6, abs=1e-6)


def test_a_point_gives_the_same_bits_alone_and_beside_broken_ones():
    problem = Formula("sqrt(x^2 + y^2) + exp(x) sin(y) + (x^2 + 1)^0.3 + 1/(1 + exp(-x))")
    points = np.vstack([np.random.default_rng(0).normal(size=(20, 2)), [[0, 0], [-900, 1], [np.inf, np.nan]]])
    with np.errstate(all="ignore"):
        for method in (problem.loss, problem.gradient, problem.hessian):
            np.testing.assert_array_equal(method(points), [method(w) for w in points])
        assert np.isfinite(problem.gradient(points[:-1])).all()


@pytest.mark.parametrize(
    ("text", "kind", "centre", "eigenvalues"),
    [
        ("x1^2 + x1*x2 + 3*x2^2", "unique", [0, 0], [4 + 5**0.5, 4 - 5**0.5]),
        ("(x+1)^3 - x^3", "unique", [-0.5], [6]),
        ("(x^2 + x)(x^2 - x + 1) - x^4 + x^2", "unique", [-0.5], [2]),
        ("|w - 3|^2 / sqrt(4)", "unique", [3], [1]),
        ("(x - 1e9)^2 + 1e-20(y - 2)^2", "unique", [1e9, 2], [2, 2e-20]),
        ("(0.1x + 0.3y - 1)^2", "many", [1, 3], [0.2]),
    ],
)
def test_a_quadratic_gets_its_exact_minimum_and_eigenvalues(text, kind, centre, eigenvalues):
    problem = Formula(text)
    assert (problem.is_quadratic, problem.convex, problem.optimum.kind) == (True, True, kind)
    assert problem.optimum.weights == pytest.approx(centre)
    assert problem.quadratic.eigenvalues == pytest.approx(eigenvalues, abs=0, rel=1e-12)


@pytest.mark.parametrize(
    "text", ["x^2 - y^2", "3x", "x y", "x^2 + y", "-x^2", "(x + y)^2 + x", "x^2 - 1e-30y^2"]
)
def test_a_quadratic_may_have_no_minimum(text):
    problem = Formula(text)
    assert (problem.is_quadratic, problem.quadratic, problem.optimum.kind) == (True, None, "none")


@pytest.mark.parametrize(
    ("text", "best"),
    [
        (GALLERY["rosenbrock"].text, [1, 1]),
        (GALLERY["beale"].text, [3, 0.5]),
        (GALLERY["rastrigin"].text, [0, 0]),
        (GALLERY["two_wells"].text, [optimize.brentq(lambda w: 4 * w**3 - 4 * w + 0.3, -2, -0.5), 0]),
        ("(x - 1000)^4", [1000]),
        (LEVI, [1, 1]),
        ("1 + (x^2 + y^2)/4000 - cos(x) cos(y/sqrt(2))", [0, 0]),
        ("100sqrt(|y - 0.01x^2|) + 0.01|x + 10|", [-10, 1]),
        ("-cos(x) cos(y) exp(-(x - pi)^2 - (y - pi)^2)", [np.pi, np.pi]),
        ("(x - 1e6)^2 + (y - 2e-6)^2 + (x y - 2)^2", [1e6, 2e-6]),
        ("|x1 - 1| + |x1 + x2| + |x3 - 2x2| + |x4 - x3|", [1, -1, -2, -2]),
        ("+".join(f"100(x{i + 1} - x{i}^2)^2 + (1 - x{i})^2" for i in range(15)), [1] * 16),
        ("+".join(f"x{i}^2 - {2 * i}x{i} - 10cos(2pi x{i})" for i in range(5)), range(5)),
        ("x^12", [0]),
        ("(x - 1)^6 + (y + 2)^8", [1, -2]),
        (GOLDSTEIN_PRICE, [0, -1]),
        ("1 + (x/1000)^6 + (y/1000)^6", [0, 0]),
        ("1 - exp(-(x/0.001)^2)", [0]),
        ("1 - exp(-(x - 1000)^2 - (y + 50)^2)", [1000, -50]),
        ("1e-15 x ln(x)", [1 / np.e]),
        ("|x - y| + 0.1(x + y - 1)^2", [0.5, 0.5]),
        ("(x - pi)^2 exp(-x^2)", [np.pi]),
        ("sin(x)/x", [optimize.brentq(lambda x: np.tan(x) - x, 4, 4.6)]),
    ],
)
def test_the_best_minimum_is_found_and_framed(text, best):
    problem = Formula(text)
    (low, high), start = np.array(problem.window).T, problem.default_start
    assert problem.optimum.kind == "numerical"
    assert problem.optimum.weights == pytest.approx(list(best), abs=1e-7)
    assert ((low < best) & (best < high) & (low <= start) & (start <= high)).all()
    assert np.abs(problem.gradient(start) * (high - low)).max() > 0.01 * problem.loss_scale


@pytest.mark.parametrize(
    "text",
    [
        *("x1*sin(x1*x2)+x2^2", "x^3", "x^3 - 3x", "exp(x)", "ln(x)", "tanh(x)", "x cos(x)", "-1/x^2"),
        *("exp(x) + y^2", "(x y - 1)^2 + x^2", "ln(x^2 + y^2)", "1/(1 + x^2)", "x^2 - 0.001x^3"),
        *("(y - x^2)^2 - x", "(y - x^2)^2 - y", "(x^2 - y^2)^2 - x", "(y - x^2)^2 + 1/(1 + x^2)"),
        *("(y - x^2)^2 + exp(-x)", "(y - x^3)^2 + exp(x) + 1", "(y - x^2)^2 - ln(1 + x^2)", "|y| + exp(x)"),
        *("|y - x^2| - x/10", "|x - y| + exp(-x)", "(y - x^2)^2 + (z - y)^2 + exp(-x)", MCCORMICK),
    ],
)
def test_a_loss_that_keeps_falling_has_no_optimum(text):
    problem = Formula(text)
    assert problem.optimum.kind == "none"
    assert np.isfinite(problem.loss(problem.default_start))


@pytest.mark.parametrize(
    ("text", "lowest"),
    [
        *[
            (text, 0)
            for text in ("(x y - 1)^2", "(y - exp(x) - 1)^2", "|x - y - 3|", "max(0, 1 - exp(x - 3))")
        ],
        ("(1e4x y - 1)^2 + (exp(-x) + exp(-y) - 1.0001)^2", 0),  # a shallow minimum before an asymptote
        *[("sin(x y)", -1), ("(x y - 2)^2 + (x y - 4)^2", 2), ("max(0, 1 - x) + max(0, 1 - y)", 0)],
    ],
)
def test_a_level_or_nearly_level_valley_may_have_an_optimum(text, lowest):
    assert Formula(text).optimum.loss == pytest.approx(lowest, abs=1e-9)


@pytest.mark.parametrize(
    ("text", "proved", "note"),
    [
        (LEVI, True, "never below 0"),
        ("exp(x) - 2x + |y|", True, "convex"),
        (GALLERY["two_wells"].text, False, r"a lower one may exist.* starts, mostly within −\d.* to \d"),
        (MCCORMICK, False, "ever lower losses"),
    ],
)
def test_the_note_says_whether_the_optimum_is_proved_or_where_the_search_looked(text, proved, note):
    optimum = Formula(text).optimum
    assert optimum.proved == proved and re.search(note, optimum.note)


@pytest.mark.parametrize(
    ("text", "shown", "widest"),
    [
        (MCCORMICK, [(-0.547, -1.547), (2.594, 1.594)], 12),
        (GALLERY["himmelblau"].text, [(3, 2), (-2.805, 3.131), (-3.779, -3.283), (3.584, -1.848)], 12),
        (GALLERY["rastrigin"].text, [(-1, -1), (1, 1)], 11),
        (LEVI, [(1, 1)], 20),
        ("x^2 + 1/x", [(0.5,), (1.2,)], 10),
        ("exp(|x - y|) + x^4", [(-0.5, 0.5)], 10),
        ("min((x - 1)^2, (x + 1)^2) + y^2", [(-1, 0), (1, 0.5)], 6),
        ("1/(1 + x^2) + y + x y", [(-1, -0.5)], 10),
        ("ln(x - y)", [(1, 0), (2, -1)], 10),
        ("(x^2 + y^2 - 1)^2", [(-1, -1), (1, 1)], 4),
        ("(u exp(v) - 2v exp(-u))^2", [(0, 0), (1, 1)], 10),
    ],
)
def test_the_window_frames_the_minima_nearest_the_origin(text, shown, widest):
    low, high = np.array(Formula(text).window).T
    assert ((low < shown) & (shown < high)).all() and (high - low).max() < widest


def test_the_window_is_at_the_landscapes_own_scale():
    assert 0.002 < np.ptp(Formula("1 - exp(-(x/0.001)^2)").window) < 0.02
    assert 1 < np.ptp(Formula("exp(x^2)").window) < 10
    assert Formula("x - ln(x)").window[0][0] > 0


def test_names_follow_the_notation_only_for_w():
    problem = Formula("5(w0 - 1)^2 + speed")
    assert problem.names(NOTATIONS["theta"]) == ["speed", "θ₀"]
    assert problem.latex(NOTATIONS["b"])[0] == r"C = \mathit{speed} + 5\,{(b_{0} − 1)}^{2}"
    assert Formula("w^2 + b^2").names(NOTATIONS["b"]) == ["b", "w"]


@pytest.mark.parametrize("entry", GALLERY.values(), ids=GALLERY)
def test_a_gallery_path_falls_and_stays_in_its_window(entry):
    problem, (low, high) = Formula(entry.text), np.array(entry.window).T
    w, velocity = np.array(entry.start, dtype=float), 0
    for _ in range(entry.steps):
        velocity = 0.9 * (entry.solver == "momentum") * velocity + problem.gradient(w)
        w = w - entry.lr * velocity
        assert ((low <= w) & (w <= high)).all()
    assert problem.loss(w) < problem.loss(np.array(entry.start))
