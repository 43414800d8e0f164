"""The error that asks which of several readings of a formula is meant."""

from collections.abc import Iterable
from dataclasses import dataclass

from gdviz.errors import InputError


@dataclass(frozen=True)
class Reading:
    """One way to read a formula: a short label, and the whole formula respelled to mean just that."""

    label: str
    text: str


class AmbiguousFormula(InputError):
    """A formula has several plausible readings. The page offers `choices` as buttons."""

    def __init__(self, question: str, *choices: Reading) -> None:
        super().__init__(question, *choices)
        self.question, self.choices = question, choices

    def __str__(self) -> str:
        return " ".join([self.question, *(f"For {c.label}, write “{c.text}”." for c in self.choices)])


def edited(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """The text with each span (start, end) replaced."""
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text
