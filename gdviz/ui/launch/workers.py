"""Other processes that compute a crowd's slow parts, so that the server's own core is left for pictures.

They are given a scene and return JSON. What they cannot finish soon, the player asks of its session as usual.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

from starlette.requests import Request
from starlette.responses import Response
from threadpoolctl import threadpool_limits

from gdviz import budgets, progress
from gdviz.scene import Scene
from gdviz.ui.page import SESSIONS
from gdviz.views import payload
from gdviz.views.stage import Stage

COUNT = min(max(1, (os.cpu_count() or 1) - 1), 3)
LONGEST_JOB = 3  # seconds of a worker's processor time
MOST_CELLS = 100_000  # a larger table is not worth handing over and fitting again


class Overdue(BaseException):
    """Like Streamlit's own interruption, it passes every handler of errors on its way up."""


class Workers:
    """They start when they are first needed."""

    def __init__(self) -> None:
        self.pool: ProcessPoolExecutor | None = None
        self.places = asyncio.Semaphore(2 * COUNT)  # each worker has its next job ready

    async def answer(self, request: Request) -> Response:
        """The bodies that a player lacks when its turn comes. With no content, it must ask its session."""
        async with self.places:
            session = SESSIONS.get(request.path_params["page"])
            bodies = await self._bodies(*session.lacking) if session else None
        if not session or not bodies:
            return Response(status_code=204)
        session.held = session.held | set(bodies)
        return Response(payload.joined(bodies), 200, {"cache-control": "no-store"}, "application/json")

    def stop(self) -> None:
        """This frees their memory, and with it all that they hold of visitors' data."""
        if self.pool:
            self.pool.shutdown(wait=False)
        self.pool = None

    async def _bodies(self, scene: Scene, keys: set[str]) -> dict[str, bytes] | None:
        found = {key: body for key in keys if (body := payload.BODIES.find(key))}
        if keys == set(found):
            return found
        if (scene.data.table.size if scene.data.table else scene.data.recipe.rows) > MOST_CELLS:
            return None
        context = multiprocessing.get_context("spawn")  # forking a process that has threads can hang
        self.pool = self.pool or ProcessPoolExecutor(COUNT, context, _prepare)
        try:
            made = await asyncio.wrap_future(self.pool.submit(_compute, scene, keys - set(found)))
        except BrokenExecutor:
            self.stop()
            return None
        except (Overdue, Exception):  # the session makes the same attempt, and tells the visitor of any fault
            return None
        for key, body in made.items():
            payload.BODIES.put(key, body)
        return found | made


WORKERS = Workers()


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    threadpool_limits(1)
    if hasattr(os, "nice"):  # Windows has none
        os.nice(10)


def _end_with_the_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)


def _compute(scene: Scene, keys: set[str]) -> dict[str, bytes]:
    due = time.process_time() + LONGEST_JOB

    def give_up_when_due(_: float) -> None:
        if time.process_time() > due:
            raise Overdue

    progress.listener.set(give_up_when_due)
    parts = {part.key: part for part in payload.parts(Stage.of(scene), budgets.CROWD_GRID).values()}
    return {key: payload.strict_json(parts[key].build()) for key in keys}
