"""A reload or a restart loses nothing: the browser hands the visitor's work to the next session."""

import base64

import pytest

from gdviz.lessons.lesson import parse
from tests.page.files import PLAIN, ROWS, WIDE, long_table, workbook
from tests.page.visitor import Visitor

NOTES = "First $\\frac{1}{2}w^2$\n\nthen $\\nabla E = \\{w\\}$"


@pytest.fixture
def visitor():
    return Visitor()


def titles(visitor):
    return list(visitor.options("Data").values())


def questions(visitor):
    return [step.ask for step in parse(visitor.download("Save the lesson")).steps]


def test_generated_rows_with_a_dragged_point(visitor):
    visitor.set("Data", "line").set("recipe.rows", "900").send("edit_point", row=3, x=1, y=9)
    assert Visitor(visitor.query).head["awaiting"]
    again = visitor.reload()
    assert again.scene == visitor.scene and not again.said and not again.head["awaiting"]


def test_a_file_keeps_its_unused_columns_and_its_reading(visitor):
    again = visitor.upload("wide.csv", "note\n" + WIDE).set("Lines above", "1").reload()
    assert again.scene == visitor.scene and list(again.scene.data.table.columns) == ["a", "b", "c", "passed"]
    assert again.control("Lines above")["value"] == "1" and titles(again) == titles(visitor)


def test_a_large_lesson_comes_back_at_its_page(visitor):
    visitor.unfold().upload("large.csv", long_table(1500)).set("Question", "One?").click("Add this scene")
    saved = visitor.set("Question", "Two?").click("Add this scene").download("Save the lesson")
    teacher = Visitor().upload("lesson.toml", saved).send("turn_page", by=2).unfold()
    assert "lesson is too large for a link" in str(teacher.notes)
    for shown in (teacher, teacher.reload().send("change", run={"lr": 0.01})):
        again = shown.reload()
        assert again.head["lesson"] == shown.head["lesson"] and again.scene == shown.scene and not again.said
    assert again.set("Lesson", "").choose("Lesson", "My lesson").head["lesson"]["ask"] == "One?"


def test_a_lessons_link_keeps_the_notation_the_theme_and_the_camera():
    view = {"notation": "theta", "theme": "dark", "camera": {"eye": [1, 2, 0.5]}}
    teacher = Visitor("lesson=edge").send("change", view=view).send("turn_page", by=1)
    assert Visitor(teacher.query).head["view"] == teacher.head["view"] and teacher.scene.view.theme == "dark"


def test_a_draft_outlasts_folding_and_reloading_with_its_latex_and_line_breaks(visitor):
    visitor.unfold().upload("mine.csv", PLAIN).set("Title", "Week 2").set("Question", "Why?").set(
        "Notes", NOTES
    )
    visitor.click("Add this scene").set("Question", "Half typed").set("Write a lesson", False)
    again = visitor.reload().unfold()
    assert again.control("Question")["value"] == "Half typed"
    lesson = parse(again.download("Save the lesson"))
    assert (lesson.title, lesson.steps[0].why) == ("Week 2", NOTES)
    assert lesson.scene_at(1).data.table == visitor.scene.data.table


def test_steps_are_listed_edited_reordered_and_removed_by_identity(visitor):
    for ask in "ABC":
        visitor.unfold().set("Question", ask).click("Add this scene")
    assert "already the last step" in visitor.click("Add this scene").said
    a, b, c = visitor.session.draft.steps
    visitor.click(f"up {c}").click(f"edit {a}").set("Its question", "A2").set("Steps", "9").click("Give it")
    assert questions(visitor) == ["A2", "C", "B"] and {"1. A2", "2. C", "3. B"} <= set(visitor.notes)
    assert visitor.set("Steps", "50").click("Show its scene").scene.run.steps == 9
    visitor.click(f"remove {c}").send("set", id=f"remove {c}", value=True)
    assert questions(visitor) == ["A2", "B"]
    assert questions(visitor.accept("Put it back")) == ["A2", "C", "B"] and b in visitor.session.draft.steps


def test_a_lesson_file_can_be_edited_again(visitor):
    saved = visitor.unfold().set("Question", "Old").click("Add this scene").download("Save the lesson")
    editor = Visitor().upload("lesson.toml", saved).unfold().click("Edit your last lesson")
    assert parse(editor.download("Save the lesson")) == parse(saved)


def test_neither_an_edited_example_nor_a_link_takes_the_place_of_a_file(visitor):
    mine = visitor.upload("data.csv", WIDE).send("change", run={"lr": 0.001}).scene
    visitor.set("Data", "five").send("edit_point", x=4, y=9)
    again = visitor.reload(Visitor().upload("data.csv", PLAIN).query)
    assert titles(again)[:3] == ["data.csv (2)", "Five points, edited", "data.csv"]
    assert again.set("Data", list(again.options("Data"))[2]).scene == mine


def test_another_reading_keeps_the_edits(visitor):
    visitor.upload("mine.txt", "9;9\n1;3\n2;5\n4;9\n5;9\n").send("edit_point", row=2).send(
        "edit_point", x=7, y=1
    )
    rows = visitor.reload().set("Lines above", "1").scene.data.table.text()
    assert rows == [["1", "3"], ["4", "9"], ["5", "9"], ["7", "1"]]


def test_edits_that_do_not_fit_another_reading_stay_in_the_list(visitor):
    visitor.upload("book.xlsx", workbook(First=ROWS, Second=ROWS)).send("edit_point", x=7, y=1)
    assert visitor.set("Sheet", "Second").scene.problem().rows == 4 and "still in the list" in visitor.said
    assert visitor.set("Data", list(visitor.options("Data"))[1]).scene.problem().rows == 5


def test_forgetting_leaves_nothing(visitor):
    visitor.unfold().upload("mine.csv", PLAIN).click("Add this scene").click("Try the lesson")
    visitor.click("Kept in this browser").click("Forget")
    assert visitor.head["forget"] and not any(visitor.head["kept"].values()) and not visitor.head["undo"]
    assert visitor.scene == Visitor().scene and "mine.csv" not in titles(visitor)


@pytest.mark.parametrize("damage", [None, "", "not base64", base64.b64encode(b"[1]").decode()])
def test_damaged_storage_gets_a_notice(visitor, damage):
    visitor.unfold().upload("mine.csv", PLAIN).click("Add this scene").click("Try the lesson")
    entries = visitor.head["kept"]
    items = {key: damage for entry in entries.values() for key in entry["items"]}
    assert "could not be read again" in Visitor().send("restore", query="", entries=entries, items=items).said


@pytest.mark.parametrize("rows", [5, 900])
def test_a_table_with_an_infinite_cell_is_recognised_after_a_reload(visitor, rows):
    assert visitor.upload("t.csv", long_table(rows) + "1,inf\n").reload().scene == visitor.scene
    assert visitor.send("edit_point", x=1, y=2).reload().scene == visitor.scene


def test_a_draft_holds_one_copy_of_a_table_with_gaps_across_a_reload():
    visitor = Visitor().upload("gaps.csv", "u,v\n1,2\n2,\n3,5\n4,4\n").click("draft.add").reload()
    saved = visitor.set("Steps", "7").click("draft.add").download("Save the lesson")
    assert saved.count(b"gaps.csv") == 1 and saved.count(b"[[steps]]") == 2
