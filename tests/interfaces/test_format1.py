"""Scenes, links and lessons of format 1, against the numbers that version 0.1.0 gave for them.

The fixtures were recorded with that version. Never rewrite them.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from gdviz import storage
from gdviz.api import Run
from gdviz.data.reader import read_bytes
from gdviz.lessons import lesson
from gdviz.scene.old_links import on_todays_table

FIXTURES = Path(__file__).parent / "fixtures"
RECORDED = json.loads((FIXTURES / "format1.json").read_text(encoding="utf-8"))
REREAD = json.loads((FIXTURES / "format1-reread.json").read_text(encoding="utf-8"))


def assert_gives(scene, recorded):
    """The scene gives the recorded runs, and does so again once it is saved in today's format."""
    for opened in (scene, storage.from_file(storage.to_file(scene))):
        runs = [
            Run(opened.problem(), opened.run),
            *(Run(opened.problem(pin), pin.run) for pin in opened.pins),
        ]
        for run, then in zip(runs, recorded, strict=True):
            now = [*run.weights[-1], run.losses[-1]]
            np.testing.assert_allclose(now, [*then["weights"], then["loss"]], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("name", RECORDED["links"])
def test_a_link(name):
    case = RECORDED["links"][name]
    assert_gives(storage.from_link(case["link"]), case["runs"])


@pytest.mark.parametrize("name", RECORDED["by hand"])
def test_a_file_that_leaves_settings_out(name):
    case = RECORDED["by hand"][name]
    raw = json.dumps({"format": "gdviz scene", **case["scene"]}).encode()
    assert_gives(storage.from_file(raw), case["runs"])


@pytest.mark.parametrize("name", RECORDED["links that need a file"])
def test_a_link_still_recognises_its_file(name):
    def table(rows):
        lines = [case["line"].format(i, i * i % 17, "ab"[i % 2], 1 + i % 28) for i in range(rows)]
        return read_bytes("\n".join([case["header"], *lines]).encode(), "big.csv").table

    case = RECORDED["links that need a file"][name]
    assert_gives(storage.from_link(case["link"], table(3000)), case["runs"])
    with pytest.raises(storage.MissingData):
        storage.from_link(case["link"], table(2999))


def file_that_is_now_read_differently(name):
    numbers = [(i * 7919 % 10007 / 100, i * i % 1013 / 10) for i in range(3000)]
    if name == "months.csv":  # Jan-10 was text
        rows = [f"{('Jan', 'Jul')[i % 2]}-{10 + i // 300},{x},{y}" for i, (x, y) in enumerate(numbers)]
        return "\n".join(["month,x,y", *rows]).encode()
    title = ["Procedure: Nonlinear Least Squares Regression", *[""] * 20]  # the header below it was lost
    return "\n".join([*title, "Data:   y   x", *(f"  {y}  {x}" for y, x in numbers)]).encode()


@pytest.mark.parametrize("name", REREAD)
def test_a_link_opens_with_a_file_that_is_now_read_differently(name):
    def opened(raw, called):
        return on_todays_table(missing.value.scene, name, read_bytes(raw, called).table)

    raw = file_that_is_now_read_differently(name)
    with pytest.raises(storage.MissingData) as missing:
        storage.from_link(REREAD[name]["link"], read_bytes(raw, name).table)
    assert_gives(opened(raw, name), REREAD[name]["runs"])
    assert_gives(opened(raw, name.replace(".", " (1).")), REREAD[name]["runs"])
    assert opened(raw, "other.csv") is None
    assert opened(b"a\n1\n2\n3", name) is None


@pytest.mark.parametrize("name", RECORDED["lessons"])
def test_a_lesson_file(name):
    opened = lesson.from_file((FIXTURES / name).read_bytes())
    for taught in (opened, lesson.from_file(lesson.to_file(opened))):
        for beat, runs in enumerate(RECORDED["lessons"][name]):
            assert_gives(taught.scene_at(beat), runs)
