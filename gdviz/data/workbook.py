"""Excel and OpenDocument workbooks: their sheets, and one sheet's cells as text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from gdviz import limits, progress
from gdviz.data.archive import Place, ods_merged_ranges, unpacked, unsaved_formulas
from gdviz.data.arrays import written
from gdviz.data.cells import Cells, is_formula, mostly, quoted, reporting
from gdviz.data.grid import Grid, require_size
from gdviz.data.layout import is_value, value_columns
from gdviz.data.options import Notice
from gdviz.errors import InputError
from gdviz.text import listing

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((ZIP, OLD_EXCEL))


def read_workbook(
    raw: bytes, sheet: str | None, skip: int
) -> tuple[Grid, str, tuple[str, ...], list[str | Notice]]:
    """The cells of `sheet`, or of the first one with a table of numbers; its name; all names; and notes."""
    with _refusing_damage(), progress.within(0, 0.3):
        parts = unpacked(raw) if raw.startswith(ZIP) else {}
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
        with progress.within(0.3, 1):
            grid, notes = _cells(book, parts, name, skip)
        formulas = sum(mostly(is_formula, column) for column in grid.cells[:100].T)
        tried.append((min(len(value_columns(grid)) + formulas, 2), len(grid), name, grid, notes))
        if tried[-1][0] == 2 and len(grid) > 3:
            break
    *_, name, grid, notes = max(tried, key=lambda each: each[:2])
    read = f"Read sheet {quoted(name)}."
    if sheet is None and len(names) > 1:
        others = f"{read} The option sheet chooses among {listing(map(quoted, names[:10]))}."
        return grid, name, names, [Notice(others, urgent=False), *notes]
    return grid, name, names, [read, *notes]


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic in calamine's Rust is not an Exception. Nor is an interruption, which must pass.
        is_damage = isinstance(error, Exception) or type(error).__name__ == "PanicException"
        if isinstance(error, InputError) or not is_damage:
            raise
        raise InputError(
            "This file is not a workbook that can be opened: it may be damaged, locked by a password, "
            "or an archive. Save the table again as .xlsx or CSV."
        ) from error


def _cells(book: CalamineWorkbook, parts: dict[str, bytes], name: str, skip: int) -> tuple[Grid, list[str]]:
    with _refusing_damage():
        ods, place = parts.get("content.xml"), book.sheet_names.index(name)
        sheet = book.get_sheet_by_name(name, load_merged_cells=not ods)
        merged = list(ods_merged_ranges(ods, place)) if ods else sheet.merged_cell_ranges
        formulas = unsaved_formulas(parts, place, name)
        height, width = np.max([sheet.end or (0, 0), *formulas], axis=0) + 1
        require_size(height, width)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        cells = np.full((height, width), "", object)
        for row, values in enumerate(reporting(rows, 2 * height)):
            cells[row, : len(values)] = list(map(_written, values))
    for cell, formula in formulas.items():
        cells[cell] = formula
    notes = ["A merged cell counts in each row that it spans."] if _fill_merged(cells, merged) else []
    first = int((cells != "").any(axis=0).argmax())
    with progress.within(0.5, 1):
        return Grid.of(enumerate(reporting(cells[skip:, first:].tolist(), height), skip + 1)), notes


def _fill_merged(cells: Cells, merged: list[tuple[Place, Place]]) -> bool:
    """Copy merged cells downwards, and numbers in a table sideways too. A title stays one cell."""
    areas = [cells[top : bottom + 1, left : right + 1] for (top, left), (bottom, right) in merged]
    limits.require(sum(area.size for area in areas), limits.CELLS, "merged cells", "Save the sheet as CSV.")
    for area, ((top, _), _) in zip(areas, merged, strict=True):
        if area.size and area[0, 0]:
            in_table = is_value(area[0, 0]) and np.count_nonzero(cells[top]) > 1
            area[:, : None if in_table else 1] = area[0, 0]
    return any(len(area) > 1 for area in areas)


def _written(cell: object) -> str:
    return cell.value if isinstance(cell, CellError) else written(cell)
