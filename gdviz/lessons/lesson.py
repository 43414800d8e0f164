"""A lesson is a few steps. Each has two beats: a question over a scene, and then the reveal."""

import math
import re
import tomllib
from typing import Annotated, Any, Literal

import tomli_w
from pydantic import Field

from gdviz import editing, limits
from gdviz.errors import InputError
from gdviz.lessons.facts import fill
from gdviz.player.stage import Stage
from gdviz.scene import Scene
from gdviz.settings import Frozen

Words = Annotated[str, Field(max_length=2000)]
Sections = dict[str, Any]  # a scene, or the parts of one that differ
Control = Literal["rate", "steps", "tools"]


def merged(*layers: Sections) -> Sections:
    """Later layers win, setting by setting."""
    scene: Sections = {}
    for layer in layers:
        for name, section in layer.items():
            both = isinstance(section, dict) and isinstance(scene.get(name), dict)
            scene[name] = scene[name] | section if both else section
    return scene


class Step(Frozen):
    ask: Words
    why: Words = ""
    verdict: Words = ""  # what the revealed run is expected to give
    controls: tuple[Control, ...] = ("rate", "steps")
    scene: Sections = {}  # on top of the lesson's
    reveal: Sections = {}  # on top of that


class Lesson(Frozen):
    format: Literal["gdviz lesson"] = "gdviz lesson"
    version: Literal[1] = 1
    title: Words
    scene: Sections = {}
    steps: tuple[Step, ...] = Field(min_length=1, max_length=100)

    @property
    def beats(self) -> int:
        return 2 * len(self.steps)

    def scene_at(self, beat: int, **look: Any) -> Scene:
        """`look` is the viewer's own theme, notation or camera, which holds unless the lesson sets it."""
        step, revealed = self.steps[beat // 2], beat % 2
        layers = [{"view": look}, self.scene, {"view": {"step": 0}}, step.scene]
        return editing.settled(Scene.of(**merged(*layers, *([{"view": {"step": None}}, step.reveal] if revealed else []))))

    def caption(self, beat: int, scripted: Scene, shown: Scene) -> dict[str, Any]:
        """What the player shows. The numbers are those of the scripted run, wherever the lecturer has strayed."""
        step, revealed, stage = self.steps[beat // 2], bool(beat % 2), Stage.of(scripted.changed(view={"notation": shown.view.notation}))
        return {
            "title": f"{self.title} · {beat // 2 + 1} of {len(self.steps)}",
            "ask": fill(step.ask, stage),
            "why": fill(step.why, stage) if revealed else "",
            "beat": beat,
            "revealed": revealed,
            "last": beat == self.beats - 1,
            "plays": scripted.view.step != 0,
            "controls": step.controls,
            "strayed": (shown.data, shown.model, shown.run, shown.pins) != (scripted.data, scripted.model, scripted.run, scripted.pins),
        }


def step_from(scene: Scene, ask: str, why: str) -> Step:
    """A lecturer's own scene as a step, with every setting spelled out."""
    sections = scene.model_dump(mode="json", exclude_none=True, exclude={"view": {"theme", "step"}})
    reveal = {} if scene.view.step is None else {"view": {"step": scene.view.step}}
    verdict = Stage.of(scene).live.verdicts[0]
    return Step.of(ask=ask, why=why, verdict=verdict, controls=("rate", "steps", "tools"), scene=sections, reveal=reveal)


def _without_gaps(value: Any) -> Any:
    """TOML has no null: a gap in a table is nan, or empty text."""
    if isinstance(value, dict):
        return {key: _without_gaps(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        gap = "" if any(isinstance(entry, str) for entry in value) else math.nan
        return [gap if entry is None else _without_gaps(entry) for entry in value]
    return value


def to_file(lesson: Lesson) -> bytes:
    document = lesson.model_dump()
    first = document["steps"][0]["scene"].get("data")
    if first and all(step["scene"].get("data") == first for step in document["steps"]):  # store one table once
        document["scene"]["data"] = first
        for step in document["steps"]:
            del step["scene"]["data"]
    return tomli_w.dumps(_without_gaps(document)).encode()


def is_lesson(raw: bytes) -> bool:
    return bool(re.search(rb"""(?m)^\W{0,3}format\s*=\s*["']gdviz lesson|^\[\[steps\]\]""", raw[:20_000]))


def from_file(raw: bytes) -> Lesson:
    limits.require(len(raw), limits.LESSON_BYTES, "bytes in the lesson file", "Teach with a smaller table.")
    try:
        document = tomllib.loads(raw.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"This lesson file is not valid TOML in UTF-8: {error}.") from None
    return Lesson.of(**document)
