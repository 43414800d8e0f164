"""A seeded random walk over whatever the page shows, by a visitor who does not always wait.

After each double click, reload and restart of the server, the data, the draft and the scene must be whole.
"""

import os
import random
from contextlib import ExitStack, suppress

import pytest
from playwright.sync_api import Error

from tests.browser.harness import PATIENCE, Server, blue
from tests.browser.test_session import CONNECTED, add_step, draft_of, reload, scene_of
from tests.page.files import long_table

SEED = int(os.environ.get("GDVIZ_WALK_FROM", 0))
MOVES = 15  # between one reload or restart and the next
TYPED = ["0", "1", "2", "7", "-3", "0.01", "0,5", "1e-9", "1e300", "8/17", "1, 2", "30", "x^2 + y", "?", ""]
KEYS = [
    "Space",
    "ArrowLeft",
    "ArrowRight",
    "ArrowUp",
    "ArrowDown",
    "Home",
    "End",
    "PageDown",
    "PageUp",
    *"1234adtu",
]
FILES = [
    "a,b,c\n1,2,0\n2,3.5,1\n4,7,0\n5,,1\n6,9,1\n",
    "1;2,5\n2;3\n3;4,5\n",
    long_table(1500, seed=1),
    "x,y\n1,1\n",
    "x,y\n",
    "\x00\x01",
]
# Downloads and full screen have tests of their own.
BUTTONS = """.gd button:enabled:not([aria-label^=Save]):not(:text-is('Present')):visible,
    [data-testid=stSidebar] :is(summary, [data-testid=stCheckbox] label, .stButton button:enabled):visible"""
BLANK = """() => [...document.querySelectorAll('.gd-view')].filter((view) => view.clientWidth > 40
    && !view.querySelector('.gd-plot').layout).map((view) => view.dataset.view)"""


def one_of(chance, elements):
    return elements.nth(chance.randrange(max(1, elements.count())))


def press_a_button(visitor, chance):
    one_of(chance, visitor.page.locator(BUTTONS)).click()


def choose(visitor, chance):
    one_of(chance, visitor.page.locator("[data-testid=stSelectbox] [role=combobox]:visible")).click()
    visitor.page.get_by_role("option").first.wait_for()
    one_of(chance, visitor.page.locator("[role=listbox] [role=option]")).click()


def type_in_a_field(visitor, chance):
    field = one_of(chance, visitor.page.locator("input[type=text]:not([role=combobox]):enabled:visible"))
    field.fill(chance.choice(TYPED))
    field.press("Enter")


def press_keys(visitor, chance):
    visitor.page.evaluate("document.activeElement.blur()")
    for key in chance.choices(KEYS, k=3):
        visitor.page.keyboard.press(key)


def drag(visitor, chance):
    target = one_of(chance, visitor.page.locator(".gd :is(.gd-view, .gd-figure, [type=range]):visible"))
    visitor.grab(target, chance.uniform(0.1, 0.9), chance.uniform(0.3, 0.8))
    if chance.random() < 0.6:
        visitor.drag_to(target, chance.random(), chance.random())


def upload(visitor, chance):
    visitor.upload("walk.csv", chance.choice(FILES), wait=False)


def double_click(visitor, chance):
    one_of(chance, visitor.page.locator(BUTTONS)).dblclick(delay=chance.choice([0, 100]))


def settle(visitor):
    page = visitor.page
    visitor.rest()  # a dialog opens only with the server's answer
    while page.locator("[role=listbox], [role=dialog], dialog[open]").count():
        page.keyboard.press("Escape")
        visitor.rest()
    page.evaluate("document.querySelector('.gd [aria-label=Pause]')?.click()")
    visitor.rest()


def check_picture(visitor):
    page = visitor.page
    assert visitor.verdict.strip() and page.evaluate(BLANK) == []
    assert page.get_by_test_id("stException").count() == 0
    assert "fault in gdviz" not in page.inner_text(".gd-notices")
    if visitor.view("surface").is_visible():
        assert blue(visitor.pixels("surface")).sum() > 100, page.url


def work(visitor):
    """The scene with all its data, and the draft, as the page saves them."""
    settle(visitor)
    return scene_of(visitor), draft_of(visitor)


@pytest.mark.slow
def test_a_random_walk_meets_no_fault_and_loses_nothing(visit):
    with ExitStack() as running:
        server = running.enter_context(Server())
        visitor, chance = visit(server.url), random.Random(SEED)
        page, moves = visitor.page, [press_a_button, choose, type_in_a_field, press_keys, drag, upload]

        def attempt(move):
            page.set_default_timeout(3000)
            with suppress(Error, TypeError):  # the control went away
                move(visitor, chance)
            page.mouse.up()
            page.set_default_timeout(PATIENCE)
            if page.locator("[role=listbox], [role=dialog], dialog[open]").count():
                page.keyboard.press("Escape")

        def restart(visitor):
            assert visitor.errors == [] and "Traceback" not in server.log()
            running.close()
            page.locator(CONNECTED).wait_for(state="detached")
            running.enter_context(Server(port=server.port))
            page.wait_for_selector(CONNECTED)
            visitor.rest()
            visitor.errors.clear()  # the failed attempts to reconnect

        visitor.upload("large.csv", long_table(1500))
        add_step(visitor, "Is this kept?")
        for upset in chance.sample([reload, reload, reload, restart], 4):
            for done, move in enumerate(chance.choices(moves, [7, 5, 3, 3, 4, 1], k=MOVES), 1):
                attempt(move)
                if done % 5 == 0:
                    settle(visitor)
                    check_picture(visitor)
            scene, draft = work(visitor)
            attempt(double_click)
            before = work(visitor)
            assert len(before[0]["pins"]) >= len(scene["pins"]) - 1 or not before[0]["pins"]
            assert len(before[1]["steps"]) >= len(draft["steps"]) - 1
            upset(visitor)
            assert work(visitor) == before
            check_picture(visitor)
        page.close()
