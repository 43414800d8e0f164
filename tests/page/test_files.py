"""Files that are bad, ambiguous or large, and what a visitor shares or keeps to themself."""

import base64
import gc
import weakref
from xml.etree import ElementTree

import pytest
import segno

from gdviz import lessons, storage
from gdviz.scene.old_links import READING_CHANGED
from gdviz.session import history
from tests.interfaces.test_format1 import REREAD, file_that_is_now_read_differently
from tests.page import files
from tests.page.files import PLAIN, ROWS, long_table, workbook
from tests.page.visitor import HOSTILE, Visitor


@pytest.fixture
def visitor():
    return Visitor()


def columns(visitor):
    return visitor.scene.data.table.stored()["columns"]


@pytest.mark.parametrize("bad", ["", "name\nAda\nBo\n", b"PK\x03\x04", '{"format": "gdviz', "[[steps]]\n"])
def test_a_bad_file_leaves_the_picture_and_the_last_files_reading(visitor, bad):
    visitor.upload("good.txt", "9;9\n1;3\n2;5\n4;9\n").set("Lines above", 1)
    before, parts = visitor.scene, visitor.head["parts"]
    visitor.upload("bad.csv", bad)
    assert visitor.head["notices"][0]["error"] and (visitor.scene, visitor.head["parts"]) == (before, parts)
    assert visitor.control("Lines above")["value"] == "1"
    assert visitor.set("Lines above", 2).scene.problem().rows == 2


def test_a_reading_that_fails_is_not_kept(visitor):
    before = visitor.upload("mine.csv", PLAIN).scene
    visitor.set("Separator", "|")
    assert visitor.said and visitor.scene == before and visitor.control("Separator")["value"] == ""


def test_a_refused_file_can_be_read_by_hand(visitor):
    visitor.upload("two.txt", "only\n1\n2\n").accept("Choose how to read it")
    assert (
        visitor.set("Lines above", 1).control("Lines above")["value"] == "1"
    )  # choices add up until one works
    assert "two.txt" in visitor.notes


def test_a_reading_that_gives_the_same_numbers_keeps_the_run(visitor):
    run = visitor.upload("mine.csv", PLAIN).send("change", run={"lr": 0.0123}).scene.run
    assert visitor.set("Separator", ",").scene.run == run


def test_a_sheet_of_notes_is_passed_over_and_every_sheet_is_offered(visitor):
    visitor.upload("book.xlsx", workbook(Notes=[["Read me"]], First=ROWS, Second=[["p", "q"], *ROWS[2:]]))
    assert list(columns(visitor)) == ["u", "v"]
    assert "sheet First" in visitor.said and list(visitor.offers) == ["Read sheet Notes", "Read sheet Second"]
    assert list(columns(visitor.accept("Second"))) == ["p", "q"]
    assert list(columns(visitor.send("undo"))) == ["u", "v"] and visitor.control("Sheet")["value"] == ""
    assert list(columns(visitor.set("Sheet", "Second"))) == ["p", "q"]
    assert visitor.set("Sheet", "Notes").said and list(columns(visitor)) == ["p", "q"]


def test_the_other_sheets_are_offered_when_the_first_cannot_be_read(visitor):
    visitor.upload("book.xlsx", workbook(Both=files.TWO_TABLES, Clean=ROWS))
    assert visitor.scene.data.table is None
    assert columns(visitor.accept("Read sheet Clean")) == {"u": [1, 2, 3, 4], "v": [2, 5, 5, 9]}


@pytest.mark.parametrize(
    ("content", "answer", "x"),
    [
        (files.TWO_WAY_NUMBERS, "It means 1.234", [1.234, 2.5, 4.125]),
        (files.TWO_WAY_NUMBERS, "It means 1234", [1234, 2500, 4125]),
        (files.TWO_WAY_DATES, "1 February", [0, 29, 90]),
        (files.TWO_WAY_DATES, "2 January", [0, 1, 3]),
    ],
)
def test_an_ambiguous_file_asks_with_buttons_that_work(visitor, content, answer, x):
    before = visitor.upload("first.csv", PLAIN).scene
    visitor.upload("two ways.csv", content)
    assert visitor.scene == before and "option" not in visitor.said
    assert visitor.accept(answer).scene.problem().sample.x[:, 0].tolist() == x and not visitor.said


def test_ambiguous_dates_beside_usable_columns_give_a_picture_and_the_question(visitor):
    visitor.upload("log.csv", "day,a,b\n01/02/2020,3,1\n01/03/2020,5,4\n01/05/2020,9,2\n")
    assert visitor.scene.problem().rows == 3 and "day" not in visitor.options("x")
    assert "day" in visitor.accept("1 February").options("x")


def test_users_text_reaches_no_label(visitor):
    """Visitor looks through every label and help text after each action."""
    visitor.unfold().upload(HOSTILE, files.MARKED_UP).click("Preview").click("Edit the table")
    assert HOSTILE in visitor.options("x") and HOSTILE in visitor.notes
    visitor.set("x", HOSTILE).set("y", "third").set("More features", [f"={HOSTILE}"])
    visitor.set("Axes", "weights").send("change", model={"leave_out": [[HOSTILE, 6]]}).set("Start", HOSTILE)
    visitor.set("Title", HOSTILE).set("Question", HOSTILE).set("Notes", HOSTILE).click("Add this scene")
    first, second = visitor.set("Steps", 9).click("Add this scene").session.draft.steps.values()
    assert first.scene["data"] is second.scene["data"]  # the draft holds its table once
    saved = visitor.download("Save the lesson")
    assert visitor.upload(HOSTILE, saved).head["lesson"]["ask"] == HOSTILE
    visitor.set("Show all settings", True).set("Data", "own formula").set("Loss", "a_b_^2 + c_d_^2")
    assert "a_b_" in visitor.scene.model.text and "_" not in visitor.control("Start")["label"]


