"""Frames, and the maps of many runs."""

import numpy as np
import pytest

import gdviz
from gdviz.engine.settings import Settings
from gdviz.lessons import lessons
from gdviz.problems.penalty_path import penalty_range
from gdviz.session import editing
from gdviz.text import NOTATIONS
from gdviz.views import maps
from gdviz.views.figures import landscape, surface
from gdviz.views.framing import frame
from gdviz.views.panes import view_for_penalty
from gdviz.views.stage import Stage
from tests.page.visitor import Visitor

X, Y = np.array([0, 1, 1.5, 2, 3]), np.array([1.5, 2, 5, 4, 7.5])
FIVE = gdviz.linear({"x": X, "y": Y}, "x", "y")
START = np.array([[-4.0, 2.0]])


@pytest.mark.parametrize("x", [X, 1000 + 500 * X, 2020 + X, 1.7e9 + 86_400 * X, 1e-9 * X])
def test_the_mesh_lies_on_the_loss_in_any_units(x):
    view = frame(gdviz.linear({"x": x, "y": Y}, "x", "y"), np.zeros((1, 2)))
    uv, rise = view.mesh
    w = view.lift(uv)
    losses = np.mean((w[..., :1] + w[..., 1:] * x - Y) ** 2, axis=-1) / 2
    assert losses == pytest.approx(0.35 + rise, rel=1e-4)
    assert 0.9 < np.abs(uv).max() <= 1 and np.abs(view.place(np.zeros(2))).max() < 1


def test_a_grid_that_is_not_square_is_not_transposed():
    problem = gdviz.formula("x^4 - x^2 + 3y")
    view = frame(problem, np.array([[0.5, 1.0]]), window=((-1, 1), (0, 8)))
    figure = surface.surface(view, NOTATIONS["w"])
    x, y, z = (np.array(figure["data"][0][axis], float).ravel() for axis in "xyz")
    u, v = np.linalg.solve(figure["shape"]["matrix"], [x, y])
    assert view.base + z * view.top == pytest.approx(u**4 - u**2 + 3 * (4 + 4 * v), abs=0.01)


@pytest.mark.parametrize("lr", [0.6, 1e5, 1e150])
def test_a_path_that_leaves_is_cut_at_the_rim_in_its_own_direction(lr):
    run, view = gdviz.descend(FIVE, lr=lr, start=START[0], steps=30), frame(FIVE, START)
    with np.errstate(all="ignore"):
        uv, z, outside = (part[:, 0] for part in view.confine(run.trace.weights, run.trace.losses))
    first = outside.argmax()
    taken, drawn = (end - run.weights[first - 1] for end in (run.weights[first], view.lift(uv[first])))
    assert z[first] == pytest.approx(1) and drawn / drawn[0] == pytest.approx(taken / taken[0])


def test_a_line_of_optima_is_drawn_as_a_line():
    problem = gdviz.linear({"a": X, "b": 2 * X, "y": Y}, ["a", "b"], "y")
    view = frame(problem, np.zeros((1, 3)))
    line = next(mark for mark in landscape.marked_points(view) if mark["symbol"] == "line")
    assert problem.loss(view.lift(np.transpose([line["u"], line["v"]]))) == pytest.approx([0.35, 0.35])
    assert "projected" in surface.note(view)


def test_the_map_of_rates_agrees_with_theory():
    settings = Settings(lr=0.1, start=(-4, 2))
    found = maps.over_rates(FIVE, settings, settings.stability(FIVE))
    arrived = np.isfinite(found.values)
    assert arrived.sum() > 40 and found.values[arrived] == pytest.approx(found.theory[arrived])
    assert ((found.verdicts == "diverging") == (found.x > 0.5)).all()


