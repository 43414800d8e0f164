"""The tab "Data": the rows in use, and those that were left out."""

import numpy as np

from gdviz.data.names import short_names
from gdviz.data.sample import Sample
from gdviz.data.table import Table
from gdviz.numerics.arrays import Indices
from gdviz.text import count
from gdviz.views.panels.blocks import Block, heading, table, text
from gdviz.views.stage import Stage

FIRST_ROWS, LAST_ROWS, SHOWN_COLUMNS = 6, 3, 20
LISTED_ROWS = 12  # of those left out for one reason
CELL_CHARACTERS, NAME_CHARACTERS = 40, 120


def data(stage: Stage) -> list[Block]:
    problem, own = stage.problem.fit, stage.table
    assert problem
    sample = problem.sample
    held = f", and {len(problem.held_out.y):,} are held out for validation" if problem.held_out else ""
    fitted = f"{count(problem.rows, 'row')} {'is' if problem.rows == 1 else 'are'} fitted{held}."
    columns = dict(zip((*sample.x_names, sample.y_name), (*sample.x.T, sample.y), strict=True))
    source = own or Table("", columns)
    blocks = [text(fitted, *sample.notes), *_left_out(sample, source), _preview(source)]
    notes = dict.fromkeys([*(notice.text for notice in source.notices), *source.notes])
    if notes:
        advice = "To overrule it, open “How the file is read” in the sidebar."
        blocks[-1:-1] = [heading(f"How {source.name} was read"), text(*notes, advice)]
    return blocks


def _numbers(source: Table, places: Indices) -> tuple[str, list[str]]:
    """What these rows are called: by their lines in the file, if that is known."""
    if source.lines is None or max(places) >= len(source.lines):  # given validation rows are in no file
        return "row", [str(place + 1) for place in places]
    return "line", [str(source.lines[place]) for place in places]


def _left_out(sample: Sample, source: Table) -> list[Block]:
    blocks = []
    for reason, places in sample.left_out.items():
        unit, numbers = _numbers(source, places[:LISTED_ROWS])
        if len(places) > LISTED_ROWS:
            numbers.append("…")
        where = f"{unit if len(places) == 1 else unit + 's'} {', '.join(numbers)}"
        blocks.append(text(f"{count(len(places), 'row')} left out, {reason}: {where}."))
    return blocks


def _preview(source: Table) -> Block:
    """The first rows and the last, which is where a total that was taken for data would be."""
    shown, places = source.only(list(source.columns)[:SHOWN_COLUMNS]), np.arange(source.rows)
    is_cut = source.rows > FIRST_ROWS + LAST_ROWS + 1
    if is_cut:
        places = np.r_[places[:FIRST_ROWS], places[-LAST_ROWS:]]
    unit, numbers = _numbers(source, places)
    rows = [
        [number, *(cell[:CELL_CHARACTERS] for cell in row)]
        for number, row in zip(numbers, shown.text(places), strict=True)
    ]
    if is_cut:
        rows.insert(FIRST_ROWS, ["…"] + [""] * len(shown.columns))
    return table([unit, *short_names(shown.columns, NAME_CHARACTERS).values()], rows)
