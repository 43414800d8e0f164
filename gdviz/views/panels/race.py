"""The table of the runs on the stage."""

import numpy as np

from gdviz.diagnosis.diagnosis import Diagnosis
from gdviz.text import number
from gdviz.views.panels.blocks import Block, button, table, text
from gdviz.views.stage import Stage


def rows_touched(diagnosis: Diagnosis, steps: int) -> int:
    """Rows whose residual went into a gradient."""
    problem, settings = diagnosis.trace.problem, diagnosis.trace.settings
    size = settings.rows_per_step(problem.rows) if settings.is_stochastic(problem.rows) else problem.rows
    passes = problem.size if settings.method.in_turn else 1
    if settings.order == "random":
        return passes * steps * size
    epochs, batches = divmod(steps, -(-problem.rows // size))
    return passes * (epochs * problem.rows + batches * size)


def _steps_needed(diagnosis: Diagnosis) -> str:
    arrived, predicted = diagnosis.converged_at[0], diagnosis.predicted_steps[0]
    if np.isfinite(arrived):
        return number(arrived)
    return f"({number(predicted)})" if np.isfinite(predicted) else "–"


def race(stage: Stage) -> list[Block]:
    rows = []
    for index, (name, diagnosis) in enumerate(zip(stage.names, [stage.live, *stage.pinned], strict=True)):
        arrived, taken = diagnosis.converged_at[0], int(diagnosis.trace.ends[0])
        touched = [f"{rows_touched(diagnosis, int(min(arrived, taken))):,}"] if stage.problem.rows else []
        load = button("Swap in", "swap", id=stage.pins[index - 1][0].id) if index else ""
        rows.append([name, diagnosis.verdicts[0].replace("_", " "), _steps_needed(diagnosis), *touched, load])
    head = ["Run", "Verdict", "Steps", *(["Rows touched"] if stage.problem.rows else []), ""]
    advice = "" if stage.pins else "Pin a run, then change its solver, rate, start or loss to race them."
    legend = "Steps: to reach the optimum; in brackets, by theory. Rows: until then, or until the run's end."
    return [table(head, rows), text(legend if stage.problem.rows else legend.split(" Rows")[0], advice)]
