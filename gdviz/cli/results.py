"""What `run` and `replay` write and print."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from gdviz import storage
from gdviz.api import Run
from gdviz.cli import outputs
from gdviz.cli.inputs import Given
from gdviz.exports import figure, standalone
from gdviz.scene import Scene
from gdviz.session.editing.notices import differences
from gdviz.views.stage import Stage

Paths = dict[str, Path]  # by the flag that asks for each file
FILES = ("html", "figure", "csv", "script", "scene")


def split(options: dict[str, Any]) -> tuple[Given, Paths]:
    """The settings that were given, and the files to write."""
    given = {name: value for name, value in options.items() if value not in (None, ())}
    paths = {name: given.pop(name) for name in FILES if name in given}
    return given, paths


def write(paths: Paths, run: Run, scene: Scene, view: str | None = None) -> None:
    exports: dict[str, Callable[[], bytes]] = {
        "html": lambda: standalone.of_stage(Stage.of(scene), differences(scene)).encode(),
        "figure": lambda: figure.of_stage(Stage.of(scene), paths["figure"].suffix, view, differences(scene)),
        "csv": lambda: run.csv().encode(),
        "script": lambda: run.script().encode(),
        "scene": lambda: storage.to_file(scene),
    }
    outputs.write({path: exports[name]() for name, path in paths.items()})


def as_json(run: Run) -> str:
    return json.dumps(run.summary(), indent=2, allow_nan=False)


def show(text: str, warnings: Iterable[str], paths: Paths) -> None:
    """The text goes to standard error if a file has taken standard output."""
    for warning in warnings:
        click.echo(f"gdviz: {warning}", err=True)
    click.echo(text, err=any(map(outputs.is_standard_output, paths.values())))
