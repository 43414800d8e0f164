"""A plain file server, and a visitor who uses the site's own controls."""

import io
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from tests.browser import harness

STARTED = "document.body.dataset.python !== 'starting'"
LESSON = """format = "gdviz lesson"
version = 2
title = "Our first week"

[[steps]]
ask = "Where will it land?"
scene = { data = { example = "five" }, run = { lr = 0.1 } }
"""


def assert_same_steps(ours, native, steps=None):
    """Two exports of "Steps as CSV" agree to rounding."""
    assert ours.splitlines()[0] == native.splitlines()[0]
    ours, native = (
        np.loadtxt(io.BytesIO(each), delimiter=",", skiprows=1, ndmin=2) for each in (ours, native)
    )
    ours, native = ours[:steps], native[:steps]
    np.testing.assert_allclose(ours, native, rtol=1e-7, atol=1e-9 * np.abs(native[0]).max())


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.requestline)
        name = self.path.rpartition("/")[2]
        if name in self.server.held:
            self.server.held[name].wait()
        if name in self.server.missing:
            self.send_error(404)
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


class FileServer(ThreadingHTTPServer):
    """Serves a site's parent folder, so that the site is under a sub-path."""

    request_queue_size = 128

    def __init__(self, site):
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=site.parent))
        self.url = f"http://127.0.0.1:{self.server_port}/{site.name}/"
        self.requests = []
        self.held = {}  # by a file's name, the event that its answer waits for
        self.missing = set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        for event in self.held.values():
            event.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass  # a browser that closes in the middle of a download


class Visitor(harness.Visitor):
    def wait_for_python(self):
        self.page.wait_for_function(STARTED, timeout=180_000)
        assert self.page.get_attribute("body", "data-python") == "ready", self.errors
        self.rest()

    def choose(self, label, option, wait=True):
        menu = self.page.get_by_role("combobox", name=label, exact=True)
        titles = menu.locator("option").all_text_contents()
        menu.select_option(index=next(i for i, title in enumerate(titles) if option in title))
        if wait:
            self.rest()

    def upload(self, name, content):
        content = content.encode() if isinstance(content, str) else content
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator("input[type=file]").set_input_files(file)
        self.rest()
