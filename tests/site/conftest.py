import fcntl
import os
import shutil
import subprocess
import sys

import pytest

from tests.browser.conftest import browser  # noqa: F401
from tests.site.harness import LESSON, FileServer, Visitor


@pytest.fixture(scope="session")
def site(tmp_path_factory, worker_id):
    """Built once for all of pytest's workers, over an earlier build and beside a file of the course."""
    if not shutil.which("npm"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Building the site needs npm on PATH.")
    root = tmp_path_factory.getbasetemp()
    root = root if worker_id == "master" else root.parent
    folder, lesson = root / "www" / "course", root / "Week 1.toml"
    with (root / "site.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "index.html").exists():
            (folder / "gdviz-0123456789ab").mkdir(parents=True, exist_ok=True)
            (folder / "syllabus.txt").write_text("Week 1")
            lesson.write_text(LESSON)
            subprocess.run([sys.executable, "-m", "gdviz", "site", folder, "--lesson", lesson], check=True)
    return folder


@pytest.fixture
def server(site):
    with FileServer(site) as server:
        yield server


@pytest.fixture
def visit(browser, server):  # noqa: F811
    """Opens an address. The console must stay clean, and only the site may be asked for anything."""
    visitors = []

    def visit(query="", **options):
        visitors.append(Visitor(browser, server.url + query, **options))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.context.close()
        assert visitor.errors == []
        assert [url for url in visitor.requests if not url.startswith((server.url, "blob:", "data:"))] == []
