"""What it takes for many visitors to share one process, however it was started."""

import asyncio
import ctypes
import functools
import gc
import platform
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import pyarrow as pa
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from streamlit import config, net_util, runtime
from streamlit.web.server.server_util import get_url
from threadpoolctl import threadpool_limits

from gdviz import cache, ui
from gdviz.ui.launch import workers
from gdviz.ui.launch.routes import OwnRoutes

MIDDLEWARE = [Middleware(OwnRoutes)]
CROWD = 20  # so many open pages are a crowd
CLEANUP_SECONDS = 10
LEFT_FOR_EACH_REMAINING = 10  # once so many visitors have left, the shared results are mostly theirs


def visit() -> None:
    """One run of the page. Streamlit reads its settings from the folder of this function."""
    ui.main(workers.picture if OwnRoutes.open_pages >= CROWD else None)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Prepare the process before the first request, and free memory for as long as it serves."""
    # To judge a websocket's foreign Origin, Streamlit would ask the internet for this computer's address.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    MultiPartParser.spool_max_size = 0  # never; by default an upload over 1 MB goes to a temporary file
    threadpool_limits(1)  # idle BLAS threads spin, on the cores that other visitors need
    sys.setswitchinterval(0.001)  # NumPy lets go of the GIL at every call, and then waits this long for it
    pa.set_memory_pool(pa.system_memory_pool())  # Arrow's own keeps what a large file needed
    # Streamlit searches all its settings for the theme, six times at every run.
    config.get_options_for_section = functools.cache(config.get_options_for_section)
    gc.set_threshold(20_000)  # a run of the page makes thousands of objects, and frees nearly all itself
    gc.freeze()  # each full collection would otherwise stop everyone to walk through the libraries
    if not config.get_option("server.headless"):  # `streamlit run` opens no browser for an st.App
        threading.Thread(target=webbrowser.open, args=[get_url("localhost")], daemon=True).start()
    cleanup = asyncio.create_task(_free_memory_as_visitors_leave())
    yield
    cleanup.cancel()
    workers.stop()


async def _free_memory_as_visitors_leave() -> None:
    pause = min(CLEANUP_SECONDS, config.get_option("server.disconnectedSessionTTL") or 1)
    visitors: set[str] = set()
    left = 0
    while True:
        await asyncio.sleep(pause)
        before, visitors = visitors, _remaining_visitors()
        if before - visitors:
            left += len(before - visitors)
            if left >= LEFT_FOR_EACH_REMAINING * len(visitors):
                cache.clear_all()
                workers.stop()
                left = 0
            gc.collect()
        if platform.libc_ver()[0] == "glibc":  # it keeps freed memory until it is asked to give it back
            await asyncio.to_thread(ctypes.CDLL(None).malloc_trim, 0)


def _remaining_visitors() -> set[str]:
    """Drop the sessions that have timed out. Streamlit does so only when another visitor leaves."""
    sessions: Any = runtime.get_instance()._session_mgr
    with sessions._storage_lock:
        sessions._session_storage._cache.expire()
    return {info.session.id for info in sessions.list_sessions()}
