"""Long work tells how far it is. The page listens, to show a bar and to give way to a newer change."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[float], None]] = ContextVar("listener", default=lambda share: None)
_share = ContextVar("share", default=0.0)


def tell(share: float) -> None:
    """So much of the work is done."""
    _share.set(share % 1)  # whatever follows finished work starts from nothing
    listener.get()(share)


def pulse() -> None:
    """The work goes on. For inner loops, which cannot know what share of it they are."""
    listener.get()(_share.get())
