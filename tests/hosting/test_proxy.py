"""The nginx configuration in the manual, as it stands there but for its ports."""

import re
import shutil
import sys

import pytest

from gdviz.storage import LINK_CHARACTERS
from tests.browser.harness import GDVIZ, Server, free_port
from tests.hosting.client import Client

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def configuration(manual, port, upstream):
    site = re.search(r"```nginx\n(.+?)```", manual, re.DOTALL)[1]
    site = site.replace("listen 80;", f"listen 127.0.0.1:{port};").replace(":8501", f":{upstream}")
    folders = "".join(f"{name}_temp_path {name};" for name in BUFFERS)
    return f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders} {site} }}"


@pytest.mark.slow
@pytest.mark.skipif(not NGINX or sys.platform == "win32", reason="needs nginx")
def test_the_documented_proxy_carries_the_page_its_files_and_uploads(pytestconfig, tmp_path):
    manual, port = (pytestconfig.rootpath / "docs/hosting.md").read_text(encoding="utf-8"), free_port()
    with Server([*GDVIZ, "--base-path=gdviz"], "gdviz/") as server:
        (tmp_path / "nginx.conf").write_text(configuration(manual, port, server.port))
        command = [
            NGINX,
            "-p",
            str(tmp_path),
            "-c",
            "nginx.conf",
            "-e",
            "stderr",
            "-g",
            "error_log stderr warn;",
        ]
        with Server(command, "gdviz/", port) as proxy, Client(proxy.url) as client:
            assert client.http.get(proxy.url.rstrip("/")).url == proxy.url
            assert len(client.fetch_player()) > 10
            assert client.fetch(f"?scene={'a' * LINK_CHARACTERS}").text.startswith("<!")
            client.upload("large.csv", b"x,y\n" + b"1,2\n3,5\n" * 500_000)
            assert client.widgets["Data"].options[0] == "large.csv" and not client.refusals
            assert "temporary file" not in proxy.log()
