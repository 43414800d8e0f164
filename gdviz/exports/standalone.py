"""One HTML file that holds the player and all that it shows, and needs no server and no network."""

import base64
import gzip
import html
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

from gdviz.lessons.lesson import Lesson
from gdviz.views import PLOTLY, STYLES, WEB, payload
from gdviz.views.stage import Stage

FONT = "fonts/noto-sans-math.woff2"
GRID_SHARES = (0.3, 0.15, 0.07)  # of the dashboard's rates for the slider; the first that fits is taken
PICTURE_CHARACTERS = 2_950_000  # under 3 MB, also in a notebook's frame


def of_stage(stage: Stage, changed: Sequence[str] = ()) -> str:
    """One picture as a page. `changed` names the settings that differ from their defaults."""
    title = "Gradient descent"
    if fit := stage.problem.fit:
        title += f": {fit.sample.y_name} against {', '.join(fit.sample.x_names)}"
    for share in GRID_SHARES:
        page = _page(title[:200], [(stage, {"lesson": None, "changed": list(changed)})], share)
        if len(page) < PICTURE_CHARACTERS:
            break
    return page


def of_lesson(lesson: Lesson, **look: Any) -> str:
    """Every beat of a lesson as one page. `look` is as for `Lesson.scene_at`."""
    scenes = [lesson.scene_at(beat, **look) for beat in range(lesson.beats)]
    beats = [
        (Stage.of(scene), {"lesson": lesson.caption(beat, scene, scene)}) for beat, scene in enumerate(scenes)
    ]
    return _page(lesson.title, beats, GRID_SHARES[0])


def in_a_frame(page: str) -> str:
    """For a notebook, whose own styles and keys the frame keeps apart."""
    style = "width:100%;height:680px;border:0"
    return f'<iframe srcdoc="{html.escape(page)}" allow="fullscreen" style="{style}"></iframe>'


def embed_snippet(view: str = "surface", file: str = "gdviz.html") -> str:
    """A line for a Quarto or reveal.js slide, which shows one view of an exported picture with its slider.

    Args:
        view: surface, contour, data or loss.
        file: Where the export is, as seen from the slides.

    Example:
        >>> embed_snippet("contour")
        '<iframe src="gdviz.html#contour" title="Gradient descent" width="100%" height="520"></iframe>'
    """
    address = html.escape(f"{quote(file)}#{view}")
    return f'<iframe src="{address}" title="Gradient descent" width="100%" height="520"></iframe>'


def _page(title: str, beats: list[tuple[Stage, dict[str, Any]]], grid_share: float) -> str:
    heads = []
    needed: dict[str, payload.Part] = {}
    for stage, texts in beats:
        parts = payload.parts(stage, grid_share)
        del parts["cures"]  # applying one needs Python
        parts.pop("futureGrid", None)  # so does changing the rate in mid-run
        if texts["lesson"] and "rate" not in texts["lesson"]["controls"]:
            parts.pop("rateGrid", None)
        heads.append(payload.head(stage, parts) | texts)
        needed |= {part.key: part for part in parts.values()}
    heads_json = payload.strict_json(heads).decode().replace("<", "\\u003c")  # so no text closes the script
    return Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(title),
        style=_styles(),
        modules=json.dumps({"imports": {f"gdviz/{path.name}": _address(path) for path in WEB.glob("*.js")}}),
        plotly=_plotly(),
        heads=heads_json,
        bodies=_compressed(payload.joined(payload.bodies(needed.values()))),
    )


def _compressed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, mtime=0)).decode()


@cache
def _plotly() -> str:
    return _compressed(PLOTLY.read_bytes())


def _styles() -> str:
    """The style sheets, with the font for formulas inside them."""
    sheets = "".join((WEB / name).read_text(encoding="utf-8") for name in STYLES)
    font = base64.b64encode((WEB / FONT).read_bytes()).decode()
    return sheets.replace(f"../{FONT}", f"data:font/woff2;base64,{font}")


def _address(module: Path) -> str:
    """A module as a data: address. There, imports go by name, not by path."""
    source = module.read_bytes().replace(b'from "./', b'from "gdviz/')
    return "data:text/javascript;base64," + base64.b64encode(source).decode()
