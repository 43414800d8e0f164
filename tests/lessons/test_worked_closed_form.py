"""The tab "Closed form"."""

import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.lessons.board import check_sums, lines, of_type, result, stage_of, tab, value

X, Y = [0, 1, 1.5, 2, 3], [1.5, 2, 5, 4, 7.5]


def solved(columns=None, notation="w", **model):
    return tab(stage_of(columns, model, {"notation": notation}), "solve")


def matrices(blocks):
    found = re.findall(r"\[(.*?)\]", " ".join(lines(of_type(blocks, "equation"))))
    return [[row.split(", ") for row in matrix.split("; ")] for matrix in found]


def weights(blocks):
    return [
        value(part) for part in re.search(r"(?:So|is) w = \(?([^)']+)", str(lines(blocks)))[1].split(", ")
    ]


def test_the_five_points_by_hand():
    blocks = solved()
    assert lines(of_type(blocks, "equation")) == [
        "ŷ = 1 + 2x, RSS = 3.5",
        "∂E/∂w₀ = 1/5Σ(ŷ − y) = 0 ⇒ 5w₀ + 7.5w₁ = 20",
        "∂E/∂w₁ = 1/5Σ(ŷ − y)x = 0 ⇒ 7.5w₀ + 16.25w₁ = 40",
        "w₁ = (Σ(x − x̄)(y − ȳ))/(Σ(x − x̄)²) = 10/5 = 2",
        "w₀ = ȳ − w₁x̄ = 4 − 2 × 1.5 = 1",
        "w₁ = (nΣxy − ΣxΣy)/(nΣx² − (Σx)²) = (5 × 40 − 7.5 × 20)/(5 × 16.25 − 7.5²) = 2",
        "XᵀXw = Xᵀy, X = [1, 0; 1, 1; 1, 1.5; 1, 2; 1, 3]",
        "[5, 7.5; 7.5, 16.25][w₀; w₁] = [20; 40]",
        "So w = (1, 2)",
        "H = 1/5XᵀX = [1, 1.5; 1.5, 3.25]",
        "∂²E/∂w₀² = 1 > 0",
        "detH = 1 × 3.25 − 1.5² = 1 > 0",
    ]
    assert check_sums(blocks) == 4


@pytest.mark.parametrize(
    ("loss", "factor"), [("sse", 2), ("mse", 0.4), ("half_mse", 0.2), ("quarter_mse", 0.1)]
)
@pytest.mark.parametrize(("notation", "w", "E"), [("w", *"wE"), ("b", *"bC"), ("theta", *"θJ")])
def test_a_convention_scales_the_second_derivatives_and_leaves_the_line(loss, factor, notation, w, E):
    blocks = solved(notation=notation, loss=loss)
    assert f"So {w} = (1, 2)" in lines(blocks) and lines(blocks)[2].startswith(f"∂{E}/∂{w}₀ = ")
    hessian = [value(cell) for row in matrices(blocks)[-1] for cell in row]
    assert hessian == pytest.approx([factor * entry for entry in (5, 7.5, 7.5, 16.25)])
    assert check_sums(blocks) == 4


def test_a_line_through_zero():
    assert "w₁ = Σxy/Σx² = 40/16.25 = 2.46154" in lines(solved(intercept=False))


def test_ridge_joins_every_formula():
    blocks = solved(ridge=0.2)
    assert "w₁ = (Σ(x − x̄)(y − ȳ))/(Σ(x − x̄)² + nλ) = 10/6 = 1.66667" in lines(blocks)
    assert matrices(blocks)[1] == [["5", "7.5"], ["7.5", "17.25"]] and check_sums(blocks) == 4
    assert lines(blocks)[0] == "ŷ = 1.5 + 1.66667x, RSS = 4.05556"


