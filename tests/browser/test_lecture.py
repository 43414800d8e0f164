"""Lessons, presenting, links and exports."""

import sys

import numpy as np
import pytest

import gdviz
from gdviz.lessons import lessons
from tests.browser.harness import GDVIZ, Server, orange

pytestmark = pytest.mark.slow

FIVE = {"x": [0, 1, 1.5, 2, 3], "y": [1.5, 2, 5, 4, 7.5]}
HOSTILE = (
    '<a href="http://example.invalid/">x</a> ![p](http://example.invalid/p.png) </script><img src=x> %{x} $y$'
)
VEILED = "The verdict comes with the reveal."
CLIPPED = """() => [...document.querySelectorAll('.gd, .gd-fit')]
    .filter((node) => node.scrollHeight > node.clientHeight + 1 || node.scrollWidth > node.clientWidth + 1)
    .map((node) => node.parentElement.className)"""


def walk(visitor, lesson):
    for index, step in enumerate(lesson.steps):
        assert f"{index + 1} of {len(lesson.steps)}" in visitor.page.inner_text(".gd-title")
        assert visitor.verdict.strip() == VEILED
        visitor.press("PageDown")
        assert visitor.page.get_attribute(".gd-verdict", "data-verdict") == step.verdict
        visitor.press(*["PageDown"] * step.why.count("\n"))
        assert visitor.page.locator(":is(.gd-why, .gd-board) p:visible").count() == len(step.why.splitlines())
        assert visitor.page.evaluate(CLIPPED) == []
        assert visitor.page.locator(".gd-large").bounding_box()["height"] >= 0.7 * 720
        if index + 1 < len(lesson.steps):
            visitor.press("PageDown")


# Between them: a derivation, a tab, a race, and the longest formulas.
@pytest.mark.parametrize("name", ["best-line", "same-rate", "logistic"])
def test_a_clicker_walks_the_lesson(visit, name):
    visitor = visit(f"?lesson={name}", reduced_motion="reduce")
    visitor.press("p")
    walk(visitor, lessons()[name])
    visitor.press(*["PageUp"] * len(lessons()[name].steps[-1].why.splitlines()))
    assert visitor.verdict.strip() == VEILED


def test_the_lecturer_can_go_off_script_and_come_back(visit):
    visitor = visit(reduced_motion="reduce")
    visitor.choose("Lesson", list(lessons().values())[3].title)
    visitor.press("PageDown")
    scripted = visitor.rate, visitor.page.inner_text(".gd-why")
    visitor.press("ArrowUp", "ArrowUp")
    assert visitor.rate != scripted[0]
    visitor.click("Back to the script")
    assert (visitor.rate, visitor.page.inner_text(".gd-why")) == scripted


def test_presenting_hides_the_chrome_and_the_keys_work_from_any_focus(visit):
    visitor = visit()
    type_size = "parseFloat(getComputedStyle(document.querySelector('.gd')).fontSize)"
    small = visitor.page.evaluate(type_size)
    visitor.click("Present")
    assert not visitor.page.get_by_test_id("stSidebar").is_visible()
    assert visitor.page.evaluate(type_size) > 1.15 * small and visitor.page.evaluate(CLIPPED) == []
    visitor.press("t", "2")
    assert visitor.pixels("contour").mean() < 60 and not visitor.view("surface").is_visible()
    for focused in (visitor.page.get_by_role("button", name="Exit"), visitor.slider("Learning rate")):
        focused.focus()
        visitor.page.keyboard.press("Space")
        visitor.page.get_by_role("button", name="Pause").wait_for()
        visitor.press("Space")
    visitor.press("?")
    assert "PageDown" in visitor.page.get_by_role("dialog", name="Keys").inner_text()


def test_keys_leave_text_fields_alone(visit):
    visitor = visit()
    visitor.page.locator('input[aria-label^="Start"]').fill("")
    visitor.page.keyboard.type("1 3")
    visitor.press("Enter")
    assert visitor.step == 200 and visitor.view("contour").is_visible()


def test_a_link_reopens_to_the_same_picture_in_a_fresh_browser(visit):
    visitor = visit()
    visitor.upload("mine.csv", "hours;mark\n1,5;2\n2;3,5\n3;\n4;7\n5;8\n")
    visitor.click("Pin")
    visitor.choose("Solver", "Stochastic")
    visitor.click("Random")
    visitor.page.get_by_role("button", name="Play").focus()
    visitor.press("Home", "ArrowRight", "ArrowRight", "a", "a")
    visitor.page.mouse.move(0, 0)
    other = visit(visitor.page.url)
    other.page.add_style_tag(content=".gd-hint { display: none }")  # only a newcomer gets the hint
    assert (other.verdict, other.weights, other.step) == (visitor.verdict, visitor.weights, 2)
    for view in ("surface", "contour", "data", "loss"):
        both = np.array([other.pixels(view), visitor.pixels(view)])
        coloured = np.ptp(both, axis=-1).max(axis=0) > 60  # a grey label's place depends on where it last was
        assert (coloured & (np.ptp(both, axis=0).max(axis=-1) > 60)).mean() < 0.002, view


