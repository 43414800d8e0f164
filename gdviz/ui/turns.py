"""Visitors take turns at work that no picture waits for, so that a crowd's pictures still come quickly."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from gdviz import progress

LONGEST_TURN = 0.5  # seconds; longer work then goes on beside the next visitor's
CHECK_EVERY = 0.2  # seconds between a waiting visitor's looks for a newer change
_turn = threading.Lock()


@contextmanager
def in_turn(give_way: Callable[[], object]) -> Iterator[None]:
    """Wait for the other visitors. Meanwhile `give_way` is called, and may end the wait by raising."""
    while not _turn.acquire(timeout=CHECK_EVERY):
        give_way()
    listener, due = progress.listener.get(), time.monotonic() + LONGEST_TURN
    with ExitStack() as turn:
        turn.callback(_turn.release)

        def listen(share: float) -> None:
            if time.monotonic() > due:
                turn.close()
            listener(share)

        token = progress.listener.set(listen)
        try:
            yield
        finally:
            progress.listener.reset(token)
