"""Values pasted from code, a print-out or a textbook."""

import io
import random

import numpy as np
import pytest

import gdviz
from tests.page.visitor import Visitor

X, Y = [1, 2, 3, 4], [2.5, 4.1, 6.2, -7.9]
NAMED = [
    "x = [1, 2, 3, 4]\ny = [2.5, 4.1, 6.2, -7.9]\n",
    "x=[1,2,3,4,]\r\ny=(2.5,4.1,\r\n   6.2,-7.9)",
    "import numpy as np\nx = np.array([1, 2, 3, 4], dtype=float)\ny = np.array([2.5, 4.1, 6.2, -7.9])",
    "x = np.array([1, 2, 3, 4]).reshape(-1, 1)\n\ny = torch.tensor([[2.5], [4.1], [6.2], [-7.9]])  # marks",
    "x <- c(1, 2, 3, 4)\ny <- c(2.5, 4.1, 6.2, -7.9)",
    "x = [1 2 3 4];\ny = [2.5; 4.1; 6.2; -7.9];",
    "x = [1, 2, 3, 4]; y = [2.5, 4.1, 6.2, -7.9]",
    "x = [1, 2, 3, 4], y = [2.5, 4.1, 6.2, -7.9]",
    "{'x': [1, 2, 3, 4], 'y': [2.5, 4.1, 6.2, -7.9]}",
    '{"x": [1, 2, 3, 4], "y": [2.5, 4.1, 6.2, -7.9]}',
    "lr = 0.01\nx = [1, 2, 3, 4]\ny = [2.5, 4.1, 6.2, -7.9]\nw, b = 0, 0\ncosts = []\nplt.plot(x, y, 2)",
    "(x, y)\n(1, 2.5)\n(2, 4.1)\n(3, 6.2)\n(4, -7.9)",
]
UNNAMED = [
    "(1, 2.5)\n(2, 4.1)\n(3, 6.2)\n(4, -7.9)\n",
    "(1,2.5), (2,4.1), (3,6.2), (4,−7.9)",
    "(1; 2,5) (2; 4,1) (3; 6,2) (4; -7,9)",
    "points = [(1, 2.5), (2, 4.1), (3, 6.2), (4, -7.9)]",
    "{(1, 2.5), (2, 4.1), (3, 6.2), (4, -7.9)}",
    "D = {(1, 2.5), (2, 4.1), (3, 6.2), (4, -7.9)}",
    "A(1, 2.5), B(2, 4.1), C(3, 6.2) and D(4, -7.9).",
    "A = (1, 2.5)\nB = (2, 4.1)\nC = (3, 6.2)\nD = (4, -7.9)",
    str(np.transpose([X, Y])),
    repr(np.transpose([X, Y])),
]


def read(text):
    return gdviz.read_table(io.BytesIO(text.encode()))


@pytest.mark.parametrize("text", NAMED + UNNAMED)
def test_lists_and_points_give_the_table(text):
    names = ["x", "y"] if text in NAMED else ["column 1", "column 2"]
    assert read(text).to_dict("list") == dict(zip(names, [X, Y], strict=True))


@pytest.mark.parametrize("text", NAMED + UNNAMED)
def test_the_page_fits_them_pasted_or_dropped(text):
    for visitor in (Visitor().set("Paste cells", text), Visitor().upload("data.txt", text)):
        assert visitor.scene.problem().optimum.weights == pytest.approx(np.polyfit(X, Y, 1)[::-1])


@pytest.mark.parametrize("seed", range(10))
def test_a_matrix_and_its_targets_come_back_whole(seed):
    dice = random.Random(seed)
    values = np.random.default_rng(seed).normal(0, 10.0 ** dice.randint(-6, 6), (dice.randint(3, 40), 4))
    table = read(f"X = {values[:, :3].tolist()}\ny = {values[:, 3].tolist()}")
    assert list(table) == ["X1", "X2", "X3", "y"] and np.array_equal(table, values)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = [1, 2, 3]\ny = [1, 2]", "“x” has 3 and “y” has 2"),
        ("X = [[1, 2], [3]]\ny = [1, 2]", "rows of “X”"),
    ],
)
def test_lists_of_unequal_length_are_refused(text, cause):
    with pytest.raises(gdviz.InputError, match=cause):
        read(text)


def test_a_table_that_only_has_brackets_in_it_stays_a_table():
    assert read("(1,234.5)\t(5.5)\n(2,500.5)\t(6.5)\n").to_numpy().tolist() == [
        [-1234.5, -5.5],
        [-2500.5, -6.5],
    ]
    assert read("t(s),h(m)\n1,(2)\n2,(4)\n").to_dict("list") == {"t(s)": [1, 2], "h(m)": [-2, -4]}
    notes = "range = [0, 10]\nsize = [3, 4]\n"
    assert read(notes + "kind,y\na,1\nb,2\n")["y"].tolist() == [1, 2]
    assert read(notes + '"t","y"\n"0","1"\n"5","2"\n')["y"].tolist() == [1, 2]


def test_a_refused_paste_stays_in_its_box():
    visitor = Visitor().set("Paste cells", "x = [1, 2, 3]\ny = [1, 2]")
    assert "differ in length" in visitor.said and visitor.control("pasted")["value"].endswith("[1, 2]")
    assert not visitor.set("Paste cells", NAMED[0]).control("pasted")["value"]
