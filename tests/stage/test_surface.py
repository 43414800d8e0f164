"""The shape of the surface, its level lines, the loss chart, the slider and the panes."""

import numpy as np
import pytest

import gdviz
from gdviz.scene import Scene, View
from gdviz.session import editing
from gdviz.session.editing import pointer
from gdviz.views import maps, panes, payload
from gdviz.views.figures import landscape, levels, surface
from gdviz.views.figures.maps import basin_colors
from gdviz.views.stage import Stage
from tests.stage.test_payload import bodies, channel, opened


def drawn_ratio(stage):
    """How many times longer than wide the mesh is."""
    points = stage.frame.mesh[0].reshape(-1, 2) @ surface.placement(stage.frame).T
    sizes = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return sizes[0] / sizes[1]


@pytest.mark.parametrize("name", ["houses", "penguins", "years", "nile", "engel"])
def test_raw_data_is_a_long_valley_with_the_run_far_from_the_optimum(name):
    stage = Stage.of(opened(name))
    assert drawn_ratio(stage) > 4 and bodies(opened(name), "live")["live"]["runs"][0]["endLabel"]
    assert abs(stage.frame.place(stage.live.trace.weights[-1, 0]) - stage.frame.optimum)[0] > 1
    standardized = editing.change(opened(name), model={"scaling": "standardize"})
    assert drawn_ratio(Stage.of(standardized)) == pytest.approx(1, abs=0.02)


def test_the_label_of_a_slow_run_gives_no_verdict_of_its_own():
    (run,) = bodies(editing.change(opened("classes"), run={"lr": 1e-4}), "live")["live"]["runs"]
    assert "on its way" in run["headline"] and run["endLabel"] == f"here after {run['end']} steps"


def test_level_lines_lie_on_their_level_and_know_the_gradient():
    uv = np.stack(np.meshgrid(np.linspace(-1, 1, 81), np.linspace(-1, 1, 61)), axis=-1)
    u0, v0, u1, v1, z, du, dv = levels.segments(uv, uv[..., 0] ** 2 + uv[..., 1] ** 2, np.array([0.3])).T
    assert u0**2 + v0**2 == pytest.approx(z, abs=1e-3)
    assert np.hypot(u1 - u0, v1 - v0).sum() == pytest.approx(2 * np.pi * 0.3**0.5, rel=2e-3)
    assert np.array([du, dv]) == pytest.approx(np.array([2 * u0, 2 * v0]), abs=0.05)


def test_a_typed_landscape_is_no_flat_tub():
    frame = Stage.of(editing.open_formula(Scene(), "(x^2 + y - 11)^2 + (x + y^2 - 7)^2")).frame
    assert frame.height(frame.rise(np.array([-0.27, -0.92]))) > 0.4  # its hill


def test_following_a_climb_keeps_every_step_on_the_bowl():
    scene = editing.change(opened("five"), run={"lr": 0.6, "steps": 100})
    stage, live = Stage.of(scene), bodies(scene, "live")["live"]
    climb, zoom = channel(live, "climb")[0], np.exp(channel(live, "logZoom")[0])
    assert np.abs(climb).max() <= 1 and climb[5:, 2].min() > 0.5
    weights = stage.frame.lift(stage.frame.optimum + climb[:, :2] * zoom)
    assert weights == pytest.approx(stage.live.trace.weights[:, 0])


@pytest.mark.parametrize("plain", [False, True])
def test_a_diverging_loss_curve_stays_on_its_chart(plain):
    scene = editing.change(opened("five"), run={"lr": 0.6}, view={"plain_loss": plain})
    live = bodies(scene, "live")["live"]
    curve, losses = channel(live, "curve")[0, :, 0], Stage.of(scene).live.trace.losses[:, 0]
    at, text = live["runs"][0]["chart"]["lossTicks"][-2]
    assert curve.min() >= 0 and 0.9 < curve.max() <= 1
    scale = (lambda value: value) if plain else np.log10
    assert np.interp(at, curve, scale(losses)) == pytest.approx(scale(float(text)), rel=1e-3)


def test_the_loss_curve_leaves_the_chart_without_a_kink():
    curve = channel(bodies(opened("five"), "live")["live"], "curve")[0, 1:, 0]
    assert curve[-1] < -0.3 and np.diff(curve, 2) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "solver"), [("five", "gd"), ("classes", "momentum"), ("two_wells", "momentum")]
)
def test_the_slider_is_coloured_by_real_verdicts(name, solver):
    scene = editing.change(opened(name), run={"solver": solver, "steps": 200})
    slider = bodies(scene, "rateGrid")["rateGrid"]["slider"]
    assert len({band["tone"] for band in slider["bands"]}) > 1
    for rate in slider["rates"][::31]:
        verdict = Stage.of(scene.changed(run={"lr": rate})).live.verdicts[0]
        band = next(band for band in slider["bands"] if rate <= band["to"])
        assert (band["tone"] == "bad") == (verdict == "diverging")
        assert band["tone"] != "good" or verdict == "converged"


def test_the_slider_gives_a_third_of_its_length_to_the_rates_near_the_limit():
    knots = bodies(opened("five"), "slider")["slider"]["knots"]
    assert np.ptp(np.interp(np.log([0.25, 0.6]), knots["logRates"], knots["shares"])) > 1 / 3


