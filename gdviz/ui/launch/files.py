"""The page's own files, each compressed once. Streamlit would compress them anew for every page load."""

import gzip
import hashlib
from collections.abc import Callable
from functools import cache
from mimetypes import MimeTypes
from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from streamlit.file_util import get_static_dir

from gdviz.ui.page import LOADER
from gdviz.views import PLOTLY, WEB, plotly_script

FILES: dict[str, Callable[[], bytes]] = {
    PLOTLY.name: plotly_script,
    **{path.relative_to(WEB).as_posix(): path.read_bytes for path in WEB.rglob("*.*")},
}
TYPES = MimeTypes()  # Python's own table; Windows may call JavaScript plain text, which browsers refuse


@cache
def compressed(name: str) -> tuple[bytes, str]:
    """The body and its entity tag."""
    body = gzip.compress(FILES[name](), 5, mtime=0)
    return body, f'W/"{hashlib.sha256(body).hexdigest()[:24]}"'


async def file(request: Request) -> Response:
    """Plotly, or a file of the player."""
    name = request.path_params["name"]
    if name not in FILES:
        return Response(status_code=404)
    body, tag = compressed(name)
    headers = {"etag": tag, "cache-control": "no-cache", "vary": "accept-encoding"}
    if request.headers.get("if-none-match") == tag:
        return Response(None, 304, headers)
    if "gzip" in request.headers.get("accept-encoding", ""):
        headers["content-encoding"] = "gzip"
    else:
        body = FILES[name]()
    return Response(body, 200, headers, TYPES.guess_type(name)[0])


async def index(_: Request) -> Response:
    """Streamlit's page with the loader in it, so that the browser parses Plotly while Streamlit starts."""
    page = Path(get_static_dir(), "index.html").read_text(encoding="utf-8")
    early = page.replace("</title>", f'</title>\n<script type="module" async>{LOADER}</script>', 1)
    return HTMLResponse(early, headers={"cache-control": "no-cache"})
