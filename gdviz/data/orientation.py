"""Tables whose series lie in rows."""

import re

import numpy as np

from gdviz.data.cells import matches
from gdviz.data.grid import Grid
from gdviz.data.layout import is_comment, kinds
from gdviz.data.numerals import is_number

MOST_SERIES = 100  # a table with more rows than this is never taken to lie in rows
NAME_OF_YEARS = r"x|t|time|date|day|month|years?|jahre?|année|año|ano|anno|jaar|år|rok|год|年"


def transposed(grid: Grid) -> Grid:
    """The columns as rows, without titles and footers. A row's line is then its column's number."""
    rows = _wide_rows(grid).cells.tolist()
    firsts = [re.split(r"\s*=\s*|:(?:\s+|$)", row[0], maxsplit=1) for row in rows]
    if all(len(first) == 2 and first[0] for first in firsts):  # x = 1, 2, 3
        rows = [[*first, *row[1:]] for first, row in zip(firsts, rows, strict=True)]
    return Grid.of(enumerate(zip(*rows, strict=True), 1))


def lies_in_rows(grid: Grid) -> bool | None:
    """Whether the series lie in rows. None if they may."""
    cells = _wide_rows(grid).cells if len(grid) <= MOST_SERIES else grid.cells[:0]
    cells = cells[:, (cells != "").any(axis=0)][:, : 2 * MOST_SERIES]
    value, word = kinds(cells)
    is_series = value.sum(axis=1) > word.sum(axis=1)
    series, length = int(is_series.sum()), cells.shape[1] - 1
    if len(cells) < 2 or not series or length < max(3, len(cells)):
        return False
    if not word[is_series, 0].all():  # no names, as NumPy saves a pair of arrays
        if word.any():
            return False
        return True if series == (~is_comment(grid)).sum() == 2 else None
    if len(set(cells[:, 0])) < len(cells) or length == len(cells):
        return None if is_series[0] else False
    if not is_series[0]:  # a header of words may name cases as well as variables
        if series > 3 or length <= 2 * series:
            return False
        return True if series == 2 else None  # two points make no fit
    # Years or dates as a header, above a row for each country, are a table as it stands.
    years = matches(cells[0, 1:], r"(19|20)\d\d").all() or not any(map(is_number, cells[0]))
    return True if not years or len(cells) <= 3 or matches(cells[0, :1], NAME_OF_YEARS)[0] else None


def _wide_rows(grid: Grid) -> Grid:
    filled = grid.filled()
    return grid[filled > np.max(filled, initial=0) / 2]
