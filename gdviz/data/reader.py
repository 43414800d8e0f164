"""A file as people save it, read into a table, with notes on how it was read."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from gdviz import limits, progress
from gdviz.data.body import aligned_names, data_rows
from gdviz.data.bulk import Middle, OddBlocks, is_large
from gdviz.data.cells import Rows, mostly, quoted, some_filled
from gdviz.data.conversion import Conversion
from gdviz.data.delimited import TextFile
from gdviz.data.durations import is_duration
from gdviz.data.grid import Grid, lines_named, require_columns
from gdviz.data.layout import Head, find_head, without_preamble
from gdviz.data.options import SEPARATORS, Notice, ReadOptions
from gdviz.data.orientation import lies_in_rows, transposed
from gdviz.data.table import Table
from gdviz.data.values import values_of
from gdviz.data.workbook import is_workbook, read_workbook
from gdviz.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

AUTOMATIC = ReadOptions()
CELLS_SHARE = 0.5  # of the work goes into splitting a file into cells, and the rest into converting them
TRANSPOSED = Notice(
    "The series lie in rows, so the table was transposed.", (("Read it as it stands", {"transpose": False}),)
)
MAY_BE_TRANSPOSED = Notice(
    "The table has more columns than rows. If its series lie in rows, transpose it.",
    (("Transpose it", {"transpose": True}),),
)


@dataclass(frozen=True, eq=False)
class Reading:
    table: Table
    options: ReadOptions  # as resolved; None where one does not apply
    sheets: tuple[str, ...]


def read_table(source: str | os.PathLike[str] | IO[Any], **options: Any) -> "pd.DataFrame":
    """Read the table in a CSV, text or workbook file.

    Args:
        source: The path of a local file, or an open file.
        **options: The fields of `ReadOptions`. Whatever is not given is worked out from the file.

    Returns:
        A DataFrame of float64, datetime64 and str columns. `attrs["notes"]` says how the file was read.

    Example:
        >>> import io
        >>> read_table(io.StringIO("x;y\\n1;2,5\\n2;4"))["y"].tolist()
        [2.5, 4.0]
    """
    settings = ReadOptions.of(**options)
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else str(getattr(source, "name", ""))
    table = read_bytes(_content(source, name), Path(name).name, settings).table
    frame = table.to_frame()
    for label, column in table.columns.items():  # a Table keeps durations as they were written, to show them
        if column.dtype == object and mostly(is_duration, some_filled(column)):
            variable, frame[label] = values_of(column, label)
            frame.attrs = {key: [*notes, variable.note] for key, notes in frame.attrs.items()}
    return frame


def _content(source: str | os.PathLike[str] | IO[Any], name: str) -> bytes:
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).expanduser().open("rb") as file:
                return file.read(limits.FILE_BYTES + 1)
        content = source.read(limits.FILE_BYTES + 1)
        return content.encode() if isinstance(content, str) else content
    except (OSError, ValueError, AttributeError, RuntimeError) as error:
        why = getattr(error, "strerror", None) or error
        remedy = "Download it first." if "://" in name else "Give the path of a file, or an open file."
        raise InputError(f"Cannot read {name or 'the source'}: {why}. {remedy}") from None


def read_bytes(raw: bytes, name: str, options: ReadOptions = AUTOMATIC) -> Reading:
    """The table in a file's content. The content decides the format; `name` is only for messages."""
    if len(raw) > limits.FILE_BYTES:
        raise InputError(
            f"{_called(name)} is over the limit of {limits.FILE_BYTES >> 20} MB. Keep fewer rows or columns."
        )
    if is_workbook(raw):
        with progress.within(0, CELLS_SHARE):
            grid, sheet, sheets, notes = read_workbook(raw, options.sheet, options.skip or 0)
        with progress.within(CELLS_SHARE, 1):
            return Reading(*_table(grid, name, options.replace(sheet=sheet, separator=None), notes), sheets)
    file = TextFile(raw, options)
    options = options.replace(sheet=None, separator=file.separator, encoding=file.encoding)

    def reading(grid: Grid, middle: Middle | None = None) -> Reading:
        return Reading(*_table(grid, name, options, file.notices, b'"' in raw, middle), ())

    if is_large(file) and not options.transpose:
        try:
            middle = Middle(file)
            with suppress(OddBlocks):
                return reading(middle.grid(), middle)
            return reading(middle.grid(), middle)  # the grid now holds the odd blocks too
        except limits.OverLimit:
            raise
        except InputError:
            pass  # the whole file may settle what its parts leave open
    with progress.within(0, CELLS_SHARE):
        grid = file.grid()
    with progress.within(CELLS_SHARE, 1):
        return reading(grid)


