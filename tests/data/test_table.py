import json

import numpy as np
import pandas as pd
import pytest

from gdviz.data.reader import read_bytes
from gdviz.data.selection import select
from gdviz.data.table import Table
from gdviz.errors import InputError

TEXT = b"day,x,passed\n2024-01-01 10:00:00.5,0.1,yes\n2024-01-02,,no\n,3,\n"
TABLE = read_bytes(TEXT, "a.csv").table


def test_a_stored_table_and_a_dataframe_come_back_equal():
    assert Table.from_stored(json.loads(json.dumps(TABLE.stored()))) == TABLE
    assert Table("a.csv", TABLE.to_frame()) == TABLE
    assert list(map(str, TABLE.to_frame().dtypes)) == ["datetime64[us]", "float64", "str"]


def test_the_digest_in_links_of_format_1():
    assert TABLE.format_1_digest() == "4c26158ff826bf36ed87ca937f7af9b2"


def test_the_key_tells_files_with_equal_contents_apart():
    titled = read_bytes(b"Title\n" + TEXT, "a.csv").table
    assert titled.digest == TABLE.digest and titled.key != TABLE.key


def test_rows_are_added_changed_and_dropped():
    edited = TABLE.with_row(None, {"day": "2024-02-03", "x": 7}).with_row(1, {"passed": "yes"}).without_row(0)
    assert edited.text() == [["2024-01-02", "", "yes"], ["", "3", ""], ["2024-02-03", "7", ""]]
    assert TABLE.text(slice(1, 2)) == [["2024-01-02", "", "no"]]
    for cells in ({"day": "soon"}, {"x": "many"}):
        with pytest.raises(InputError, match=r"soon|many"):
            TABLE.with_row(0, cells)


def test_extra_rows_are_counted_as_the_table_is():
    data = {"day": pd.to_datetime(["2024-01-02", "2024-01-03"]), "x": [1.234, 2], "passed": ["no", "yes"]}
    extra = {"DAY": ["5 Jan 2024"], "x": ["3.5"], "passed": np.array(["Yes"])}
    sample = select(data, ["day", "x"], "passed", two_valued=True, extra_rows=extra)
    assert (sample.x.tolist(), sample.y.tolist()) == ([[0, 1.234], [1, 2], [3, 3.5]], [0, 1, 1])
    assert (sample.positions >= sample.table_rows).tolist() == [False, False, True]
