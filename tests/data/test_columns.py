from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from gdviz import limits
from gdviz.data.codes import Code, suspect_codes
from gdviz.data.columns import default_columns, default_target, two_valued_columns, usable_columns
from gdviz.data.selection import find_column, select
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
        ({"x": [[1], [2], [3]], "y": [0, 1, 0]}, "x", "holds text"),
        ({"x": [1j, 2], "y": [0, 1]}, "x", "complex"),
        ([[1, 2]], "x", "DataFrame or a dict"),
        ({"x": ["a", "b", "c"], "y": [0, 1, 0]}, "x", "holds text"),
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
    ("column", "found"),
    [
        ([*A, -999], [(-999, 1)]),
        ([*A, 9999, 9999, -99], [(9999, 2), (-99, 1)]),
        ([*range(2, 1500, 7), -200, -200], [(-200, 2)]),
        ([*range(18, 80), -1, -1, -1], [(-1, 3)]),
        ([-200, -100, 0, 100, 200], []),
        ([-200, 0, 200, 400], []),
        ([199, 299, 499, 999, 999], []),
        ([-1, 0, 1] * 5, []),
        ([-1, 1] * 5, []),
        ([*range(60, 99), 99, 99, 99], []),
    ],
)
def test_suspect_codes(column, found):
    sample = select({"x": column, "y": range(len(column))}, "x", "y")
    assert suspect_codes(sample) == [Code("x", value, count) for value, count in found]
