"""What a user can say about how a file is read, and the question asked when a file leaves it open."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from gdviz import limits
from gdviz.errors import InputError
from gdviz.frozen import Frozen

Separator = Literal["\t", ";", "|", ",", " "]
SEPARATORS: dict[Separator, str] = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    " ": "spaces",
}
CHOICE_TITLES: dict[str, dict[Any, str]] = {"separator": SEPARATORS, "decimal": {".": "point", ",": "comma"}}


class ReadOptions(Frozen):
    """Whatever is None is worked out from the file."""

    sheet: str | None = Field(default=None, title="Sheet")
    separator: Separator | None = Field(
        default=None, title="Separator", description="A space means any blanks."
    )
    decimal: Literal[".", ","] | None = Field(default=None, title="Decimal mark")
    header: bool | None = Field(default=None, title="The first row names the columns")
    skip: int | None = Field(default=None, ge=0, le=limits.ROWS, title="Lines above the table")
    day_first: bool | None = Field(default=None, title="Dates put the day first")


@dataclass(frozen=True)
class Notice:
    """A note that a user must not miss. Each choice is a label, and the options that read the file so."""

    text: str
    choices: tuple[tuple[str, dict[str, Any]], ...] = ()


class Ambiguous(InputError):
    """A file with more than one reading. Each choice is a label, and the options that settle it."""

    def __init__(self, message: str, choices: list[tuple[str, dict[str, Any]]] | None = None) -> None:
        super().__init__(message)
        self.choices = choices or []
