from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from gdviz import limits
from gdviz.data.codes import Code
from gdviz.data.columns import (
    class_columns,
    default_columns,
    default_target,
    feature_columns,
    two_valued_columns,
    usable_columns,
)
from gdviz.data.names import find_column, short_names
from gdviz.data.reader import read_bytes
from gdviz.data.selection import select
from gdviz.errors import InputError

A, B, C = [3.1, 1.2, 4.5, 9.7, 2.2], [6.0, 2.5, 9.1, 19.0, 4.3], [5.5, 7.1, 0.3, 6.2, 1.9]
COUNT = [1, 2, 3, 4, 5]
YES_NO = ["no", "yes", "no", "yes", "yes"]


def test_names_match_loosely_unless_that_is_ambiguous():
    frame = pd.DataFrame(columns=[" Area ", "ab", "AB", 7])
    assert [find_column(frame, name) for name in ("area", "AB", 7, "7")] == [" Area ", "AB", "7", "7"]
    with pytest.raises(InputError, match="“ab” and “AB”"):
        find_column(frame, "Ab")
    with pytest.raises(InputError, match="The columns are “Area”, “ab”"):
        find_column(frame, "price")


@pytest.mark.parametrize(
    "column",
    [
        [0, None, 1],
        (0, np.nan, 1),
        ["0", "oops", " 1.0"],
        [0, "n/a", "1"],
        [False, None, True],
        [Decimal(0), None, Decimal(1)],
        ["No", "", "yes"],
        np.ma.masked_array([0.0, 5.0, 1.0], [False, True, False]),
        pd.array([0, None, 1], dtype="Int64"),
        pd.array([False, None, True], dtype="boolean"),
        pd.Series([0, None, 1], index=[9, 8, 7], dtype="category"),
        pd.Series([0, pd.NA, 1], dtype=object),
        pd.Series(["0", None, "1"], dtype="string[pyarrow]"),
        pd.to_datetime(["2024-02-28", None, "2024-02-29"], utc=True),
        pd.to_datetime(["2024-02-28", None, "2024-02-29"]).date,
        pd.to_timedelta([0, None, 24], unit="h"),
        ["2024-02-28", None, "2024-02-29"],
    ],
)
def test_columns_of_every_type(column):
    sample = select({"x": column, 0: [5, 6, 7]}, "x", 0)
    assert (sample.x.tolist(), sample.y.tolist(), sample.positions.tolist()) == ([[0], [1]], [5, 7], [0, 2])
    assert [rows.tolist() for rows in sample.left_out.values()] == [[1]]


def test_each_row_left_out_has_one_reason():
    data = {"x": [1, None, 3, -200, 5], "y": [1, None, np.inf, 4, 5], "z": [None] * 5}
    sample = select(data, ["X"], "y", leave_out=[("x", -200), ("z", 1)])
    assert {reason: rows.tolist() for reason, rows in sample.left_out.items()} == {
        "no number in “x”": [1],
        "“y” is infinite": [2],
        "“x” is −200, a code for missing": [3],
    }


def test_conversions_are_noted():
    data = {"t": pd.to_datetime(["2024-01-03", "2024-01-01"]), "s": ["m", "f"], "y": [1, 2]}
    sample = select(data, ["t", "s"], "y")
    assert sample.x.tolist() == [[2, 1], [0, 0]]
    assert sample.notes == (
        "“t” is counted in days since 2024-01-01.",
        "In “s”, “f” counts as 0 and “m” as 1.",
    )


def test_a_sample_does_not_follow_later_edits():
    x, y = np.arange(3.0), np.arange(3.0)
    sample = select({"x": x, "y": y}, "x", "y")
    x[0] = y[0] = 9
    assert sample.x[0, 0] == sample.y[0] == 0


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (["Yes", "no", " yes"], ("no", "Yes")),
        (["10", "9", "10"], ("9", "10")),
        ([1, -1, 1], ("-1", "1")),
        ([True, False, True], ("False", "True")),
    ],
)
def test_the_later_of_two_values_is_one(y, classes):
    sample = select({"x": [1, 2, 3], "y": y}, "x", "y", two_valued=True)
    assert (sample.y.tolist(), sample.classes) == ([1, 0, 1], classes)


