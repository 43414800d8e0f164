"""Links, files and lessons to hand out."""

from collections.abc import Callable, Iterator
from functools import partial

import segno

from gdviz import storage
from gdviz.exports import standalone
from gdviz.exports.script import script, why_not
from gdviz.exports.steps import step_table
from gdviz.session.address import query_of
from gdviz.session.controls.control import Control, button, note, on_demand
from gdviz.session.state import State
from gdviz.text import count
from gdviz.views.stage import Stage

QR_CHARACTERS = 2000


def share(state: State) -> Iterator[Control]:
    query, data_travels = query_of(state.now)
    link = f"{state.url}?{query}"
    yield Control("link", value=link)
    if not data_travels:
        yield note("This data is too large for a link. Hand out the scene file or the HTML page instead.")
    elif not state.shared:
        yield note("This link works on this computer only. For a class, hand out the HTML page.")
    elif len(link) < QR_CHARACTERS:
        yield on_demand(state, "dialog", "QR code for the room", _qr_code(link), style="wide")

    scene, lesson, stage = state.scene, state.now.lesson, Stage.of(state.scene)
    trace, download = stage.live.trace, partial(_download, state)
    yield download("This picture as HTML", "gdviz.html", lambda: standalone.of_stage(stage))
    if lesson:
        whole = partial(standalone.of_lesson, lesson, notation=scene.view.notation)
        yield download("The whole lesson as HTML", "gdviz-lesson.html", whole)
    yield download(
        "Scene file", "scene.gdviz.json", lambda: storage.to_file(scene), storage.why_no_file(scene)
    )
    yield download("Steps as CSV", "steps.csv", lambda: step_table(trace, stage.notation).encode("utf-8-sig"))
    yield download("NumPy script", "descent.py", lambda: script(trace), why_not(trace))
    yield note("For a PNG, use ↓ in a view's corner. For a video, use ⋯ above the views.")


def _qr_code(link: str) -> Iterator[Control]:
    yield Control("image", value=segno.make(link, error="l", micro=False).png_data_uri(scale=12))


def _download(
    state: State, label: str, name: str, make: Callable[[], str | bytes], refusal: str | None = None
) -> Control:
    """The file is made in its turn among the actions, so it holds what was typed just before the click."""

    def save() -> None:
        content = make()
        state.download = name, content.encode() if isinstance(content, str) else content

    return button(label, name, save, style="wide", disabled=bool(refusal), help=refusal)


def write(state: State) -> Iterator[Control]:
    draft = state.draft
    yield Control("text", "Title", "draft.title", draft.title, partial(setattr, draft, "title"))
    yield Control("area", "Question for the room", "draft.ask", draft.ask, partial(setattr, draft, "ask"))
    yield Control(
        "area", "Notes, shown at the reveal", "draft.why", draft.why, partial(setattr, draft, "why")
    )
    yield button("Add this scene as a step", "draft.add", lambda: draft.add(state.scene), style="wide")
    if draft.steps:
        label = f"Save the lesson ({count(len(draft.steps), 'step')})"
        yield _download(state, label, "lesson.toml", draft.to_file)
        yield button("Remove the last step", "draft.remove", draft.steps.pop, style="wide")
