"""Rates that change during a run, and clipping. The figures are from torch.optim 2.13 in float64."""

import runpy

import numpy as np
import pytest

import gdviz
from gdviz import engine
from gdviz.api import Run
from gdviz.diagnosis.rate_in_time import RangeTest, limits_along, range_test
from gdviz.engine.settings import Settings
from tests.core.problems import OUTLIERS, five, formula, line


@pytest.mark.parametrize(
    ("options", "weights"),
    [
        ({"clip": 2}, [1.750900280837164, 4.599056304265131]),
        ({"schedule": "warmup_cosine", "period": 10}, [1.8218884941717155, 4.750476696330463]),
        ({"schedule": "growing", "period": 10}, [1.6263949941292122, 5.120057164135352]),
    ],
)
def test_against_torch(options, weights):
    run = gdviz.descend(line(**OUTLIERS), lr=0.07, steps=40, start=[-1.3, 0.2], **options)
    assert run.weights[-1] == pytest.approx(weights, rel=1e-9)


def test_a_change_of_rate_keeps_the_past():
    cut = five(lr=0.55, rate_changes=[(9, 0.25)])
    assert np.array_equal(cut.weights[:10], five(lr=0.55).weights[:10])
    assert cut.weights[9:] == pytest.approx(five(lr=0.25, start=cut.weights[9], steps=191).weights)
    assert cut.summary()["verdict"] == "converged" and "until step 9" in cut.summary()["message"]


@pytest.mark.parametrize(
    ("options", "verdict", "words"),
    [
        ({"lr": 0.1, "rate_changes": "20:0.6", "steps": 60}, "diverging", "since step 20"),
        ({"lr": 0.7, "rate_changes": {30: 0.25}, "steps": 31}, "converging", "over the limit of 0.5"),
        ({"lr": 0.7, "rate_changes": {30: 0.25}, "steps": 30}, "diverging", "η = 0.7"),
        ({"lr": 3, "clip": 1, "steps": 500}, "cycling", "Clipping keeps it from diverging"),
        ({"lr": 0.25, "clip": 1}, "converged", "under the limit"),
    ],
)
def test_the_rates_that_were_used_are_judged(options, verdict, words):
    summary = five(**options).summary()
    assert summary["verdict"] == verdict and words in summary["message"], summary["message"]


def test_a_grid_of_rates_can_move_only_the_future():
    run = five(lr=0.55, rate_changes=[(5, 0.1), (9, 0.25)], steps=30)
    grid = engine.run(run.problem, run.settings, np.array([0.25, 0.4]), keep_past=True)
    assert np.array_equal(grid.weights[:10, 1], run.weights[:10])
    assert grid.weights[:, 0] == pytest.approx(run.weights) and grid.weights[10, 1] != pytest.approx(
        run.weights[10]
    )


def test_a_cure_changes_the_rate_that_is_in_use():
    assert five(lr=0.1, rate_changes=[(20, 0.6)]).cures()[0].label == "Use η = 0.47 from step 20"


def test_clipping_cures_a_start_far_up_a_steep_wall():
    run = gdviz.descend(formula("x^4 + x^2"), lr=0.1, start=5)
    (cure,) = (cure for cure in run.cures() if "clip" in cure.run)
    assert run.summary()["verdict"] == "diverging" and run.cured(cure).summary()["verdict"] == "converged"


def test_changes_of_rate_are_checked():
    assert Settings.of(rate_changes="50:0.1; 10:0,25").rate_changes == ((10, 0.25), (50, 0.1))
    for bad in ([(3, 0.1), (3, 0.2)], [(-1, 0.1)], [(3, 0)], "soon"):
        with pytest.raises(gdviz.InputError):
            Settings.of(rate_changes=bad)


def test_a_script_repeats_changes_and_clipping(tmp_path):
    run = five(
        "momentum", lr=0.3, rate_changes=[(4, 0.1)], clip=2, schedule="warmup_cosine", period=5, steps=20
    )
    (path := tmp_path / "descent.py").write_text(run.script(), encoding="utf-8")
    assert runpy.run_path(str(path))["w"] == pytest.approx(run.weights[-1], rel=1e-10)


def test_the_range_test_passes_the_limit_and_its_rule_of_thumb_is_safe():
    run = Run(line(), range_test(line(), five().settings))
    found = RangeTest.of(run.trace)
    assert found.rates[0] < found.rule_of_thumb < 0.5 < found.rates[-1]
    assert limits_along(run.trace, np.array([0, 50])).tolist() == [0.5, 0.5]


def test_off_a_quadratic_the_limit_is_local():
    run = gdviz.descend(formula("x^4"), lr=0.01, start=2, steps=3)
    assert limits_along(run.trace, np.arange(4)) == pytest.approx(2 / (12 * run.weights[:, 0] ** 2))