def test_each_loss_has_a_pane_and_each_compared_rate_too():
    five = opened("five")
    pins = [five.changed(model={"ridge": 1}).as_pin(), five.changed(run={"lr": 0.1}).as_pin()]
    shown = panes.panes(Stage.of(five.replace(pins=pins)))
    assert [(pane.title, pane.runs) for pane in shown] == [("ridge λ = 1", [1]), ("no penalty", [0, 2])]
    assert [pane.runs for pane in panes.panes(Stage.of(editing.compare_rates(five)))] == [
        [1],
        [0],
        [2],
        [3],
        [4],
    ]


@pytest.mark.parametrize(
    "model", [{"degree": 3}, {"intercept": False}, {"loss": "huber"}, {"kind": "curve"}, {"validation": 0.4}]
)
def test_runs_on_any_two_models_can_share_a_stage(model):
    five = opened("five")
    other = editing.change(five, model=model)
    for live, pinned in [(five, other), (other, five)]:
        scene = live.replace(pins=[pinned.as_pin()]).changed(view={"panel": "race"})
        assert {"surface1", "own0"} <= set(bodies(scene))
        assert len(payload.head(Stage.of(scene), {})["panes"]) == 2


def test_a_pin_keeps_its_colour_when_another_goes():
    raced = editing.compare_rates(opened("five"))
    before = payload.head(Stage.of(raced), {})["pins"]
    assert payload.head(Stage.of(raced.replace(pins=raced.pins[1:])), {})["pins"] == before[1:]


def test_the_contour_map_closes_in_on_the_runs():
    stage = Stage.of(opened("five"))
    low, high = panes.contour_box(stage)
    path = stage.frame.place(stage.live.trace.weights[:, 0])
    assert (low < path).all() and (path < high).all() and np.ptp(path[:, 0]) > 0.6 * (high - low)[0]


def test_neighbouring_basins_differ_in_colour():
    stage = Stage.of(opened("rastrigin"))
    basins = maps.over_starts(stage.frame, stage.settings, stage.stability).values
    colors = basin_colors(basins)
    assert len(np.unique(basins)) == 49
    for axis in (0, 1):
        assert ((np.diff(basins, axis=axis) == 0) == (np.diff(colors, axis=axis) == 0)).all()


def test_the_map_of_rates_says_what_each_run_did():
    figure = bodies(opened("five").changed(view={"panel": "rates"}), "panel")["panel"][0]["figure"]
    traces = {trace["name"]: trace for trace in figure["data"]}
    assert all("diverging" in text for text in traces["diverges"]["hovertext"])
    slowest = traces["real runs"]
    alone = gdviz.descend(
        opened("five").problem(), lr=slowest["x"][0], start=[-4, 2], **slowest["meta"]["run"]
    )
    assert alone.summary()["converged_at"] == slowest["y"][0] > 200


def test_the_runs_behind_a_paused_slider_share_the_past():
    scene = editing.change(opened("five"), run={"lr": 0.49, "steps": 30}, view={"step": 10})
    grid = bodies(scene, "futureGrid")["futureGrid"]
    for run, weights in list(zip(grid["runs"], channel(grid, "w"), strict=True))[::9]:
        changes = [(10, run["rate"])]
        alone = gdviz.descend(scene.problem(), lr=0.49, start=[-4, 2], steps=30, rate_changes=changes)
        assert weights == pytest.approx(alone.weights, rel=1e-5, abs=1e-6)


def test_the_strip_shows_the_rate_against_the_limit():
    scene = editing.change(opened("five"), run={"lr": 0.6, "steps": 20, "rate_changes": [(5, 0.25)]})
    live = bodies(scene, "live")["live"]
    ratio = (channel(live, "rate") / channel(live, "limit")).ravel()
    assert ratio == pytest.approx([0.6 / 0.5] * 5 + [0.25 / 0.5] * 16)


@pytest.mark.parametrize("model", [{"loss": "mae"}, {"loss": "huber"}, {"lasso": 1}])
def test_a_loss_with_kinks_is_a_bowl_whose_rings_are_level(model):
    frame = Stage.of(editing.change(opened("five"), model=model)).frame
    uv, rise = frame.mesh
    assert frame.rise(frame.lift(uv)) == pytest.approx(rise, abs=0.02 * frame.top)


def test_a_click_in_the_contour_map_leaves_it_as_it_is():
    before = Stage.of(opened("five"))
    low, high = panes.contour_box(before)
    after = Stage.of(pointer.place(opened("five"), *(0.3 * low + 0.7 * high)))
    assert payload.parts(after)["contour"].key == payload.parts(before)["contour"].key


@pytest.mark.parametrize("seed", range(12))
def test_both_axes_cross_the_floor_of_a_bowl(seed):
    scene = editing.change(editing.open_example(Scene(), "line"), recipe={"seed": seed})
    stage = Stage.of(scene)
    for axis in surface.surface(stage.frame, stage.notation)["shape"]["axes"]:
        [(start, end)] = axis["edges"]
        assert np.hypot(*np.subtract(start, end)) > 0.1


def test_a_round_bowl_is_not_called_a_valley():
    x = np.random.default_rng(0).normal(size=(500, 2))
    for stretch, name in ((1, "gentlest direction"), (5, "along the valley")):
        problem = gdviz.linear(x * [1, stretch], x @ [1, 1] + 1)
        stage = Stage(problem, gdviz.descend(problem).settings, View(plane="valley"))
        assert landscape.axis_names(stage.frame, stage.notation)[0] == name
