"""A server gives memory back to the system once its visitors have left."""

import os
import platform
import re
import time
from pathlib import Path

import numpy as np
import pytest

from tests.browser.harness import Server
from tests.hosting.client import PATIENCE, Client

VISITORS, ROWS = 4, 250_000


def megabytes(server):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) / 1024


def table(seed):
    rows = np.random.RandomState(seed).rand(ROWS, 2).tolist()
    return ("x,y\n" + "".join(f"{x},{y}\n" for x, y in rows)).encode()


@pytest.mark.slow
@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="measures glibc's allocator through /proc")
def test_the_memory_of_uploads_is_given_back_with_no_further_request():
    with Server(env=os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}) as server:
        with Client(server.url) as first:  # the libraries that a large file needs stay loaded
            fresh = megabytes(server)
            first.upload("first.csv", table(0))
            for visitor in range(1, VISITORS):
                with Client(server.url) as client:
                    client.upload("one.csv", table(2 * visitor))
                    client.upload("two.csv", table(2 * visitor + 1))
            busy = megabytes(server)
        deadline = time.monotonic() + PATIENCE
        while megabytes(server) > fresh + (busy - fresh) / 2:
            assert time.monotonic() < deadline, (fresh, busy, megabytes(server))
            time.sleep(0.1)
