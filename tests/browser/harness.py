"""A real server and a real Chromium, for the browser tests and the benchmarks."""

import io
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager

import numpy as np
from PIL import Image
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = [
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
PATIENCE = 180_000  # milliseconds for any one condition, which a busy computer can need
expect.set_options(timeout=PATIENCE)
GDVIZ = [sys.executable, "-m", "gdviz", "serve", "--no-browser", "--port={port}"]
# A widget takes a few frames to report a change, so the page must be idle for several in a row.
AT_REST = """(token) => {
    const idle = document.querySelector('.gd[data-state=resting]:not([aria-busy=true])')
        && !document.querySelector('.stApp:not([data-test-script-state=notRunning])');
    token.frames = idle ? token.frames + 1 : 0;
    return token.frames > 8;
}"""
# The box of each text in the views and on the slider, whether Plotly, a canvas or the page drew it.
LABELS = """() => {
    const shown = (selector) => [...document.querySelectorAll(selector)].filter(
        (node) => node.checkVisibility() && node.textContent && node.style.fillOpacity !== '0');
    const written = shown('.gd-view svg text, .gd-pane > p, .gd-bands span').map((node) => {
        const range = document.createRange();
        range.selectNodeContents(node);
        const {left, right, top, bottom} = range.getBoundingClientRect();
        const leading = 0.2 * parseFloat(getComputedStyle(node).fontSize);
        return {text: node.textContent, left, right, top: top + leading, bottom: bottom - leading};
    });
    const panes = [...document.querySelectorAll('.gd-pane')].filter((node) => node.checkVisibility());
    return written.concat(panes.flatMap((node) => {
        const {x, y} = node.getBoundingClientRect();
        return node.pane.over.labels.map(({text, left, right, top, bottom}) =>
            ({text, left: left + x, right: right + x, top: top + y, bottom: bottom + y}));
    }));
}"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, command=GDVIZ, path="", port=None, **how):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}/{path}"
        self.output = tempfile.TemporaryFile()  # noqa: SIM115
        words = [word.format(port=self.port) for word in command]
        self.process = subprocess.Popen(words, stdout=self.output, stderr=subprocess.STDOUT, **how)

    def __enter__(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(3000):
            try:
                direct.open(f"{self.url}_stcore/health").close()
                return self
            except OSError:
                assert self.process.poll() is None, self.log()
                time.sleep(0.02)
        self.process.kill()
        raise TimeoutError("The server did not start.")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.output.close()

    def log(self):
        self.output.seek(0)
        return self.output.read().decode(errors="replace")


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, *flags])
        yield browser
        browser.close()


class Visitor:
    """One person with a fresh browser profile."""

    def __init__(self, browser, url, size=(1280, 720), **options):
        options = {"reduced_motion": "reduce"} | options  # or every visit would wait for the opening playback
        self.context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE)
        self.errors, self.requests = [], []
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("websocket", lambda connection: self.requests.append(connection.url))
        self.page.goto(url)
        self.rest()

    def rest(self):
        """Wait until the server has answered and everything is drawn."""
        self.page.wait_for_function(AT_REST, arg=self.page.evaluate_handle("({frames: 0})"))

    @property
    def verdict(self):
        return self.page.get_by_role("status", name="Verdict").inner_text()

    @property
    def rate(self):
        return self.page.get_by_label("Typed rate").input_value()

    @property
    def step(self):
        return int(self.slider("Step").input_value())

    @property
    def weights(self):
        """The table under the surface, as rows of text."""
        rows = self.page.get_by_role("table", name="Weights").locator("tr").all()
        return [row.locator("td").all_inner_texts() for row in rows[1:]]

    @property
    def camera(self):
        return self.page.evaluate(
            "document.querySelector('[data-view=surface] .gd-pane').pane.geometry.camera"
        )

    @property
    def labels(self):
        return self.page.evaluate(LABELS)

    @property
    def texts(self):
        return [label["text"] for label in self.labels]

    def slider(self, name):
        return self.page.get_by_role("slider", name=name, exact=True)

    def view(self, name):
        return self.page.locator(f"[data-view={name}]")

    def pixels(self, name):
        return np.array(Image.open(io.BytesIO(self.view(name).screenshot())).convert("RGB")).astype(int)

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()
        self.rest()

    def unfold(self, name):
        self.page.locator("summary", has_text=name).click()
        self.rest()

    def tick(self, label):
        self.page.get_by_text(label, exact=True).click()
        self.rest()

    def type(self, label, text):
        field = self.page.locator(f'input[aria-label^="{label}"]')
        field.fill(text)
        field.press("Enter")
        self.rest()

    def choose(self, label, option, wait=True):
        self.page.get_by_role("combobox", name=label, exact=True).click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type(option)
        self.page.get_by_role("option", name=option).first.click()
        if wait:
            self.rest()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.rest()

    def upload(self, name, content, wait=True):
        content = content.encode() if isinstance(content, str) else content
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        field = self.page.locator("input[type=file]").element_handle()
        field.set_input_files(file)
        if wait:  # the page replaces the field once it has read the file
            self.page.wait_for_function("(field) => !field.isConnected", arg=field)
            self.rest()

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).click()
        return started.value.path().read_bytes()

    def spot(self, element, across, down=0.5):
        box = element.bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def grab(self, element, across, down=0.5):
        self.page.mouse.move(*self.spot(element, across, down))
        self.page.mouse.down()

    def drag_to(self, element, across, down=0.5):
        self.page.mouse.move(*self.spot(element, across, down), steps=6)
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def release(self):
        self.page.mouse.up()
        self.rest()


def orange(pixels):
    """Where the live run is drawn."""
    return (
        (pixels[..., 0] - pixels[..., 2] > 130)
        & (pixels[..., 0] - pixels[..., 1] > 70)
        & (pixels[..., 1] > 90)
    )


def crimson(pixels):
    """Where a diverging live run is drawn."""
    return (pixels[..., 0] - pixels[..., 1] > 160) & (pixels[..., 2] > pixels[..., 1] + 20)


def blue(pixels):
    """Where the surface is drawn. Its floor is greyer."""
    return pixels[..., 2] - pixels[..., 0] > 45
