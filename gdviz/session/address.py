"""The query of the page's address, which reproduces the screen."""

from urllib.parse import parse_qsl, urlencode

from gdviz import lessons, storage
from gdviz.errors import InputError
from gdviz.lessons.lesson import Lesson
from gdviz.scene import Scene, View
from gdviz.session.editing import loading
from gdviz.session.history import Snapshot
from gdviz.session.state import State


def query_of(state: State) -> tuple[str, str]:
    """The query, and what is too large to travel in it: "data", "lesson" or nothing."""
    now, own, query, too_large = state.now, state.own_lesson, {}, ""
    if now.lesson_name:
        query = {"lesson": now.lesson_name}
        if now.lesson and now.lesson.student:
            query["student"] = now.lesson.student
    elif now.lesson and own:
        query, too_large = ({"own": own.packed}, "") if own.packed else ({"kept": own.key}, "lesson")
    if query:
        query["beat"] = str(now.beat)
    if not query or too_large or now.scene != now.scripted:
        room = storage.LINK_CHARACTERS - len(query.get("own", ""))
        query["scene"], travels = storage.to_link(now.scene, room)
        too_large = too_large or ("" if travels else "data")
    elif view := now.scene.view.model_dump(include={*loading.PREFERENCES}, exclude_defaults=True):
        query["view"] = storage.pack(view)
    return urlencode(query, safe=","), too_large


def follow(state: State, query: str) -> None:
    """Open an address that the page did not write itself: a link or a reload."""
    state.query, parts = query, dict(parse_qsl(query))
    lesson = _lesson_in(state, parts)
    if lesson and "student" in parts:
        lesson = lesson.for_student(parts["student"])
    try:
        if lesson:
            view = View.of(**storage.unpack(parts["view"])) if "view" in parts else None
            beat = parts.get("beat", "")
            beat_number = min(int(beat[:4]), lesson.beats - 1) if beat.isdecimal() else 0
            state.open_lesson(lesson, parts.get("lesson", ""), beat_number, view)
        if "scene" in parts:
            scene, own = _with_own_table(state, parts["scene"])
            if lesson:
                state.edit(lambda _: scene.resolve())
            else:
                state.show(scene, own.upload if own else None, own.source if own else "")
    finally:
        state.history = []
    if "kept" in parts and not lesson:
        raise InputError(
            "This link is to a lesson that is too large to travel in it. Drop the lesson's file."
        )


def _lesson_in(state: State, parts: dict[str, str]) -> Lesson | None:
    if "lesson" in parts:
        return lessons.named(parts["lesson"])
    if "own" in parts:
        return Lesson.of(**storage.unpack(parts["own"]))
    return state.own_lesson.lesson if state.own_lesson and state.own_lesson.key == parts.get("kept") else None


def _with_own_table(state: State, link: str) -> tuple[Scene, Snapshot | None]:
    """A link holds a table's columns in use, or only its digest. The visitor may have the whole of it."""
    at_hand = [own for own in (*reversed(state.own.values()), state.now) if own.scene.data.table]
    try:
        scene = storage.from_link(link)
    except storage.MissingData as missing:
        for own in at_hand:
            if whole := missing.given(own.scene.data.load()):
                return whole, own
        state.awaited = missing
        raise
    linked = scene.data.table
    for own in at_hand:
        table = own.scene.data.load()
        if linked and linked.rows == table.rows and table.only(linked.columns).stored() == linked.stored():
            return scene.replace(data=own.scene.data), own
    return scene, None
