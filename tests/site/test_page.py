"""The site in Chromium, from a plain file server and under a sub-path."""

import io
import json
import threading

import pytest
from PIL import Image

from gdviz import lessons
from tests.browser.harness import blue, orange
from tests.page.files import workbook
from tests.page.visitor import Visitor as Native
from tests.site.harness import assert_same_steps

pytestmark = pytest.mark.slow

TABLE = "hours;Größe;mark\n1;3,5;52\n2;1,5;57\n3,5;4;66\n4;2;71\n6;5,5;83\n".encode("cp1252")


def assert_as_native(visitor, native):
    assert native.part("live")["runs"][0]["headline"] in visitor.verdict
    assert_same_steps(visitor.download("Steps as CSV"), native.download("Steps as CSV"))
    visitor.rest()


def test_a_build_replaces_its_own_files_and_no_others(site):
    names = sorted(path.name.partition("-")[0] for path in site.iterdir())
    assert names == ["gdviz", "index.html", "runtime", "service", "syllabus.txt"]


def test_a_file_a_solver_and_a_formula_give_the_native_numbers(visit, server):
    visitor, native = visit(service_workers="block"), Native()
    visitor.unfold("Share and export")
    native.click("Share and export")

    visitor.upload("marks.csv", TABLE)
    assert_as_native(visitor, native.upload("marks.csv", TABLE))
    visitor.choose("More features", "Größe")
    visitor.choose("Solver", "Adam")
    assert_as_native(visitor, native.set("More features", ["Größe"]).set("Solver", "adam"))
    book = workbook(Runs=[["u", "v"], [1, 2], [2, 5], [3, 5], [4, 9]])
    visitor.upload("runs.xlsx", book)
    assert_as_native(visitor, native.upload("runs.xlsx", book))
    log = "".join(f"Iteration {i}: b={1 - 0.5**i}, w={2 - 2 * 0.5**i}\n" for i in range(8))
    visitor.upload("log.txt", log)
    assert_as_native(visitor, native.upload("log.txt", log))
    assert native.scene.run.log
    assert not [line for line in server.requests if "sympy" in line]

    server.missing.add("sympy.zip")
    visitor.choose("Data", "Type your own loss")
    assert "could not be downloaded" in visitor.page.locator(".gd").inner_text()
    server.missing.clear()
    visitor.errors.clear()
    visitor.choose("Data", "Type your own loss")
    visitor.type("Loss", "(x - 1)^2 + 3sin(y)")
    assert_as_native(visitor, native.set("source", "own formula").set("model.text", "(x - 1)^2 + 3sin(y)"))
    visitor.type("Loss", "x +* y")
    assert native.set("model.text", "x +* y").said in visitor.page.locator(".gd").inner_text()
    assert visitor.page.get_by_role("textbox", name="Loss", exact=True).input_value() == "x +* y"
    assert all(line.startswith("GET ") and "?" not in line for line in server.requests)


def test_links_and_exports_pass_between_the_dashboard_and_the_site(visit, tmp_path, browser):
    native = Native().upload("marks.csv", TABLE).set("Solver", "momentum").click("Share and export")
    native.send("change", run={"schedule": "cosine"})
    visitor = visit(f"?{native.query}")
    visitor.unfold("Share and export")
    assert_as_native(visitor, native)
    link = visitor.page.get_by_role("textbox", name="Link").input_value()
    assert link == visitor.page.url
    assert Native(link.partition("?")[2]).scene.run == native.scene.run

    assert visitor.download("NumPy script") == native.download("NumPy script")
    assert json.loads(visitor.download("Scene file")) == json.loads(native.download("Scene file"))
    visitor.view("contour").hover()
    assert Image.open(io.BytesIO(visitor.download("Save the contour as PNG"))).width > 300
    (tmp_path / "export.html").write_bytes(visitor.download("This picture as HTML"))
    export = type(visitor)(browser, (tmp_path / "export.html").as_uri())
    assert export.verdict == visitor.verdict and not export.errors
    export.context.close()


def test_the_picture_can_be_dragged_before_python_is_there(visit, server):
    server.held["pyodide.asm.wasm"] = released = threading.Event()
    visitor = visit()
    assert blue(visitor.pixels("surface")).any() and orange(visitor.pixels("surface")).any()
    assert "Converged" in visitor.verdict
    slider = visitor.slider("Learning rate")
    visitor.grab(slider, 0.5)
    visitor.drag_to(slider, 0.97)
    visitor.page.mouse.up()
    assert "Diverg" in visitor.verdict
    rate = visitor.rate
    visitor.page.get_by_label("Steps", exact=True).fill("77")
    visitor.page.keyboard.press("Enter")
    visitor.page.get_by_role("textbox", name="Start").fill("1, ")  # still being typed when Python answers
    assert visitor.page.get_by_text("Starting Python…").is_visible()

    released.set()
    visitor.wait_for_python()
    assert (visitor.rate, visitor.slider("Step").get_attribute("max")) == (rate, "77")
    assert visitor.page.get_by_role("textbox", name="Start").input_value() == "1, "
    assert not visitor.page.get_by_text("Starting Python…").is_visible()


