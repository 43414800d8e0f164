"""What undo brings back, and how much of it is kept."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from gdviz import limits
from gdviz.data.options import ReadOptions
from gdviz.data.table import Table
from gdviz.lazy import lazy
from gdviz.lessons.lesson import Lesson
from gdviz.scene import Scene

UNDO_STEPS = 40
UNDO_BYTES = 32 * 2**20


@dataclass(frozen=True)
class Upload:
    """A data file, kept so that it can be read again with other options."""

    name: str
    raw: bytes
    chosen: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    # These two are None until the file has been read.
    found: ReadOptions | None = None
    table: Table | None = None  # before any edits

    @lazy
    def digest(self) -> str:
        return hashlib.sha256(self.raw).hexdigest()[:32]


@dataclass(frozen=True)
class Snapshot:
    """The scene, with the lesson and the file that it came from."""

    scene: Scene
    scripted: Scene = field(default_factory=Scene)  # what a lesson, a landscape or an example set
    lesson: Lesson | None = None
    lesson_name: str = ""  # of a built-in one
    beat: int = 0
    upload: Upload | None = None
    source: str = ""  # the entry in the list of the visitor's own data that this is a version of

    def sizes(self) -> dict[int, int]:
        """The bytes of its large parts, by identity, since snapshots share them."""
        tables = [self.scene.data.table, self.scripted.data.table, self.upload and self.upload.table]
        sizes = {id(table): table.bytes for table in tables if table}
        if self.lesson and not self.lesson_name:
            sizes[id(self.lesson)] = limits.LESSON_BYTES
        if self.upload:
            sizes[id(self.upload.raw)] = len(self.upload.raw)
        return sizes


def trimmed(history: Sequence[Snapshot], now: Snapshot, most: int = UNDO_STEPS) -> list[Snapshot]:
    """The latest snapshots that fit in memory beside the present one. The very last always stays."""
    present, kept = now.sizes(), list(history[-1:])
    held: dict[int, int] = {}
    for age, snapshot in enumerate(reversed(history[-most:]), 1):
        held |= snapshot.sizes()
        if sum(size for part, size in held.items() if part not in present) > UNDO_BYTES:
            break
        kept = list(history[-age:])
    return kept
