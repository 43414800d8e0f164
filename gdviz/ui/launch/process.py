"""What it takes for many visitors to share one process, however it was started."""

import gc
import sys
from functools import cache

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile
from threadpoolctl import threadpool_limits

from gdviz import ui


@cache
def prepare() -> None:
    MultiPartParser.spool_max_size = 0  # never; by default an upload over 1 MB goes to a temporary file
    threadpool_limits(1)  # idle BLAS threads spin, on the cores that other visitors need
    sys.setswitchinterval(0.001)  # NumPy lets go of the GIL at every call, and then waits this long for it
    gc.freeze()  # each full collection would otherwise stop everyone to walk through the libraries


def visit() -> None:
    """One run of the page. Streamlit would keep every file that was dropped until its visitor had left."""
    prepare()
    dropped = [value for value in st.session_state.to_dict().values() if isinstance(value, UploadedFile)]
    ui.main()
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file in dropped:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
