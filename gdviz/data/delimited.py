"""Text files: which separator makes a table of numbers, and the cells that it gives."""

import codecs
import csv
import re
from collections import Counter

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gdviz.data.cells import as_cells, matches
from gdviz.data.grid import Grid, require_size, transposed
from gdviz.data.layout import is_value
from gdviz.data.options import SEPARATORS, Separator
from gdviz.errors import InputError

SAMPLE_BYTES = 2**17
SAMPLE_LINES = 200
LINE_LENGTH = 2**17 - 1  # the csv module takes no longer cell
OTHER_FORMAT = re.compile(rb'\s*(?:\{\s*"|\[\s*[\[{]|<(?:!doctype|html|table|\?xml)|%PDF)', re.IGNORECASE)
WRAPPED = re.compile(r'"(?:[^"]|"")*"')
UNSPLIT = r".*(?:\d[\t;|,]|[\t;|,] *-?\d|\d +-?\d).*"  # a cell with a number stuck to something else


def read_text(raw: bytes, separator: Separator | None, skip: int) -> tuple[Grid, Separator]:
    text = _as_utf8(raw)
    if OTHER_FORMAT.match(text):
        raise InputError("This file is JSON, HTML, XML or PDF, not a table. Save the table as CSV or .xlsx.")
    breaks = int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))
    require_size(breaks, 1)
    if declared := re.match(rb'"?sep=([\t;|, ])"?[\t;|,]*\r?\n', text, re.IGNORECASE):
        separator = separator or next(each for each in SEPARATORS if each.encode() == declared[1])
        skip = max(skip, 1)
    if skip:
        text = b"".join(text.split(b"\n", skip)[skip:])
    text = _unwrapped(text)
    sample = _sample_lines(text)
    mark = separator = separator or max(SEPARATORS, key=lambda each: _merit(sample, each))
    if separator == " " and _has_wide_gaps(text, sample):
        text, mark = _tabbed(text), "\t"
        sample = _sample_lines(text)
    widths = Counter(len(_split(line, mark)) for line in sample)
    width = max(widths, key=widths.__getitem__, default=1)
    require_size(breaks, width)
    grid = _cells(text, mark, width, first_line=skip + 1)
    if b'"' in text and len(grid) != breaks - skip:
        grid = _with_quoted_breaks(grid, mark, width)
    return grid.tidied(), separator


def _as_utf8(raw: bytes) -> bytes:
    """The file in UTF-8, with a line feed at the end of each line."""
    readings = charset_normalizer.from_bytes(
        raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=np.inf
    )
    # The library ranks readings by how much they look like prose, which a table of numbers does not.
    reading = min(readings, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if reading is None or re.search("[\x01-\x08]", str(reading)[:1000]):
        raise InputError("This file is neither text nor a workbook. Save the table as CSV (UTF-8) or .xlsx.")
    text = raw if "utf_8" in reading.could_be_from_charset else str(reading).encode()
    text = text.removeprefix(codecs.BOM_UTF8)
    text = text.replace(b"\0", b"") if b"\0" in text else text
    if b"\r" in text and _has_lone_return(text):
        text = re.sub(rb"\r?\r?\n|\r", b"\n", text)
    return text if text.endswith(b"\n") else text + b"\n"


def _has_lone_return(text: bytes) -> bool:
    codes = np.frombuffer(text, np.uint8)
    return bool(((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))).any())


def _sample_lines(text: bytes) -> list[str]:
    """Lines from the start and from the middle, since a preamble can be long."""
    lines = text[:SAMPLE_BYTES].split(b"\n")
    if len(text) > SAMPLE_BYTES:
        middle = len(text) // 2
        lines = (
            lines[:-1][:SAMPLE_LINES] + text[middle : middle + SAMPLE_BYTES].split(b"\n")[1:-1][:SAMPLE_LINES]
            or lines
        )
    written = [line.decode(errors="ignore").rstrip("\r") for line in lines if line.strip()]
    written = [line for line in written if not line.startswith("#")] or written
    return written[:SAMPLE_LINES] + written[SAMPLE_LINES:][-SAMPLE_LINES:]


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    if len(line) > LINE_LENGTH:
        raise InputError("This file has a line far too long for a table. Put each row on a line of its own.")
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _merit(sample: list[str], separator: str) -> float:
    """High if the separator frees every number, and gives the lines one width."""
    marks = " \t" if separator == " " else separator
    lines = [line for line in sample if any(mark in line for mark in marks)]
    rows = [row for line in lines if len(row := _split(line, separator)) > 1]
    if not rows:
        return 0
    cells = as_cells([cell.strip() for row in rows for cell in row])
    row_of = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    value = is_value(cells)
    freed, stuck = np.bincount(row_of, value), np.bincount(row_of, ~value & matches(cells, UNSPLIT))
    widths = Counter(len(row) for row, values in zip(rows, freed, strict=True) if values)
    usual = max(widths, key=widths.__getitem__, default=len(rows[-1]))
    alike = sum(len(row) == usual for row in rows)
    return float(np.sum(freed / np.maximum(freed + stuck, 1)) + alike * (0.5 if widths else 0.01))


