"""Workbooks with formulas and merged cells, before and after a real spreadsheet program has saved them."""

import datetime
import shutil
import subprocess

import openpyxl
import pytest

from gdviz.data.reader import read_bytes, read_table
from gdviz.data.selection import select
from gdviz.errors import InputError
from tests.data.test_workbook import edited

DOSES, RAW = [1, 1, 2, 2, 4, 4], [2.1, 1.8, 4.2, 3.7, 8.3, 7.6]


@pytest.fixture(scope="module")
def unsaved(tmp_path_factory):
    book = openpyxl.Workbook()
    book.active.append(["About this workbook"])
    sheet = book.create_sheet("Doses & more")
    sheet.append([None, "Trial 3"])
    sheet.merge_cells("B1:F1")
    sheet.append([None, "dose", "raw", "response", "wait", "month"])
    for line, (dose, raw) in enumerate(zip(DOSES, RAW, strict=True), 3):
        wait, month = datetime.timedelta(minutes=30 * line), datetime.date(1960 + 2 * line, 11, 1)
        sheet.append([None, dose, raw, f"=C{line}*10", wait, month])
        sheet[f"F{line}"].number_format = "mmm-yy"
    for line in (3, 5, 7):
        sheet.merge_cells(f"B{line}:B{line + 1}")
    for label, formula in (("Together", "SUM"), ("Centre", "AVERAGE"), ("Spread", "STDEV")):
        sheet.append([None, label, f"={formula}(C3:C8)", f"={formula}(D3:D8)"])
    book.save(path := tmp_path_factory.mktemp("books") / "trial.xlsx")
    return path


@pytest.mark.parametrize("placeholder", [None, b"<v>0</v>"])
def test_formulas_without_values_are_named_as_the_cause(unsaved, placeholder):
    raw = unsaved.read_bytes()
    if placeholder:
        raw = edited(edited(raw, b"<v />", placeholder), b"<v></v>", placeholder)
    table = read_bytes(raw, "a.xlsx").table
    for call in (table.default_columns, lambda: select(table, "dose", "response")):
        with pytest.raises(InputError, match=r"“response” holds formulas, such as “=C3\*10”.*save it again"):
            call()
    sample = select(table, "dose", "raw")
    assert (sample.x[:, 0].tolist(), sample.y.tolist()) == (DOSES, RAW)
    assert "saved without its value" in " ".join(sample.notices)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("ending", ["xlsx", "ods", "xls"])
def test_a_workbook_saved_by_libreoffice(unsaved, ending, tmp_path):
    profile = f"-env:UserInstallation={(unsaved.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", ending, "--outdir", tmp_path, unsaved]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    frame = read_table(tmp_path / f"trial.{ending}")
    assert list(frame) == ["dose", "raw", "response", "wait", "month"]
    assert frame["dose"].tolist() == DOSES
    assert frame["response"].tolist() == pytest.approx([10 * raw for raw in RAW])
    assert frame["wait"].tolist() == pytest.approx([1.5, 2, 2.5, 3, 3.5, 4])
    assert frame["month"].dt.year.tolist() == list(range(1966, 1977, 2))
    assert any("Skipped lines 9, 10 and 11" in notice for notice in frame.attrs["notices"])
