import json

import numpy as np
import pandas as pd
import pytest

import gdviz
from gdviz import engine
from gdviz.replays import mistakes
from gdviz.solvers import SOLVERS
from tests.replay.loops import LIMIT, X, Y, loop, problem


def test_a_rate_that_is_too_large_gets_the_limit_and_cures():
    run = gdviz.replay(problem(), loop(0.2)[:, :2], lr=0.2)
    summary = run.summary()
    assert summary["message"].startswith("Your code is right, and the rate is wrong.")
    assert (summary["mistake"], summary["verdict"], summary["lr"]) == (None, "diverging", 0.4)
    assert (summary["lr_limit"], summary["loss_convention"]) == (pytest.approx(LIMIT), "RSS / n")
    assert run.cured(run.cures()[0]).summary()["verdict"] in ("converged", "converging")
    assert set(summary) >= set(gdviz.descend(problem()).summary())


def test_a_mistake_gets_its_step_by_hand_and_its_lines():
    rows = loop(0.01, keep=1)[:, :2]
    run = gdviz.replay(problem(loss="mse"), rows)
    assert (run.summary()["mistake"], run.summary()["parts_at"]) == ("accumulated_gradient", 2)
    assert np.array_equal(run.weights, rows)
    slope = next(line for line in run.report().splitlines() if line.strip().startswith("w₁"))
    assert f"= {loop(0.01)[2, 1]:.5g}" in slope and slope.endswith(f"{rows[2, 1]:.5g}")
    assert "+ optimizer.zero_grad()" in run.report() and "In NumPy" in run.report()
    assert np.allclose(run.cured(*run.cures()).weights, loop(0.01)[:, :2])
    assert "correct code" in run._stage().names[1]


def test_the_engine_runs_a_mistake_that_the_menu_lacks():
    rule = mistakes.AccumulatedGradient()
    settings = mistakes.RuleSettings.of(rule=rule, lr=0.02, start=[0, 0], steps=40)
    assert np.allclose(engine.run(problem(), settings).weights[:, 0], loop(0.01, keep=1)[:, :2])
    assert not any(isinstance(solver, mistakes.Variant) for solver in SOLVERS.values())


@pytest.mark.parametrize("ddof", [0, 1])
@pytest.mark.parametrize("scales_y", [False, True])
def test_standardized_columns_are_noticed(ddof, scales_y):
    x, y = ((values - values.mean()) / values.std(ddof=ddof) for values in (X, Y))
    rows = loop(0.1, 150, x=x, y=y if scales_y else Y, start=(0.3, -0.2))[:, :2]
    summary = gdviz.replay(problem(), rows).summary()
    assert (summary["mistake"], summary["lr"], summary["verdict"]) == (None, 0.2, "converged")
    assert "standardized" in summary["message"] and summary["weights"] == rows[-1].tolist()
    assert summary["coefficients"] == pytest.approx(np.polyfit(X, Y, 1)[::-1])


def test_a_thinned_log_gets_its_steps_back():
    rows = loop(0.01, 300, keep=0.9)[:, :2]
    run = gdviz.replay(problem(), rows[::20].round(5), at=range(0, 301, 20))
    assert run.summary()["hyperparameters"] == {"beta": 0.9}
    assert np.allclose(run.weights, rows, atol=1e-4)


def test_skipped_steps_that_are_not_numbered():
    summary = gdviz.replay(problem(), loop(0.02, 200)[::10, :2]).summary()
    assert (summary["mistake"], summary["lr"], summary["steps"]) == (None, 0.04, 200)


def test_a_log_that_ends_in_nan():
    run = gdviz.replay(problem(), loop(3, 400)[:, :2])
    json.dumps(run.summary(), allow_nan=False)
    assert (run.summary()["verdict"], run.summary()["lr"]) == ("diverging", 6)
    assert "turns to nan or inf at step" in run.report() and np.isfinite(run.losses).all()


def test_a_run_at_the_optimum_is_not_accused_unless_its_rows_are_one_array():
    best = np.polyfit(X, Y, 1)[::-1].copy()
    assert gdviz.replay(problem(), [best.round(4) for _ in range(9)]).summary()["mistake"] is None
    standardized = np.polyfit((X - X.mean()) / X.std(), Y, 1).round(4).tolist()
    assert gdviz.replay(problem(), np.tile(standardized, (9, 1))).summary()["mistake"] is None
    assert gdviz.replay(problem(), [best] * 9).summary()["mistake"] == "aliased_history"
    assert gdviz.replay(problem(), loop(0.1, 900)[-30:, :2]).summary()["mistake"] is None


