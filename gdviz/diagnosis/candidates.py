"""Changes that are worth trying on a failed run, the most direct first."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdviz import limits
from gdviz.diagnosis.causes import outliers, shortened
from gdviz.diagnosis.diagnosis import Diagnosis
from gdviz.diagnosis.rates import safe_rate
from gdviz.diagnosis.verdicts import Verdict
from gdviz.engine.settings import Settings
from gdviz.losses import LOSSES
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.problems.build import with_options
from gdviz.solvers import SOLVERS
from gdviz.text import rounded, rounded_down

STUCK = (Verdict.SADDLE, Verdict.PLATEAU, Verdict.LOCAL_MINIMUM)
SPELLED_WEIGHTS = 16  # a longer start would not fit in a label
SURE_STEPS = 200
SAFE_RATE: dict[str, Any] = {"lr": None, "rate_changes": ()}


@dataclass(frozen=True)
class Candidate:
    """A rate of None becomes a safe one. A heading stands for the first change, in the cure's label."""

    run: dict[str, Any] = field(default_factory=dict)
    model: dict[str, Any] = field(default_factory=dict)
    heading: str = ""


def direct_candidates(failed: Diagnosis) -> Iterator[Candidate]:
    """Those that keep the solver, unless the solver itself proposes another."""
    stats, verdict = failed.statistics, failed.verdicts[0]
    if failed.overfitting[0]:
        yield from (Candidate({"patience": patience}) for patience in (20, 100))
        return
    if verdict == Verdict.CONVERGED:
        yield from _robust_loss(failed)
        return
    if verdict == Verdict.NO_OPTIMUM:
        if stats.problem.linear:
            yield from (Candidate(model={"ridge": ridge}) for ridge in (0.1, 1.0))
        return
    units_first = stats.cause and stats.cause.kind in ("offset", "units")
    own = [Candidate(changes) for changes in stats.method.cures(stats.problem)]
    own_first = verdict == Verdict.CONVERGING and stats.swings[0]
    if units_first:
        yield from _standardizing(failed)
    if stats.cause and stats.cause.kind == "row":
        yield from _robust_loss(failed)
    yield from _new_starts(failed)
    if stats.problem.has_prox:
        yield from own
    yield from _decay(failed)
    if own_first:
        yield from own
    yield from (Candidate(stats.settings.current_rate_as(rate)) for rate in _rates(failed))
    if not own_first:
        yield from own
    if not units_first:
        yield from _standardizing(failed)
    yield from _clipping(failed)
    yield from _more_work(failed)


def sure_candidates(failed: Diagnosis) -> Iterator[Candidate]:
    """Solvers that need no rate, from the same start and then from ever closer to the optimum."""
    problem = failed.trace.problem
    optimum = problem.optimum.weights
    if optimum is None:
        return
    changes = _rescuers(problem, failed.trace.settings)
    yield from map(Candidate, changes)
    if problem.size <= SPELLED_WEIGHTS:
        beside = optimum + _nudge(problem)
        for point, digits in ((beside, 2), (optimum, 2), (optimum, 4), (optimum, 17)):
            yield Candidate(changes[0] | {"start": tuple(rounded(w, digits) + 0.0 for w in point)})


def _rescuers(problem: Problem, settings: Settings) -> list[dict[str, Any]]:
    """The changes that switch to each solver that offers itself as a cure, the most likely first."""
    suitable = [solver for solver in SOLVERS.values() if solver.rescues and not solver.skip(problem)]
    plain = {"batch_size": None, "tolerance": None, "patience": None, "clip": None}
    enough = {"steps": max(settings.steps, SURE_STEPS)}
    return [
        {"solver": solver.name} | plain | (enough if solver.iterative else {})
        for solver in sorted(suitable, key=lambda solver: -solver.rescues)
    ]


def _nudge(problem: Problem) -> Array:
    """A small move, off any axis of symmetry."""
    return problem.widths * np.resize([0.02, -0.01], problem.size)


