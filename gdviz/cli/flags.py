"""Declared settings as flags: reading them from a command line, and writing them for one."""

import os
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from gdviz.data.examples import Recipe
from gdviz.data.options import ReadOptions
from gdviz.engine.settings import Settings
from gdviz.frozen import Declaration
from gdviz.scene import Model

INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
OUTPUT = click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path)
MODEL, RUN, READING = Model.declared(), Settings.declared(), ReadOptions.declared()
RECIPE = {
    f"data_{name}": replace(setting, description="For a generated example.")
    for name, setting in Recipe.declared().items()
}
ALL = MODEL | RUN | READING | RECIPE
REPEATED = "x"  # each --x adds columns; any other flag overrules an earlier one, as a pasted cure needs
FILE_LISTS = ("--lesson",)
UNSET = "none"  # takes a run's setting back to its default


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def options(settings: dict[str, Declaration]) -> Callable[[Any], Any]:
    """An option for each setting. The settings' own models check the values."""
    return _together(*(_option(name, setting) for name, setting in settings.items()))


def _option(name: str, setting: Declaration) -> Callable[[Any], Any]:
    spelling = f"{flag(name)}/{flag('no_' + name)}" if setting.kind == "switch" else flag(name)
    return click.option(
        spelling, name, default=None, multiple=name == REPEATED, help=_help(setting), metavar="VALUE"
    )


def _together(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def add(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return add


def problem_options(file: str) -> Callable[[Any], Any]:
    """The flags that choose the data and the model. `file` is what the command calls its table."""
    return _together(
        click.option("--example", help=f"Instead of {file}: a bundled example, such as five."),
        click.option("--formula", help=f'Instead of {file}: a typed loss, such as "x^2 + 3y^2".'),
        click.option("--model", help='A typed model to fit, such as "w0*exp(-w1*x)".'),
        click.option("--logistic", is_flag=True, default=None, help="Logistic regression."),
        options(MODEL),
        click.option(
            "--leave-out", nargs=2, multiple=True, metavar="COLUMN NUMBER", help="A code for missing."
        ),
        options(READING | RECIPE),
    )


result_options = _together(
    click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON."),
    click.option("--html", type=OUTPUT, help="Write the player as one file."),
    click.option("--csv", type=OUTPUT, help="Write the table of steps."),
    click.option("--scene", type=OUTPUT, help="Write a scene file."),
)


def _help(setting: Declaration) -> str:
    choices = f" One of {', '.join(setting.choices)}." if setting.choices else ""
    return f"{setting.title}: {setting.description}".removesuffix(": ").rstrip(".") + "." + choices


class Command(click.Command):
    """Lets a list take several words, as in `--start -4 2`, and a switch a value, as in `--header no`."""

    def parse_args(self, context: click.Context, words: list[str]) -> list[str]:
        kinds = {flag(name): setting.kind for name, setting in ALL.items()}
        read: list[str] = []
        rest = list(words)
        while rest:
            word = rest.pop(0)
            name, equals, value = word.partition("=")
            if kinds.get(name) == "switch" and (equals or (rest and _yes_or_no(rest[0]) is not None)):
                on = _yes_or_no(value if equals else rest.pop(0))
                read.append({True: name, False: f"--no-{name[2:]}", None: word}[on])
            elif kinds.get(word) == "list" and rest:
                values = [rest.pop(0)]
                while rest and not rest[0].startswith("--") and not names_a_file(rest[0]):
                    values.append(rest.pop(0))
                entries = values if word == flag(REPEATED) else [" ".join(values)]
                read += [f"{word}={entry}" for entry in entries]
            elif word in FILE_LISTS and rest:
                read += [word, rest.pop(0)]
                while rest and names_a_file(rest[0]):
                    read += [word, rest.pop(0)]
            else:
                read.append(word)
        return super().parse_args(context, read)


def _yes_or_no(word: str) -> bool | None:
    try:
        return click.BOOL(word) if word else None
    except click.BadParameter:
        return None


def names_a_file(word: str) -> bool:
    return word == "-" or (os.path.exists(word) and not os.path.isdir(word))  # noqa: PTH110, PTH112 (they never raise)


def _word(value: Any) -> str:
    """A value in a spelling that is read back exactly."""
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if isinstance(value, tuple):  # a step and its rate
        return ":".join(map(_word, value))
    return UNSET if value is None else str(value)


def as_text(settings: Mapping[str, Any]) -> str:
    """The flags that give these values, ready to paste."""
    words = []
    for name, value in settings.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        else:
            entries = value if isinstance(value, list | tuple) else [value]
            words += [flag(name), *map(_word, entries or [None])]
    return shlex.join(words)


def answers(choices: Iterable[tuple[str, Mapping[str, Any]]]) -> list[str]:
    """The reader's choices, each with the flags that make it."""
    return [f"{label}: {as_text(settings)}" for label, settings in choices]
