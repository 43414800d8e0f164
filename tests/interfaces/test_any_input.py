"""Logs, categories and decks, drawn at random: each is read rightly or refused, and its text stays text."""

import csv
import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gdviz
from gdviz import lessons
from gdviz.data.selection import select
from gdviz.errors import InputError
from gdviz.lessons import lesson as lesson_files
from gdviz.replays.reading import from_file, is_log
from tests.interfaces.test_storage import seeded

LINE = gdviz.linear([0, 1, 2, 3], [1, 3, 4, 7])
PIECES = [
    *",;\t =:[]()\n\n\n#-.e\0é",
    *[
        "step",
        "w",
        "b",
        "w0",
        "w1",
        "loss",
        "lr",
        "Epoch",
        "0",
        "1",
        "2",
        "0.5",
        "-3",
        "1e999",
        "nan",
        "tensor(",
    ],
]
MARKUP = "</script><b id=planted>"


@seeded(100)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_is_a_log_or_refused(text):
    is_log(text.encode())
    with suppress(InputError):
        weights = np.array(from_file(LINE, text.encode()).weights)
        assert weights.shape[1] == 2 and np.isfinite(weights).all()


@seeded(30)
@given(
    st.lists(st.tuples(st.floats(-1e6, 1e6), st.floats(-1e6, 1e6)), min_size=3, max_size=8),
    st.permutations(["step", "b", "w", "loss"]),
    st.sampled_from([", ", " | ", "  "]),
)
def test_a_print_out_in_any_order_gives_its_weights(rows, names, separator):
    records = [{"step": 10 * row, "b": b, "w": w, "loss": 0.5} for row, (b, w) in enumerate(rows)]
    text = "\n".join(separator.join(f"{name}={record[name]}" for name in names) for record in records)
    log = from_file(LINE, text.encode())
    assert list(map(tuple, log.weights)) == rows and list(log.at) == list(range(0, 10 * len(rows), 10))


@seeded(30)
@given(st.sets(st.text("ab<>&=$*é", max_size=4).map("k{}".format), min_size=3, max_size=20), st.randoms())
def test_each_category_but_the_first_gets_its_own_column(kinds, random):
    cells = sorted(kinds) * 2
    random.shuffle(cells)
    sample = select({"kind": cells, "y": np.arange(len(cells))}, ["kind"], "y")
    assert sample.x.tolist() == [[cell == kind for kind in sorted(kinds)[1:]] for cell in cells]


@seeded(3)
@given(st.lists(st.sampled_from(list(lessons.lessons())), min_size=2, max_size=3))
def test_any_deck_has_the_scenes_of_its_lessons(names):
    parts = list(map(lessons.named, names))
    deck = lesson_files.from_file(lesson_files.to_file(lessons.deck(parts)))
    assert deck.beats == sum(part.beats for part in parts)
    assert deck.scene_at(deck.beats - 1) == parts[-1].scene_at(parts[-1].beats - 1)


@pytest.mark.slow
def test_categories_stay_text_in_the_exports_of_a_replayed_run():
    name, kinds = "=cmd", ["!", MARKUP, '=1+1"""\nraise SystemExit']
    problem = gdviz.linear({name: kinds * 3, "y": np.arange(9.0)}, name, "y")
    weights = gdviz.descend(problem, lr=0.1, steps=9, start=[0, 0, 0]).weights
    run = gdviz.replay(problem, weights * [1, 0, 1])
    assert "<b id=planted>" not in run.html()
    assert not [cell for cell in next(csv.reader(io.StringIO(run.csv()))) if cell.startswith("=")]
    script = {}
    exec(run.script(), script)
    assert len(script["w"]) == 3
