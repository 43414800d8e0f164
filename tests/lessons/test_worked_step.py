"""The tab "This step". Hand values are for the five points, from (−4, 2)."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gdviz.losses import LOSSES
from gdviz.solvers import SOLVERS
from tests.lessons.board import check_sums, lines, of_type, pages, result, stage_of, tab, value

X, Y = [0, 1, 1.5, 2, 3], [1.5, 2, 5, 4, 7.5]
CONSTANTS = {
    "sse": lambda n: 2,
    "mse": lambda n: 2 / n,
    "half_mse": lambda n: 1 / n,
    "quarter_mse": lambda n: 0.5 / n,
}


def on_five(step=0, **settings):
    return pages(stage_of(**{"start": [-4, 2], "lr": 0.25, "steps": 5} | settings))[step]


def test_the_first_step_is_the_one_on_the_blackboard():
    page = on_five()
    assert lines(page) == [
        "Step 0 → 1: at (−4, 2), E = 12.85",
        "∂E/∂w₀ = 1/5Σr = 1/5 × (−25) = −5",
        "∂E/∂w₁ = 1/5Σrx = 1/5 × (−37.5) = −7.5",
        "w₀ ← w₀ − η∂E/∂w₀ = −4 − 0.25 × (−5) = −2.75",
        "w₁ ← w₁ − η∂E/∂w₁ = 2 − 0.25 × (−7.5) = 3.875",
    ]
    (table,) = of_type(page, "table")
    assert table["head"] == ["row", "x", "y", "ŷ", "r = ŷ − y", "r·x"]
    assert table["rows"] == [
        ["1", "0", "1.5", "−4", "−5.5", "0"],
        ["2", "1", "2", "−2", "−4", "−4"],
        ["3", "1.5", "5", "−1", "−6", "−9"],
        ["4", "2", "4", "0", "−4", "−8"],
        ["5", "3", "7.5", "2", "−5.5", "−16.5"],
        ["Σ", "", "", "", "−25", "−37.5"],
    ]


@pytest.mark.parametrize(
    ("loss", "height", "working", "landing"),
    [
        ("sse", "128.5", "2Σrx = 2 × (−37.5) = −75", 9.5),
        ("mse", "25.7", "2/5Σrx = 2/5 × (−37.5) = −15", 3.5),
        ("half_mse", "12.85", "1/5Σrx = 1/5 × (−37.5) = −7.5", 2.75),
        ("quarter_mse", "6.425", "1/10Σrx = 1/10 × (−37.5) = −3.75", 2.375),
    ],
)
@pytest.mark.parametrize(("notation", "w", "lr", "E"), [("w", *"wηE"), ("b", *"bαC"), ("theta", *"θαJ")])
def test_every_convention_in_every_notation(loss, height, working, landing, notation, w, lr, E):
    page = on_five(lr=0.1, model={"loss": loss}, view={"notation": notation})
    assert lines(page)[0].endswith(f"{E} = {height}")
    assert f"∂{E}/∂{w}₁ = {working}" in lines(page)
    assert result(page, f"{w}₁ ← {w}₁ − {lr}∂{E}/∂{w}₁") == landing
    assert not set(str(lines(page))) & set("wηEαCθJ") - {w, lr, E}


def test_sgd_works_with_the_drawn_row_alone():
    page = on_five(1, solver="sgd", order="fixed", lr=0.1)
    assert of_type(page, "table")[0]["rows"][0] == ["2", "1", "2", "−1.45", "−3.45", "−3.45"]
    assert lines(page)[1:] == [
        "∂E/∂w₀ = Σr = −3.45",
        "∂E/∂w₁ = Σrx = −3.45",
        "w₀ ← w₀ − η∂E/∂w₀ = −3.45 − 0.1 × (−3.45) = −3.105",
        "w₁ ← w₁ − η∂E/∂w₁ = 2 − 0.1 × (−3.45) = 2.345",
        "This step sees only 1 row of 5.",
    ]


def test_a_short_last_batch_divides_by_its_own_size():
    page = on_five(1, solver="sgd", order="fixed", batch_size=3)
    assert [row[0] for row in of_type(page, "table")[0]["rows"]] == ["4", "5", "Σ"]
    assert lines(page)[1].startswith("∂E/∂w₀ = 1/2Σr")


def test_one_weight_at_a_time_measures_the_second_slope_from_the_moved_point():
    assert lines(on_five(solver="sequential"))[3:6] == [
        "Now at (−2.75, 2):",
        "∂E/∂w₁ = 1/5Σrx = 1/5 × (−28.125) = −5.625",
        "w₁ ← w₁ − η∂E/∂w₁ = 2 − 0.25 × (−5.625) = 3.40625",
    ]


def test_momentum_carries_its_velocity():
    assert lines(on_five(1, solver="momentum", lr=0.1, beta=0.5))[3:] == [
        "v ← βv + ∇E = 0.5 × (−5, −7.5) + (−3.375, −4.3125) = (−5.875, −8.0625)",
        "w₀ ← w₀ − ηv = −3.5 − 0.1 × (−5.875) = −2.9125",
        "w₁ ← w₁ − ηv = 2.75 − 0.1 × (−8.0625) = 3.55625",
    ]


def test_nesterov_looks_ahead():
    page = on_five(1, solver="nesterov", lr=0.1, beta=0.5)
    assert "v ← βv + ∇E = 0.5 × (−5, −7.5) + (−2.5625, −2.71875) = (−5.0625, −6.46875)" in lines(page)
    assert result(page, "w₀ ← w₀ − ηd") == pytest.approx(-3.25 + 0.1 * (0.5 * 5.0625 + 2.5625), rel=1e-5)


def test_a_schedule_shows_the_rate_of_this_step():
    page = lines(on_five(1, schedule="step", period=1))
    assert "At this step, η = 0.125." in page and " − 0.125 × " in page[3]


def test_ridge_pulls_on_the_slope_only():
    assert lines(on_five(model={"ridge": 0.1}))[1:3] == [
        "∂E/∂w₀ = 1/5Σr = 1/5 × (−25) = −5",
        "∂E/∂w₁ = 1/5(Σrx + nλw₁) = 1/5 × (−37.5 + 5 × 0.1 × 2) = −7.3",
    ]


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_lands_where_its_run_does(solver):
    stage = stage_of(solver=solver, start=[-4, 2], steps=30)
    *updates, (_, last) = pages(stage).items()
    for t, page in updates:
        assert check_sums(page) >= 2
        landing = [result(page, f"{name} ←") for name in ("w₀", "w₁")]
        assert landing == pytest.approx(stage.live.trace.weights[t + 1, 0], rel=1e-5)
    assert "The run ends here." in " ".join(lines(last))


@pytest.mark.parametrize("loss", [name for name, loss in LOSSES.items() if not loss.classifies])
@pytest.mark.parametrize("penalties", [{}, {"lasso": 0.3}, {"ridge": 0.2, "lasso": 0.3}])
def test_each_loss_and_penalty_is_worked_with_its_true_slope(loss, penalties):
    stage = stage_of(model={"loss": loss} | penalties, start=[2.1, -0.3], lr=0.01, steps=1)
    page, nudges = pages(stage)[0], 1e-6 * np.eye(2)
    slopes = (stage.problem.loss(stage.start + nudges) - stage.problem.loss(stage.start - nudges)) / 2e-6
    assert [result(page, f"∂E/∂{name}") for name in ("w₀", "w₁")] == pytest.approx(slopes, rel=1e-5)
    assert check_sums(page) >= 2 and lines(page)[4].startswith("w₁ ← w₁ − η")


def test_a_changed_rate_and_a_clipped_gradient_are_shown_as_used():
    assert " − 0.1 × " in lines(on_five(2, rate_changes=[(2, 0.1)]))[3]
    clipped = on_five(clip=1)
    assert result(clipped, "w₀ ←") == pytest.approx(-4 + 0.25 * 5 / np.hypot(5, 7.5), rel=1e-5)
    assert "is first cut to that length" in lines(clipped)[-1]
    assert "is first cut" not in " ".join(lines(on_five(solver="newton", clip=1)))


def test_one_weight():
    assert lines(on_five(model={"intercept": False}, start=[0], lr=0.1))[1:] == [
        "∂E/∂w₁ = 1/5Σrx = 1/5 × (−40) = −8",
        "w₁ ← w₁ − η∂E/∂w₁ = 0 − 0.1 × (−8) = 0.8",
    ]


def test_a_formula_has_its_own_names_and_typeset_derivatives():
    stage = stage_of(model={"kind": "formula", "text": "x1^2 + x1*x2 + 3x2^2"}, start=[3, 2], lr=0.1)
    assert lines(pages(stage)[0]) == [
        "Step 0 → 1: at (3, 2), E = 27",
        "∂E/∂x₁ = 8",
        "∂E/∂x₂ = 15",
        "x₁ ← x₁ − η∂E/∂x₁ = 3 − 0.1 × 8 = 2.2",
        "x₂ ← x₂ − η∂E/∂x₂ = 2 − 0.1 × 15 = 0.5",
    ]
    assert len(of_type(tab(stage, "step"), "equation")) == 3


def test_a_typed_line_gives_the_same_numbers_as_least_squares():
    page = on_five(model={"kind": "curve", "text": "a + b*x"})
    assert [result(page, start) for start in ("∂E/∂a", "∂E/∂b", "a ←", "b ←")] == [-5, -7.5, -2.75, 3.875]


def test_logistic_regression_says_which_class_is_1():
    columns = {"x": [-2, -1, 0, 1, 2, 3], "passed": ["no", "no", "yes", "no", "yes", "yes"]}
    stage = stage_of(columns, {"kind": "logistic", "y": "passed"}, lr=1)
    page = pages(stage)[0]
    assert [row[4] for row in of_type(page, "table")[0]["rows"]] == [
        "0.5",
        "0.5",
        "−0.5",
        "0.5",
        "−0.5",
        "−0.5",
        "0",
    ]
    assert "∂E/∂w₁ = 1/6Σrx = 1/6 × (−3.5) = −0.583333" in lines(page)
    assert lines(tab(stage, "step"))[1].endswith("Here y = 1 where passed is “yes”.")


def test_rescaled_columns_are_explained():
    stage = stage_of(
        {"area": [1000, 1500, 1750, 2000, 2500], "y": Y}, {"x": ["area"], "scaling": "standardize"}
    )
    assert lines(tab(stage, "step")) == ["The model is ŷ = w₀ + w₁z", "Here z = (area − 1750) / 500."]
    assert [row[1] for row in of_type(pages(stage)[0], "table")[0]["rows"][:5]] == [
        "−1.5",
        "−0.5",
        "0",
        "0.5",
        "1.5",
    ]


def test_rows_keep_their_place_in_the_table_and_timestamps_their_digits():
    stage = stage_of({"x": [1.7e9, 1.7e9 + 1, 1.7e9 + 2, 1.7e9 + 3], "y": [1, None, 2, 4]})
    rows = of_type(pages(stage)[0], "table")[0]["rows"][:3]
    assert [(row[0], value(row[1]) - 1.7e9) for row in rows] == [("1", 0), ("3", 2), ("4", 3)]


@pytest.mark.parametrize(("rows", "features", "ridge"), [(50, 2, 0), (20_000, 1, 0.5), (300, 40, 0)])
def test_the_sums_cover_all_rows_though_few_are_shown(rows, features, ridge):
    random = np.random.default_rng(0)
    x, y, w = random.normal(size=(features, rows)), random.normal(size=rows), random.normal(size=features + 1)
    columns = {f"c{i}": cells.tolist() for i, cells in enumerate(x)}
    page = pages(
        stage_of(columns | {"y": y.tolist()}, {"x": list(columns), "ridge": ridge}, start=w, steps=3)
    )[0]
    residuals = w[0] + w[1:] @ x - y
    assert result(page, "∂E/∂w₁ ") == pytest.approx(residuals @ x[0] / rows + ridge * w[1], rel=1e-5)
    (table,) = of_type(page, "table")
    assert table["rows"][-2][0] == "…" and len(table["rows"]) == 8
    assert value(table["rows"][-1][-1]) == pytest.approx(residuals @ x[min(features, 2) - 1], rel=1e-5)
    assert check_sums(page) and ("Not shown: 33 more weights." in lines(page)) == (features == 40)


def test_near_the_optimum_no_digit_is_rounding_noise():
    stage = stage_of(start=[-4, 2], lr=0.45, steps=400, view={"step": 240})
    for t, page in pages(stage).items():
        w0, w1 = map(Fraction, stage.live.trace.weights[t, 0])
        exact = float(sum(w0 + w1 * Fraction(x) - Fraction(y) for x, y in zip(X, Y, strict=True)))
        written = of_type(page, "table")[0]["rows"][-1][4]
        digits = len(written.partition("e")[0].lstrip("−0.").replace(".", ""))
        assert value(written) == (
            pytest.approx(exact, rel=10.0 ** (1 - digits), abs=0)
            if abs(exact) > 1e-12
            else pytest.approx(0, abs=2e-12)
        )


@pytest.mark.parametrize(
    ("settings", "ending"),
    [
        ({"lr": 1000}, "the next step overflows"),
        ({"lr": 1e300}, "the next step overflows"),
        ({"lr": 1000, "solver": "nesterov"}, "the next step overflows"),
        ({"lr": 1000, "solver": "sequential"}, "the next step overflows"),
        ({"lr": 1000, "solver": "sgd"}, "the next step overflows"),
        ({"lr": 3, "start": [1], "model": {"kind": "formula", "text": "sqrt(w)"}}, "loss is undefined"),
        ({"tolerance": 0.01}, "below the tolerance"),
        ({"patience": 2, "model": {"validation_rows": [[1, 1]]}}, "stopped improving"),
        ({"steps": 0}, "The run ends here."),
    ],
)
def test_the_last_page_says_why_the_run_ends(settings, ending):
    written = pages(stage_of(**{"start": [-4, 2], "lr": 0.25} | settings))
    for page in written.values():
        check_sums(page)
    assert ending in " ".join(lines(written[max(written)]))


@pytest.mark.parametrize("step", [0, 39, 40, 777, 4999, 5000, None])
def test_a_long_run_has_pages_round_the_scrubber(step):
    written = pages(stage_of(steps=5000, view={"step": step}))
    here = 5000 if step is None else step
    assert {0, max(here - 1, 0), here, min(here + 1, 5000)} <= set(written) and len(written) < 130


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=120)
@given(
    points=st.lists(st.tuples(st.integers(-9, 9), st.integers(-9, 9)), min_size=2, max_size=8),
    unit=st.sampled_from([1, 0.1, 1e-7, 1e6]),
    offset=st.sampled_from([0, 0, 2000]),
    loss=st.sampled_from(list(CONSTANTS)),
    solver=st.sampled_from(["gd", "sgd", "momentum", "nesterov", "sequential", "adam", "newton"]),
    lr=st.sampled_from([None, 1e-9, 0.1, 50]),
    degree=st.integers(1, 3),
)
def test_any_run_has_sums_that_add_up_and_the_exact_gradient(points, unit, offset, loss, solver, lr, degree):
    x, y = [unit * (x + offset) for x, _ in points], [y for _, y in points]
    stage = stage_of({"x": x, "y": y}, {"loss": loss, "degree": degree}, solver=solver, lr=lr, steps=6)
    for t, page in pages(stage).items():
        check_sums(page)
        w = [Fraction(weight) for weight in stage.live.trace.weights[t, 0]]
        drawn = solver == "sgd" and t < stage.live.trace.ends[0]
        rows = [int(of_type(page, "table")[0]["rows"][0][0]) - 1] if drawn else range(len(x))
        terms = [term for i in rows for term in (-y[i], *(w[k] * Fraction(x[i]) ** k for k in range(len(w))))]
        constant = CONSTANTS[loss](len(rows))
        doubt = 1e-12 * constant * float(sum(map(abs, terms)))
        assert result(page, "∂E/∂w₀") == pytest.approx(constant * float(sum(terms)), rel=1e-5, abs=doubt)


def test_the_mean_of_a_centred_column_is_not_given_as_a_rounding_error():
    stage = stage_of({"x": [-0.3, -0.2, 0.1, 0.1, 0.3], "y": Y}, {"x": ["x"], "scaling": "center"})
    assert stage.problem.design.units[0].any() and lines(tab(stage, "step"))[1] == "Here z = x."