def test_the_map_of_momentum_diverges_beyond_the_exact_boundary():
    found = maps.over_momentum(FIVE, Settings(start=(-4, 2)))
    assert found.verdicts.shape == (128, 128) and found.theory == pytest.approx(2 * (1 + found.y) / 4)
    over = found.x - found.theory[:, None]
    assert ((found.verdicts == "diverging") == (over > 0))[np.abs(over) > 1e-9].all()
    beta, lr = np.unravel_index(np.argmin(found.values), found.values.shape)
    alone = gdviz.descend(FIVE, "momentum", lr=found.x[lr], beta=found.y[beta], start=START[0])
    assert alone.summary()["converged_at"] == found.values[beta, lr] <= 21


def test_basins_part_at_the_ridge():
    problem, settings = gdviz.formula("(x^2 - 1)^2 + 0.3x + y^2"), Settings(lr=0.02, start=(1.5, 1))
    view = frame(problem, np.array([[1.5, 1.0]]), window=((-2, 2), (-2, 2)))
    found = maps.over_starts(view, settings, settings.stability(problem))
    ends = view.lift(found.theory)[found.values.astype(int), 0]
    assert ends == pytest.approx(
        np.tile(np.where(2 * found.x < 0.0754, -1.035579, 0.96015), (48, 1)), abs=1e-3
    )


def test_a_rare_class_does_not_leave_the_run_in_a_corner():
    random = np.random.default_rng(0)
    x = random.normal(size=5000)
    problem = gdviz.logistic({"x": x, "y": 2.6 * x + random.logistic(size=5000) > 6}, "x", "y")
    shown = frame(problem, np.zeros((1, 2)))
    start, optimum = shown.place(np.array([np.zeros(2), problem.optimum.weights]))
    assert np.abs([start, optimum]).max() < 1 and np.abs(start - optimum).max() > 0.5


@pytest.mark.parametrize("name", ["ridge", "lasso"])
@pytest.mark.parametrize("example", ["five", "correlated"])
def test_one_window_holds_the_optimum_at_every_strength_of_a_penalty(example, name):
    scene = editing.change(editing.open_example(editing.opening(), example), model={name: 0.1})
    scene = scene.replace(view=view_for_penalty(Stage.of(scene), name))
    strengths = np.geomspace(*penalty_range(scene.problem(), name), 5)
    frames = [Stage.of(scene.changed(model={name: strength})).frame for strength in strengths]
    corners = [each.lift(np.array([[-1, -1], [1, 1]]))[:, list(each.weights)] for each in frames]
    assert np.ptp(corners, axis=0).max() < 1e-9
    assert np.abs([each.optimum for each in frames]).max() < 1


@pytest.mark.parametrize("lasso", [0, 100])
def test_a_run_that_mostly_moves_the_intercept_is_not_shown_as_a_dot(lasso):
    scene = editing.open_example(editing.opening(), "longley")
    stage = Stage.of(editing.change(scene, model={"scaling": "standardize", "lasso": lasso}))
    assert np.abs(stage.frame.place(stage.start) - stage.frame.optimum).max() > 0.5


def test_a_good_rate_after_zooming_out_is_not_shown_as_a_dot():
    visitor = Visitor().send("rate", lr=0.6).send("follow")
    assert visitor.scene.view.zoom > 10
    stage = Stage.of(visitor.send("rate", lr=0.25).scene)
    assert np.abs(stage.frame.place(stage.start) - stage.frame.optimum).max() > 0.2


def test_compared_rates_are_named_by_what_they_do_on_the_new_problem():
    visitor = Visitor().send("compare_rates")
    stage = Stage.of(visitor.set("Loss", "mse").scene)
    assert len(stage.pin_stages) == 4 and not any("slow" in name or "diverg" in name for name in stage.names)
    for pinned in stage.pin_stages:
        limit = 2 / np.linalg.eigvalsh(pinned.problem.hessian(pinned.start)).max()
        assert (pinned.live.verdicts[0] == "diverging") == (pinned.rate > 1.001 * limit)


def test_a_pin_beside_a_log_is_drawn_in_the_frame_that_is_shown():
    stage = Stage.of(lessons()["find-the-bug"].scene_at(1))
    assert stage.pins and stage.without_rate().frame.half == pytest.approx(stage.frame.half)
