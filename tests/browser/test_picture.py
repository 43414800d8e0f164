"""What the room sees: the surface, its labels, divergence, races and maps."""

import io
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.ndimage import binary_closing, distance_transform_edt

from gdviz import storage
from gdviz.exports import standalone
from gdviz.lessons import lessons
from gdviz.session import editing
from tests.browser.harness import blue, crimson, orange

pytestmark = pytest.mark.slow

PANE = "document.querySelector('[data-view=surface] .gd-pane').pane"
# It holds no text, and drawing it without a GPU would take most of the time.
SKIP_THE_MESH = """() => {
    const { react } = Plotly;
    Plotly.react = (plot, data, layout, config) =>
        layout.scene ? Plotly.purge(plot) : react(plot, data, layout, config);
}"""
PIXEL = """([view, ...point]) => {
    const node = document.querySelector(`[data-view=${view}] .gd-pane`);
    const [[x, y], {left, top}] = [node.pane.geometry.project(...point), node.getBoundingClientRect()];
    return [left + x, top + y];
}"""
START = "['u', 'v'].map((channel) => document.querySelector('.gd').player.scene().run.at(channel, 0))"
# Of the lines over the data, the pinned one first.
SLOPES = """() => document.querySelector('[data-view=data] .gd-pane').pane.picture.marks
    .filter(({kind, x}) => kind === 'line' && x.length === 2)
    .map(({x, y}) => (y[1] - y[0]) / (x[1] - x[0]))"""
MESH_ONLY = ".gd-pane > :not(.gd-plot) { visibility: hidden }"


def link(name="five", **changes):
    scene = editing.open_example(editing.opening(), name)
    return f"?scene={storage.to_link(editing.change(scene, **changes))[0]}"


def mesh(visitor):
    """The pixels of Plotly's surface alone, without the floor, the lines and the labels."""
    shot = visitor.view("surface").screenshot(style=MESH_ONLY)
    return blue(np.array(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int))


def share(visitor):
    size = visitor.page.viewport_size
    return mesh(visitor).sum() / (size["width"] * size["height"])


def overlapping(labels):
    return [
        (a["text"], b["text"])
        for a, b in combinations(labels, 2)
        if min(a["right"], b["right"]) > max(a["left"], b["left"])
        and min(a["bottom"], b["bottom"]) > max(a["top"], b["top"])
    ]


def turn(visitor, across, down):
    visitor.grab(visitor.view("surface"), 0.2, 0.1)
    visitor.drag_to(visitor.view("surface"), across, down)
    visitor.release()


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_the_surface_has_its_share_of_the_window(visit, size):
    visitor = visit(size=size)
    assert share(visitor) >= 0.12
    visitor.press("p", "1")
    assert share(visitor) >= 0.25
    for lesson in ("edge", "units"):
        visitor = visit(f"?lesson={lesson}&beat=3", size=size)
        visitor.press("p")
        assert share(visitor) >= 0.10, lesson


@pytest.mark.parametrize("name", lessons())
def test_no_labels_overlap_in_a_lesson(visit, tmp_path, name):
    lesson = lessons()[name]
    (tmp_path / "lesson.html").write_text(standalone.of_lesson(lesson), encoding="utf-8")
    visitor = visit((tmp_path / "lesson.html").as_uri())
    visitor.page.evaluate("delete Element.prototype.requestFullscreen")  # which would fix the window's size
    visitor.page.evaluate(SKIP_THE_MESH)
    visitor.press("p")
    visitor.page.evaluate("window.player = document.querySelector('.gd').player")
    for (width, height), by in [((1280, 720), 1), ((1920, 1080), -1)]:
        visitor.page.set_viewport_size({"width": width, "height": height})
        for beat in range(lesson.beats)[::by]:
            visitor.rest()
            labels = visitor.labels
            assert len(labels) > 3 and overlapping(labels) == [], (beat, width)
            visitor.page.evaluate(f"player.turnPage({by})")


def test_the_canvas_and_plotly_agree_on_where_the_surface_is(visit):
    visitor = visit()
    for change in (lambda: None, lambda: turn(visitor, 0.5, 0.2), lambda: visitor.press("1", "w")):
        change()
        hull = f"{PANE}.picture.figure.shape.hull.filter(([, , z]) => z >= 0)"
        points = visitor.page.evaluate(f"{hull}.map((point) => {PANE}.geometry.project(...point))")
        rows, columns = np.nonzero(mesh(visitor))
        assert np.min(points, axis=0) == pytest.approx([columns.min(), rows.min()], abs=4)
        assert np.max(points, axis=0) == pytest.approx([columns.max(), rows.max()], abs=4)


def test_moving_marks_never_redraw_the_surface(visit):
    visitor = visit()
    visitor.page.evaluate(f"window.redraws = 0; {PANE}.plot.on('plotly_afterplot', () => redraws++); null")
    for name in ("Learning rate", "Step"):
        visitor.grab(visitor.slider(name), 0.3)
        visitor.drag_to(visitor.slider(name), 0.9)
        visitor.release()
    assert "Diverging" in visitor.verdict and visitor.page.evaluate("redraws") == 0


