"""What the player is sent, for every example and landscape."""

import base64
import json

import numpy as np
import pytest

import gdviz
from gdviz.data.examples import EXAMPLES
from gdviz.data.reader import read_bytes
from gdviz.problems.gallery import GALLERY
from gdviz.scene import Scene
from gdviz.session import editing
from gdviz.views import panels, payload, tracks
from gdviz.views.stage import Stage


def opened(name):
    return (editing.open_example if name in EXAMPLES else editing.open_landscape)(Scene(), name)


def bodies(scene, *names):
    parts = payload.parts(Stage.of(scene))
    return {name: json.loads(part.body()) for name, part in parts.items() if name in names or not names}


def channel(track, name):
    """Shaped (runs, frames, width)."""
    values = np.frombuffer(base64.b64decode(track["values"]["base64"]), "<" + track["values"]["array"])
    first, width = track["channels"][name]
    return values.reshape(len(track["runs"]), len(track["steps"]), -1)[..., first : first + width]


@pytest.mark.parametrize("name", [*EXAMPLES, *GALLERY])
def test_the_first_click_shows_the_whole_run_and_the_rate_grid_stays_in_the_frame(name):
    scene = opened(name)
    sent = bodies(scene)
    assert sent["live"]["runs"][0]["leaves"] is None
    assert sent["live"]["runs"][0]["verdict"] not in ("diverging", "undecided")
    assert len(payload.parts(Stage.of(scene))["rateGrid"].body()) < 2_500_000
    for place in "uvz":
        assert np.abs(channel(sent["rateGrid"], place)).max() <= 1.001


@pytest.mark.parametrize("name", ["five", "houses", "longley", "classes", "decay", "parabola", "two_wells"])
def test_every_tab_that_is_offered_has_something_to_show(name):
    scene = editing.change(opened(name), run={"steps": 30})
    stage = Stage.of(scene)
    for tab, _ in payload.head(stage, {})["tabs"]:
        blocks = bodies(scene.changed(view={"panel": tab}), "panel")["panel"]
        assert {block["type"] for block in blocks} - {"text"}, tab
    assert set(panels.TABS) >= {"theory", "race", "rates"}


@pytest.mark.parametrize("solver", ["gd", "sgd", "momentum", "adam"])
def test_a_run_of_the_rate_grid_is_the_run_that_its_rate_gives(solver):
    scene = editing.change(opened("five"), run={"solver": solver, "steps": 40})
    rate_grid = bodies(scene, "rateGrid")["rateGrid"]
    for index in range(0, len(rate_grid["runs"]), 23):
        run = rate_grid["runs"][index]
        alone = gdviz.descend(scene.problem(), solver, lr=run["label"], start=[-4, 2], steps=40)
        assert run["headline"] in alone.summary()["message"]
        assert channel(rate_grid, "w")[index] == pytest.approx(alone.weights, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize(
    ("change", "touched"),
    [
        ({"run": {"lr": 0.3}}, {"live", "cures"}),
        ({"view": {"step": 7}}, {"futureGrid"}),
        ({"view": {"camera": {"eye": (1, 1, 1)}}}, set()),
        ({"view": {"field": True}}, {"contour"}),
        ({"run": {"solver": "momentum"}}, {"live", "cures", "rateGrid", "slider", "readout"}),
    ],
)
def test_a_change_sends_only_what_it_touches(change, touched):
    held = set(payload.picture(opened("five")).bodies)
    head, bodies = payload.picture(editing.change(opened("five"), **change), held)
    assert set(bodies) == {head["parts"][name] for name in touched}


@pytest.mark.parametrize("steps", [401, 1000, 12_345, 100_000])
def test_thinning_keeps_the_ends_and_hides_no_zig_zag(steps):
    kept = tracks.frames(steps, 400)
    assert (kept[0], kept[-1]) == (0, steps) and len(kept) <= 402
    assert np.mean(np.diff(kept) % 2) > 0.8


def test_the_step_at_which_a_long_run_leaves_is_exact():
    scene = editing.change(opened("five"), run={"lr": 0.50001, "steps": 50_000})
    stage = Stage.of(scene)
    first_above = np.argmax(stage.live.trace.losses[:, 0] - 0.35 > stage.frame.top)
    assert bodies(scene, "live")["live"]["runs"][0]["leaves"] == first_above > 5000


def test_the_drawn_line_is_the_runs_line():
    scene = editing.change(opened("houses"), run={"steps": 5})
    stage = Stage.of(scene)
    shape = stage.data_view.shapes[-1]
    drawn = shape.y + channel(bodies(scene, "live")["live"], "fit")[0, -1] @ shape.y_basis
    intercept, slope = stage.live.trace.weights[-1, 0]
    assert drawn == pytest.approx(intercept + slope * shape.x)


def test_a_large_table_is_fitted_whole_and_drawn_as_a_labelled_sample():
    scene = editing.change(opened("line"), recipe={"rows": 50_000})
    assert scene.problem().rows == 50_000
    assert "400 of 50,000 rows" in bodies(scene, "data")["data"]["layout"]["meta"]["note"]


def test_two_files_with_the_same_numbers_keep_their_own_line_numbers():
    def data_tab(text):
        scene = editing.open_table(Scene(), read_bytes(text.encode(), "points.csv").table)
        return bodies(scene.changed(view={"panel": "data"}), "panel")

    assert data_tab("x,y\n1,2\n2,\n3,5\n4,6\n") != data_tab("x,y\n\n\n1,2\n2,\n3,5\n4,6\n")


def test_the_data_view_names_an_optimum_only_if_it_shows_one():
    x = np.random.default_rng(0).normal(size=(3, 20))
    columns = {"a": x[0].tolist(), "b": x[1].tolist(), "c": x[2].tolist(), "y": (1 * (x[0] > 0)).tolist()}
    for kind, note in [("linear", "○ optimum"), ("logistic", "")]:  # the classes are separable
        model = {"kind": kind, "x": ["a", "b", "c"], "y": "y"}
        scene = Scene.of(data={"table": {"columns": columns}}, model=model)
        assert bodies(scene, "data")["data"]["layout"]["meta"]["note"] == note


def test_an_exact_fit_has_a_best_loss_of_zero():
    table = read_bytes(b"x,y\n0.1,0.3\n0.2,0.5\n0.3,0.7\n0.7,1.5\n", "exact.csv").table
    scene = editing.open_table(Scene(), table)
    assert scene.problem().optimum.loss and bodies(scene, "readout")["readout"]["best"]["loss"] == 0
