"""pandas splits the middle of a large file. The result must be the one that is read without it."""

import contextvars
import itertools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from gdviz import progress
from gdviz.data import bulk, cells, numerals
from gdviz.data.reader import read_bytes

ROWS = bulk.FEWEST_LINES + 500
RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "kind": RANDOM.choice(["red", "blue", "NA"], ROWS),
        "x": RANDOM.normal(size=ROWS),
        "n": RANDOM.integers(-50, 5000, ROWS),
        "day": np.datetime64("2001-01-01") + np.arange(ROWS).astype("timedelta64[D]"),
    }
)
CSV = FRAME.to_csv(index=False, lineterminator="\n")


def with_line(line, place=3000):
    lines = CSV.split("\n")
    return "\n".join([*lines[:place], line, *lines[place:]])


CLEAN = {
    "commas": CSV,
    "Windows": CSV.replace("\n", "\r\n").strip(),
    "German": FRAME.to_csv(sep=";", decimal=",", date_format="%d.%m.%Y"),
    "blanks": FRAME.to_string(),
    "title and footer": f"Results\n\n{CSV}\nSource: our own lab, room 3\n",
    "empty last column": CSV.replace("\n", ",\n"),
    "gap": with_line("red,NA,7,"),
    "short row": with_line("red,1.5"),
}
ODD_LINES = {
    "word": "red,oops,7,2001-01-01",
    "thousands": 'red,"1,234.5",7,2001-01-01',
    "empty line": "",
    "comment": "# red,1,2,2001-01-01",
    "header again": "kind,x,n,day",
    "line break in quotes": '"dark\nred",1,2,2001-01-01',
    "note at the side": "red,1,2,2001-01-01,check this",
}
ODD = {name: with_line(line) for name, line in ODD_LINES.items()}


def both_ways(text, monkeypatch):
    parsed = []
    monkeypatch.setattr(numerals.Numerals, "read", counting(numerals.Numerals.read, parsed))
    fast = read_bytes(text.encode(), "a.csv")
    most = max(parsed)
    monkeypatch.setattr(bulk, "FEWEST_LINES", 10**9)
    slow = read_bytes(text.encode(), "a.csv")
    assert (fast.table.key, fast.options) == (slow.table.key, slow.options)
    return most


def counting(read, lengths):
    return lambda self, decimal: lengths.append(len(self.cells)) or read(self, decimal)


@pytest.mark.parametrize("name", CLEAN)
def test_only_the_ends_of_a_clean_file_are_converted_in_python(name, monkeypatch):
    assert both_ways(CLEAN[name], monkeypatch) <= 2 * bulk.END_LINES


@pytest.mark.parametrize("name", ODD)
def test_only_the_block_with_an_odd_row_is_read_row_by_row(name, monkeypatch):
    assert 2 * bulk.END_LINES < both_ways(ODD[name], monkeypatch) < ROWS / 4


@pytest.mark.parametrize("seed", range(12))
def test_odd_rows_anywhere_give_the_table_that_is_read_without_pandas(seed, monkeypatch):
    """The blocks are a few lines long, so that odd rows fall on their edges."""
    random = np.random.default_rng(seed)
    monkeypatch.setattr(bulk, "BLOCK_LENGTHS", (4000, 100))
    monkeypatch.setattr(bulk, "FEWEST_LINES", 300)
    lines = CSV.split("\n")[:400]
    for line in random.choice(list(ODD_LINES.values()), 3):
        lines.insert(random.integers(95, 305), line)
    both_ways("\n".join(lines), monkeypatch)


class Interrupted(BaseException):
    """As the page raises it."""


@pytest.mark.parametrize("kind", ["blocks", "rows", "workbook"])
def test_reading_tells_its_progress_and_can_be_interrupted_at_any_report(kind, monkeypatch, request):
    def read(listener):
        context = contextvars.copy_context()
        context.run(progress.listener.set, listener)
        context.run(read_bytes, raw, "a")

    def interrupt(share):
        if not next(reports_left):
            raise Interrupted

    raw = "\n".join(CSV.split("\n")[:400]).encode()
    monkeypatch.setattr(cells, "BETWEEN_REPORTS", 100)
    if kind == "blocks":
        monkeypatch.setattr(bulk, "BLOCK_LENGTHS", (2000,))
        monkeypatch.setattr(bulk, "FEWEST_LINES", 300)
    if kind == "workbook":
        raw = (request.config.rootpath / "assets/samples/lab.xlsx").read_bytes()
        monkeypatch.setattr(cells, "BETWEEN_REPORTS", 3)
    shares = []
    read(shares.append)
    assert len(set(shares)) > 5 and min(shares) >= 0 and max(shares) == pytest.approx(1)
    for reports in (0, len(shares) // 2, len(shares) - 1):
        reports_left = itertools.count(reports, -1)
        with pytest.raises(Interrupted):
            read(interrupt)


def test_the_numbers_are_exact():
    assert read_bytes(CSV.encode(), "a.csv").table.columns["x"].tolist() == FRAME["x"].tolist()


@pytest.mark.slow
def test_files_and_examples_are_read_without_pandas_and_pyarrow(request):
    script = """
import sys, types
sys.modules.update(pandas=None, pyarrow=None, gdviz=types.ModuleType("gdviz"))
sys.modules["gdviz"].__path__ = ["gdviz"]
from gdviz.data.examples import EXAMPLES
from gdviz.data.reader import read_bytes
from gdviz.data.selection import select
large = read_bytes(sys.stdin.buffer.read(), "a.csv").table
book = read_bytes(open("assets/samples/lab.xlsx", "rb").read(), "lab.xlsx").table
print(len(select(large, ["kind", "day"], "x").y), book.default_columns(), EXAMPLES["nile"].load().rows)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], input=CSV, cwd=request.config.rootpath, capture_output=True, text=True
    )
    assert done.stdout == f"{(FRAME['kind'] != 'NA').sum()} ('mass', 'stretch') 100\n", done.stderr
