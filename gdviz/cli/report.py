"""What `gdviz run` prints."""

from collections.abc import Iterable

from gdviz.api import Run
from gdviz.cli import flags
from gdviz.data.sample import Sample
from gdviz.data.table import Table
from gdviz.scene import Scene
from gdviz.session.editing.notices import differences
from gdviz.text import count, faithful, number, point


def report(result: Run, scene: Scene, cures: Iterable[tuple[str, str]]) -> str:
    """The verdict, then a line for each fact. Each cure comes as its label and its flags."""
    summary, problem = result.summary(), result.problem
    lines = _about_the_data(problem.fit.sample, scene.data.table) if problem.fit else []
    if problem.variables_found:
        lines.append(("formula", problem.variables_found))
    rate = f" at rate {faithful(summary['lr'])}" if summary["lr"] else ""
    kept = "" if summary["best_step"] is None else f", of which step {summary['best_step']:,} is kept"
    lines.append(("run", f"{summary['solver']}, {count(summary['steps'], 'step')}{rate}{kept}"))
    if changed := differences(scene):
        lines.append(("settings", "; ".join(changed)))
    lines.append(("weights", f"{point(summary['weights'], 6)}, loss {number(summary['loss'], 6)}"))
    if summary["validation_loss"] is not None:
        lines.append(("validation", f"loss {number(summary['validation_loss'], 6)}"))
    if summary["coefficients"] != summary["weights"] and None not in summary["coefficients"]:
        lines.append(("in data units", point(summary["coefficients"], 6)))
    optimum = summary["optimum"]
    if optimum["coefficients"]:
        lines.append(("optimum", f"{point(optimum['coefficients'], 6)}, loss {number(optimum['loss'], 6)}"))
    else:
        lines.append(("optimum", optimum["kind"]))
    if summary["lr_limit"]:
        lines.append(("rate limit", number(summary["lr_limit"], 6)))
    for label, words in cures:
        lines += [("try", label), ("  by adding", words)]
    return "\n".join([summary["message"], "", *(f"{name:<14} {text}" for name, text in lines)])


def _about_the_data(sample: Sample, table: Table | None) -> list[tuple[str, str]]:
    """How the file was read and what was left out, then the flags that would do otherwise."""
    lines = [("file", note) for note in table.notes if note not in sample.notices] if table else []
    left_out = sum(len(rows) for rows in sample.left_out.values())
    rows = f"{count(len(sample.y), 'row')} used, {left_out:,} left out"
    lines.append(("data", f"{sample.y_name} on {', '.join(sample.x_names)}: {rows}"))
    lines += [("note", note) for note in (*sample.notes, *sample.notices)]
    choices = [choice for notice in table.notices for choice in notice.choices] if table else []
    if sample.codes_left_out:
        choices.append(("Fit the codes as data", {"keep_codes": True}))
    choices += [
        ("Leave the code out", {"leave_out": (code.column, code.value)}) for code in sample.codes_kept
    ]
    return lines + [("otherwise", answer) for answer in flags.answers(choices)]


def idle_flags(scene: Scene, given: dict[str, object]) -> list[str]:
    """The API and scenes accept a run's setting that its solver has no use for, so it is only pointed out."""
    named = [name for name in flags.RUN if given.get(name, flags.UNSET) != flags.UNSET]
    idle = [name for name in named if not scene.run.applies(name, scene.problem())]
    warnings = [f"{flags.flag(name)} has no effect on this run." for name in idle]
    if scene.data.is_generated and "seed" in given and "data_seed" not in given:
        warnings.append(
            "--seed draws a random start and the order of the rows. --data-seed draws other data."
        )
    return warnings
