"""Changes that would rescue a run. Each is tried, and offered only if it helps."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gdviz import engine, limits
from gdviz.analysis.diagnosis import Diagnosis
from gdviz.analysis.evidence import widths
from gdviz.analysis.rates import complete, safe_rate
from gdviz.errors import InputError
from gdviz.problems.base import Problem
from gdviz.problems.fit import WeightedSum
from gdviz.settings import Settings
from gdviz.text import Notation, number, rounded, rounded_down

AFFORDABLE = 100_000_000  # operations for trying one cure


@dataclass(frozen=True)
class Cure:
    label: str
    changes: dict[str, Any] = field(default_factory=dict)  # to the run's settings
    scaling: str | None = None


def rescale(problem: WeightedSum, settings: Settings, scaling: str) -> tuple[WeightedSum, Settings]:
    """The same starting line in other coordinates, with a safe rate."""
    rescaled = replace(problem, scaling=scaling)
    start = rescaled.weights_for(problem.coefficients(np.array(settings.start)))
    return rescaled, complete(rescaled, settings.but(start=tuple(start.tolist()), lr=None))


def apply(cure: Cure, problem: Problem, settings: Settings) -> tuple[Problem, Settings]:
    if cure.scaling and isinstance(problem, WeightedSum):
        problem, settings = rescale(problem, settings, cure.scaling)
    return problem, complete(problem, settings.but(**cure.changes))


def shortfall(diagnosis: Diagnosis) -> float:
    """How far the run ends above the best loss known, in a unit that rescaling the columns does not change."""
    trace, optimum = diagnosis.trace, diagnosis.trace.problem.optimum
    late = trace.losses[diagnosis.evidence.late_steps[1, :, 0], 0]
    loss = np.median(late) if diagnosis.evidence.stochastic else trace.losses[-2:, 0].max()
    return float(loss - (optimum.loss or 0))


def helps(before: Diagnosis, after: Diagnosis) -> bool:
    old, new = before.verdicts[0], after.verdicts[0]
    if new == "converged" or new in ("diverging", "cycling", "undecided"):
        return new == "converged"
    if old == "diverging" or before.rules[0] == "left_domain":
        return bool(after.trace.losses[-1, 0] < after.trace.losses[0, 0])
    if before.trace.problem.optimum.loss is None:
        return old == "saddle" and new != old
    sooner = after.predicted_steps[0] < before.predicted_steps[0] / 2
    return bool(shortfall(after) < shortfall(before) * (1 if sooner else 0.5))


@np.errstate(all="ignore")
def cures(diagnosis: Diagnosis, notation: Notation, most: int = 2) -> list[Cure]:
    """For a diagnosis of one run. At most one cure for each setting."""
    problem, settings = diagnosis.trace.problem, diagnosis.trace.settings
    if diagnosis.verdicts[0] in ("converged", "no_optimum") or settings.patience:
        return []
    found: dict[str, Cure] = {}
    for cure in candidates(diagnosis, notation):
        touched = cure.scaling or next(iter(cure.changes))
        steps = cure.changes.get("steps", settings.steps)
        if touched in found or steps * (engine.step_cost(problem, settings) + 2000) > AFFORDABLE:
            continue
        try:
            trial = Diagnosis(engine.run(*apply(cure, problem, settings)))
        except InputError:
            continue
        if helps(diagnosis, trial):
            found[touched] = cure
        if len(found) == most:
            break
    return list(found.values())


def candidates(diagnosis: Diagnosis, notation: Notation) -> Iterator[Cure]:
    """Likely cures, the most direct first."""
    problem, settings, verdict = diagnosis.trace.problem, diagnosis.trace.settings, diagnosis.verdicts[0]
    stochastic, cause, lr = diagnosis.evidence.stochastic, diagnosis.cause, settings.lr

    def use(rate: float) -> Cure:
        return Cure(f"Use {notation.lr} = {number(rate)}", {"lr": rate})

    standardize = []
    if isinstance(problem, WeightedSum) and problem.scaling != "standardize":
        names = problem.sample.x_names
        standardize = [
            Cure(f"Standardize {names[0] if len(names) == 1 else 'the columns'}", scaling="standardize")
        ]
    if cause and cause.kind != "row":
        yield from standardize
    if verdict in ("saddle", "plateau", "local_minimum"):
        start, optimum = np.array(settings.start), problem.optimum.weights
        nudge = widths(problem) * np.resize([0.02, -0.01], problem.size)
        if verdict == "saddle":
            yield Cure("Nudge the start", {"start": tuple(rounded(value, 4) for value in start + nudge)})
        if lr:
            yield from (use(rounded(lr * factor)) for factor in (3, 10))
        if optimum is not None:
            yield Cure("Start nearer", {"start": tuple(rounded(value, 4) for value in optimum + 5 * nudge)})
    if lr and settings.rule.rate:
        if (
            verdict == "noise_floor" or (verdict == "cycling" and not problem.bowl) or settings.rule.adaptive
        ) and settings.schedule == "constant":
            yield Cure("Decay the rate", {"schedule": "cosine"})
        if diagnosis.stability.best and diagnosis.stability.limit:
            yield use(rounded_down(min(diagnosis.stability.best, 0.95 * diagnosis.stability.limit)))
        safe = safe_rate(problem, settings)
        yield from (
            use(rate)
            for rate in (
                [rounded(lr * 10), rounded(lr * 3)]
                if verdict == "converging" and not diagnosis.stability.best
                else []
            )
        )
        yield from (use(rate) for rate in (safe, rounded(min(lr, safe) / 4)) if rate != lr)
    if settings.knobs.get("weight_decay"):
        yield Cure("Turn off weight decay", {"knobs": settings.knobs | {"weight_decay": 0}})
    if settings.rule.family == "Momentum" and settings.knobs["beta"] > 0.5:
        yield Cure("Use β = 0.5", {"knobs": settings.knobs | {"beta": 0.5}})
    yield from standardize
    if stochastic and (size := 8 * settings.rows_per_step(problem.rows)) < problem.rows:
        yield Cure(f"Use batches of {size}", {"batch_size": size})
    if verdict == "converging":
        needed = diagnosis.predicted_steps[0]
        steps = int(rounded(needed * 1.1) if np.isfinite(needed) else 5 * settings.steps)
        if steps <= limits.STEPS // 10:
            yield Cure(f"Take {steps:,} steps", {"steps": steps})
