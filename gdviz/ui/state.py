"""All that the page remembers about one visitor, and the only code that changes it."""

import itertools
import logging
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gdviz import storage
from gdviz.data.reader import ReadOptions, read_bytes
from gdviz.data.table import Table
from gdviz.errors import InputError
from gdviz.lessons import lesson as lesson_files
from gdviz.lessons.lesson import Lesson, Step
from gdviz.scene import Scene
from gdviz.session import editing
from gdviz.ui import links
from gdviz.ui.memory import Moment, Watched, affordable
from gdviz.ui.uploads import Refusal, Upload, sheets_of

NUMBERS = itertools.count()
log = logging.getLogger(__name__)


class Page:
    def __init__(self) -> None:
        self.now = Moment(editing.opening())
        self.history: list[Moment] = []
        self.own: Scene | None = None  # the last scene on the visitor's own data, to come back to
        self.upload: Upload | None = None  # the file whose reading the sidebar offers
        self.readings: dict[str, Upload] = {}  # how each table came out of it, for undo
        self.doubted: Upload | None = None  # the file that the notice is about
        self.awaited: storage.MissingData | None = None
        self.draft: list[Step] = []  # the lesson that the visitor is writing
        self.notices: list[dict[str, Any]] = []
        self.refused: dict[str, Any] = {}  # typed text that was refused, kept for mending
        self.widgets: dict[str, Watched] = {}
        self.watched: set[str] = set()
        self.queue: list[Callable[[], None]] = []  # what buttons and the player have asked for
        self.shown = self.scene  # the last scene that was drawn
        self.fallback = self._snapshot()  # as it was then
        self.address: dict[str, str] = {}
        self.data_travels = True
        self.name = secrets.token_hex(8)  # after a restart, the browser still echoes the old page's actions
        self.done = 0  # the number of the player's last action
        self.held: set[str] = set()  # the parts that the player holds
        self.hurry = True

    @staticmethod
    def current() -> "Page":
        if "page" not in st.session_state:
            st.session_state["page"] = Page()
        return st.session_state["page"]

    @property
    def scene(self) -> Scene:
        return self.now.scene

    @property
    def lesson(self) -> Lesson | None:
        return self.now.lesson

    @property
    def beat(self) -> int:
        return self.now.beat

    @property
    def scripted(self) -> Scene:
        return self.now.scripted

    def attempt(self, act: Callable[[], None]) -> bool:
        """Do it, or say why not and leave everything as it was."""
        try:
            act()
            return True
        except Refusal as refusal:
            self.tell(str(refusal), refusal.offers, error=True)
        except InputError as error:
            self.tell(str(error), error=True)
        except Exception:  # nobody sees a traceback; whoever runs the server gets it
            log.exception("A change failed")
            fault = "gdviz could not make that change, so nothing has changed. This is a fault in gdviz."
            self.tell(fault, error=True)
        return False

    def tell(self, text: str, offers: Sequence[editing.Offer] = (), error: bool = False) -> None:
        buttons = [{"label": label, "action": action} for label, action in offers]
        self.notices = [{"id": next(NUMBERS), "text": text, "error": error, "offers": buttons}]

    def _hush(self) -> None:
        self.notices, self.refused, self.doubted = [], {}, None
        if self.awaited:  # the stage is blank until the data comes, so the reason has to stay
            self.tell(str(self.awaited), error=True)

    # Widgets

    def watch(
        self,
        name: str,
        value: Any,
        act: Callable[[Any], None],
        keep_refused: bool = False,
        options: Any = None,
    ) -> str:
        """The key for a widget that shows `value`. A value that the user did not enter gets a new widget.

        Setting the old one would race with the browser, which sends all its values back with every action.
        So do other `options`: the browser sends the title that it shows, which may no longer be among them.
        """
        old = self.widgets.get(name)
        key = old.key if old and (old.value, old.options) == (value, options) else f"{name} {next(NUMBERS)}"
        self.widgets[name] = Watched(key, value, act, keep_refused, options)
        self.watched.add(name)
        return key

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Forget the widgets that are not drawn in here, since their actions keep old data alive."""
        self.watched = set()
        yield
        self.widgets = {name: widget for name, widget in self.widgets.items() if name in self.watched}

    def take_in(self) -> bool:
        """Apply what the visitor has done since the last run, and say whether there was anything.

        A newer change can cut a run short. So this compares values in place of callbacks, and counts
        nothing as done until it is.
        """
        if self.scene is self.shown:
            self.fallback = self._snapshot()
        state, acted = st.session_state.to_dict(), False
        for name, widget in self.widgets.items():
            if (given := state.get(widget.key, widget.value)) != widget.value:
                if self.refused.pop(name, None) is not None:
                    self._hush()
                if not self.attempt(partial(widget.act, given)) and widget.keep_refused:
                    self.refused[name] = given
                widget.value, acted = given, True
        for action in (state.get("player") or {}).get("actions") or []:
            if action["page"] == self.name and action["number"] > self.done:
                self.done = action["number"]
                self.queue.append(partial(self.act, action))
        acted |= bool(self.queue)
        while self.queue:
            self.attempt(self.queue[0])
            del self.queue[0]
        return acted

    def act(self, action: dict[str, Any]) -> None:
        name = action["do"]
        arguments = {key: value for key, value in action.items() if key not in ("do", "number", "page")}
        if name == "resend":
            self.held, self.hurry = set(arguments["held"]), False
        elif name in ("undo", "turn_page", "answer", "offer_reading"):
            getattr(self, name)(**arguments)
        else:
            self.edit(editing.ACTIONS[name], **arguments)

    # Scenes

    def _go(self, new: Moment, merge: bool = False) -> None:
        old, self.now = self.now, new
        if new.scene.data.table:
            self.own = new.scene
        if replace(new, scene=new.scene.replace(view=old.scene.view)) != old:  # a look is nothing to undo
            self.history = affordable(self.history if merge else [*self.history, old], new)
            self._hush()
        elif new.scene.view.new_x != old.scene.view.new_x:
            self._hush()

    def edit(self, change: Callable[..., Scene], *arguments: Any, merge: bool = False, **named: Any) -> None:
        old, new = self.scene, change(self.scene, *arguments, **named)
        text, offers = editing.remark(change, old, new)
        self._go(replace(self.now, scene=new), merge)
        if text and not self.awaited:
            self.tell(text, offers)

    def _open(self, moment: Moment) -> None:
        self.awaited = None
        self._go(moment)
        self._hush()

    def open(self, change: Callable[..., Scene], *arguments: Any) -> None:
        """Go to other data, which ends a lesson and its settings."""
        scene = change(editing.without(self.scene, self.scripted), *arguments)
        self._open(Moment(scene, Scene(run=scene.run) if change is editing.open_landscape else Scene()))

    def show(self, scene: Scene) -> None:
        scene = editing.resolve_scene(scene)
        self._open(Moment(scene, Scene(run=scene.run) if editing.landscape_of(scene) else Scene()))

    def undo(self) -> None:
        if self.history:
            *self.history, back = self.history
            panels = ("panel", "enlarged") if back.scripted == self.scripted else ()
            self.now = replace(back, scene=editing.seen_as(back.scene, self.scene.view, *panels))
            self.own = self.scene if self.scene.data.table else self.own
            self.upload = self.readings.get(self.scene.data.key, self.upload)
            self._hush()

    def _snapshot(self) -> tuple[Moment, list[Moment], Scene | None, Upload | None]:
        return self.now, self.history, self.own, self.upload

    def take_back(self) -> None:
        """The new scene could not be drawn."""
        self.now, self.history, self.own, self.upload = self.fallback

    # Files

    def drop(self, name: str, raw: bytes) -> None:
        if storage.is_scene(raw):
            self.show(storage.from_file(raw))
        elif lesson_files.is_lesson(raw):
            self.open_lesson(lesson_files.from_file(raw))
        else:
            self._read(Upload(name, raw), {})

    def reread(self, options: dict[str, Any]) -> None:
        if self.upload:
            self._read(self.upload, options)

    def answer(self, options: dict[str, Any]) -> None:
        if self.doubted:
            self._read(self.doubted, options)

    def offer_reading(self) -> None:
        """Give the sidebar's reading options to a file that was refused."""
        if self.doubted:
            self.upload = replace(self.doubted, found=None)
            self.tell("Choose under “How the file is read”, in the sidebar.")

    def _read(self, file: Upload, options: dict[str, Any]) -> None:
        being_mended = file is self.upload and file.found is None
        file = replace(file, chosen=ReadOptions(**file.chosen.model_dump() | options))
        try:
            reading = read_bytes(file.raw, file.name, file.chosen)
            table, file = Table.of(file.name, reading), replace(file, sheets=reading.sheets)
            self._open_table(table, again=file.found is not None)
        except InputError as error:
            self.doubted = file = replace(file, sheets=file.sheets or sheets_of(file.raw))
            self.upload = file if being_mended else self.upload
            raise Refusal(error, file) from None
        self.upload = replace(file, found=reading.options)
        self.readings = {key: old for key, old in self.readings.items() if old.raw is file.raw}
        self.readings[self.scene.data.key] = self.upload
        if question := table.question():
            self.doubted, asked = self.upload, Refusal(question, self.upload)
            self.tell(str(asked), asked.offers)
        elif len(file.sheets) > 1 and not options and not self.notices:
            self.doubted = self.upload
            self.tell(f"This is the sheet {reading.options.sheet}.", self.upload.other_sheets())

    def _open_table(self, table: Table, again: bool) -> None:
        awaited = self.awaited
        if awaited and (linked := awaited.given(table)):
            return self.show(linked)
        self.open(editing.open_table, table, again)
        if awaited:
            self.tell(
                "This is not the table that the link was made with, so the link's settings do not apply."
            )
        return None

    # Lessons

    def open_lesson(self, lesson: Lesson, name: str = "", beat: int = 0) -> None:
        scene = lesson.scene_at(beat, **{part: getattr(self.scene.view, part) for part in editing.LOOK})
        self._open(Moment(scene, scene, lesson, name, beat))

    def leave_lesson(self) -> None:
        self._open(Moment(editing.unveiled(self.scene), self.scripted))

    def turn_page(self, by: int) -> None:
        if self.lesson and 0 <= self.beat + by < self.lesson.beats:
            self.open_lesson(self.lesson, self.now.lesson_name, self.beat + by)

    def add_to_draft(self, ask: str, why: str) -> None:
        step = lesson_files.step_from(storage.slimmed(self.scene), ask, why)
        if self.draft and (data := self.draft[-1].scene["data"]) == step.scene["data"]:
            step = step.replace(scene=step.scene | {"data": data})  # one copy of the table
        lesson_files.to_file(Lesson.of(title="", steps=[*self.draft, step]))  # refuses what cannot be saved
        self.draft.append(step)

    def remove_from_draft(self) -> None:
        self.draft = self.draft[:-1]

    # The address

    def follow(self, address: dict[str, str]) -> None:
        """Open an address that the page did not write itself: a link, a reload or the back button."""
        self.address = address
        if found := links.lesson_in(address):
            self.open_lesson(*found)
        if "scene" in address:
            try:
                scene = storage.from_link(address["scene"], self.own.data.table if self.own else None)
            except storage.MissingData as missing:
                self.awaited = missing
                raise
            if found:
                self.edit(lambda _: editing.resolve_scene(scene))
            else:
                self.show(scene)
        self.history = []

    def new_address(self) -> dict[str, str]:
        if self.awaited:  # keep the link, so that a reload still asks for its data
            return self.address
        address, self.data_travels = links.address_of(self.now)
        return address
