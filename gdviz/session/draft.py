"""The lesson that a visitor is writing."""

from dataclasses import dataclass, field

from gdviz import storage
from gdviz.lessons.lesson import Lesson, Step, step_from, to_file
from gdviz.scene import Scene


@dataclass
class Draft:
    title: str = "My lesson"
    ask: str = ""  # the words of the next step
    why: str = ""
    steps: list[Step] = field(default_factory=list)

    def add(self, scene: Scene) -> None:
        step = step_from(storage.slimmed(scene), self.ask, self.why)
        if self.steps and (data := self.steps[-1].scene["data"]) == step.scene["data"]:
            step = step.replace(scene=step.scene | {"data": data})  # one copy of the table
        to_file(Lesson.of(title="", steps=[*self.steps, step]))  # refuses what cannot be saved
        self.steps, self.ask, self.why = [*self.steps, step], "", ""

    def to_file(self) -> bytes:
        return to_file(Lesson.of(title=self.title, steps=self.steps))
