"""A replayed run in the shape of any other, so that the views, the exports and the API take it as it is."""

from dataclasses import replace
from typing import Any

import numpy as np

from gdviz import engine
from gdviz.cache import Cache, key_of
from gdviz.diagnosis import cures as curing
from gdviz.diagnosis import rates
from gdviz.diagnosis.diagnosis import ROOM, Diagnosis
from gdviz.diagnosis.verdicts import Explanation, Verdict
from gdviz.engine.log import Log
from gdviz.engine.loop import Recorder
from gdviz.engine.settings import Settings
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.replays import thresholds
from gdviz.replays.answer import Answer, answer
from gdviz.replays.finding import Finding
from gdviz.replays.mistakes import RuleSettings, Variant
from gdviz.solvers.theory import Stability
from gdviz.text import NOTATIONS, Notation

FIX = curing.Cure("Run the correct code", {"log": None})
# An entry keeps its problem alive, so that problem's id is not used again.
FINDINGS = Cache[Finding](
    16, lambda found: 10**5 + 100 * found.seen.weights.size + 50 * found.given.rows * found.given.size
)


def finding_for(problem: Problem, log: Log) -> Finding:
    return FINDINGS.get(key_of(id(problem), log), lambda: Finding(problem, log))


def own_columns(problem: Problem, log: Log) -> Problem:
    """The problem under the scaling that the log was made with."""
    finding = finding_for(problem, log)
    shown = finding.match.scaling.shown
    FINDINGS.get(key_of(id(shown), log), lambda: finding)  # there is no need to search that one too
    return shown


def resolve(problem: Problem, settings: Settings) -> Settings:
    """Fill in the start and the rate or, for a log, all the settings of the correct run beside it."""
    if not settings.log:
        return rates.resolve(problem, settings)
    finding = finding_for(problem, settings.log)
    start = _in_terms_of(problem, finding, np.array(finding.settings.start))
    return finding.settings.replace(start=tuple(start.tolist()), log=settings.log)


def diagnose(problem: Problem, settings: Settings, stability: Stability | None = None) -> Diagnosis:
    """Run complete settings, or follow their log, and judge the run."""
    return Replay(problem, settings) if settings.log else Diagnosis(engine.run(problem, settings), stability)


def cures(diagnosis: Diagnosis, notation: Notation) -> list[curing.Cure]:
    """Those of any run, except that no setting cures a mistake."""
    if not isinstance(diagnosis, Replay):
        return curing.cures(diagnosis, notation)
    finding = diagnosis.finding
    if finding.mistake:
        return [] if finding.mistake == "unexplained" else [FIX]
    if diagnosis.verdicts[0] == Verdict.CONVERGED:
        return []
    rerun = diagnose(diagnosis.trace.problem, diagnosis.settings.replace(log=None))
    return curing.cures(rerun, notation)


class Replay(Diagnosis):
    """The trace has the author's path on the given problem. The verdict is made on the author's own."""

    @np.errstate(all="ignore")
    def __init__(self, problem: Problem, settings: Settings) -> None:
        assert settings.log
        self.finding, self.settings = finding_for(problem, settings.log), settings
        self.own = _judged(self.finding)
        path = _in_terms_of(problem, self.finding, self.finding.path)
        super().__init__(_trace(problem, _authors_settings(self.finding, settings), path), self.own.stability)
        self.verdicts, self.converged_at = self.own.verdicts, self.own.converged_at
        self.predicted_steps = self.own.predicted_steps

    def answer(self, notation: Notation = NOTATIONS["w"]) -> Answer:
        return answer(self.finding, self.own.explain(0, notation), notation)

    def facts(self) -> dict[str, Any]:
        """What a summary says of a replayed run alone. A mistake's solver is the one that was meant."""
        finding, match, check = self.finding, self.finding.match, self.finding.loss_check
        known = finding.is_explained
        return {
            "solver": finding.settings.solver if known else None,
            "lr": match.rate if known and finding.settings.method.rate else None,
            "mistake": finding.mistake,
            "also_fits": list(match.also),
            "hyperparameters": finding.settings.hyperparameters | match.values if known else {},
            "batch_size": finding.rule.batch_size,
            "estimated": match.estimated,
            "columns": match.scaling.words or None,
            "loss_convention": finding.convention and finding.convention[0],
            "logged_loss": check and {True: "right", False: "wrong", None: "unknown"}[check.right],
            "parts_at": finding.parts_at,
        }

    def explain(self, run: int = 0, notation: Notation = NOTATIONS["w"]) -> Explanation:
        verdict, found = self.own.explain(0, notation), self.answer(notation)
        lengths = np.cumsum([len(sentence) + 1 for sentence in found.evidence])
        evidence = " ".join(found.evidence[: max(1, int(np.searchsorted(lengths, ROOM)))])
        # A run with a mistake must not look like a success, even if it converges.
        word = verdict.verdict
        if self.finding.mistake == "unexplained":
            word = Verdict.UNDECIDED.value
        elif self.finding.mistake:
            word = "mistake"
        return replace(verdict, verdict=word, title=found.title, headline=found.headline, evidence=evidence)


def _in_terms_of(problem: Problem, finding: Finding, w: Array) -> Array:
    shown, w = finding.match.scaling.shown, finding.match.scaling.to_shown(w)
    return w if shown is problem else problem.weights_for(shown.coefficients(w))


def _is_plain(finding: Finding) -> bool:
    """Whether the steps are exactly those of a solver in the menu, so that its theory holds for them."""
    rule, match = finding.rule, finding.match
    return finding.is_explained and not (rule.variant or rule.decay or match.factors is not None)


def _authors_settings(finding: Finding, settings: Settings) -> Settings:
    """The settings that the author's steps have: their solver's, or those of a rule with no theory."""
    settings = settings.replace(log=None, lr=finding.match.rate if finding.is_explained else settings.lr)
    return settings if _is_plain(finding) else RuleSettings.of(**dict(settings), rule=Variant())


def _judged(finding: Finding) -> Diagnosis:
    """A rounded log hides how close it has come, so the engine's copy of it is judged where there is one."""
    problem, settings, path = finding.problem, _authors_settings(finding, finding.settings), finding.path
    if _is_plain(finding) and finding.match.fit:
        copy = engine.run(problem, settings) if finding.mistake else finding.correct
        slack = (
            thresholds.CLEAR * finding.seen.error[-1] + thresholds.VAGUE * np.abs(path[-1] - path[0]).max()
        )
        if copy.stops[0] or (np.abs(copy.weights[-1, 0] - path[-1]) <= slack).all():
            return Diagnosis(copy)
    known = finding.is_explained and not finding.match.mistake
    return Diagnosis(_trace(problem, settings, path), finding.settings.stability(problem) if known else None)


def _trace(problem: Problem, settings: Settings, path: Array) -> engine.Trace:
    """The path as the engine would have recorded it, up to its last finite loss."""
    recorder = Recorder(problem, settings, path[:1])
    recorder.weights[:, 0] = path
    recorder.check(1, len(path))
    rates = np.array([settings.lr or 1.0])
    return engine.Trace(problem, settings, rates, rates[None], settings.method, *recorder.close(1))
