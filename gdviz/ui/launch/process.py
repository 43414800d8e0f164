"""What it takes for many visitors to share one process, however it was started."""

import gc
import sys
from functools import cache

import pyarrow as pa
from starlette.formparsers import MultiPartParser
from threadpoolctl import threadpool_limits

from gdviz import ui


@cache
def prepare() -> None:
    MultiPartParser.spool_max_size = 0  # never; by default an upload over 1 MB goes to a temporary file
    threadpool_limits(1)  # idle BLAS threads spin, on the cores that other visitors need
    sys.setswitchinterval(0.001)  # NumPy lets go of the GIL at every call, and then waits this long for it
    pa.set_memory_pool(pa.system_memory_pool())  # Arrow's own keeps what a large file needed
    gc.freeze()  # each full collection would otherwise stop everyone to walk through the libraries


def visit() -> None:
    """One run of the page."""
    prepare()
    ui.main()
