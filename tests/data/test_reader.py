"""Text files as people save them."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gdviz import limits
from gdviz.data.columns import default_columns
from gdviz.data.options import Ambiguous, ReadOptions
from gdviz.data.reader import read_bytes, read_table
from gdviz.data.selection import select
from gdviz.errors import InputError

X, Y = [1, 2, 3, 4], [2.5, -4.25, 6, 1200.5]
ROWS = "1,2.5\n2,-4.25\n3,6\n4,1200.5\n"
SPACED = ROWS.replace(",", " ")


def read(text, **options):
    return read_bytes(text.encode(), "table.csv", ReadOptions(**options))


def columns(text, **options):
    frame = read(text, **options).table.to_frame()
    return {name: [None if pd.isna(cell) else cell for cell in frame[name]] for name in frame}


WITH_HEADER = {
    "plain": "x,y\n" + ROWS,
    "no final line feed": "x,y\n" + ROWS.strip(),
    "Windows": ("x,y\n" + ROWS).replace("\n", "\r\n"),
    "old Mac": ("x,y\n" + ROWS).replace("\n", "\r"),
    "doubled returns": ("x,y\n" + ROWS).replace("\n", "\r\r\n"),
    "pasted": ("x,y\n" + ROWS).replace(",", "\t"),
    "bars": ("x,y\n" + ROWS).replace(",", " | "),
    "Markdown": "| x | y |\n|---|---|\n| 1 | 2.5 |\n| 2 | -4.25 |\n| 3 | 6 |\n| 4 | 1200.5 |\n",
    "aligned": "  x      y \n  1    2.5\n  2  -4.25 \n  3\t6\n  4 1200.5\n",
    "aligned with tabs": "x\t\ty\n1\t\t2.5\n2\t-4.25\n3\t\t6\n4\t1200.5\n",
    "each line in quotes": "".join(f'"{line}"\r\n' for line in ("x,y\n" + ROWS).split()),
    "German": "x;y\n1;2,5\n2;-4,25\n3;6\n4;1.200,5\n",
    "French": "x;y\n1;2,5\n2;−4,25\n3;6\n4;1\u202f200,5\n",
    "Swiss": "x;y\n1;2.5\n2;-4.25\n3;6\n4;1'200.5\n",
    "quoted decimal commas": 'x,y\n1,"2,5"\n2,"-4,25"\n3,6\n4,"1200,5"\n',
    "spaces and decimal commas": "x y\n1 2,5\n2 -4,25\n3 6\n4 1200,5\n",
    "accounts": 'x,y\n1, $2.50 \n2,($4.25)\n3,$6.00\n4, "$1,200.50"\n',
    "euros": "x;y\n1;2,50 €\n2;-4,25 €\n3;6,00 €\n4;1.200,50 €\n",
    "units in the cells": "x,y\n1 year,2.5 cm\n2 years,-4.25cm\n3 years,6 cm\n4 years,1200.5 cm\n",
    "comment after a row": "x,y\n" + ROWS.replace("6", "6 # redone"),
    "Octave": "% x y\n" + SPACED,
    "Fortran": "x y\n1. 0.25D+01\n2. -0.425D+01\n3. 0.6D+01\n4. 0.12005D+04\n",
    "declared separator": "sep=;\nx;y\n" + ROWS.replace(",", ";"),
    "title": "Lab 3, spring term, 2024\n\nx,y\n" + ROWS,
    "padded title": "Lab 3,\n,\nx,y\n" + ROWS,
    "title with spaces": "Results of lab 3\nx y\n" + SPACED,
    "year as title": "2024\nx,y\n" + ROWS,
    "settings": "Operator,Ann\nSamples,4\nDate,2024-01-05\n\nx,y\n" + ROWS,
    "long preamble": "".join(f"channel {n}: on\n" for n in range(60)) + "x,y\n" + ROWS,
    "comments": "# made on 3 May\n# by a script\nx,y\n1,2.5\n# 9,9\n2,-4.25\n#8,8\n3,6\n4,1200.5\n",
    "savetxt": "# x y\n" + SPACED,
    "savetxt with commas": "# a run\n# x,y\n" + ROWS,
    "savetxt with another separator above": "# x, y\n" + SPACED,
    "units": "x,y\ns,m/s\n" + ROWS,
    "units in brackets": "x,y\n[apples],(pears)\n" + ROWS,
    "empty rows and columns": ",,,\n,x,,y,\n,1,,2.5,\n\n,2,,-4.25,\n,,,\n,3,,6,\n,4,,1200.5,\n",
    "separator after each row": "x,y\n" + ROWS.replace("\n", ",\n"),
    "header again": "x,y\n1,2.5\n2,-4.25\nx,y\n3,6\n4,1200.5\n",
    "section titles": "x,y\n1,2.5\n2,-4.25\n\nAfter lunch\n3,6\n4,1200.5\n",
    "total": "x,y\n" + ROWS + "Total,1204.75\nMean,301.19\n",
    "bare total": "x,y\n" + ROWS + "\n10,1204.75\n",
    "footer": "x,y\n" + ROWS + "\nSource: a survey, 2024, page 3\n",
    "footer with spaces": "x y\n" + SPACED + "Measured on 3 May 2024\n",
}


@pytest.mark.parametrize("text", WITH_HEADER.values(), ids=WITH_HEADER)
def test_one_table_saved_in_many_ways(text):
    assert columns(text) == {"x": X, "y": Y}
    assert columns(text, **read(text).options.model_dump()) == {"x": X, "y": Y}


@pytest.mark.parametrize(
    "text",
    [ROWS, SPACED, "My readings\n" + ROWS, "# three words here\n" + SPACED, "1;2,5\n2;-4,25\n3;6\n4;1200,5"],
)
def test_no_header(text):
    assert columns(text) == {"column 1": X, "column 2": Y}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"x" "y"\n"1" 5 6\n"2" 7 NA\n', {"row": [1, 2], "x": [5, 7], "y": [6, None]}),
        (
            '"x","y"\n"Mazda RX4",5,6\n"Fiat 128",7,8\n',
            {"row": ["Mazda RX4", "Fiat 128"], "x": [5, 7], "y": [6, 8]},
        ),
        ('"x","y"\n"1",5,6\n"2",7,8\n', {"row": [1, 2], "x": [5, 7], "y": [6, 8]}),
        (",x\n0,5\n1,7\n", {"column 1": [0, 1], "x": [5, 7]}),
        (",0,1\n0,5,6\n1,7,8\n", {"column 1": [0, 1], "0": [5, 7], "1": [6, 8]}),
        ("land,2019,2020\nA,5,6\nB,7,8\n", {"land": ["A", "B"], "2019": [5, 7], "2020": [6, 8]}),
        ("Title,,\nland,2019,2020\nA,5,6\nB,7,8\n", {"land": ["A", "B"], "2019": [5, 7], "2020": [6, 8]}),
        ("x,2019,2020\n1,5,6\n2,7,8\n", {"x": [1, 2], "2019": [5, 7], "2020": [6, 8]}),
        ("2019,2000\n2020,7\n", {"column 1": [2019, 2020], "column 2": [2000, 7]}),
        ("0,1\n1,3\n2,5\n", {"column 1": [0, 1, 2], "column 2": [1, 3, 5]}),
        ("1,?\n2,3\n4,5\n", {"column 1": [1, 2, 4], "column 2": [None, 3, 5]}),
        ("1,\n2,3\n4,5\n", {"column 1": [1, 2, 4], "column 2": [None, 3, 5]}),
        ("a,1,2\nb,3,4\n", {"column 1": ["a", "b"], "column 2": [1, 3], "column 3": [2, 4]}),
        ("x,y\noops,1\n2,3\n4,5\n", {"x": [None, 2, 4], "y": [1, 3, 5]}),
        ("x,y\n1\n2,3\n4,5\n", {"x": [1, 2, 4], "y": [None, 3, 5]}),
        ("=x,y\n1,2\n3,4\n", {"=x": [1, 3], "y": [2, 4]}),
        ("who,8:00,9:00\nA,5,6\nB,7,8\n", {"who": ["A", "B"], "8:00": [5, 7], "9:00": [6, 8]}),
        ("t,y\nNov-30,1\nDec-01,2\n", {"t": ["Nov-30", "Dec-01"], "y": [1, 2]}),
        ("x,y\n1,2\n", {"x": [1], "y": [2]}),
        ("x,x,X\n1,2,3\n", {"x": [1], "x (2)": [2], "X": [3]}),
        ("#,x\n1,5\n2,7\n", {"#": [1, 2], "x": [5, 7]}),
        ("# of rooms,y\n1,5\n2,7\n", {"# of rooms": [1, 2], "y": [5, 7]}),
        ("rank,x\n#1,5\n#2,7\n", {"rank": ["#1", "#2"], "x": [5, 7]}),
        ("tag,x\nred,1\n#fff,5\nblue,7\n", {"tag": ["red", "#fff", "blue"], "x": [1, 5, 7]}),
        ("x,y\n1,2\n#N/A,5\n2,7\n", {"x": [1, None, 2], "y": [2, 5, 7]}),
        ("who,x\nAl,5\nMax,7\n", {"who": ["Al", "Max"], "x": [5, 7]}),
        ("who,x\nAl,5\nBo,\n", {"who": ["Al", "Bo"], "x": [5, None]}),
        (
            "grade,x\nAverage,1\nGood,5\nAverage,7\n",
            {"grade": ["Average", "Good", "Average"], "x": [1, 5, 7]},
        ),
        ("grade,x\nPoor,1\nGood,5\nAverage,7\n", {"grade": ["Poor", "Good", "Average"], "x": [1, 5, 7]}),
        ("who,x\nAl,5\nBo,7\nAverage,6\n", {"who": ["Al", "Bo"], "x": [5, 7]}),
        ("who,x\nAl,5\nBo,7\nTotal sales,12\n", {"who": ["Al", "Bo"], "x": [5, 7]}),
        ("x,y\n1,2\n2,4\n3,6\n6,12\n", {"x": [1, 2, 3, 6], "y": [2, 4, 6, 12]}),
        ("x,y\n2 kg,1\n500 g,2\n3 kg,3\n", {"x": [2, None, 3], "y": [1, 2, 3]}),
        ("x,y\n5%,1\n12.5 %,2\n", {"x": [0.05, 0.125], "y": [1, 2]}),
        ('x,y\n"1,20,000",1\n"2,500",2\n', {"x": [120000, 2500], "y": [1, 2]}),
        ("x,y\n1.234,1\n2.345,2\n", {"x": [1.234, 2.345], "y": [1, 2]}),
        ("x\ty\n1.234\t1\n2.340\t2\n", {"x": [1.234, 2.34], "y": [1, 2]}),
        ("x;y\n1,234;1\n2,345;2\n", {"x": [1.234, 2.345], "y": [1, 2]}),
        ("x;y\n1,5;96.091\n2;141.500\n", {"x": [1.5, 2], "y": [96091, 141500]}),
        ("mass (g) t (s)\n1 2\n3 4\n", {"mass (g)": [1, 3], "t (s)": [2, 4]}),
        ("x y z\n1 2 3\n4 5\n6 7 8\n", {"x": [1, 6], "y": [2, 7], "z": [3, 8]}),
        ('x,size\n1,5" disk\n2,3" disk\n', {"x": [1, 2], "size": ['5" disk', '3" disk']}),
        ("x,y\n1,2,redo\n3,4\n5,6\n", {"x": [1, 3, 5], "y": [2, 4, 6], "column 3": ["redo", None, None]}),
        ("a,b\nred,yes\nblue,no\n", {"a": ["red", "blue"], "b": ["yes", "no"]}),
    ],
)
def test_look_alikes_are_told_apart(text, expected):
    assert columns(text) == expected
    assert columns(text, **read(text).options.model_dump()) == expected


def test_unquoted_decimal_commas_do_not_pass_for_row_names():
    with pytest.raises(InputError, match="Line 2 has 3 cells"):
        read("x,y\n1,2,5\n2,4,5\n3,7,25\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    frame = read_bytes("Größe;€\r\n1;–2,5\r\n2;3\r\n".encode(encoding), "a.csv").table.to_frame()
    assert frame.to_dict("list") == {"Größe": [1, 2], "€": [-2.5, 3]}


@pytest.mark.parametrize(
    ("text", "column", "readings"),
    [
        ("x;y\n1;1.234\n2;2.500\n", "y", [[1.234, 2.5], [1234, 2500]]),
        ("x\ty\n1\t1,234\n2\t2,500\n", "y", [[1.234, 2.5], [1234, 2500]]),
        ("x\ty\n1\t1.120\n2\t850\n", "y", [[1.12, 850], [1120, 850]]),
        ("x,y\n1,2\n3,4\n\na,b\n5,6\n7,8\n9,1\n", 0, [[1, 3], [5, 7, 9]]),
        ("time,1,2\n0.5,5,6\n1,7,8\n", 1, [[5, 7], [1, 5, 7], [5, 7]]),
        ("dose,10\n1,2\n3,4\n", 1, [[2, 4], [10, 2, 4], [2, 4]]),
    ],
)
def test_an_ambiguous_file_asks_and_each_answer_settles_it(text, column, readings):
    with pytest.raises(Ambiguous, match=r"Line \d.*option") as question:
        read(text)
    frames = [read(text, **options).table.to_frame() for _, options in question.value.choices]
    assert [list(f.iloc[:, column] if isinstance(column, int) else f[column]) for f in frames] == readings


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2024-03-19", "2024-03-19"),
        ("2024/3/9", "2024-03-09"),
        ("9.3.2024", "2024-03-09"),
        ("19/03/24", "2024-03-19"),
        ("3/19/2024 2:30 PM", "2024-03-19 14:30"),
        ("3/19/2024 12:05:01 am", "2024-03-19 00:05:01"),
        ("2024-03-19T10:00:00+02:00", "2024-03-19 08:00"),
        ("9-Mar-24", "2024-03-09"),
        ("Saturday, March 9th, 2024", "2024-03-09"),
        ("2024-03", "2024-03-01"),
        ("2024-Mar-09", "2024-03-09"),
        ("2024 Q3", "2024-07-01"),
    ],
)
def test_dates(written, expected):
    assert columns(f"t;y\n{written};1\n;2\n")["t"] == [pd.Timestamp(expected), None]


def test_ambiguous_dates_matter_only_when_chosen():
    text = "t,x,y\n01/02/2024,1,2\n01/03/2024,3,4\n"
    reading = read(text)
    assert "1 February 2024 or 2 January 2024" in " ".join(reading.table.notes)
    assert select(reading.table.to_frame(), "x", "y").y.tolist() == [2, 4]
    with pytest.raises(Ambiguous, match="day_first") as question:
        select(reading.table.to_frame(), "t", "y")
    days = [
        select(read(text, **options).table.to_frame(), "t", "y").x[1, 0]
        for _, options in question.value.choices
    ]
    assert days == [29, 1]


def test_lines_and_notes_say_where_things_were():
    reading = read('Title\n\nx,y,note\n1,2,"two\nlines"\n\n3,oops,\n# later\n5,6\nTotal,8,\n')
    assert reading.table.lines.tolist() == [4, 7, 9]
    assert reading.options == ReadOptions(
        separator=",", header=True, skip=2, encoding="utf-8", transpose=False
    )
    assert reading.table.notes[1:] == (
        "Skipped line 1: above the table.",
        "Line 3 names the columns.",
        "Skipped line 8: a comment.",
        "Skipped line 10: it equals a total or another statistic of the other rows.",
        "“y” has no number on line 7: “oops”.",
    )


def test_options_overrule():
    assert columns("1,2\n3,4\n", header=True) == {"1": [3], "2": [4]}
    assert columns("9,9\n1,2\n3,4\n", skip=1) == {"column 1": [1, 3], "column 2": [2, 4]}
    assert columns("1,2\n3,4\n", separator=";") == {"column 1": [1.2, 3.4]}
    assert columns("x,y\n1.234,1\n", decimal=",") == {"x": [1234], "y": [1]}


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b"", "is empty"),
        (b" \n,,\n", "is empty"),
        (b"x,y\n", "no rows of data"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x01\x02", "neither text nor a workbook"),
        (b'[{"x": 1, "y": 2}]', "JSON"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        (b"area,price\n850,152,000\n990,188,000\n", "Line 2 has 3 cells"),
        (b"x,y\n1,5,2,5\n2,5,4,5\n", "Line 2 has 4 cells"),
        (b"who,x,y\nAl,1,2\nSmith, Bo,3,4\nCy,5,6\n", "Line 3 has 4 cells"),
        (b'x,y,note\n1,2,"open\n3,4,a\n5,6,b\n', "line 2 is not closed"),
        (b'x,y,note\n1,2,"\n3,4,"\n5,6,b\n', "line 2 is not closed"),
        (b'who,x,y\nAl,1,2\n"Bo,3,4\nCy,5,6\nDi,7,8\n', "line 3 is not closed"),
        pytest.param(b"1,2\n" * (limits.ROWS + 5000), "Too many rows", id="rows"),
        pytest.param(b"1 " * (limits.ROWS + 5), "cells in one line", id="one long line"),
        pytest.param(b"1," * 5000, "Too many columns", id="columns"),
        pytest.param(b"1,2\n" * 1000 + b"1," * 10**6, "Too many cells", id="one wide row"),
    ],
)
def test_refusals(raw, message):
    with pytest.raises(InputError, match=message):
        read_bytes(raw, "a.csv")


def test_limit_on_size(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(InputError, match="over the limit"):
        read_table(io.StringIO("x,y\n" + ROWS))


def test_sources(tmp_path):
    path = tmp_path / "a.xlsx"  # the content decides, not the name
    path.write_text("x,y\n" + ROWS)
    for source in (path, str(path), io.StringIO(path.read_text()), io.BytesIO(path.read_bytes())):
        assert read_table(source).to_dict("list") == {"x": X, "y": Y}
    for source in (tmp_path, tmp_path / "none.csv", path.as_uri(), 3):
        with pytest.raises(InputError, match="Cannot read"):
            read_table(source)
    with pytest.raises(InputError, match=r"no setting called sep\. Choose from sheet, separator"):
        read_table(path, sep=";")


def test_a_long_file_is_read_exactly_with_faults_far_down():
    numbers = np.random.default_rng(0).normal(size=(30_000, 2))
    lines = [f"{x!r},{y!r}" for x, y in numbers.tolist()]
    lines[20_000], lines[25_000] = "1x2,7", "8"
    numbers[20_000], numbers[25_000] = (np.nan, 7), (8, np.nan)
    np.testing.assert_array_equal(read("\n".join(["x,y", *lines])).table.to_frame(), numbers)


@pytest.mark.parametrize(
    ("name", "x", "y", "rows"),
    [
        ("study-hours.csv", "hours", "score", 30),
        ("mieten.csv", "Fläche", "Miete", 20),
        ("lab.xlsx", "mass", "stretch", 12),
    ],
)
def test_sample_uploads(name, x, y, rows):
    frame = read_table(Path(__file__).parents[2] / "assets" / "samples" / name)
    assert default_columns(frame) == (x, y)
    assert len(select(frame, x, y).y) == rows


@pytest.mark.parametrize("index", [False, True])
def test_wide_gaps_part_cells_that_hold_spaces(index):
    table = {"city": ["New York", "Chicago", "San Diego"], "people": [8.3, 2.7, 1.4], "km2": [783, 606, 964]}
    found = columns(pd.DataFrame(table).to_string(index=index, col_space=10))
    assert {name: found[name] for name in table} == table


def test_wide_gaps_part_names_that_hold_spaces():
    assert columns("Hours studied  Exam score\n" + ROWS.replace(",", "   ")) == {
        "Hours studied": X,
        "Exam score": Y,
    }


def test_labels_of_unequal_length_between_single_spaces_are_refused():
    with pytest.raises(InputError, match="Line 4 has fewer words"):
        read("city people km2\nNew York 8.3 783\nLos Angeles 3.9 1302\nChicago 2.7 606\nSt Paul 0.3 145\n")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("1/15/65 1/15/68 1/15/71", "1965-01-15 1968-01-15 1971-01-15"),
        ("1/15/71 1/15/45 1/15/52", "1971-01-15 1945-01-15 1952-01-15"),
        ("15.1.02 15.1.98 15.1.24", "2002-01-15 1998-01-15 2024-01-15"),
        ("15.1.45 15.1.49 15.1.53", "1945-01-15 1949-01-15 1953-01-15"),
        ("Nov-23 Dec-23 Jan-24", "2023-11-01 2023-12-01 2024-01-01"),
        (
            " ".join(f"Jan-{year % 100:02}" for year in range(1925, 2021, 10)),
            " ".join(map(str, range(1925, 2021, 10))),
        ),
    ],
)
def test_years_of_two_digits_stay_together(written, expected):
    text = "t;y\n" + "".join(f"{day};1\n" for day in written.split())
    assert columns(text)["t"] == list(map(pd.Timestamp, expected.split()))
    assert "years of two digits" in read(text).table.notices[0].text


@pytest.mark.parametrize(
    ("cells", "expected", "unit"),
    [
        (["0:30:00", "26:15:00", "1 day, 2:00:00"], [0.5, 26.25, 26], "hours"),
        (["4:30", "12:15", ""], [4.5, 12.25, None], "first part"),
        (["45:00", "1:30:00", "-0:06:00"], [0.75, 1.5, -0.1], "hours"),
        (["1:07.5", "2:00.0", "0:30"], [1.125, 2, 0.5], "minutes"),
        (["12:30 AM", "9:00 am", "2:45 PM"], [0.5, 9, 14.75], "hours"),
        (["1h 30m", "2h15", "45 min"], [1.5, 2.25, 0.75], "hours"),
        (["PT90S", "PT2M", "PT1M30S"], [1.5, 2, 1.5], "minutes"),
        (["0 days 06:00:00", "1 days 00:30:00", "NaT"], [6, 24.5, None], "hours"),
    ],
)
def test_durations(cells, expected, unit):
    text = "t;y\n" + "".join(f"{cell};{place}\n" for place, cell in enumerate([*cells]))
    frame = read_table(io.StringIO(text))
    np.testing.assert_allclose(frame["t"], np.array(expected, float))
    assert select(read(text).table, "t", "y").x.tolist() == select(frame, "t", "y").x.tolist()
    assert unit in frame.attrs["notes"][-1]


IN_ROWS = "x,1,2,3,4\ny,2.5,-4.25,6,1200.5\n"


@pytest.mark.parametrize(
    "text",
    [
        IN_ROWS,
        IN_ROWS.replace(",", " "),
        IN_ROWS.replace(",", ";").replace(".", ","),
        f"Lab 3\n\n{IN_ROWS}By Al\n",
    ],
)
def test_a_table_in_rows_is_transposed(text):
    reading = read(text)
    assert columns(text) == columns(text, **reading.options.model_dump()) == {"x": X, "y": Y}
    assert read(text, **reading.table.notices[0].choices[0][1]).table.rows < len(X)


def test_other_tables_in_rows():
    assert columns("x = 1, 2, 3, 4\ny = 2.5, -4.25, 6, 1200.5\n") == {"x": X, "y": Y}
    assert columns("who,Al,Bo,Cy,Di,Ed\nage,1,2,3,4,9\nsize,5,6,7,8,9\n")["size"] == [5, 6, 7, 8, 9]
    assert columns("1 2 3 4\n2.5 -4.25 6 1200.5\n") == {"column 1": X, "column 2": Y}
    assert columns("year,2019,2020,2021\nsales,5,,8\n") == {"year": [2019, 2020, 2021], "sales": [5, None, 8]}
    assert columns("hours,1,2,3\npassed,no,no,yes\n")["passed"] == ["no", "no", "yes"]
    assert read("".join(f"{name}{',7' * 3000}\n" for name in "xy")).table.rows == 3000


def test_a_table_that_may_lie_in_rows_is_only_transposed_on_request():
    text = "land,2019,2020,2021,2022,2023\nA,1,2,3,4,9\nB,5,6,7,8,9\nC,3,1,4,1,5\n"
    assert columns(text)["land"] == ["A", "B", "C"]
    assert columns(text, **read(text).table.notices[0].choices[0][1])["B"] == [5, 6, 7, 8, 9]


DESCRIPTION = "".join(f"Note {n}:  see page {n} of the report, part {n + 1}\n" for n in range(12))
STARTS = "".join(f"  b{n} =   500    250    2.38E+02  2.70E+00\n" for n in range(8))


@pytest.mark.parametrize(
    "above", [f"{DESCRIPTION}{STARTS}Observations:   4\n\nData:   x      y\n", "Data: x y\n"]
)
def test_a_header_below_a_description_with_numbers(above):
    assert columns(above + SPACED) == {"x": X, "y": Y}
    assert columns(above + SPACED, **read(above + SPACED).options.model_dump()) == {"x": X, "y": Y}


@pytest.mark.parametrize(
    ("name", "encoding"), [("気温", "cp932"), ("площадь", "cp1251"), ("温度", "gb18030"), ("기온", "cp949")]
)
def test_a_file_that_is_not_unicode_says_so_and_offers_its_spelling(name, encoding):
    raw = f"{name},y\n{ROWS}".encode(encoding)
    table = read_bytes(raw, "a.csv").table
    assert table.columns["y"].tolist() == Y
    (options,) = (options for label, options in table.notices[0].choices if f"“{name}”" in label)
    assert options == {"encoding": encoding}
    frame = read_table(io.BytesIO(raw), **options)
    assert list(frame) == [name, "y"] and not frame.attrs["notices"]
    with pytest.raises(InputError, match=r"no column.*not Unicode"):
        select(table, name, "y")


@pytest.mark.parametrize("encoding", ["utf-8", "klingon", "base64", "punycode", "a\0"])
def test_a_wrong_encoding_is_refused(encoding):
    with pytest.raises(InputError, match="encoding"):
        read_table(io.BytesIO("é,y\n1,2\n".encode("cp1252")), encoding=encoding)
