"""The session's host inside the browser's worker. web/worker.js calls it."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from gdviz import limits, progress
from gdviz.errors import InputError
from gdviz.session.session import Session

CHECK_EVERY = 0.1  # seconds of work between looks for a newer change
THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")

Report = Callable[[float], bool]  # is told the share of the work that is done, and says whether to go on


# worker.js knows these two by name. They are no Exception, which the session would turn into a notice.
class Overtaken(BaseException):
    """A newer change has made the picture in hand useless."""


class SympyNeeded(BaseException):
    """SymPy has to be downloaded, and then the call repeated."""


class SympyOnDemand:
    """The last place that an import looks in."""

    failed = False  # worker.js sets it while it repeats a call for which the download failed

    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> None:
        if name not in ("sympy", "mpmath"):
            return
        if cls.failed:
            raise InputError("Formulas need SymPy, which could not be downloaded. Go online and try again.")
        raise SympyNeeded


class Worker:
    """One visitor's session, which carries on from a picture that was computed during the build.

    Parameters:
        query, url: the two parts of the address that the visitor opened.
        held: the keys of the parts of the picture that the page already holds, as JSON.
    """

    def __init__(self, query: str, url: str = "", held: str = "[]") -> None:
        self.session = Session(query, url, shared=urlsplit(url).hostname not in THIS_COMPUTER)
        self.session.about = _about()
        self.session.name = "site"  # as in the precomputed picture, so that actions made on it count
        self.session.held = set(json.loads(held))

    def receive(self, action: str, report: Report, file: Any = None) -> None:
        """Do one action, given as JSON. If its value names a file, `file` is that file's Uint8Array."""
        parsed = json.loads(action)
        if file is not None:
            parsed["value"] = parsed["value"], file.to_bytes()
        # Later actions build on this one. Only a file can wait, since the session goes back to it.
        with _reporting(report, may_stop=file is not None):
            try:
                self.session.receive([parsed])
            except Overtaken:
                self.session.done = parsed["number"]
                raise

    def answer(self, report: Report = lambda share: True) -> bytes:
        """The player's message and the sidebar, as JSON."""
        try:
            with _reporting(report, may_stop=True):
                message = self.session.message()
        except Overtaken:
            self.session.hurry = True  # the newer picture must not wait for its slow parts
            raise
        controls = json.dumps(self.session.controls(folded=True), allow_nan=False)
        return b'{"message":%b,"controls":%b}' % (message, controls.encode())


def start(query: str, url: str, held: str) -> Worker:
    if SympyOnDemand not in sys.meta_path:
        sys.meta_path.append(SympyOnDemand)
    return Worker(query, url, held)


@contextmanager
def _reporting(report: Report, may_stop: bool) -> Iterator[None]:
    due = time.monotonic() + CHECK_EVERY

    def listen(share: float) -> None:
        nonlocal due
        if time.monotonic() < due:
            return
        if not report(min(share, 1.0)) and may_stop:
            raise Overtaken
        due = time.monotonic() + CHECK_EVERY

    token = progress.listener.set(listen)
    try:
        yield
    finally:
        progress.listener.reset(token)


def _about() -> list[str]:
    return [
        "Everything is computed in this browser. Your files never leave it.",
        f"It takes files of up to {limits.FILE_BYTES >> 20} MB, with {limits.ROWS:,} rows "
        f"and {limits.CELLS:,} cells. Long runs are refused sooner than usual.",
        "For more, install gdviz and run its dashboard.",
    ]
