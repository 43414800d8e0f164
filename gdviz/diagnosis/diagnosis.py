"""Verdicts for a batch of runs, with the figures and the sentences that back them."""

from dataclasses import dataclass

import numpy as np

from gdviz.diagnosis.causes import Cause
from gdviz.diagnosis.readings import Readings
from gdviz.diagnosis.rules import RULES, judge
from gdviz.diagnosis.sentences import Speaker
from gdviz.diagnosis.statistics import RunStatistics
from gdviz.engine import Trace
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array
from gdviz.solvers.theory import Stability
from gdviz.text import NOTATIONS, Notation


@dataclass(frozen=True)
class Explanation:
    verdict: str
    headline: str
    evidence: str

    @property
    def title(self) -> str:
        return self.verdict.replace("_", " ").capitalize() + "."

    def __str__(self) -> str:
        return f"{self.title} {self.headline} {self.evidence}".strip()


class Diagnosis:
    """Runs that have blown up hold huge numbers, so every measurement here ignores overflow."""

    def __init__(self, trace: Trace, stability: Stability | None = None) -> None:
        self.trace, self.statistics = trace, RunStatistics(trace, stability)
        self.stability, self.readings = self.statistics.stability, Readings(self.statistics)
        with np.errstate(all="ignore"):
            self.rules = judge(self.statistics)
        self.verdicts = [RULES[name].verdict for name in self.rules]

    @property
    @np.errstate(all="ignore")
    def cause(self) -> Cause | None:
        return self.readings.cause

    @lazy
    @np.errstate(all="ignore")
    def converged_at(self) -> Array:
        """The first step from which each run stays at the optimum; infinite if it has not converged."""
        converged = np.array(self.verdicts) == "converged"
        return np.where(converged, self.statistics.settled_at if converged.any() else 0, np.inf)

    @lazy
    @np.errstate(all="ignore")
    def predicted_steps(self) -> Array:
        """The same by theory, even beyond the end of the run; infinite where theory gives none."""
        return np.where(np.array(self.verdicts) == "diverging", np.inf, self.statistics.predicted)

    @np.errstate(all="ignore")
    def explain(self, run: int = 0, notation: Notation = NOTATIONS["w"]) -> Explanation:
        speaker = Speaker(self.readings, run, notation)
        return Explanation(self.verdicts[run], *speaker.say(self.rules[run]))
