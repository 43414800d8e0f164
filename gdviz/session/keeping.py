"""The visitor's work in a form that their browser keeps, and hands back after a reload or a restart.

The address already holds the scene. Besides it there are three slots: data, lesson and draft. Each has a
small entry of JSON, which names large items by key. The browser asks for the items that it lacks.
"""

import base64
import json
from collections.abc import Callable
from functools import partial
from typing import Any

from gdviz import limits, progress, storage
from gdviz.data.options import ReadOptions
from gdviz.data.table import Table
from gdviz.errors import InputError
from gdviz.lessons.lesson import Lesson, parse, to_file
from gdviz.session import address, files
from gdviz.session.draft import Draft, OwnLesson
from gdviz.session.editing import loading
from gdviz.session.history import Snapshot, Upload
from gdviz.session.state import OWN_TABLES, State
from gdviz.text import listing

Entry = dict[str, Any]
Items = dict[str, Callable[[], bytes]]  # each is made only when the browser asks for it
CELL_BYTES = 20  # of a number in a stored table
KEPT_BYTES = limits.FILE_BYTES * 5 // 4  # in base64, they must fit into one message of 200 MB


def kept(state: State) -> tuple[dict[str, Entry | None], Items]:
    """The entry of each slot, or None if it is empty, and the items that they name."""
    slots = {"data": _data(state), "lesson": _lesson(state.own_lesson), "draft": _draft(state.draft)}
    entries = {slot: entry | {"items": [*items]} if entry else None for slot, (entry, items) in slots.items()}
    return entries, {key: make for _, items in slots.values() for key, make in items.items()}


def _data(state: State) -> tuple[Entry, Items]:
    tables: list[Entry] = []
    items: Items = {}
    room = KEPT_BYTES
    for own in reversed(state.own.values()):
        file, table = own.upload, own.scene.data.load()
        is_edited = not file or table is not file.table
        size = (len(file.raw) if file else 0) + (CELL_BYTES * table.size if is_edited else 0)
        if size > room:
            continue
        room -= size
        entry: Entry = {
            "id": own.source,
            "scene": storage.to_link(own.scene.changed(data={"table": None}))[0],
        }
        if file:
            entry |= {"file": file.digest, "name": file.name, "options": file.chosen.model_dump()}
            items[file.digest] = partial(bytes, file.raw)
        if is_edited:
            entry["table"] = table.key
            items[table.key] = partial(_json, table.stored)
        tables.insert(0, entry)
    return {"tables": tables} if tables else {}, items


def _lesson(own: OwnLesson | None) -> tuple[Entry, Items]:
    return ({"key": own.key}, {own.key: partial(_json, own.lesson.model_dump)}) if own else ({}, {})


def _draft(draft: Draft) -> tuple[Entry, Items]:
    items: Items = {draft.version: lambda: to_file(draft.lesson())} if draft.steps else {}
    words = {"title": draft.title, "ask": draft.ask, "why": draft.why}
    editing = [id == draft.editing for id in draft.steps]
    entry = {"words": words, "editing": editing.index(True) if any(editing) else None}
    return entry if not draft.is_empty else {}, items


def _json(document: Callable[[], Any]) -> bytes:
    return json.dumps(document(), separators=(",", ":")).encode()


def restore(state: State, query: str, entries: dict[str, Entry | None], items: dict[str, str]) -> None:
    """Take back what the browser kept, and open the address again, now that its data is at hand."""

    def item(key: str) -> bytes:
        return base64.b64decode(items[key], validate=True)

    lost = []
    for slot, read in (("data", _restore_data), ("lesson", _restore_lesson), ("draft", _restore_draft)):
        try:
            if entry := entries.get(slot):
                read(state, entry, item)
        except (InputError, KeyError, TypeError, ValueError):  # anything may be in a browser's storage
            lost.append(slot)
    if not state.history:  # otherwise the visitor has moved on
        address.follow(state, query)
    if lost:
        state.tell(f"The {listing(lost)} that this browser kept could not be read again.", error=True)


def _restore_data(state: State, entry: Entry, item: Callable[[str], bytes]) -> None:
    tables, restored = entry["tables"][-OWN_TABLES:], {}
    for place, stored in enumerate(tables):
        file = table = None
        if "file" in stored:
            file = Upload(stored["name"], item(stored["file"]), ReadOptions.of(**stored["options"]))
            with progress.within(place / len(tables), (place + 1) / len(tables)):
                file = files.parsed(file)
            table = file.table
        if "table" in stored:
            table = Table.from_stored(json.loads(item(stored["table"])))
        scene = storage.from_link(stored["scene"]).changed(data={"table": table})
        restored[stored["id"]] = Snapshot(scene, upload=file, source=stored["id"])
    # What the address alone gave may be a few columns of one of these, so it is opened again.
    state.own = restored | (state.own if state.history else {})


def _restore_lesson(state: State, entry: Entry, item: Callable[[str], bytes]) -> None:
    if not state.own_lesson:
        state.own_lesson = OwnLesson(Lesson.of(**json.loads(item(entry["key"]))), entry["key"])


def _restore_draft(state: State, entry: Entry, item: Callable[[str], bytes]) -> None:
    if not state.draft.is_empty:
        return
    draft = Draft()
    for key in entry["items"]:
        draft.add_lesson(parse(item(key)))
        draft.version = key
    draft.title, draft.ask, draft.why = (str(entry["words"][name]) for name in ("title", "ask", "why"))
    draft.editing = dict(enumerate(draft.steps)).get(entry.get("editing", -1), "")
    state.draft = draft


def forget(state: State) -> None:
    """Drop all the visitor's own work, here and in their browser."""
    if state.scene.data.table or (state.now.lesson and not state.now.lesson_name):
        state.show(loading.with_preferences(loading.opening(), state.scene.view))
    state.own, state.own_lesson, state.draft, state.history = {}, None, Draft(), []
    state.refused_file, state.forgetting = None, True
    state.clear_notices()
    state.tell("This browser has forgotten your data and lessons.")
