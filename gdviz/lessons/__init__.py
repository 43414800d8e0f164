"""Lessons. Each is one TOML file in this folder, in the same format that lecturers save."""

from functools import cache
from pathlib import Path

from gdviz.errors import InputError
from gdviz.lessons.lesson import Lesson, parse


@cache
def lessons() -> dict[str, Lesson]:
    """By name, in teaching order. A file is called NUMBER-NAME.toml."""
    paths = sorted(Path(__file__).parent.glob("*.toml"))
    return {path.stem.partition("-")[2]: parse(path.read_bytes()) for path in paths}


def named(name: str) -> Lesson:
    if name not in lessons():
        raise InputError(f"There is no lesson called {name[:40]!r}. Choose from {', '.join(lessons())}.")
    return lessons()[name]
