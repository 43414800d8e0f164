"""The worker's Python, run natively."""

import json

import pytest

from gdviz import cache
from gdviz.session.controls import sources
from gdviz.site import worker
from gdviz.site.worker import Overtaken, Worker
from tests.page.files import long_table


def send(host, number, report=lambda share: True, **action):
    host.receive(json.dumps({"number": number, "page": host.session.name, **action}), report)


def test_it_carries_on_from_the_precomputed_picture():
    before = Worker("")
    before.session.hurry = False
    opening = json.loads(before.answer())["message"]
    host = Worker("", "https://example.org/", json.dumps([*opening["bodies"]]))
    first = json.loads(host.answer())["message"]
    assert first["head"] == opening["head"] and first["bodies"] == {}


def test_a_picture_gives_way_but_an_action_is_never_lost(monkeypatch):
    monkeypatch.setattr(worker, "CHECK_EVERY", 0)
    cache.clear_all()
    host = Worker("")
    send(host, 1, lambda share: False, do="change", run={"solver": "adam", "steps": 333})
    send(host, 2, do="resend", held=[])
    with pytest.raises(Overtaken):
        host.answer(lambda share: False)
    message = json.loads(host.answer())["message"]
    assert (message["head"]["done"], message["head"]["length"]) == (2, 333)
    assert message["head"]["parts"]["live"] in message["bodies"]
    assert message["head"]["parts"]["rateGrid"] not in message["bodies"]


@pytest.mark.parametrize(
    ("url", "shared"), [("https://example.org/ml/", True), ("http://[::1]:8000/", False)]
)
def test_a_link_is_for_others_unless_the_site_is_on_this_computer(url, shared):
    assert Worker("", url).session.shared == shared


class Bytes(bytes):
    """Stands for a Uint8Array."""

    def to_bytes(self):
        return bytes(self)


@pytest.mark.parametrize(
    ("control", "value", "data"), [("run.solver", "adam", "large.csv"), ("source", "houses", None)]
)
def test_reading_a_file_gives_way_and_goes_on_unless_other_data_was_chosen(monkeypatch, control, value, data):
    monkeypatch.setattr(worker, "CHECK_EVERY", 0)
    host = Worker("")
    drop = {"number": 1, "page": "site", "do": "set", "id": "file", "value": "large.csv"}
    with pytest.raises(Overtaken):
        host.receive(json.dumps(drop), lambda share: False, Bytes(long_table(50).encode()))
    assert host.session.done == 1 and not host.session.scene.data.table
    send(host, 2, do="set", id=control, value=value)
    host.answer()
    scene = host.session.scene
    assert (scene.data.table and scene.data.table.name) == data
    assert value in (scene.run.solver, scene.data.example)


def test_a_fault_in_the_sidebar_is_said_and_the_last_one_stays(monkeypatch):
    host = Worker("")
    before = json.loads(host.answer())["controls"]
    monkeypatch.setattr(sources, "chooser", lambda state: 1 / 0)
    *controls, note = json.loads(host.answer())["controls"]
    assert controls == before and "fault in gdviz" in note["value"]
