"""The stage, driven in a real browser."""

import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt

from gdviz import storage
from gdviz.session import editing
from gdviz.ui.page import LOADER
from tests.browser.harness import CHROMIUM, QUIET, Visitor, blue, orange

VIEWS = ("surface", "contour", "data", "loss")
OVERFLOWING = """() => [...document.querySelectorAll('html, [data-testid=stMain], .gd, .gd-verdict')].filter(
    (node) => node.scrollHeight > node.clientHeight + 1 || node.scrollWidth > node.clientWidth + 1).length"""
COUNT_MESHES = """() => {
    window.meshes = 0;
    document.querySelector("[data-view=surface] .gd-plot").on("plotly_react", () => meshes++);
}"""
OVERTAKEN = """async (source) => {
    const loader = await import(URL.createObjectURL(new Blob([source], {type: 'text/javascript'})));
    const parentElement = document.body.appendChild(document.createElement('div'));
    let destroyed = 0;
    parentElement.gdviz = Promise.resolve({update() {}, destroy: () => destroyed++});
    const cleanUp = loader.default({parentElement});
    const count = () => new Promise((done) => setTimeout(() => done(destroyed), 0, cleanUp()));
    const overtaken = await count();
    parentElement.remove();
    return {overtaken, unmounted: await count()};
}"""


def test_with_reduced_motion_it_opens_on_a_finished_picture(visit):
    visitor = visit()
    assert "Converged" in visitor.verdict and "106 steps" in visitor.verdict
    assert visitor.weights[1] == ["1", "2", "0.35"]
    assert all(orange(visitor.pixels(view)).sum() > 100 for view in VIEWS)


def test_every_view_and_the_verdict_follow_the_slider_with_no_server(visit):
    visitor = visit()
    before, address = {view: orange(visitor.pixels(view)) for view in VIEWS}, visitor.page.url
    slider = visitor.slider("Learning rate")
    visitor.grab(slider, 0.71)
    visitor.drag_to(slider, 0.85)
    assert "Diverging" in visitor.verdict
    assert all((orange(visitor.pixels(view)) != before[view]).sum() > 100 for view in VIEWS)
    assert visitor.page.url == address
    seen = visitor.rate, visitor.verdict
    visitor.release()
    assert (visitor.rate, visitor.verdict) == seen
    assert visitor.page.url != address


@pytest.mark.slow
def test_runs_that_hold_still_during_a_drag_look_as_if_painted_anew(visit):
    visitor = visit()
    visitor.choose("Solver", "Momentum")
    visitor.click("Pin")
    layer = "document.querySelector('[data-view=contour] .gd-pane').pane.over"
    for name in ("Learning rate", "Step"):
        slider = visitor.slider(name)
        visitor.grab(slider, 0.5)
        for across in np.linspace(0.5, 0.1, 40):
            visitor.drag_to(slider, across)
        assert name == "Step" or visitor.page.evaluate(f"{layer}.cached") > 0
        kept = visitor.pixels("contour")
        visitor.page.evaluate(f"{layer}.stillMarks = null; document.querySelector('.gd').player.render()")
        assert np.abs(visitor.pixels("contour") - kept).max() <= 8
        visitor.release()


