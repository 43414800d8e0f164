"""What a change moves, and what it must leave alone."""

import numpy as np
import pytest

from gdviz import lessons
from gdviz.engine.settings import Settings
from gdviz.problems.gallery import GALLERY
from gdviz.scene import Scene, View
from gdviz.session import editing
from gdviz.session.editing import loading
from gdviz.views.stage import Stage
from tests.page.files import CODED, PLAIN, WIDE
from tests.page.visitor import Visitor

CAMERA = {"eye": [0.3, -2.0, 1.1]}
FIVE_X, FIVE_Y = np.array([0, 1, 1.5, 2, 3]), np.array([1.5, 2, 5, 4, 7.5])


@pytest.fixture
def visitor():
    return Visitor()


def options(scene):
    return scene.run.replace(lr=None, start=None)


def verdict(scene):
    return Stage.of(scene).live.verdicts[0]


def test_the_rate_moves_nothing_but_the_live_run(visitor):
    visitor.set("Solver", "sgd").click("Random").send("pin")
    before, parts = visitor.scene, visitor.head["parts"]
    visitor.send("change", run={"lr": "1e3"})
    assert visitor.scene == before.changed(run={"lr": 1000})
    assert {name for name, key in visitor.head["parts"].items() if key != parts[name]} == {"live", "cures"}


@pytest.mark.parametrize(("start", "holds"), [("-3, 1.5", True), ("30, 30", False), ("1.01, 2", False)])
def test_a_typed_start_keeps_the_frame_while_it_is_in_plain_view(visitor, start, holds):
    surface = visitor.head["parts"]["surface"]
    visitor.send("change", run={"start": start})
    assert (visitor.head["parts"]["surface"] == surface) == holds


def test_a_click_moves_the_start_and_not_the_frame(visitor):
    surface = visitor.head["parts"]["surface"]
    visitor.send("place", x=0.2, y=0.1)
    assert visitor.scene.run.start != (-4, 2) and visitor.head["parts"]["surface"] == surface


def test_only_the_user_moves_the_camera(visitor):
    visitor.set("Steps", 20).send("change", view={"camera": CAMERA, "theme": "dark"})
    for move in (
        lambda: visitor.send("undo"),
        lambda: visitor.set("Scaling of x", "standardize"),
        lambda: visitor.upload("mine.csv", PLAIN),
        lambda: visitor.set("Data", "loss saddle"),
        lambda: visitor.set("Lesson", next(iter(lessons.lessons()))),
        lambda: visitor.set("Lesson", ""),
        lambda: visitor.set("Data", "own data"),
    ):
        view = move().head["view"]
        assert (view["camera"]["eye"], view["theme"]) == (CAMERA["eye"], "dark")


def test_other_data_or_columns_bring_a_safe_rate_and_start(visitor):
    visitor.send("change", run={"lr": 50}).upload("wide.csv", WIDE)
    assert visitor.scene.run.start == (0, 0) and verdict(visitor.scene) in ("converging", "converged")
    visitor.send("change", run={"lr": 50, "start": [3, 3]}).set("y", "passed")
    assert visitor.scene.run.start == (0, 0) and verdict(visitor.scene) in ("converging", "converged")


def test_editing_points_keeps_the_rate_and_the_start(visitor):
    run = visitor.send("change", run={"lr": 0.49}).scene.run
    visitor.send("edit_point", row=None, x=4, y=9).send("edit_point", row=0, x=-1, y=0)
    visitor.send("edit_point", row=1)
    assert visitor.scene.data.table.stored()["columns"] == {"x": [-1, 1.5, 2, 3, 4], "y": [0, 5, 4, 7.5, 9]}
    assert visitor.scene.run == run
    assert visitor.send("undo").send("undo").send("undo").scene.data.table is None


def test_a_new_point_takes_the_tables_spelling_of_its_class(visitor):
    visitor.upload("wide.csv", WIDE).set("Model", "logistic").send("edit_point", row=None, x=2, y=0.9)
    assert visitor.scene.data.table.columns["passed"][-1] == "yes" and visitor.scene.problem().rows == 25


def test_rescaling_keeps_the_starting_line_and_says_so(visitor):
    intercept, slope = visitor.set("Scaling of x", "standardize").scene.run.start
    line = intercept + slope * (FIVE_X - FIVE_X.mean()) / FIVE_X.std()
    assert line == pytest.approx(-4 + 2 * FIVE_X)
    assert "starting line is the same" in visitor.said and verdict(visitor.scene) == "converged"


def test_a_cure_that_rescales_says_so_too(visitor):
    visitor.set("Data", "houses").send("cure", changes={}, scaling="standardize")
    assert "starting line is the same" in visitor.said and visitor.scene.pins[0].ghost


def test_leaving_out_a_code_says_that_the_rate_moved(visitor):
    visitor.upload("coded.csv", CODED).set("x", "a").set("y", "b").accept("Leave out")
    assert visitor.scene.problem().rows == 32 and "rate has moved" in visitor.said


def test_a_look_at_the_closed_form_changes_no_setting(visitor):
    run = visitor.send("change", run={"lr": 0.49, "tolerance": 1e-3}).scene.run
    visitor.set("Solver", "closed_form").send("pin").set("Solver", "gd")
    assert visitor.scene.run == run
    assert visitor.send("swap", id=visitor.scene.pins[0].id).set("Solver", "gd").scene.run == run


