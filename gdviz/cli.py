"""The command line."""

import io
import json
import secrets
import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from gdviz import lessons, limits, storage
from gdviz.api import Run
from gdviz.data.columns import default_target
from gdviz.data.options import ReadOptions
from gdviz.data.reader import read_bytes
from gdviz.data.selection import find_column
from gdviz.data.table import Table
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.exports import standalone
from gdviz.frozen import Declaration
from gdviz.lessons import lesson as lesson_files
from gdviz.scene import Data, Model, Scene
from gdviz.session import editing
from gdviz.session.editing import typed
from gdviz.text import count, number, point
from gdviz.views.stage import Stage

OUTPUT = click.Path(dir_okay=False, path_type=Path)
MODEL_FLAGS, RUN_FLAGS, READ_FLAGS = Model.declared(), Settings.declared(), ReadOptions.declared()


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a console may have no η
        try:
            return super().invoke(context)
        except (InputError, OSError) as error:
            click.echo(f"gdviz: {error}", err=True)
            context.exit(2)


class TakesLists(click.Command):
    """Lets `--x a b` and `--start -4 2` take several words."""

    def parse_args(self, context: click.Context, words: list[str]) -> list[str]:
        spread: list[str] = []
        for word in words:
            continues = len(spread) > 1 and spread[-2] in ("--x", "--start") and not word.startswith("--")
            spread += [spread[-2], word] if continues and not Path(word[:200]).is_file() else [word]
        return super().parse_args(context, spread)


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def flags(settings: dict[str, Declaration]) -> Callable[[Any], Any]:
    """An option for each declared setting. The settings' own models check the values."""

    def add(command: Any) -> Any:
        for name, setting in reversed(settings.items()):
            choices = f"One of {', '.join(setting.choices)}." if setting.choices else ""
            text = f"{setting.title}. {setting.description} {choices}"
            is_switch = isinstance(setting.default, bool)
            spelling = f"{flag(name)}/{flag('no_' + name)}" if is_switch else flag(name)
            option = click.option(spelling, name, help=text, default=None, multiple=setting.kind == "list")
            command = option(command)
        return command

    return add


@click.group(cls=Commands, invoke_without_command=True)
@click.version_option(package_name="gdviz")
@click.pass_context
def main(context: click.Context) -> None:
    """See gradient descent. With no command, open the dashboard."""
    if not context.invoked_subcommand:
        context.invoke(serve)


@main.command()
@click.option("--port", type=click.IntRange(1, 65535), help="By default, the first free one from 8501.")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 shares it with your network.")
@click.option("--base-path", default="", help="The sub-path, behind a reverse proxy.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def serve(port: int | None, host: str, base_path: str, no_browser: bool) -> None:
    """Serve the dashboard."""
    from gdviz.ui.server import serve  # Streamlit is slow to import

    serve(host, port, not no_browser, base_path)


@main.command(cls=TakesLists)
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--example", help="Instead of FILE: a bundled example, such as five.")
@click.option("--formula", help='Instead of FILE: a typed loss, such as "x^2 + 3y^2".')
@click.option("--model", help='A typed model to fit, such as "w0*exp(-w1*x)".')
@click.option("--logistic", is_flag=True, default=None, help="Logistic regression.")
@flags(MODEL_FLAGS | RUN_FLAGS | READ_FLAGS)
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
@click.option("--html", type=OUTPUT, help="Write the player as one file.")
@click.option("--csv", type=OUTPUT, help="Write the table of steps.")
@click.option("--script", type=OUTPUT, help="Write a NumPy script that reproduces the run.")
@click.option("--scene", "scene_file", type=OUTPUT, help="Write a scene file.")
def run(
    file: Path | None,
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    script: Path | None,
    scene_file: Path | None,
    **options: Any,
) -> None:
    """Descend on FILE, which is a table or a saved scene, and say what happened."""
    _check_outputs(file, html, csv, script, scene_file)
    scene = _scene(file, {name: value for name, value in options.items() if value not in (None, ())})
    result = Run(scene.problem(), scene.run)
    makers = {
        html: lambda: standalone.of_stage(Stage.of(scene)),
        csv: result.csv,
        script: result.script,
        scene_file: lambda: storage.to_file(scene.resolve()).decode(),
    }
    # All are made before any is written, so that a refusal leaves every file as it was.
    for path, text in [(path, make()) for path, make in makers.items() if path]:
        _write(path, text)
    click.echo(json.dumps(result.summary(), indent=2, allow_nan=False) if as_json else _report(result, scene))


@main.command("lessons")
@click.argument("name", required=False)
@click.option("--html", type=OUTPUT, help="Write the lesson NAME, or a lesson file, as one page.")
def list_lessons(name: str | None, html: Path | None) -> None:
    """List the lessons, or export one."""
    if bool(name) != bool(html):
        raise InputError("To export a lesson, give both its NAME and --html.")
    if name and html:
        file = Path(name) if Path(name).is_file() else None
        _check_outputs(file, html)
        lesson = lesson_files.from_file(_content(file)) if file else lessons.named(name)
        _write(html, standalone.of_lesson(lesson))
        return
    for name, lesson in lessons.lessons().items():
        click.echo(f"{name:<18} {lesson.title}")


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(limits.FILE_BYTES + 1)


def _check_outputs(source: Path | None, *outputs: Path | None) -> None:
    taken = [source] if source else []
    for path in filter(None, outputs):
        if any(path.resolve() == other.resolve() or _same_file(path, other) for other in taken):
            raise InputError(f"That would overwrite {path}. Choose another name for the output.")
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}. Make it, or write {path.name} elsewhere.")
        taken.append(path)


