"""Starting the dashboard."""

import errno
import socket
import threading
import webbrowser
from contextlib import suppress

import click
import streamlit as st
import uvicorn
from streamlit.web.bootstrap import load_config_options

from gdviz.errors import InputError
from gdviz.ui import network
from gdviz.ui.launch import files, process
from gdviz.views import PLOTLY

USUAL_PORTS = range(8501, 8601)
EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # each with this computer's own way in


def serve(host: str, port: int | None, browser: bool, base_path: str) -> None:
    host, base_path = host.strip("[]"), base_path.strip("/")
    listener = _listen(host, port)
    port = listener.getsockname()[1]
    app = st.App(process.visit, middleware=process.MIDDLEWARE, lifespan=process.lifespan)
    load_config_options(
        {
            "server.address": host,
            "server.port": port,
            "server.baseUrlPath": base_path,
            "server.headless": True,
        }
    )

    def url(name: str) -> str:
        return f"http://{f'[{name}]' if ':' in name else name}:{port}/{base_path}".rstrip("/")

    own = url(EVERYWHERE.get(host, host))
    shared = network.own_address() if host in EVERYWHERE else None
    others = f"Others on your network can open {url(shared)}\n" if shared else ""
    click.echo(f"gdviz is at {own}\n{others}Press Ctrl+C to stop it.")
    threading.Thread(target=files.compressed, args=[PLOTLY.name], daemon=True).start()
    if browser:
        threading.Thread(target=webbrowser.open, args=[own], daemon=True).start()
    settings = uvicorn.Config(
        app,
        log_level="warning",
        ws_per_message_deflate=False,  # it would hold up everyone else while it packs a rate grid
        ws_ping_timeout=60,
        ws_max_size=st.get_option("server.maxMessageSize") * 2**20,
        timeout_graceful_shutdown=3,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])


def _listen(host: str, wanted: int | None) -> socket.socket:
    if not host:  # a socket would take this to mean every address
        raise InputError("--host is empty. Give an address, such as 0.0.0.0 to share the dashboard.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in [wanted] if wanted else USUAL_PORTS:
        try:
            listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
        except (OSError, TypeError, ValueError) as error:
            if getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES):
                continue
            remedy = "Give --host an address of this computer, or 0.0.0.0."
            raise InputError(f"Cannot listen on {host[:100]}. {remedy}") from None
        # Connections inherit this. Without it, as under `streamlit run`, each answer can stall for 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    raise InputError(f"Port {port} is in use or reserved. Choose another with --port.")
