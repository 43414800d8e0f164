"""The site draws all that the session can describe, and ships all that it imports."""

import ast
import dataclasses
import re
import sys
import typing
from pathlib import Path

from gdviz.session.controls.control import Control
from gdviz.site import build, packages

WEB = build.HERE / "web"
SCRIPTS = "".join(path.read_text(encoding="utf-8") for path in WEB.glob("*.js"))
STYLES = (WEB / "sidebar.css").read_text(encoding="utf-8")


def words_of(field):
    def words(hint):
        return {hint} if isinstance(hint, str) else set().union(*map(words, typing.get_args(hint)))

    return words(typing.get_type_hints(Control)[field])


def test_every_kind_of_control_has_a_drawing():
    drawings = re.search(r"DRAWINGS = \{(.*?)\}", SCRIPTS, re.DOTALL)[1]
    assert set(re.findall(r"^  (\w+)", drawings, re.MULTILINE)) == words_of("type")


def test_every_style_of_control_is_told_apart():
    styled = re.findall(r'data-style="(\w+)"', STYLES) + re.findall(r'style [!=]== "(\w+)"', SCRIPTS)
    assert {"usual", *styled} == words_of("style")


def test_every_field_of_a_control_is_read():
    read = re.findall(r"control\.(\w+)", SCRIPTS)
    for names in re.findall(r"\{ ([\w, ]+) \}\) (?:=>|\{)", SCRIPTS):
        read += names.split(", ")
    assert {field.name for field in dataclasses.fields(Control)} - set(read) == {"act"}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_every_library_that_the_session_may_import_is_pinned():
    native = {"ui", "cli", "api.py", "__main__.py"}
    paths = [p for p in build.GDVIZ.rglob("*.py") if p.relative_to(build.GDVIZ).parts[0] not in native]
    imported = {name.partition(".")[0] for path in paths for name in imports_of(path)}
    pinned = {package.name_and_version[0].replace("beautifulsoup4", "bs4") for package in packages.PACKAGES}
    optional = {"pandas"}  # only for those who have it
    assert imported - pinned - optional - sys.stdlib_module_names == {"gdviz"}


def test_the_pinned_versions_are_ones_that_gdviz_allows(pytestconfig):
    def numbers(version):
        return [int(part) for part in version.split(".")]

    text = Path(pytestconfig.rootpath, "requirements.txt").read_text(encoding="utf-8")
    lowest = dict(re.findall(r"(?m)^(\w+)>=([\d.]+)", text.replace("-", "_")))
    pinned = dict(package.name_and_version for package in packages.PACKAGES)
    both = lowest.keys() & pinned.keys()
    assert "numpy" in both
    assert [name for name in both if numbers(pinned[name]) < numbers(lowest[name])] == []