def _same_file(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)


def _write(path: Path, text: str) -> None:
    """The file is replaced whole or not at all."""
    if path.is_relative_to("/dev") or path.is_fifo():  # such as /dev/stdout, which cannot be replaced
        path.write_text(text, encoding="utf-8")
        return
    target = path.resolve()
    draft = target.with_name(f".gdviz-{secrets.token_hex(8)}")
    try:
        draft.write_text(text, encoding="utf-8")
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)


def _among(given: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: given[name] for name in names if name in given}


def _refuse(given: dict[str, Any], names: Iterable[str], what: str) -> None:
    for name in _among(given, names):
        raise InputError(f"{flag(name)} does not apply to {what}. Leave it out.")


def _scene(file: Path | None, given: dict[str, Any]) -> Scene:
    if bool(file) + len(_among(given, ("example", "formula"))) != 1:
        raise InputError("Give one of FILE, --example and --formula.")
    scene = _source(file, given)
    run = _among(given, RUN_FLAGS)
    if "start" in run:
        run["start"] = typed.start(" ".join(run["start"]), scene.problem().size)
    solver = Settings.of(solver=run.pop("solver", scene.run.solver)).solver
    if solver != scene.run.solver:
        scene = scene.changed(run={"solver": solver, "lr": None})
    return scene.changed(run=run)


def _source(file: Path | None, given: dict[str, Any]) -> Scene:
    """The data and the model, with a scene's or an example's own run."""
    raw = _content(file) if file else b""
    if lesson_files.is_lesson(raw) and not storage.is_scene(raw):
        raise InputError(f"{file} is a lesson. Export it with: gdviz lessons FILE --html OUT")
    if file and not storage.is_scene(raw):
        table = read_bytes(raw, file.name, ReadOptions.of(**_among(given, READ_FLAGS))).table
        model = _model_changes(Model(), given)
        return Scene(data=Data(table=table), model=Model.of(**model | _columns(table, model)))
    _refuse(given, READ_FLAGS, "anything but a table in a file")
    if "formula" in given:
        scene = Scene(model=Model.of(kind="formula", text=given["formula"]))
    else:
        scene = storage.from_file(raw) if file else editing.open_example(Scene(), given["example"])
    model = _model_changes(scene.model, given)
    return editing.change(scene, model=model) if model else scene


def _model_changes(model: Model, given: dict[str, Any]) -> dict[str, Any]:
    """The flags that shape the problem. One that its kind does not take is refused."""
    kind = {"kind": "curve", "text": given["model"]} if "model" in given else {}
    if "logistic" in given:
        _refuse(given, ["model"], "logistic regression")
        kind = {"kind": "logistic"}
    if model.kind == "formula":
        _refuse(given, ["logistic", "model"], "a typed loss")
    for name in _among(_among(given, MODEL_FLAGS), Model.model_fields):
        try:
            model.replace(**kind).require(name)
        except InputError as error:
            raise InputError(str(error).replace(name, flag(name), 1)) from None
    return kind | _among(given, MODEL_FLAGS)


def _columns(table: Table, model: dict[str, Any]) -> dict[str, Any]:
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


def _report(result: Run, scene: Scene) -> str:
    summary, sample = result.summary(), result.problem.fit and result.problem.fit.sample
    optimum, lines = summary["optimum"], {}
    if scene.data.table and scene.data.table.notes:
        lines["file"] = " ".join(scene.data.table.notes)
    if sample:
        left_out = sum(len(rows) for rows in sample.left_out.values())
        rows = f"{count(summary['rows_used'], 'row')} used, {left_out:,} left out"
        lines["data"] = f"{sample.y_name} on {', '.join(sample.x_names)}: {rows}"
    rate = f" at rate {number(summary['lr'], 6)}" if summary["lr"] else ""
    lines["run"] = f"{summary['solver']}, {count(summary['steps'], 'step')}{rate}"
    lines["weights"] = f"{point(summary['weights'], 6)}, loss {number(summary['loss'], 6)}"
    if summary["coefficients"] != summary["weights"] and None not in summary["coefficients"]:
        lines["in data units"] = point(summary["coefficients"], 6)
    lines["optimum"] = optimum["kind"]
    if optimum["coefficients"]:
        lines["optimum"] = f"{point(optimum['coefficients'], 6)}, loss {number(optimum['loss'], 6)}"
    if summary["lr_limit"]:
        lines["rate limit"] = number(summary["lr_limit"], 6)
    if cures := result.cures():
        lines["try"] = "; ".join(cure.label for cure in cures)
    return "\n".join([summary["message"], "", *(f"{name:<14} {text}" for name, text in lines.items())])
