"""Plotly's 5 MB of JavaScript, compressed once. Streamlit would compress it anew for every page load."""

import gzip
import hashlib
from functools import cache

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from gdviz.views import PLOTLY


@cache
def compressed() -> tuple[bytes, str]:
    """The body and its entity tag."""
    body = gzip.compress(PLOTLY.read_bytes(), 5, mtime=0)
    return body, f'"{hashlib.sha256(body).hexdigest()[:24]}"'


def with_bundle(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        wanted = scope.get("method") == "GET" and scope["path"].endswith(f".plotly/{PLOTLY.name}")
        if not wanted or "gzip" not in (asked := Headers(scope=scope)).get("accept-encoding", ""):
            return await app(scope, receive, send)
        body, tag = await run_in_threadpool(compressed)
        headers = {"etag": tag, "cache-control": "no-cache", "vary": "accept-encoding"}
        if asked.get("if-none-match") == tag:
            return await Response(None, 304, headers)(scope, receive, send)
        headers["content-encoding"] = "gzip"
        return await Response(body, 200, headers, "text/javascript")(scope, receive, send)

    return answer
