"""The worker's Python, run natively."""

import json

import pytest

from gdviz import cache
from gdviz.site import worker
from gdviz.site.worker import Overtaken, Worker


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
