"""The tabs Fit, Data and Theory, and the formulas above the views."""

import json
import re

import numpy as np
import pytest

from gdviz.data.examples import EXAMPLES, Recipe
from gdviz.data.reader import read_bytes
from gdviz.losses import LOSSES
from gdviz.scene import Scene
from gdviz.solvers import SOLVERS
from gdviz.text import NOTATIONS
from gdviz.views import typeset
from gdviz.views.panels import TABS, readout
from gdviz.views.stage import Stage
from tests.lessons.board import lines, of_type, stage_of, tab, value
from tests.lessons.reading import read


def evaluated(equation, x):
    """The right side of a printed equation in x, worked out as a student's calculator would."""
    source = equation.replace("−", "-").replace("·", "*")
    source = re.sub(
        "[⁰¹²³⁴⁵⁶⁷⁸⁹]+",
        lambda power: "**" + "".join(str("⁰¹²³⁴⁵⁶⁷⁸⁹".index(digit)) for digit in power[0]),
        source,
    )
    right, _, u = source.partition(" = ")[2].partition(", where u = ")
    return eval(right, {"x": x, "u": u and eval(u, {"x": x})})


@pytest.mark.parametrize(
    ("degree", "scaling"), [(1, "none"), (2, "none"), (4, "none"), (4, "standardize"), (5, "center")]
)
def test_a_printed_polynomial_in_years_gives_the_fitted_values(degree, scaling):
    years, flow = EXAMPLES["nile"].load(Recipe()).columns.values()
    columns = {"x": years.tolist(), "y": flow.tolist()}
    stage = stage_of(columns, {"degree": degree, "scaling": scaling}, solver="closed_form")
    fitted = np.polynomial.Polynomial.fit(years, flow, degree)(years)
    for equation in lines(of_type(tab(stage, "fit"), "equation")):
        assert evaluated(equation, years) == pytest.approx(fitted, abs=0.05)


def test_a_plain_line_is_printed_plainly():
    assert lines(tab(stage_of(solver="closed_form"), "fit"))[1] == "Closed form: y = 1 + 2 · x"


@pytest.mark.parametrize("unit", [1, 7, 300, 1234, 1e5])
def test_the_best_rate_as_printed_is_under_the_limit(unit):
    x = unit * np.array([1, 1.5, 1.75, 2, 2.5])
    (row,) = of_type(tab(stage_of({"x": x.tolist(), "y": [1, 2, 5, 4, 7]}, steps=1), "theory"), "values")
    design = np.c_[np.ones(5), x]
    limit = 2 / np.linalg.eigvalsh(design.T @ design / 5)[-1]
    assert 0.98 * limit < value(dict(row["values"])["Best η"]) < limit


def test_the_data_tab_shows_the_last_rows_and_what_was_skipped():
    rows = "".join(f"r{i},{i},{'' if i == 4 else i * i}\n" for i in range(1, 31))
    table = read_bytes(f"name,x,y\n{rows}Total,465,9439\n".encode(), "mine.csv").table
    blocks = tab(Stage.of(Scene.of(data={"table": table})), "data")
    (preview,) = of_type(blocks, "table")
    assert [row[0] for row in preview["rows"]] == [*"234567", "…", "29", "30", "31"]
    assert preview["rows"][-1] == ["31", "r30", "30", "900"]
    assert re.search(r"1 row left out.*line 5\..*(total|32)", " ".join(lines(blocks)), re.IGNORECASE)


@pytest.mark.parametrize("declared", [*SOLVERS.values(), *LOSSES.values()], ids=lambda each: each.name)
def test_every_rule_and_loss_is_typeset(declared):
    markup = typeset.mathml(declared.latex or "x", NOTATIONS["theta"])
    assert markup.startswith("<math") and "\\" not in markup


@pytest.mark.parametrize(
    ("model", "formulas", "variables"),
    [
        ({}, ["ŷ = w₀ + w₁x", "E = RSS/2n"], None),
        ({"kind": "formula", "text": "x1^2 + rate^2/3"}, ["E = rate²/3 + x₁²"], "Variables: rate, x₁"),
        ({"kind": "curve", "text": "a*x^2"}, ["ŷ = ax²", "E = RSS/2n"], "Weights: a"),
    ],
)
def test_the_formulas_in_use_and_the_variables_found_are_shown(model, formulas, variables):
    shown = readout.formulas(stage_of(model=model))
    assert [read(line["words"]) for line in shown["formulas"]] == [*formulas, "w ← w − η∇E"]
    assert shown["variables"] == variables


def test_a_prediction_takes_one_value_for_a_category_and_names_it():
    columns = {"x": [0, 1, 0, 1, 0, 1], "kind": list("aabbcc"), "y": [0, 1, 10, 11, 20, 21]}
    stage = stage_of(columns, {"x": ["x", "kind"]}, {"new_x": "3; c"}, solver="closed_form")
    assert of_type(tab(stage, "fit"), "table")[0]["rows"] == [["3, c", "23", "23"]]


@pytest.mark.parametrize("typed", ["1; 2.5", "1 2.5", "1, 2.5"])
def test_numbers_to_predict_at_may_be_parted_in_any_usual_way(typed):
    stage = stage_of(view={"new_x": typed}, solver="closed_form")
    assert of_type(tab(stage, "fit"), "table")[0]["rows"] == [["1", "3", "3"], ["2.5", "6", "6"]]


@pytest.mark.parametrize("steps", [0, 30])
@pytest.mark.parametrize(
    ("model", "run"),
    [
        ({"loss": "mae"}, {"schedule": "warmup_cosine"}),
        ({"loss": "huber", "scaling": "minmax"}, {"rate_changes": [(5, 0.01)], "clip": 1}),
        ({"lasso": 1e-7}, {"solver": "proximal"}),
        ({"loss": "half_sse", "ridge": 1, "degree": 3}, {"solver": "bfgs"}),
        ({"kind": "curve", "text": "a*exp(b*x)"}, {"solver": "levenberg_marquardt"}),
    ],
)
def test_every_tab_of_text_is_written_and_typeset_for_any_setting(model, run, steps):
    stage = stage_of(model=model, steps=steps, **run)
    for name in ("theory", "step", "solve", "fit", "data"):
        if TABS[name].suits(stage):
            sent = json.dumps(
                [TABS[name].build(stage), readout.formulas(stage)], allow_nan=False, ensure_ascii=False
            )
            assert "<code>" not in sent and "<mi>\\" not in sent
