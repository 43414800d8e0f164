"""The command that replays the log of someone's own run."""

from pathlib import Path
from typing import Any

import click

from gdviz.api import ReplayedRun
from gdviz.cli import flags, inputs, outputs, results
from gdviz.cli.flags import INPUT
from gdviz.errors import InputError
from gdviz.scene import replayed
from gdviz.text import number


@click.command(cls=flags.Command)
@click.argument("log", type=INPUT)
@click.argument("data", required=False, type=INPUT)
@click.option("--lr", metavar="RATE", help="The learning rate that the code was meant to use.")
@flags.problem_options("DATA")
@flags.result_options
def replay(log: Path, data: Path | None, lr: str | None, as_json: bool, **options: Any) -> None:
    """Say what the training loop that wrote LOG does on DATA, and what is wrong with it.

    LOG is a CSV file or a print-out with the weights at each step. As LOG, - is standard input.
    """
    given, paths = results.split(options)
    if bool(data) + ("example" in given) + ("formula" in given) != 1:
        raise InputError("After LOG, give one of DATA, --example and --formula.")
    if log == data:
        raise InputError("LOG and DATA are the same. Give the log of the weights, and then the data.")
    for source in (log, data):
        outputs.check(source, paths.values())
    scene = inputs.scene_of(inputs.read_source(data, given), given)
    scene = replayed.with_log_file(scene, inputs.content(log), log.name, lr, widen="x" not in given)
    result = ReplayedRun(scene.problem(), scene.run)
    summary = result.summary()
    results.write(paths, result, scene.changed(view={"panel": "code" if summary["mistake"] else None}))
    results.show(results.as_json(result) if as_json else _report(result), summary["notices"], paths)


def _report(result: ReplayedRun) -> str:
    summary, fit, lines = result.summary(), result.problem.fit, []
    if fit:
        lines.append(("data", f"{fit.sample.y_name} on {', '.join(fit.sample.x_names)}"))
    if summary["lr_limit"]:
        lines.append(("rate limit", number(summary["lr_limit"], 6)))
    if not summary["mistake"]:
        lines += [("try", cure.label) for cure in result.cures()]
    return "\n".join([result.report(), "", *(f"{name:<14} {text}" for name, text in lines)]).rstrip()