def _unwrapped(text: bytes) -> bytes:
    """A spreadsheet that took each line for one cell saves it with quotes round the whole line."""
    lines = _sample_lines(text) if text.startswith(b'"') else []
    if lines and re.search(r"[^\W\d][\w)\"]{0,9}[,;\t]\S", lines[0]) and all(map(WRAPPED.fullmatch, lines)):
        return re.sub(rb'(?m)^"|"(?=\r?$)', b"", text).replace(b'""', b'"')
    return text


def _has_wide_gaps(text: bytes, sample: list[str]) -> bool:
    """Whether single spaces lie within cells, as in "New York", and only wider gaps part the columns."""
    tabbed = _tabbed("\n".join(sample).encode()).decode().split("\n")
    return _merit(tabbed, "\t") > _merit(sample, " ") and not re.search(rb"\d [-+]?\.?\d", text)


def _tabbed(text: bytes) -> bytes:
    return b"\n".join(re.sub(rb"[ \t]{2,}", b"\t", line.strip()) for line in text.split(b"\n"))


def _single_spaced(text: bytes) -> bytes:
    """With one space between cells, and none at either end of a line."""
    codes = np.frombuffer(text.replace(b"\t", b" ").replace(b"\r", b" "), np.uint8)
    space = codes == ord(" ")
    needless = space & np.append(True, (space | (codes == ord("\n")))[:-1])
    codes = codes[~needless] if needless.any() else codes
    needless = (codes == ord(" ")) & np.append(codes[1:] == ord("\n"), True)
    return (codes[~needless] if needless.any() else codes).tobytes()


def _cells(text: bytes, separator: str, width: int, first_line: int) -> Grid:
    """Arrow splits the rows of the usual width, fast, and hands back the others."""
    if separator == " ":
        text = _single_spaced(text)
    elif b' "' in text[:SAMPLE_BYTES]:  # Arrow knows a quote only directly after the separator
        text = text.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(place) for place in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text or b"\n"),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    columns = [
        column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns
    ]
    widths = np.full(len(table) + len(ragged), width)
    if ragged:
        rows = [_split(line, separator) for line in ragged.values()]
        widths[list(ragged)] = [len(row) for row in rows]
        require_size(len(widths), widths.max())
        order = np.empty(len(widths), int)
        order[np.delete(np.arange(len(widths)), list(ragged))] = np.arange(len(table))
        order[list(ragged)] = len(table) + np.arange(len(rows))
        blanks = [pa.repeat("", len(table))] * (widths.max() - width)
        extra = transposed([[""] * width, *rows])
        columns = [
            pa.concat_arrays([a, b[1:]]).take(order) for a, b in zip(columns + blanks, extra, strict=True)
        ]
    return Grid(columns, np.arange(first_line, first_line + len(widths)), widths)


def _with_quoted_breaks(grid: Grid, separator: str, width: int) -> Grid:
    """Line breaks inside quotes push the later rows down. A stray quote swallows rows, and is refused."""
    breaks = sum(np.asarray(pc.count_substring(column, "\n")) for column in grid.columns)
    pushed = np.cumsum(breaks) - breaks
    cell, number = rf"[^\n{separator}]*", r"-?[\d.]+"
    full_row = rf".*\n(?:{cell}[{separator}]){{{min(width - 1, 999)}}}{cell}(?:\n.*)?"
    with_number = rf".*\n(?:[^\n]*[{separator}])?{number}(?:[{separator}\r\n].*)?"
    for column in grid.columns:
        rows = np.flatnonzero(matches(column, with_number))
        if len(rows) and len(swallowed := rows[matches(column.take(rows), full_row)]):
            line = grid.lines[swallowed[0]] + pushed[swallowed[0]]
            raise InputError(
                f'A quote (") on line {line} is not closed, and hides the rows below. Remove it.'
            )
    return Grid(grid.columns, grid.lines + pushed, grid.widths)
