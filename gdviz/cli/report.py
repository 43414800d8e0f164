"""What `gdviz run` prints."""

from collections.abc import Iterable

from gdviz.api import Run
from gdviz.cli import flags
from gdviz.data.codes import suspect_codes
from gdviz.scene import Scene
from gdviz.text import NOTATIONS, count, number, point


def report(result: Run, scene: Scene, cures: Iterable[tuple[str, str]]) -> str:
    """The verdict, then a line for each fact. Each cure comes as its label and its flags."""
    summary, problem = result.summary(), result.problem
    lines = []
    if table := scene.data.table:
        notices = [notice.text for notice in table.notices]
        lines += [("file", note) for note in table.notes if note not in notices]
    if problem.fit:
        sample = problem.fit.sample
        left_out = sum(len(rows) for rows in sample.left_out.values())
        rows = f"{count(summary['rows_used'], 'row')} used, {left_out:,} left out"
        lines.append(("data", f"{sample.y_name} on {', '.join(sample.x_names)}: {rows}"))
    lines += [("note", note) for note in about_the_data(scene)]
    if scene.model.text:
        lines.append(("variables", ", ".join(problem.names(NOTATIONS["w"]))))
    rate = f" at rate {flags.as_word(summary['lr'])}" if summary["lr"] else ""
    kept = "" if summary["best_step"] is None else f", of which step {summary['best_step']:,} is kept"
    lines.append(("run", f"{summary['solver']}, {count(summary['steps'], 'step')}{rate}{kept}"))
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


def about_the_data(scene: Scene) -> list[str]:
    """What was skipped or left out, and the numbers that may stand for "missing"."""
    table, fit = scene.data.table, scene.problem().fit
    if not (table and fit):
        return []
    notes = [" ".join([notice.text, *flags.answers(notice.choices)]) for notice in table.notices]
    notes += fit.sample.notes
    notes += [f"{count(len(rows), 'row')} left out: {why}." for why, rows in fit.sample.left_out.items()]
    for code in suspect_codes(fit.sample):
        remedy = flags.as_text({"leave_out": (code.column, code.value)})
        notes.append(f"If {number(code.value, 7)} in {code.column} stands for missing, add {remedy}")
    return notes


def idle_flags(scene: Scene, given: dict[str, object]) -> list[str]:
    """The API and scenes accept a run's setting that its solver has no use for, so it is only pointed out."""
    named = [name for name in flags.RUN if given.get(name, flags.UNSET) != flags.UNSET]
    idle = [name for name in named if not scene.run.applies(name, scene.problem())]
    return [f"{flags.flag(name)} has no effect on this run." for name in idle]
