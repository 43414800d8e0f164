"""Visitors take turns at the processor. Threads that compute at once are slower than one after another."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

CHECK_EVERY = 0.2  # seconds between a waiting visitor's looks for a newer change


class Turns:
    """A queue. Work that takes over `longest` seconds goes on beside the next visitor's."""

    def __init__(self, longest: float) -> None:
        self.longest = longest
        self.next_in_line = threading.Lock()  # only its holder watches the clock
        self.finished, self.due = threading.Event(), 0.0  # of the latest turn
        self.running: set[threading.Event] = set()

    @contextmanager
    def take(self, give_way: Callable[[], object] | None = None) -> Iterator[None]:
        """Wait for the others. Meanwhile `give_way` is called, and may end the wait by raising."""
        while not self.next_in_line.acquire(timeout=CHECK_EVERY if give_way else -1):
            if give_way:
                give_way()
        self.finished.wait(self.due - time.monotonic())
        finished = threading.Event()
        self.running.add(finished)  # they share the processor, so each needs longer for the same work
        self.finished, self.due = finished, time.monotonic() + self.longest * len(self.running)
        self.next_in_line.release()
        try:
            yield
        finally:
            self.running.discard(finished)
            finished.set()
