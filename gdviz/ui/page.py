"""One run of the page: pass the visitor's changes to the session, then draw the stage and the sidebar."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import urlencode
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gdviz import progress
from gdviz.scene import Scene
from gdviz.session.session import Draw, Session
from gdviz.ui.network import room_address
from gdviz.ui.turns import Turns
from gdviz.ui.widgets import Sidebar
from gdviz.views import STYLES
from gdviz.views.payload import Picture

HERE = Path(__file__).parent
LOADER = f"const STYLES = {STYLES};\n" + (HERE / "loader.js").read_text(encoding="utf-8")
PATIENCE = 0.5  # seconds of work before progress shows
PICTURES, SLOW_PARTS = Turns(0.15), Turns(0.5)  # two queues, so that no picture waits for a slow part
SESSIONS = WeakValueDictionary[str, Session]()  # by name, which only a session's own player knows


def main(worker: Draw | None) -> None:
    """A crowded server has a worker process to draw pictures."""
    with ExitStack() as turn:
        turn.enter_context(PICTURES.take())
        st.set_page_config(page_title="gdviz", page_icon="📉", layout="wide", initial_sidebar_state=260)
        st.html(HERE / "page.css")
        # These two are always there, since an element that came and went above the stage would remount it.
        busy, stage = st.container(key="progress").empty(), st.container(key="stage")
        progress.listener.set(_reporter(busy))
        session, sidebar = _visitor()
        session.crowded = worker is not None
        sidebar.send_changes(session)
        session.receive(st.session_state.get("player", {}).get("actions") or [])
        sidebar.send_clicks(session)

        if not session.hurry:
            turn.close()
            # Streamlit gives way to a newer change whenever the state is read.
            turn.enter_context(SLOW_PARTS.take(lambda: st.session_state["session"]))
        message = session.message(partial(_drawn_by, worker, turn) if worker and session.hurry else None)
        player = st.components.v2.component("gdviz", js=LOADER, isolate_styles=False)
        with stage:
            player(key="player", data=message, on_actions_change=lambda: None)
    with PICTURES.take(), st.sidebar:
        sidebar.draw(session.controls())
    busy.empty()


def _drawn_by(worker: Draw, turn: ExitStack, scene: Scene, held: set[str]) -> Picture | None:
    """Others take their turns meanwhile. If the worker declines, the picture needs a turn of its own."""
    turn.close()
    picture = worker(scene, held)
    if not picture:
        turn.enter_context(PICTURES.take())
    return picture


def _visitor() -> tuple[Session, Sidebar]:
    if "session" not in st.session_state:
        url = (st.context.url or "").rstrip("/") + "/"
        room = room_address(url, st.get_option("server.address") or "")
        st.session_state["sidebar"] = Sidebar()
        st.session_state["session"] = Session(urlencode(st.query_params.to_dict()), room or url, bool(room))
    session = st.session_state["session"]
    SESSIONS[session.name] = session
    return session, st.session_state["sidebar"]


def _reporter(place: DeltaGenerator) -> Callable[[float], None]:
    """Shows the progress of long work. Each update is also where Streamlit gives way to a newer change."""
    due = time.monotonic() + PATIENCE

    def report(share: float) -> None:
        nonlocal due
        if time.monotonic() > due:
            place.progress(min(share, 1.0), "Working…")
            due = time.monotonic() + 0.1

    return report
