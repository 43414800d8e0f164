"""The words that a run can be given."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Verdict(StrEnum):
    CONVERGED = auto()
    CONVERGING = auto()
    CYCLING = auto()
    DIVERGING = auto()
    NOISE_FLOOR = auto()
    LOCAL_MINIMUM = auto()
    SADDLE = auto()
    PLATEAU = auto()
    NO_OPTIMUM = auto()
    UNDECIDED = auto()

    @property
    def heading(self) -> str:
        return self.replace("_", " ").capitalize() + "."


@dataclass(frozen=True)
class Explanation:
    verdict: str
    title: str
    headline: str
    evidence: str
    warns: bool = False  # the news is bad, whatever the verdict on the training loss

    def __str__(self) -> str:
        return f"{self.title} {self.headline} {self.evidence}".strip()
