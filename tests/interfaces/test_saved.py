"""Links and scene files that are in people's hands. Add fixtures for a new format; never rewrite these."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gdviz import storage
from gdviz.api import Run

FIXTURES = Path(__file__).parent / "fixtures"
SAVED = json.loads((FIXTURES / "links.json").read_text())

# Gives every setting that the fixtures hold a useless default, and then reads the links.
WITH_OTHER_DEFAULTS = """
import json, sys
from gdviz import scene, storage
from gdviz.data.examples import Recipe
from gdviz.engine.settings import Settings
from gdviz.solvers import SOLVERS

links = json.loads(sys.argv[1])
saved = storage.unpack(links[0])
pin, camera = saved["pins"][0], {"center": 0, "up": 0}
for model, names in [
    (Recipe, saved["data"]["recipe"]), (scene.Data, saved["data"]), (scene.Model, saved["model"]),
    (Settings, saved["run"]), (scene.Pin, pin), (scene.Camera, camera), (scene.View, saved["view"]),
    (scene.Scene, saved),
]:
    for name in names:
        model.model_fields[name].default = "another default"
    model.model_rebuild(force=True)
for solver in SOLVERS.values():
    solver.knobs.update(dict.fromkeys(solver.knobs, 0.123))
assert scene.View().zoom == scene.Model().loss == "another default"
print(json.dumps([storage.from_link(link).model_dump(mode="json") for link in links]))
"""


def holds(now, then):
    """Whether a scene has all that was saved. It may have gained settings since."""
    if isinstance(then, dict):
        return all(holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_link_and_file_give_the_results_that_they_gave(name):
    raw = (FIXTURES / f"{name}.gdviz.json").read_bytes()
    scene = storage.from_link(SAVED[name]["link"])
    assert scene == storage.from_file(raw) and holds(json.loads(storage.to_file(scene)), json.loads(raw))
    runs = [Run(scene.problem(), scene.run), *(Run(scene.problem(pin), pin.run) for pin in scene.pins)]
    np.testing.assert_allclose([run.weights[-1] for run in runs], SAVED[name]["weights"], rtol=1e-10)


def test_the_saved_results_are_those_of_a_plain_loop():
    design, y, w = np.c_[np.ones(5), [0, 1, 1.5, 2, 3]], np.array([1.5, 2, 5, 4, 7.5]), np.array([-4.0, 2.0])
    for _ in range(10):
        w -= 0.45 * design.T @ (design @ w - y) / 5
    assert SAVED["camera"]["weights"][0] == pytest.approx(w, rel=1e-12)


@pytest.mark.slow
def test_a_changed_default_cannot_change_a_saved_link():
    links = [SAVED[name]["link"] for name in ("pins", *SAVED)]
    command = [sys.executable, "-c", WITH_OTHER_DEFAULTS, json.dumps(links)]
    read = json.loads(subprocess.run(command, capture_output=True, check=True, text=True).stdout)
    assert read == [storage.from_link(link).model_dump(mode="json") for link in links]


@pytest.mark.parametrize("name", SAVED)
def test_a_new_link_spells_out_every_setting(name):
    def resolve(model):
        inner = [part for _, value in model for part in (value if isinstance(value, tuple) else [value])]
        parts = [part for part in inner if hasattr(part, "model_fields_set")]
        return model.model_fields_set == set(type(model).model_fields) and all(map(resolve, parts))

    assert resolve(storage.from_link(storage.to_link(storage.from_link(SAVED[name]["link"]))[0]))
