import os

import pytest

from tests.browser.harness import CHROMIUM, Server, Visitor, chromium


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The browser tests need chromium on PATH.")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser):
    with Server() as server:
        yield server
        assert "Traceback" not in server.log(), server.log()


@pytest.fixture
def visit(browser, server):
    """Opens an address. Whatever a test does, the console stays clean and no request leaves the machine."""
    visitors = []

    def visit(address="", **options):
        visitors.append(Visitor(browser, address if "://" in address else server.url + address, **options))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.context.close()
        assert visitor.errors == []
        local = ("http://127.0.0.1:", "ws://127.0.0.1:", "blob:", "data:", "file:")
        assert [url for url in visitor.requests if not url.startswith(local)] == []
