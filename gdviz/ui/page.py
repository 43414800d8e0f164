"""One run of the page: take in the changes, draw the stage, then the sidebar."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component
from streamlit.delta_generator import DeltaGenerator

from gdviz import progress
from gdviz.data.columns import suspect_codes
from gdviz.problems.fit import Fit
from gdviz.text import count, number
from gdviz.ui.sidebar import sidebar
from gdviz.ui.state import Page
from gdviz.views import PLOTLY, STYLES, WEB, payload
from gdviz.views.stage import Stage

HERE = Path(__file__).parent
LOADER = (HERE / "loader.js").read_text(encoding="utf-8")
PATIENCE = 0.5  # seconds of work before progress shows


def main() -> None:
    st.set_page_config(page_title="gdviz", page_icon="📉", layout="wide", initial_sidebar_state=260)
    st.html(HERE / "page.css")
    # These two are always there, since an element that came and went above the stage would remount it.
    busy, stage = st.container(key="progress").empty(), st.container(key="stage")
    page = Page.current()
    progress.listener.set(_reporter(busy))
    address = st.query_params.to_dict()
    # An action may have left the browser before the newest address reached it.
    if not page.take_in() and address != page.address:
        page.attempt(lambda: page.follow(address))
    with stage:
        if not page.attempt(lambda: _draw(page)):
            page.take_back()
            page.attempt(lambda: _draw(page))
    page.address = page.new_address()
    if page.address != address:
        st.query_params.from_dict(page.address)
    with st.sidebar:
        sidebar(page)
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


def _draw(page: Page) -> None:
    stage = Stage.of(page.scene)
    parts = payload.parts(stage)
    head = payload.head(stage, parts) | {
        "page": page.name,
        "done": page.done,
        "undo": bool(page.history),
        "notices": page.notices + _flags(page, stage),
        "lesson": page.lesson and page.lesson.caption(page.beat, page.scripted, page.scene),
        "awaiting": bool(page.awaited),
    }
    message, held = payload.message(head, parts, page.held, page.hurry)

    # Declaring a folder as a component makes Streamlit serve it, also under a base path.
    folders = [
        declare_component(name, path=folder).name
        for name, folder in (("player", WEB), ("plotly", PLOTLY.parent))
    ]
    player = st.components.v2.component(
        "gdviz", js=f"const FOLDERS = {folders}, STYLES = {STYLES};\n{LOADER}", isolate_styles=False
    )

    player(key="player", data=message, on_actions_change=lambda: None)
    page.shown, page.held, page.hurry = page.scene, held, True


def _flags(page: Page, stage: Stage) -> list[dict[str, Any]]:
    """Numbers that look like a code for "missing". They stay in the fit until the user says otherwise."""
    problem, flags = stage.problem, []
    for code in (
        stage.kept(lambda: suspect_codes(problem.sample), "codes")[:2] if isinstance(problem, Fit) else []
    ):
        action = {
            "do": "change",
            "model": {"leave_out": [*page.scene.model.leave_out, (code.column, code.value)]},
        }
        found = f"{code.column[:40]} is {number(code.value, 8)} in {count(code.count, 'row')}"
        text = f"{found}. Is that a code for “missing”?"
        flags.append(
            {"id": f"{stage.key} {text}", "text": text, "offers": [{"label": "Leave out", "action": action}]}
        )
    return flags