@pytest.mark.slow
def test_the_camera_survives_every_change(visit):
    visitor = visit()
    opening = visitor.camera
    visitor.grab(visitor.view("surface"), 0.2, 0.2)
    visitor.drag_to(visitor.view("surface"), 0.5, 0.3)
    visitor.release()
    turned = visitor.camera
    assert turned != pytest.approx(opening, abs=0.1)
    changes = [
        lambda: visitor.type("Typed rate", "8/17"),
        lambda: visitor.type("Start", "3, -2"),
        lambda: visitor.choose("Solver", "Adam"),
        lambda: visitor.choose("Scaling of x", "Standardized"),
        lambda: visitor.type("Typed rate", "nonsense"),
        lambda: visitor.click("Details"),
        lambda: visitor.choose("Data", "A parabola") or visitor.upload("mine.csv", "a,b\n1,2\n2,3.5\n4,7\n"),
        lambda: visitor.page.reload() and visitor.rest(),
    ]
    for change in changes:
        change()
        assert visitor.camera == pytest.approx(turned, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("rate", ["0.6", "1e300"])
def test_an_overflowing_run_leaves_the_bowl_visible(visit, rate):
    visitor = visit()
    quadratic = blue(visitor.pixels("surface")).sum()
    visitor.type("Steps", "2000")
    visitor.type("Typed rate", rate)
    assert "Diverging" in visitor.verdict and "overflow" in visitor.verdict
    assert blue(visitor.pixels("surface")).sum() > 0.9 * quadratic > 50_000


@pytest.mark.slow
def test_patience_shows_the_weights_that_it_keeps(visit):
    model = {"validation_rows": [[0.5, 1.5], [1, 2.25], [2, 4.75], [2.5, 6.5]]}
    scene = editing.change(editing.opening(), model=model, run={"patience": 5, "steps": 1500})
    visitor = visit(f"?scene={storage.to_link(scene)[0]}")
    w, hessian = np.array([-4.0, 2.0]), np.array([[1, 1.5], [1.5, 3.25]])
    for _ in range(21):
        w -= 0.25 * hessian @ (w - [1, 2])
    assert [float(text.replace("−", "-")) for text in visitor.weights[0][:2]] == pytest.approx(w, abs=1e-4)
    assert visitor.page.get_by_text("back at step 21").is_visible() and visitor.step < 100


@pytest.mark.slow
def test_space_plays_after_a_choice_from_a_list(visit):
    visitor = visit()
    visitor.choose("Solver", "Adam")
    visitor.page.keyboard.press("Space")
    visitor.page.get_by_role("button", name="Pause").wait_for()
    assert visitor.page.get_by_role("combobox", name="Solver").input_value().endswith("Adam")


@pytest.mark.slow
def test_a_bowl_looks_the_same_after_a_landscape(visit):
    visitor = visit()
    before = visitor.pixels("surface")
    visitor.choose("Data", "Himmelblau")
    visitor.click("↶ Undo")
    assert (np.abs(visitor.pixels("surface") - before).max(axis=-1) > 8).mean() < 0.002


@pytest.mark.slow
def test_a_message_that_is_overtaken_leaves_the_player_in_place(visit):
    """As when two answers arrive at once, and Streamlit cleans up after the first."""
    visitor = visit()
    destroyed = visitor.page.evaluate(OVERTAKEN, LOADER)
    assert destroyed == {"overtaken": 0, "unmounted": 1}


@pytest.mark.slow
@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_it_needs_no_scrolling(visit, size):
    visitor = visit(size=size)
    visitor.choose("Data", "House prices")
    visitor.type("Typed rate", "0.01")
    for sidebar in ("open", "shut"):
        if sidebar == "shut":
            visitor.page.get_by_test_id("stSidebarCollapseButton").locator("button").dispatch_event("click")
            visitor.rest()
        assert visitor.page.evaluate(OVERFLOWING) == 0
        for part in (
            visitor.slider("Learning rate"),
            visitor.page.get_by_label("Speed"),
            *map(visitor.view, VIEWS),
        ):
            box = part.bounding_box()
            assert box["x"] + box["width"] <= size[0] and box["y"] + box["height"] <= size[1]


@pytest.mark.slow
def test_play_pause_and_step(visit):
    visitor = visit()
    visitor.page.get_by_role("button", name="Play").click()
    visitor.page.wait_for_function(
        "(s => s > 2 && s < 200)(document.querySelector('[aria-label=Step]').valueAsNumber)"
    )
    visitor.click("Pause")
    paused = visitor.step
    visitor.click("Next step")
    assert visitor.step == paused + 1
    visitor.press("Home", "ArrowRight")
    assert visitor.weights[0][:2] == ["−2.75", "3.875"]


@pytest.mark.slow
@pytest.mark.parametrize("view", ["contour", "surface"])
def test_a_click_sets_the_start_and_the_frame_holds_still(visit, view):
    visitor = visit()
    scenery = "document.querySelector('[data-view=contour] .gd-plot').layout.xaxis.tickvals"
    before = visitor.page.evaluate(scenery)
    x, y = visitor.spot(visitor.view(view), 0.5, 0.4)
    visitor.page.mouse.move(x, y, steps=3)
    visitor.page.mouse.click(x, y)
    visitor.rest()
    visitor.press("Home")
    assert visitor.page.locator('input[aria-label^="Start"]').input_value() != "-4, 2"
    assert visitor.page.evaluate(scenery) == before
    box, dark = visitor.view(view).bounding_box(), orange(visitor.pixels(view))
    assert distance_transform_edt(~dark)[round(y - box["y"]), round(x - box["x"])] < 15


@pytest.mark.slow
def test_a_cure_leaves_a_ghost_and_can_be_undone(visit):
    visitor = visit()
    visitor.type("Typed rate", "0.515")
    visitor.click("Use η = 0.47")
    assert "Converged" in visitor.verdict
    assert "before: η = 0.515" in visitor.page.get_by_role("list", name="Runs").inner_text()
    visitor.click("↶ Undo")
    assert "Diverging" in visitor.verdict and visitor.rate == "0.515"


@pytest.mark.slow
@pytest.mark.parametrize(("tab", "solver"), [("Rates", "Gradient descent"), ("Momentum", "Momentum")])
def test_a_click_on_a_map_loads_that_run(visit, tab, solver):
    visitor = visit()
    visitor.click("Details")
    visitor.click(tab, "tab")
    visitor.grab(visitor.page.locator(".gd-figure .nsewdrag"), 0.96, 0.07 if tab == "Rates" else 0.7)
    visitor.release()
    assert "Diverging" in visitor.verdict
    assert visitor.page.get_by_role("combobox", name="Solver").input_value() == solver


@pytest.mark.slow
def test_points_can_be_added_moved_and_deleted(visit):
    visitor = visit()
    data, optima = visitor.view("data"), [visitor.weights[1]]
    visitor.click("Points")
    visitor.grab(data, 0.45, 0.3)
    visitor.release()
    optima.append(visitor.weights[1])
    assert visitor.rate == "0.25" and "6 rows" in visitor.page.inner_text("[data-testid=stSidebar]")
    visitor.grab(data, 0.45, 0.3)
    visitor.drag_to(data, 0.5, 0.4)
    visitor.release()
    optima.append(visitor.weights[1])
    visitor.grab(data, 0.5, 0.4)
    visitor.release()
    assert len({tuple(optimum) for optimum in optima}) == 3
    assert visitor.weights[1] == optima[0]
    visitor.click("↶ Undo")
    assert visitor.weights[1] == optima[2]


@pytest.mark.slow
def test_dragging_the_line_moves_the_start(visit):
    visitor = visit()
    visitor.click("Line")
    project = "document.querySelector('[data-view=data] .gd-pane').pane.geometry.project"
    box = visitor.view("data").bounding_box()
    for x in (0.3, 2.7):  # near each handle, onto the best line
        across, down = np.divide(
            visitor.page.evaluate(f"{project}({x}, {1 + 2 * x})"), (box["width"], box["height"])
        )
        visitor.grab(visitor.view("data"), across, 0.6)
        visitor.drag_to(visitor.view("data"), across, down)
        visitor.release()
    now, best = visitor.weights
    assert visitor.step == 0 and best[-1] == "3.5" and 3.5 <= float(now[-1]) < 5


@pytest.mark.slow
def test_a_bad_file_leaves_the_picture_in_place(visit):
    visitor = visit()
    visitor.type("Typed rate", "0.45")
    visitor.upload("empty.csv", "x,y\n")
    assert "empty.csv" in visitor.page.get_by_role("alert").inner_text()
    assert "57 steps" in visitor.verdict


@pytest.mark.slow
def test_one_file_after_another(visit):
    visitor = visit()
    visitor.upload("first.csv", "a;b\n1;2,5\n2;3,5\n")
    visitor.upload("second.csv", "c,d\n1,3\n2,5\n")
    visitor.type("Typed rate", "0.1")
    assert visitor.weights[1][:2] == ["1", "2"] and visitor.page.get_by_role("alert").count() == 0
    assert visitor.page.get_by_role("combobox", name="Data").input_value() == "second.csv"


@pytest.mark.slow
def test_the_flat_views_work_without_webgl(browser, server):
    plain = browser.browser_type.launch(executable_path=CHROMIUM, args=[*QUIET, "--disable-3d-apis"])
    visitor = Visitor(plain, server.url)
    visitor.type("Typed rate", "0.45")
    assert not visitor.view("surface").is_visible()
    assert all(orange(visitor.pixels(view)).sum() > 100 for view in VIEWS[1:])
    assert visitor.errors == []
    plain.close()


@pytest.mark.slow
def test_a_bowl_that_is_kept_for_new_numbers_looks_as_a_new_one_would(visit):
    visitor = visit()
    visitor.type("Start", "30, 4")
    visitor.page.evaluate(COUNT_MESHES)
    visitor.type("Start", "90, 4")
    assert visitor.page.evaluate("meshes") == 0
    fresh = visit(visitor.page.url)
    assert (np.abs(visitor.pixels("surface") - fresh.pixels("surface")).max(axis=-1) > 8).mean() < 0.002
    visitor.choose("Scaling of x", "Standardize")
    assert visitor.page.evaluate("meshes") == 1


@pytest.mark.slow
def test_streamlit_neither_restyles_nor_covers_the_verdict(visit):
    visitor = visit()
    page, headline = visitor.page, visitor.page.locator(".gd-headline")
    assert headline.evaluate("(node) => parseFloat(getComputedStyle(node).fontSize)") > 20
    page.get_by_test_id("stSidebar").hover()
    page.get_by_test_id("stSidebarCollapseButton").get_by_role("button").click()
    icon = (
        page.get_by_test_id("stExpandSidebarButton")
        .locator("svg, [data-testid=stIconMaterial]")
        .first.bounding_box()
    )
    page.wait_for_function("document.querySelector('.gd').getBoundingClientRect().left === 0")
    assert headline.bounding_box()["x"] >= icon["x"] + icon["width"]
