import pytest

from gdviz import progress
from gdviz.ui import turns


class Overtaken(BaseException):
    pass


def overtaken():
    raise Overtaken


def has_to_wait():
    try:
        with turns.in_turn(overtaken):
            return False
    except Overtaken:
        return True


def test_a_visitor_waits_for_the_turn_of_another_and_can_leave_the_queue(monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_TURN", 1000)
    with turns.in_turn(overtaken):
        progress.pulse()
        assert has_to_wait() and has_to_wait()
    assert not has_to_wait()


def test_long_work_lets_the_next_visitor_start_and_still_tells_its_progress(monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_TURN", -1)
    told = []
    token = progress.listener.set(told.append)
    with turns.in_turn(overtaken):
        progress.tell(0.25)
        progress.tell(0.5)
        assert not has_to_wait()
    progress.listener.reset(token)
    assert told == [0.25, 0.5] and not has_to_wait()


def test_work_that_is_cut_short_ends_its_turn():
    with pytest.raises(Overtaken), turns.in_turn(overtaken):
        overtaken()
    assert not has_to_wait()
