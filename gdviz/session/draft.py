"""The visitor's own lessons: the one that they are writing, and the one that they last opened."""

import secrets
from dataclasses import dataclass, field

from gdviz import storage
from gdviz.cache import key_of
from gdviz.errors import InputError
from gdviz.lazy import lazy
from gdviz.lessons.lesson import Lesson, Sections, Step, merged, step_from, to_file
from gdviz.scene import Data, Scene


@dataclass(frozen=True)
class OwnLesson:
    lesson: Lesson
    key: str  # names it in an address that it is too large to travel in

    @classmethod
    def of(cls, lesson: Lesson) -> "OwnLesson":
        return cls(lesson, key_of(lesson))

    @lazy
    def packed(self) -> str | None:
        """For a link, if it is small enough."""
        return storage.packed(self.lesson.model_dump(), storage.LINK_CHARACTERS // 2)


@dataclass
class Draft:
    """Steps have ids, so that a repeated click cannot reach the step that took another's place."""

    title: str = "My lesson"
    ask: str = ""  # the words of the next step
    why: str = ""
    steps: dict[str, Step] = field(default_factory=dict)
    version: str = ""  # changes with the steps
    editing: str = ""  # the id of the step whose fields show

    @property
    def is_empty(self) -> bool:
        return not (self.steps or self.ask or self.why) and self.title == Draft.title

    def lesson(self) -> Lesson:
        return Lesson.of(title=self.title, steps=list(self.steps.values()))

    def set_steps(self, steps: dict[str, Step]) -> None:
        if steps:
            to_file(Lesson.of(title="", steps=list(steps.values())))  # refuses what cannot be saved
        self.steps, self.version = steps, secrets.token_hex(12)

    def _step(self, scene: Scene, ask: str, why: str) -> Step:
        """Steps on the same table share one copy. Its gaps are spelled otherwise after a reload."""
        scene = storage.slimmed(scene)
        step = step_from(scene, ask, why)
        stored = (other.scene.get("data", {}) for other in self.steps.values())
        for data in {id(data): data for data in stored if data.get("table")}.values():
            if Data.of(table=data["table"]).table == scene.data.table:
                return step.replace(scene=step.scene | {"data": data})
        return step

    def add(self, scene: Scene) -> None:
        step, last = self._step(scene, self.ask, self.why), next(reversed(self.steps.values()), None)
        if last and step == last.replace(ask="", why=""):
            raise InputError("That scene is already the last step. Change it, or type another question.")
        self.set_steps(self.steps | {secrets.token_hex(4): step})
        self.ask = self.why = ""

    def add_lesson(self, lesson: Lesson) -> None:
        """Take over a lesson's steps, and its title if the draft has none yet."""
        title = self.title if self.steps else lesson.title
        steps = [step.replace(scene=merged(_without_step(lesson), step.scene)) for step in lesson.steps]
        self.set_steps(self.steps | {secrets.token_hex(4): step for step in steps})
        self.title = title

    def reword(self, id: str, part: str, text: str) -> None:
        self.set_steps(self.steps | {id: self.steps[id].replace(**{part: text})})

    def set_scene(self, id: str, scene: Scene) -> None:
        self.set_steps(self.steps | {id: self._step(scene, self.steps[id].ask, self.steps[id].why)})

    def move(self, id: str, by: int) -> None:
        order = [other for other in self.steps if other != id]
        order.insert(max(0, list(self.steps).index(id) + by), id)
        self.set_steps({each: self.steps[each] for each in order})

    def remove(self, id: str) -> None:
        self.set_steps({other: step for other, step in self.steps.items() if other != id})


def _without_step(lesson: Lesson) -> Sections:
    """The lesson's shared scene. A question stands at step 0 whatever that says."""
    view = {name: value for name, value in lesson.scene.get("view", {}).items() if name != "step"}
    return lesson.scene | {"view": view}
