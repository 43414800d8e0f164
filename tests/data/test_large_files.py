"""pandas splits the middle of a large file. The result must be the one that is read without it."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from gdviz.data import bulk, numerals
from gdviz.data.reader import read_bytes

ROWS = bulk.FEWEST_LINES + 500
RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "kind": RANDOM.choice(["red", "blue", "NA"], ROWS),
        "x": RANDOM.normal(size=ROWS),
        "n": RANDOM.integers(-50, 5000, ROWS),
        "day": np.datetime64("2001-01-01") + np.arange(ROWS),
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
ODD = {
    "word": with_line("red,oops,7,2001-01-01"),
    "thousands": with_line('red,"1,234.5",7,2001-01-01'),
    "empty line": with_line(""),
    "comment": with_line("# red,1,2,2001-01-01"),
    "header again": with_line("kind,x,n,day"),
    "line break in quotes": with_line('"dark\nred",1,2,2001-01-01'),
    "note at the side": with_line("red,1,2,2001-01-01,check this"),
}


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
def test_anything_odd_in_the_middle_is_read_row_by_row(name, monkeypatch):
    assert both_ways(ODD[name], monkeypatch) >= ROWS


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
