"""A visitor without a browser. It speaks Streamlit's protocol, and asks for things as the player does."""

import json
import re
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

from gdviz.views import PLOTLY, STYLES

SLOW_PARTS = {"rateGrid", "futureGrid", "wide", "cures", "panel"}
PATIENCE = 300  # seconds


class Client:
    def __init__(self, url, query=""):
        self.url, self.query, self.closing = url, query, ExitStack()
        self.http = self.closing.enter_context(requests.Session())
        self.http.trust_env = False
        # The server may close an idle connection just as it is used again. A browser then opens another.
        self.http.mount("http://", requests.adapters.HTTPAdapter(max_retries=1))
        self.http.get(f"{url}_stcore/health").raise_for_status()
        connection = connect(
            f"{url.replace('http', 'ws', 1)}_stcore/stream",
            subprotocols=["streamlit"],
            origin=f"http://{urlsplit(url).netloc}",
            max_size=None,
            compression=None,
            proxy=None,
            ping_interval=None,  # browsers send no pings
        )
        self.socket = self.closing.enter_context(connection)
        self.widgets, self.values, self.held, self.errors = {}, {}, set(), []
        self.head, self.player, self.session = {}, "", ""
        self.actions, self.pictured = 0, 0.0
        self.rerun()
        self.rest()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closing.close()

    @property
    def refusals(self):
        return [notice["text"] for notice in self.head["notices"] if notice.get("error")]

    @property
    def missing(self):
        return {name for name, key in self.head["parts"].items() if key not in self.held}

    def fetch(self, path):
        response = self.http.get(self.url + path)
        response.raise_for_status()
        return response

    def fetch_player(self):
        """What a browser with an empty cache loads for the stage."""
        wanted, found = [PLOTLY.name, *STYLES, "streamlit.js"], {}
        while wanted:
            if (path := wanted.pop()) not in found:
                found[path] = self.fetch(f"_gdviz/files/{path}")
                wanted += re.findall(r'from "\./([\w-]+\.js)"', found[path].content[:2000].decode("latin-1"))
        return found

    def send(self, do, **arguments):
        """Send one of the player's actions, without waiting for the answer."""
        self.actions += 1
        action = {"do": do, "number": self.actions, "page": self.head["page"], **arguments}
        self.rerun(WidgetState(id=self.player, json_value=json.dumps({"actions": [action]})))

    def act(self, do, **arguments):
        self.send(do, **arguments)
        self.rest()

    def choose(self, label, option):
        """Pick an option of a select box by its title."""
        self.rerun(WidgetState(id=self.widgets[label].id, string_value=option))
        self.rest()

    def upload(self, name, content):
        request = BackMsg()
        request.file_urls_request.session_id = self.session
        request.file_urls_request.file_names.append(name)
        self.socket.send(request.SerializeToString())
        while not (message := self.receive()).HasField("file_urls_response"):
            pass
        urls = message.file_urls_response.file_urls[0]
        token = {"X-Xsrftoken": self.http.cookies["_streamlit_xsrf"]}
        address = self.url + urls.upload_url.lstrip("/")
        self.http.put(address, files={"file": (name, content)}, headers=token).raise_for_status()
        state = WidgetState(id=self.widgets["file_uploader"].id)
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(content), file_id=urls.file_id, file_urls=urls
        )
        self.rerun(state)
        self.rest()

    def rerun(self, *changed):
        """A browser sends the values of all its widgets with each change."""
        self.values |= {state.id: state for state in changed}
        shown = {self.player, *(widget.id for widget in self.widgets.values())}
        request = BackMsg()
        request.rerun_script.query_string = self.query
        request.rerun_script.widget_states.widgets.extend(self.values[id] for id in shown & set(self.values))
        self.pictured = 0.0
        self.socket.send(request.SerializeToString())

    def rest(self):
        """Wait for the whole page. `pictured` is when its picture came, perhaps before the slow parts."""
        self.finish()
        pictured = self.pictured
        if self.missing and self.head["crowded"]:
            self._hold(self.fetch(f"_gdviz/parts/{self.head['page']}").content)
        while self.missing:
            self.send("resend", held=list(self.held))
            self.finish()
        self.pictured = pictured

    def finish(self):
        while True:
            message = self.receive()
            ended = message.HasField("script_finished") and not message.script_finished
            if ended and (self.errors or self.head["done"] == self.actions):
                return

    def receive(self):
        message = ForwardMsg.FromString(self.socket.recv(PATIENCE))
        if message.HasField("new_session"):
            self.session = message.new_session.initialize.session_id
        elif kind := message.delta.new_element.WhichOneof("type"):
            self._show(kind, getattr(message.delta.new_element, kind))
        return message

    def _hold(self, bodies):
        keys = self.head["parts"].values()
        self.held = {key for key in keys if key in self.held or f'"{key}":'.encode() in bodies}

    def _show(self, kind, element):
        if kind == "bidi_component":
            self.player, data = element.id, element.bytes
            # A hundred clients share a process, so they leave the megabytes of bodies unparsed.
            head, _, bodies = data.partition(b',"bodies":')
            self.head = json.loads(head + b"}")["head"]
            self.query = self.head["query"]
            self._hold(bodies)
            if not self.pictured and self.missing <= SLOW_PARTS:
                self.pictured = time.perf_counter()
        elif kind == "exception":
            self.errors.append(element.message)
        elif kind in ("selectbox", "file_uploader"):
            self.widgets[element.label if kind == "selectbox" else kind] = element
