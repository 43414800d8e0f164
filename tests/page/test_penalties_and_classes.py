"""Penalties, classes, codes for missing, and a rate that changes during the run."""

import numpy as np
import pytest

from gdviz.views.stage import Stage
from tests.page.files import CODED
from tests.page.visitor import Visitor

SPECIES = "size,weight,species\n" + "".join(f"{i % 7 + i % 3},{i * 1.5},{'ABC'[i % 3]}\n" for i in range(24))


@pytest.fixture
def visitor():
    return Visitor()


def path(visitor):
    return Stage.of(visitor.scene).live.trace.weights[:, 0]


def test_a_rate_from_a_step_on_leaves_the_past(visitor):
    past = path(visitor.send("rate", lr=0.55))[:11]
    visitor.send("rate", lr="0,3", step=10).send("rate", lr=0.25)
    assert (visitor.scene.run.lr, visitor.scene.run.rate_changes) == (0.55, ((10, 0.25),))
    assert np.array_equal(path(visitor)[:11], past) and path(visitor)[-1] == pytest.approx([1, 2], abs=1e-3)
    assert visitor.head["changed"] == ["Changes of rate: 0.25 from step 10"]
    typed = visitor.control("Changes of rate")["value"]
    assert visitor.set("Changes of rate", typed + "; 20:0.1").scene.run.rate_changes == (
        (10, 0.25),
        (20, 0.1),
    )
    assert (
        not visitor.set("Scaling", "standardize").scene.run.rate_changes and "Changes of rate" in visitor.said
    )


def test_the_range_test_passes_the_limit_and_can_be_undone(visitor):
    before = visitor.scene
    trace = Stage.of(visitor.click("Learning-rate range test").scene).live.trace
    rates = trace.rates_at(np.arange(trace.ends[0]), 0)
    assert rates[0] < 0.005 < 0.5 < rates[-1] and visitor.accept("Undo").scene.run == before.run


def test_a_drag_of_the_penalty_keeps_a_safe_rate_safe_and_is_one_step_of_undo(visitor):
    assert visitor.head["penalties"] == []
    before = visitor.set("Ridge", "0.01").set("Solver", "momentum").scene
    (slider,) = visitor.head["penalties"]
    for place, strength in enumerate(slider["stops"][-3:]):
        visitor.send("penalty", name="ridge", strength=strength, merge=place > 0)
    assert visitor.head["penalties"][0]["place"] == len(slider["stops"]) - 1 and "to a safe" in visitor.said
    assert Stage.of(visitor.scene).live.verdicts[0] != "diverging" and visitor.send("undo").scene == before
    assert visitor.send("rate", lr=0.123).send("penalty", name="ridge", strength=5).scene.run.lr == 0.123


def test_ridge_and_lasso_race_against_no_penalty(visitor):
    scene = visitor.set("Data", "correlated").click("Race ridge").scene
    plain, ridge, lasso = (scene.problem(pin).optimum.weights[1:] for pin in (*scene.pins, None))
    assert 0 < np.linalg.norm(ridge) < 0.95 * np.linalg.norm(plain)
    assert 0 < np.abs(lasso).sum() < 0.95 * np.abs(plain).sum()
    assert path(visitor)[-1, 1:] == pytest.approx(lasso, abs=0.02) and Visitor(visitor.query).scene == scene


def test_any_class_can_be_fitted_against_the_rest(visitor):
    visitor.upload("t.csv", SPECIES).set("Model", "logistic")
    assert visitor.scene.model.y == "species" and list(visitor.options("Positive class")) == ["A", "B", "C"]
    assert visitor.set("Positive class", "B").scene.problem().fit.sample.y[:4].tolist() == [0, 1, 0, 0]
    assert visitor.set("Model", "linear").scene.model.y != "species" and "y from" in visitor.said


def test_a_category_can_be_a_feature(visitor):
    visitor.upload("t.csv", SPECIES).set("More features", ["species"])
    assert visitor.scene.problem().size == 4 and visitor.control("More features")["value"] == ["species"]


def test_plain_codes_are_left_out_and_can_be_brought_back(visitor):
    visitor.upload("coded.csv", CODED).set("x", "a").set("y", "b")
    assert visitor.scene.problem().rows == 32 and "−999" in visitor.said
    assert visitor.accept("Bring them back").scene.problem().rows == 40 and "to a safe" in visitor.said
    assert visitor.accept("Leave out").scene.problem().rows == 32


def test_choosing_a_column_of_classes_as_y_gives_logistic_regression_and_back(visitor):
    model = visitor.upload("species.csv", SPECIES).choose("y", "species (logistic)").scene.model
    assert (model.kind, model.y, model.positive) == ("logistic", "species", "C")
    model = visitor.choose("y", "weight (linear)").scene.model
    assert (model.kind, model.y, model.positive) == ("linear", "weight", None)
    assert "Positive class" not in visitor.choose("y", "species").upload("coded.csv", CODED).said


def test_a_file_whose_y_has_two_values_offers_logistic_regression(visitor):
    rows = "".join(f"{i},{'yes' if i % 7 > 6 - i // 3 else 'no'}\n" for i in range(20))
    assert "has only two values" in visitor.upload("exam.csv", f"hours,passed\n{rows}").said
    model = visitor.accept("Use logistic regression").scene.model
    assert (model.kind, model.x, model.y) == ("logistic", ("hours",), "passed")
    assert "two values" not in visitor.upload("other.csv", SPECIES).said


def test_the_penalty_that_is_shown_leaves_out_the_intercept(visitor):
    problem = visitor.send("change", model={"ridge": 0.2, "lasso": 0.3}).scene.problem()
    assert problem.loss_latex.endswith(r"+ \num{0.1} \sum_{j > 0} \w_j^2 + \num{0.3} \sum_{j > 0} |\w_j|")
    w = np.array([5.0, -2.0])
    assert problem.loss(w) - Visitor().scene.problem().loss(w) == pytest.approx(0.1 * 4 + 0.3 * 2)
