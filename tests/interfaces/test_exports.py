"""Scripts, step tables and figures, and what importing gdviz loads."""

import ast
import csv
import io
import itertools
import json
import re
import subprocess
import sys
from contextlib import redirect_stdout

import numpy as np
import pytest

import gdviz
from gdviz.engine.schedules import SCHEDULES
from gdviz.problems.gallery import GALLERY
from gdviz.problems.options import SCALINGS, regression_losses
from gdviz.symbolic.functions import FUNCTIONS

A, B, NOISE = np.random.RandomState(1).normal(size=(3, 7))
DATA = {"a": 3 + 2 * A, "b": B, "y": 1 + A - B + NOISE, "kind": list("nynnyyn")}
NAMES = ['"); import os; os.abort() #', "a'b\\", "line\nbreak", "{0} η \u202e", "=1+1", "@SUM(A1)", "-2+3"]
NAMES += ["a;=1+1", "a\r=1+1", "a\t=1+1"]


def reproduces(run):
    with redirect_stdout(io.StringIO()) as printed:
        exec(run.script(), {})
    assert len(run.weights) > 2
    np.testing.assert_allclose(
        json.loads(printed.getvalue()), run.summary()["weights"], rtol=1e-9, atol=1e-12
    )


@pytest.mark.parametrize(
    ("solver", "order", "size"),
    [*itertools.product(["gd", "sgd"], ["shuffle", "fixed", "random"], [None, 3, 7, 50])],
)
def test_the_script_draws_the_same_rows(solver, order, size):
    problem = gdviz.linear(DATA, ["a", "b"], "y", loss="sse")
    reproduces(gdviz.descend(problem, solver, order=order, batch_size=size, seed=5, steps=1100))


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_the_script_follows_the_schedule(schedule):
    reproduces(gdviz.descend(gdviz.linear(DATA, "a", "y"), "sgd", schedule=schedule, period=7, steps=30))


@pytest.mark.parametrize(
    ("loss", "scaling", "ridge"), [*itertools.product(regression_losses(), SCALINGS, [0, 0.3])]
)
def test_the_script_has_the_same_loss(loss, scaling, ridge):
    problem = gdviz.linear(
        DATA, "a", "y", loss=loss, scaling=scaling, ridge=ridge, degree=2, intercept=scaling != "none"
    )
    for size in (None, 2):
        reproduces(gdviz.descend(problem, start="random", batch_size=size, steps=20))


@pytest.mark.parametrize(("solver", "scaling"), [*itertools.product(["gd", "sgd"], SCALINGS)])
def test_the_script_of_logistic_regression(solver, scaling):
    reproduces(gdviz.descend(gdviz.logistic(DATA, ["a", "b"], "kind", scaling=scaling), solver, steps=40))


def test_the_script_stops_where_the_run_did():
    problem = gdviz.linear(DATA, "a", "y", scaling="standardize", validation=0.3)
    for options in ({"tolerance": 1e-2, "lr": 0.1}, {"patience": 3, "lr": 0.1}, {"lr": 1e30}):
        reproduces(gdviz.descend(problem, **options))


@pytest.mark.parametrize("name", GALLERY)
def test_the_script_of_a_landscape(name):
    entry = GALLERY[name]
    reproduces(gdviz.descend(gdviz.formula(entry.text), lr=entry.lr, start=entry.start, steps=20))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_script_knows_every_function_of_a_formula(name):
    call = f"{name}(w + lr/3, 2 - lr)" if FUNCTIONS[name].arity == 2 else f"{name}(w + lr/3)"
    reproduces(
        gdviz.descend(gdviz.formula(f"w / (2 + {call}) + pi*lr^2"), lr=0.01, start=[0.2, 0.5], steps=4)
    )


def test_the_script_runs_alone_and_column_names_stay_text(tmp_path):
    columns = dict(zip(NAMES, np.random.RandomState(0).rand(len(NAMES), 12), strict=True))
    run = gdviz.descend(gdviz.linear(columns, NAMES[:-1], NAMES[-1]), steps=10)
    (path := tmp_path / "descent.py").write_text(run.script(), encoding="ascii")
    printed = subprocess.run([sys.executable, path], capture_output=True, check=True).stdout
    assert json.loads(printed) == pytest.approx(run.weights[-1])
    literals = [node.value for node in ast.walk(ast.parse(run.script())) if isinstance(node, ast.Constant)]
    assert [value for value in literals if isinstance(value, str)] == NAMES[:-1]


def test_other_runs_get_no_script():
    with pytest.raises(gdviz.InputError, match="A script is made for"):
        gdviz.descend(gdviz.linear(DATA, "a", "y"), "adam").script()


@pytest.mark.parametrize("name", NAMES)
def test_the_step_table_is_exact_and_no_heading_is_a_spreadsheet_formula(name):
    problem = gdviz.linear({name: DATA["a"], "y": DATA["y"]}, name, "y", scaling="center")
    run = gdviz.descend(problem, steps=5)
    head, *rows = csv.reader(io.StringIO(run.csv()))
    assert all(heading[0].isalpha() for heading in head) and not set("".join(head)) & set(";\t\r\n")
    assert all(word in head[4] for word in re.split(r"[;\s]", name))
    table = np.array(rows, dtype=float)
    assert (table[:, :3] == np.c_[range(6), run.weights]).all() and (table[:, -1] == run.losses).all()
    assert table[-1, 3:5].tolist() == run.summary()["coefficients"]


def test_categories_stay_text_in_every_export():
    kinds = ["a", "</script><b>", "b;=1+1", '"); import os; os.abort() #']
    table = {"kind": kinds * 2, "y": np.random.RandomState(0).rand(8)}
    run = gdviz.descend(gdviz.linear(table, "kind", "y", scaling="center"), steps=5)
    reproduces(run)
    assert ";" not in run.csv() and kinds[1] not in run.html()


@pytest.mark.parametrize(
    ("problem", "lr", "scenery", "best"),
    [
        (lambda: gdviz.linear(DATA, "a", "y"), None, "surface", "closed form"),
        (lambda: gdviz.linear(DATA, "a", "y"), 1e100, "surface", "closed form"),
        (lambda: gdviz.linear(DATA, ["a", "b"], "y"), None, "surface", "closed form"),
        (lambda: gdviz.logistic(DATA, "a", "kind"), None, "surface", "optimum (numerical)"),
        (lambda: gdviz.formula("(w - 1)^2"), None, "scatter", "minimum"),
    ],
)
def test_the_figure_has_the_surface_the_path_and_the_optimum(problem, lr, scenery, best):
    run = gdviz.descend(problem(), lr=lr, steps=12)
    figure = run.figure()
    marks = {trace.name: trace for trace in figure.data}
    assert figure.data[0].type == scenery and best in marks
    assert len(marks["path"].x) == len(run.weights) and marks["path"].x[0] == marks["start"].x[0]
    assert ("leaves at step 1" in marks) == bool(lr)
    assert max(abs(x) for x in marks["path"].x if x is not None) < 10


@pytest.mark.slow
def test_a_run_loads_neither_streamlit_nor_sympy():
    code = (
        "import sys, gdviz; run = gdviz.descend(gdviz.linear({'x': [1, 2], 'y': [2, 5]}, 'x', 'y'));"
        "run.summary(); run.script(); import gdviz.cli; print({'streamlit', 'sympy'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