@pytest.mark.parametrize(
    ("data", "x", "message"),
    [
        ({"x": [1], "y": [1, 2]}, "x", "differ in length"),
        ({"x": 1, "y": 2}, "x", "flat list"),
        ({"x": [[1], [2], [3]], "y": [0, 1, 0]}, "x", "flat list"),
        ({"x": [1j, 2], "y": [0, 1]}, "x", "complex"),
        ([[1, 2]], "x", "DataFrame or a dict"),
        ({"x": list("abcdefghijklmnopqrstu"), "y": [0, 1, 0] * 7}, "x", "holds text"),
        ({"x": ["1,234", "2,500"], "y": [0, 1]}, "x", "two readings"),
        ({"x": [None, 1], "y": [1, None]}, "x", "No rows are left"),
        ({"x": [], "y": []}, "x", "empty"),
        ({"x": [1], "y": [1]}, [], "No x"),
        ({"x": [1], "y": [1]}, ["x", "Y"], "both x and y"),
        ({"x": [1, 2], "y": [1, 1]}, "x", "has 1 value"),
        ({"x": [1, 2, 3], "y": [1, 2, 3]}, "x", "has 3 values"),
        (dict.fromkeys("xy", np.zeros(limits.ROWS + 1)), "x", "Too many rows"),
    ],
)
def test_refusals(data, x, message):
    with pytest.raises(InputError, match=message):
        select(data, x, "y", two_valued=True)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"b": B, "a": A}, ("b", "a")),
        ({"y": B, "x": A}, ("x", "y")),
        ({"Y": B, "c": C, "a": A}, ("a", "Y")),
        ({"n": COUNT, "a": A}, ("n", "a")),
        ({"column 1": COUNT, "a": A, "b": B}, ("a", "b")),
        ({"a": A, "b": B, "PassengerId": [17, 4, 99, 120, 8]}, ("a", "b")),
        ({"id": COUNT, "day": COUNT, "a": A}, ("day", "a")),
        ({"id": COUNT, "a": A, "ok": YES_NO}, ("a", "ok")),
        ({"const": [1] * 5, "a": A, "b": B}, ("a", "b")),
        ({"price": B, "c": C, "a": A}, ("a", "price")),
        ({"c": C, "a": A, "b": B, "year": [2001, 2007, 2003, 2002, 2009]}, ("a", "b")),
    ],
)
def test_default_columns(data, expected):
    assert default_columns(pd.DataFrame(data)) == expected


def test_kinds_of_column():
    frame = pd.DataFrame(
        {"who": list("abcde"), "a": A, "ok": YES_NO, "none": np.nan, "won": [0, 1, 1, None, 0]}
    )
    assert usable_columns(frame) == ["a", "ok", "won"]
    assert two_valued_columns(frame) == ["ok", "won"]
    assert (default_target(frame), default_target(frame[["a"]])) == ("won", None)
    with pytest.raises(InputError, match="only “a”"):
        default_columns(frame[["who", "a"]])


@pytest.mark.parametrize(
    ("column", "plain", "doubtful"),
    [
        ([*A, -999], [-999], []),
        ([*A, -200], [-200], []),
        ([*A, 9999, 9999, -99], [-99, 9999], []),
        ([371, 373, -99.99, 380], [-99.99], []),
        ([0, 1, 0, -9999], [-9999], []),
        ([*range(2, 1500, 7), -200, -200], [-200], []),
        ([*range(0, 5000, 9), -999], [-999], []),
        ([1, 2, 3, 4, 5, 99, 99, 99], [99], []),
        ([*range(18, 80), 999], [999], []),
        ([*range(0, 5000, 9), -200], [], [-200]),
        ([19, 49, 99, 149, 999], [], [999]),
        ([1010, 1011, 1012, 999], [], [999]),
        ([50_000, 51_000, 52_000, 9999], [], [9999]),
        ([*range(18, 80), -1, -1, -1], [], [-1]),
        ([-200, -100, 0, 100, 200], [], []),
        ([-200, 0, 200, 400], [], []),
        ([199, 299, 499, 999, 999], [], []),
        ([-1, 0, 1] * 5, [], []),
        ([-1, 1] * 5, [], []),
        ([*range(60, 99), 99, 99, 99], [], []),
    ],
)
def test_plain_codes_are_left_out_and_doubtful_ones_are_reported(column, plain, doubtful):
    data = {"x": column, "y": range(len(column))}
    sample = select(data, "x", "y")
    assert sample.x[:, 0].tolist() == [value for value in column if value not in plain]
    assert [code.value for code in sample.codes_left_out] == plain
    assert [code.value for code in sample.codes_kept] == doubtful
    assert bool(sample.notices) == bool(plain or doubtful)
    kept = select(data, "x", "y", keep_codes=True)
    assert kept.x[:, 0].tolist() == column and len(kept.codes_kept) == len(plain + doubtful)
    assert not select(data, "x", "y", leave_out=[("x", value) for value in doubtful]).codes_kept


