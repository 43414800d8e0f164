"""What the XML inside a workbook says, and calamine does not: its size, and its unsaved formulas.

The size is checked first, because a tiny file can describe an enormous sheet.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from html import unescape
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from gdviz import limits
from gdviz.data.cells import reporting
from gdviz.errors import InputError

SHEET_CELLS = 10_000_000  # a sheet is loaded as a full rectangle, empty cells and all

FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,9})(\d{1,12})["'][^>/]{0,200}>""")
SHARED_TEXT = re.compile(rb"""t(?<=\st)=["']s["'][^>]{0,200}>\s*<(?:\w+:)?v>(\d{1,12})<""")
ODS_PART = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])")
FORMULA_CELL = re.compile(
    rb"""\sr=["'](?P<column>[A-Za-z]{1,9})(?P<row>\d{1,12})["'](?P<attributes>[^>/]{0,200})>\s*"""
    rb"""<(?:\w+:)?f\b[^>]{0,200}>(?P<formula>[^<]*)(?:</(?:\w+:)?f>\s*)?(?:<(?:\w+:)?v>(?P<value>[^<]*))?"""
)

Place = tuple[int, int]  # a cell's row and column, from 0


def unpacked(raw: bytes) -> dict[str, bytes]:
    """The parts of a zipped workbook, unless it is too large."""
    archive = ZipFile(io.BytesIO(raw))
    _require_bytes(sum(member.file_size for member in archive.infolist()))
    parts = {member.filename: archive.read(member) for member in archive.infolist()}
    if "xl/workbook.bin" in parts:
        raise InputError("This is a binary workbook (.xlsb). Save it as .xlsx or CSV.")
    sizes = _ods_sizes(parts["content.xml"]) if "content.xml" in parts else _xlsx_sizes(parts)
    for cells, text_bytes in sizes:
        _require_bytes(text_bytes)
        remedy = "Delete any stray cells far from the table, or save the sheet as CSV."
        limits.require(cells, SHEET_CELLS, "cells between the corners of a sheet", remedy)
    return parts


def _require_bytes(amount: int) -> None:
    limits.require(amount, limits.FILE_BYTES, "bytes in the unpacked workbook", "Save the sheet as CSV.")


def _xlsx_sizes(parts: dict[str, bytes]) -> Iterator[tuple[int, int]]:
    """Each sheet's extent, and the bytes of the shared texts that it repeats."""
    shared = b"".join(xml for name, xml in parts.items() if name.lower().endswith("sharedstrings.xml"))
    lengths = dict(enumerate(map(len, re.split(rb"<(?:\w+:)?si[\s/>]", shared)[1:])))
    for xml in parts.values():
        if b"sheetData" in xml:
            columns, rows = set(), set()
            for cell in reporting(FILLED_CELL.finditer(xml)):  # findall would hold up every other visitor
                columns.add(cell[1])
                rows.add(cell[2])
            extent = max(map(_column_number, columns), default=0) * max(map(int, rows), default=0)
            yield extent, sum(lengths.get(int(cell[1]), 0) for cell in reporting(SHARED_TEXT.finditer(xml)))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _ods_sizes(xml: bytes) -> Iterator[tuple[int, int]]:
    """The same for OpenDocument, which writes a repeated row or cell only once."""
    for _, cells in groupby(_ods_cells(xml), key=lambda cell: cell.sheet):
        width = height = text_bytes = 0
        for cell in cells:
            width, height = max(width, cell.columns.stop), cell.rows.stop
            text_bytes += (
                (cell.rows.stop - cell.rows.start) * (cell.columns.stop - cell.columns.start) * cell.size
            )
        yield width * height, text_bytes


class _OdsCell(NamedTuple):
    sheet: int
    rows: range  # over which it repeats
    columns: range
    attributes: bytes
    size: int


def _ods_cells(xml: bytes) -> Iterator[_OdsCell]:
    """The cells that hold a value or a formula."""
    sheet, rows, columns = -1, range(0), range(0)
    pieces = ODS_PART.split(xml)
    for tag, rest in reporting(zip(pieces[1::2], pieces[2::2], strict=True)):
        attributes = rest.partition(b">")[0]
        repeats = _amount(attributes, b"-repeated")
        if tag == b"table":
            sheet, rows = sheet + 1, range(0)
        elif tag == b"table-row":
            rows, columns = range(rows.stop, rows.stop + repeats), range(0)
        else:
            columns = range(columns.stop, columns.stop + repeats)
            if b"value" in attributes or b"formula" in attributes:
                yield _OdsCell(sheet, rows, columns, attributes, len(rest))


def _amount(attributes: bytes, name: bytes) -> int:
    found = re.search(name + rb"""=["'](\d+)""", attributes) if name in attributes else None
    return int(found[1]) if found else 1


def ods_merged_ranges(xml: bytes, sheet: int) -> Iterator[tuple[Place, Place]]:
    """The first and the last cell of each."""
    for cell in _ods_cells(xml) if b"-spanned" in xml else ():
        if cell.sheet == sheet and b"-spanned" in cell.attributes:
            height, width = (_amount(cell.attributes, side + b"-spanned") for side in (b"rows", b"columns"))
            for row in cell.rows:
                yield (row, cell.columns.start), (row + height - 1, cell.columns.start + width - 1)


def unsaved_formulas(parts: dict[str, bytes], sheet: int, name: str) -> dict[Place, str]:
    """The formulas of a sheet that a program wrote, and that nothing has worked out yet."""
    if "content.xml" in parts:
        cells = _ods_cells(parts["content.xml"]) if b"formula=" in parts["content.xml"] else ()
        return {
            (cell.rows.start, cell.columns.start): "=…"
            for cell in cells
            if cell.sheet == sheet and b"formula=" in cell.attributes and b"value" not in cell.attributes
        }
    xml = _xlsx_sheet(parts, name)
    found = list(reporting(FORMULA_CELL.finditer(xml))) if re.search(rb"[<:]f[\s>]", xml) else []
    # Some programs put 0 in place of every value, and ask for the workbook to be worked out when it opens.
    zeros = b"fullCalcOnLoad" in parts.get("xl/workbook.xml", b"") and all(
        cell["value"] == b"0" for cell in found
    )
    return {
        (int(cell["row"]) - 1, _column_number(cell["column"]) - 1): "="
        + (unescape(cell["formula"].decode()) or "…")
        for cell in found
        if zeros or not (cell["value"] or b'"str"' in cell["attributes"])
    }


def _xlsx_sheet(parts: dict[str, bytes], name: str) -> bytes:
    if not (links := parts.get("xl/_rels/workbook.xml.rels")):
        return b""
    sheet = next(
        each
        for each in fromstring(parts["xl/workbook.xml"]).iterfind(".//{*}sheet")
        if each.get("name") == name
    )
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    target = next(each.get("Target", "") for each in fromstring(links) if each.get("Id") == link)
    return parts.get(posixpath.join("/xl", target).lstrip("/"), b"")
