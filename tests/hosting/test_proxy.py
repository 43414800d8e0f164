"""The nginx configuration in the manual, as it stands there but for its ports."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest
import requests

from gdviz.storage import LINK_CHARACTERS
from tests.browser.harness import GDVIZ, Server, free_port
from tests.hosting.client import Client

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not (NGINX or os.environ.get("CI")), reason="needs nginx")]


@pytest.fixture
def site(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/hosting.md").read_text(encoding="utf-8")
    return re.search(r"```nginx\n(.+?)```", manual, re.DOTALL)[1]


@contextmanager
def proxied(site, folder):
    """gdviz, and nginx in front of it. As on Debian, nginx logs whatever the site does not turn off."""
    with Server([*GDVIZ, "--base-path=gdviz"], "gdviz/") as server:
        port = free_port()
        site = site.replace("listen 80;", f"listen 127.0.0.1:{port};").replace(":8501", f":{server.port}")
        folders = "".join(f"{name}_temp_path {name};" for name in BUFFERS)
        (folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; error_log error.log warn; events {}"
            f"http {{ access_log access.log; {folders} {site} }}"
        )
        command = [NGINX, "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"]
        with Server(command, "gdviz/", port) as proxy:
            yield server, proxy


def test_the_proxy_carries_the_page_its_files_and_uploads(site, tmp_path):
    site = site.replace("error_log /dev/null;", "")  # so that it tells of any temporary file
    with proxied(site, tmp_path) as (_, proxy), Client(proxy.url) as client:
        assert client.http.get(proxy.url.rstrip("/")).url == proxy.url
        assert len(client.fetch_player()) > 10
        assert client.fetch(f"?scene={'a' * LINK_CHARACTERS}").text.startswith("<!")
        client.upload("large.csv", b"x,y\n" + b"1,2\n3,5\n" * 500_000)
        assert client.widgets["Data"].options[0] == "large.csv" and not client.refusals
    assert "temporary file" not in (tmp_path / "error.log").read_text()


def test_no_log_records_a_link_even_when_requests_fail(site, tmp_path):
    with proxied(site, tmp_path) as (server, proxy), requests.Session() as http:
        http.trust_env, link = False, f"{proxy.url}?scene=marks"
        server.process.kill()
        server.process.wait()
        assert http.get(link).status_code == 502
        assert (
            http.get(f"http://127.0.0.1:{proxy.port}/favicon.ico", headers={"referer": link}).status_code
            == 404
        )
        logs = [proxy.log(), *(log.read_text() for log in tmp_path.glob("*.log"))]
    assert len(logs) == 3 and "marks" not in "".join(logs)
