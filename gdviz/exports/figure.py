"""One view as a PNG, SVG or PDF file. The player draws it, in an installed browser that shows no window."""

import os
import secrets
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from gdviz.errors import InputError
from gdviz.exports import standalone
from gdviz.views.stage import Stage

VIEWS = ("surface", "contour", "data", "loss")
FORMATS = (".png", ".svg", ".pdf")
BROWSERS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"),
    *(
        f"/Applications/{name}.app/Contents/MacOS/{name}"
        for name in ("Google Chrome", "Chromium", "Microsoft Edge")
    ),
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)
FLAGS = (
    *("--headless", "--no-first-run", "--force-prefers-reduced-motion"),
    *("--disable-gpu", "--enable-unsafe-swiftshader"),  # WebGL in software, which every machine has
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
PATIENCE = 120  # seconds; a figure takes a few
INSTEAD = "Or write --html, and save the figure from that page."


def of_stage(stage: Stage, suffix: str, view: str | None = None, changed: Sequence[str] = ()) -> bytes:
    """The file that the page saves for a view, in the format that `suffix` names.

    Without `view`, a PNG shows the surface and the others the contour. `changed` names the settings that
    differ from their defaults. Raises InputError if there is no such view, or no browser.
    """
    suffix = suffix.lower()
    if suffix not in FORMATS:
        raise InputError(f"A figure's name must end in {', '.join(FORMATS[:-1])} or {FORMATS[-1]}.")
    browser = next(filter(None, (shutil.which(os.path.expandvars(name)) for name in BROWSERS)), None)
    if not browser:
        raise InputError(f"A figure is drawn by Chrome, Chromium or Edge. Install one of them. {INSTEAD}")
    pages = {
        "": Path(__file__).with_name("figure.html").read_bytes(),
        "player": standalone.of_stage(stage, changed).encode(),
    }
    posted: dict[str, bytes] = {}
    with (
        _serving(pages, posted) as address,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    ):
        query = f"?format={'png' if suffix == '.png' else 'svg'}&view={view or ''}"
        _browse(browser, folder, [address + query], until=lambda: bool(posted))
        if "error" in posted:
            raise InputError(posted["error"].decode())
        if not posted:
            raise InputError(f"{Path(browser).name} did not draw the figure. {INSTEAD}")
        if suffix != ".pdf":
            return posted["figure"]
        pages["print"], pdf = _on_its_own_page(posted["figure"]), Path(folder, "figure.pdf")
        printing = [f"--print-to-pdf={pdf}", "--no-pdf-header-footer", address + "print"]
        _browse(browser, folder, printing, until=lambda: False)
        if not pdf.exists():
            raise InputError(f"{Path(browser).name} did not print the PDF. Write an SVG instead.")
        return pdf.read_bytes()


def _on_its_own_page(svg: bytes) -> bytes:
    size = ElementTree.fromstring(svg).attrib
    style = f"@page {{ size: {size['width']}px {size['height']}px; margin: 0 }} body {{ margin: 0 }}"
    return (
        f'<!doctype html><meta charset="utf-8"><style>{style} svg {{ position: fixed }}</style>'.encode()
        + svg
    )


def _browse(browser: str, folder: str, arguments: list[str], until: Callable[[], bool]) -> None:
    """Run the browser with a profile of its own, until the condition holds or it ends."""
    as_root = ["--no-sandbox"] if os.name == "posix" and os.geteuid() == 0 else []  # or it refuses to start
    command = [browser, *FLAGS, *as_root, f"--user-data-dir={tempfile.mkdtemp(dir=folder)}", *arguments]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while process.poll() is None and not until() and time.monotonic() < deadline:
                time.sleep(0.02)
        finally:
            process.terminate()


@contextmanager
def _serving(pages: dict[str, bytes], posted: dict[str, bytes]) -> Iterator[str]:
    """A secret address on this machine, which serves the pages and collects what is posted to it."""
    prefix = f"/{secrets.token_urlsafe()}/"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            page = pages.get(self.path.partition("?")[0].removeprefix(prefix))
            self.send_response(200 if page else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(page or b"")

        def do_POST(self) -> None:
            if self.path.startswith(prefix):
                posted[self.path.removeprefix(prefix)] = self.rfile.read(int(self.headers["Content-Length"]))

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{prefix}"
        finally:
            server.shutdown()