def test_a_link_to_large_data_asks_for_it_and_shows_nothing_else(visit):
    table = "a,b\n" + "".join(f"{i * 0.37 % 5:.6f},{i * 0.91 % 7:.6f}\n" for i in range(4000))
    visitor = visit()
    visitor.upload("large.csv", table)
    visitor.type("Typed rate", "0.0123")
    other = visit(visitor.page.url)
    assert "large.csv" in other.page.get_by_role("alert").inner_text() and not other.view("data").is_visible()
    other.upload("large.csv", table)
    assert (other.rate, other.verdict) == ("0.0123", visitor.verdict)


def test_a_damaged_link_says_so(visit):
    assert "damaged" in visit(visit().page.url[:-9]).page.get_by_role("alert").inner_text()


def test_a_server_restart_loses_nothing(browser, visit):
    with Server() as first:
        visitor = visit(first.url)
        visitor.type("Typed rate", "0.49")
        visitor.click("Pin")
    with Server(port=first.port):
        visitor.page.wait_for_selector(".stApp[data-test-connection-state=CONNECTED]")
        visitor.rest()
        visitor.type("Typed rate", "0.45")
        assert "57 steps" in visitor.verdict
        assert visitor.page.get_by_role("list", name="Runs").inner_text().count("0.49") == 1
        visitor.page.close()
    visitor.errors.clear()  # the failed attempts to reconnect


def test_it_works_under_a_sub_path(visit):
    with Server([*GDVIZ, "--base-path=class/gd"], "class/gd/") as server:
        visitor = visit(server.url.rstrip("/"))
        visitor.upload("mine.csv", "a,b\n1,3\n2,5\n4,9\n")
        assert visitor.weights[1][:2] == ["1", "2"]
        assert all("/class/gd" in url for url in visitor.requests if url.startswith(("http", "ws")))
        visitor.page.close()


def test_streamlit_run_gives_the_same_dashboard(visit, pytestconfig):
    flags = ["--server.port={port}", "--server.headless=true"]
    command = [sys.executable, "-m", "streamlit", "run", "app.py", *flags]
    with Server(command, cwd=pytestconfig.rootpath) as server:
        visitor = visit(server.url)
        assert "106 steps" in visitor.verdict and "External URL" not in server.log()
        visitor.page.close()


def saved(tmp_path, page):
    path = tmp_path / "export.html"
    path.write_bytes(page)
    return path.as_uri()


def test_an_export_opened_from_disk_still_drags_and_plays(visit, tmp_path):
    visitor = visit()
    visitor.unfold("Share and export")
    offline = visit(saved(tmp_path, visitor.download("This picture as HTML")), offline=True)
    assert offline.verdict == visitor.verdict
    before, slider = orange(offline.pixels("surface")), offline.slider("Learning rate")
    offline.grab(slider, 0.71)
    offline.drag_to(slider, 0.85)
    offline.release()
    assert "Diverging" in offline.verdict and (orange(offline.pixels("surface")) != before).sum() > 100
    offline.page.get_by_role("button", name="Play").click()
    offline.page.wait_for_function(
        "(s => s > 2 && s < 200)(document.querySelector('[aria-label=Step]').valueAsNumber)"
    )


def test_an_exported_lesson_can_be_walked(visit, tmp_path):
    name, lesson = list(lessons().items())[2]
    visitor = visit(f"?lesson={name}")
    visitor.unfold("Share and export")
    walk(
        visit(saved(tmp_path, visitor.download("The whole lesson as HTML")), reduced_motion="reduce"), lesson
    )


def test_a_notebook_shows_the_same_player(browser):
    run = gdviz.descend(gdviz.linear(FIVE, "x", "y"), lr=0.45, start=[-4, 2])
    page = browser.new_page()
    page.set_content(run._repr_html_())
    assert "57 steps" in page.frame_locator("iframe").get_by_role("status", name="Verdict").inner_text()
    page.close()


def test_users_text_stays_text(visit, tmp_path):
    quoted = '"' + HOSTILE.replace('"', '""') + '"'
    visitor = visit()
    visitor.upload("<b>*a*.csv", f"{quoted},=1+1 <i>y</i>\n1000,2\n2000,3.5\n4000,7\n5000,\n")
    visitor.type("Typed rate", "0.1")
    visitor.click("Details")
    visitor.click("Data", "tab")
    assert HOSTILE in visitor.page.get_by_role("tabpanel").inner_text()
    visitor.unfold("Share and export")
    offline = visit(saved(tmp_path, visitor.download("This picture as HTML")))
    for who in (visitor, offline):
        who.click("Close the details")
        assert '<a href="http://ex' in who.view("data").text_content()
        assert who.page.locator("a[href*=example], svg a, img[src=x], img[src*=example]").count() == 0
