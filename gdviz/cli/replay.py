"""The command that replays the log of someone's own run."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gdviz import storage
from gdviz.api import ReplayedRun
from gdviz.cli import flags, inputs, outputs
from gdviz.cli.flags import INPUT, OUTPUT
from gdviz.errors import InputError
from gdviz.exports import standalone
from gdviz.scene import replayed
from gdviz.session.editing.notices import differences
from gdviz.text import number
from gdviz.views.stage import Stage


@click.command(cls=flags.Command)
@click.argument("log", type=INPUT)
@click.argument("data", required=False, type=INPUT)
@click.option("--lr", metavar="RATE", help="The learning rate that the code was meant to use.")
@click.option("--example", help="Instead of DATA: a bundled example, such as five.")
@click.option("--formula", help='Instead of DATA: a typed loss, such as "x^2 + 3y^2".')
@click.option("--model", help='A typed model, such as "w0*exp(-w1*x)".')
@click.option("--logistic", is_flag=True, default=None, help="Logistic regression.")
@flags.options(flags.MODEL)
@click.option("--leave-out", nargs=2, multiple=True, metavar="COLUMN NUMBER", help="A code for missing.")
@flags.options(flags.READING | flags.RECIPE)
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
@click.option("--html", type=OUTPUT, help="Write the player as one file.")
@click.option("--csv", type=OUTPUT, help="Write the table of steps.")
@click.option("--scene", type=OUTPUT, help="Write a scene file.")
def replay(log: Path, data: Path | None, lr: str | None, as_json: bool, **options: Any) -> None:
    """Say what the training loop that wrote LOG does on DATA, and what is wrong with it.

    LOG is a CSV file or a print-out with the weights at each step. As LOG, - is standard input.
    """
    given = {name: value for name, value in options.items() if value not in (None, ())}
    paths = {name: given.pop(name) for name in ("html", "csv", "scene") if name in given}
    if bool(data) + ("example" in given) + ("formula" in given) != 1:
        raise InputError("After LOG, give one of DATA, --example and --formula.")
    if log == data:
        raise InputError("LOG and DATA are the same. Give the log of the weights, and then the data.")
    for source in (log, data):
        outputs.check(source, paths.values())
    scene = inputs.scene_of(inputs.read_source(data, given), given)
    scene = replayed.with_log_file(scene, inputs.content(log), log.name, lr, widen="x" not in given)
    result = ReplayedRun(scene.problem(), scene.run)
    shown = scene.changed(view={"panel": "code" if result.summary()["mistake"] else None})
    exports: dict[str, Callable[[], bytes]] = {
        "html": lambda: standalone.of_stage(Stage.of(shown), differences(scene)).encode(),
        "csv": lambda: result.csv().encode(),
        "scene": lambda: storage.to_file(scene),
    }
    outputs.write({path: exports[name]() for name, path in paths.items()})

    for notice in result.summary()["notices"]:
        click.echo(f"gdviz: {notice}", err=True)
    text = json.dumps(result.summary(), indent=2, allow_nan=False) if as_json else _report(result)
    click.echo(text, err=any(map(outputs.is_standard_output, paths.values())))


def _report(result: ReplayedRun) -> str:
    summary, fit, lines = result.summary(), result.problem.fit, []
    if fit:
        lines.append(("data", f"{fit.sample.y_name} on {', '.join(fit.sample.x_names)}"))
    if summary["lr_limit"]:
        lines.append(("rate limit", number(summary["lr_limit"], 6)))
    if not summary["mistake"]:
        lines += [("try", cure.label) for cure in result.cures()]
    return "\n".join([result.report(), "", *(f"{name:<14} {text}" for name, text in lines)]).rstrip()