def test_copies_of_a_row_near_the_optimum_are_aliased_if_a_step_would_have_shown():
    last = loop(0.05, 300)[-1, :2]
    assert last == pytest.approx(np.polyfit(X, Y, 1)[::-1], rel=1e-3)
    assert gdviz.replay(problem(), np.tile(last, (300, 1))).summary()["mistake"] == "aliased_history"


def test_copies_of_the_optimum_itself_get_both_explanations():
    run = gdviz.replay(problem(), np.tile(np.polyfit(X, Y, 1)[::-1], (9, 1)))
    assert (run.summary()["mistake"], run.summary()["also_fits"]) == (None, ["aliased_history"])
    assert "began there" in run.report() and "copy" in run.report()


def test_whole_numbers_are_not_taken_for_a_rounded_log():
    x = np.array([-2.0, -2, 2, 2])  # the slope is 2, and a rate of 1/4 reaches it in one step
    line = gdviz.linear(x, 2 * x + [1, -1, 1, -1], intercept=False)
    summary = gdviz.replay(line, np.array([[0]] + [[2]] * 14)).summary()
    assert (summary["mistake"], summary["lr"]) == (None, 0.25)


def test_adam_is_named_though_its_first_steps_hide_the_order_of_the_columns():
    design, w, mean, square, rows = np.column_stack([X, np.ones(len(X))]), np.full(2, 4.0), 0, 0, []
    for t in range(1, 150):
        gradient = design.T @ (design @ w - Y) / len(Y)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        w = w - 0.05 * mean / (1 - 0.9**t) / np.sqrt(square / (1 - 0.999**t))
        rows.append(w.round(3))
    summary = gdviz.replay(problem(), rows).summary()
    assert (summary["mistake"], summary["solver"], summary["estimated"]) == (None, "adam", False)


def test_a_smooth_log_of_an_unknown_rule_is_not_put_down_to_batches():
    design, rows = np.column_stack([np.ones(len(X)), X]), [np.zeros(2)]
    for _ in range(300):
        rows.append(rows[-1] - 0.02 * design.T @ np.tanh(design @ rows[-1] - Y) / len(Y))
    assert gdviz.replay(problem(), rows).summary()["mistake"] == "unexplained"


def test_a_short_log_of_adagrad_is_not_taken_for_rmsprop():
    design, squares, rows = np.column_stack([np.ones(len(X)), X]), 0, [np.zeros(2)]
    for _ in range(15):
        gradient = design.T @ (design @ rows[-1] - Y) / len(Y)
        squares = squares + gradient**2
        rows.append(rows[-1] - 0.01 * gradient / np.sqrt(squares))
    assert gdviz.replay(problem(), np.round(rows, 4)).summary()["solver"] == "adagrad"


def test_a_log_too_coarse_to_tell_names_both():
    summary = gdviz.replay(problem(), loop(1e-5, 10)[:, :2].round(5)).summary()
    assert summary["mistake"] is None and "stale_gradient" in summary["also_fits"]


@pytest.mark.parametrize(("times", "mistake"), [(1, None), (2, None), (0.5, None), (30, "summed_gradient")])
def test_the_stated_rate(times, mistake):
    assert gdviz.replay(problem(), loop(0.001 * times)[:, :2], lr=0.002).summary()["mistake"] == mistake


@pytest.mark.parametrize(
    ("cost", "found", "words"),
    [
        (lambda r: np.mean(r**2) / 2, "right", "RSS / 2n"),
        (lambda r: np.sum(r**2), "right", "it is RSS."),
        (lambda r: np.mean(r), "wrong", "does not square"),
        (lambda r: np.sum(r) ** 2 / 60, "wrong", "squares the sum"),
        (lambda r: 1 / 2 * 30 * np.sum(r**2), "wrong", "multiplies by n"),
        (lambda r: np.mean(r**4), "unknown", "not this problem's loss"),
    ],
)
@pytest.mark.parametrize("late", [0, 1])
def test_logged_losses_are_checked(cost, found, words, late):
    rows = loop()[:, :2]
    losses = [round(cost(w * X + b - Y), 4) for b, w in rows]
    run = gdviz.replay(problem(), rows[late:].round(4), losses=losses[: len(rows) - late])
    assert (run.summary()["mistake"], run.summary()["logged_loss"]) == (None, found)
    assert words in run.report()


