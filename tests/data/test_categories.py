"""A text feature and a positive class give the same numbers in every interface."""

import io
import json
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import gdviz
from gdviz import storage
from gdviz.views.stage import Stage
from tests.page.visitor import Visitor

PENGUINS = files("gdviz.data") / "sets" / "penguins.csv"
X, STEPS, RATE = ["flipper_length_mm", "island"], 20, 0.5


def by_hand():
    frame = pd.read_csv(PENGUINS).dropna(subset=X)
    x = pd.get_dummies(frame[X], drop_first=True).to_numpy(float)
    x = np.column_stack([np.ones(len(x)), (x - x.mean(axis=0)) / x.std(axis=0)])
    y, w = (frame["species"] == "Chinstrap").to_numpy(), np.zeros(4)
    for _ in range(STEPS):
        w -= RATE * x.T @ (expit(x @ w) - y) / len(y)
    return w


def last_weights(scene):
    return Stage.of(scene).live.trace.weights[-1, 0]


def test_the_weights_are_differences_from_the_first_value():
    table = gdviz.read_table(PENGUINS)
    run = gdviz.descend(gdviz.linear(table, "species", "body_mass_g"), solver="closed_form")
    means = table.groupby("species")["body_mass_g"].mean()
    first, *others = means
    assert run.summary()["coefficients"] == pytest.approx([first, *np.subtract(others, first)])


def test_the_page_and_its_link():
    visitor = Visitor().upload("penguins.csv", PENGUINS.read_bytes())
    visitor.set("model.kind", "logistic").set("x", X[0]).set("y", "species").set("More features", X[1:])
    visitor.set("Positive class", "Chinstrap").set("Scaling of x", "standardize")
    visitor.send("change", run={"lr": RATE, "steps": STEPS, "start": [0] * 4})
    assert last_weights(visitor.scene) == pytest.approx(by_hand())
    assert last_weights(Visitor(visitor.query, thorough=True).scene) == pytest.approx(by_hand())


@pytest.mark.slow
def test_the_command_line_and_its_exports(tmp_path):
    flags = f"--logistic --x {X[0]} --x {X[1]} --y species --positive Chinstrap --scaling standardize"
    flags += f" --lr {RATE} --steps {STEPS} --json"
    outputs = [f"--{kind}={tmp_path / kind}" for kind in ("script", "scene", "html")]
    command = [sys.executable, "-m", "gdviz", "run", str(PENGUINS), *flags.split(), *outputs]
    summary = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert summary["weights"] == pytest.approx(by_hand())
    assert last_weights(storage.from_file((tmp_path / "scene").read_bytes())) == pytest.approx(by_hand())
    script = {}
    exec((tmp_path / "script").read_text(encoding="utf-8"), script)
    assert script["w"] == pytest.approx(by_hand())


def test_the_summary_reports_what_was_skipped():
    table = gdviz.read_table(io.StringIO("Trial 3\nx,y\n2,55\n3,61\n5,76\n6,77\nTotal,269\n"))
    notices = " ".join(gdviz.descend(gdviz.linear(table, "x", "y")).summary()["notices"])
    assert "Skipped line 1:" in notices and "Skipped line 7:" in notices
