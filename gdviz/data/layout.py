"""Where the table begins: titles and comments, the header, a row of units."""

import re
from dataclasses import dataclass

import numpy as np

from gdviz.data.cells import Cells, Mask, Rows, among, as_cells, is_filled, is_gap, matches, quoted, spread
from gdviz.data.dates import is_date
from gdviz.data.grid import SPARE_LINES, Grid
from gdviz.data.numerals import is_number
from gdviz.data.options import Ambiguous, ReadOptions

COMMENT = r"(?:#|//|% ).*"
UNIT = (
    r"[(\[{<].*[)\]}>]|in .+|[%‰°\p{Sc}-].{0,4}|\S{1,6}/\S{1,6}|units?:?"
    r"|(?-i:[kMGmcdhnµμu]?(?:m|g|s|l|L|N|J|W|Wh|V|A|K|Pa|Hz|mol|bar|Ω|ohm|cal)\^?[23²³]?)"
    r"|h|hrs?|min|sec|yrs?|ft|in|lbs?|oz|mi|mph|mpg|hp|rpm|ppm|ppb|psi|db|deg ?[cf]?|rad|sq\.? ?(?:ft|m)"
    r"|usd|eur|gbp|chf|(?:dollar|euro|meter|metre|gram|second|minute|hour|day|year|point|degree)s"
)


def is_value(cells: Cells) -> Mask:
    return is_number(cells) | is_date(cells)


def is_comment(grid: Grid) -> Mask:
    return matches(grid.columns[0], COMMENT) & ~is_gap(grid.columns[0])


def kinds(grid: Grid) -> tuple[Mask, Mask]:
    """Which cells are numbers or dates, and which are words. Both are shaped (rows, columns)."""
    cells, shape = grid.flat(), (len(grid.columns), len(grid))
    value = is_value(cells)
    return value.reshape(shape).T, (~value & ~is_gap(cells) & ~among(cells, ["none"])).reshape(shape).T


