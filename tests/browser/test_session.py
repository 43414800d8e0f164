"""The sidebar and the visitor's work in a real browser: reloads, outages, double clicks and downloads."""

import json
import os
import re
import tomllib

import numpy as np
import pytest
from PIL import Image

from tests.browser.harness import Server
from tests.page.files import WIDE, long_table

CONNECTED = ".stApp[data-test-connection-state=CONNECTED]"
KEPT_ITEMS = """async () => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await done(indexedDB.open("gdviz /"));
    return done(database.transaction("items").objectStore("items").count());
}"""
# Chromium's offline mode leaves open sockets alone.
TRACKED_SOCKETS = """window.sockets = [];
    window.WebSocket = class extends WebSocket {
        constructor(...given) { super(...given); sockets.push(this); }
    };"""
slow = pytest.mark.slow


def unfold(visitor, name):
    if not visitor.page.locator("details[open] > summary", has_text=name).count():
        visitor.unfold(name)


def saved(visitor, section, button):
    unfold(visitor, section)
    content = visitor.download(button)
    visitor.rest()
    return content


def scene_of(visitor):
    return json.loads(saved(visitor, "Share and export", "Scene file"))


def draft_of(visitor):
    unfold(visitor, "Write a lesson")
    if not visitor.page.get_by_role("button", name="Save the lesson").count():
        return {"steps": []}
    # A gap is nan, which equals itself only as text.
    return tomllib.loads(saved(visitor, "Write a lesson", "Save the lesson").decode(), parse_float=str)


def add_step(visitor, question):
    unfold(visitor, "Write a lesson")
    visitor.page.get_by_label("Question for the room").fill(question)
    visitor.click("Add this scene as a step")


def reload(visitor):
    visitor.page.reload()
    visitor.rest()


def chosen(visitor, label):
    return visitor.page.get_by_role("combobox", name=label, exact=True).input_value()


def test_a_reload_brings_back_large_data_and_the_draft(visit):
    visitor = visit()
    visitor.upload("large.csv", long_table(1500))
    add_step(visitor, "Is $\\eta$ safe?")
    before = scene_of(visitor), draft_of(visitor)
    question = visitor.page.get_by_label("Question for the room")
    question.fill("Still typ")
    reload(visitor)
    assert question.input_value() == "Still typ"
    assert (scene_of(visitor), draft_of(visitor)) == before
    assert len(before[0]["data"]["table"]["columns"]["a"]) == 1500
    assert not visitor.page.get_by_role("alert").count()


@slow
def test_each_tab_keeps_its_own_data_until_it_is_forgotten(visit):
    visitor = visit()
    first = visitor.page
    visitor.upload("first.csv", long_table(1500))
    visitor.page = visitor.context.new_page()
    visitor.page.goto(first.url)
    visitor.rest()
    assert chosen(visitor, "Data") == "first.csv"
    visitor.upload("second.csv", long_table(1500, seed=1))
    visitor.page.close()
    visitor.page = first
    reload(visitor)
    assert chosen(visitor, "Data") == "first.csv" and first.evaluate(KEPT_ITEMS) == 2
    visitor.unfold("Kept in this browser")
    visitor.click("Forget my data and lessons")
    assert first.evaluate(KEPT_ITEMS) == 0 and "csv" not in first.evaluate("JSON.stringify(localStorage)")
    reload(visitor)
    assert chosen(visitor, "Data") == "Five points"


@slow
def test_a_tab_that_was_offline_for_longer_than_its_session_loses_nothing(visit):
    with Server(env=os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}) as server:
        visitor = visit(server.url)
        page = visitor.page
        page.add_init_script(TRACKED_SOCKETS)
        reload(visitor)
        visitor.upload("large.csv", long_table(1500))
        add_step(visitor, "First")
        page.get_by_label("Question for the room").fill("Still typ")
        assert page.get_by_role("button", name="Undo").is_visible()
        visitor.context.set_offline(True)
        page.evaluate("sockets.forEach((socket) => socket.close())")
        page.locator(CONNECTED).wait_for(state="detached")
        page.wait_for_timeout(3000)  # past the session's end, which nothing outside the server can observe
        visitor.context.set_offline(False)
        page.get_by_role("button", name="Undo").wait_for(state="hidden")  # a new session has no history
        visitor.rest()
        assert page.get_by_label("Question for the room").input_value() == "Still typ"
        visitor.type("Steps", "77")
        scene = scene_of(visitor)
        assert (scene["data"]["table"]["name"], scene["run"]["steps"]) == ("large.csv", 77)
        assert [step["ask"] for step in draft_of(visitor)["steps"]] == ["First"]
        page.close()
    visitor.errors.clear()  # the failed attempts to reconnect


