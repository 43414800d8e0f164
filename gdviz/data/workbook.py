"""Excel and OpenDocument workbooks: their sheets, and one sheet's cells as text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from gdviz.data.archive import require_modest
from gdviz.data.arrays import written
from gdviz.data.cells import quoted
from gdviz.data.grid import Grid, require_size
from gdviz.data.layout import value_columns
from gdviz.errors import InputError
from gdviz.text import listing

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((ZIP, OLD_EXCEL))


def read_workbook(raw: bytes, sheet: str | None, skip: int) -> tuple[Grid, str, tuple[str, ...]]:
    """The cells of `sheet`, or of the first sheet with a table of numbers; its name; and all the names."""
    with _refusing_damage():
        if raw.startswith(ZIP):
            require_modest(raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = tuple(each.name for each in sheets)
    if not names:
        raise InputError("This workbook has no sheet of cells. Choose another file.")
    if sheet is not None:
        wanted = [name for name in names if name.strip().casefold() == sheet.strip().casefold()]
        if not wanted:
            raise InputError(
                f"There is no sheet {quoted(sheet)}. The sheets are {listing(map(quoted, names))}."
            )
    else:
        wanted = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible] or list(names)
    tried = []
    for name in wanted:
        grid = _cells(book, name, skip)
        tried.append((min(len(value_columns(grid)), 2), len(grid), name, grid))
        if tried[-1][0] == 2 and len(grid) > 3:
            break
    *_, name, grid = max(tried, key=lambda each: each[:2])
    return grid, name, names


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine's Rust is not an Exception
        raise InputError(
            "This file is not a workbook that can be opened: it may be damaged, locked by a password, "
            "or an archive. Save the table again as .xlsx or CSV."
        ) from error


def _cells(book: CalamineWorkbook, name: str, skip: int) -> Grid:
    with _refusing_damage():
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        require_size(sheet.height, sheet.width)
        rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    numbered = enumerate((list(map(_written, row)) for row in rows), (sheet.start or (0, 0))[0] + 1)
    return Grid.of((line, row) for line, row in numbered if line > skip)


def _written(cell: object) -> str:
    return cell.value if isinstance(cell, CellError) else written(cell)
