"""Lessons. Each is one TOML file in this folder, in the same format that lecturers save."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from gdviz import limits
from gdviz.errors import InputError
from gdviz.lessons.lesson import MOST_STEPS, Lesson, merged, parse
from gdviz.text import count


@cache
def lessons() -> dict[str, Lesson]:
    """By name, in teaching order. A file is called NUMBER-NAME.toml."""
    paths = sorted(Path(__file__).parent.glob("*.toml"))
    return {path.stem.partition("-")[2]: parse(path.read_bytes()) for path in paths}


def named(name: str) -> Lesson:
    """A built-in lesson; or, for several names with commas between them, their deck."""
    names = list(dict.fromkeys(name.split(",")))
    for each in names:
        if each not in lessons():
            raise InputError(f"There is no lesson called {each[:40]!r}. Choose from {', '.join(lessons())}.")
    return deck([lessons()[each] for each in names])


def deck(parts: Sequence[Lesson]) -> Lesson:
    """Several lessons as one, which a clicker runs through and one link or file carries.

    Example:
        >>> deck([named("edge"), named("units")]).title
        'On the edge, and 1 more lesson'
    """
    if len(parts) == 1:
        return parts[0]
    if not parts:
        raise InputError("Tick at least one lesson for the deck.")
    if any(lesson.seeded for lesson in parts):
        raise InputError("A seeded lesson cannot join a deck, since each student gets it separately.")
    steps = []
    for lesson in parts:
        for step in lesson.steps:
            scene = merged(lesson.scene, step.first_view, step.scene)
            steps.append(step.replace(scene=scene, lesson=step.lesson or lesson.title))
    limits.require(len(steps), MOST_STEPS, "steps in the deck", "Tick fewer lessons.")
    return Lesson.of(title=f"{parts[0].title[:200]}, and {count(len(parts) - 1, 'more lesson')}", steps=steps)
