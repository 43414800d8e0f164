"""Text files: which separator makes a table of numbers, and the cells that it gives."""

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
UNSPLIT = r".*(?:\d[\t;|,]|[\t;|,] *-?\d|\d +-?\d).*"  # a cell with a number stuck to something else


def read_text(raw: bytes, separator: Separator | None, skip: int) -> tuple[Grid, Separator]:
    text = _as_utf8(raw)
    require_size(text.count(b"\n"), 1)
    if declared := re.match(rb'"?sep=([\t;|, ])"?[\t;|,]*\n', text, re.IGNORECASE):
        separator = separator or next(each for each in SEPARATORS if each.encode() == declared[1])
        skip = max(skip, 1)
    if skip:
        text = b"".join(text.split(b"\n", skip)[skip:])
    sample = _sample_lines(text)
    separator = separator or max(SEPARATORS, key=lambda each: _merit(sample, each))
    widths = Counter(len(_split(line, separator)) for line in sample)
    grid = _cells(text, separator, max(widths, key=widths.__getitem__, default=1))
    return Grid(grid.columns, grid.lines + skip, grid.widths).tidied(), separator


def _as_utf8(raw: bytes) -> bytes:
    """The file in UTF-8, with each line ended by a line feed."""
    decoded = charset_normalizer.from_bytes(
        raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
    ).best()
    if decoded is None or "\0" in str(decoded):
        raise InputError("This file is neither text nor a workbook. Save the table as CSV (UTF-8) or .xlsx.")
    text = str(decoded).encode()
    if b"\r" in text:
        text = text.replace(b"\r", b"" if b"\n" in text else b"\n")
    return text if text.endswith(b"\n") else text + b"\n"


def _sample_lines(text: bytes) -> list[str]:
    """Lines from the start and from the middle, since a preamble can be long."""
    lines = text[:SAMPLE_BYTES].split(b"\n")
    if len(text) > SAMPLE_BYTES:
        lines = lines[:-1][:SAMPLE_LINES] + text[len(text) // 2 :][:SAMPLE_BYTES].split(b"\n")[1:-1] or lines
    written = [line.decode(errors="ignore") for line in lines if line.strip()]
    written = [line for line in written if not line.startswith("#")] or written
    return written[:SAMPLE_LINES] + written[SAMPLE_LINES:][-SAMPLE_LINES:]


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise InputError("This file has a line far too long for a table. Save the table as CSV.") from None


def _merit(sample: list[str], separator: str) -> float:
    """High if the separator frees every number, and gives the lines one width."""
    rows = [row for line in sample if len(row := _split(line, separator)) > 1]
    if not rows:
        return 0
    cells = as_cells([cell.strip() for row in rows for cell in row])
    row_of = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    value = is_value(cells)
    freed, stuck = np.bincount(row_of, value), np.bincount(row_of, ~value & matches(cells, UNSPLIT))
    alike = max(Counter(map(len, rows)).values())
    merit = float(np.sum(freed / np.maximum(freed + stuck, 1)) + alike / 2)
    return merit if len(rows) > len(sample) / 10 else 0


def _single_spaced(text: bytes) -> bytes:
    codes = np.frombuffer(text.replace(b"\t", b" "), np.uint8)
    space = codes == ord(" ")
    after_blank = np.append(True, (space | (codes == ord("\n")))[:-1])
    return codes[~(space & after_blank)].tobytes().replace(b" \n", b"\n")


def _cells(text: bytes, separator: str, width: int) -> Grid:
    """Arrow splits the rows of the usual width, fast, and hands back the others."""
    require_size(0, width)
    if separator == " ":
        text = _single_spaced(text)
    elif b'"' in text:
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
    columns = [column.combine_chunks() for column in table.columns]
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
    lines = np.arange(1, len(widths) + 1)
    if b'"' in text and len(widths) != text.count(b"\n"):
        lines += _extra_lines(Grid(columns, lines, widths), separator, width)
    return Grid(columns, lines, widths)


def _extra_lines(grid: Grid, separator: str, width: int) -> np.ndarray:
    """How far line breaks inside quotes push each row down. A stray quote would swallow rows: refuse it."""
    breaks = sum(np.asarray(pc.count_substring(column, "\n")) for column in grid.columns)
    pushed = np.cumsum(breaks) - breaks
    row_like = rf".*\n[-\d.]+(?:[{separator}][^\n{separator}]*){{{min(width, 100) - 1},}}(?:\n.*)?"
    for column in grid.columns:
        if (swallowed := np.flatnonzero(matches(column, row_like))).size:
            line = grid.lines[swallowed[0]] + pushed[swallowed[0]]
            raise InputError(
                f'A quote (") on line {line} is not closed, and hides the rows below. Remove it.'
            )
    return pushed
