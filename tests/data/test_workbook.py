import datetime
import io
import zipfile

import openpyxl
import pandas as pd
import pytest

from gdviz import limits
from gdviz.data.reader import ReadOptions, read_bytes
from gdviz.errors import InputError

TABLE = [["x", "y"], [1, 1.234], [2, 2.5], [3, 1 / 3], [4, 1e-20]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods():
    pd.DataFrame(TABLE[1:], columns=TABLE[0]).to_excel(file := io.BytesIO(), engine="odf", index=False)
    return file.getvalue()


def edited(raw, old, new):
    with zipfile.ZipFile(io.BytesIO(raw)) as source, zipfile.ZipFile(file := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return file.getvalue()


def test_both_formats_give_the_stored_numbers():
    for raw in (saved(workbook(data=TABLE)), ods()):
        assert read_bytes(raw, "misnamed.csv").table.to_frame().to_numpy().tolist() == TABLE[1:]


def test_the_first_sheet_with_a_table_is_the_default():
    raw = saved(workbook(empty=[], about=[["Notes"], ["Version", 2]], data=TABLE, more=[["a", "b"], [5, 6]]))
    reading = read_bytes(raw, "a.xlsx")
    assert (reading.options.sheet, reading.sheets) == ("data", ("empty", "about", "data", "more"))
    assert list(read_bytes(raw, "a.xlsx", ReadOptions(sheet="More")).table.to_frame()) == ["a", "b"]
    with pytest.raises(InputError, match="The sheets are “empty”"):
        read_bytes(raw, "a.xlsx", ReadOptions(sheet="other"))


def test_a_table_away_from_the_corner_with_typed_cells():
    day = datetime.datetime(2024, 1, 2)
    rows = [["Title"], [], ["day", "x", "y"], [day, 1.234, "1,5"], [day, 2.345, "#DIV/0!"], [day, 3, "2.000"]]
    reading = read_bytes(saved(workbook(data=[[], *([None, *row] for row in rows)])), "a.xlsx")
    assert reading.table.to_frame().fillna({"y": -1}).to_dict("list") == {
        "day": [day] * 3,
        "x": [1.234, 2.345, 3],
        "y": [1.5, -1, 2000],
    }
    assert reading.table.lines.tolist() == [5, 6, 7]
    assert "“y” has no number on line 6: “#DIV/0!”." in reading.table.notes


def test_a_huge_sparse_sheet_is_refused():
    book = workbook(data=TABLE)
    book["data"]["XFD1000000"] = 1
    repeated = edited(ods(), b"<table:table-row>", b'<table:table-row table:number-rows-repeated="9000000">')
    for raw in (saved(book), repeated):
        with pytest.raises(InputError, match="Too many"):
            read_bytes(raw, "a")


def test_formatting_far_from_the_table_is_harmless():
    book = workbook(data=TABLE)
    book["data"]["XFD1000000"].number_format = "0.00"
    padding = (
        b'<table:table-row table:number-rows-repeated="1048000">'
        b'<table:table-cell table:number-columns-repeated="1024"/></table:table-row></table:table>'
    )
    for raw in (saved(book), edited(ods(), b"</table:table>", padding)):
        assert read_bytes(raw, "a").table.to_frame().shape == (4, 2)


def test_the_limit_applies_to_the_unpacked_size(monkeypatch):
    raw = saved(workbook(data=TABLE * 500))
    monkeypatch.setattr(limits, "FILE_BYTES", 2 * len(raw))
    with pytest.raises(InputError, match="unpacked"):
        read_bytes(raw, "a.xlsx")


def test_a_damaged_workbook_is_refused():
    raw = saved(workbook(data=TABLE))
    for damaged in (raw[:500], edited(raw, b"</sheetData>", b"<c r="), b"\xd0\xcf\x11\xe0" + bytes(600)):
        with pytest.raises(InputError, match="damaged"):
            read_bytes(damaged, "a.xlsx")