def test_a_code_is_counted_and_explained():
    sample = select({"x": range(7), "y": [*A, -999, -999]}, "x", "y")
    assert sample.codes_left_out == (Code("y", -999, 2, is_plain=True),)
    assert sample.notices[0] == "2 rows left out: “y” is −999, a code for missing."


COLOURS = {
    "c": ["red", "Blue", "green", "blue", None, "red"],
    "a": [1, 2, 3, 4, 5, 6],
    "y": [1, 0, 2, 0, 1, 1],
}


def test_categories_become_indicators_as_in_pandas():
    sample = select(COLOURS, ["c", "a"], "y")
    frame = pd.DataFrame(COLOURS).dropna()
    dummies = pd.get_dummies(frame["c"].str.lower(), drop_first=True).assign(a=frame["a"])
    assert sample.x.tolist() == dummies.to_numpy(float).tolist()
    assert sample.x_names == ("c = green", "c = red", "a")
    assert sample.encode([sample.variables[0].number("RED"), 7]).tolist() == [[0, 1, 7]]
    assert (feature_columns(COLOURS), usable_columns(COLOURS)) == (["c", "a", "y"], ["a", "y"])


def test_a_category_of_rows_that_are_left_out_gets_no_weight():
    assert select(COLOURS | {"y": [1, None, 2, None, 1, 1]}, "c", "y").x_names == ("c = red",)


@pytest.mark.parametrize(
    ("y", "positive", "classes"), [("c", "RED", ("not red", "red")), ("y", "1", ("not 1", "1"))]
)
def test_one_class_against_the_rest(y, positive, classes):
    sample = select(COLOURS, "a", y, two_valued=True, positive=positive)
    assert (sample.y[:4].tolist(), sample.classes) == ([1, 0, 0, 0], classes)
    assert class_columns(COLOURS) == {"c": ["Blue", "green", "red"], "y": ["0", "1", "2"]}
    with pytest.raises(InputError, match="“7”"):
        select(COLOURS, "a", y, two_valued=True, positive=7)


def test_either_of_two_classes_can_be_positive():
    sample = select({"a": A, "ok": YES_NO}, "a", "ok", two_valued=True, positive="no")
    assert (sample.y.tolist(), sample.classes) == ([1, 0, 1, 0, 0], ("yes", "no"))


def test_a_stray_word_is_named_as_the_cause():
    table = read_bytes(b"hours,passed\n1,no\n2,no\n3,maybe\n4,yes\n5,yes\n", "a.csv").table
    for call in (table.default_columns, lambda: select(table, "hours", "passed", two_valued=True)):
        with pytest.raises(InputError, match=r"“maybe” \(only in line 4\)") as error:
            call()
        assert "separator" not in str(error.value)


@pytest.mark.parametrize(
    ("column", "typed", "number", "wrong"),
    [
        (["2024-03-01", "2024-03-05"], "11 March 2024", 10, "soon"),
        (["2024-03-01", "2024-03-05"], "2024-02-29 12:00", -0.5, "1:30"),
        (["2024-03-01", "2024-03-05"], "3", 3, "01/02/2024"),
        (["no", "yes"], "YES", 1, "maybe"),
        (["no", "yes"], 0, 0, 2),
        ([True, False], "true", 1, "yes"),
        (["1:00:00", "2:30:00"], "1h 45min", 1.75, "2024-03-01"),
        ([1.5, 2.5], "3,5", 3.5, "yes"),
    ],
)
def test_a_typed_cell_is_counted_as_its_column_is(column, typed, number, wrong):
    variable = select({"x": column, "y": [0, 1]}, "x", "y").variables[0]
    assert variable.number(typed) == variable.number(variable.text(number)) == number
    with pytest.raises(InputError, match=str(wrong)):
        variable.number(wrong)


def test_long_names_stay_distinct():
    start, end = "How satisfied are you with the ", " on a scale from one to ten, all in all?"
    names = [start + middle + end for middle in ("food", "service", "service at night")] + [start, "x"]
    short = short_names(names, 24)
    assert len(set(short.values())) == 5 and max(map(len, short.values())) <= 24
    assert "food" in short[names[0]] and short["x"] == "x"
