"""Rosters, and the links and the key that are made from them."""

import csv
import io
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from gdviz import InputError, limits
from gdviz.cli import main
from gdviz.data.roster import read_roster
from gdviz.exports.spreadsheet import as_csv
from gdviz.session.session import Session
from tests.interfaces.test_storage import seeded

LESSON = """format = "gdviz lesson"
version = 2
title = "Week 3"
seeded = true
scene.data.example = "line"

[[steps]]
ask = "=What is the limit; roughly?"
goal = { find = "limit", within = 0.1 }
"""
COMMAND = "homework week3.toml --roster class.csv --key key.csv"
FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(1)", " =1+1", "a;=1+1", "a\r=1+1", "a\t=1+1", 'a",=1+1', "a,=1+1"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("week3.toml").write_text(LESSON)
    Path("class.csv").write_text(
        "Name;Student ID\nFirst Student;007\nSecond, Student;é&b=1\n", encoding="utf-8"
    )


def cli(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_each_link_opens_the_data_that_its_answer_is_for():
    links = rows(cli(f"{COMMAND} --url https://example.org/gdviz/").stdout)
    key = rows(Path("key.csv").read_text(encoding="utf-8-sig"))
    assert [row["student"] for row in links] == [row["student"] for row in key] == ["007", "é&b=1"]
    for link, row in zip(links, key, strict=True):
        assert link["link"].startswith("https://example.org/gdviz/?") and row["question"].startswith("'=")
        x = Session(urlsplit(link["link"]).query).now.scene.data.load().columns["x"]
        design = np.c_[np.ones(len(x)), x]
        limit = 2 / np.linalg.eigvalsh(design.T @ design / len(x))[-1]
        found = [float(row[name]) for name in ("lowest", "answer", "highest")]
        assert found == pytest.approx([0.9 * limit, limit, 1.1 * limit])
    assert key[0]["answer"] != key[1]["answer"]


def test_a_long_lesson_goes_by_its_name_in_a_site():
    noise = np.random.RandomState(0).bytes(1900).hex()
    Path("week3.toml").write_text(f'{LESSON}why = "{noise}"\n[[steps]]\nask = "{noise[::-1]}"\n')
    assert "--site-lesson" in cli(COMMAND).stderr
    assert cli(f"{COMMAND} --site-lesson week3 --links links.csv").stdout == ""
    link = rows(Path("links.csv").read_text(encoding="utf-8-sig"))[0]["link"]
    assert parse_qsl(urlsplit(link).query) == [("lesson", "week3"), ("student", "007")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (COMMAND.replace("week3.toml", "zig-zag"), "seeded"),
        (COMMAND.replace("week3", "week4"), "no file week4.toml"),
        (COMMAND.replace("key.csv", "class.csv"), "overwrite"),
        (f"{COMMAND} --links week3.toml", "overwrite"),
        (f"{COMMAND} --column mark", "no column"),
        (f"{COMMAND} --url example.org", "--url"),
    ],
)
def test_bad_input_names_the_cause_and_writes_no_key(line, cause):
    result = cli(line)
    assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr
    assert not Path("key.csv").exists()


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("007\n\n1e3\n", ["007", "1e3"]),
        ("First Student\r\nSecond Student\r\n", ["First Student", "Second Student"]),
        ('Student,ID,Section\n"Student, First",01,A\n"Student, Second",02,A\n', ["01", "02"]),
        (
            "First name\tEmail address\nA\ta@example.org\nA\tb@example.org\n",
            ["a@example.org", "b@example.org"],
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_roster_as_people_save_it(text, ids, encoding):
    assert read_roster(text.encode(encoding)) == ids


@pytest.mark.parametrize("ids", [[20240001, "007"], ["ab1", "cd2"]])
def test_a_roster_in_a_workbook(ids):
    book = openpyxl.Workbook()
    for row in [("Name", "Student number"), *(("A student", each) for each in ids)]:
        book.active.append(row)
    book.save(file := io.BytesIO())
    assert read_roster(file.getvalue()) == list(map(str, ids))


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "empty"),
        (b"id\n", "no students"),
        (b"name,id\na,1\nb,\n", "Line 3"),
        (b"a\nb\na\n", "2 times"),
        (b"a\n" * (limits.STUDENTS + 1), "Too many students"),
        (b"a" * (limits.ROSTER_BYTES + 1), "Too many bytes"),
    ],
    ids=range(6),
)
def test_a_bad_roster_is_refused(raw, cause):
    with pytest.raises(InputError, match=cause):
        read_roster(raw)


@seeded(100)
@given(st.binary(max_size=30) | st.text('id,;"\t\r\n 1', max_size=30).map(str.encode))
def test_any_bytes_are_a_roster_or_refused(raw):
    with suppress(InputError):
        ids = read_roster(raw)
        assert all(ids) and len(set(ids)) == len(ids) > 0


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("soffice") or os.environ.get("CI")), reason="needs LibreOffice")
@pytest.mark.parametrize("separator", ",;")
def test_a_real_spreadsheet_finds_no_formula(separator, tmp_path):
    Path("table.csv").write_text(as_csv([[text, text] for text in FORMULAS]) + "=2+2\n", newline="")
    profile, reading = (
        f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}",
        f"CSV:{ord(separator)},34,76",
    )
    command = ["soffice", profile, "--headless", f"--infilter={reading}", "--convert-to", "xlsx", "table.csv"]
    subprocess.run(command, check=True, capture_output=True)
    cells = [cell for row in openpyxl.load_workbook("table.xlsx").active for cell in row]
    assert [cell.value for cell in cells if cell.data_type == "f"] == ["=2+2"]  # the one that was planted
