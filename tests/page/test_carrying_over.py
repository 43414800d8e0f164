"""A setting lasts until what it belongs to is replaced, and the page says when one goes."""

import pytest

from gdviz.engine.settings import Settings
from gdviz.problems.options import Options
from gdviz.solvers import SOLVERS
from tests.page.files import CODED, PLAIN, ROWS, WIDE, workbook
from tests.page.visitor import Visitor


@pytest.fixture
def visitor():
    return Visitor()


@pytest.mark.slow
@pytest.mark.parametrize("data", ["five", "houses"])
def test_walking_the_solver_list_gives_what_choosing_each_directly_gives(data):
    walker = Visitor().set("Data", data)
    for name in walker.options("Solver"):
        direct = Visitor().set("Data", data).set("Solver", name)
        if SOLVERS[name].skip(direct.scene.problem()):
            continue
        assert walker.set("Solver", name).scene == direct.scene and direct.scene.run.solver == name
        for id, value in {"run.batch_size": "2", "run.schedule": "step", "run.beta": "0.5"}.items():
            walker.send("set", id=id, value=value)  # where the solver has it
        walker.send("change", run={"lr": 0.001})


def test_another_solver_says_what_it_left_behind_and_undo_brings_it_back(visitor):
    before = visitor.set("Solver", "sgd").set("Rows per step", "2").set("Schedule", "step").scene
    run = visitor.set("Steps", "3,000").set("Solver", "gd").scene.run
    assert (run.batch_size, run.schedule, run.steps) == (None, "constant", 3000)
    assert "Rows per step (2 →" in visitor.said and "Schedule of the rate" in visitor.said
    assert visitor.accept("Undo").scene.run == before.run.replace(steps=3000)


def test_the_old_rate_is_offered_only_where_it_means_the_same(visitor):
    visitor.send("change", run={"lr": 0.4999999}).set("Solver", "momentum")
    assert visitor.accept("Keep η = 0.4999999").scene.run.lr == 0.4999999
    assert "0.4999999 to a safe" in visitor.set("Solver", "adam").said and list(visitor.offers) == ["Undo"]


def test_other_data_keeps_the_solver_and_the_convention_and_says_what_it_drops(visitor):
    visitor.set("Solver", "adam").set("β", "0.5").set("Loss", "mse").set("Gradient field", True)
    visitor.set("Steps", "77").set("Stop when", "1e-3").set("Polynomial degree", 2).send("pin")
    scene = visitor.upload("mine.csv", PLAIN).scene
    assert visitor.head["changed"] == ["Solver: Adam", "β: 0.5", f"Loss: {scene.model.criterion.title}"]
    assert scene.view.field and not scene.pins
    for words in ("Steps (77 → 200)", "Stop when", "degree (2 → 1)", "1 pinned run"):
        assert words in visitor.said


@pytest.mark.parametrize("source", ["curve", "loss rosenbrock"])
def test_what_an_example_set_for_itself_goes_without_a_word(visitor, source):
    assert visitor.set("Data", source).head["changed"]
    assert not visitor.set("Data", "five").said and visitor.scene == Visitor().scene


def test_a_landscape_keeps_the_solver_that_was_chosen(visitor):
    assert visitor.set("Solver", "adam").set("Data", "loss rosenbrock").scene.run.solver == "adam"


def test_another_sheet_is_other_data(visitor):
    visitor.upload("book.xlsx", workbook(First=[["Title"], *ROWS], Second=[*ROWS, [5, 9]]))
    visitor.set("Lines above", "1").set("Polynomial degree", 2).set("Sheet", "Second")
    assert visitor.scene.problem().rows == 5 and visitor.scene.model.degree == 1
    assert visitor.control("Lines above")["value"] == "" and "degree" in visitor.said


def test_logistic_regression_keeps_a_y_that_has_two_values(visitor):
    table = "a,odd,passed\n" + "".join(f"{i},{i % 2},{'yes' if i % 3 else 'no'}\n" for i in range(12))
    assert visitor.upload("t.csv", table).set("y", "odd").set("Model", "logistic").scene.model.y == "odd"
    assert (
        "y from “c” to “passed”"
        in visitor.upload("wide.csv", WIDE).set("y", "c").set("Model", "logistic").said
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Intercept", False),
        ("Polynomial degree", 2),
        ("Scaling", "standardize"),
        ("Loss", "huber"),
        ("Ridge", "1"),
    ],
)
def test_pins_outlast_a_change_of_the_model(visitor, name, value):
    before = visitor.send("pin").scene
    after = visitor.set(name, value).scene
    assert after.model != before.model and after.pins == before.pins and visitor.part("pin0")


def test_a_setting_that_stopped_acting_does_not_come_back(visitor):
    visitor.set("Validation share", "0.4").set("Patience", "3").set("Validation share", "0")
    assert visitor.set("Validation share", "0.4").scene.run.patience is None


def test_every_declared_setting_has_a_control_somewhere(visitor):
    visitor.upload("wide.csv", WIDE).set("Validation share", "0.3")
    seen = {"run.lr"}  # on the stage
    for name, choices in (("Loss", visitor.options("Loss")), ("Solver", SOLVERS)):
        for choice in choices:
            visitor.set(name, choice).send("set", id="run.schedule", value="step")
            seen |= {control["id"] for control in visitor.controls}
        visitor.set("Loss", "half_mse")
    seen |= {control["id"] for control in visitor.set("Model", "logistic").controls}
    seen |= {control["id"] for control in visitor.upload("coded.csv", CODED).set("x", "a").controls}
    declared = {f"run.{name}" for name in Settings.declared()} | {
        f"model.{name}" for name in Options.declared()
    }
    assert declared <= seen


def test_a_typed_number_is_shown_as_it_was_typed(visitor):
    visitor.set("Solver", "momentum").set("β", "0.499999999999").set("Ridge", "3,000")
    assert visitor.control("β")["value"] == "0.499999999999"
    assert visitor.scene.model.ridge == 0 and "3000" in visitor.said  # it may also mean 3, so gdviz asks
    assert "β: 0.499999999999" in visitor.head["changed"]
