"""Input just past each limit, and far past it, in a process with little memory and CPU time."""

import io
import os
import re
import subprocess
import sys
import zlib
from base64 import urlsafe_b64encode
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

import gdviz
from gdviz import lessons, limits, progress, storage
from gdviz.data.delimited import TextFile
from gdviz.data.roster import read_roster
from gdviz.engine.settings import Settings
from gdviz.lessons import lesson
from gdviz.replays import reading as logs
from gdviz.session import editing
from gdviz.views import maps

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.slow

MEMORY, CPU_SECONDS = 3 * 2**29, 20  # for all the cases together, and for each
FIVE = {"x": [0, 1, 2, 3, 4], "y": [0, 0, 1, 0, 1]}


def read(raw):
    return gdviz.read_table(io.BytesIO(raw))


def workbook(name):
    """A small file that unpacks to just over the limit."""
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, b" " * (limits.FILE_BYTES + 1))
    return file.getvalue()


def link(size):
    return urlsafe_b64encode(zlib.compress(b'{"version":1' + b" " * size + b"}")).decode()


def columns(rows, features):
    names, values = [f"x{i}" for i in range(features)], np.arange(rows) % 2.0
    return dict.fromkeys([*names, "y"], values), names, "y"


def descend(**options):
    return gdviz.descend(gdviz.linear(FIVE, "x", "y"), **options)


def replay(weights, **options):
    return gdviz.replay(gdviz.linear(FIVE, "x", "y"), weights, **options)


