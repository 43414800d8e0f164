"""Links, files and lessons to hand out."""

from collections.abc import Callable
from urllib.parse import urlencode

import segno
import streamlit as st

from gdviz import storage
from gdviz.exports import standalone
from gdviz.exports.script import script, why_not
from gdviz.exports.steps import step_table
from gdviz.lessons import lesson as lesson_files
from gdviz.lessons.lesson import Lesson
from gdviz.text import count
from gdviz.ui.links import room_address
from gdviz.ui.widgets import Widgets
from gdviz.views.stage import Stage

QR_CHARACTERS = 2000


def share(ui: Widgets) -> None:
    with (folder := st.expander("Share and export", key="sharing", on_change="rerun")):
        if folder.open:
            _link(ui)
            _files(ui)
    with (folder := st.expander("Write a lesson", key="writing", on_change="rerun")):
        if folder.open:
            _write(ui)


def _link(ui: Widgets) -> None:
    page, url = ui.page, st.context.url or ""
    room = room_address(url, st.get_option("server.address") or "")
    link = f"{room or url}?{urlencode(page.address)}"
    st.code(link, language=None)
    if not page.data_travels:
        st.caption("This data is too large for a link. Hand out the scene file or the HTML page instead.")
    elif not room:
        st.caption("This link works on this computer only. For a class, hand out the HTML page.")
    elif len(link) < QR_CHARACTERS and st.button("QR code for the room", width="stretch"):
        _qr_code(link)


@st.dialog("Scan to open this picture")
def _qr_code(link: str) -> None:
    st.image(segno.make(link, error="l", micro=False).png_data_uri(scale=12), width="stretch")


def _download(label: str, name: str, make: Callable[[], str | bytes], refusal: str | None = None) -> None:
    st.download_button(
        label, make, name, on_click="ignore", width="stretch", disabled=bool(refusal), help=refusal
    )


def _files(ui: Widgets) -> None:
    scene, lesson, stage = ui.scene, ui.page.lesson, Stage.of(ui.scene)
    _download("This picture as HTML", "gdviz.html", lambda: standalone.of_stage(stage))
    if lesson:
        _download(
            "The whole lesson as HTML",
            "gdviz-lesson.html",
            lambda: standalone.of_lesson(lesson, notation=scene.view.notation),
        )
    _download("Scene file", "scene.gdviz.json", lambda: storage.to_file(scene), storage.why_no_file(scene))
    _download(
        "Steps as CSV", "steps.csv", lambda: step_table(stage.live.trace, stage.notation).encode("utf-8-sig")
    )
    _download("NumPy script", "descent.py", lambda: script(stage.live.trace), why_not(stage.live.trace))
    st.caption("For a PNG, use ↓ in a view's corner. For a video, use ⋯ above the views.")


def _write(ui: Widgets) -> None:
    page = ui.page
    title = st.text_input("Title", "My lesson", key="draft.title", max_chars=200)
    st.text_input("Question for the room", key="draft.ask", max_chars=300)
    st.text_area("Notes, shown at the reveal", key="draft.why", max_chars=1000, height=80)

    def add() -> None:
        ask, why = st.session_state["draft.ask"], st.session_state["draft.why"]
        st.session_state["draft.ask"] = st.session_state["draft.why"] = ""
        page.queue.append(lambda: page.add_to_draft(ask, why))

    st.button("Add this scene as a step", on_click=add, width="stretch")
    if page.draft:
        lesson = Lesson.of(title=title, steps=page.draft)
        _download(
            f"Save the lesson ({count(len(page.draft), 'step')})",
            "lesson.toml",
            lambda: lesson_files.to_file(lesson),
        )
        ui.button("Remove the last step", page.remove_from_draft, width="stretch")
