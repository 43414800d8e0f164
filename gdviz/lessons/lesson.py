"""A lesson is a few steps. Each has two beats: a question over a scene, and then the reveal."""

import json
import math
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal, get_args

import tomli_w
from pydantic import Field, field_validator

from gdviz import limits
from gdviz.diagnosis.verdicts import Verdict
from gdviz.errors import InputError
from gdviz.frozen import Frozen
from gdviz.lessons.captions import from_plain_text, typeset_text
from gdviz.lessons.facts import fill
from gdviz.lessons.goals import Goal
from gdviz.lessons.students import ID_CHARACTERS, NOTHING_TO_SEED, data_for, varies
from gdviz.scene import Data, Scene
from gdviz.scene.migrations import upgrade
from gdviz.text import NOTATIONS
from gdviz.views.stage import Stage

Text = Annotated[str, Field(max_length=4000)]
Sections = dict[str, Any]  # a scene, or the parts of one that differ
Control = Literal["rate", "steps", "tools"]

MOST_STEPS = 250  # a deck of all the built-in lessons and a long one of one's own
MOST_CELLS = limits.LESSON_BYTES // 35  # in the file, each number takes a line
SMALLER_TABLE = "Teach with a smaller table."


def merged(*layers: Sections) -> Sections:
    """Later layers win, setting by setting."""
    scene: Sections = {}
    for layer in layers:
        for name, section in layer.items():
            both = isinstance(section, dict) and isinstance(scene.get(name), dict)
            scene[name] = scene[name] | section if both else section
    return scene


class Step(Frozen):
    ask: Text
    why: Text = ""
    at_once: bool = False  # otherwise each line of the notes waits for a click
    verdict: Text = ""  # what the revealed run is expected to give
    goal: Goal | None = None  # what a student must find or achieve before the reveal
    lesson: Text = ""  # in a deck, the title of the lesson that the step came from
    controls: tuple[Control, ...] = ("rate", "steps")
    scene: Sections = Field({})  # on top of the lesson's
    reveal: Sections = Field({})  # on top of that

    @property
    def first_view(self) -> Sections:
        """A question stands at the start of the run, but with a goal a student sees each whole run."""
        return {"view": {"step": "" if self.goal else 0}}

    @field_validator("verdict")
    @classmethod
    def _known(cls, verdict: str) -> str:
        known = sorted(Verdict)
        if verdict and verdict not in known:
            raise ValueError(f"it should be one of {', '.join(known)}")
        return verdict


