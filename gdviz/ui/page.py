"""One run of the page: pass the visitor's changes to the session, then draw the stage and the sidebar."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gdviz import progress
from gdviz.session.session import Session
from gdviz.ui.internals import serve_folder
from gdviz.ui.network import room_address
from gdviz.ui.turns import in_turn
from gdviz.ui.widgets import Sidebar
from gdviz.views import PLOTLY, STYLES, WEB

HERE = Path(__file__).parent
LOADER = (HERE / "loader.js").read_text(encoding="utf-8")
PATIENCE = 0.5  # seconds of work before progress shows


def main() -> None:
    st.set_page_config(page_title="gdviz", page_icon="📉", layout="wide", initial_sidebar_state=260)
    st.html(HERE / "page.css")
    # These two are always there, since an element that came and went above the stage would remount it.
    busy, stage = st.container(key="progress").empty(), st.container(key="stage")
    progress.listener.set(_reporter(busy))
    if "session" not in st.session_state:
        url = (st.context.url or "").rstrip("/") + "/"
        room = room_address(url, st.get_option("server.address") or "")
        st.session_state["sidebar"] = Sidebar()
        st.session_state["session"] = Session(urlencode(st.query_params.to_dict()), room or url, bool(room))
    session, sidebar = st.session_state["session"], st.session_state["sidebar"]
    sidebar.send_changes(session)
    session.receive(st.session_state.get("player", {}).get("actions") or [])
    sidebar.send_clicks(session)

    folders = [serve_folder("player", WEB), serve_folder("plotly", PLOTLY.parent)]
    script = f"const FOLDERS = {folders}, STYLES = {STYLES};\n{LOADER}"
    player = st.components.v2.component("gdviz", js=script, isolate_styles=False)
    # Streamlit gives way to a newer change whenever the state is read.
    with nullcontext() if session.hurry else in_turn(lambda: st.session_state["session"]):
        message = session.message()
    with stage:
        player(key="player", data=message, on_actions_change=lambda: None)
    with st.sidebar:
        sidebar.draw(session.controls())
    busy.empty()


def _reporter(place: DeltaGenerator) -> Callable[[float], None]:
    """Shows the progress of long work. Each update is also where Streamlit gives way to a newer change."""
    due = time.monotonic() + PATIENCE

    def report(share: float) -> None:
        nonlocal due
        if time.monotonic() > due:
            place.progress(min(share, 1.0), "Working…")
            due = time.monotonic() + 0.1

    return report
