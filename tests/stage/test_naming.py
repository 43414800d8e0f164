"""The names of the runs in a race."""

import pytest

from gdviz.scene import Scene
from gdviz.views import payload
from gdviz.views.stage import Stage

FIVE = Scene().changed(run={"lr": 0.25, "start": (-4, 2)})


def race(*changes):
    """The first run is the live one."""
    live, *others = (FIVE.changed(**change) for change in changes)
    return Stage.of(live.replace(pins=[other.as_pin() for other in others]))


@pytest.mark.parametrize(
    ("changes", "names"),
    [
        ([{}, {"run": {"lr": 0.1}}], ["live: η = 0.25", "η = 0.1"]),
        ([{"run": {"batch_size": size}} for size in (1, 2, 5)], ["live: batch 1", "batch 2", "batch 5"]),
        ([{}, {"run": {"solver": "sgd"}}], ["live: Gradient descent", "Stochastic (SGD)"]),
        (
            [{"run": {"solver": "momentum", "beta": beta}} for beta in (0.5, 0.9)],
            ["live: β = 0.5", "β = 0.9"],
        ),
        ([{}, {"run": {"start": (1, 1)}}], ["live: from (−4, 2)", "from (1, 1)"]),
        ([{}, {"run": {"steps": 7}}], ["live: 200 steps", "7 steps"]),
        ([{}, {"model": {"ridge": 2}}], ["live: no penalty", "ridge λ = 2"]),
        (
            [{}, {"model": {"scaling": "standardize"}, "run": {"lr": 1, "start": (-1, 2)}}],
            ["live: Raw, η = 0.25", "Standardized, η = 1"],
        ),
    ],
)
def test_each_run_is_named_by_what_differs(changes, names):
    assert race(*changes).names == names


def test_a_pinned_run_may_have_other_weights():
    stage = race({}, {"model": {"degree": 3}, "run": {"start": (0, 0, 0, 0), "lr": 0.001}})
    assert stage.names == ["live: degree 1, η = 0.25", "degree 3, η = 0.001"]
    assert all(part.body() for part in payload.parts(stage).values())
