import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gdviz.lessons.facts import FACTS, PLACEHOLDER, fill
from gdviz.scene import Scene
from gdviz.views import typeset
from gdviz.views.stage import Stage
from tests.lessons.reading import read

RUN = {"start": [-4, 2], "lr": 0.25, "steps": 120}
PIN = {"model": {"loss": "sse"}, "run": RUN}
FIVE = Stage.of(Scene.of(run=RUN, pins=[PIN], view={"step": 1, "new_x": "2.5"}))
OTHERS = [
    {"run": RUN | {"lr": 1e300}},
    {"run": {"steps": 0}, "view": {"new_x": "two; 1/0"}},
    {"run": {"solver": "closed_form"}, "model": {"degree": 7}, "view": {"new_x": "1e300"}},
    {"run": {"solver": "adam", "patience": 1}, "model": {"validation_rows": [[1, 1e30]]}},
    {"model": {"kind": "formula", "text": "x - y^2"}},
    {"model": {"kind": "formula", "text": "sqrt(w)"}, "run": {"start": [1], "lr": 5}},
    {"model": {"kind": "curve", "text": "a*exp(b*x)"}, "view": {"new_x": "1 2"}},
    {"model": {"kind": "logistic"}, "data": {"table": {"columns": {"x": [0, 1], "y": [0, 1]}}}},
]


@pytest.mark.parametrize(
    ("typed", "filled"),
    [
        ("{w}, {w0}, {w12}, {lr}, {E}", "w, w₀, w₁₂, η, E"),
        ("{rate} {start} {step} {steps} {needed}", "0.25 (−4, 2) 1 120 106"),
        ("{limit} {best_rate} {curvatures} {condition}", "0.5 0.4706 (4, 0.25) 16"),
        ("{weights} {weights@0} {weights[1]} {weights[1]@1:2}", "(−2.75, 3.875) (−4, 2) 3.875 3.9"),
        ("{gradient@0} {steepness@0} {loss@0} {rss@0}", "(−5, −7.5) 9.014 12.85 128.5"),
        ("{optimum} {best_loss} {best_rss}", "(1, 2) 0.35 3.5"),
        ("{new_x} {prediction@0}", "2.5 1"),
        ("{pin1.limit} {pin1.loss@0} {pin1.weights@1}", "0.05 128.5 (8.5, 20.75)"),
    ],
)
def test_numbers_come_from_the_run(typed, filled):
    assert fill(typed, FIVE) == filled


@pytest.mark.parametrize(
    "typed",
    [
        *(
            "{beta}",
            "{validation}",
            "{pin2.rate}",
            "{pin1.needed}",
            "{weights[2]}",
            "{loss@121}",
            "{step@121}",
        ),
        *("{unknown}", "{}", "{0}", "{{rate}}", "{ rate }", "{rate", "{rate2}", "{pin1.w}", "{wNone}"),
        *(r"\hat{w}", r"\frac{w}{E}", "x_{w}", "e^{loss}"),
        *("{__class__}", "{rate.real}", "{rate.__class__}", "{stage}", "{problem.sample}", "{rate!r}"),
        *(
            "{rate:>999999999}",
            "{write}",
            "{weight}",
            "{__dict__}",
            "{1+1}",
            "{print(1)}",
            "%(rate)s",
            "$rate",
        ),
    ],
)
def test_anything_else_stays_as_typed(typed):
    assert fill(typed, FIVE) == typed


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (r"${w1} = {weights}$, at {rate}", "w₁ = (−2.75, 3.875), at 0.25"),
        (r"$\frac{2}{{curvatures[0]}} = {limit}$", "2/4 = 0.5"),
        (r"$\frac{loss}{step} + E_{rate}$", "loss/step + E_rate"),
    ],
)
def test_placeholders_work_inside_formulas(typed, shown):
    assert read(typeset.words(fill(typed, FIVE), FIVE.notation)) == shown


@pytest.mark.parametrize(("rate", "shown"), [(0.4999999, "0.4999999"), (8 / 17, "0.4706"), (3e-7, "3e-7")])
def test_a_typed_rate_keeps_its_digits(rate, shown):
    assert fill("{rate}", Stage.of(Scene.of(run={"lr": rate}))) == shown


def test_under_patience_the_facts_are_those_of_the_kept_step():
    stage = Stage.of(Scene.of(run=RUN | {"patience": 5}, model={"validation_rows": [[0.5, 1.5], [2.5, 6.5]]}))
    kept = int(stage.live.trace.validation[:, 0].argmin())
    assert fill("{step} {steps}", stage) == f"{kept} {kept + 5}"
    assert fill("{weights} {validation}", stage) == fill(f"{{weights@{kept}}} {{best_validation}}", stage)


@pytest.mark.parametrize("sections", OTHERS)
def test_on_any_scene_a_fact_is_a_number_or_stays(sections):
    stage = Stage.of(Scene.of(**sections))
    for typed in (f"{{{name}{rest}}}" for name in FACTS for rest in ("", "[1]", "@0", "@7", ":1", ":9")):
        filled = fill(typed, stage)
        assert filled == typed or set(filled) <= set("0123456789.,e-−() …"), typed


PIECES = [
    *FACTS,
    *dir(FIVE),
    "w",
    "lr",
    "E",
    "pin1.",
    "pin9.",
    "[0]",
    "[99]",
    "@3",
    "@999999",
    ":2",
    *".{}![]()_\\ 1٣",
]


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=5).map("".join))
def test_a_placeholder_reaches_only_the_listed_facts(inside):
    typed = f"{{{inside}}}"
    filled = fill(typed, FIVE)
    if not any(match["name"] in (*FACTS, "w", "lr", "E") for match in PLACEHOLDER.finditer(typed)):
        assert filled == typed
    assert set(filled) <= set(typed) | set("0123456789₀₁₂₃₄₅₆₇₈₉.,e-−() …η")
