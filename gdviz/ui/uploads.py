"""A visitor's data file, and the buttons that answer a question about it."""

from dataclasses import dataclass, field
from typing import Any

from gdviz.data.options import Ambiguous, ReadOptions
from gdviz.data.workbook import is_workbook, read_workbook
from gdviz.errors import InputError
from gdviz.session.editing import Offer

SHEET_BUTTONS = 5


@dataclass(frozen=True)
class Upload:
    """A data file, kept so that its reading can be overruled."""

    name: str
    raw: bytes
    chosen: ReadOptions = field(default_factory=ReadOptions)
    found: ReadOptions | None = None  # until it has given a picture
    sheets: tuple[str, ...] = ()

    def other_sheets(self) -> list[Offer]:
        shown = self.chosen.sheet or (self.found and self.found.sheet)
        others = [sheet for sheet in self.sheets if sheet != shown] if len(self.sheets) > 1 else []
        anew = dict.fromkeys(ReadOptions.model_fields)
        return [
            _offer(f"Read sheet {sheet[:40]}", anew | {"sheet": sheet}) for sheet in others[:SHEET_BUTTONS]
        ]


def _offer(label: str, options: dict[str, Any]) -> Offer:
    return label, {"do": "answer", "options": options}


class Refusal(InputError):
    """Why a file, or a column of it, cannot be read yet, with the ways forward."""

    def __init__(self, error: InputError, file: Upload) -> None:
        asks = isinstance(error, Ambiguous)
        super().__init__(str(error).rsplit(" Say which", 1)[0])  # the buttons take the place of options
        self.offers = [_offer(*choice) for choice in getattr(error, "choices", [])] + file.other_sheets()
        if not asks:
            self.offers.append(("Choose how to read it", {"do": "offer_reading"}))


def sheets_of(raw: bytes) -> tuple[str, ...]:
    try:
        return read_workbook(raw, None, 0)[2] if is_workbook(raw) else ()
    except InputError:
        return ()
