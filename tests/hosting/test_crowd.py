"""A real server with a crowd, whose pictures and slow parts come from worker processes."""

import json
import os
import signal
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from gdviz import budgets
from gdviz.session.session import Session
from gdviz.ui.launch import workers
from gdviz.ui.launch.process import CROWD
from gdviz.views import payload
from gdviz.views.stage import Stage
from tests.browser.harness import Server
from tests.hosting.client import Client
from tests.hosting.test_server import COMMANDS, table

pytestmark = pytest.mark.slow
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="it finds the workers in /proc")


@contextmanager
def crowded(way="gdviz serve", **how):
    """The server, and the last visitor to arrive."""
    with Server([sys.executable, "-m", *COMMANDS[way]], **how) as server, ExitStack() as crowd:
        visitors = [crowd.enter_context(Client(server.url)) for _ in range(CROWD)]
        assert [visitor.head["crowded"] for visitor in visitors] == [False] * (CROWD - 1) + [True]
        yield server, visitors[-1]
        assert "Traceback" not in server.log(), server.log()


def slow_parts(client, **change):
    client.send("change", **change)
    client.finish()
    assert "rateGrid" in client.missing
    return client.fetch(f"_gdviz/parts/{client.head['page']}")


def worker_ids(server):
    lists = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    children = [int(child) for each in lists for child in each.read_text().split()]
    return [child for child in children if b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes()]


def is_running(process):
    try:
        return bool(Path(f"/proc/{process}/cmdline").read_bytes())
    except OSError:
        return False


@pytest.mark.parametrize("way", COMMANDS)
def test_a_worker_gives_what_the_session_would(way, pytestconfig):
    with crowded(way, cwd=pytestconfig.rootpath) as (_, client):
        for choose in (
            lambda: client.upload("mine.csv", table(30)),
            lambda: client.choose("Data", "ƒ Two wells"),
        ):
            choose()
            bodies = slow_parts(client, run={"solver": "momentum", "steps": 40 + client.actions}).json()
            parts = payload.parts(Stage.of(Session(client.query).scene), budgets.CROWD_GRID)
            assert set(bodies) == {client.head["parts"][name] for name in client.missing}
            for name in client.missing:
                assert bodies[client.head["parts"][name]] == json.loads(parts[name].body())


def test_a_large_table_and_an_unknown_page_are_left_to_the_session():
    with crowded() as (_, client):
        assert client.fetch("_gdviz/parts/unknown").status_code == 204
        client.upload("large.csv", table(workers.MOST_CELLS))
        assert slow_parts(client, run={"steps": 50}).status_code == 204
        client.act("change", run={"steps": 60})
        assert not client.missing


@needs_proc
def test_a_worker_that_dies_is_replaced_and_none_outlives_the_server():
    with crowded() as (server, client):
        for worker in worker_ids(server):
            os.kill(worker, signal.SIGKILL)
        client.act("change", run={"steps": 50})
        assert not client.missing
        assert slow_parts(client, run={"steps": 60}).status_code == 200
        last = worker_ids(server)
        assert last
    for _ in range(600):
        if not any(map(is_running, last)):
            return
        time.sleep(0.1)
    pytest.fail("A worker is still running.")


def test_a_worker_gives_up_a_job_that_takes_too_long():
    scene = Session().scene.changed(run={"steps": 77})
    with pytest.raises(workers.Overdue):
        copy_context().run(workers._within, -1, payload.picture, scene)


def test_a_picture_from_a_worker_makes_the_same_message_and_spares_the_server():
    pool, session, drawn = workers.Workers(1, niceness=0, longest_job=60), Session(), []
    session.crowded = True
    session.message()
    session.act({"do": "change", "run": {"solver": "adam", "steps": 4321, "lr": 0.0123}})
    held = session.held

    def elsewhere(scene, held):
        drawn.append(pool.compute(partial(payload.picture, held=held, hurry=True, crowded=True), scene))
        return drawn[0]

    try:
        theirs = session.message(elsewhere)
    finally:
        pool.stop()
    assert drawn[0].head["parts"]["live"] not in payload.BODIES
    session.held = held
    assert json.loads(session.message()) == json.loads(theirs)


def test_the_session_draws_what_a_busy_worker_declines(monkeypatch):
    monkeypatch.setattr(workers, "PICTURE_PLACES", threading.Semaphore(0))
    message = json.loads(Session().message(workers.picture))
    assert message["head"]["parts"]["live"] in message["bodies"] and not workers.FOR_PICTURES.pool


def test_a_host_that_allows_no_workers_loses_no_change(monkeypatch):
    def refuse(*_):
        raise OSError("No more processes.")

    monkeypatch.setattr(workers, "ProcessPoolExecutor", refuse)
    session = Session()
    session.act({"do": "change", "run": {"steps": 91}})
    head = json.loads(session.message(workers.picture))["head"]
    assert head["length"] == 91 and not head["notices"]


def test_a_picture_that_nobody_waits_for_leaves_the_queue():
    pool, job = workers.Workers(1, niceness=0, longest_job=60), Future()
    pool.pool = SimpleNamespace(submit=lambda *_: job)
    assert pool.compute(payload.picture, Session().scene, wait=0) is None and job.cancelled()
