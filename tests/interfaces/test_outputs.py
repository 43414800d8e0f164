"""The command line's files, pipes and signals: nothing is lost, and nobody sees a traceback."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from gdviz.cli import main
from gdviz.cli.terminal import in_ascii

RUN = ["run", "--example", "five"]
GDVIZ = [sys.executable, "-m", "gdviz"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links, devices and signals")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")

# Presses Ctrl-C as a library starts to load.
INTERRUPTED = """
import os, runpy, signal, sys
library = sys.argv.pop(1)
sys.addaudithook(lambda event, details: event == "import" and details[0] == library and press())
press = lambda: os.kill(os.getpid(), signal.SIGINT)
runpy.run_module("gdviz", run_name="__main__")
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    monkeypatch.chdir(tmp_path)
    Path("old.csv").write_text("old")


def refusal(*flags):
    """The message of a command that fails, and leaves every file as it was."""
    before = set(Path().iterdir())
    result = CliRunner().invoke(main, [*RUN, "--csv", "old.csv", *flags], catch_exceptions=False)
    assert (result.exit_code, result.stdout) == (2, "") and "Errno" not in result.stderr
    assert Path("old.csv").read_text() == "old" and set(Path().iterdir()) == before
    return result.stderr


def test_a_protected_file_is_not_replaced():
    Path("old.csv").chmod(0o444)
    assert "write-protected" in refusal()


def test_a_full_disk_leaves_every_file_as_it_was(monkeypatch):
    def write_half(path, content, write=Path.write_bytes):
        write(path, content[:20])
        if b"import" in content:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert "Cannot write new.py: no space" in refusal("--script", "new.py")


@posix
@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("loop", "leads back to itself"),
        ("loop/new.py", "leads back to itself"),
        ("dangling", "Cannot write dangling"),
        ("alias", "overwrite"),
        ("old.csv/new.py", "no folder"),
        ("n" * 300, "too long"),
        pytest.param("/dev/full", "no space", marks=linux),
    ],
)
def test_no_output_is_replaced_if_another_fails(path, cause):
    for link, target in {"loop": "loop", "dangling": "nowhere/new.py", "alias": "old.csv"}.items():
        Path(link).symlink_to(target)
    assert cause in refusal("--script", path)


@posix
def test_a_link_stays_a_link_and_a_file_keeps_its_mode():
    Path("old.csv").chmod(0o600)
    Path("link").symlink_to("old.csv")
    assert CliRunner().invoke(main, [*RUN, "--csv", "link"]).exit_code == 0
    assert Path("link").is_symlink() and Path("old.csv").read_text().startswith("step,")
    assert Path("old.csv").stat().st_mode & 0o777 == 0o600


def test_a_dash_is_standard_output_and_the_report_makes_way():
    result = CliRunner().invoke(main, [*RUN, "--steps", "3", "--csv", "-"])
    assert len(result.stdout.splitlines()) == 5 and "weights" in result.stderr


@posix
@pytest.mark.slow
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_stream_that_goes_to_a_file_is_added_to(stream):
    with Path("old.csv").open("a") as log:
        subprocess.run([*GDVIZ, *RUN, "--csv", f"/dev/{stream}"], check=True, **{stream: log})
    assert Path("old.csv").read_text().startswith("oldstep,")


@posix
@pytest.mark.slow
@pytest.mark.parametrize("words", [RUN, [*RUN, "--csv", "/dev/stdout"], ["lessons"]])
def test_a_closed_pipe_ends_the_command_quietly(words):
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([*GDVIZ, *words], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (1, b"")


@linux
@pytest.mark.slow
def test_a_full_standard_output_gets_one_sentence():
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*GDVIZ, *RUN], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 2 and result.stderr.count(b"\n") == 1 and b"no space" in result.stderr


@posix
@pytest.mark.slow
@pytest.mark.parametrize(
    ("library", "words"),
    [("numpy", RUN), ("sympy", ["run", "--formula", "x^2"]), ("streamlit", ["serve", "--no-browser"])],
)
def test_ctrl_c_at_start_up_prints_nothing(library, words):
    result = subprocess.run(
        [sys.executable, "-c", INTERRUPTED, library, *words], capture_output=True, timeout=120
    )
    assert result.returncode in (130, -signal.SIGINT) and result.stderr == b""


@pytest.mark.slow
def test_a_pipe_on_windows_gets_ascii(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    good, bad, manual = (
        subprocess.run([*GDVIZ, *RUN, *words], capture_output=True)
        for words in (["--lr", "9", "--steps", "2"], ["--x", "η"], ["--help"])
    )
    assert b"Diverging" in good.stdout and b"eta = 9" in good.stdout and b"no column" in bad.stderr
    for text in (good.stdout, bad.stderr, manual.stdout):
        assert text.isascii() and b"\\u" not in text


def test_signs_are_spelled_out_and_words_are_left():
    assert in_ascii("η² ≤ −1×10⁻³, w₁, λ … “Größe” τιμή") == 'eta^2 <= -1*10^-3, w1, lambda ... "Größe" τιμή'
