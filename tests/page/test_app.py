"""The session's controls as Streamlit draws them."""

import json
from pathlib import Path

import ifaddr
import pytest
import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.testing.v1 import AppTest

from gdviz.scene import Scene
from gdviz.ui.network import room_address
from tests.page.files import MARKED_UP, PLAIN
from tests.page.visitor import HOSTILE

STAYS_TEXT = ("text", "code", "bidi_component", "dataframe")


class App:
    def __init__(self):
        self.app = AppTest.from_file(Path(__file__).parents[2] / "app.py", default_timeout=300)
        self.app.context["url"] = "http://lectern.example:8501/gd/"
        self.session = self.app.run().session_state["session"]

    def widget(self, label):
        return next(node for node in self.app if getattr(node, "label", "").startswith(label))

    def set(self, label, value):
        self.widget(label).set_value(value).run()
        assert not self.app.exception
        return self

    def upload(self, name, text):
        return self.set("Data, a scene", (name, text.encode(), "text/csv"))

    def send(self, **action):
        action |= {"page": self.session.name, "number": self.session.done + 1}
        self.app.session_state["player"] = {"actions": [action]}
        self.app.run()
        return self


@pytest.fixture
def app():
    return App()


def test_widgets_change_the_scene_and_follow_it(app):
    run = (
        app.set("Solver", "momentum").set("Steps", "7").set("β", "0,5").set("Random", True).session.scene.run
    )
    assert (run.solver, run.steps, run.hyperparameters) == ("momentum", 7, {"beta": 0.5})
    assert app.send(do="undo").send(do="undo").widget("β").value == "0.9"
    (player,) = app.app.get("bidi_component")
    assert json.loads(player.proto.bytes)["head"]["done"] == 2


@pytest.mark.parametrize(
    ("move", "done"),
    [
        (lambda app: app.set("Steps", "7"), lambda scene: scene.run.steps == 7),
        (lambda app: app.send(do="change", run={"lr": 0.1}), lambda scene: scene.run.lr == 0.1),
        (lambda app: app.upload("mine.csv", PLAIN), lambda scene: scene.data.table),
    ],
)
def test_a_change_that_is_cut_short_is_not_lost(app, monkeypatch, move, done):
    def give_way(*_):
        monkeypatch.undo()
        st.rerun()

    monkeypatch.setattr(Scene, "resolve", give_way)
    assert done(move(app).session.scene) and len(app.session.history) == 1
    assert Scene.resolve is not give_way


def test_users_text_reaches_no_element_that_reads_markdown(app):
    app.session.opened = dict.fromkeys(["How the file is read", "Paste or edit data"], True)
    app.upload(HOSTILE, MARKED_UP).set("Edit the table", True)
    assert HOSTILE[:9] in app.widget("x").options[0] and HOSTILE in [text.value for text in app.app.text]
    protos = [getattr(node, "proto", None) for node in app.app if node.type not in STAYS_TEXT]
    fields = ("label", "help", "body", "title", "caption", "text")
    assert "example.invalid" not in str([getattr(proto, field, "") for proto in protos for field in fields])


def test_a_folded_section_draws_nothing_but_keeps_a_change_that_came_with_its_folding(app):
    app.session.opened = {"Write a lesson": True}
    app.app.run()
    assert [area.label for area in app.app.text_area] == [
        "Question for the room",
        "Notes, shown at the reveal",
    ]
    app.session.opened = {}
    assert app.set("Question for the room", "Why?").session.draft.ask == "Why?"
    assert not app.app.text_area


def test_a_file_named_like_an_example_is_still_the_users(app):
    titles = app.upload("House prices", PLAIN).app.selectbox[1].options
    assert len(set(titles)) == len(titles) and "House prices" in titles


def test_streamlit_is_told_to_let_go_of_each_upload(app, monkeypatch):
    removed = []
    monkeypatch.setattr(MemoryUploadedFileManager, "remove_file", lambda _, *ids: removed.append(ids))
    app.upload("a.csv", PLAIN).upload("bad.csv", "")
    assert len(set(removed)) == 2


@pytest.mark.parametrize(
    ("listening_on", "room"),
    [
        ("127.0.0.1", None),
        ("192.0.2.7", "http://192.0.2.7:8501/"),
        ("2001:db8::7", "http://[2001:db8::7]:8501/"),
    ],
)
def test_the_room_gets_the_address_that_the_server_listens_on(listening_on, room):
    assert room_address("http://localhost:8501/", listening_on) == room


def test_a_shared_server_gives_the_room_a_numeric_address_on_a_real_network(monkeypatch):
    def adapter(name, address):
        return ifaddr.Adapter(name, name, [ifaddr.IP(address, 24, name)])

    adapters = [adapter("lo", "127.0.0.1"), adapter("docker0", "172.17.0.1"), adapter("wlan0", "192.0.2.7")]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    assert room_address("http://localhost:8501/", "0.0.0.0") == "http://192.0.2.7:8501/"
    del adapters[1:]
    assert room_address("http://localhost:8501/", "0.0.0.0") is None
