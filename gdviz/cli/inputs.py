"""From a file and flags to a scene."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gdviz import lessons, limits, storage
from gdviz.api import Run
from gdviz.cli import flags, outputs
from gdviz.data.columns import default_target
from gdviz.data.examples import EXAMPLES
from gdviz.data.names import find_column
from gdviz.data.options import ReadOptions
from gdviz.data.reader import read_bytes
from gdviz.data.table import Table
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.lessons import lesson as lesson_files
from gdviz.problems.base import Problem
from gdviz.problems.options import Options
from gdviz.scene import Data, Model, Scene
from gdviz.session import editing
from gdviz.session.editing import typed

Given = dict[str, Any]  # the flags on the command line, by the names of their settings
Source = Table | Scene  # a scene brings its own model and run, which the flags overrule


def content(path: Path) -> bytes:
    """At most one byte more than any reader accepts."""
    try:
        if path == outputs.STANDARD_STREAM:
            return sys.stdin.buffer.read(limits.FILE_BYTES + 1) if sys.stdin else b""
        with path.open("rb") as file:
            return file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {outputs.reason(error)}.") from None


def lesson_file(name: str) -> Path | None:
    return Path(name) if flags.names_a_file(name) else None


def read_lesson(name: str) -> lesson_files.Lesson:
    """The lesson in the file of this name, or else the built-in one."""
    if file := lesson_file(name):
        return lesson_files.from_file(content(file))
    if Path(name).suffix:
        raise InputError(f"There is no file {name}.")
    return lessons.named(name)


def read_source(file: Path | None, given: Given) -> Source:
    if bool(file) + len(_among(given, ("example", "formula"))) != 1:
        raise InputError("Give one of FILE, --example and --formula.")
    raw = content(file) if file else b""
    if file and not storage.is_scene(raw):
        name = "standard input" if file == outputs.STANDARD_STREAM else file.name
        if lesson_files.is_lesson(raw):
            raise InputError(f"{name} is a lesson. Export it with: gdviz lessons FILE --html OUT")
        return read_bytes(raw, name, ReadOptions.of(**_among(given, flags.READING))).table
    _refuse(given, flags.READING, "anything but a table in a file")
    if "formula" in given:
        return Scene(model=Model.of(kind="formula", text=given["formula"]))
    return storage.from_file(raw) if file else editing.open_example(Scene(), given["example"])


def scene_of(source: Source, given: Given) -> Scene:
    """The source with the flags applied, and with its start and rate filled in."""
    recipe = _recipe_changes(source, given)
    if isinstance(source, Table):
        model = _model_changes(Model(), given)
        scene = Scene(data=Data(table=source), model=Model.of(**model | _columns(source, model)))
    else:
        model = _model_changes(source.model, given)
        scene = editing.change(source, model=model, recipe=recipe) if model or recipe else source
    run = _among(given, flags.RUN)
    for name in run:
        if run[name] == flags.UNSET and not flags.RUN[name].choices:
            run[name] = Settings().default(name) if name in Settings.model_fields else None
    if isinstance(run.get("start"), str):
        run["start"] = typed.start(run["start"], scene.problem().size)
    solver = Settings.of(solver=run.pop("solver", scene.run.solver)).solver
    if solver != scene.run.solver:
        scene = scene.changed(run={"solver": solver, "lr": None})
    return scene.changed(run=run).resolve()


def flags_for(cured: Run, source: Source, given: Given) -> str:
    """The flags that, added to the same command, give this very run."""
    before = scene_of(source, given)
    changes = _differences(cured, before)
    for name in _among(given, before.run.hyperparameters):
        if name not in cured.settings.hyperparameters:
            changes[name] = None
    # A start or a rate that is not given is chosen anew for the changed run, so it may have to be stated too.
    while more := _differences(cured, scene_of(source, given | changes)).items() - changes.items():
        changes |= dict(sorted(more))
    return flags.as_text(changes)


def _differences(run: Run, scene: Scene) -> Given:
    """The settings that have an effect on the run, and another value in the scene."""
    wanted, had = _in_effect(run.settings, run.problem), _in_effect(scene.run, scene.problem())
    return {name: value for name, value in wanted.items() if value != had.get(name, value)}


def _in_effect(settings: Settings, problem: Problem) -> Given:
    values = {name: settings.get(name) for name in flags.RUN if settings.applies(name, problem)}
    if not problem.fit:
        return values
    options = problem.fit.options
    return {name: options.get(name) for name in Options.declared() if options.applies(name)} | values


def _among(given: Given, names: Iterable[str]) -> Given:
    return {name: given[name] for name in names if name in given}


def _refuse(given: Given, names: Iterable[str], what: str) -> None:
    for name in names:
        if name in given:
            raise InputError(f"{flags.flag(name)} does not apply to {what}. Leave it out.")


def _recipe_changes(source: Source, given: Given) -> Given:
    """The flags that shape generated data. One that this data does not take is refused."""
    if isinstance(source, Table) or source.data.table or not source.model.columns:
        _refuse(given, flags.RECIPE, "anything but a generated example")
        return {}
    adjustable = {f"data_{name}": name for name in EXAMPLES[source.data.example].adjustable}
    _refuse(given, sorted(flags.RECIPE.keys() - adjustable), f"the example {source.data.example}")
    return {adjustable[name]: value for name, value in _among(given, adjustable).items()}


def _model_changes(model: Model, given: Given) -> Given:
    """The flags that shape the problem. One that its kind does not take is refused."""
    kind = {"kind": "curve", "text": given["model"]} if "model" in given else {}
    if "logistic" in given:
        _refuse(given, ["model"], "logistic regression")
        kind = {"kind": "logistic"}
    if model.kind == "formula":
        _refuse(given, ["logistic", "model"], "a typed loss")
    changes = _among(given, [*flags.MODEL, "leave_out"])
    for name in _among(changes, Model.model_fields):
        try:
            model.replace(**kind).require(name)
        except InputError as error:
            raise InputError(str(error).replace(name, flags.flag(name), 1)) from None
    return kind | changes


def _columns(table: Table, model: Given) -> Given:
    """The columns that were named, and sensible ones for the rest."""
    x = tuple(find_column(table, name) for name in model.get("x", ()))
    y = find_column(table, model["y"]) if "y" in model else None
    if y is None and model.get("kind") == "logistic":
        y = default_target(table.only(set(table.columns) - set(x)))
    if not (x and y):
        usual_x, usual_y = table.default_columns()
        y = y or (usual_x if usual_y in x else usual_y)
        x = x or (usual_y if usual_x == y else usual_x,)
    return {"x": x, "y": y}
