"""The values that the page keeps for a visitor, and the bound on how many."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from gdviz import limits
from gdviz.lessons.lesson import Lesson
from gdviz.scene import Scene

UNDO_STEPS = 40
UNDO_BYTES = 32 * 2**20


@dataclass(frozen=True)
class Moment:
    """What undo brings back."""

    scene: Scene
    scripted: Scene = field(default_factory=Scene)  # what a lesson or a landscape last set
    lesson: Lesson | None = None
    lesson_name: str = ""  # of a built-in one
    beat: int = 0

    def holdings(self) -> dict[int, int]:
        """The bytes of its large parts, by identity, since moments share them."""
        tables = [scene.data.table for scene in (self.scene, self.scripted)]
        own_lesson = {id(self.lesson): limits.LESSON_BYTES} if self.lesson and not self.lesson_name else {}
        return {id(table): table.bytes for table in tables if table} | own_lesson


def affordable(history: Sequence[Moment], now: Moment) -> list[Moment]:
    """The latest moments that fit beside the present one. The very last always stays."""
    present, kept = now.holdings(), list(history[-1:])
    held: dict[int, int] = {}
    for age, moment in enumerate(reversed(history[-UNDO_STEPS:]), 1):
        held |= moment.holdings()
        if sum(size for part, size in held.items() if part not in present) > UNDO_BYTES:
            break
        kept = list(history[-age:])
    return kept


@dataclass
class Watched:
    """A widget: what it shows, and what another value does."""

    key: str
    value: Any
    act: Callable[[Any], None]
    keep_refused: bool
    options: Any
