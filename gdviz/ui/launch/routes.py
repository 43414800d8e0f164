"""What the server answers before Streamlit sees the request."""

from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import config

from gdviz.ui.launch import files, workers


class OwnRoutes:
    """A middleware, since Streamlit's `routes` would have to be given before the base path is known."""

    open_pages = 0  # each holds one websocket

    def __init__(self, app: ASGIApp) -> None:
        base = f"/{config.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
        routes = [
            Route(f"{base}/", files.index),
            Route(f"{base}/_gdviz/files/{{name:path}}", files.file),
            Route(f"{base}/_gdviz/parts/{{page}}", workers.slow_parts),
        ]
        self.app, self.router = app, Router(routes, redirect_slashes=False, default=app)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_page = scope["type"] == "websocket"
        OwnRoutes.open_pages += is_page
        try:
            await (self.router if scope["type"] == "http" else self.app)(scope, receive, send)
        finally:
            OwnRoutes.open_pages -= is_page
