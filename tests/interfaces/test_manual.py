"""The examples and tables of the manual."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import gdviz
from gdviz.cli import main
from gdviz.engine.settings import Settings
from gdviz.scene import Model

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")


def examples(language, page="docs/api.md"):
    text = (ROOT / page).read_text(encoding="utf-8")
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("five.csv").write_text("x,y\n0,1.5\n1,2\n1.5,5\n2,4\n3,7.5\n")
    Path("marks.json").write_text(examples("json"))


def test_the_python_examples_print_what_they_say():
    session = doctest.DocTestParser().get_doctest(examples("pycon"), {}, "api.md", None, 0)
    result = doctest.DocTestRunner().run(session)
    assert result.attempted and not result.failed


@pytest.mark.slow
def test_the_commands_and_the_scene_run():
    for line in [*examples("sh").splitlines(), "gdviz run marks.json --html marks.html"]:
        result = CliRunner().invoke(main, shlex.split(line)[1:])
        assert result.exit_code == 0 and result.stdout, line


def test_no_setting_choice_or_key_is_left_out():
    summary = gdviz.descend(gdviz.linear(gdviz.read_table("five.csv"), "x", "y")).summary()
    settings = Model.declared() | Settings.declared()
    choices = [choice for setting in settings.values() for choice in setting.choices]
    assert [name for name in (*settings, *choices, *summary) if f"`{name}`" not in MANUAL] == []


def test_the_readmes_examples_run(capsys):
    shutil.copytree(ROOT / "assets" / "samples", "assets/samples")
    exec(examples("python", "README.md"))
    printed = capsys.readouterr().out
    result = CliRunner().invoke(main, shlex.split(examples("sh", "README.md").splitlines()[-1])[1:])
    assert printed.startswith("Diverging") and printed.split(".")[0] in result.stdout
    assert Path("descent.html").stat().st_size > 10**6


def test_every_link_in_the_manual_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == [], page.name
