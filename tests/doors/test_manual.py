"""The examples and tables of docs/api.md."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import gdviz
from gdviz.cli import main
from gdviz.settings import SCHEDULES
from gdviz.solvers import KNOBS, SOLVERS

MANUAL = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")


def examples(language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("five.csv").write_text("x,y\n0,1.5\n1,2\n1.5,5\n2,4\n3,7.5\n")
    Path("marks.json").write_text(examples("json"))


def test_the_python_examples_print_what_they_say():
    session = doctest.DocTestParser().get_doctest(examples("pycon"), {}, "api.md", None, 0)
    result = doctest.DocTestRunner().run(session)
    assert result.attempted and not result.failed


def test_the_commands_and_the_scene_run():
    for line in [*examples("sh").splitlines(), "gdviz run marks.json --html marks.html"]:
        result = CliRunner().invoke(main, shlex.split(line)[1:])
        assert result.exit_code == 0 and result.stdout, line


def test_no_solver_knob_schedule_or_key_is_left_out():
    summary = gdviz.descend(gdviz.linear(gdviz.read_table("five.csv"), "x", "y")).summary()
    assert [name for name in (*SOLVERS, *KNOBS, *SCHEDULES, *summary) if f"`{name}`" not in MANUAL] == []