def test_a_lesson_opens_at_once_and_everything_works_offline_after_one_visit(visit, server):
    server.held["pyodide.asm.wasm"] = released = threading.Event()
    visitor = visit("?lesson=week-1")
    assert visitor.page.get_by_text("Where will it land?").is_visible()
    released.set()
    visitor.wait_for_python()
    visitor.press("PageDown")
    assert "beat=1" in visitor.page.url and "Converg" in visitor.verdict
    visitor.choose("Lesson", lessons.named("edge").title)
    visitor.upload("marks.csv", TABLE)
    verdict = visitor.verdict
    visitor.page.wait_for_selector("body[data-offline=ready]")

    server.shutdown()
    server.server_close()
    visitor.context.new_cdp_session(visitor.page).send("Network.clearBrowserCache")
    visitor.page.reload()
    visitor.wait_for_python()
    assert visitor.verdict == verdict
    visitor.choose("Data", "Rosenbrock")
    visitor.choose("Data", "marks.csv")
    assert visitor.verdict == verdict


def test_long_work_shows_progress_and_gives_way(visit):
    native = Native().set("source", "loss rosenbrock").send("change", run={"solver": "adam"})
    visitor = visit(f"?{native.query}")
    visitor.page.evaluate("""() => {
        const slider = document.querySelector('[aria-label=Step]');
        window.lengths = [];
        new MutationObserver(() => lengths.push(slider.max)).observe(slider, { attributeFilter: ['max'] });
    }""")
    steps = visitor.page.get_by_label("Steps", exact=True)
    steps.fill("100000")
    steps.press("Enter")
    visitor.page.wait_for_selector("#working progress[value]")
    steps.fill("30")
    steps.press("Enter")
    visitor.rest()
    lengths = visitor.page.evaluate("lengths")
    assert lengths[-1] == "30" and "100000" not in lengths
    assert not visitor.page.locator("#working").is_visible()


def test_the_gallery_the_table_and_the_limits_on_a_dark_phone(visit):
    visitor = visit(size=(390, 800), color_scheme="dark", has_touch=True, is_mobile=True)
    page = visitor.page
    assert not page.get_by_role("combobox", name="Solver").is_visible()
    visitor.click("Settings")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(14, 17, 23)"

    visitor.unfold("Paste or edit data")
    visitor.click("Edit the table")
    visitor.click("Remove row 1")
    visitor.click("Add a row")
    page.get_by_label("x, row 5").fill("4")
    page.get_by_label("y, row 5").fill("9.5")
    visitor.click("Apply")
    assert not page.get_by_role("dialog").is_visible()
    table = Native(page.url.partition("?")[2]).scene.data.table.stored()["columns"]
    assert table == {"x": [1, 1.5, 2, 3, 4], "y": [2, 5, 4, 7.5, 9.5]}

    visitor.upload("years.csv", "area,2020\n1,2\n2,5\n4,6\n")
    visitor.click("Edit the table")
    page.get_by_label("2020, row 1").fill("3")
    visitor.click("Apply")
    table = Native(page.url.partition("?")[2]).scene.data.table.stored()["columns"]
    assert [*table.items()] == [("area", [1, 2, 4]), ("2020", [3, 5, 6])]

    visitor.click("Gallery")
    visitor.click("House prices")
    assert page.get_by_role("combobox", name="Data").input_value() == "House prices"

    visitor.unfold("Privacy and limits")
    assert page.get_by_text("files of up to 20 MB").is_visible()
    visitor.upload("large.csv", b"1,2\n" * 6_000_000)
    assert "over the limit of 20 MB" in page.locator(".gd").inner_text()


@pytest.mark.parametrize("name", ["libraries.zip", "pyodide.asm.wasm"])
def test_a_failed_download_is_said_and_the_picture_stays(visit, server, name):
    server.missing.add(name)
    visitor = visit()
    visitor.page.get_by_text("could not be loaded").wait_for()
    assert "Converged" in visitor.verdict
    visitor.context.close()
    visitor.errors.clear()
