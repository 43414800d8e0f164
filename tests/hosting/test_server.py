"""A real server, started both ways."""

import os
import re
import signal
import socket
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from unittest.mock import Mock

import pytest
import requests
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from gdviz import limits
from gdviz.ui.page import LOADER
from gdviz.views import PLOTLY
from tests.browser.harness import GDVIZ, Server, free_port
from tests.hosting.client import Client

pytestmark = pytest.mark.slow

# Runs a module and logs each file that it opens for writing. It can neither fetch an address nor connect.
AUDITED = """
import os, requests, runpy, socket, sys
def refuse(*details, **_):
    print("Asked", details, flush=True)
    raise OSError("mocked")
requests.get = socket.socket.connect = refuse
def log(event, details):
    if event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR) and details[0] != os.devnull:
        print("Wrote", details[0], flush=True)
sys.addaudithook(log)
runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
"""
COMMANDS = {
    "gdviz serve": GDVIZ[2:],
    "streamlit run": ["streamlit", "run", "app.py", "--server.port={port}", "--server.headless=true"],
}
OTHER_LOOPBACK = "127.0.0.2"
needs_other_loopback = pytest.mark.skipif(sys.platform != "linux", reason="only Linux always has 127.0.0.2")


def audited(way, pytestconfig):
    return Server([sys.executable, "-B", "-c", AUDITED, *COMMANDS[way]], cwd=pytestconfig.rootpath)


@pytest.fixture(scope="module", params=COMMANDS)
def server(request, pytestconfig):
    with audited(request.param, pytestconfig) as running:
        yield running
        assert "Traceback" not in running.log() and "Asked" not in running.log()


def table(rows):
    return b"secret,y\n" + b"".join(b"%d,%d\n" % (row, row % 7) for row in range(rows))