WAVES = "+".join(f"sin({i}x+y)" for i in range(1, 30))
CASES = {
    "file": (lambda: read(b"1,2\n" * (limits.FILE_BYTES // 4 + 1)), "limit of 100 MB"),
    "scene file": (lambda: storage.from_file(b"{" + bytes(limits.FILE_BYTES)), "bytes in the scene file"),
    "lesson file": (lambda: lesson.from_file(b"#" * (limits.LESSON_BYTES + 1)), "bytes in the lesson file"),
    "unpacked xlsx": (lambda: read(workbook("xl/worksheets/sheet1.xml")), "bytes in the unpacked workbook"),
    "unpacked ods": (lambda: read(workbook("content.xml")), "bytes in the unpacked workbook"),
    "unpacked link": (lambda: storage.from_link(link(2 * 2**20)), "This link"),
    "link of 100 MB": (lambda: storage.from_link(link(limits.FILE_BYTES + 1)), "This link"),
    "one row too many": (lambda: read(b"x,y\n" + b"1,2\n" * (limits.ROWS + 1)), "rows: 2,000,001"),
    "a file full of rows": (lambda: read(b"1,2\n" * (limits.FILE_BYTES // 4)), "Too many rows"),
    "a file full of columns": (lambda: read(b"1," * (limits.FILE_BYTES // 2)), "columns|line|cells"),
    "a file full of cells": (lambda: read((b"1," * 99 + b"1\n") * 500_000), "Too many cells"),
    "rows in memory": (lambda: gdviz.linear(*columns(limits.ROWS + 1, 1)), "rows: 2,000,001"),
    "generated rows": (
        lambda: editing.change(editing.opening(), recipe={"rows": limits.ROWS + 1}),
        "rows cannot be 2000001",
    ),
    "weights": (lambda: gdviz.linear(*columns(200, limits.WEIGHTS)), "weights: 101"),
    "degree": (lambda: gdviz.linear(FIVE, "x", "y", degree=10**9), "degree cannot be"),
    "rows × weights": (lambda: gdviz.linear(*columns(limits.ROWS, 99)), "rows × columns"),
    "rows × powers": (lambda: gdviz.logistic(*columns(limits.ROWS, 1), degree=99), "rows × weights"),
    "rows × a long model": (lambda: gdviz.curve(*columns(limits.ROWS, 1), model=WAVES), "rows × operations"),
    "steps": (lambda: descend(steps=limits.STEPS + 1), "steps cannot be 100001"),
    "changes of rate": (lambda: descend(rate_changes=[(step, 0.1) for step in range(101)]), "at most 100"),
    "numbers in a log": (
        lambda: replay(np.ones((limits.LOG_NUMBERS, 2))),
        "Too many (numbers|steps) in the log",
    ),
    "steps in a log": (lambda: replay([[0, 0], [1, 1]], at=[0, 10**9]), "Too many steps in the log"),
    "a log file": (
        lambda: logs.from_file(gdviz.linear(FIVE, "x", "y"), b"1,2\n" * 25_000_000),
        "bytes in the log",
    ),
    "a deck": (lambda: lessons.deck([lessons.named("edge")] * 100), "deck"),
    "a roster": (lambda: read_roster(b"a\n" * (limits.ROSTER_BYTES // 2)), "Too many (students|rows)"),
    "categories": (
        lambda: gdviz.linear(
            {"x": [f"kind {row % 21}" for row in range(10**6)], "y": np.ones(10**6)}, "x", "y"
        ),
        "20",
    ),
    "weights of categories": (
        lambda: gdviz.linear(
            dict.fromkeys("abcdef", list("abcdefghijklmnopqrst") * 50) | {"y": np.ones(1000)},
            list("abcdef"),
            "y",
        ),
        "Too many",
    ),
    "variables": (lambda: gdviz.formula("+".join(f"x{i}^2" for i in range(17))), "Too many variables"),
    "pasted LaTeX": (lambda: gdviz.formula(r"\frac{1}{x}+" * 400 + "1"), "4,?000"),
    "recorded weights": (
        lambda: gdviz.sweep(gdviz.linear(FIVE, "x", "y"), lrs=[0.1] * 1000, steps=limits.STEPS),
        "weights to record",
    ),
    "work on rows": (
        lambda: gdviz.descend(gdviz.logistic(*columns(100_000, 1)), steps=limits.STEPS),
        "Too many operations",
    ),
    "work on weights": (
        lambda: gdviz.descend(gdviz.linear(*columns(200, 99)), "sequential", steps=limits.STEPS),
        "Too many operations",
    ),
    "work on a long formula": (
        lambda: gdviz.descend(gdviz.formula(WAVES), "line_search", steps=limits.STEPS),
        "Too many operations",
    ),
}


def try_all_under_caps():
    if sys.platform == "linux":  # macOS refuses a cap on memory
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    for name, (attempt, _) in CASES.items():
        used, (_, most) = int(sum(os.times()[:2])), resource.getrlimit(resource.RLIMIT_CPU)
        resource.setrlimit(resource.RLIMIT_CPU, (used + CPU_SECONDS, most))
        try:
            attempt()
        except gdviz.InputError as error:
            print(f"{name}: {error}", flush=True)
        except MemoryError:
            print(f"{name}: out of memory", flush=True)


@pytest.fixture(scope="module")
def capped(pytestconfig):
    # Each thread and Arrow's own allocator reserve memory that they never use, which the cap would count.
    frugal = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    return subprocess.run(
        [sys.executable, "-X", "utf8", "-m", "tests.hosting.test_limits"],
        cwd=pytestconfig.rootpath,
        env=os.environ | frugal,
        capture_output=True,
        encoding="utf-8",
    )


@pytest.mark.parametrize("name", CASES)
def test_past_a_limit_comes_a_refusal_that_names_it(capped, name):
    refusals = dict(line.split(": ", 1) for line in capped.stdout.splitlines())
    assert re.search(CASES[name][1], refusals.get(name, "")), (capped.returncode, capped.stderr)


def test_a_file_with_a_row_too_many_is_not_read_again_row_by_row(monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 10_000)
    monkeypatch.delattr(TextFile, "grid")
    with pytest.raises(gdviz.InputError, match="rows: 10,001"):
        read(b"x,y\n" + b"1,2\n" * 10_001)


def test_the_limits_themselves_are_allowed():
    assert len(descend(steps=limits.STEPS).losses) == 100_001
    assert gdviz.descend(gdviz.linear(*columns(200, 99))).weights.shape == (201, 100)
    assert gdviz.descend(gdviz.linear(*columns(limits.ROWS, 1))).summary()["rows_used"] == 2_000_000


def test_a_refusal_of_work_says_how_many_steps_are_allowed(monkeypatch):
    monkeypatch.setattr(limits, "WORK", 1_000_000)
    with pytest.raises(gdviz.InputError, match="at most") as refusal:
        descend(steps=1000)
    most = int(re.search(r"at most (\d+) steps", str(refusal.value))[1])
    assert len(descend(steps=most).losses) == most + 1
    with pytest.raises(gdviz.InputError):
        descend(steps=most + 1)


@pytest.mark.parametrize("kind", ["logistic", "curve"])
def test_the_search_for_an_optimum_can_be_cut_short_and_taken_up_again(kind):
    def stop(share):
        raise InterruptedError

    x = np.linspace(-1, 1, 20_000)
    table, options = {"x": x, "y": np.sin(999 * x) + x > 0}, {"model": "exp(a*x)"} if kind == "curve" else {}
    problem, untouched = (getattr(gdviz, kind)(table, "x", "y", **options) for _ in range(2))
    token = progress.listener.set(stop)
    with pytest.raises(InterruptedError):
        _ = problem.optimum
    progress.listener.reset(token)
    assert problem.optimum.loss == untouched.optimum.loss


def test_the_progress_of_a_map_only_rises():
    shares, settings = [], Settings(solver="momentum", lr=0.1, start=(0, 0))
    problem = gdviz.linear(FIVE, "x", "y")
    token = progress.listener.set(shares.append)
    maps.over_momentum(problem, settings)
    progress.listener.reset(token)
    assert len(shares) > 10 and shares[-1] == 1 and (np.diff(shares) > -1e-12).all()


if __name__ == "__main__":
    try_all_under_caps()
