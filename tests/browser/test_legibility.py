"""Nothing that matters is covered, cut off or left unexplained, at 1280x720."""

import numpy as np
import pytest

from gdviz import storage
from gdviz.session import editing
from tests.browser.test_picture import PANE, link, overlapping

pytestmark = pytest.mark.slow

BOXES = """(nodes) => nodes.map((node) => {
    const {left, right, top, bottom} = node.getBoundingClientRect();
    return {text: node.className, left, right, top, bottom};
})"""
# In pixels: the ends of each axis of the floor, and the middle of each number there.
FLOOR = f"""() => {{
    const {{picture, geometry, scenery, over}} = {PANE};
    const {{axes, floor}} = picture.figure.shape;
    const ends = axes.map(({{edges}}) => edges[0].map((point) => geometry.project(...point, floor)));
    const texts = scenery.over.filter((mark) => mark.onFloor).map((mark) => mark.text);
    const numbers = over.fixed.filter((box) => texts.includes(box.text) && box.left > 100);
    return [ends, numbers.map((box) => [(box.left + box.right) / 2, (box.top + box.bottom) / 2])];
}}"""
# Whether the end of each entry's text lies inside all the boxes that could cut it off.
ENDS_IN_SIGHT = """(entries) => entries.map((entry) => {
    const text = [...entry.querySelectorAll('span')].at(-1);
    const range = document.createRange();
    range.selectNodeContents(text);
    const end = range.getBoundingClientRect().right;
    return [text, entry, entry.parentElement].every((box) => end <= box.getBoundingClientRect().right + 1);
})"""


def table(x, y):
    return "x,y\n" + "\n".join(f"{a},{b}" for a, b in zip(x, y, strict=True))


def test_a_notice_covers_nothing_and_leaves_the_surface_alone(visit):
    visitor = visit()
    visitor.upload("two.csv", table(range(8), [0, 0, 1, 0, 1, 0, 1, 1]))
    parts = visitor.page.locator(":is(.gd-notice, .gd-view, .gd-weights):visible")
    assert visitor.page.get_by_role("button", name="Use logistic regression").is_visible()
    assert overlapping(parts.evaluate_all(BOXES)) == []
    visitor.page.evaluate(f"window.redraws = 0; {PANE}.plot.on('plotly_afterplot', () => redraws++); null")
    before = visitor.view("surface").bounding_box()
    visitor.click("Dismiss")
    assert visitor.view("surface").bounding_box() == before and visitor.page.evaluate("redraws") == 0


def distances(points, line):
    (across, down), offsets = line[1] - line[0], points - line[0]
    return np.abs(offsets @ [down, -across]) / np.hypot(across, down)


def test_each_number_on_the_floor_is_plainly_nearer_to_one_axis(visit, pytestconfig):
    visitor = visit()
    visitor.upload("hours.csv", (pytestconfig.rootpath / "assets/samples/study-hours.csv").read_bytes())
    for _ in range(4):
        axes, numbers = map(np.array, visitor.page.evaluate(FLOOR))
        both = np.array([distances(numbers, axis) for axis in axes])
        assert len(numbers) >= 2 and (np.ptp(both, axis=0) > 8).all(), both
        visitor.press("a", "a", "a")


def test_the_name_of_a_floor_axis_keeps_its_distance_from_the_next_view(visit):
    visitor = visit(link("penguins"))
    surface = visitor.view("surface").bounding_box()
    edge = surface["x"] + surface["width"]
    (name,) = (label for label in visitor.labels if label["text"] == "across it" and label["left"] < edge)
    assert name["right"] < edge - 10


def test_a_legend_that_is_too_long_keeps_its_rates(visit):
    five = editing.opening()
    solvers = ("sgd", "momentum", "nesterov", "adam", "rmsprop")
    race = five.replace(pins=[editing.change(five, run={"solver": name}).as_pin() for name in solvers])
    visitor = visit(f"?scene={storage.to_link(race)[0]}")
    visitor.press("p")
    assert visitor.page.locator(".gd-legend li").evaluate_all(ENDS_IN_SIGHT) == [True] * 6


def test_the_theory_tab_has_room_for_long_numbers(visit):
    blocks = visit(link("longley", view={"panel": "theory"})).page.locator(".gd-blocks > *")
    assert blocks.evaluate_all("(nodes) => nodes.every((node) => node.scrollWidth <= node.clientWidth + 1)")


def test_a_slider_without_colours_says_why(visit):
    visitor = visit()
    reason = visitor.page.get_by_text("no colours")
    assert not reason.is_visible()
    x = np.random.default_rng(0).normal(size=(50_000, 4)).round(2)
    y = x.sum(axis=1) + np.random.default_rng(1).logistic(size=len(x)) > 0
    rows = (",".join(map(str, [*row, int(label)])) for row, label in zip(x, y, strict=True))
    visitor.upload("large.csv", "a,b,c,d,y\n" + "\n".join(rows))
    visitor.click("Use logistic regression")
    visitor.choose("More features", "b")
    assert visitor.page.locator(".gd-band").count() == 0 and reason.is_visible()
