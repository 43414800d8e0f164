"""Where the table begins: titles and comments, the header, a row of units."""

import re
from dataclasses import dataclass

import numpy as np

from gdviz.data.cells import (
    GAPS,
    Cells,
    Mask,
    Rows,
    is_formula,
    is_word,
    matches,
    mostly,
    passing,
    quoted,
    spread,
)
from gdviz.data.dates import is_date
from gdviz.data.durations import is_duration
from gdviz.data.grid import SPARE_LINES, Grid
from gdviz.data.numerals import CURRENCY, MEASURE, is_number
from gdviz.data.options import Ambiguous, ReadOptions

UNIT = rf"[(\[{{<].*[)\]}}>]|in .+|(?:[%‰°-]|{CURRENCY}).{{0,4}}|\S{{1,6}}/\S{{1,6}}|units?:?|{MEASURE}"


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell) or is_duration(cell)


def is_comment(grid: Grid) -> Mask:
    first = grid.cells[:, 0]
    is_gap = np.array([cell.lower() in GAPS for cell in first], bool)
    return matches(first, r"(?:#|//|% ).*|%") & ~is_gap


def kinds(cells: Cells) -> tuple[Mask, Mask]:
    """Which cells are numbers or dates, and which are words. Gaps and formulas are neither."""
    value, word = passing(is_value, cells), np.zeros(cells.shape, bool)
    word[~value] = passing(lambda cell: is_word(cell) and not is_formula(cell), cells[~value])
    return value, word


