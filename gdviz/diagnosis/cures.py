"""Changes that would rescue a run. Each is tried, and offered only if it helps."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdviz import budgets, engine, limits
from gdviz.diagnosis.causes import shortened
from gdviz.diagnosis.diagnosis import Diagnosis
from gdviz.diagnosis.rates import resolve, safe_rate
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.problems.linear import LinearModel
from gdviz.text import Notation, number, rounded, rounded_down

STUCK = ("saddle", "plateau", "local_minimum")


@dataclass(frozen=True)
class Cure:
    label: str
    changes: dict[str, Any] = field(default_factory=dict)  # to the run's settings
    scaling: str | None = None


def rescale(problem: LinearModel, settings: Settings, scaling: str) -> tuple[LinearModel, Settings]:
    """The same starting line in other coordinates, with a safe rate."""
    rescaled = problem.rescaled(scaling)
    start = rescaled.weights_for(problem.coefficients(np.array(settings.start)))
    return rescaled, resolve(rescaled, settings.replace(start=tuple(start.tolist()), lr=None))


def apply(cure: Cure, problem: Problem, settings: Settings) -> tuple[Problem, Settings]:
    if cure.scaling and problem.linear:
        problem, settings = rescale(problem.linear, settings, cure.scaling)
    return problem, resolve(problem, settings.replace(**cure.changes))


def shortfall(diagnosis: Diagnosis) -> float:
    """How far the run ends above the best loss known, in a unit that rescaling does not change."""
    e = diagnosis.statistics
    losses = e.trace.losses[:, 0]
    late = np.median(losses[e.quarters[3, :, 0]]) if e.stochastic else losses[-2:].max()
    return float(late - (e.problem.optimum.loss or 0))


def helps(before: Diagnosis, after: Diagnosis) -> bool:
    old, new = before.verdicts[0], after.verdicts[0]
    if new in ("converged", "diverging", "cycling") or after.trace.stops[0] == "domain":
        return new == "converged"
    first, last = after.trace.losses[[0, -1], 0]
    if before.trace.stops[0] == "domain":
        return bool(last < first)
    if (new == "undecided" and not after.statistics.spent[0]) or not (last < first or old == "noise_floor"):
        return False
    if old == "diverging":
        return True
    if before.trace.problem.optimum.loss is None:
        return new != old and bool(last < before.trace.losses[-1, 0])
    sooner = after.predicted_steps[0] < before.predicted_steps[0] / 2
    return bool(shortfall(after) < shortfall(before) * (1 if sooner else 0.5))


@np.errstate(all="ignore")
def cures(diagnosis: Diagnosis, notation: Notation, most: int = 2) -> list[Cure]:
    """For a diagnosis of one run. At most one cure for each setting."""
    problem, settings = diagnosis.trace.problem, diagnosis.trace.settings
    if diagnosis.verdicts[0] in ("converged", "no_optimum") or diagnosis.trace.stops[0] == "patience":
        return []
    simple = problem.quadratic and not diagnosis.statistics.stochastic
    step_cost = engine.step_cost(problem, settings) + budgets.STEP_OVERHEAD * (1 if simple else 4)
    budget = max(budgets.CURES, 2 * step_cost * settings.steps)
    found: dict[str, Cure] = {}
    for cure in candidates(diagnosis, notation):
        touched = cure.scaling or next(iter(cure.changes))
        cost = step_cost * cure.changes.get("steps", settings.steps)
        if touched in found or cost > budget:
            continue
        budget -= cost
        with suppress(InputError):
            if helps(diagnosis, Diagnosis(engine.run(*apply(cure, problem, settings)))):
                found[touched] = cure
        if len(found) >= most:
            break
    return list(found.values())


def candidates(diagnosis: Diagnosis, notation: Notation) -> Iterator[Cure]:
    """Likely cures, the most direct first."""
    units_first = diagnosis.statistics.cause and diagnosis.statistics.cause.kind in ("offset", "units")
    swings = diagnosis.verdicts[0] == "converging" and diagnosis.statistics.swings[0]
    yield from _standardizing(diagnosis) if units_first else ()
    yield from _new_starts(diagnosis)
    yield from _decay(diagnosis)
    yield from _solver_cures(diagnosis) if swings else ()
    for rate in _rates(diagnosis):
        if rate != diagnosis.trace.settings.lr:
            yield Cure(f"Use {notation.lr} = {number(rate)}", {"lr": rate})
    yield from () if swings else _solver_cures(diagnosis)
    yield from () if units_first else _standardizing(diagnosis)
    yield from _more_work(diagnosis)


def _standardizing(diagnosis: Diagnosis) -> Iterator[Cure]:
    """Not on a bowl that is already round, where only the new rate would help."""
    problem = diagnosis.trace.problem
    round_already = problem.quadratic and problem.quadratic.condition < 2 and not diagnosis.statistics.cause
    if problem.linear and problem.linear.design.scaling != "standardize" and not round_already:
        names = problem.linear.sample.x_names
        what = shortened(names[0]) if len(names) == 1 else "the columns"
        yield Cure(f"Standardize {what}", scaling="standardize")


def _new_starts(diagnosis: Diagnosis) -> Iterator[Cure]:
    problem, verdict = diagnosis.trace.problem, diagnosis.verdicts[0]
    astray = verdict == "converging" and not diagnosis.statistics.target_is_best[0]
    if verdict not in STUCK and not astray:
        return
    scale, optimum = problem.widths, problem.optimum.weights
    nudge, unit = scale * np.resize([0.02, -0.01], problem.size), 10 ** np.floor(np.log10(scale) - 3)

    def start_at(w: Array) -> dict[str, Any]:
        return {"start": tuple(rounded(value, 14) + 0.0 for value in np.rint(w / unit) * unit)}

    if verdict == "saddle":
        yield Cure("Nudge the start", start_at(diagnosis.statistics.start[0] + nudge))
    if optimum is not None:
        for reach in (5, 1):
            yield Cure("Start near the best", start_at(optimum + reach * nudge))


def _decay(diagnosis: Diagnosis) -> Iterator[Cure]:
    settings, verdict = diagnosis.trace.settings, diagnosis.verdicts[0]
    restless = verdict == "noise_floor" or (verdict == "cycling" and not diagnosis.statistics.modes)
    if restless and settings.method.rate and not settings.rate_schedule.decays:
        yield Cure("Decay the rate", {"schedule": "cosine"})


def _rates(diagnosis: Diagnosis) -> Iterator[float]:
    problem, settings, known = diagnosis.trace.problem, diagnosis.trace.settings, diagnosis.stability
    lr, verdict = settings.lr, diagnosis.verdicts[0]
    if not (lr and settings.method.rate):
        return
    if known.best and known.limit:
        if verdict == "converging" and diagnosis.predicted_steps[0] > limits.STEPS and lr >= known.best / 3:
            return  # the valley is to blame, and half of for ever is no cure
        yield rounded_down(min(known.best, 0.95 * known.limit))
    elif verdict == "converging" or verdict in STUCK:
        yield from (rounded(lr * 10), rounded(lr * 3))
    safe = safe_rate(problem, settings)
    yield safe
    if verdict not in STUCK:
        yield rounded(min(lr, safe) / 4)


def _solver_cures(diagnosis: Diagnosis) -> Iterator[Cure]:
    for changes in diagnosis.trace.method.cures(diagnosis.trace.problem):
        name, value = next(iter(changes.items()))
        setting = Settings.declared()[name]
        yield Cure(
            f"Use {setting.choices[value]}" if setting.choices else f"Use {setting.title} = {value}", changes
        )


def _more_work(diagnosis: Diagnosis) -> Iterator[Cure]:
    settings, rows = diagnosis.trace.settings, diagnosis.trace.problem.rows
    if diagnosis.statistics.stochastic and (size := 8 * settings.rows_per_step(rows)) < rows:
        yield Cure(f"Use batches of {size}", {"batch_size": size})
    if diagnosis.verdicts[0] in ("converging", "undecided"):
        needed = diagnosis.predicted_steps[0]
        steps = max(10, int(rounded(needed * 1.1)) if needed < np.inf else 5 * settings.steps)
        if steps <= limits.STEPS // 10:
            yield Cure(f"Take {steps:,} steps", {"steps": steps})