def test_rescaled_weights_come_with_those_in_the_datas_units():
    words = " ".join(lines(solved({"x": [1000 + 500 * x for x in X], "y": Y}, scaling="standardize")))
    assert "So w = (4, 2)" in words and "In the data's units, the weights are (−3, 0.004)." in words


@pytest.mark.parametrize(
    ("columns", "model", "rss"),
    [
        ({"x": X, "twice": [2 * x for x in X], "y": Y}, {"x": ["x", "twice"]}, "3.5"),
        ({"x": [1, 1, 1], "y": [1, 2, 3]}, {}, "2"),
        ({"x": [0, 0, 0], "y": [1, 2, 3]}, {}, "2"),
        ({"x": X, "y": Y}, {"degree": 5}, "0"),
    ],
)
def test_singular_data_gets_one_solution_of_many_and_no_division_by_zero(columns, model, rss):
    blocks = solved(columns, **model)
    words = " ".join(lines(blocks))
    assert lines(blocks)[0].endswith(f"RSS = {rss}") and check_sums(blocks) == 0
    assert "XᵀX has no inverse" in words and "not the only one" in words and "the one minimum" not in words


def test_timestamps_are_solved_centred_and_the_raw_sums_decline():
    blocks = solved({"x": [1.7e9 + 60 * x for x in X], "y": Y})
    assert "loses its digits" in " ".join(lines(blocks))
    mean, slope, x_mean, intercept = map(value, re.findall(r"−?\d[\d.e]*", lines(blocks)[6]))
    assert intercept == pytest.approx(4 - (1.7e9 + 90) / 30, abs=1) == mean - slope * x_mean
    assert [value(row[1]) - 1.7e9 for row in matrices(blocks)[0]] == [0, 60, 90, 120, 180]


def test_the_rss_keeps_its_digits_when_huge_terms_cancel():
    x = np.arange(100.0, 112)
    y = np.random.default_rng(0).normal(size=12)
    rss = np.polynomial.Polynomial.fit(x, y, 6, full=True)[1][0][0]
    assert result(solved({"x": x.tolist(), "y": y.tolist()}, degree=6), "ŷ = ") == pytest.approx(
        rss, rel=1e-5
    )


def test_a_large_problem_shows_a_corner_and_the_true_weights():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(6, 5000)), random.normal(size=5000)
    columns = {f"c{i}": cells.tolist() for i, cells in enumerate(x)}
    blocks = solved(columns | {"y": y.tolist()}, x=list(columns))
    assert weights(blocks) == pytest.approx(np.linalg.lstsq(np.c_[np.ones(5000), x.T], y)[0], rel=1e-5)
    assert all(matrix[-1][0] == "⋮" and len(matrix) <= 7 for matrix in matrices(blocks))


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    points=st.lists(st.tuples(st.integers(-9, 9), st.integers(-9, 9)), min_size=2, max_size=9),
    unit=st.sampled_from([1, 0.125, 2.0**-30, 2.0**30]),
    offset=st.sampled_from([0, 0, 2000]),
    lift=st.sampled_from([0, 0, 10**6]),
)
def test_any_line_agrees_with_exact_arithmetic(points, unit, offset, lift):
    x, y = [Fraction(unit * (x + offset)) for x, _ in points], [y + lift for _, y in points]
    blocks = solved({"x": list(map(float, x)), "y": y})
    check_sums(blocks)
    x_mean, y_mean = sum(x) / len(x), Fraction(sum(y), len(y))
    if not (spread := sum((each - x_mean) ** 2 for each in x)):
        assert "XᵀX has no inverse" in " ".join(lines(blocks))
        return
    slope = sum((a - x_mean) * (b - y_mean) for a, b in zip(x, y, strict=True)) / spread
    assert result(blocks, "w₁ = (Σ") == pytest.approx(float(slope), rel=1e-5, abs=0)
    assert result(blocks, "w₀ = ") == pytest.approx(float(y_mean - slope * x_mean), rel=1e-5, abs=0)
