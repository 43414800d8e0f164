"""Long work tells how far it is. The page listens, to show a bar and to give way to a newer change."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

listener: ContextVar[Callable[[float], None]] = ContextVar("listener", default=lambda share: None)
_span = ContextVar("span", default=(0.0, 1.0))


def tell(share: float) -> None:
    """So much of the work is done."""
    first, last = _span.get()
    listener.get()(first + share * (last - first))


def pulse() -> None:
    """The work goes on. For inner loops, which cannot know what share of it they are."""
    tell(0)


@contextmanager
def within(first: float, last: float) -> Iterator[None]:
    """What happens inside takes the work from one share to another."""
    start, end = _span.get()
    token = _span.set((start + first * (end - start), start + last * (end - start)))
    try:
        yield
        tell(1)
    finally:
        _span.reset(token)
