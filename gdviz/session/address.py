"""The query of the page's address, which reproduces the screen."""

from urllib.parse import parse_qsl, urlencode

from gdviz import lessons, storage
from gdviz.lessons.lesson import Lesson
from gdviz.session.history import Snapshot
from gdviz.session.state import State


def query_of(now: Snapshot) -> tuple[str, bool]:
    """The query, and whether the data travels in it."""
    query, travels = {}, True
    if now.lesson_name:
        query = {"lesson": now.lesson_name, "beat": str(now.beat)}
    elif now.lesson and (own := storage.packed(now.lesson.model_dump(), storage.LINK_CHARACTERS // 2)):
        query = {"own": own, "beat": str(now.beat)}
    if not query or now.scene != now.scripted:
        room = storage.LINK_CHARACTERS - len(query.get("own", ""))
        query["scene"], travels = storage.to_link(now.scene, room)
    return urlencode(query), travels


def follow(state: State, query: str) -> None:
    """Open an address that the page did not write itself: a link, a reload or the back button."""
    state.query, parts = query, dict(parse_qsl(query))
    name, beat = parts.get("lesson", ""), parts.get("beat", "")
    in_lesson = bool(name) or "own" in parts
    if in_lesson:
        lesson = lessons.named(name) if name else Lesson.of(**storage.unpack(parts["own"]))
        state.open_lesson(lesson, name, min(int(beat[:4]), lesson.beats - 1) if beat.isdecimal() else 0)
    if "scene" in parts:
        try:
            scene = storage.from_link(parts["scene"], state.own.scene.data.table if state.own else None)
        except storage.MissingData as missing:
            state.awaited = missing
            raise
        if in_lesson:
            state.edit(lambda _: scene.resolve())
        else:
            state.show(scene)
    state.history = []
