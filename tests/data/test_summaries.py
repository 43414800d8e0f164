"""Totals and other statistics are told from data by their numbers."""

import statistics

import numpy as np
import pytest

from gdviz.data.options import ReadOptions
from gdviz.data.reader import read_bytes
from gdviz.data.selection import select

X, Y = [2, 3, 5, 6, 8, 9], [55, 61, 76, 77, 92, 95]
NAMED = "name,x,y\n" + "".join(f"{name},{x},{y}\n" for name, x, y in zip("ABCDEF", X, Y, strict=True))
BARE = "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True))


def read(text, **options):
    return read_bytes(text.encode(), "a.csv", ReadOptions(**options)).table


def row(label, statistic, digits=4):
    return f"{label},{statistic(X):.{digits}g},{statistic(Y):.{digits}g}\n"


MEAN, DEVIATION = statistics.mean, statistics.stdev
SUMMARIES = {
    "total": NAMED + row("Total", sum),
    "total in any language": NAMED + row("合計", sum),
    "unlabelled sum": BARE + "33,456\n",
    "unlabelled mean and deviation": BARE + "\n5.5,76\n2.739,16.02\n",
    "mean and deviation": NAMED + ",,\n" + row("Mean", MEAN) + row("Standard deviation", DEVIATION),
    "in Russian": NAMED + row("Среднее", MEAN) + row("Отклонение", DEVIATION) + row("Минимум", min),
    "rounded, in Finnish": NAMED + "Keskiarvo,6,76\nHajonta,2.74,16.0\n",
    "deviation alone": NAMED + row("SD", statistics.pstdev, 2),
    "a whole description": NAMED
    + "".join(row(*each) for each in [("n", len), ("min", min), ("50%", statistics.median), ("max", max)]),
    "sum of one column": NAMED + "Total,,456\n",
    "sum beside a mean": NAMED + "Summary,5.5,456\n",
    "sum beside a year": NAMED + "Total,2024,456\n",
    "sum of rounded terms": NAMED + "Total,33,457\n",
    "label among the numbers": BARE + "Yhteensä,456\n",
    "subtotals": "name,x,y\nA,2,55\nB,3,61\nC,5,76\nRazem,10,192\nD,6,77\nE,8,92\nF,9,95\n"
    "Razem,23,264\nAll,33,456\n",
    "total on top": NAMED.replace("A,2", "Total,33,456\nA,2"),
    "above a footer": NAMED + row("Total", sum) + "\nSource: our lab\n",
}


@pytest.mark.parametrize("text", SUMMARIES.values(), ids=SUMMARIES)
def test_a_summary_is_skipped_reported_and_can_be_brought_back(text):
    table = read(text)
    assert (table.columns["x"].tolist(), table.columns["y"].tolist()) == (X, Y)
    (notice,) = (notice for notice in table.notices if notice.urgent)
    assert notice.text in select(table.to_frame(), "x", "y").notices
    assert read(text, **notice.choices[0][1]).rows > len(X)


@pytest.mark.parametrize("label", ["Somme", "Total", "Mean", "Max", "Gesamt"])
@pytest.mark.parametrize("replaced", "ACF")
def test_a_row_that_is_only_named_like_a_summary_is_data(label, replaced):
    assert read(NAMED.replace(replaced, label)).columns["y"].tolist() == Y


def test_a_firm_named_total_above_a_real_total():
    assert read(NAMED.replace("C", "Total") + row("Total", sum)).columns["y"].tolist() == Y


def test_a_total_that_does_not_add_up_is_kept_and_pointed_out():
    table = read(NAMED + "Total,40,500\n")
    assert table.rows == 7 and table.notices[0].text.startswith("Kept line 8 as data")


DESIGNED = {
    "doubling": [(1, 3), *((2**n, 3 * 2**n) for n in range(12))],
    "in proportion": [(15 * n, 125 * n) for n in range(1, 9)],
    "in proportion from zero": [(15 * n, 33.37 * n) for n in range(4)],
    "round doses": [(dose, 137 * dose) for dose in (5, 10, 15, 30, 45, 60, 120)],
    "centre point": [(*[100 + 100 * (n % 2)] * 8, 50 + n) for n in range(8)] + [(*[150] * 8, 52)],
    "repeated last row": [(n, 17.3 * n) for n in (*range(200), 199)],
}


@pytest.mark.parametrize("rows", DESIGNED.values(), ids=DESIGNED)
def test_designed_data_keeps_its_rows(rows):
    assert read(as_text(rows), header=False).rows == len(rows)


def test_subtotals_all_through_a_large_file():
    numbers = np.random.default_rng(0).integers(1000, size=(60, 100, 2))
    groups = [
        "".join(f"a,{x},{y}\n" for x, y in group) + "Total,{},{}\n".format(*group.sum(0)) for group in numbers
    ]
    assert read("name,x,y\n" + "".join(groups)).columns["y"].tolist() == numbers[..., 1].ravel().tolist()


def random_table(random):
    rows, width = random.integers(4, 40), random.integers(2, 5)
    scale, digits = 10.0 ** random.integers(0, 4), random.integers(0, 3)
    x = np.sort(random.uniform(0, 5, rows)) if random.random() < 0.5 else random.uniform(0, 5, rows)
    noise = random.choice([0, 0.1, 2]) * random.normal(size=(rows, width))
    return (scale * (1 + x[:, None] * random.uniform(0.5, 3, width) + noise)).round(digits)


def as_text(numbers):
    return "".join(",".join(f"{value:.10g}" for value in each) + "\n" for each in numbers)


def test_random_tables_keep_their_rows_and_lose_their_sums():
    random = np.random.default_rng(1)
    for _ in range(150):
        numbers = random_table(random)
        for text in (as_text(numbers), as_text([*numbers, numbers.sum(axis=0)])):
            assert read(text, header=False).rows == len(numbers), text
