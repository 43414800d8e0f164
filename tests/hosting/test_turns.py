import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gdviz.ui.turns import Turns


class Overtaken(BaseException):
    pass


def overtaken():
    raise Overtaken


def test_visitors_work_one_at_a_time():
    turns, working, most = Turns(1000), [], []

    def work(visitor):
        with turns.take():
            working.append(visitor)
            time.sleep(0.01)
            most.append(len(working))
            working.remove(visitor)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(16)))
    assert most == [1] * 16


def test_a_visitor_can_leave_the_queue():
    turns = Turns(1000)

    def wait():
        with turns.take():
            return "served"

    with ThreadPoolExecutor() as pool:
        with turns.take():
            first = pool.submit(wait)
            while not turns.next_in_line.locked():
                time.sleep(0.01)
            with pytest.raises(Overtaken), turns.take(overtaken):
                pass
        assert first.result() == "served"


def test_long_work_lets_the_next_visitor_start():
    turns = Turns(0.01)
    with turns.take(), turns.take(), turns.take():
        assert len(turns.running) == 3
    assert not turns.running


def test_work_that_is_cut_short_ends_its_turn():
    turns = Turns(1000)
    with pytest.raises(Overtaken), turns.take():
        overtaken()
    assert turns.finished.is_set() and not turns.running
