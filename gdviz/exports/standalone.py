"""One HTML file that holds the player and all that it shows, and needs no server and no network."""

import base64
import html
import json
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any

from gdviz.lessons.lesson import Lesson
from gdviz.views import PLOTLY, STYLES, WEB, payload
from gdviz.views.stage import Stage

FONT = "fonts/noto-sans-math.woff2"


def of_stage(stage: Stage, changed: Sequence[str] = ()) -> str:
    """One picture as a page. `changed` names the settings that differ from their defaults."""
    return _page("Gradient descent", [(stage, {"lesson": None, "changed": list(changed)})])


def of_lesson(lesson: Lesson, **look: Any) -> str:
    """Every beat of a lesson as one page. `look` is as for `Lesson.scene_at`."""
    scenes = [lesson.scene_at(beat, **look) for beat in range(lesson.beats)]
    beats = [
        (Stage.of(scene), {"lesson": lesson.caption(beat, scene, scene)}) for beat, scene in enumerate(scenes)
    ]
    return _page(lesson.title, beats)


def in_a_frame(page: str) -> str:
    """For a notebook, whose own styles and keys the frame keeps apart."""
    style = "width:100%;height:680px;border:0"
    return f'<iframe srcdoc="{html.escape(page)}" allow="fullscreen" style="{style}"></iframe>'


def _page(title: str, beats: list[tuple[Stage, dict[str, Any]]]) -> str:
    heads = []
    needed: dict[str, payload.Part] = {}
    for stage, texts in beats:
        parts = payload.parts(stage)
        del parts["cures"]  # applying one needs Python
        heads.append(payload.head(stage, parts) | texts)
        needed |= {part.key: part for part in parts.values()}
    pages = b'{"heads":%b,"bodies":%b}' % (payload.strict_json(heads), payload.bodies(needed.values()))
    return Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(title),
        style=_styles(),
        modules=json.dumps({"imports": {f"gdviz/{path.name}": _address(path) for path in WEB.glob("*.js")}}),
        plotly=PLOTLY.read_text(encoding="utf-8"),
        pages=pages.decode().replace("<", "\\u003c"),  # so that no text can close the script
    )


def _styles() -> str:
    """The style sheets, with the font for formulas inside them."""
    sheets = "".join((WEB / name).read_text(encoding="utf-8") for name in STYLES)
    font = base64.b64encode((WEB / FONT).read_bytes()).decode()
    return sheets.replace(f"../{FONT}", f"data:font/woff2;base64,{font}")


def _address(module: Path) -> str:
    """A module as a data: address. There, imports go by name, not by path."""
    source = module.read_bytes().replace(b'from "./', b'from "gdviz/')
    return "data:text/javascript;base64," + base64.b64encode(source).decode()
