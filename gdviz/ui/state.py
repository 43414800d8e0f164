"""All that the page remembers about one visitor, and the only code that changes it."""

import itertools
import logging
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from gdviz import editing, lessons, storage
from gdviz.data.reader import Ambiguous, ReadOptions, read_bytes
from gdviz.errors import InputError
from gdviz.lessons import lesson as lesson_files
from gdviz.lessons.lesson import Lesson, Step
from gdviz.scene import Scene
from gdviz.table import Table
from gdviz.text import NOTATIONS, number

UNDO_STEPS = 40
UNDO_TABLE_CELLS = 2_000_000  # larger tables are let go when other data comes
NUMBERS = itertools.count()
log = logging.getLogger(__name__)


@dataclass
class Upload:
    """The last data file, kept so that its reading can be overruled."""

    name: str
    raw: bytes
    chosen: ReadOptions = field(default_factory=ReadOptions)
    found: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()


@dataclass
class Watched:
    key: str
    value: Any
    act: Callable[[Any], None]
    keep_refused: bool


class Page:
    def __init__(self) -> None:
        self.scene = self.shown = editing.opening()
        self.history: list[Scene] = []
        self.notices: list[dict[str, Any]] = []
        self.upload: Upload | None = None
        self.own: Scene | None = None  # the last scene on the visitor's own data, to come back to
        self.awaited: storage.MissingData | None = None
        self.lesson: Lesson | None = None
        self.lesson_name, self.beat, self.scripted = "", 0, self.scene
        self.draft: list[Step] = []  # the lesson that the visitor is writing
        self.refused: dict[str, Any] = {}  # typed text that was refused, kept for mending
        self.widgets: dict[str, Watched] = {}
        self.address: dict[str, str] = {}
        self.data_travels = True
        self.done = 0  # the number of the player's last action
        self.held: set[str] = set()  # the parts that the player holds
        self.hurry = True
        self.queue: list[Callable[[], None]] = []  # what buttons and the player have asked for
        self.name = secrets.token_hex(8)  # after a restart, the browser still echoes the old page's actions

    @staticmethod
    def current() -> "Page":
        if "page" not in st.session_state:
            st.session_state["page"] = Page()
        return st.session_state["page"]

    def attempt(self, act: Callable[[], None]) -> bool:
        """Do it, or say why not and leave everything as it was."""
        try:
            act()
            return True
        except Ambiguous as question:
            offers = (
                [(label, {"do": "reread", "options": options}) for label, options in question.choices]
                if self.upload
                else []
            )
            self.tell(str(question), offers, error=True)
        except InputError as error:
            self.tell(str(error), error=True)
        except Exception:  # nobody sees a traceback; whoever runs the server gets it
            log.exception("A change failed")
            self.tell(
                "gdviz could not make that change, so nothing has changed. This is a fault in gdviz.",
                error=True,
            )
        return False

    def tell(
        self, text: str, offers: list[tuple[str, dict[str, Any]]] | None = None, error: bool = False
    ) -> None:
        buttons = [{"label": label, "action": action} for label, action in offers or []]
        self.notices = [{"id": next(NUMBERS), "text": text, "error": error, "offers": buttons}]

    # Widgets

    def watch(self, name: str, value: Any, act: Callable[[Any], None], keep_refused: bool = False) -> str:
        """The key for a widget that shows `value`. A value that the user did not enter gets a new widget.

        Setting the old one would race with the browser, which sends all its values back with every action.
        """
        old = self.widgets.get(name)
        key = old.key if old and old.value == value else f"{name} {next(NUMBERS)}"
        self.widgets[name] = Watched(key, value, act, keep_refused)
        return key

    def take_in(self) -> bool:
        """Apply what the visitor has done since the last run, and say whether there was anything.

        This compares values and uses no callbacks, which a run that is cut short would lose.
        """
        state, acted = st.session_state.to_dict(), False
        for name, widget in self.widgets.items():
            if (given := state.get(widget.key, widget.value)) != widget.value:
                widget.value, acted = given, True
                self.refused.pop(name, None)
                if not self.attempt(partial(widget.act, given)) and widget.keep_refused:
                    self.refused[name] = given
        for action in (state.get("player") or {}).get("actions") or []:
            if action["page"] == self.name and action["number"] > self.done:
                self.done = action["number"]
                self.queue.append(partial(self.act, action))
        acted |= bool(self.queue)
        while self.queue:
            self.attempt(self.queue.pop(0))
        return acted

    # Scenes

    def edit(self, change: Callable[..., Scene], *arguments: Any, merge: bool = False, **named: Any) -> None:
        old, new = self.scene, change(self.scene, *arguments, **named)
        self.scene = new
        if new.but(view=old.view) == old:  # looking differently is nothing to undo
            return
        self.notices, self.refused = [], {}
        if not merge:
            kept = [
                scene
                for scene in (*self.history, old)
                if not scene.data.table
                or scene.data.table == new.data.table
                or scene.data.table.frame.size < UNDO_TABLE_CELLS
            ]
            self.history = kept[-UNDO_STEPS:]
        if new.data.table:
            self.own = new
        if change is editing.change:
            self._explain(old, new)

    def _explain(self, old: Scene, new: Scene) -> None:
        """Say what moved by itself, and offer what did not."""
        lr = NOTATIONS[new.view.notation].lr
        if new.model.loss != old.model.loss and (rate := editing.equivalent_rate(old, new)):
            offer = (f"Use {lr} = {number(rate, 6)}", {"do": "change", "run": {"lr": rate}})
            self.tell("The rate is as it was, but this loss scales every step.", [offer])
        elif new.run.lr and new.run.lr != old.run.lr and new.model.scaling != old.model.scaling:
            self.tell(
                f"The starting line is the same. The rate has moved to a safe {lr} = {number(new.run.lr)}."
            )
        elif (
            new.run.lr and new.run.lr != old.run.lr and new.run.solver != old.run.solver and old.run.rule.rate
        ):
            self.tell(
                f"A rate means something else to {new.run.rule.title}, so it has moved to {lr} = {number(new.run.lr)}."
            )

    def open(self, change: Callable[..., Scene], *arguments: Any) -> None:
        """Go to other data, which ends a lesson."""
        self.edit(change, *arguments)
        self.lesson, self.lesson_name, self.awaited = None, "", None

    def show(self, scene: Scene) -> None:
        self.open(lambda _: editing.settled(scene))

    def undo(self) -> None:
        if self.history:
            self.scene, self.notices, self.refused = self.history.pop(), [], {}

    def take_back(self) -> None:
        """The new scene could not be drawn."""
        self.scene = self.shown
        if self.history and self.history[-1] == self.shown:
            self.history.pop()

    # Files

    def drop(self, name: str, raw: bytes) -> None:
        if storage.is_scene(raw):
            self.show(storage.from_file(raw))
        elif lesson_files.is_lesson(raw):
            self.open_lesson(lesson_files.from_file(raw))
        else:
            self.upload = Upload(name, raw)
            self.reread({})

    def reread(self, options: dict[str, Any]) -> None:
        if not (upload := self.upload):
            return
        upload.chosen = ReadOptions(**upload.chosen.model_dump() | options)
        reading = read_bytes(upload.raw, upload.name, upload.chosen)
        upload.found, upload.sheets = reading.options, reading.sheets
        table = Table(upload.name, reading.frame, reading.notes, reading.lines)
        if linked := self.awaited and self.awaited.given(table):
            self.show(linked)
        else:
            self.open(editing.open_table, table, bool(options))

    # Lessons

    def open_lesson(self, lesson: Lesson, name: str = "", beat: int = 0) -> None:
        view = self.scene.view
        scene = lesson.scene_at(beat, theme=view.theme, notation=view.notation, camera=view.camera)
        self.edit(lambda _: scene)
        self.lesson, self.lesson_name, self.beat, self.scripted, self.notices = lesson, name, beat, scene, []

    def turn_page(self, by: int) -> None:
        if self.lesson and 0 <= self.beat + by < self.lesson.beats:
            self.open_lesson(self.lesson, self.lesson_name, self.beat + by)

    def add_to_draft(self, ask: str, why: str) -> None:
        self.draft = list(
            Lesson.of(
                title="", steps=[*self.draft, lesson_files.step_from(storage.slimmed(self.scene), ask, why)]
            ).steps
        )

    def remove_from_draft(self) -> None:
        self.draft = self.draft[:-1]

    # The player

    def act(self, action: dict[str, Any]) -> None:
        name = action["do"]
        arguments = {key: value for key, value in action.items() if key not in ("do", "number", "page")}
        if name == "resend":
            self.held, self.hurry = set(arguments["held"]), False
        elif name in ("undo", "turn_page", "reread"):
            getattr(self, name)(**arguments)
        else:
            self.edit(editing.ACTIONS[name], **arguments)

    # The address

    def follow(self, address: dict[str, str]) -> None:
        """Open an address that the page did not write itself: a link, a reload or the back button."""
        self.address = address
        if name := address.get("lesson"):
            lesson = lessons.named(name)
        else:
            lesson = Lesson.of(**storage.unpack(address["own"])) if "own" in address else None
        if lesson:
            beat = address.get("beat", "0")
            self.open_lesson(
                lesson, name or "", min(int(beat[:4]), lesson.beats - 1) if beat.isdecimal() else 0
            )
        if "scene" in address:
            try:
                scene = editing.settled(storage.from_link(address["scene"]))
            except storage.MissingData as missing:
                table = self.own and self.own.data.table
                if not (table and (known := missing.given(table))):
                    self.awaited = missing
                    raise
                scene = known
            self.edit(lambda _: scene) if lesson else self.show(scene)
        self.history.clear()

    def new_address(self) -> dict[str, str]:
        if self.awaited:  # keep the link, so that a reload still asks for its data
            return self.address
        address, self.data_travels = {}, True
        if self.lesson and self.lesson_name:
            address = {"lesson": self.lesson_name, "beat": str(self.beat)}
        elif self.lesson and len(own := storage.pack(self.lesson.model_dump())) < storage.LINK_CHARACTERS / 2:
            address = {"own": own, "beat": str(self.beat)}
        if not address or self.scene != self.scripted:
            address["scene"], self.data_travels = storage.to_link(
                self.scene, storage.LINK_CHARACTERS - len(address.get("own", ""))
            )
        return address
