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
from tests.page.files import PLAIN, WIDE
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
        lambda: visitor.choose("Data", "mine.csv"),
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
    assert "keep the same line" in visitor.said and verdict(visitor.scene) == "converged"


@pytest.mark.parametrize(("loss", "rate"), [("sse", 0.025), ("mse", 0.125), ("quarter_mse", 0.5)])
def test_another_convention_offers_the_rate_that_takes_the_same_steps(visitor, loss, rate):
    path = Stage.of(visitor.scene).live.trace.weights
    assert visitor.set("Loss", loss).scene.run.lr == 0.25
    assert visitor.accept("Use").scene.run.lr == rate
    assert Stage.of(visitor.scene).live.trace.weights == pytest.approx(path)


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
    visitor = (
        Visitor(f"lesson={name}").set("Show all settings", True).set("Rows per step", 3).set("Lesson", "")
    )
    assert options(visitor.upload("mine.csv", PLAIN).scene) == Settings(batch_size=3)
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
    visitor.cure()
    assert visitor.scene.pins == before.pins and verdict(visitor.scene) == "converged"
    assert "not kept" in visitor.said and visitor.accept("Undo").scene == before
    assert "Remove a pinned run" in visitor.send("pin").said


def test_a_ghost_gives_way_to_a_pin(visitor):
    race(visitor, 4).cure()
    assert [pin.run.lr for pin in visitor.scene.pins if pin.ghost] == [0.9] and not visitor.said
    assert [pin.ghost for pin in visitor.send("pin").scene.pins] == [False] * 5


def test_comparing_rates_says_that_it_replaced_the_pins(visitor):
    before = race(visitor, 1).scene
    assert visitor.send("compare_rates").accept("Undo").scene == before


def test_validation_can_be_turned_off_under_a_pinned_run_with_patience(visitor):
    visitor.set("Validation share", "0.4").set("Patience", "3").send("pin").set("Validation share", "")
    assert "Patience (3 →" in visitor.said and visitor.scene.pins[0].run.patience == 3


def test_a_scene_that_cannot_be_drawn_changes_nothing(visitor):
    before = visitor.set("Steps", 20).scene
    visitor.upload("bad.json", '{"format": "gdviz scene", "run": {"patience": 3}}')
    assert "Patience" in visitor.said and visitor.scene == before
    assert visitor.send("undo").scene == editing.opening()


def test_the_tables_editor_may_leave_gaps_but_not_nothing(visitor):
    visitor.click("Edit the table").set("Apply", {"x": [1, 2, None], "y": [3, 5, 6]})
    assert visitor.scene.problem().rows == 2
    assert "No rows" in visitor.click("Edit the table").set("Apply", {"x": [], "y": []}).said
    assert visitor.control("Edit the table")["value"] and visitor.said in visitor.notes


def test_other_generated_rows_keep_the_window():
    scene = editing.open_example(Scene(), "two_units")
    assert editing.change(scene, recipe={"noise": "0,1"}).view.window == scene.view.window


def test_a_cure_gives_the_run_that_it_names_and_a_second_click_does_nothing(visitor):
    failed = visitor.set("Data", "houses").set("Solver", "adam").set("β", "0.8").scene
    cure, of = visitor.part("cures")[0], visitor.head["parts"]["cures"]
    cured = visitor.send("cure", **cure, of=of).scene
    assert cured.run == failed.run.replace(**cure["run"]) and cured.model == failed.model.replace(
        **cure["model"]
    )
    assert visitor.send("cure", **cure, of=of).scene == cured
    assert [(pin.run, pin.ghost) for pin in cured.pins] == [(failed.run, True)]


def test_a_second_click_removes_no_other_pin_or_point(visitor):
    first, *others = race(visitor, 3).scene.pins
    assert list(visitor.send("unpin", id=first.id).send("unpin", id=first.id).scene.pins) == others
    for row, at in ((1, [1, 2]), (1, [1, 2]), (3, [2, 4])):  # all as the first picture showed them
        visitor.send("edit_point", row=row, at=at)
    assert visitor.scene.data.table.columns["x"].tolist() == [0, 1.5, 3]


def test_a_zoom_ends_with_the_run_that_it_followed(visitor):
    assert visitor.send("change", run={"lr": 0.6}).send("follow").scene.view.zoom > 1
    assert visitor.send("change", run={"lr": 0.3}).scene.view.zoom == 1


def test_a_cell_of_a_map_runs_with_exactly_its_settings(visitor):
    cell = {"solver": "momentum", "lr": 0.0123456789, "beta": 0.4321, "steps": 969, "start": (-3.21987, 1.5)}
    run = visitor.send("pick", run=cell).scene.run
    assert {name: run.get(name) for name in cell} == cell and not visitor.said
