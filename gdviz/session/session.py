"""The session: actions in, and the player's message and the controls out."""

import base64
import logging
import secrets
from collections.abc import Callable
from functools import partial
from typing import Any

from gdviz.errors import InputError
from gdviz.scene import Scene
from gdviz.session import address, controls, files, keeping
from gdviz.session.controls import writing
from gdviz.session.controls.control import note
from gdviz.session.editing import changes, comparing, notices, penalties, pointer
from gdviz.session.state import Question, State
from gdviz.views import payload
from gdviz.views.stage import Stage

Action = dict[str, Any]
Draw = Callable[[Scene, set[str]], payload.Picture | None]  # from a scene and the keys that the player holds
log = logging.getLogger(__name__)


class Session(State):
    """One visitor's dashboard, without the drawing. A host passes actions in and shows what comes out.

    Parameters:
        query: the query of the address that the visitor opened, without the question mark.
        url: the page's address without a query, from which links are made.
        shared: whether other computers can open that address.

    Example:
        >>> session = Session("lesson=edge")
        >>> session.act({"do": "change", "run": {"lr": "0,49"}})
        >>> session.scene.run.lr
        0.49
        >>> session.controls()[1]["label"]
        'Lesson'
    """

    def __init__(self, query: str = "", url: str = "", shared: bool = False) -> None:
        super().__init__(url, shared)
        self.name = secrets.token_hex(16)  # after a restart, the browser still repeats older actions
        self.done = 0  # the number of the player's last action
        self.held: set[str] = set()  # the parts of the picture that the player holds
        self.hurry = True
        self.crowded = False  # the host has many visitors, and shares their work with other processes
        self.lacking: tuple[Scene, set[str]] = self.scene, set()  # the parts that the last message left out
        self.wanted: list[str] = []  # the items of the visitor's work that the browser has asked for
        self.drawn = self.now, self.history, self.own
        self.sidebar: list[dict[str, Any]] = []
        self.act({"do": "open_address", "query": query})

    def act(self, action: Action) -> None:
        """Do what `action["do"]` names, with the other keys as its arguments. A refusal becomes a notice."""
        name = action["do"]
        arguments = {key: value for key, value in action.items() if key not in ("do", "number", "page")}
        if name in ACTIONS:
            self._attempt(lambda: ACTIONS[name](self, **arguments))
        else:
            self._attempt(lambda: self.edit(EDITS[name], **arguments))

    def receive(self, actions: list[Action]) -> None:
        """Do the player's numbered actions, each once. It repeats them until a message confirms them."""
        for action in actions:
            if action["page"] == self.name and action["number"] > self.done:
                self.act(action)
                self.done = action["number"]

    def message(self, elsewhere: Draw | None = None) -> bytes:
        """JSON for the player. If the scene cannot be drawn, the last one that could comes back.

        `elsewhere` is offered the work first, and may decline it by returning None.
        """
        if file := self.interrupted:
            self._attempt(lambda: files.drop(self, *file))
        message = self._attempt(lambda: self._message(elsewhere))
        if message is None:
            self.now, self.history, self.own = self.drawn
            message = self._message()
        self.drawn = self.now, self.history, self.own
        return message

    def controls(self, folded: bool = False) -> list[dict[str, Any]]:
        """The sidebar as plain data, which `controls.Control` describes. After a fault, the last one stays.

        With `folded`, closed sections hold their controls too, for a host that opens them without asking.
        """
        try:
            self.sidebar = [control.as_data(self.refused, folded) for control in controls.sidebar(self)]
        except Exception as error:
            self.opened = {}  # in case the fault lies in one of them
            return [*self.sidebar, note(_explained(error)).as_data({}, folded)]
        return self.sidebar

    def _attempt(self, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except Question as question:
            self.tell(str(question), question.offers, error=True)
        except Exception as error:
            self.tell(_explained(error), error=True)
        return None

    def _message(self, elsewhere: Draw | None = None) -> bytes:
        now = self.now
        if not self.awaited:  # such a link stays, so that a reload still asks for its data
            self.query = address.query_of(self)[0]
        entries, items = keeping.kept(self)
        head: dict[str, Any] = {
            "page": self.name,
            "done": self.done,
            "crowded": self.crowded,
            "query": self.query,
            "undo": bool(self.history),
            "notices": self.notices + notices.about_codes(self.scene),
            "lesson": now.lesson and now.lesson.caption(now.beat, now.scripted, now.scene),
            "awaiting": bool(self.awaited),
            "changed": notices.differences(self.scene),
            "penalties": penalties.sliders(self.scene),
            "kept": entries,
            "draftFields": [*writing.FIELDS.values()],
            "items": {key: _base64(items[key]()) for key in self.wanted if key in items},
            "forget": self.forgetting,
        }
        for id, (name, content) in list(self.downloads.items())[:1]:  # one at a time
            head["download"] = {"id": id, "name": name, "content": _base64(content)}
        picture = elsewhere(self.scene, self.held) if elsewhere else None
        picture = picture or payload.picture(self.scene, self.held, self.hurry, self.crowded)
        message = payload.Picture(picture.head | head, picture.bodies).message()
        keys = set(picture.head["parts"].values())
        self.held = keys & {*self.held, *picture.bodies}
        self.lacking = self.scene, keys - self.held
        self.hurry, self.wanted = True, []
        return message

    def _restore(self, typing: dict[str, str] | None = None, **kept: Any) -> None:
        try:
            keeping.restore(self, **kept)
        finally:  # the address may ask for a file, which must not cost the text
            writing.type_again(self, typing or {})

    def _resend(self, held: list[str]) -> None:
        self.held, self.hurry = set(held), False

    def _send_items(self, keys: list[str]) -> None:
        self.wanted = keys

    def _downloaded(self, id: str) -> None:
        self.downloads.pop(id, None)

    def _forgotten(self) -> None:
        self.forgetting = False

    def _cure(self, run: dict[str, Any], model: dict[str, Any], label: str = "", of: str = "") -> None:
        """`of` names the cures that the button was among. Once their run has gone, they do nothing."""
        old = self.scene
        if of and of != payload.further_parts(Stage.of(old))["cures"].key:
            return
        self.edit(comparing.cure, run, model)
        if not comparing.is_pinned(old, self.scene.pins):
            self.tell_if_any("The race is full, so the failed run is not kept.", [notices.UNDO])

    def _penalty(self, name: str, strength: float, merge: bool = False) -> None:
        old = self.scene
        self.edit(penalties.set_strength, name, strength, merge=merge)
        if self.history and self.scene != old:  # the notice speaks of the whole drag
            self.tell_if_any(*notices.after_change(self.history[-1].scene, self.scene, [name]))


def _explained(error: Exception) -> str:
    """No visitor sees a traceback. Whoever runs the server gets it."""
    if isinstance(error, InputError):
        return str(error)
    log.error("A change failed", exc_info=error)
    return "gdviz could not do that, and nothing is lost. This is a fault in gdviz."


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


# What a host can ask for: edits of the scene, and other actions.
EDITS: dict[str, Callable[..., Scene]] = {
    "place": pointer.place,
    "place_line": pointer.place_line,
    "edit_point": pointer.edit_point,
    "follow": pointer.follow,
    "pin": comparing.pin,
    "unpin": comparing.unpin,
    "swap": comparing.swap,
    "pick": comparing.pick,
    "rate": changes.change_rate,
}
ACTIONS: dict[str, Callable[..., None]] = {
    "set": controls.set_value,
    "change": Session.change,
    "cure": Session._cure,
    "compare_rates": partial(Session.race, compare=comparing.compare_rates),
    "range_test": Session.try_range,
    "penalty": Session._penalty,
    "undo": Session.undo,
    "student": Session.set_student,
    "turn_page": Session.turn_page,
    "answer": files.answer,
    "offer_reading": files.offer_reading,
    "open_address": address.follow,
    "put_back": writing.put_back,
    "restore": Session._restore,
    "resend": Session._resend,
    "send_items": Session._send_items,
    "forgotten": Session._forgotten,
    "downloaded": Session._downloaded,
}
