"""What theory says, beside what the run did."""

import numpy as np

from gdviz import budgets, engine
from gdviz.diagnosis.cures import rescale
from gdviz.diagnosis.diagnosis import Diagnosis
from gdviz.engine.settings import Settings
from gdviz.numerics.quadratic import Quadratic
from gdviz.problems.linear import LinearModel
from gdviz.problems.options import SCALINGS
from gdviz.solvers.theory import Stability
from gdviz.text import number, rounded, rounded_down
from gdviz.views.figures import maps as pictures
from gdviz.views.panels.blocks import Block, button, equation, figure, heading, named_values, table, text
from gdviz.views.stage import Stage
from gdviz.views.tracks import frames


def _or_dash(value: float | None) -> str:
    return number(value) if value is not None and np.isfinite(value) else "–"


def theory(stage: Stage) -> list[Block]:
    problem = stage.problem
    blocks = [equation(line, stage.notation) for line in problem.latex(stage.notation)]
    note = text(stage.notation.write(stage.stability.note), problem.optimum.note)
    if problem.quadratic:
        blocks += [_key_numbers(stage, problem.quadratic), note, _error_by_axis(stage, problem.quadratic)]
    else:
        blocks += [note, *_curvature_on_path(stage)]
    if problem.linear and problem.quadratic and problem.linear.design.intercept:
        blocks += _scalings(stage, problem.linear)
    return blocks


def _steps(count: float) -> str:
    return f"{number(count)} steps" if np.isfinite(count) else "–"


def _key_numbers(stage: Stage, quadratic: Quadratic) -> Block:
    live, limits = stage.live, stage.stability
    return named_values(
        {
            "L": _or_dash(quadratic.eigenvalues[0]),
            "μ": _or_dash(quadratic.eigenvalues[-1]),
            "κ = L/μ": _or_dash(quadratic.condition),
            "Limit": _or_dash(limits.limit),
            f"Best {stage.notation.lr}": _or_dash(_best_rate(limits)),
            "Predicted": _steps(live.predicted_steps[0]),
            "Actual": _steps(live.converged_at[0]),
        }
    )


def _best_rate(limits: Stability) -> float | None:
    """In a narrow valley the best rate is a hair under the limit, and rounding it up would diverge."""
    if limits.best and limits.limit and rounded(limits.best, 3) >= limits.limit:
        return rounded_down(0.9999 * limits.best, 3)
    return limits.best


def _error_by_axis(stage: Stage, quadratic: Quadratic) -> Block:
    trace, modes = stage.live.trace, stage.live.statistics.modes
    steps, axes = frames(min(int(trace.ends[0]), 60), 61), [0, -1][: len(quadratic.eigenvalues)]
    errors = quadratic.components(trace.weights[steps, 0])
    names = ["steep axis", "shallow axis"][: len(axes)] if len(axes) > 1 else ["error"]
    if modes and stage.settings.has_constant_rate and not stage.settings.clip:
        for i, factor in enumerate(modes.factor[0, axes]):
            size = abs(factor) if factor.imag else factor.real
            digits = int(np.clip(2 - np.log10(abs(1 - abs(size)) + 1e-16), 3, 13))
            swinging = ", swinging" if abs(factor.imag) > 1e-6 else ""
            names[i] += f": × {number(round(size, digits + 2), digits)} a step{swinging}"
    return figure(pictures.error_split(steps, errors[:, axes] / (np.linalg.norm(errors[0]) or 1), names))


def _curvature_on_path(stage: Stage) -> list[Block]:
    trace, settings = stage.live.trace, stage.settings
    if settings.method.rate != "gradient" or not stage.problem.smooth:  # at a kink, curvature says nothing
        return []
    affordable = budgets.HESSIANS_WORK / (stage.problem.cost * stage.problem.size)
    steps = frames(int(trace.ends[0]), int(np.clip(affordable, 12, 400)))
    hessians = stage.problem.hessian(trace.weights[steps, 0])
    finite = np.isfinite(hessians.sum(axis=(1, 2)))
    steepest = np.where(
        finite, np.linalg.eigvalsh(np.where(finite[:, None, None], hessians, 0))[:, -1], np.nan
    )
    rates = trace.rates_at(np.minimum(steps, max(trace.ends[0] - 1, 0)), 0)
    return [figure(pictures.rate_times_curvature(steps, rates * steepest, stage.notation))]


def _scalings(stage: Stage, problem: LinearModel) -> list[Block]:
    rows = []
    plain = Settings.of(solver="gd", start=stage.settings.start, steps=0)
    for scaling, name in SCALINGS.items():
        rescaled, settings = rescale(problem, plain, scaling)
        limits = settings.stability(rescaled)
        steps = Diagnosis(engine.run(rescaled, settings), limits).predicted_steps[0]
        condition = rescaled.quadratic.condition if rescaled.quadratic else None
        use = button("Use", "change", model={"scaling": scaling})
        values = [_or_dash(value) for value in (condition, limits.limit, steps)]
        rows.append([name, *values, "in use" if scaling == problem.design.scaling else use])
    return [
        heading("Plain descent from the same line, with the columns rescaled"),
        table(["Columns", "κ", "Limit", f"Steps at {stage.notation.lr} ≈ 1/L", ""], rows),
    ]
