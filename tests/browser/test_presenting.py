"""The page round the picture: presenting, derivations, the second window, Details and phones."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from gdviz import storage
from gdviz.exports import standalone
from gdviz.lessons import named
from gdviz.lessons.homework import answer_key
from gdviz.scene import Scene
from gdviz.views.stage import Stage
from tests.browser.test_picture import PIXEL, link
from tests.lessons.test_homework import HOMEWORK

pytestmark = pytest.mark.slow

DERIVATION = "?lesson=best-line&beat=4"
MATH_FONT = "[...document.fonts].find((font) => font.family.includes('gdviz math')).status"
OVERFLOWING = """() => [...document.querySelectorAll('.gd-fit')]
    .filter((box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1)
    .map((box) => box.parentElement.className)"""


def lines_on_the_board(visitor):
    return visitor.page.locator(".gd-board p:visible").count()


def picture_share(visitor):
    return visitor.page.locator(".gd-large").bounding_box()["height"] / visitor.page.viewport_size["height"]


@pytest.mark.parametrize("size", [(1280, 720), (1024, 768), (1920, 1080)])
def test_the_picture_has_most_of_the_height_when_presenting(visit, size):
    visitor = visit(size=size, reduced_motion="reduce")
    visitor.click("Compare rates")
    for key in ("p", "i", "1", "i"):
        visitor.press(key)
        assert picture_share(visitor) >= 0.7 and visitor.page.evaluate(OVERFLOWING) == []


def test_a_derivation_comes_one_line_per_click_and_the_address_holds_still(visit):
    visitor = visit(DERIVATION, reduced_motion="reduce")
    visitor.press("p")
    for shown in range(1, 6):
        visitor.press("PageDown")
        assert lines_on_the_board(visitor) == shown and "beat=5" in visitor.page.url
    assert visitor.page.evaluate(OVERFLOWING) == [] and visitor.page.locator(".gd-board mfrac").count() == 5
    visitor.press("PageUp")
    assert lines_on_the_board(visitor) == 4
    visitor.press("PageDown", "PageDown")
    assert "beat=6" in visitor.page.url and lines_on_the_board(visitor) == 0
    visitor.press("PageUp")
    assert lines_on_the_board(visitor) == 5


def test_a_long_derivation_shrinks_to_fit_and_stays_inert(visit):
    lines = [rf"$\w_{{{i}}} = \frac{{a}}{{b}}$" for i in range(9)]
    lines.append(r"$\href{http://example.invalid}{x} \style{color:red}{y} \text{<img src=x>}$")
    notes = "\n".join(lines)
    visitor = visit(reduced_motion="reduce")
    visitor.upload("mine.toml", f"version = 2\ntitle = 'Mine'\n[[steps]]\nask = 'Why?'\nwhy = '''{notes}'''")
    visitor.press("p", "PageDown")
    visitor.press(*["PageDown"] * 9)
    board = visitor.page.get_by_role("region", name="Notes")
    assert lines_on_the_board(visitor) == 10 and visitor.page.evaluate(OVERFLOWING) == []
    assert board.locator("[href], math [style], img").count() == 0


def test_an_export_brings_its_own_font_and_stretches_a_matrixs_brackets(visit, tmp_path):
    path = tmp_path / "lesson.html"
    path.write_text(standalone.of_lesson(named("downhill")), encoding="utf-8")
    offline = visit(path.as_uri(), offline=True, reduced_motion="reduce")
    offline.press("PageDown", "PageDown")
    assert lines_on_the_board(offline) == 2 and offline.page.evaluate(MATH_FONT) == "loaded"

    visitor = visit(reduced_motion="reduce")
    visitor.click("Details")
    visitor.click("Closed form", "tab")
    matrix = visitor.page.locator("mtable").first.bounding_box()
    bracket = visitor.page.locator("mo:has(+ mtable)").first.bounding_box()
    assert visitor.page.evaluate(MATH_FONT) == "loaded" and bracket["height"] > 0.9 * matrix["height"]


def test_the_notes_and_the_next_question_go_to_a_second_window(visit):
    visitor = visit("?lesson=edge", reduced_motion="reduce")
    with visitor.page.expect_popup() as opening:
        visitor.press("n")
    window, on_screen = opening.value, visitor.page.locator(".gd-lesson")
    expect(window.locator("main")).to_contain_text("It ends up hopping")
    expect(window.locator("h2")).to_contain_text("A hair less")
    window.keyboard.press("PageDown")
    expect(visitor.page.get_by_role("status", name="Verdict")).to_contain_text("Cycling")
    assert "hopping" not in on_screen.inner_text()
    window.close()
    expect(on_screen).to_contain_text("hopping")


def test_the_arrows_leave_a_questions_hidden_rate_alone(visit):
    visitor = visit("?lesson=edge", reduced_motion="reduce")
    visitor.press("ArrowUp", "ArrowUp", "ArrowDown")
    assert visitor.rate == "0.5"


def test_details_opens_beside_an_enlarged_view_and_by_keyboard(visit):
    visitor = visit(reduced_motion="reduce")
    open_tab = visitor.page.get_by_role("tab", selected=True)
    visitor.press("2", "i", "]")
    assert open_tab.inner_text() == "Race" and visitor.view("contour").is_visible()
    visitor.press("[", "[")
    assert open_tab.inner_text() == "Data"
    visitor.press("i")
    assert not open_tab.is_visible() and not visitor.view("surface").is_visible()


def test_details_opens_at_the_first_click_when_its_last_tab_is_gone(visit):
    visitor = visit(reduced_motion="reduce")
    visitor.click("Details")
    visitor.click("Rates", "tab")
    visitor.choose("Solver", "Newton")
    visitor.choose("Solver", "Closed form")
    assert not visitor.page.get_by_role("tabpanel").is_visible()
    visitor.click("Details")
    assert visitor.page.get_by_role("tab", selected=True).inner_text() == "Theory"


def test_a_double_click_acts_once(visit):
    visitor = visit(reduced_motion="reduce")
    for name in ("Details", "Pin"):
        visitor.page.get_by_role("button", name=name, exact=True).dblclick()
        visitor.rest()
    assert visitor.page.get_by_role("tabpanel").is_visible()
    assert visitor.page.get_by_role("list", name="Runs").get_by_role("listitem").count() == 2


def test_rss_and_closed_form_are_explained_on_hover(visit):
    page = visit(reduced_motion="reduce").page
    page.locator(".gd-formulas mfrac").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("residual sum of squares")
    page.get_by_role("table", name="Weights").get_by_text("closed form").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("exact optimum")


def test_the_opening_page_states_the_model_and_explains_its_terms(visit):
    visitor = visit()
    page, tooltip = visitor.page, visitor.page.get_by_role("tooltip")
    page.locator(".gd-formulas mover").hover()
    expect(tooltip).to_contain_text("ŷ is its prediction")
    page.get_by_role("button", name="Pin").hover()
    expect(tooltip).to_contain_text("keeps this run")
    page.mouse.move(*visitor.spot(visitor.view("loss").locator(".ytitle"), 0.5))
    expect(tooltip).to_contain_text("E* is the loss at the optimum")
    page.mouse.move(*page.evaluate(PIXEL, ["loss", 1 / 1.04, 0.04]))
    expect(tooltip).to_contain_text("below the bottom")


def test_the_model_gives_way_where_the_other_formulas_would_shrink_for_it(visit):
    visitor = visit(link("classes", model={"ridge": 0.1, "lasso": 0.01}))
    model = visitor.page.locator(".gd-formulas p").first
    assert model.is_hidden()
    visitor.page.set_viewport_size({"width": 2200, "height": 720})
    expect(model).to_be_visible()


def overlap(a, b):
    across = min(a["x"] + a["width"], b["x"] + b["width"]) - max(a["x"], b["x"])
    down = min(a["y"] + a["height"], b["y"] + b["height"]) - max(a["y"], b["y"])
    return min(across, down) > 2


@pytest.mark.parametrize("address", ["", "?lesson=same-rate&beat=3", "?lesson=best-line&beat=5"])
def test_on_a_phone_no_text_is_cut_or_overprinted_and_the_picture_has_room(visit, address):
    visitor = visit(address, size=(390, 844), has_touch=True, is_mobile=True, reduced_motion="reduce")
    parts = ":is(.gd-fit > *, .gd-lesson nav, .gd-tools, .gd-legend, .gd-view):visible"
    for width, height in ((390, 844), (844, 390)):
        visitor.page.set_viewport_size({"width": width, "height": height})
        visitor.rest()
        boxes = [node.bounding_box() for node in visitor.page.locator(parts).all()]
        assert [pair for pair in combinations(boxes, 2) if overlap(*pair)] == []
        assert all(box["x"] + box["width"] <= width + 1 for box in boxes)
        assert visitor.page.evaluate(OVERFLOWING) == []
        assert visitor.page.locator(".gd-large").bounding_box()["height"] > 280


def test_a_clicker_runs_through_a_deck_from_its_link(visit):
    visitor = visit("?lesson=logistic,units&beat=3")
    visitor.press("PageDown")
    assert visitor.page.inner_text(".gd-title") == "Only the units changed · 1 of 3"
    visitor.page.reload()
    visitor.rest()
    visitor.press("PageUp")
    assert visitor.page.inner_text(".gd-title") == "Logistic regression · 2 of 2"


def test_a_student_does_the_homework_without_seeing_the_answers(visit):
    limit, rate = (each.answer for each in answer_key(HOMEWORK, "s7"))
    visitor = visit(f"?own={storage.pack(HOMEWORK.model_dump())}")
    page, feedback = visitor.page, visitor.page.get_by_role("status", name="Goal")
    page.locator(".gd-homework").get_by_label("Student ID").fill("s7")
    visitor.click("Start")
    visitor.type("Typed rate", f"{2 * limit:.2f}")
    visitor.press("PageDown", "i")
    shown = page.inner_text(".gd")
    assert (
        "Diverging" in shown and "1 of 2" in shown and page.get_by_role("tab").all_inner_texts() == ["Data"]
    )
    assert "limit" not in shown and "closed form" not in shown
    for answer, words in ((2 * limit, "is not within"), (limit, "Right")):
        page.get_by_label("Your answer").fill(f"{answer:.3f}")
        visitor.click("Check")
        assert words in feedback.inner_text()
    visitor.press("PageDown")
    assert f"The limit is {limit:.4g}" in page.inner_text(".gd-why")
    visitor.press("PageDown")
    visitor.type("Typed rate", str(rate))
    page.reload()
    visitor.rest()
    assert "Goal met" in feedback.inner_text()


def test_a_slide_shows_one_view_of_an_export_and_keeps_its_clicker(browser, tmp_path):
    (tmp_path / "gdviz.html").write_text(standalone.of_stage(Stage.of(Scene().resolve())), encoding="utf-8")
    listener = "<script>onmessage = ({ data }) => (document.title = JSON.parse(data).method)</script>"
    (tmp_path / "slides.html").write_text(listener + standalone.embed_snippet("contour"))
    page = browser.new_page(reduced_motion="reduce")
    page.goto((tmp_path / "slides.html").as_uri())
    frame = page.frame_locator("iframe")
    frame.get_by_role("slider", name="Learning rate").press("End")
    expect(frame.get_by_role("status", name="Verdict")).to_contain_text("Diverging")
    assert frame.locator(".gd-view:visible").get_attribute("data-view") == "contour"
    page.keyboard.press("PageDown")
    expect(page).to_have_title("next")
    page.close()
