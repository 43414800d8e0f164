import csv
import io
from contextlib import suppress

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from gdviz.data.columns import default_columns
from gdviz.data.reader import ReadOptions, read_bytes
from gdviz.data.selection import select
from gdviz.errors import InputError

seeded = settings(derandomize=True, deadline=None, max_examples=250)

PIECES = [
    *',,,;;\t|  "\n\n\n\n\r#.-%$(e\0é−',
    *(
        "1",
        "2",
        "0",
        "2020",
        "1.234",
        "1,5",
        "1e999",
        "x",
        "y",
        "NA",
        "Total",
        "Mean",
        "1/2/2024",
        "2024-13-45",
    ),
    *("1,2\n", "x,y\n", "3 4\n", "sep=;\n", "# x y\n"),
]
OPTIONS = st.builds(ReadOptions, skip=st.none() | st.integers(0, 3), header=st.none() | st.booleans())


@seeded
@given(st.binary() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(str.encode), OPTIONS)
def test_any_bytes_give_a_table_or_a_clear_refusal(raw, options):
    with suppress(InputError):
        reading = read_bytes(raw, "a.csv", options)
        frame = reading.table.to_frame()
        assert len(frame) == len(reading.table.lines) > 0
        assert frame.columns.is_unique and isinstance(frame.index, pd.RangeIndex)
        assert all(dtype in ("float64", "str") or dtype.kind == "M" for dtype in frame.dtypes)
        sample = select(frame, *default_columns(frame))
        assert np.isfinite(sample.x).all() and all(code.count for code in sample.codes_kept)


@st.composite
def saved_tables(draw):
    width, places = draw(st.integers(2, 4)), draw(st.integers(0, 4))
    cell = st.integers(-(10**8), 10**8).map(lambda whole: whole / 10**places)
    numbers = draw(st.lists(st.lists(cell, min_size=width, max_size=width), min_size=3, max_size=8))
    separator = draw(st.sampled_from(",;\t| "))
    decimal, thousands = draw(st.sampled_from([(".", ""), (",", ""), (".", ","), (",", "."), (",", "\xa0")]))
    marks = str.maketrans({".": decimal, ",": thousands, "-": draw(st.sampled_from("-–"))})
    rows = [[f"{number:,.{places}f}".translate(marks) for number in row] for row in numbers]
    names = draw(st.sampled_from([None, ["a", "b", "c", "d"], ["Größe", "net price", "x, m", "n"]]))
    if draw(st.booleans()):
        words = st.sampled_from(["red", "a; b", "Smith, J", "Room 12", 'a 5" disk'])
        rows = [[*row, draw(words)] for row in rows]
    if names:
        rows.insert(0, [*names[:width], "note"][: len(rows[0])])
    rows.insert(draw(st.integers(0, len(rows))), [])
    line_end = draw(st.sampled_from(["\n", "\r\n"]))
    file = io.StringIO()
    file.write(draw(st.sampled_from(["", f"Results{line_end}", f"# run 7 of 9, at 3 V or so{line_end}"])))
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    csv.writer(file, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(rows)
    raw = file.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    # Where every cell could be read both ways, custom decides, so such a file must say its mark.
    two_way = places == 3 or (places == 0 and thousands in (".", ","))
    return raw, numbers, names and names[:width], decimal if two_way else None


@seeded
@given(saved_tables())
def test_a_table_saved_in_any_dialect_reads_back_equal(saved):
    raw, numbers, names, decimal = saved
    frame = read_bytes(raw, "a.csv", ReadOptions(decimal=decimal)).table.to_frame().iloc[:, : len(numbers[0])]
    assert frame.to_numpy().tolist() == numbers
    assert names is None or list(frame) == names
