"""The command-line door."""

import io
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gdviz import editing, lessons, limits, storage
from gdviz.api import Run
from gdviz.data.columns import default_columns, default_target, find_column
from gdviz.data.options import ReadOptions
from gdviz.data.reader import read_table
from gdviz.errors import InputError
from gdviz.exports import standalone
from gdviz.lessons import lesson as lesson_files
from gdviz.player.stage import Stage
from gdviz.scene import Data, Model, Scene
from gdviz.settings import Settings
from gdviz.solvers import KNOBS, SOLVERS
from gdviz.table import Table
from gdviz.text import number, point

OUTPUT = click.Path(dir_okay=False, path_type=Path)
RUN_FLAGS = {
    name: field.description
    for name, field in Settings.model_fields.items()
    if name not in ("knobs", "random_start")
}
RUN_FLAGS |= {"solver": f"One of {', '.join(SOLVERS)}.", "start": "The first weights, or random."}
KNOB_FLAGS = {name: knob.help for name, knob in KNOBS.items()}
MODEL_FLAGS = {name: field.description for name, field in Model.model_fields.items() if field.description}
READ_FLAGS = {name: f"{field.title}." for name, field in ReadOptions.model_fields.items()}


class Door(click.Group):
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


def flags(described: dict[str, Any]) -> Callable[[Any], Any]:
    """An option for each setting. The settings' own models check the values."""

    def add(command: Any) -> Any:
        for name, text in reversed(described.items()):
            command = click.option(
                f"--{name.replace('_', '-')}", name, help=text, multiple=name in ("x", "start")
            )(command)
        return command

    return add


@click.group(cls=Door, invoke_without_command=True)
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
@click.option("--logistic", is_flag=True, help="Logistic regression.")
@click.option("--intercept/--no-intercept", default=None, help="Fit an intercept (the default).")
@flags(MODEL_FLAGS | RUN_FLAGS | KNOB_FLAGS | READ_FLAGS)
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
    if file and any(
        path and path.exists() and path.samefile(file) for path in (html, csv, script, scene_file)
    ):
        raise InputError(f"That would overwrite {file}. Choose another name for the output.")
    scene = _scene(file, {name: value for name, value in options.items() if value not in (None, ())})
    result = Run(scene.problem(), scene.run)
    outputs: list[tuple[Path | None, Callable[[], str]]] = [
        (html, lambda: standalone.of_stage(Stage.of(scene))),
        (csv, result.csv),
        (script, result.script),
        (scene_file, lambda: storage.to_file(editing.settled(scene)).decode()),
    ]
    for path, make in outputs:
        if path:
            path.write_text(make(), encoding="utf-8")
    click.echo(json.dumps(result.summary(), indent=2, allow_nan=False) if as_json else _report(result))


@main.command("lessons")
@click.argument("name", required=False)
@click.option("--html", type=OUTPUT, help="Write the lesson NAME, or a lesson file, as one page.")
def list_lessons(name: str | None, html: Path | None) -> None:
    """List the lessons, or export one."""
    if bool(name) != bool(html):
        raise InputError("To export a lesson, give both its NAME and --html.")
    if name and html:
        lesson = lesson_files.from_file(_content(Path(name))) if Path(name).is_file() else lessons.named(name)
        html.write_text(standalone.of_lesson(lesson), encoding="utf-8")
        return
    for name, lesson in lessons.lessons().items():
        click.echo(f"{name:<18} {lesson.title}")


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(limits.FILE_BYTES + 1)


def _scene(file: Path | None, given: dict[str, Any]) -> Scene:
    if bool(file) + ("example" in given) + ("formula" in given) != 1:
        raise InputError("Give one of FILE, --example and --formula.")
    model = {name: given[name] for name in (*MODEL_FLAGS, "intercept") if name in given}
    if given["logistic"] or "model" in given:
        model |= {"kind": "logistic"} if given["logistic"] else {"kind": "curve", "text": given["model"]}
    run = {name: given[name] for name in RUN_FLAGS if name in given}
    if "start" in run:
        run["start"] = " ".join(run["start"])

    raw = _content(file) if file else b""
    if lesson_files.is_lesson(raw):
        raise InputError(f"{file} is a lesson. Export it with: gdviz lessons FILE --html OUT")
    if storage.is_scene(raw) or "example" in given:
        scene = editing.change(
            storage.from_file(raw) if file else editing.open_example(Scene(), given["example"]), model=model
        )
        if run.get("solver", scene.run.solver) != scene.run.solver:
            run = {"lr": None, "knobs": {}} | run
    elif file:
        source = io.BytesIO(raw)
        source.name = file.name
        table = Table(
            file.name, read_table(source, **{name: given[name] for name in READ_FLAGS if name in given})
        )
        scene = Scene(data=Data(table=table), model=Model.of(**model | _columns(table, model)))
    else:
        scene = Scene(model=Model.of(kind="formula", text=given["formula"]))
    scene = scene.changed(run=run)
    return scene.changed(
        run={"knobs": scene.run.knobs | {name: given[name] for name in KNOBS if name in given}}
    )


def _columns(table: Table, model: dict[str, Any]) -> dict[str, Any]:
    """The columns that were named, and sensible ones for the rest."""
    x = tuple(find_column(table.frame, name) for name in model.get("x", ()))
    y = find_column(table.frame, model["y"]) if "y" in model else None
    if y is None and model.get("kind") == "logistic":
        y = default_target(table.frame.drop(columns=list(x)))
    if not (x and y):
        usual_x, usual_y = default_columns(table.frame)
        y = y or (usual_x if usual_y in x else usual_y)
        x = x or (usual_y if usual_x == y else usual_x,)
    return {"x": x, "y": y}


def _report(result: Run) -> str:
    summary, sample = result.summary(), getattr(result.problem, "sample", None)
    optimum, lines = summary["optimum"], {}
    if sample:
        left_out = sum(len(rows) for rows in sample.left_out.values())
        lines["data"] = (
            f"{sample.y_name} on {', '.join(sample.x_names)}: {summary['rows_used']:,} rows used, {left_out:,} left out"
        )
    lines["run"] = f"{summary['solver']}, {summary['steps']:,} steps" + (
        f" at rate {number(summary['lr'], 6)}" if summary["lr"] else ""
    )
    lines["weights"] = f"{point(summary['weights'], 6)}, loss {number(summary['loss'], 6)}"
    if summary["coefficients"] != summary["weights"] and None not in summary["coefficients"]:
        lines["in data units"] = point(summary["coefficients"], 6)
    lines["optimum"] = (
        f"{point(optimum['coefficients'], 6)}, loss {number(optimum['loss'], 6)}"
        if optimum["coefficients"]
        else optimum["kind"]
    )
    if summary["lr_limit"]:
        lines["rate limit"] = number(summary["lr_limit"], 6)
    if cures := result.cures():
        lines["try"] = "; ".join(cure.label for cure in cures)
    return "\n".join([summary["message"], "", *(f"{name:<14} {text}" for name, text in lines.items())])
