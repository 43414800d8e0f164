"""How large a zipped workbook is once opened. A tiny file can describe an enormous sheet."""

import io
import re
from collections.abc import Iterator
from zipfile import ZipFile

from gdviz import limits
from gdviz.errors import InputError

SHEET_CELLS = 10_000_000  # a sheet is loaded as a full rectangle, empty cells and all

FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,9})(\d{1,12})["'][^>/]{0,200}>""")
SHARED_TEXT = re.compile(rb"""t(?<=\st)=["']s["'][^>]{0,200}>\s*<(?:\w+:)?v>(\d{1,12})<""")
ODS_PART = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])")
ODS_REPEATS = re.compile(rb"""-repeated=["'](\d+)""")


def require_modest(raw: bytes) -> None:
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


def _require_bytes(amount: int) -> None:
    limits.require(amount, limits.FILE_BYTES, "bytes in the unpacked workbook", "Save the sheet as CSV.")


def _xlsx_sizes(parts: dict[str, bytes]) -> Iterator[tuple[int, int]]:
    """Each sheet's extent, and the bytes of the shared texts that it repeats."""
    shared = b"".join(xml for name, xml in parts.items() if name.lower().endswith("sharedstrings.xml"))
    lengths = dict(enumerate(map(len, re.split(rb"<(?:\w+:)?si[\s/>]", shared)[1:])))
    for xml in parts.values():
        if b"sheetData" in xml:
            columns, rows = set(), set()
            for cell in FILLED_CELL.finditer(xml):  # findall would hold up every other visitor until its end
                columns.add(cell[1])
                rows.add(cell[2])
            extent = max(map(_column_number, columns), default=0) * max(map(int, rows), default=0)
            yield extent, sum(lengths.get(int(cell[1]), 0) for cell in SHARED_TEXT.finditer(xml))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _ods_sizes(xml: bytes) -> Iterator[tuple[int, int]]:
    """The same for OpenDocument, which writes a repeated row or cell only once."""
    row = column = width = height = text_bytes = 0
    row_repeats = 1
    pieces = ODS_PART.split(xml)
    for tag, rest in zip(pieces[1::2], pieces[2::2], strict=True):
        attributes = rest.partition(b">")[0]
        repeats = int(found[1]) if (found := ODS_REPEATS.search(attributes)) else 1
        if tag == b"table":
            yield width * height, text_bytes
            row = width = height = 0
        elif tag == b"table-row":
            row, row_repeats, column = row + repeats, repeats, 0
        else:
            column += repeats
            if b"value" in attributes or b"formula" in attributes:
                width, height = max(width, column), row
                text_bytes += repeats * row_repeats * len(rest)
    yield width * height, text_bytes