def _called(name: str) -> str:
    return quoted(name) if name else "The file"


def _table(
    grid: Grid,
    name: str,
    options: ReadOptions,
    first_notes: Sequence[str | Notice],
    has_quotes: bool = False,
    middle: Middle | None = None,
) -> tuple[Table, ReadOptions]:
    """The table among a file's cells, and the options that were found."""
    what = f"Sheet {quoted(options.sheet)}" if options.sheet else _called(name)
    if not len(grid):
        below = f" below line {options.skip}" if options.skip else ""
        raise InputError(f"{what} is empty{below}. Choose one with a table of numbers.")
    notes, separator = list(first_notes), options.separator
    if separator and grid.cells.shape[1] > 1:
        notes.append(f"Columns are separated by {SEPARATORS[separator]}.")
    in_rows = options.transpose
    if in_rows is None:
        in_rows = lies_in_rows(grid) if options.header is None else False
        if in_rows:
            notes.append(TRANSPOSED)
        elif in_rows is None:
            notes.append(MAY_BE_TRANSPOSED)
    if in_rows:
        notes.append("Lines are counted along the rows: line 1 is the file's first column.")
        grid, separator = transposed(grid), None
    require_columns(grid.cells.shape[1])
    all_lines, grid = grid.lines, without_preamble(grid)
    head = find_head(grid, options.replace(skip=None) if in_rows else options, separator)
    body, skipped = data_rows(grid[head.body :], head, separator, settled=options.skip is not None)
    if not len(body):
        raise InputError(
            f"{what} has no rows of data below line {head.skip + 1}. Add some, or choose another."
        )
    names = aligned_names(body, head, separator, has_quotes)
    converted = Conversion(body, _places(body, names), options, middle)
    limits.require(len(converted.lines), limits.ROWS, "rows", "Use a sample of them.")
    notes += [*_head_notes(all_lines, grid, head, any(names)), *skipped, *converted.notes]
    texts = [note.text if isinstance(note, Notice) else note for note in notes]
    notices = [note for note in notes if isinstance(note, Notice)]
    skip = options.skip if in_rows else head.skip
    found = options.replace(header=bool(head.names), skip=skip, transpose=bool(in_rows), **converted.found())
    return Table(name, converted.columns, texts, converted.lines, notices), found


def _head_notes(all_lines: Rows, grid: Grid, head: Head, named: bool) -> Iterator[str | Notice]:
    if len(above := all_lines[all_lines <= head.skip]):
        yield Notice(f"Skipped {lines_named(above)}: above the table.", urgent=False)
    if named:
        yield f"Line {head.skip + 1} names the columns."
    elif head.names:
        yield Notice(f"Skipped line {head.skip + 1}: it does not have one name for each column.")
    else:
        yield "No row names the columns."
    if len(units := grid.lines[head.top + 1 : head.body]):
        yield Notice(f"Skipped {lines_named(units)}: units or other labels.", urgent=False)


def _places(body: Grid, names: list[str]) -> dict[str, int]:
    """The columns that have a name or a cell, each under a name of its own."""
    places: dict[str, int] = {}
    for place, written in enumerate(names):
        if written or any(body.cells[:, place]):
            name = base = " ".join(written.split()) or f"column {len(places) + 1}"
            copies = 1
            while name in places or (name != written and name in names):
                copies += 1
                name = f"{base} ({copies})"
            places[name] = place
    return places