def _standardizing(failed: Diagnosis) -> Iterator[Candidate]:
    """It keeps the starting line. On a bowl that is already round, only the new rate would help."""
    model, start = failed.trace.problem.linear, failed.statistics.start[0]
    if not model or model.design.scaling == "standardize":
        return
    if model.quadratic and model.quadratic.condition < 2 and not failed.statistics.cause:
        return
    same_line = model.rescaled("standardize").weights_for(model.coefficients(start))
    start = [rounded(w, 3) + 0.0 if model.size <= SPELLED_WEIGHTS else 0.0 for w in same_line]
    names = model.sample.x_names
    heading = f"Standardize {shortened(model, names[0]) if len(names) == 1 else 'the columns'}"
    rate = SAFE_RATE if failed.trace.method.rate else {}
    yield Candidate(rate | {"start": tuple(start)}, {"scaling": "standardize"}, heading)


def _robust_loss(failed: Diagnosis) -> Iterator[Candidate]:
    problem, settings = failed.trace.problem, failed.trace.settings
    if not (problem.fit and (found := outliers(problem))):
        return
    for loss in LOSSES.values():
        if (parameters := loss.against_outliers(found[1])) is not None:
            model = {"loss": loss.name} | parameters
            yield Candidate(SAFE_RATE if settings.method.rate else {}, model)
            yield Candidate(_rescuers(with_options(problem.fit, **model), settings)[0], model)


def _clipping(failed: Diagnosis) -> Iterator[Candidate]:
    """It helps where only some gradients are huge: far up a steep wall, or on a far-out row."""
    settings, problem = failed.trace.settings, failed.trace.problem
    can_clip = settings.applies("clip", problem) and not settings.clip
    if can_clip and failed.verdicts[0] in (Verdict.DIVERGING, Verdict.CYCLING):
        first = float(np.linalg.norm(problem.gradient(failed.statistics.start[0])))
        if 0 < first < np.inf:
            yield from (Candidate({"clip": rounded(first / share, 1)}) for share in (10, 100))


def _new_starts(failed: Diagnosis) -> Iterator[Candidate]:
    problem, verdict = failed.trace.problem, failed.verdicts[0]
    astray = verdict == Verdict.CONVERGING and not failed.statistics.target_is_best[0]
    if verdict not in STUCK and not astray:
        return
    nudge = _nudge(problem)
    unit = 10 ** np.floor(np.log10(problem.widths) - 3)

    def start_at(w: Array) -> Candidate:
        return Candidate({"start": tuple(rounded(value, 6) + 0.0 for value in np.rint(w / unit) * unit)})

    if verdict == Verdict.SADDLE:
        yield start_at(failed.statistics.start[0] + nudge)
    if problem.optimum.weights is not None:
        yield from (start_at(problem.optimum.weights + reach * nudge) for reach in (5, 1))


def _decay(failed: Diagnosis) -> Iterator[Candidate]:
    settings, verdict = failed.trace.settings, failed.verdicts[0]
    restless = verdict == Verdict.NOISE_FLOOR or (verdict == Verdict.CYCLING and not failed.statistics.modes)
    if restless and settings.method.rate and not settings.rate_schedule.decays:
        yield Candidate({"schedule": "cosine"}, heading="Decay the rate by a cosine")


def _rates(failed: Diagnosis) -> Iterator[float]:
    problem, settings, known = failed.trace.problem, failed.trace.settings, failed.stability
    lr, verdict = settings.current_rate, failed.verdicts[0]
    if not (lr and settings.method.rate):
        return
    if known.best and known.limit:
        if (
            verdict == Verdict.CONVERGING
            and failed.predicted_steps[0] > limits.STEPS
            and lr >= known.best / 3
        ):
            return  # the valley is to blame, and the best rate would still need too many steps
        yield rounded_down(min(known.best, 0.95 * known.limit))
    elif verdict in (Verdict.CONVERGING, *STUCK):
        yield from (rounded(lr * 10), rounded(lr * 3))
    safe = safe_rate(problem, settings)
    yield safe
    if verdict not in STUCK:
        yield rounded(min(lr, safe) / 4)


def _more_work(failed: Diagnosis) -> Iterator[Candidate]:
    stats, settings = failed.statistics, failed.trace.settings
    rows = stats.problem.rows
    if stats.stochastic and (size := 8 * settings.rows_per_step(rows)) < rows:
        yield Candidate({"batch_size": size})
    if failed.verdicts[0] in (Verdict.CONVERGING, Verdict.UNDECIDED):
        needed = failed.predicted_steps[0]
        steps = max(10, int(rounded(needed * 1.1)) if needed < np.inf else 5 * settings.steps)
        if steps <= limits.STEPS // 10:
            yield Candidate({"steps": steps}, heading=f"Take {steps:,} steps")
