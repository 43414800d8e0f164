"""What the lessons on schedules, Adam, robust losses and penalties say in words."""

import numpy as np
import pytest

from gdviz.lessons import named
from gdviz.views.stage import Stage


def reveal(name, number):
    return Stage.of(named(name).scene_at(2 * number - 1))


def path(run):
    return run.trace.weights[:, 0]


@pytest.mark.parametrize("number", [1, 2])
def test_a_cut_keeps_the_run_that_the_question_showed(number):
    asked = path(Stage.of(named("cut-the-rate").scene_at(2 * number - 2)).live)
    assert path(reveal("cut-the-rate", number).live)[: len(asked)] == pytest.approx(asked)


def test_the_swings_grow_until_the_cut_and_the_cloud_shrinks_after_it():
    assert np.all(np.diff(reveal("cut-the-rate", 1).live.trace.losses[:9, 0]) > 0)
    gaps = reveal("cut-the-rate", 2).live.trace.losses[:, 0] - 0.35
    assert gaps[300:].mean() < gaps[100:200].mean() / 10


def test_the_loss_still_falls_well_past_the_limit_and_then_turns():
    losses = reveal("warm-up", 1).live.trace.losses[:, 0]
    assert np.all(np.diff(losses[:77]) < 0) and losses[-1] > 10 * losses.min()


def test_adam_ignores_the_steepness_and_momentum_the_direction():
    first, steeper, diagonal = (reveal("adam", number) for number in (1, 2, 3))
    assert path(steeper.live) == pytest.approx(path(first.live), abs=1e-7)
    assert steeper.pinned[0].verdicts == ["diverging"]
    losses = [stage.pinned[0].trace.losses[:100, 0] for stage in (first, diagonal)]
    assert losses[1] == pytest.approx(losses[0], rel=0.02)


def test_robust_losses_stay_near_the_line_through_the_good_points():
    sample = reveal("outliers", 1).problem.sample
    slope = np.polyfit(sample.x[:-1, 0], sample.y[:-1], 1)[0]
    squared, absolute, huber = (reveal("outliers", number).problem.optimum.weights[1] for number in (1, 2, 4))
    assert [absolute, huber] == pytest.approx([slope, slope], abs=0.25) and squared < slope / 5


def test_plain_descent_hops_across_zero_where_the_proximal_step_stays():
    stage = reveal("lasso", 4)
    hopping = path(stage.pinned[0])[-10:, 1]
    assert not path(stage.live)[5:, 1].any() and hopping.min() < 0 < hopping.max()


def test_a_higher_rate_ends_at_the_edge_of_stability_with_the_same_loss():
    stage = reveal("sharpness", 3)
    assert [run.trace.losses[-1, 0] for run in (stage.live, *stage.pinned)] == pytest.approx([1, 1, 1])
    for rate, run in ((0.4, stage.live), (0.25, stage.pinned[1])):
        assert 0.9 < rate * path(run)[-1, 0] ** 2 / 2 < 1  # on the floor, the curvature is x²
