"""Numbers are read as people type them, or refused with the text left to mend."""

import pytest

from gdviz import InputError
from gdviz.session.editing import typed
from tests.page.files import WIDE
from tests.page.visitor import Visitor


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("0,5", [0.5]),
        ("0,5", [0, 5]),
        ("−4; 2", [-4, 2]),
        ("0,5; −1,25", [0.5, -1.25]),
        ("0,5 1,5", [0.5, 1.5]),
        ("0,5, 1,5", [0.5, 1.5]),
        ("(1.5,-2)", [1.5, -2]),
        ("[1 , 2]", [1, 2]),
        ("1,2,3", [1, 2, 3]),
        ("8/17\t3e-7", [8 / 17, 3e-7]),
        ("0,125", [0.125]),
    ],
)
def test_a_start_is_read_by_the_count_of_weights(text, meant):
    assert typed.start(text, len(meant)) == meant


@pytest.mark.parametrize(
    ("text", "weights", "cause"),
    [
        ("0,5 1,5", 4, "needs 4 numbers"),
        ("0,5; 1,5", 4, "needs 4 numbers"),
        ("1", 2, "needs 2 numbers"),
        ("one two", 2, "'one two'"),
        ("inf 0", 2, "'inf 0'"),
        ("1,500", 1, "1.500 or 1500"),
    ],
)
def test_a_start_with_no_sure_reading_is_refused(text, weights, cause):
    with pytest.raises(InputError, match=cause):
        typed.start(text, weights)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("−4; 2", [[-4, 2]]),
        ("0,5; 2", [[0.5, 2]]),
        ("-2,2; -1,3", [[-2, 2], [-1, 3]]),
        ("-0,5 0,5; -1, 3", [[-0.5, 0.5], [-1, 3]]),
        ("0 1 2 3", [[0, 1], [2, 3]]),
    ],
)
def test_a_window(text, meant):
    assert typed.window(text, len(meant)) == meant


def test_every_field_takes_a_decimal_comma_and_a_typographic_minus():
    visitor = Visitor().set("Data", "line").set("Slope", "−0,5").set("Solver", "momentum").set("β", "0,5")
    visitor.set("Start", "−4; 0,5").set("Ridge", "0,5").set("Or your own", "0,5; −1\n\n2,3\n")
    scene = visitor.send("change", run={"lr": "0,05"}).scene
    assert (scene.data.recipe.slope, scene.run.hyperparameters, scene.run.lr) == (-0.5, {"beta": 0.5}, 0.05)
    assert (scene.run.start, scene.model.ridge) == ((-4, 0.5), 0.5)
    assert scene.model.validation_rows == ((0.5, -1), (2, 3))


def test_an_emptied_field_takes_its_default():
    visitor = Visitor().set("Solver", "momentum").set("β", "0.5").set("Ridge", "2")
    scene = visitor.set("β", "").set("Ridge", " ").set("Start", "").scene
    assert (scene.run.hyperparameters, scene.model.ridge, scene.run.start) == ({"beta": 0.9}, 0, (0, 0))


def test_refused_text_stays_until_it_is_mended():
    visitor = Visitor().set("Data", "loss well")
    before = visitor.scene
    assert "needs 4 numbers" in visitor.set("Window", "−4; 2").said
    assert (visitor.scene, visitor.control("Window")["value"]) == (before, "−4; 2")
    assert visitor.set("Window", "−4; 2; 0; 1").scene.view.window == ((-4, 2), (0, 1)) and not visitor.said


def predictions(visitor, text):
    visitor.send("change", view={"panel": "fit", "new_x": text})
    (table,) = [block for block in visitor.part("panel") if block.get("head", [""])[0] == "At"]
    return [(row[0], row[-1]) for row in table["rows"]]


def test_new_x():
    visitor = Visitor()  # the best line is y = 1 + 2x
    assert predictions(visitor, "0,5") == [("0.5", "2")]
    assert predictions(visitor, "−4; 2") == [("-4", "−7"), ("2", "5")]
    assert "1.500 or 1500" in visitor.send("change", view={"new_x": "1,500"}).said
    assert predictions(visitor, "1500") == [("1500", "3,001")] and not visitor.said
    visitor.upload("wide.csv", WIDE).set("x", "a").set("y", "c").set("More features", ["b"])
    assert [at for at, _ in predictions(visitor, "0,5")] == ["0, 5"]


def test_validation_rows_take_the_words_and_dates_of_their_columns():
    table = "day,passed\n" + "".join(f"2024-03-{day + 10},{'yes' if day % 3 else 'no'}\n" for day in range(9))
    visitor = Visitor().upload("t.csv", table).set("x", "day").set("Model", "logistic")
    held = visitor.set("Or your own", "2024-03-12, Yes\n20 March 2024; no").scene.problem().fit.held_out
    assert (held.x[:, 0].tolist(), held.y.tolist()) == ([2, 10], [1, 0])
    assert visitor.control("Or your own")["value"] == "2024-03-12; yes\n2024-03-20; no"
    assert "maybe" in visitor.set("Or your own", "2024-03-12; maybe").said
    assert visitor.send("change", view={"new_x": "20 March 2024"}).scene.view.new_x == "2024-03-20"


@pytest.mark.slow
def test_a_formula_shows_its_variables_and_asks_between_two_readings():
    visitor = Visitor().set("Data", "own formula")
    assert "Variables: x, y" in visitor.notes
    before = visitor.scene
    assert visitor.set("model.text", "x^2 + (ay - 1)^2 + y^2").scene == before
    assert len(visitor.offers) == 2 and "ay" in visitor.control("model.text")["value"]
    assert "Variables: a, x, y" in visitor.accept("a·y").notes and "product" not in visitor.said


@pytest.mark.parametrize(
    ("label", "typed", "objection"),
    [
        ("β₂", "2", "at most 0.999999"),
        ("Rows per step", "2.5", "a whole number"),
        ("Ridge λ", "-1", "at least 0"),
    ],
)
def test_a_refusal_calls_the_field_by_its_label(label, typed, objection):
    said = Visitor().set("Solver", "adam").set(label, typed).said
    assert said.startswith(f"“{label}” cannot be ") and said.endswith(f"it should be {objection}.")
