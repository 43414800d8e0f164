"""Other processes that compute a crowd's pictures and slow parts, since the server can use only one core.

They are given a scene and return JSON. What they cannot finish soon is left to the visitor's session.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import Response
from threadpoolctl import threadpool_limits

from gdviz import cache, progress
from gdviz.data.examples import EXAMPLES
from gdviz.problems.gallery import GALLERY
from gdviz.scene import Scene
from gdviz.session import editing
from gdviz.ui.page import SESSIONS
from gdviz.views import payload
from gdviz.views.payload import Picture

T = TypeVar("T")
MOST_CELLS = 100_000  # a larger table is not worth handing over and fitting again
CACHE_SHARE = 0.2  # a worker's caches, against the server's
LONGEST_WAIT = 1  # seconds, after which a session draws its own picture


class Overdue(BaseException):
    """Like Streamlit's own interruption, it passes every handler of errors on its way up."""


class Workers:
    """A pool that starts when it is first needed. `longest_job` is in seconds of processor time."""

    def __init__(self, count: int, niceness: int, longest_job: float) -> None:
        self.count, self.niceness, self.longest_job = count, niceness, longest_job
        self.pool: ProcessPoolExecutor | None = None
        self.lock = threading.Lock()

    def start(self) -> ProcessPoolExecutor:
        with self.lock:
            if not self.pool:
                context = multiprocessing.get_context("spawn")  # forking a process that has threads can hang
                self.pool = ProcessPoolExecutor(self.count, context, _prepare, (self.niceness,))
                self.pool.submit(int)  # a pool starts no process until it has a job
            return self.pool

    def stop(self) -> None:
        with self.lock:
            if self.pool:
                self.pool.shutdown(wait=False)
            self.pool = None

    def compute(self, work: Callable[[Scene], T], scene: Scene, wait: float | None = None) -> T | None:
        """None if it failed. The session then makes the same attempt, and tells the visitor of any fault."""
        if (scene.data.table.size if scene.data.table else scene.data.recipe.rows) > MOST_CELLS:
            return None
        try:
            job = self.start().submit(_within, self.longest_job, work, scene)
            try:
                return job.result(wait)
            finally:
                job.cancel()  # one that nobody waits for must leave the queue
        except BrokenExecutor:
            self.stop()
            return None
        except (Overdue, Exception):
            return None


FOR_PICTURES = Workers(1, niceness=0, longest_job=0.5)
FOR_SLOW_PARTS = Workers(min(max(1, (os.cpu_count() or 1) - 1), 3), niceness=10, longest_job=3)
# A worker has its next job or two ready, and no more.
PICTURE_PLACES, SLOW_PLACES = threading.Semaphore(3), asyncio.Semaphore(2 * FOR_SLOW_PARTS.count)


def picture(scene: Scene, held: set[str]) -> Picture | None:
    """None while the worker has enough to do, so that it and the server share the pictures."""
    if not PICTURE_PLACES.acquire(blocking=False):
        return None
    try:
        with suppress(Exception):  # a host may allow no more processes
            FOR_SLOW_PARTS.start()  # a crowd is forming, and will need them
        draw = partial(payload.picture, held=held, hurry=True, crowded=True)
        return FOR_PICTURES.compute(draw, scene, LONGEST_WAIT)
    finally:
        PICTURE_PLACES.release()


async def slow_parts(request: Request) -> Response:
    """The bodies that a player lacks when its turn comes. With no content, it must ask its session."""
    async with SLOW_PLACES:
        session = SESSIONS.get(request.path_params["page"])
        bodies = await _bodies(*session.lacking) if session else None
    if not session or not bodies:
        return Response(status_code=204)
    session.held = session.held | set(bodies)
    return Response(payload.joined(bodies), 200, {"cache-control": "no-store"}, "application/json")


async def _bodies(scene: Scene, keys: set[str]) -> dict[str, bytes] | None:
    found = {key: body for key in keys if (body := payload.BODIES.find(key))}
    if keys == set(found):
        return found
    make = partial(payload.further_bodies, keys=keys - set(found))
    made = await asyncio.to_thread(FOR_SLOW_PARTS.compute, make, scene)
    if not made:
        return None
    for key, body in made.items():
        payload.BODIES.put(key, body)
    return found | made


def stop() -> None:
    """This frees the workers' memory, and with it all that they hold of visitors' data."""
    FOR_PICTURES.stop()
    FOR_SLOW_PARTS.stop()


def _prepare(niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    threadpool_limits(1)
    cache.shrink_all(CACHE_SHARE)
    if hasattr(os, "nice"):  # Windows has none
        os.nice(niceness)
    threading.Thread(target=_draw_the_examples, daemon=True).start()


def _draw_the_examples() -> None:
    """While the class is still joining. The first landscape alone would hold up the queue for a second."""
    for name in GALLERY:
        payload.picture(editing.open_landscape(Scene(), name), hurry=True)
    for name in EXAMPLES:
        payload.picture(editing.open_example(Scene(), name), hurry=True)


def _end_with_the_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)


def _within(seconds: float, work: Callable[[Scene], T], scene: Scene) -> T:
    due = time.thread_time() + seconds

    def give_up_when_due(_: float) -> None:
        if time.thread_time() > due:
            raise Overdue

    progress.listener.set(give_up_when_due)
    return work(scene)
