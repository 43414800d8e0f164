"""A visitor's data file, and the buttons that answer a question about it."""

from dataclasses import dataclass, field

from gdviz.data.options import Ambiguous, ReadOptions
from gdviz.data.workbook import is_workbook, read_workbook
from gdviz.editing import Offer
from gdviz.errors import InputError

SHEET_BUTTONS = 5


@dataclass(frozen=True)
class Upload:
    """A data file, kept so that its reading can be overruled."""

    name: str
    raw: bytes
    chosen: ReadOptions = field(default_factory=ReadOptions)
    found: ReadOptions | None = None  # until it has given a picture
    sheets: tuple[str, ...] = ()


class Refusal(InputError):
    """Why a file, or a column of it, cannot be read yet, with the ways forward."""

    def __init__(self, error: InputError, file: Upload) -> None:
        asks = isinstance(error, Ambiguous)
        super().__init__(str(error).rsplit(" Say which", 1)[0])  # the buttons take the place of options
        choices = list(getattr(error, "choices", []))
        if len(file.sheets) > 1:
            others = [sheet for sheet in file.sheets if sheet != file.chosen.sheet][:SHEET_BUTTONS]
            anew = dict.fromkeys(ReadOptions.model_fields)
            choices += [(f"Read sheet {sheet[:40]}", anew | {"sheet": sheet}) for sheet in others]
        self.offers: list[Offer] = [(label, {"do": "answer", "options": how}) for label, how in choices]
        if not asks:
            self.offers.append(("Choose how to read it", {"do": "offer_reading"}))


def sheets_of(raw: bytes) -> tuple[str, ...]:
    try:
        return read_workbook(raw, None, 0)[2] if is_workbook(raw) else ()
    except InputError:
        return ()