def test_it_opens_playing_until_the_rate_is_dragged(visit):
    visitor = visit(reduced_motion="no-preference")
    visitor.page.reload()
    expect(visitor.page.get_by_role("button", name="Pause")).to_be_visible()
    assert visitor.page.get_by_text("Drag the rate").is_visible()
    visitor.grab(visitor.slider("Learning rate"), 0.5)
    visitor.drag_to(visitor.slider("Learning rate"), 0.6)
    visitor.release()
    assert visitor.step == 200 and not visitor.page.get_by_text("Drag the rate").is_visible()


def test_playback_follows_a_diverging_run_and_a_good_rate_ends_that(visit):
    visitor = visit(link(run={"lr": 0.53, "steps": 30}))
    assert any(text.startswith("leaves at step") for text in visitor.texts)
    assert all(crimson(visitor.pixels(view)).sum() > 100 for view in ("surface", "contour", "loss"))
    visitor.press("Home", "End")
    assert any(text.startswith("zoomed out") for text in visitor.texts)
    assert crimson(visitor.pixels("surface")).sum() > 3000
    visitor.type("Typed rate", "0.25")
    assert np.ptp(np.nonzero(orange(visitor.pixels("surface")))[0]) > 100


def test_the_step_counter_ends_where_the_run_does(visit):
    visitor = visit(link(run={"lr": 1e10}))
    assert (
        visitor.step < 20 and visitor.page.get_by_text(f"step {visitor.step} / {visitor.step}").is_visible()
    )
    visitor = visit(link(view={"step": 35}))
    visitor.page.get_by_role("button", name="Play").click()
    visitor.type("Steps", "20")
    assert visitor.page.get_by_text("step 20 / 20").is_visible()


def test_a_view_from_straight_above_survives_a_reload(visit):
    visitor = visit()
    turn(visitor, 0.2, 0.95)
    before = visitor.pixels("surface")
    visitor.page.reload()
    visitor.rest()
    assert visitor.camera["elevation"] > 1.5 and {"start", "closed form"} <= set(visitor.texts)
    assert distance_transform_edt(~orange(visitor.pixels("surface")))[orange(before)].mean() < 2


def test_a_finger_turns_the_surface_and_drags_the_rate(visit):
    visitor = visit(has_touch=True)
    protocol, before = visitor.context.new_cdp_session(visitor.page), visitor.camera

    def swipe(element, first, last):
        for kind, across in [("Start", first), *(("Move", at) for at in np.linspace(first, last, 5))]:
            x, y = visitor.spot(element, across)
            protocol.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": [{"x": x, "y": y}]}
            )
        protocol.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        visitor.rest()

    swipe(visitor.view("surface"), 0.3, 0.5)
    turned = visitor.camera
    assert abs(turned["azimuth"] - before["azimuth"]) > 0.5
    swipe(visitor.slider("Learning rate"), 0.52, 0.95)
    assert "Diverging" in visitor.verdict and visitor.camera == pytest.approx(turned, abs=1e-3)


def test_a_lost_webgl_context_comes_back(visit):
    visitor = visit()
    before = mesh(visitor).sum()
    lost = visitor.page.locator("[data-view=surface] .gd-plot canvas").first.element_handle()
    lost.evaluate("(canvas) => canvas.getContext('webgl').getExtension('WEBGL_lose_context').loseContext()")
    visitor.page.wait_for_function("(canvas) => !canvas.isConnected", arg=lost)
    visitor.rest()
    assert mesh(visitor).sum() == pytest.approx(before, rel=0.01)


def test_the_data_points_stay_during_playback(visit):
    visitor = visit(link("line"))
    visitor.page.get_by_role("button", name="Play").click()
    assert visitor.view("data").locator(".point:visible").count() == 40
    for model in ({"validation": 0.25}, {"kind": "curve", "text": "a + b*tanh(x)"}):
        visitor.page.goto(visitor.page.url.split("?")[0] + link("line", model=model))
        visitor.rest()
        visitor.page.get_by_role("button", name="Play").click()
        assert visitor.view("data").locator(".point:visible").count() == 40


