"""All that is remembered about one visitor: the scene, its history, the lesson and the notices."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from gdviz import storage
from gdviz.lessons.lesson import Lesson
from gdviz.scene import Scene
from gdviz.session.draft import Draft
from gdviz.session.editing import changes, loading, notices
from gdviz.session.history import Snapshot, Upload, trimmed


class State:
    """Its methods raise an InputError before they change anything, so a refusal loses nothing."""

    def __init__(self, url: str, shared: bool) -> None:
        self.url, self.shared, self.query = url, shared, ""
        self.now = Snapshot(loading.opening())
        self.history: list[Snapshot] = []
        self.own: Snapshot | None = None  # the last one on the visitor's own data, to come back to
        self.doubted: Upload | None = None  # the file that the notice is about
        self.unread: Upload | None = None  # a refused file, whose reading options the sidebar offers
        self.awaited: storage.MissingData | None = None
        self.draft = Draft()
        self.notices: list[dict[str, Any]] = []
        self.refused: dict[str, str] = {}  # typed text, by control, which stays in its field to be mended
        self.opened: set[str] = set()  # the sections and dialogs that are open
        self.download: tuple[str, bytes] | None = None  # until the browser has saved it

    @property
    def scene(self) -> Scene:
        return self.now.scene

    def tell(self, text: str, offers: Sequence[notices.Offer] = (), error: bool = False) -> None:
        buttons = [{"label": label, "action": action} for label, action in offers]
        self.notices = [{"id": secrets.token_hex(4), "text": text, "error": error, "offers": buttons}]

    def clear_notices(self) -> None:
        self.notices, self.refused, self.doubted = [], {}, None
        if self.awaited:  # the stage is blank until the data comes, so the reason has to stay
            self.tell(str(self.awaited), error=True)

    def _go(self, new: Snapshot, merge: bool = False) -> None:
        old, self.now = self.now, new
        if new.scene.data.table:
            self.own = new
        # A change of the view alone is nothing to undo.
        if replace(new, scene=new.scene.replace(view=old.scene.view)) != old:
            self.history = trimmed(self.history if merge else [*self.history, old], new)
            self.clear_notices()
        elif new.scene.view.new_x != old.scene.view.new_x:
            self.clear_notices()

    def edit(self, change: Callable[..., Scene], *arguments: Any, merge: bool = False, **named: Any) -> None:
        """Apply one of the functions in `editing`. With `merge`, it shares the last edit's step of undo."""
        old, new = self.scene, change(self.scene, *arguments, **named)
        text, offers = notices.notice(change, old, new)
        self._go(replace(self.now, scene=new), merge)
        if text and not self.awaited:
            self.tell(text, offers)

    def change(self, **sections: dict[str, Any]) -> None:
        self.edit(changes.change, merge=False, **sections)

    def _open(self, snapshot: Snapshot) -> None:
        self.awaited = self.unread = None
        self._go(snapshot)
        self.clear_notices()

    def show(self, scene: Scene, upload: Upload | None = None) -> None:
        """Open a whole scene, which ends a lesson."""
        scene = scene.resolve()
        scripted = Scene(run=scene.run) if loading.landscape_of(scene) else Scene()
        self._open(Snapshot(scene, scripted, upload=upload))

    def open(self, change: Callable[..., Scene], *arguments: Any, upload: Upload | None = None) -> None:
        """Go to other data, without the settings that a lesson or a landscape had made."""
        self.show(change(loading.without_preset(self.scene, self.now.scripted), *arguments), upload)

    def undo(self) -> None:
        if self.history:
            *self.history, back = self.history
            panels = ("panel", "enlarged") if back.scripted == self.now.scripted else ()
            self.now = replace(back, scene=loading.with_preferences(back.scene, self.scene.view, *panels))
            self.own = self.now if self.scene.data.table else self.own
            self.clear_notices()

    def open_lesson(self, lesson: Lesson, name: str = "", beat: int = 0) -> None:
        scene = lesson.scene_at(
            beat, **{part: getattr(self.scene.view, part) for part in loading.PREFERENCES}
        )
        self._open(Snapshot(scene, scene, lesson, name, beat))

    def leave_lesson(self) -> None:
        self._open(Snapshot(loading.after_lesson(self.scene), self.now.scripted))

    def turn_page(self, by: int) -> None:
        lesson, beat = self.now.lesson, self.now.beat + by
        if lesson and 0 <= beat < lesson.beats:
            self.open_lesson(lesson, self.now.lesson_name, beat)