@slow
def test_a_download_straight_from_an_edited_field_holds_the_new_value(visit):
    visitor = visit()
    unfold(visitor, "Share and export")
    for steps in (7, 12, 3):
        visitor.page.get_by_label("Steps", exact=True).fill(str(steps))
        assert len(saved(visitor, "Share and export", "Steps as CSV").splitlines()) == steps + 2


@slow
def test_a_double_click_acts_once(visit):
    visitor, button = visit(), lambda name: visitor.page.get_by_role("button", name=name).first
    for rate in ("0.1", "0.2", "0.3"):
        visitor.type("Typed rate", rate)
        visitor.click("Pin")
        add_step(visitor, rate)
    for target in (
        button("Remove").and_(visitor.page.locator(".stButton button")),
        visitor.page.locator(".gd-legend button").first,
    ):
        target.dblclick(delay=90)
        visitor.rest()
    assert [step["ask"] for step in draft_of(visitor)["steps"]] == ["0.2", "0.3"]
    assert [pin["run"]["lr"] for pin in scene_of(visitor)["pins"]] == [0.2, 0.3]


@slow
def test_a_drag_hardly_rewrites_the_address_and_never_fills_the_history(visit):
    visitor = visit()
    page, view = visitor.page, visitor.view("data")
    view.hover()
    visitor.click("Line")
    length = page.evaluate("history.length")
    page.evaluate("""() => {
        const write = history.replaceState.bind(history);
        window.writes = [];
        history.replaceState = (...given) => writes.push(performance.now()) && write(...given);
    }""")
    before = page.url
    visitor.grab(view, 0.4, 0.4)
    for move in range(30):
        visitor.drag_to(view, 0.4, 0.2 + move / 60)
    visitor.release()
    writes = page.evaluate("writes")
    assert page.url != before and page.evaluate("history.length") == length
    # Safari allows ten a second. A slow machine only spreads them further.
    assert (np.subtract(writes[2:], writes[:-2]) > 200).all()


@slow
def test_the_main_controls_fit_and_the_sidebar_follows_the_stage_into_the_dark(visit, tmp_path):
    visitor = visit()
    visitor.upload("wide.csv", WIDE)
    visitor.choose("Solver", "Momentum")
    box = visitor.page.get_by_role("combobox", name="Scaling of x").bounding_box()
    assert box["y"] + box["height"] < 720

    def brightness():
        visitor.page.get_by_test_id("stSidebar").screenshot(path=tmp_path / "sidebar.png")
        return np.median(Image.open(tmp_path / "sidebar.png").convert("L"))

    visitor.page.evaluate("document.activeElement.blur()")
    visitor.press("t")
    assert brightness() < 60
    reload(visitor)
    assert brightness() < 60
    visitor.press("t")
    assert brightness() > 200


@slow
def test_a_tile_of_the_gallery_opens_its_landscape(visit):
    visitor = visit()
    visitor.click("Gallery")
    visitor.page.get_by_role("button", name="Two wells").click()
    visitor.page.get_by_role("dialog").wait_for(state="detached")
    visitor.rest()
    assert "Two wells" in chosen(visitor, "Data")


@slow
def test_the_link_can_be_copied_without_a_secure_context(visit):
    visitor = visit()
    visitor.page.add_init_script("delete Navigator.prototype.clipboard")  # as on plain http
    reload(visitor)
    unfold(visitor, "Share and export")
    visitor.page.get_by_test_id("stCode").hover()
    visitor.page.get_by_role("button", name="Copy to clipboard").click()
    field = visitor.page.get_by_label("Typed rate")
    field.fill("")
    field.press("ControlOrMeta+v")
    assert field.input_value()[:60] == visitor.page.url[:60]


@slow
def test_the_picture_follows_the_penalty_while_its_slider_is_held(visit):
    visitor = visit()
    unfold(visitor, "More settings")
    unfold(visitor, "Model and loss")
    visitor.type("Ridge λ", "0.1")
    slider, before = visitor.slider("Ridge λ"), visitor.weights[1]
    visitor.grab(slider, 0.5)
    visitor.drag_to(slider, 0.8)
    visitor.page.wait_for_function(
        "Number(document.querySelector('.gd-penalties b:last-child').textContent) > 5"
    )
    visitor.release()
    assert float(visitor.weights[1][1]) < 0.2 * float(before[1])
    visitor.click("↶ Undo")
    assert visitor.weights[1] == before


@slow
def test_ticked_lessons_open_as_one_deck(visit):
    visitor = visit()
    visitor.click("Make a deck")
    for number in (2, 6):
        visitor.page.get_by_role("dialog").get_by_text(re.compile(f"^{number} · ")).click()
    visitor.click("Open the deck")
    visitor.page.wait_for_url("**/?lesson=gradient,edge&beat=0")