def test_a_typed_loss_with_named_columns():
    x, y, rows = -1.2, 1.0, []
    for step in range(50):
        rows.append({"y": y, "step": step, "x": x})
        x -= 0.001 * (2 * (x - 1) - 400 * x * (y - x * x))
        y -= 0.001 * 200 * (y - x * x)
    summary = gdviz.replay(gdviz.formula("(1-x)^2 + 100(y-x^2)^2"), pd.DataFrame(rows)).summary()
    assert (summary["mistake"], summary["lr"]) == ("sequential_update", 0.001)


@pytest.mark.slow
def test_what_is_seen_when_no_rule_fits():
    other = gdviz.replay(problem(), loop(x=X[::-1] - 1, y=3 - Y)[:, :2])
    assert other.summary()["mistake"] == "unexplained" and "from other data" in other.summary()["message"]
    assert (other.summary()["solver"], other.summary()["lr"]) == (None, None)

    rows = loop()[:, :2]
    rows[12:] += np.random.RandomState(0).normal(size=(29, 2))
    step, downhill = rows[12] - rows[11], loop()[12, :2] - rows[11]
    degrees = np.degrees(np.arccos(step @ downhill / np.linalg.norm(step) / np.linalg.norm(downhill)))
    message = gdviz.replay(problem(), rows).summary()["message"]
    assert "at step 12" in message and f"{degrees:.3g}°" in message

    w, rows = np.zeros(2), []
    for _ in range(30):
        rows.append(w)
        w = w - [0.02, 0.06] * problem().gradient(w)
    assert "0.02 for w₀ and 0.06 for w₁" in gdviz.replay(problem(), rows).report()


@pytest.mark.parametrize(
    ("weights", "more", "cause"),
    [
        (np.ones((9, 3)), {}, "3 weights in each row.*has 2"),
        (np.arange(9.0), {}, "Log the intercept too"),
        ([[1.0, 2.0]], {}, "1 row"),
        ([1.0, 2.0], {}, "1 row"),
        ([], {}, "0 rows"),
        (np.ones((2, 30)), {}, "Transpose"),
        ([[1, 2], [3]], {}, "differ in length"),
        ([[1, 2], ["a", 4]], {}, "not a number"),
        ([[0, 0], [np.nan, 1], [np.nan, 1]], {}, "overflowed"),
        (None, {}, "must be a list"),
        (np.eye(2), {"at": [0]}, "2 rows, but 1 step number"),
        (np.eye(2), {"at": [5, 5]}, "must rise"),
        (np.eye(2), {"at": [0, 10**7]}, "Too many steps"),
        (np.eye(2), {"lr": -1}, "learning rate"),
    ],
)
def test_a_bad_log_is_refused_with_its_cause(weights, more, cause):
    with pytest.raises(gdviz.InputError, match=cause):
        gdviz.replay(problem(), weights, **more)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 7))
def test_any_numbers_get_an_answer(seed):
    random = np.random.RandomState(seed)
    rows = random.normal(size=(random.randint(2, 14), 2)) * 10.0 ** random.choice([-200, -9, 0, 0, 9, 90])
    rows = [rows, rows.cumsum(axis=0), rows.round(), np.where(rows > 0, rows, 0)][seed % 4]
    at = np.cumsum(random.randint(1, 30, len(rows))) if seed % 3 == 0 else None
    which = [problem(), gdviz.logistic(X, Y > 5), gdviz.formula("x^2 + cos(y)")][seed % 3]
    run = gdviz.replay(which, rows, at=at, losses=random.normal(size=len(rows)))
    json.dumps(run.summary(), allow_nan=False)
    assert run.report() and run.csv()


def test_an_exact_log_shows_a_mistake_that_float32_would_hide():
    area, w, b, rows = 1000 * X, 0.0, 0.0, []
    for _ in range(30):
        rows.append((b, w))
        b -= 2e-8 * np.mean(w * area + b - Y)
        w -= 2e-8 * np.mean((w * area + b - Y) * area)
    assert gdviz.replay(gdviz.linear(area, Y), rows).summary()["mistake"] == "sequential_update"
    assert gdviz.replay(gdviz.linear(area, Y), loop(1e-8, x=area)[:, :2]).summary()["mistake"] is None


def test_a_correct_log_with_too_few_digits_is_accused_of_nothing():
    x = np.random.default_rng(0).normal(size=(50, 2)) * [1, 50]
    wide = gdviz.linear(x, x @ [1, 0.05])
    rows = gdviz.descend(wide, lr=4e-6, steps=100).weights.round(2)
    run = gdviz.replay(wide, rows, lr=4e-6)
    assert run.summary()["mistake"] == "unexplained" and "Log more digits." in run.report()