def value_columns(grid: Grid) -> Rows:
    """The places of the columns that hold numbers or dates, judged from the first of them down."""
    if not len(grid):
        return np.arange(0)
    some = grid[spread(len(grid), max(20, min(300, 20_000 // len(grid.columns))))]
    if (comment := is_comment(some)).mean() < 1:
        some = some[~comment]
    value, word = kinds(some)
    rich = value.sum(axis=1) >= value.sum(axis=1).max() / 2
    values, words = value[rich].sum(axis=0), word[rich].sum(axis=0)
    return np.flatnonzero((values > words) & (values >= 0.1 * rich.sum()))


@dataclass(frozen=True)
class Head:
    """The top of a table, as rows of the grid."""

    top: int  # the header, or else the first row of data
    body: int  # the first row of data
    skip: int  # lines of the file above the top
    names: list[str]  # empty without a header
    width: int  # how many cells the header was written with


def _head(grid: Grid, top: int, body: int, names: list[str] | None = None, width: int = 0) -> Head:
    return Head(top, body, int(grid.lines[top]) - 1, names or [], width)


def find_head(grid: Grid, options: ReadOptions, separator: str | None) -> Head:
    numeric = value_columns(grid)
    top = grid[: max(30, min(SPARE_LINES, 30_000 // len(grid.columns)))]
    if not len(numeric):
        return _head(top, 0, 0) if options.header is False else _with_header(top, 0, 1, separator)
    value, word = (kind[:, numeric] for kind in kinds(top))
    comment = is_comment(top)
    comment &= not comment.all()
    values, words = value.sum(axis=1) * ~comment, word.sum(axis=1)
    filled = is_filled(top.flat()).reshape(-1, len(top)).sum(axis=0)
    is_data = (values > words) & (values >= min(2, np.median(values[values > 0]) if values.any() else 1))
    usual = np.median(filled[is_data]) if is_data.any() else filled.max()
    wide = (filled > usual / 2) | ((filled == usual / 2) & (words > 0) & ~_starts_filled(top))
    labels = np.flatnonzero((words > 0) & (values == 0) & wide & ~comment)
    first = int((is_data & (wide | (values > 1))).argmax()) if is_data.any() else int((values > 0).argmax())

    if options.header is False:
        start = 0 if options.skip is not None else first
        return _head(top, start, start)
    if options.header and options.skip is not None:
        return _with_header(top, 0, _below_labels(0, first, values, words), separator)

    above = labels[labels < first]
    later = labels[(labels > first) & (labels <= first + 5) & (labels < len(top) - 2)]
    if not len(above) and len(later) and options.skip is None and filled[later[0]] > filled[: later[0]].max():
        above, first = later[:1], int(later[0]) + 1  # those numbers belonged to the title
    if len(above):
        row = _header_among(top, above, filled)
        if not _numbers_as_names(top, first, numeric) or filled[row] >= filled[first]:
            return _with_header(top, row, _below_labels(row, first, values, words), separator)
    if first and comment[first - 1] and (head := _commented_header(top, first, separator)):
        return head
    before = first - 1
    if first and wide[before] and words[before] and not comment[before]:
        if not _numbers_as_names(top, before, numeric) and not options.header:
            raise _header_question(top, before)
        return _with_header(top, before, first, separator)
    if options.header or _numbers_as_names(top, first, numeric):
        return _with_header(top, first, first + 1, separator)
    while first and not words[first - 1] and not comment[first - 1] and grid.widths[first - 1] >= usual:
        if not values[first - 1] and filled[first - 1] < usual:
            break
        first -= 1  # a first row with gaps is data too
    return _head(top, first, first)


def _starts_filled(grid: Grid) -> Mask:
    used = [column for column in grid.columns if is_filled(column).any()]
    return is_filled(used[0])


def _header_among(grid: Grid, labels: Rows, filled: Rows) -> int:
    """The last of the fullest rows of words, unless that one gives the units of the one above."""
    full = labels[filled[labels] >= filled[labels].max() - 1]
    row = int(full[-1])
    while row - 1 in labels and grid.lines[row] == grid.lines[row - 1] + 1:
        cells = as_cells([cell for cell in grid.row(row) if cell])
        units = matches(cells, UNIT).mean() >= 0.5 and not grid.row(row - 1)[0].endswith(":")
        if filled[row - 1] < filled[row] or not (units or filled[row] > 2 or filled[row - 1] > filled[row]):
            break
        row -= 1
    return row


def _below_labels(header: int, first: int, values: Rows, words: Rows) -> int:
    """The first row after the header and the rows of words, such as units, that follow it."""
    body = header + 1
    while body < first and not values[body] and words[body]:
        body += 1
    return body


def _numbers_as_names(grid: Grid, row: int, numeric: Rows) -> bool:
    """Whether the row names its columns by years, or 0, 1, 2 as pandas does, unlike the rows below."""
    cells = grid.row(row)
    places = [place for place in numeric if is_number(as_cells([cells[place]]))[0]][:50]
    names = [cells[place] for place in places]
    below = [grid.columns[place][row + 1 :] for place in places]
    if not names or not len(below[0]):
        return False
    if all(re.fullmatch(r"(19|20)\d\d", name) for name in names):
        distinct = len(set(names)) == len(names) and (len(names) > 1 or len(numeric) > 1)
        alone = len(names) == len(numeric) == len(cells) or (len(names) == 1 and "" in cells)
        alike = any(matches(column, r"[12]\d{3}(\.\d*)?(e0)?").any() for column in below)
        return distinct and not alike and not (alone and len(names) < 3)
    counting = names == [str(place) for place in range(len(names))] and len(names) > 1
    indexed = not cells[0] and matches(grid.columns[0][row + 1 : row + 3], "0|1").all()
    fractions = all(matches(column, r".*\d[.,]\d.*").all() for column in below)
    return bool(
        counting and (indexed or (fractions and not matches(below[0], r".*e0").any() and len(names) > 2))
    )


def _with_header(grid: Grid, row: int, body: int, separator: str | None) -> Head:
    if is_comment(grid[row : row + 1])[0] and (head := _commented_header(grid, row + 1, separator)):
        return head
    names = [re.sub(r"^(-?\d+\.\d+)e0$", r"\1", name) for name in grid.row(row)]
    return _head(grid, row, body, names, int(grid.widths[row]))


def _commented_header(grid: Grid, body: int, separator: str | None) -> Head | None:
    """The header that NumPy writes as a comment, "# x y", whatever separates the rows below."""
    if body >= len(grid):
        return None
    cells, width = grid.row(body - 1)[: grid.widths[body - 1]], int(grid.widths[body])
    if separator != " " and len(cells) == width and re.fullmatch(r"#( of .*)?", cells[0]) and all(cells):
        return _head(grid, body - 1, body, cells, width)
    line = (separator or "\t").join(cells).lstrip("#%/ ").rstrip(separator)
    for pattern in (re.escape(separator or "\t"), r"[,;\t]", r"[,;\s]+"):
        names = [name.strip() for name in re.split(pattern, line)]
        if len(names) == width and not is_value(as_cells(names)).any():
            return _head(grid, body - 1, body, names, width)
    return None


def _header_question(grid: Grid, row: int) -> Ambiguous:
    line = int(grid.lines[row])
    return Ambiguous(
        f"Line {line}, {quoted(' '.join(grid.row(row)))}, mixes words and numbers, so it may be the header "
        "or a row of data. Say which, with the options header and skip.",
        [
            ("It names the columns", {"header": True, "skip": line - 1}),
            ("It is data", {"header": False, "skip": line - 1}),
            ("Skip it", {"header": False, "skip": line}),
        ],
    )
