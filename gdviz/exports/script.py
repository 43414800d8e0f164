"""A plain NumPy script that reproduces a run. The problem, solver and schedule each write their part."""

import inspect

from gdviz import limits
from gdviz.engine import Trace
from gdviz.engine.clipping import clipped
from gdviz.errors import InputError
from gdviz.solvers import SOLVERS
from gdviz.text import listing

EPOCHS = {
    "shuffle": "random.permutation(n)",
    "fixed": "np.arange(n)",
    "random": "random.randint(n, size={size})",
}


def why_not(trace: Trace) -> str | None:
    """The reason that this run has no script, if it has none."""
    problem = trace.problem
    if not trace.settings.method.source():
        return f"A script is made for {listing(name for name in SOLVERS if SOLVERS[name].source())}."
    if problem.fit and problem.fit.sample.x.size > limits.SCRIPT_NUMBERS:
        return f"A script holds its data, so it is made for up to {limits.SCRIPT_NUMBERS:,} numbers."
    return None if problem.has_source else "A script is made for a linear or logistic model, or a typed loss."


def script(trace: Trace) -> str:
    if reason := why_not(trace):
        raise InputError(reason)
    problem, settings = trace.problem, trace.settings
    data, gradient = problem.source()
    setup, update = settings.method.source() or ([], [])
    arguments = "w, X=X, y=y" if data else "w"
    blocks = [["import numpy as np"], data, [f"def gradient({arguments}):", *_indented(gradient)]]
    setup = [f"w = np.array({list(settings.start or ())})", f"lr = {settings.lr}", *setup]
    rate = "lr"
    if settings.schedule != "constant":
        factor = settings.rate_schedule.factor
        blocks.append(inspect.getsource(factor).splitlines())
        rate = f"lr * {factor.__name__}(t, {settings.period}, {settings.steps})"
    changes = [f"lr = {dict(settings.used_changes)}.get(t, lr)"] if settings.used_changes else []
    update = [*changes, f"rate = {rate}", *update]
    if settings.longest_gradient:
        blocks.append(inspect.getsource(clipped).splitlines())
        update = [line.replace("gradient(w)", f"clipped(gradient(w), {settings.clip})") for line in update]
    if batches := settings.batches(problem.rows):
        setup += [f"random = np.random.RandomState({settings.seed})", "waiting = []"]
        update = [
            "if len(waiting) == 0:",
            f"    waiting = {EPOCHS[batches.order].format(size=batches.size)}",
            f"rows, waiting = waiting[:{batches.size}], waiting[{batches.size}:]",
            *(line.replace("gradient(w)", "gradient(w, X[rows], y[rows])") for line in update),
        ]
    blocks += [
        [*setup, f"for t in range({trace.result_step(0)}):", *_indented(update)],
        ["print(w.tolist())"],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
