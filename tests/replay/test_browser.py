"""A student's log in the dashboard, and the example notebook in JupyterLab."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import gdviz
from tests.browser.harness import CHROMIUM, Server, Visitor, chromium, free_port
from tests.replay.loops import DATA, loop, printed, problem

pytestmark = pytest.mark.slow
ROOT = Path(gdviz.__file__).parents[1]


@pytest.fixture
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The browser tests need chromium on PATH.")
    with chromium() as browser:
        yield browser


def test_a_student_drops_a_log_reads_the_fix_and_pastes_the_next_try(browser):
    with Server() as server:
        student = Visitor(browser, server.url)
        student.upload("data.csv", DATA)
        student.upload("log.txt", printed(loop(0.01, keep=1)))
        assert "It never resets the gradient." in student.verdict and "parts at step 2" in student.texts
        student.click("Show the evidence")
        expect(student.page.get_by_role("tabpanel")).to_contain_text("optimizer.zero_grad()")

        field = student.page.get_by_label("Paste what your loop printed", exact=True)
        field.fill(printed(loop(0.2)))
        field.press("Control+Enter")
        student.rest()
        student.page.reload()
        student.rest()
        assert "Your code is right, and the rate is wrong." in student.verdict
        assert student.errors == [] and "Traceback" not in server.log()


def test_a_displayed_run_is_under_3_megabytes():
    runs = [
        gdviz.replay(problem(), loop(0.01, 2000, keep=1)[:, :2]),
        gdviz.descend(problem(), "sgd", steps=5000),
    ]
    assert max(len(run._repr_html_().encode()) for run in runs) < 3e6


@pytest.fixture
def jupyter(tmp_path):
    """The address of the example notebook, on a server that keeps all its files in a temporary folder."""
    pytest.importorskip("jupyterlab")
    shutil.copy(ROOT / "examples/find-the-bug.ipynb", tmp_path)
    port, token = free_port(), os.urandom(8).hex()
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(folders, str(tmp_path / "home")) | {"PYTHONPATH": str(ROOT)}
    flags = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        f"--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    command = [sys.executable, "-m", "jupyterlab", *flags]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert any("is running at" in line for line in server.stderr)
            yield f"http://127.0.0.1:{port}/lab/tree/find-the-bug.ipynb?token={token}"
        finally:
            server.terminate()
            server.communicate()


def test_the_notebook_in_jupyterlab(browser, jupyter):
    page = browser.new_page(viewport={"width": 1400, "height": 2600})
    page.set_default_timeout(120_000)
    page.goto(jupyter)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    )
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    players = [page.locator(".jp-OutputArea iframe").nth(index).content_frame for index in (0, 1)]
    for player, words in zip(
        players, ("It never resets the gradient.", "Your code is right. Converged."), strict=True
    ):
        expect(player.get_by_role("status", name="Verdict")).to_contain_text(words, timeout=120_000)
        expect(player.locator("[data-view=surface] canvas").first).to_be_visible()
    players[1].get_by_role("slider", name="Learning rate", exact=True).press("End")
    expect(players[1].get_by_role("status", name="Verdict")).to_contain_text("Diverging.")
