"""A seeded random walk over whatever the page shows, by a visitor who does not always wait."""

import random

import pytest
from playwright.sync_api import Error

from tests.browser.harness import blue

ACTIONS = 100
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


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_meets_no_fault(visit, seed):
    visitor, chance, done = visit(), random.Random(seed), 0
    page, moves = visitor.page, [press_a_button, choose, type_in_a_field, press_keys, drag, upload]
    for move in chance.choices(moves, [7, 5, 3, 3, 4, 0.5], k=2 * ACTIONS):
        page.set_default_timeout(3000)
        try:
            move(visitor, chance)
            done += 1
        except (Error, TypeError):  # the control went away, or lay under a notice
            pass
        page.mouse.up()
        page.set_default_timeout(60_000)
        if page.locator("[role=listbox], [role=dialog], dialog[open]").count():
            page.keyboard.press("Escape")
        if done % 5 == 0:
            page.evaluate("document.querySelector('.gd [aria-label=Pause]')?.click()")
            visitor.rest()
            assert visitor.verdict.strip() and page.evaluate(BLANK) == []
            assert page.get_by_test_id("stException").count() == 0
            assert "fault in gdviz" not in page.inner_text(".gd-notices")
            if visitor.view("surface").is_visible():
                assert blue(visitor.pixels("surface")).sum() > 100, page.url
        if done == ACTIONS:
            break
    assert done == ACTIONS
