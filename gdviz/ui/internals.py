"""What drawing the page needs of Streamlit beyond its documentation. Tests pin each of them."""

from typing import cast

from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile


def take_upload(file: object) -> tuple[str, bytes] | None:
    """A file's name and content. Streamlit is told to let go of it, or it would keep it for the visit."""
    if not isinstance(file, UploadedFile):  # the browser still names the one that was let go
        return None
    if context := get_script_run_ctx():
        uploads = cast(MemoryUploadedFileManager, context.uploaded_file_mgr)
        uploads.remove_file(context.session_id, file.file_id)
    return file.name, file.getvalue()
