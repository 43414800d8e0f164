"""Links and scene files that are in people's hands. Add fixtures for a new format; never rewrite these."""

import json
from pathlib import Path

import numpy as np
import pytest
from pydantic import BaseModel

from gdviz import storage
from gdviz.api import Run

FIXTURES = Path(__file__).parent / "fixtures"
SAVED = json.loads((FIXTURES / "links.json").read_text())


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_link_and_file_give_the_results_that_they_gave(name):
    raw = (FIXTURES / f"{name}.gdviz.json").read_bytes()
    scene = storage.from_link(SAVED[name]["link"])
    assert scene == storage.from_file(raw)
    assert json.loads(raw)["view"].items() <= json.loads(storage.to_file(scene))["view"].items()
    runs = [Run(scene.problem(), scene.run), *(Run(scene.problem(pin), pin.run) for pin in scene.pins)]
    np.testing.assert_allclose([run.weights[-1] for run in runs], SAVED[name]["weights"], rtol=1e-10)


def test_the_saved_results_are_those_of_a_plain_loop():
    design, y, w = np.c_[np.ones(5), [0, 1, 1.5, 2, 3]], np.array([1.5, 2, 5, 4, 7.5]), np.array([-4.0, 2.0])
    for _ in range(10):
        w -= 0.45 * design.T @ (design @ w - y) / 5
    assert SAVED["camera"]["weights"][0] == pytest.approx(w, rel=1e-12)


@pytest.mark.parametrize("name", SAVED)
def test_a_new_link_spells_out_every_setting(name):
    def spells_out(model, stored):
        fields = {field.serialization_alias or key: key for key, field in type(model).model_fields.items()}
        parts = [(getattr(model, fields[key]), value) for key, value in stored.items()]
        inner = [part for part in parts if isinstance(part[0], BaseModel)]
        return set(stored) == set(fields) - {"log"} and all(spells_out(*part) for part in inner)

    scene = storage.from_link(SAVED[name]["link"])
    stored = storage.unpack(storage.to_link(scene)[0])
    assert spells_out(scene, stored) and all(map(spells_out, scene.pins, stored["pins"]))
