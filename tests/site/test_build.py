"""What the build refuses, and how it fetches. The real build is in conftest.py."""

import hashlib
import os
import sys
import zipfile

import pytest
from click.testing import CliRunner

from gdviz.cli import main
from gdviz.errors import InputError
from gdviz.site import packages
from tests.site.harness import LESSON

CONTENT = b"a package"
PACKAGE = packages.Package("npm", "some-thing-1.2.3.tgz", hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def npm(folder, monkeypatch):
    """Puts a script on the PATH in the place of npm."""

    def install(code):
        path = folder / "npm"
        path.write_text(f"#!{sys.executable}\nimport sys\n{code}\n")
        path.chmod(0o755)

    monkeypatch.setenv("PATH", str(folder))
    return install


def fetch(folder, package=PACKAGE):
    return packages.fetch([package], folder / "cache", lambda line: None)


def refusal(*arguments):
    result = CliRunner().invoke(main, ["site", *arguments])
    assert result.exit_code == 2, result.output
    return result.stderr


def test_a_package_is_fetched_once_and_again_if_it_is_damaged(folder, npm):
    gives = f"assert sys.argv[-1] == 'some-thing@1.2.3'; open({PACKAGE.file!r}, 'wb').write({CONTENT})"
    npm(gives)
    path = fetch(folder)["some-thing"]
    npm("sys.exit('no network')")
    assert fetch(folder) == {"some-thing": path}
    path.write_bytes(b"damaged")
    npm(gives)
    assert fetch(folder)["some-thing"].read_bytes() == CONTENT


def test_a_package_with_another_hash_is_refused_and_not_kept(folder, npm):
    npm(f"open({PACKAGE.file!r}, 'wb').write(b'something else')")
    with pytest.raises(InputError, match=r"some-thing 1\.2\.3 does not have the pinned hash"):
        fetch(folder)
    assert list((folder / "cache").iterdir()) == []


def test_a_failed_fetch_says_why_and_which_files_are_missing(folder, npm):
    npm("sys.exit('no network')")
    with pytest.raises(
        InputError, match=r"(?s)npm could not.*no network.*missing from .*cache:\s+some-thing-1"
    ):
        fetch(folder)


@pytest.mark.slow
def test_pip_takes_only_the_pinned_wheel(folder, monkeypatch):
    wheel = folder / "tiny-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tiny-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n")
        archive.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    with pytest.raises(InputError, match=r"(?s)pip could not.*Expected sha256"):
        fetch(folder, packages.Package("pip", wheel.name, "0" * 64))
    pinned = packages.Package("pip", wheel.name, hashlib.sha256(wheel.read_bytes()).hexdigest())
    assert fetch(folder, pinned)["tiny"].read_bytes() == wheel.read_bytes()


def test_without_node_the_command_says_so_and_writes_nothing(folder, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    assert "needs Node.js" in refusal("public")
    assert list(folder.iterdir()) == []


def test_a_course_page_is_not_overwritten(folder):
    (folder / "index.html").write_text("My course")
    assert "would overwrite index.html" in refusal(".")
    assert (folder / "index.html").read_text() == "My course"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"week1.toml": "title = ["}, "week1.toml: This lesson file is not valid TOML"),
        ({"Edge.toml": LESSON}, "already a lesson called edge"),
        ({"week 1.toml": LESSON, "Week-1.toml": LESSON}, "already a lesson called week-1"),
    ],
)
def test_a_lesson_is_checked_before_anything_is_built(folder, files, message):
    for name, content in files.items():
        (folder / name).write_text(content)
    assert message in refusal("public", "--lesson", *files)
    assert not (folder / "public").exists()