def test_a_dragged_outlier_moves_both_fits_and_a_step_is_named_under_the_pointer(visit):
    scene = editing.change(editing.opening(), model={"loss": "huber"}, view={"hands": "points"})
    squared = scene.as_pin(model=scene.model.replace(loss="half_mse"))
    visitor = visit(f"?scene={storage.to_link(scene.replace(pins=[squared]).resolve())[0]}")
    before = visitor.page.evaluate(SLOPES)
    visitor.page.mouse.move(*visitor.page.evaluate(PIXEL, ["data", 3, 7.5]))
    visitor.page.mouse.down()
    visitor.page.mouse.move(*visitor.page.evaluate(PIXEL, ["data", 3, 1]), steps=3)
    visitor.page.wait_for_function(f"({SLOPES})()[0] < 0.5")  # before the point is let go
    visitor.release()
    after = visitor.page.evaluate(SLOPES)
    assert before[0] == pytest.approx(2, abs=0.01) and len(after) == 2
    assert after[0] == pytest.approx(np.polyfit([0, 1, 1.5, 2, 3], [1.5, 2, 5, 4, 1], 1)[0], abs=0.1)
    assert after[0] < after[1] < before[1] and visitor.view("data").locator(".point").count() == 5
    visitor.click("↶ Undo")
    assert visitor.page.evaluate(SLOPES) == pytest.approx(before)

    visitor.page.mouse.move(*visitor.page.evaluate(PIXEL, ["contour", *visitor.page.evaluate(START)]))
    expect(visitor.page.get_by_role("tooltip")).to_contain_text("step 0: E = ")


def test_compared_rates_are_small_multiples_that_an_export_names(visit):
    visitor = visit()
    visitor.click("Compare rates")
    outcomes = [
        title.split(": ")[1] for title in visitor.view("surface").locator(".gd-pane-title").all_inner_texts()
    ]
    assert outcomes == ["slow", "converges", "zig-zag", "cycles", "diverges"]
    assert overlapping(visitor.labels) == []
    visitor.view("loss").hover()
    saved = np.array(Image.open(io.BytesIO(visitor.download("Save the loss curve as PNG"))).convert("RGB"))
    colors = [(0xF7, 0x79, 0x0B), (0x0B, 0x94, 0x44), (0x8E, 0x30, 0xC9)]
    in_each_row = [(saved == color).all(axis=-1).sum(axis=1) for color in colors]
    assert np.min(in_each_row, axis=0).max() > 30  # only the legend has a level stroke of each in one row


def test_a_cure_by_scaling_shows_both_surfaces(visit):
    visitor = visit(link("houses"))
    assert "here after 200 steps" in visitor.texts
    visitor.page.get_by_role("button", name="Standardize").first.click()
    visitor.rest()
    assert visitor.view("surface").locator(".gd-pane-title").all_inner_texts() == ["Raw", "Standardized"]
    rows = binary_closing(mesh(visitor).any(axis=1), np.ones(3))
    assert np.count_nonzero(np.diff(rows.astype(int)) == 1) == 2


def test_a_click_on_the_basin_map_runs_exactly_that_cell(visit):
    scene = editing.change(editing.open_landscape(editing.opening(), "himmelblau"), view={"panel": "basins"})
    visitor = visit(f"?scene={storage.to_link(scene)[0]}")
    area = visitor.page.locator(".gd-figure .nsewdrag")
    visitor.drag_to(area, 0.8, 0.8)
    expect(visitor.page.locator(".gd-figure .hovertext")).to_contain_text("to (3.58, −1.85)")
    visitor.grab(area, 0.8, 0.8)
    visitor.release()
    assert visitor.weights[0][:2] == ["3.5844", "−1.8481"]
    visitor.press("Home")
    cells = (np.array([float(text.replace("−", "-")) for text in visitor.weights[0][:2]]) + 5) * 4.7
    assert cells == pytest.approx(np.round(cells), abs=0.01)


def test_a_right_click_adds_no_point(visit):
    visitor = visit(link(view={"hands": "points"}))
    visitor.page.mouse.click(*visitor.spot(visitor.view("data"), 0.5, 0.3), button="right")
    visitor.rest()
    assert visitor.view("data").locator(".point").count() == 5


def test_paused_in_mid_run_the_slider_moves_only_the_future(visit):
    visitor = visit(link(run={"lr": 0.51, "steps": 60}))
    visitor.press("Home", *["ArrowRight"] * 4)
    past, slider = visitor.weights[0], visitor.slider("Learning rate")
    visitor.grab(slider, 0.8)
    visitor.drag_to(slider, 0.6)
    assert "Diverging" not in visitor.verdict and visitor.weights[0] == past and "limit" in visitor.texts
    seen = visitor.rate, visitor.verdict
    visitor.release()
    assert (visitor.rate, visitor.verdict) == seen and visitor.weights[0] == past
    assert f"η = {visitor.rate} from step 4" in visitor.texts
    visitor.click("Use the first rate for the whole run")
    assert visitor.rate == "0.51" and "Diverging" in visitor.verdict


def test_no_view_keeps_anything_of_the_problem_before(visit):
    visitor = visit()
    for title in ("ƒ A saddle", "Palmer penguins", "Five points", "Two classes"):
        visitor.choose("Data", title)
        visitor.page.mouse.move(0, 0)
        fresh = visit("?" + visitor.page.url.partition("?")[2])
        for view in ("contour", "loss"):
            assert (np.abs(visitor.pixels(view) - fresh.pixels(view)) > 12).mean() < 0.002, (title, view)
        fresh.context.close()
