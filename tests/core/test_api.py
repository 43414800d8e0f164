"""Arguments of every kind either work or are refused with a clear message."""

import contextlib
import json
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import gdviz
from gdviz.engine.settings import Settings
from tests.core.problems import X, Y, five, line

DATA = {"x": X, "y": Y}
ODD = [
    *(None, True, np.True_, 0, -1, 1.5, 10**400, np.nan, np.inf, 1e-320, 1j, Fraction(1, 4)),
    *(
        "",
        "two",
        b"2",
        "nan",
        [],
        [[1, 2]],
        [1, None],
        [np.nan, 1],
        [1e200, 1],
        {1, 2},
        {"a": 1},
        object(),
        int,
    ),
    *(np.float32(0.5), np.int64(2), np.array(2), np.array([1, 2]), np.ones((2, 2)), pd.Series([1, 2]), pd.NA),
]
RUN_ARGUMENTS = "solver lr start steps seed beta batch_size order schedule period tolerance patience"
RUN_ARGUMENTS += " knobs clip rate_changes"
PROBLEM_ARGUMENTS = "data x y loss scaling intercept degree ridge validation split_seed leave_out lasso delta"


def accepted(call):
    """How many odd values work. Any failure but an InputError fails the test."""
    count = 0
    for value in ODD:
        with contextlib.suppress(gdviz.InputError):
            json.dumps(call(value), allow_nan=False)
            count += 1
    return count


@pytest.mark.parametrize("name", RUN_ARGUMENTS.split())
def test_odd_arguments_of_a_run(name):
    assert accepted(lambda value: five(**{"solver": "momentum", "steps": 5, name: value}).summary()) < 10


@pytest.mark.parametrize("name", PROBLEM_ARGUMENTS.split())
def test_odd_arguments_of_a_problem(name):
    def call(value):
        problem = gdviz.linear(**{"data": DATA, "x": "x", "y": "y", name: value})
        return gdviz.descend(problem, steps=5).summary()

    assert accepted(call) < 10


def test_odd_rates_formulas_and_problems():
    assert accepted(lambda value: gdviz.sweep(line(), lrs=value, steps=5).verdicts) == 3
    assert accepted(lambda value: gdviz.sweep(line(), lrs=[0.1, value], steps=5).verdicts) < 10
    assert accepted(lambda value: gdviz.descend(value).summary()) == 0
    assert accepted(lambda value: gdviz.formula(value).size) < 3
    assert accepted(lambda value: gdviz.curve(DATA, "x", "y", model=value).size) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lr": -0.1}, "above 0"),
        ({"lr": True}, "should be a number"),
        ({"seed": 10**5000}, "so large"),
        ({"lr": np.nan}, "finite"),
        ({"steps": 10**9}, "100000"),
        ({"steps": 2.5}, "steps cannot be 2.5"),
        ({"start": [0, 0, 0]}, "3 numbers, but this problem has 2 weights"),
        ({"solver": "adan"}, "Did you mean adam"),
        ({"beta": 0.9}, "gd has no beta"),
        ({"solver": "adam", "beta": 1}, "at most 0.9999"),
        ({"gamma": 0.9}, "no setting called gamma"),
        ({"patience": 5}, "validation"),
    ],
)
def test_a_refusal_says_what_is_wrong(options, message):
    with pytest.raises(gdviz.InputError, match=message):
        five(**options)


def test_too_much_work_is_refused():
    with pytest.raises(gdviz.InputError, match="fewer"):
        gdviz.sweep(line(), lrs=np.linspace(0.1, 1, 5000), steps=100_000)


def test_numpy_numbers_work_like_plain_ones():
    plain = {"lr": 0.125, "steps": 9, "seed": 4, "batch_size": 2, "beta": 0.5, "start": [1, 3]}
    typed = {name: np.array(value)[()] for name, value in plain.items()} | {"lr": np.float32(0.125)}
    assert five("momentum", **typed).summary() == five("momentum", **plain).summary()
    assert line(degree=np.int8(2), ridge=np.float32(1), validation=np.float32(0.2)).rows == 4


def test_changed_settings_keep_their_other_hyperparameters_but_not_another_solvers():
    adam = Settings.of(solver="adam", beta2=0.5)
    assert adam.replace(beta=0.7).hyperparameters == {"beta": 0.7, "beta2": 0.5, "eps": 1e-8}
    assert adam.replace(solver="momentum").hyperparameters == {"beta": 0.9}


def test_importing_is_light():
    code = "import sys, gdviz; print(*{'streamlit', 'sympy', 'scipy', 'plotly'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