class Lesson(Frozen):
    format: Literal["gdviz lesson"] = "gdviz lesson"
    version: Literal[1, 2] = 2
    title: Text
    seeded: bool = False  # each student gets other data
    student: str = Field("", max_length=ID_CHARACTERS)
    scene: Sections = Field({})
    steps: tuple[Step, ...] = Field(min_length=1, max_length=MOST_STEPS)

    @classmethod
    def of(cls, /, **values: Any) -> "Lesson":
        """The lesson with these fields, migrated if they are in format 1."""
        if values.get("version", 2) not in (1, 2):
            raise InputError("This lesson is not in format 1 or 2. If a newer gdviz saved it, upgrade.")
        lesson = super().of(**values)
        return _from_format_1(lesson) if lesson.version == 1 else lesson

    @property
    def beats(self) -> int:
        return 2 * len(self.steps)

    def for_student(self, student: str) -> "Lesson":
        """This seeded lesson with the data of the student who has that ID."""
        if not self.seeded:
            raise InputError(
                "This lesson is the same for everyone. To vary its data, put seeded = true in it."
            )
        if not 0 < len(student.strip()) <= ID_CHARACTERS:
            raise InputError(f"A student's ID has 1 to {ID_CHARACTERS} characters.")
        return self.replace(student=student.strip())

    def steps_with(self, index: int) -> range:
        """The steps of the same lesson as this one: all of them, except in a deck."""
        others = [i for i, step in enumerate(self.steps) if step.lesson != self.steps[index].lesson]
        first = max((i + 1 for i in others if i < index), default=0)
        return range(first, min((i for i in others if i > index), default=len(self.steps)))

    def keeps_secret(self, beat: int) -> bool:
        """Whether the limit and the optimum are hidden, because a goal is still to be answered."""
        return any(self.steps[i].goal and beat <= 2 * i for i in self.steps_with(beat // 2))

    def sections_at(self, beat: int) -> Sections:
        """The beat's layers, merged. A reveal stands at the end of the run, unless it says otherwise."""
        step = self.steps[beat // 2]
        reveal = [{"view": {"step": None}}, step.reveal] if beat % 2 else []
        scene = merged(self.scene, step.first_view, step.scene, *reveal)
        for name, section in scene.items():  # TOML has no null, so "" takes an earlier layer's setting back
            if isinstance(section, dict):
                scene[name] = {key: value for key, value in section.items() if value != ""}
        return scene

    def scene_at(self, beat: int, **look: Any) -> Scene:
        """`look` is the viewer's own theme, notation or camera, which holds unless the lesson sets it."""
        with _naming_the_step(beat):
            scene = Scene.of(**merged({"view": look}, self.sections_at(beat)))
            if self.seeded and self.student:
                scene = scene.replace(data=data_for(self.student, scene.data))
            if self.keeps_secret(beat):
                scene = scene.changed(view={"hide_optimum": True})
            return scene.resolve()

    def caption(self, beat: int, scripted: Scene, shown: Scene) -> dict[str, Any]:
        """What the player shows. The numbers are the scripted run's, whatever the lecturer has changed."""
        index, revealed = divmod(beat, 2)
        step, notation = self.steps[index], shown.view.notation

        def filled(text: str, at: int) -> str:
            if "{" not in text:  # spares setting up another scene
                return text
            try:
                scene = scripted if at == beat else self.scene_at(at)
            except InputError:  # it is reported when that beat is reached
                return text
            return fill(text, Stage.of(scene.changed(view={"notation": notation})))

        # A question keeps its own numbers when the reveal changes the scene.
        ask = filled(step.ask, 2 * index)
        has_goal = bool(step.goal) and not revealed
        why = "" if has_goal else filled(step.why, 2 * index + 1)  # the second window shows them early
        later, own_steps = self.steps[index + 1 :], self.steps_with(index)
        next_question = filled(later[0].ask, 2 * index + 2) if later else None
        # The slider's bands would give the answer away, so it waits for the reveal, or a goal hides them.
        controls = [name for name in step.controls if revealed or has_goal or name != "rate"]
        secret = self.keeps_secret(beat)
        return typeset_text(ask, why, next_question, NOTATIONS[notation]) | {
            "title": f"{step.lesson or self.title} · {own_steps.index(index) + 1} of {len(own_steps)}",
            "ask": ask,
            "why": why if revealed else "",
            "atOnce": step.at_once,
            "beat": beat,
            "revealed": bool(revealed),
            "last": beat == self.beats - 1,
            "plays": scripted.view.step != 0,
            "controls": [name for name in controls if not (secret and name == "tools")],
            "strayed": shown.replace(view=scripted.view) != scripted,
            "secret": secret,
            "student": self.student if self.seeded else None,
            "goal": step.goal.progress(scripted, shown) if step.goal and has_goal else None,
        }


@contextmanager
def _naming_the_step(beat: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Step {beat // 2 + 1} of the lesson cannot be shown. {error}") from None


def step_from(scene: Scene, ask: str, why: str) -> Step:
    """A lecturer's own scene as a step, with every setting spelled out."""
    if table := scene.data.table:
        limits.require(table.size, MOST_CELLS, "cells for a lesson", SMALLER_TABLE)
    return Step.of(
        ask=ask,
        why=why,
        verdict=Stage.of(scene).live.verdicts[0],
        controls=get_args(Control),
        scene=scene.model_dump(mode="json", exclude_none=True, exclude={"view": {"theme", "step"}}),
        reveal={} if scene.view.step is None else {"view": {"step": scene.view.step}},
    )


def _without_gaps(value: Any) -> Any:
    """TOML has no null: a gap in a table is nan, or empty text."""
    if isinstance(value, dict):
        return {key: _without_gaps(entry) for key, entry in value.items() if entry is not None}
    if isinstance(value, list | tuple):
        gap = "" if any(isinstance(entry, str) for entry in value) else math.nan
        return [gap if entry is None else _without_gaps(entry) for entry in value]
    return value


def to_file(lesson: Lesson) -> bytes:
    """The lesson as TOML."""
    document = lesson.model_dump(exclude={"student"})
    data = [step["scene"].get("data") for step in document["steps"]]
    if data[0] and data.count(data[0]) == len(data):  # store one table once
        document["scene"] = merged(document["scene"], {"data": data[0]})
        for step in document["steps"]:
            del step["scene"]["data"]
    return _within_limit(tomli_w.dumps(_without_gaps(document)).encode())


def _within_limit(raw: bytes) -> bytes:
    limits.require(len(raw), limits.LESSON_BYTES, "bytes in the lesson file", SMALLER_TABLE)
    return raw


def is_lesson(raw: bytes) -> bool:
    return bool(re.search(rb"""(?m)^\W{0,3}format\s*=\s*["']gdviz lesson|^\[\[steps\]\]""", raw[:20_000]))


def parse(raw: bytes) -> Lesson:
    _within_limit(raw)
    try:
        # Through JSON, TOML's own dates become text, so that the lesson can also travel in a link.
        document = json.loads(json.dumps(tomllib.loads(raw.decode("utf-8-sig")), default=str))
    except (ValueError, RecursionError) as error:
        raise InputError(f"This lesson file is not valid TOML in UTF-8: {str(error)[:200]}.") from None
    return Lesson.of(**{"version": 1} | document)


def _from_format_1(old: Lesson) -> Lesson:
    """Only a whole scene can be migrated, so each beat's layers are merged, migrated and split again."""
    scenes = []
    for beat in range(old.beats):
        with _naming_the_step(beat):
            scenes.append(merged({"view": {"step": ""}}, upgrade(old.sections_at(beat))))
    shared = {name: part for name, part in scenes[0].items() if all(s.get(name) == part for s in scenes)}
    shared.pop("view", None)  # a question's step would override it
    steps = [
        step.replace(
            ask=from_plain_text(step.ask),
            why=from_plain_text(step.why),
            at_once=True,
            scene=_layer(shared, asked),
            reveal=_layer(merged(asked, {"view": {"step": ""}}), revealed),
        )
        for step, asked, revealed in zip(old.steps, scenes[::2], scenes[1::2], strict=True)
    ]
    return old.replace(version=2, scene=shared, steps=steps)


def _layer(below: Sections, wanted: Sections) -> Sections:
    """What to put on top of one scene to get another."""
    layer = {name: section for name, section in wanted.items() if section != below.get(name)}
    taken_back = {name: dict.fromkeys(below[name], "") for name in layer if isinstance(below.get(name), dict)}
    return merged(taken_back, layer)


def from_file(raw: bytes) -> Lesson:
    """The lesson in a TOML file. Each beat is set up once, so that an error shows before the class."""
    lesson, stored, data, is_varied = parse(raw), None, Data(), False
    for beat in range(lesson.beats):
        sections, goal = lesson.sections_at(beat), lesson.steps[beat // 2].goal
        with _naming_the_step(beat):
            if (wanted := sections.get("data", {})) != stored:  # a table is too slow to read at every beat
                stored, data = wanted, Scene.of(data=wanted).data
            scene = Scene.of(**sections | {"data": data}).resolve()
            if goal and goal.find and beat % 2 == 0:
                goal.true_value(scene)
        is_varied = is_varied or (lesson.seeded and varies(data))
    if lesson.seeded and not is_varied:
        raise InputError(NOTHING_TO_SEED)
    return lesson