def test_a_shared_page_offers_a_qr_code_of_its_link():
    visitor = Visitor(url="http://lectern.example/gd", shared=True).send("change", run={"lr": 0.49}).unfold()
    link, image = [
        each["value"] for each in visitor.click("QR").controls if each["type"] in ("link", "image")
    ]
    assert (
        link == f"http://lectern.example/gd?{visitor.query}" and Visitor(visitor.query).scene == visitor.scene
    )
    assert image == segno.make(link, error="l", micro=False).png_data_uri(scale=12)


def test_a_private_page_says_that_its_link_stays_on_this_computer(visitor):
    assert "this computer only" in str(visitor.unfold().notes) and "QR" not in str(visitor.controls)


def test_a_link_to_large_data_keeps_asking_until_that_data_comes(visitor):
    visitor.upload("large.csv", long_table(4000)).send("change", run={"lr": 0.0123})
    other = Visitor(visitor.query).set("Steps", 7)
    assert other.head["awaiting"] and "large.csv" in other.said and other.query == visitor.query
    assert other.upload("renamed.csv", long_table(4000)).scene.run == visitor.scene.run
    assert "not the table" in Visitor(visitor.query).upload("large.csv", PLAIN).said
    assert not Visitor(visitor.query).set("Lesson", next(iter(lessons.lessons()))).head["awaiting"]


def test_an_old_link_takes_its_file_although_that_is_now_read_differently():
    name = "months.csv"
    visitor = Visitor("scene=" + REREAD[name]["link"]).upload(name, file_that_is_now_read_differently(name))
    assert visitor.said == READING_CHANGED and not visitor.head["awaiting"]


def test_two_visitors_never_see_each_others_data():
    """The files have one name and one size, and differ in a single row in the middle."""
    table, first, second = long_table(4000), Visitor(), Visitor()
    line = table.splitlines()[2000]
    first.upload("same.csv", table.replace(line, "9000.000,1.000000"))
    assert second.look().scene.data.table is None and "same.csv" not in second.options("Data").values()
    second.upload("same.csv", table)
    assert first.scene.problem().sample.x.max() == 9000 and second.scene.problem().sample.x.max() < 5
    assert first.part("readout")["best"] != second.part("readout")["best"]
    assert Visitor(first.query).scene.data.table is None


def test_a_visitors_memory_is_bounded(visitor, monkeypatch):
    monkeypatch.setattr(history, "UNDO_BYTES", 45_000)  # room for two of these tables
    tables = []
    for seed in range(8):
        tables.append(weakref.ref(visitor.upload("next.csv", long_table(600, seed)).scene.data.table))
    gc.collect()
    assert sum(table() is not None for table in tables) <= 5
    assert visitor.send("undo").scene.data.table is tables[-2]()
    for steps in range(history.UNDO_STEPS + 5):
        visitor.session.act({"do": "change", "run": {"steps": steps}})
    assert len(visitor.session.history) == history.UNDO_STEPS


def test_a_scene_file_brings_back_the_screen(visitor):
    visitor.upload("wide.csv", files.WIDE).set("Solver", "adam").send("pin").click("Random")
    other = Visitor().upload("saved", storage.to_file(visitor.scene))
    assert all(other.part(name) == visitor.part(name) for name in visitor.head["parts"])


def test_long_column_names_that_begin_alike_are_told_apart(visitor):
    names = [f"Average monthly temperature in degrees at {place}" for place in ("noon", "night")]
    titles = visitor.upload("t.csv", ",".join([*names, "y"]) + "\n1,2,3\n2,1,5\n4,4,4\n").options("x")
    assert titles[names[0]][:26].endswith("noon") and titles[names[1]][:26].endswith("night")


def test_a_link_that_is_too_long_for_a_qr_code_says_so():
    visitor = Visitor(url="http://lectern.example/", shared=True).upload("t.csv", long_table(300)).unfold()
    assert "too much data for a QR code" in str(visitor.notes)


@pytest.mark.slow
def test_the_gallery_has_a_picture_of_everything_in_the_list_and_makes_none_until_it_opens(visitor):
    assert "data:image" not in str(visitor.controls)
    tiles = {
        each["id"]: each["value"] for each in visitor.click("Gallery").controls if each["style"] == "tile"
    }
    assert {id.removeprefix("tile ") for id in tiles} == set(visitor.options("Data")) - {"own formula"}
    for picture in tiles.values():
        assert len(ElementTree.fromstring(base64.b64decode(picture.partition(",")[2])))
    assert (
        visitor.click("tile houses").scene.data.example == "houses"
        and not visitor.control("Gallery")["value"]
    )


def test_a_skipped_total_is_told_and_can_be_kept(visitor):
    visitor.upload("t.csv", "firm,a,b\nA,1,3\nB,2,5\nC,4,9\nD,5,12\nTotal,12,29\n")
    assert visitor.scene.problem().rows == 4 and "line 6" in visitor.said
    assert visitor.accept("").scene.problem().rows == 5


def test_the_encoding_can_be_chosen(visitor):
    visitor.upload("t.csv", "часы,оценка\n1,3\n2,5\n4,9\n".encode("cp1251"))
    assert "Unicode" in visitor.said
    assert list(visitor.set("Encoding", "cp1251").reload().scene.data.table.columns) == ["часы", "оценка"]


def test_every_encoding_on_offer_can_read_the_file():
    content = "Fläche;Miete in €\n30;400\n50;610\n80;900\n".encode("cp1252")
    offers = Visitor().upload("t.csv", content).offers
    assert offers
    for action in offers.values():
        assert "is not written in" not in Visitor().upload("t.csv", content).send(**action).said