def listens(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def refusal(*flags):
    result = subprocess.run([*GDVIZ[:-1], *flags], capture_output=True, text=True, timeout=120)
    assert result.returncode == 2 and "Traceback" not in result.stderr
    return result.stderr


@contextmanager
def serving(*flags):
    """The process, and the address that it announces."""
    with subprocess.Popen([*GDVIZ[:-1], *flags], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http\S+", process.stdout.readline())[0] + "/"
        finally:
            process.kill()


@pytest.mark.parametrize("way", COMMANDS)
def test_a_foreign_origin_is_turned_away_with_no_look_up_even_before_the_first_visit(way, pytestconfig):
    with audited(way, pytestconfig) as server:
        address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
        with pytest.raises(InvalidStatus, match="403"):
            connect(address, origin="http://elsewhere.invalid", proxy=None)
        assert "Asked" not in server.log()


@needs_other_loopback
def test_it_listens_on_one_loopback_address_by_default(server):
    assert listens("127.0.0.1", server.port) and not listens(OTHER_LOOPBACK, server.port)


def test_the_page_starts_loading_the_player_itself_and_only_its_files_are_served(server):
    with Client(server.url) as client:
        head = client.fetch("?lesson=edge").text.partition("</head>")[0]
        assert head.index(LOADER) < head.index("./static/js/")
        assert "javascript" in client.fetch("_gdviz/files/player.js").headers["content-type"]
        assert client.http.get(f"{server.url}_gdviz/files/payload.py").status_code == 404


def test_an_upload_never_touches_the_disk(server):
    with Client(server.url) as client:
        before = server.log()
        client.upload("large.csv", table(400_000))
        assert client.widgets["x"].options[0] == "secret"
        assert "Wrote" not in server.log().removeprefix(before)


@pytest.mark.parametrize("content", [table(100), b"no numbers here"], ids=["read", "refused"])
def test_streamlit_lets_go_of_an_upload(server, content):
    with Client(server.url) as client:
        client.upload("mine.csv", content)
        assert bool(client.refusals) == (content != table(100))
        assert "UploadedFileManager" not in client.fetch("_stcore/metrics").text
        client.act("change", run={"steps": 50})
        assert client.head["length"] == 50 and not client.errors


def test_an_upload_past_the_limit_is_turned_away(server):
    with Client(server.url) as client:
        with pytest.raises(requests.HTTPError, match="413"):
            client.upload("huge.csv", bytes(limits.FILE_BYTES + 1))
        client.act("change", run={"steps": 50})
        assert client.head["length"] == 50


def test_visitors_do_not_see_each_others_data(server):
    with Client(server.url) as owner:
        owner.upload("marks.csv", table(10_000))
        with Client(server.url) as stranger, Client(server.url, owner.query) as linked:
            assert "too large to travel" in linked.refusals[0]
            for other in (stranger, linked):
                assert "marks.csv" not in other.widgets["Data"].options
                other.act("resend", held=list(owner.held))
                assert other.head["parts"]["data"] not in owner.held


def test_long_work_shows_progress_and_gives_way(server):
    with Client(server.url) as client:
        client.choose("Data", "Two classes")
        client.act("change", recipe={"rows": 15_000})
        client.send("change", run={"steps": limits.STEPS})
        while not client.receive().delta.new_element.HasField("progress"):
            assert client.head["length"] != limits.STEPS
        client.send("change", run={"steps": 30})
        while client.head["done"] < client.actions:
            client.receive()
            assert client.head["length"] != limits.STEPS
        assert client.head["length"] == 30


@needs_other_loopback
def test_host_and_base_path_give_the_announced_address():
    port = free_port()
    with serving(f"--host={OTHER_LOOPBACK}", f"--port={port}", "--base-path=/maths/gd/") as (process, url):
        assert url == f"http://{OTHER_LOOPBACK}:{port}/maths/gd/"
        assert not listens("127.0.0.1", port)
        with Client(url) as client:
            client.upload("mine.csv", table(10))
            assert client.widgets["Data"].options[0] == "mine.csv"
            path, plotly = next(file for file in client.fetch_player().items() if PLOTLY.name in file[0])
            assert (
                plotly.content.endswith(PLOTLY.read_bytes()) and plotly.headers["content-encoding"] == "gzip"
            )
            again = client.http.get(
                f"{url}_gdviz/files/{path}", headers={"if-none-match": plotly.headers["etag"]}
            )
            assert again.status_code == 304

            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0


def test_the_host_can_lower_the_upload_limit():
    with (
        Server(env=os.environ | {"STREAMLIT_SERVER_MAX_UPLOAD_SIZE": "1"}) as server,
        Client(server.url) as client,
        pytest.raises(requests.HTTPError, match="413"),
    ):
        client.upload("large.csv", table(200_000))


@pytest.mark.parametrize("way", COMMANDS)
def test_a_browser_is_opened_unless_told_otherwise(way, pytestconfig):
    browser = "import webbrowser; webbrowser.open = lambda url: print('Opened', url, flush=True)"
    words = [
        word.replace("headless=true", "headless=false") for word in COMMANDS[way] if word != "--no-browser"
    ]
    with Server([sys.executable, "-c", browser + AUDITED, *words], cwd=pytestconfig.rootpath) as server:
        Client(server.url).closing.close()
        assert re.findall(r"Opened http://\S+:(\d+)", server.log()) == [str(server.port)]


def test_a_shared_server_announces_an_address_in_numbers(monkeypatch, capsys):
    from gdviz.ui import server

    with socket.create_server(("127.0.0.1", 0)) as loopback:  # nothing is really shared, or served
        monkeypatch.setattr(server, "_listen", lambda *_: loopback)
        monkeypatch.setattr(server.network, "own_address", lambda: "192.168.1.20")
        for name in ("st.App", "load_config_options", "uvicorn.Config", "uvicorn.Server"):
            monkeypatch.setattr(f"gdviz.ui.server.{name}", Mock())
        server.serve("0.0.0.0", None, False, "maths")
        assert f"can open http://192.168.1.20:{loopback.getsockname()[1]}/maths" in capsys.readouterr().out


def test_without_a_port_it_takes_a_free_one():
    with serving() as (_, first), serving() as (_, second), Client(second) as client:
        assert first != second and not client.missing


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal(f"--port={port}")


@pytest.mark.parametrize("host", ["", "127.0.0.1:8501"])
def test_a_host_that_is_no_address_is_refused(host):
    assert "--host" in refusal(f"--host={host}")


def test_both_ways_of_starting_have_the_same_settings(pytestconfig):
    own, packaged = (
        tomllib.loads((pytestconfig.rootpath / folder / ".streamlit/config.toml").read_text())
        for folder in (".", "gdviz/ui/launch")
    )
    assert own == packaged and own["server"]["maxUploadSize"] * 2**20 == limits.FILE_BYTES
