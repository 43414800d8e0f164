"""Several lessons as one deck, and a lesson that each student gets with other data."""

from gdviz import lessons
from tests.page.visitor import Visitor

HOMEWORK = """
format = "gdviz lesson"
version = 2
title = "Homework"
seeded = true
scene.data.example = "line"

[[steps]]
ask = "What is the limit?"
why = "It is {limit}."
goal = { find = "limit" }
"""


def test_built_in_lessons_make_a_deck_with_a_short_link():
    visitor = Visitor().click("Make a deck").click("tick units").click("tick edge").click("Open the deck")
    assert visitor.query == "lesson=edge,units&beat=0" and not visitor.control("Make a deck")["value"]
    visitor.send("turn_page", by=lessons.named("edge").beats)
    assert visitor.head["lesson"]["ask"] == Visitor("lesson=units").head["lesson"]["ask"]
    assert Visitor(visitor.query).head["lesson"] == visitor.head["lesson"]


def test_the_draft_can_join_a_deck():
    visitor = Visitor().unfold().set("Question", "Mine?").click("Add this scene").click("Make a deck")
    assert "at least one" in visitor.click("Open the deck").said
    visitor.click("Make a deck").click("tick edge").click("tick draft").click("Open the deck")
    assert visitor.reload().send("turn_page", by=lessons.named("edge").beats).head["lesson"]["ask"] == "Mine?"


def test_each_student_has_their_own_data_and_link():
    first = Visitor().upload("homework.toml", HOMEWORK)
    second = Visitor(first.query + "&student=s2")
    assert first.set("Student ID", "s1").scene.data != second.scene.data
    assert Visitor(first.query).scene == first.scene == second.send("student", id="s1").scene


def test_exports_that_show_the_answer_wait_for_the_reveal():
    visitor = Visitor().upload("homework.toml", HOMEWORK).set("Student ID", "s1").unfold()
    assert "download" not in visitor.click("This picture as HTML").head
    assert not visitor.send("turn_page", by=1).control("This picture as HTML")["disabled"]


def test_the_line_for_slides_names_the_enlarged_view():
    visitor = Visitor().send("change", view={"enlarged": "contour"}).unfold().click("Embed in slides")
    assert (
        'src="gdviz.html#contour"'
        in [each["value"] for each in visitor.controls if each["type"] == "link"][1]
    )
