"""What a user can say about how a file is read, and the question asked when a file leaves it open."""

import codecs
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field, field_validator

from gdviz import limits
from gdviz.errors import InputError
from gdviz.frozen import Frozen, shown

Separator = Literal["\t", ";", "|", ",", " "]
SEPARATORS: dict[Separator, str] = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    " ": "spaces",
}
ENCODINGS = {  # for a menu; the option takes any codec's name
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "cp1250": "Central European",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "mac-roman": "Western European (Mac)",
}
CHOICE_TITLES: dict[str, dict[Any, str]] = {
    "separator": SEPARATORS,
    "decimal": {".": "point", ",": "comma"},
    "encoding": ENCODINGS,
}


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
    encoding: str | None = Field(
        default=None,
        title="Encoding",
        description="The name of a text file's codec, such as cp1251 or cp932.",
    )
    transpose: bool | None = Field(default=None, title="The series lie in rows")
    keep_totals: bool | None = Field(
        default=None, title="Keep totals as data", description="Keep rows that sum up the rows above them."
    )

    @field_validator("encoding")
    @classmethod
    def _is_codec(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            "1".encode(name)
            if (known := codecs.lookup(name).name) not in ("idna", "punycode"):  # those are for host names
                return known
        except (LookupError, ValueError):
            pass
        raise InputError(f"There is no encoding {shown(name)}. Give one such as utf-8, cp1251 or cp932.")


@dataclass(frozen=True)
class Notice:
    """A note on something that was skipped or is in doubt, which the API and the command line report too.

    Each choice is a label, and the options that read the file in another way. The page shows an urgent
    notice above the picture, and the others with the notes.
    """

    text: str
    choices: tuple[tuple[str, dict[str, Any]], ...] = ()
    urgent: bool = True


class Ambiguous(InputError):
    """A file with more than one reading. Each choice is a label, and the options that settle it."""

    def __init__(self, message: str, choices: list[tuple[str, dict[str, Any]]] | None = None) -> None:
        super().__init__(message)
        self.choices = choices or []