def test_a_rate_that_would_mean_another_thing_moves_with_a_word(visitor):
    assert visitor.set("Solver", "momentum").scene.run.lr == 0.25 and not visitor.said
    assert visitor.set("Solver", "adam").scene.run.lr != 0.25 and "has moved" in visitor.said


@pytest.mark.parametrize(("loss", "rate"), [("sse", 0.025), ("mse", 0.125), ("quarter_mse", 0.5)])
def test_another_convention_offers_the_rate_that_takes_the_same_steps(visitor, loss, rate):
    path = Stage.of(visitor.scene).live.trace.weights
    assert visitor.set("Loss", loss).scene.run.lr == 0.25
    assert visitor.accept("Use").scene.run.lr == rate
    assert Stage.of(visitor.scene).live.trace.weights == pytest.approx(path)


def test_an_upload_keeps_what_the_user_chose(visitor):
    visitor.set("Solver", "adam").set("Steps", 77).set("Loss", "mse").set("Gradient field", True)
    before = visitor.scene
    after = visitor.upload("mine.csv", PLAIN).scene
    assert (options(after), after.model.loss, after.view.field) == (options(before), "mse", True)


@pytest.mark.parametrize("name", ["saddle", "rosenbrock"])
def test_an_upload_inherits_nothing_from_a_landscape(visitor, name):
    visitor.set("Data", f"loss {name}")
    assert visitor.scene.run.steps == GALLERY[name].steps
    for who in (Visitor(visitor.query), visitor):
        scene = who.upload("mine.csv", PLAIN).scene
        assert (options(scene), scene.view) == (Settings(), View())


@pytest.mark.parametrize("name", lessons.lessons())
def test_other_data_inherits_nothing_from_a_lesson(name):
    lesson = lessons.named(name)
    for beat in range(lesson.beats):
        scripted = lesson.scene_at(beat)
        scene = editing.open_example(loading.without_preset(scripted, scripted), "five")
        assert loading.with_preferences(scene, View()) == editing.opening()


def test_what_the_lecturer_changed_in_a_lesson_outlasts_it():
    name = next(name for name, each in lessons.lessons().items() if each.scene_at(0).run.solver == "sgd")
    visitor = Visitor(f"lesson={name}").set("Show all settings", True).set("Steps", 33).set("Lesson", "")
    assert options(visitor.upload("mine.csv", PLAIN).scene) == Settings(steps=33)
    assert visitor.scene.view == View()


def test_undo_turns_a_lesson_back_with_its_words():
    visitor = Visitor("lesson=downhill")
    first = visitor.head["lesson"]
    assert visitor.send("turn_page", by=1).send("undo").head["lesson"] == first
    assert visitor.upload("mine.csv", PLAIN).head["lesson"] is None
    assert visitor.send("undo").head["lesson"] == first


def race(visitor, runs):
    for index in range(runs):
        visitor.send("change", run={"lr": 0.1 + index / 100}).send("pin")
    return visitor.send("change", run={"lr": 0.9})


def test_a_cure_in_a_full_race_keeps_the_pins_and_says_what_it_could_not_keep(visitor):
    before = race(visitor, 5).scene
    visitor.send("cure", changes=visitor.part("cures")[0]["changes"])
    assert visitor.scene.pins == before.pins and verdict(visitor.scene) == "converged"
    assert "not kept" in visitor.said and visitor.accept("Undo").scene == before
    assert "Remove a pinned run" in visitor.send("pin").said


def test_a_ghost_gives_way_to_a_pin(visitor):
    race(visitor, 4).send("cure", changes={"lr": 0.3})
    assert [pin.run.lr for pin in visitor.scene.pins if pin.ghost] == [0.9] and not visitor.said
    assert [pin.ghost for pin in visitor.send("pin").scene.pins] == [False] * 5


def test_comparing_rates_says_that_it_replaced_the_pins(visitor):
    before = race(visitor, 1).scene
    assert visitor.send("compare_rates").accept("Undo").scene == before


def test_validation_can_be_turned_off_under_a_pinned_run_with_patience(visitor):
    visitor.set("Validation share", "0.4").set("Patience", "3").send("pin").set("Validation share", "")
    assert not visitor.said and len(visitor.scene.pins) == 1 and not visitor.scene.model.validation


def test_a_scene_that_cannot_be_drawn_changes_nothing(visitor):
    before = visitor.set("Steps", 20).scene
    visitor.upload("bad.json", '{"format": "gdviz scene", "run": {"patience": 3}}')
    assert "Patience" in visitor.said and visitor.scene == before
    assert visitor.send("undo").scene == editing.opening()


def test_the_tables_editor_may_leave_gaps_but_not_nothing(visitor):
    visitor.click("Edit the table").set("Apply", {"x": [1, 2, None], "y": [3, 5, 6]})
    assert visitor.scene.problem().rows == 2
    assert "No rows" in visitor.click("Edit the table").set("Apply", {"x": [], "y": []}).said


def test_other_generated_rows_keep_the_window():
    scene = editing.open_example(Scene(), "two_units")
    assert editing.change(scene, recipe={"noise": "0,1"}).view.window == scene.view.window