def value_columns(grid: Grid) -> Rows:
    """The places of the columns that hold numbers or dates, judged by the rows that have some."""
    if not len(grid):
        return np.arange(0)
    some = grid[spread(len(grid), max(20, min(300, 5000 // grid.cells.shape[1])))]
    if (comment := is_comment(some)).mean() < 1:
        some = some[~comment]
    value, word = kinds(some.cells)
    counts = value.sum(axis=1)
    rich = counts >= _typical(counts) / 2
    if not rich.any():
        return np.arange(0)
    values, words = value[rich].sum(axis=0), word[rich].sum(axis=0)
    reached = np.arange(len(values)) < np.median(some.widths[rich])
    return np.flatnonzero((values > words) & (values >= 0.1 * rich.sum()) & reached)


@dataclass(frozen=True)
class Head:
    """The top of a table, as rows of the grid."""

    top: int  # the header, or else the first row of data
    body: int  # the first row of data
    skip: int  # lines of the file above the top
    names: list[str]  # empty without a header
    width: int  # how many cells the header was written with


class _Top:
    """The first rows of a grid, and what each of them holds in the columns of numbers."""

    def __init__(self, grid: Grid, numeric: Rows, separator: str | None) -> None:
        self.grid = grid = grid[: max(30, min(SPARE_LINES, 10_000 // grid.cells.shape[1]))]
        self.numeric, self.separator = numeric, separator
        self.comment = is_comment(grid) & ~is_comment(grid[1:]).all()  # or else they are ranks: #1, #2
        values, self.words = (kind.sum(axis=1) for kind in kinds(grid.cells[:, numeric]))
        self.values = values * ~self.comment
        self.filled = grid.filled()
        self.is_data = (self.values > self.words) & (self.values >= min(2, _typical(self.values)))
        self.usual = usual = _typical(self.filled * self.is_data)
        # A title is narrower than the table. So is the header ",x", but that leaves its first cell empty.
        indented = grid.cells[:, (grid.cells != "").any(axis=0).argmax()] == ""
        self.wide = (self.filled > usual / 2) | ((self.filled == usual / 2) & indented)
        self.labels = np.flatnonzero((self.words > 0) & (self.values == 0) & self.wide & ~self.comment)

    def first_data(self) -> int:
        row = int((self.is_data if self.is_data.any() else self.values > 0).argmax())
        header_soon = self.labels[(self.labels <= row + 5) & (self.labels < len(self.grid) - 2)]
        if (
            len(header_soon)
            and row < (header := header_soon[0])
            and self.filled[header] > self.filled[:header].max()
        ):
            return int(header) + 1  # those numbers belonged to the title
        return row

    def head(self, wanted: bool | None) -> Head:
        first = self.first_data()
        above, before = self.labels[self.labels < first], first - 1
        if wanted is False:
            return self.headerless(first)
        named_by_numbers = _numbers_as_names(self.grid, first, self.numeric)
        if len(above):
            row = self._header_among(above)
            if not named_by_numbers or self.filled[row] >= self.filled[first]:
                return self.headed(row, first)
        if first and self.comment[before]:
            if head := _commented_header(self.grid, first, self.separator):
                return head
        elif first and self.words[before] and self.wide[before]:
            if not wanted and not _numbers_as_names(self.grid, before, self.numeric):
                raise _header_question(self.grid, before)
            return self.headed(before, first)
        elif first and self.words[before] > 1 and self._may_be_split_numbers(first):
            return self.headed(before, first)
        if wanted or named_by_numbers:
            return self.headed(first, first)
        if self.words[first]:
            raise _header_question(self.grid, first)
        return self.headerless(first)

    def headed(self, header: int, first: int) -> Head:
        """The data begin after the header and any rows of words, such as units, that follow it."""
        body = header + 1
        while body < first and not self.values[body] and self.words[body]:
            body += 1
        return _with_header(self.grid, header, body, self.separator)

    def headerless(self, first: int) -> Head:
        """The rows just above the first full row are data too, if they only have gaps."""
        widths = self.grid.widths
        while (
            first
            and self.values[first - 1]
            and not self.words[first - 1]
            and widths[first - 1] >= widths[first]
        ):
            first -= 1
        return _head(self.grid, first, first)

    def _may_be_split_numbers(self, row: int) -> bool:
        """1,5,2,5 below x,y is no wider table below a title. It is refused later, for not lining up."""
        return self.separator == "," and all(re.fullmatch(r"-?\d*", cell) for cell in self.grid.cells[row])

    def _header_among(self, labels: Rows) -> int:
        """The last of the fullest rows of words, unless that one describes the one above."""
        grid, filled = self.grid, self.filled
        row = int(labels[filled[labels] >= min(int(filled[labels].max()), self.usual) - 1][-1])
        while (
            row - 1 in labels
            and grid.lines[row] == grid.lines[row - 1] + 1
            and filled[row - 1] >= filled[row]
        ):
            units = mostly(re.compile(UNIT, re.IGNORECASE).fullmatch, filter(None, grid.cells[row]))
            setting = filled[row - 1] == filled[row] <= 2 and not units  # such as "Operator, Ann"
            title = grid.widths[row - 1] != grid.widths[row] and (filled[row - 1] > self.usual or not units)
            if setting or title or grid.cells[row - 1, 0].endswith(":"):
                break
            row -= 1
        return row


def without_preamble(grid: Grid) -> Grid:
    """The grid from its header on, if a long description comes first. Its numbers would mislead."""
    top = grid[: min(SPARE_LINES, 10_000 // grid.cells.shape[1])]
    value, word = (kind.sum(axis=1) for kind in kinds(top.cells))
    filled = top.filled()
    is_data = (value == filled) & (value > 1)
    for row in np.flatnonzero(is_data[1:-1] & is_data[2:] & (word == filled)[:-2]).tolist():
        width, header = value[row + 1], grid[row:]
        if filled[row] == top.widths[row] == width + 1 and top.cells[row, 0].endswith(":"):  # "Data: y x"
            cells, widths = header.cells.copy(), header.widths.copy()
            cells[0], widths[0] = [*cells[0, 1:], ""], width
            return Grid(cells, header.lines, widths)
        while row and word[row - 1] == filled[row - 1] == width and top.lines[row - 1] + 1 == top.lines[row]:
            row -= 1  # that was a row of units
        alike = (value >= word)[1:row] & (filled[1:] == filled[:-1])[: max(0, row - 1)]
        follows_table = (alike[1:] & alike[:-1] & (value[2:row] > 1)).any()
        return grid[row:] if row >= 10 and filled[row] == width and not follows_table else grid
    return grid


def find_head(grid: Grid, options: ReadOptions, separator: str | None) -> Head:
    numeric = value_columns(grid)
    placed = options.skip is not None or not len(numeric)
    if options.header is False and placed:
        return _head(grid, 0, 0)
    if not len(numeric):
        return _with_header(grid, 0, 1, separator)
    top = _Top(grid, numeric, separator)
    return top.headed(0, top.first_data()) if options.header and placed else top.head(options.header)


def _head(grid: Grid, top: int, body: int, names: list[str] | None = None, width: int = 0) -> Head:
    return Head(top, body, int(grid.lines[top]) - 1, names or [], width)


def _typical(counts: Rows) -> float:
    return float(np.median(counts[counts > 0])) if counts.any() else 1


def _numbers_as_names(grid: Grid, row: int, numeric: Rows) -> bool:
    """Whether the row names its columns by dates, years, or 0, 1, 2 as pandas does, unlike the rows below."""
    cells = grid.cells[row]
    places = [place for place in numeric if is_value(cells[place])][:50]
    names, below = list(cells[places]), grid.cells[row + 1 :, places]
    if not below.size:
        return False
    if not any(map(is_number, names)):
        return mostly(is_number, below[0]) and len(names) > 1
    if all(re.fullmatch(r"(19|20)\d\d", name) for name in names):
        distinct = len(set(names)) == len(names) and (len(names) > 1 or len(numeric) > 1)
        alone = len(names) == len(numeric) == len(cells) or (len(names) == 1 and "" in cells)
        alike = matches(below, r"[12]\d{3}(\.\d*)?(e0)?").any()
        return distinct and not alike and not (alone and len(names) < 3)
    counting = len(names) > 1 and names == [str(place) for place in range(len(names))]
    indexed = not cells[0] and matches(grid.cells[row + 1 : row + 3, 0], "0|1").all()
    fractions = len(below) > 3 and matches(below, r".*\d[.,]\d.*").all()
    return bool(counting and (indexed or fractions))


def _with_header(grid: Grid, row: int, body: int, separator: str | None) -> Head:
    if is_comment(grid[row : row + 1])[0] and (head := _commented_header(grid, row + 1, separator)):
        return head
    names = [re.sub(r"^(-?\d+\.\d+)e0$", r"\1", name) for name in grid.cells[row]]
    return _head(grid, row, body, names, int(grid.widths[row]))


def _commented_header(grid: Grid, body: int, separator: str | None) -> Head | None:
    """The header that NumPy writes as a comment, "# x y", whatever separates the rows below."""
    if body >= len(grid):
        return None
    cells, width = list(grid.cells[body - 1, : grid.widths[body - 1]]), int(grid.widths[body])
    if separator != " " and len(cells) == width and re.fullmatch(r"[#%]( of .*)?", cells[0]) and all(cells):
        return _head(grid, body - 1, body, cells, width)
    line = (separator or "\t").join(cells).lstrip("#%/ ").rstrip(separator)
    for pattern in (r"[,;\t]" if separator == " " else re.escape(separator or "\t"), r"[,;\t]", r"[,;\s]+"):
        names = [name.strip() for name in re.split(pattern, line)]
        if len(names) == width and not any(map(is_value, names)):
            return _head(grid, body - 1, body, names, width)
    return None


def _header_question(grid: Grid, row: int) -> Ambiguous:
    line = int(grid.lines[row])
    return Ambiguous(
        f"Line {line}, {quoted(' '.join(grid.cells[row]))}, mixes words and numbers, so it may be the header "
        "or a row of data. Say which, with the options header and skip.",
        [
            ("It names the columns", {"header": True, "skip": line - 1}),
            ("It is data", {"header": False, "skip": line - 1}),
            ("Skip it", {"header": False, "skip": line}),
        ],
    )
