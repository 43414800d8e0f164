"""Installing from a wheel and from a git URL, and using the command outside the checkout."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.browser.harness import Server
from tests.hosting.client import Client

pytestmark = pytest.mark.slow
ALONE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def call(*command, cwd):
    result = subprocess.run(list(map(str, command)), cwd=cwd, env=ALONE, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def source(pytestconfig, tmp_path_factory):
    """A copy, since the list of files that an earlier build leaves behind would hide a gap."""
    root, copy = pytestconfig.rootpath, tmp_path_factory.mktemp("source")
    shutil.copytree(root / "gdviz", copy / "gdviz", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "requirements.txt", "README.md", ".gitignore"):
        shutil.copy(root / name, copy)
    return copy


def wheel(source):
    call(
        sys.executable, "-c", "from setuptools.build_meta import build_wheel; build_wheel('dist')", cwd=source
    )
    return next(source.glob("dist/*.whl"))


def git_url(source):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        call("git", *words, cwd=source)
    return f"git+{source.as_uri()}"


def test_the_wheel_holds_every_file_of_the_package(source):
    files = {path.relative_to(source).as_posix() for path in source.glob("gdviz/**/*") if path.is_file()}
    with ZipFile(wheel(source)) as archive:
        assert {name for name in archive.namelist() if name.startswith("gdviz/")} == files
    assert "gdviz/ui/launch/.streamlit/config.toml" in files


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_gdviz_serves_the_dashboard(package, source, tmp_path):
    venv.create(tmp_path)
    paths = sysconfig.get_paths("venv", {"base": tmp_path, "platbase": tmp_path})
    # The libraries are borrowed, which spares downloading them.
    Path(paths["purelib"], "libraries.pth").write_text("\n".join(site.getsitepackages()))
    python, gdviz = (Path(paths["scripts"], name) for name in ("python", "gdviz"))
    options = ["--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    call(python, "-m", "pip", "install", *options, package(source), cwd=tmp_path)

    assert str(tmp_path) in call(python, "-c", "import gdviz; print(gdviz.__file__)", cwd=tmp_path)
    command = [str(gdviz), "serve", "--no-browser", "--port={port}"]
    with Server(command, cwd=tmp_path, env=ALONE) as server, Client(server.url) as client:
        assert len(client.fetch_player()) > 10 and not (client.missing or client.errors)
