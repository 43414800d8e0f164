"""Changes that would rescue a run. Each is tried, and offered only if it helps."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdviz import budgets, engine
from gdviz.diagnosis.candidates import Candidate, direct_candidates, sure_candidates
from gdviz.diagnosis.diagnosis import Diagnosis
from gdviz.diagnosis.rates import resolve
from gdviz.diagnosis.verdicts import Verdict
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.problems.base import Problem
from gdviz.problems.build import with_options
from gdviz.problems.linear import LinearModel
from gdviz.problems.options import Options
from gdviz.text import Notation, count, exact, listing

MOST = 2
RESTLESS = (Verdict.DIVERGING, Verdict.CYCLING, Verdict.NOISE_FLOOR)


@dataclass(frozen=True)
class Cure:
    """`run` changes the run's settings and `model` the problem's options. The label states all of it."""

    label: str
    run: dict[str, Any] = field(default_factory=dict)
    model: dict[str, Any] = field(default_factory=dict)


def apply(cure: Cure, problem: Problem, settings: Settings) -> tuple[Problem, Settings]:
    if cure.model and problem.fit:
        problem = with_options(problem.fit, **cure.model)
    return problem, resolve(problem, settings.replace(**cure.run))


def rescale(problem: LinearModel, settings: Settings, scaling: str) -> tuple[LinearModel, Settings]:
    """The same starting line in other coordinates, with a safe rate."""
    rescaled = problem.rescaled(scaling)
    start = rescaled.weights_for(problem.coefficients(np.array(settings.start)))
    return rescaled, resolve(rescaled, settings.replace(start=tuple(start.tolist()), lr=None))


@np.errstate(all="ignore")
def cures(diagnosis: Diagnosis, notation: Notation) -> list[Cure]:
    """For a diagnosis of one run. If the optimum is known, one of the cures reaches it."""
    if diagnosis.trace.stops[0] == "patience":
        return []
    trials = Trials(diagnosis, notation)
    found = trials.helpful(direct_candidates(diagnosis), MOST, budgets.CURES)
    arrived = diagnosis.verdicts[0] == Verdict.CONVERGED
    if arrived or diagnosis.overfitting[0] or any(converges for _, converges in found[:1]):
        return [cure for cure, _ in found]
    sure = [cure for cure, converges in found if converges]
    sure = sure or trials.first_that_converges(sure_candidates(diagnosis))
    partial = [cure for cure, converges in found if not converges]
    # What calms a restless run teaches more than another solver does, so it comes first.
    if diagnosis.verdicts[0] in RESTLESS:
        return [*partial[:1], *sure, *partial[1:]][:MOST]
    return [*sure, *partial][:MOST]


class Trials:
    """Runs candidates for one failed run."""

    def __init__(self, failed: Diagnosis, notation: Notation) -> None:
        self.failed, self.notation = failed, notation
        self.problem, self.settings = failed.trace.problem, failed.trace.settings

    def helpful(self, candidates: Iterable[Candidate], most: int, budget: float) -> list[tuple[Cure, bool]]:
        """Each cure, and whether it converges. There is at most one for each setting."""
        overhead = budgets.STEP_OVERHEAD * (1 if self.failed.statistics.modes else 4)
        step_cost = engine.step_cost(self.problem, self.settings) + overhead
        budget = max(budget, 2 * step_cost * self.settings.steps)
        found: dict[str, tuple[Cure, bool]] = {}
        for candidate in candidates:
            setting = next(iter(candidate.model | candidate.run))
            cost = step_cost * candidate.run.get("steps", self.settings.steps)
            if setting in found or cost > budget:
                continue
            budget -= cost
            if (tried := self._run(candidate)) and _helps(self.failed, tried[1]):
                found[setting] = tried[0], tried[1].verdicts[0] == Verdict.CONVERGED
            if len(found) == most:
                break
        return list(found.values())

    def first_that_converges(self, candidates: Iterable[Candidate]) -> list[Cure]:
        for candidate in candidates:
            if (tried := self._run(candidate)) and tried[1].verdicts[0] == Verdict.CONVERGED:
                return [tried[0]]
        return []

    def _run(self, candidate: Candidate) -> tuple[Cure, Diagnosis] | None:
        try:
            problem, settings = apply(Cure("", candidate.run, candidate.model), self.problem, self.settings)
            changed = {
                name: settings.get(name)
                for name in candidate.run
                if settings.get(name) != self.settings.get(name)
            }
            if not (changed or candidate.model):
                return None
            label = _label(candidate, changed, self.notation)
            return Cure(label, changed, candidate.model), Diagnosis(engine.run(problem, settings))
        except InputError:
            return None


def _helps(before: Diagnosis, after: Diagnosis) -> bool:
    old, new, trace = before.verdicts[0], after.verdicts[0], after.trace
    if before.overfitting[0] and trace.validation is not None and before.trace.validation is not None:
        return bool(trace.validation[trace.result_step(0), 0] < before.trace.validation[-1, 0])
    if new in (Verdict.CONVERGED, Verdict.DIVERGING, Verdict.CYCLING) or trace.stops[0] == "domain":
        return new == Verdict.CONVERGED
    first, last = trace.losses[[0, -1], 0]
    if not (last < first or old == Verdict.NOISE_FLOOR):
        return False
    if old == Verdict.DIVERGING or before.trace.stops[0] == "domain":
        return True
    if old == Verdict.CONVERGED:
        return False
    if before.trace.problem.optimum.loss is None:
        freed = new not in (old, Verdict.UNDECIDED)
        return freed and (trace.problem is not before.trace.problem or last < before.trace.losses[-1, 0])
    sooner = after.predicted_steps[0] < before.predicted_steps[0] / 2
    return _shortfall(after) < _shortfall(before) * (1 if sooner else 0.5)


def _shortfall(diagnosis: Diagnosis) -> float:
    """How far the run ends above the best loss known, which rescaling does not change."""
    stats, losses = diagnosis.statistics, diagnosis.trace.losses[:, 0]
    late = np.median(losses[stats.quarters[3, :, 0]]) if stats.stochastic else losses[-2:].max()
    return float(late - (stats.problem.optimum.loss or 0))


def _label(candidate: Candidate, run: dict[str, Any], notation: Notation) -> str:
    """The candidate's heading stands for its first change, and every other change is spelled out."""
    phrases = [_phrase(name, value, notation) for name, value in (candidate.model | run).items()]
    if not candidate.heading:
        return f"Use {listing(phrases)}"
    return f"{candidate.heading}, with {listing(phrases[1:])}" if phrases[1:] else candidate.heading


def _phrase(name: str, value: Any, notation: Notation) -> str:
    setting = (Options.declared() | Settings.declared())[name]
    if name == "start":
        return f"the start ({', '.join(map(exact, value))})" if any(value) else "a start at zero"
    if name == "steps":
        return count(value, "step")
    if name == "batch_size":
        return f"batches of {value}" if value else "all the rows"
    if name == "rate_changes":
        changes = [f"{notation.lr} = {exact(rate)} from step {step}" for step, rate in value]
        return listing(changes) if changes else "no change of rate"
    if value is None:
        return "no clipping" if name == "clip" else f"no {name}"
    if setting.choices:
        return setting.choices[value] if name == "solver" else f"the {setting.choices[value]} {name}"
    symbol = {"lr": notation.lr, "beta": "β"}.get(name, name.replace("_", " "))
    return f"{symbol} = {exact(value)}"
