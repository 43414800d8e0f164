"""What a rule is."""

from abc import ABC, abstractmethod
from typing import ClassVar

from gdviz.diagnosis.report import Report
from gdviz.diagnosis.statistics import RunStatistics
from gdviz.diagnosis.verdicts import Verdict
from gdviz.numerics.arrays import Mask

Words = tuple[str, list[str]]


class Rule(ABC):
    verdict: ClassVar[Verdict]

    @abstractmethod
    def holds(self, stats: RunStatistics) -> Mask:
        """For each run of the batch."""

    @abstractmethod
    def explain(self, run: Report) -> Words:
        """A short headline, and the sentences of evidence with the most telling first."""
