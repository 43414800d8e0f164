"""Links and files to hand out."""

import secrets
from collections.abc import Callable, Iterator
from functools import partial

import segno

from gdviz import storage
from gdviz.exports import standalone
from gdviz.exports.script import script, why_not
from gdviz.exports.steps import step_table
from gdviz.session.address import query_of
from gdviz.session.controls.control import Control, button, note, on_demand
from gdviz.session.editing.notices import differences
from gdviz.session.state import State
from gdviz.views.stage import Stage

QR_CHARACTERS = 2000


def share(state: State) -> Iterator[Control]:
    query, too_large = query_of(state)
    link = f"{state.url}?{query}"
    yield Control("link", value=link)
    if too_large:
        other = "its own file" if too_large == "lesson" else "the scene file"
        yield note(f"This {too_large} is too large for a link. Hand out {other} or the HTML page instead.")
    elif not state.shared:
        yield note("This link works on this computer only. For a class, hand out the HTML page.")
    elif len(link) < QR_CHARACTERS:
        yield on_demand(state, "dialog", "QR code for the room", _qr_code(link), style="wide")
    else:
        yield note("This link holds too much data for a QR code. Send it, or hand out the HTML page.")

    scene, lesson, stage = state.scene, state.now.lesson, Stage.of(state.scene)
    trace, file = stage.live.trace, partial(download, state)
    is_secret = lesson and lesson.keeps_secret(state.now.beat)
    secret = "It would show the answer, so it waits for the reveal." if is_secret else None
    picture = partial(standalone.of_stage, stage, differences(scene))
    yield file("This picture as HTML", "gdviz.html", picture, secret)
    yield on_demand(state, "dialog", "Embed in slides", _embed(scene.view.enlarged), style="wide")
    if lesson:
        whole = partial(standalone.of_lesson, lesson, notation=scene.view.notation)
        yield file("The whole lesson as HTML", "gdviz-lesson.html", whole, secret)
    yield file("Scene file", "scene.gdviz.json", lambda: storage.to_file(scene), storage.why_no_file(scene))
    yield file("Steps as CSV", "steps.csv", lambda: step_table(trace, stage.notation).encode("utf-8-sig"))
    yield file("NumPy script", "descent.py", lambda: script(trace), why_not(trace))
    yield note("For a PNG, use ↓ in a view's corner. For a video, use ⋯ above the views.")


def _embed(enlarged: str | None) -> Iterator[Control]:
    yield note(
        "Save “This picture as HTML” beside your Quarto or reveal.js slides, and paste this into a slide."
    )
    yield Control("link", value=standalone.embed_snippet(enlarged or "surface"))
    yield note("It shows the view that is enlarged, or else the surface, with its sliders.")


def _qr_code(link: str) -> Iterator[Control]:
    yield Control("image", value=segno.make(link, error="l", micro=False).png_data_uri(scale=12))
    yield note(f"Phones must be on a network that reaches {link.partition('?')[0]}")


def download(
    state: State, label: str, name: str, make: Callable[[], str | bytes], refusal: str | None = None
) -> Control:
    """The file is made in its turn among the actions, so it holds what was typed just before the click."""

    def save() -> None:
        content = make()
        raw = content.encode() if isinstance(content, str) else content
        state.downloads[secrets.token_hex(4)] = name, raw

    return button(label, name, save, style="wide", disabled=bool(refusal), help=refusal)
