import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gdviz import progress
from gdviz.cache import Cache, shrink_all
from gdviz.data.table import Table
from gdviz.replays import diagnose
from gdviz.session import editing
from gdviz.views import payload
from gdviz.views.stage import Stage

MB = 2**20


def test_it_keeps_the_newest_values_that_fit():
    cache = Cache(3, len)
    for key in "abcad":
        cache.get(key, lambda: bytes(MB))
    assert [key for key in "abcd" if key in cache] == ["a", "c", "d"]


def test_shrunken_caches_keep_less(monkeypatch):
    monkeypatch.setattr("gdviz.cache._CACHES", weakref.WeakSet())
    cache = Cache(8, len)
    shrink_all(0.25)
    for key in "abc":
        cache.get(key, lambda: bytes(MB))
    assert set(cache.entries) == {"b", "c"}


def test_a_huge_value_is_kept_beside_small_ones_but_never_more_than_two():
    cache = Cache(2, len)
    cache.get("small", lambda: bytes(1))
    cache.get("a", lambda: bytes(5 * MB))
    assert "small" in cache and "a" in cache
    for key in "bc":
        cache.get(key, lambda: bytes(5 * MB))
    assert set(cache.entries) == {"b", "c"}


@pytest.mark.parametrize("first_fails", [False, True])
def test_those_who_want_one_value_share_the_work_and_hold_up_nobody_else(first_fails):
    cache, started, waiting = Cache(1, len), threading.Event(), threading.Event()
    finish = threading.Event()

    def slowly():
        started.set()
        finish.wait(60)
        if first_fails:
            raise InterruptedError
        return "first"

    def follow():
        progress.listener.set(lambda share: waiting.set())
        return cache.get("key", lambda: "second")

    with ThreadPoolExecutor() as pool:
        pool.submit(cache.get, "key", slowly)
        assert started.wait(60)
        follower = pool.submit(follow)
        assert waiting.wait(60)
        assert cache.get("other key", lambda: "other") == "other"
        finish.set()
        assert follower.result() == ("second" if first_fails else "first")


def test_only_bounded_caches_keep_data_that_has_been_drawn():
    x = np.linspace(0, 1, 321)
    scene = editing.open_table(editing.opening(), Table("mine", {"x": x, "y": x**2}))
    payload.bodies(payload.parts(Stage.of(scene)).values())
    kept = [weakref.ref(scene.problem()), weakref.ref(scene.data.table)]
    del scene
    gc.unfreeze()  # a page in another test may have frozen the caches
    caches = [thing.entries for thing in gc.get_objects() if type(thing) is Cache]
    assert sum(cache.maxsize for cache in caches) < 1024 * MB
    for cache in caches:
        cache.clear()
    gc.collect()
    assert [reference() for reference in kept] == [None, None]


def test_a_run_on_a_huge_problem_is_made_once(monkeypatch):
    made = []
    monkeypatch.setattr("gdviz.views.stage.footprint", lambda problem: 400 * MB)
    monkeypatch.setattr("gdviz.views.stage.diagnose", lambda *given: made.append(1) or diagnose(*given))
    scene = editing.change(editing.opening(), run={"lr": 0.1234, "steps": 77})
    for step in (None, 3, 40):
        payload.bodies(payload.parts(Stage.of(scene.changed(view={"step": step}))).values())
    assert len(made) == 1
