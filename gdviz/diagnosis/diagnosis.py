"""Verdicts for a batch of runs, with the figures and the sentences that back them."""

import numpy as np

from gdviz.diagnosis import thresholds
from gdviz.diagnosis.report import Report
from gdviz.diagnosis.rules import judge
from gdviz.diagnosis.statistics import RunStatistics
from gdviz.diagnosis.verdicts import Explanation, Verdict
from gdviz.engine import Trace
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array, Mask
from gdviz.solvers.theory import Stability
from gdviz.text import NOTATIONS, Notation, number

ROOM = 210  # characters of evidence that can be read on a projector


class Diagnosis:
    """Runs that have blown up hold huge numbers, so every measurement here ignores overflow."""

    def __init__(self, trace: Trace, stability: Stability | None = None) -> None:
        self.trace, self.statistics = trace, RunStatistics(trace, stability)
        self.stability = self.statistics.stability
        with np.errstate(all="ignore"):
            self.rules = judge(self.statistics)
        self.verdicts = [rule.verdict.value for rule in self.rules]

    @lazy
    @np.errstate(all="ignore")
    def converged_at(self) -> Array:
        """The first step from which each run stays at the optimum; infinite if it has not converged."""
        converged = np.array(self.verdicts) == Verdict.CONVERGED
        return np.where(converged, self.statistics.settled_at if converged.any() else 0, np.inf)

    @lazy
    @np.errstate(all="ignore")
    def predicted_steps(self) -> Array:
        """The same by theory, even beyond the end of the run; infinite where theory gives none."""
        return np.where(np.array(self.verdicts) == Verdict.DIVERGING, np.inf, self.statistics.predicted)

    @lazy
    @np.errstate(all="ignore")
    def overfitting(self) -> Mask:
        """The validation loss fell and has clearly risen again, while the training loss went on down."""
        held, losses, runs = self.trace.validation, self.trace.losses, self.statistics.runs
        if held is None:
            return self.statistics.every(False)
        best = self.trace.best_steps
        typical = np.median(held[self.statistics.quarters[3], runs], axis=0)
        worse = np.minimum(held[-1], typical) > thresholds.OVERFITTING * held[best, runs]
        settling = np.isin(self.verdicts, [Verdict.CONVERGED, Verdict.CONVERGING])
        return settling & worse & (best > 0) & (losses[-1] < losses[best, runs])

    @np.errstate(all="ignore")
    def explain(self, run: int = 0, notation: Notation = NOTATIONS["w"]) -> Explanation:
        report, verdict = Report(self.statistics, run, notation), self.rules[run].verdict
        headline, evidence = self.rules[run].explain(report)
        if self.trace.validation is None:
            return Explanation(
                verdict.value, verdict.heading, headline, _fitted(report.stopping(), *evidence)
            )

        held, best = self.trace.validation[:, run], int(self.trace.best_steps[run])
        lowest = f"The validation loss was lowest at step {best:,}: {number(held[best], 4)}"
        if report.stop == "patience" and verdict != Verdict.DIVERGING:
            kept = f"It keeps that step, where {notation.E} = {number(self.trace.losses[best, run], 4)}."
            headline = f"Patience ran out at step {report.steps:,}."
            return Explanation(verdict.value, "Stopped early.", headline, _fitted(f"{lowest}.", kept))
        if report.settings.patience:
            evidence = [f"{lowest}. It keeps that step.", *evidence]
        elif self.overfitting[run]:
            seen = _fitted(f"{lowest}, against {number(held[-1], 4)} now.", report.progress_to_best())
            headline = "The fit has got worse on the validation rows."
            return Explanation(verdict.value, "Overfitting.", headline, seen, warns=True)
        else:
            evidence = [*evidence, f"The validation loss is {number(held[-1], 4)}."]
        return Explanation(verdict.value, verdict.heading, headline, _fitted(report.stopping(), *evidence))


def _fitted(*sentences: str) -> str:
    """The sentences that there is room for."""
    text = ""
    for sentence in filter(None, sentences):
        if not text or len(text) + len(sentence) < ROOM:
            text = f"{text} {sentence}".strip()
    return text
