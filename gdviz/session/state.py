"""All that is remembered about one visitor: the scene, its history, the lesson and the notices."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from gdviz import storage
from gdviz.errors import InputError
from gdviz.lessons.lesson import Lesson, Step
from gdviz.scene import Scene, View
from gdviz.scene.replayed import keeping_log
from gdviz.session.draft import Draft, OwnLesson
from gdviz.session.editing import changes, comparing, loading, notices
from gdviz.session.history import Snapshot, Upload, trimmed

OWN_TABLES = 5  # so many of the visitor's own tables stay in the list of data


class Question(InputError):
    """A refusal with a button for each answer."""

    def __init__(self, text: str, offers: Sequence[notices.Offer]) -> None:
        super().__init__(text)
        self.offers = offers


class State:
    """Its methods raise an InputError before they change anything, so a refusal loses nothing."""

    def __init__(self, url: str, shared: bool) -> None:
        self.url, self.shared, self.query = url, shared, ""
        self.about: list[str] = []  # what the host has to say of its privacy and limits
        self.now = Snapshot(loading.opening())
        self.history: list[Snapshot] = []
        self.own: dict[str, Snapshot] = {}  # the latest on each of the visitor's tables, the newest last
        self.own_lesson: OwnLesson | None = None
        self.file_in_question: Upload | None = None  # the file that the notice is about
        self.refused_file: Upload | None = None  # the sidebar offers its reading options
        self.interrupted: tuple[str, bytes] | None = None  # a file whose reading gave way to a newer change
        self.awaited: storage.MissingData | None = None
        self.draft = Draft()
        self.removed: tuple[str, int, Step] | None = None  # the draft's last removed step: id, place and step
        self.forgetting = False  # until the browser has forgotten the visitor's work
        self.notices: list[dict[str, Any]] = []
        self.refused: dict[str, str] = {}  # typed text, by control, which stays in its field to be mended
        self.ticked: set[str] = set()  # the lessons for a deck
        self.opened: dict[str, bool] = {}  # by label, the sections and dialogs that were opened or closed
        self.downloads: dict[str, tuple[str, bytes]] = {}  # names and contents, until the browser has them

    @property
    def scene(self) -> Scene:
        return self.now.scene

    def set_open(self, label: str, is_open: bool) -> None:
        self.opened[label] = bool(is_open)

    def tell(
        self, text: str, offers: Sequence[notices.Offer] = (), error: bool = False, add: bool = False
    ) -> None:
        """Show a notice in place of the others, or with `add` beside them."""
        buttons = [{"label": label, "action": action} for label, action in offers]
        self.notices = self.notices if add else []
        self.notices += [{"id": secrets.token_hex(4), "text": text, "error": error, "offers": buttons}]

    def clear_notices(self) -> None:
        self.notices, self.refused, self.file_in_question = [], {}, None
        if self.awaited:  # the stage is blank until the data comes, so the reason has to stay
            self.tell(str(self.awaited), error=True)

    def _arrive(self, new: Snapshot) -> Snapshot:
        """Make a snapshot the present one, and note its table and lesson as the visitor's own."""
        table = new.scene.data.table
        if table and not (new.lesson and table == new.scripted.data.table):
            same = (id for id, own in self.own.items() if own.scene.data.table == table)
            new = replace(new, source=new.source or next(same, secrets.token_hex(4)))
            others = [own for own in self.own.values() if own.source != new.source]
            self.own = {own.source: own for own in (*trimmed(others, new, OWN_TABLES - 1), new)}
        is_known = self.own_lesson and self.own_lesson.lesson is new.lesson
        if new.lesson and not new.lesson_name and not is_known:
            self.own_lesson = OwnLesson.of(new.lesson)
        self.now = new
        return new

    def _go(self, new: Snapshot, merge: bool = False) -> None:
        old, new = self.now, self._arrive(new)
        # A change of the view alone is nothing to undo.
        with_old_view = replace(new, scene=new.scene.replace(view=old.scene.view))
        if with_old_view != old:
            self.history = trimmed(self.history if merge else [*self.history, old], new)
            self.clear_notices()
        elif new.scene.view.new_x != old.scene.view.new_x:
            self.clear_notices()

    def edit(self, change: Callable[..., Scene], *arguments: Any, merge: bool = False, **named: Any) -> None:
        """Apply one of the functions in `editing`. With `merge`, it shares the last edit's step of undo."""
        changed = change(self.scene, *arguments, **named)
        self._go(replace(self.now, scene=keeping_log(self.scene, changed)), merge)

    def change(self, **sections: dict[str, Any]) -> None:
        """Change settings, such as run={"steps": 50}, and say what else has moved."""
        old, new = self.scene, changes.change(self.scene, **sections)
        asked = {name for section in sections.values() for name in section}
        if "recipe" in sections:  # other rows bring another rate and start, as any other data does
            asked |= {"lr", "start"}
        text, offers = notices.after_change(old, new, asked) if {*sections} != {"view"} else ("", [])
        self.edit(lambda _: new)
        self.tell_if_any(text, offers)

    def race(self, compare: Callable[[Scene], Scene]) -> None:
        """Set up a whole race, and say what it has replaced."""
        old = self.scene
        self.edit(compare)
        self.tell_if_any(*notices.also_changed(notices.dropped(old, self.scene)))

    def try_range(self) -> None:
        self.edit(comparing.try_range)
        self.tell_if_any(
            "This is the range test: the rate keeps growing until the run diverges.", [notices.UNDO]
        )

    def tell_if_any(self, text: str, offers: Sequence[notices.Offer]) -> None:
        """Show a notice if there is any text, unless a request for a link's data has to stay in sight."""
        if text and not self.awaited:
            self.tell(text, offers)

    def _open(self, snapshot: Snapshot) -> None:
        self.awaited = self.refused_file = self.interrupted = None
        self._go(snapshot)
        self.clear_notices()

    def show(self, scene: Scene, upload: Upload | None = None, source: str = "") -> None:
        """Open a whole scene, which ends a lesson."""
        self._open(Snapshot(scene.resolve(), loading.preset_of(scene), upload=upload, source=source))

    def open(
        self, change: Callable[..., Scene], *arguments: Any, upload: Upload | None = None, source: str = ""
    ) -> None:
        """Go to other data, and say which of the visitor's settings stay behind."""
        old, preset = self.scene, self.now.scripted
        new = change(loading.without_preset(old, preset), *arguments)
        # The positive class goes with its column, which needs no notice.
        moves = notices.dropped(old, new, asked=["positive"], preset=preset)
        self.show(new, upload, source)
        self.tell_if_any(*notices.also_changed(moves))

    def undo(self) -> None:
        if self.history:
            *self.history, back = self.history
            panels = ("panel", "enlarged") if back.scripted == self.now.scripted else ()
            self._arrive(replace(back, scene=loading.with_preferences(back.scene, self.scene.view, *panels)))
            self.clear_notices()

    def open_lesson(self, lesson: Lesson, name: str = "", beat: int = 0, view: View | None = None) -> None:
        preferences = {part: getattr(view or self.scene.view, part) for part in loading.PREFERENCES}
        scene = lesson.scene_at(beat, **preferences)
        self._open(Snapshot(scene, scene, lesson, name, beat))

    def set_student(self, id: str) -> None:
        """Show the same page of a seeded lesson with this student's data."""
        if self.now.lesson:
            self.open_lesson(self.now.lesson.for_student(id), self.now.lesson_name, self.now.beat)

    def leave_lesson(self) -> None:
        self._open(Snapshot(loading.after_lesson(self.scene), self.now.scripted, source=self.now.source))

    def turn_page(self, by: int) -> None:
        lesson, beat = self.now.lesson, self.now.beat + by
        if lesson and 0 <= beat < lesson.beats:
            self.open_lesson(lesson, self.now.lesson_name, beat)
