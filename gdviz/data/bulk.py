"""The middle of a large text file, split by pandas where that is installed.

The two ends of the file are read as any file is, and show what each column holds. If the middle does
not simply go on in the same way, the whole file is read row by row.
"""

import io
from importlib.util import find_spec
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdviz.data.cells import Rows
from gdviz.data.delimited import TextFile
from gdviz.data.grid import Grid
from gdviz.errors import InputError

END_LINES = 100  # at each end
FEWEST_LINES = 5000  # below this, pandas saves less time than it takes to import
USUAL_GAPS = ["", "NA", "N/A", "NaN", "nan", "null", "NULL"]  # as programs write them


class NotClean(InputError):
    """The middle of the file needs a closer look."""


def is_large(file: TextFile) -> bool:
    return file.last_line - file.first_line > FEWEST_LINES and find_spec("pandas") is not None


class Middle:
    def __init__(self, file: TextFile) -> None:
        text, start, end = file.text, 0, len(file.text) - 1
        for _ in range(END_LINES):
            start, end = text.find("\n", start) + 1, text.rfind("\n", 0, end)
        self.text, self.delimiter = text[start : end + 1], file.delimiter
        self.lines = np.arange(file.first_line + END_LINES, file.last_line - END_LINES + 1)
        top, bottom = file.rows(text[:start], file.first_line), file.rows(text[end + 1 :], self.lines[-1] + 1)
        if len(self.text) / len(self.lines) > 3 * (len(text) - len(self.text)) / (2 * END_LINES):
            raise NotClean  # its lines are far longer than those at the ends, and one may be enormous
        self.ends = Grid.of(chain(top, bottom))

    def place(self, lines: Rows) -> int:
        """Where the middle belongs among the rows of data at the ends, which must reach up to it."""
        place = int(lines.searchsorted(self.lines[0]))
        if place < END_LINES / 5 or lines[place - 1 : place + 1].tolist() != [
            self.lines[0] - 1,
            self.lines[-1] + 1,
        ]:
            raise NotClean
        return place

    def split(self, width: int, numeric: set[Any], decimal: str) -> list[NDArray[Any]]:
        """Its columns: floats at the `numeric` places, and text at the others."""
        import pandas as pd

        try:
            frame = pd.read_csv(
                io.BytesIO(self.text.encode()),
                sep=r"\s+" if self.delimiter == " " else self.delimiter,
                header=None,
                dtype={place: float if place in numeric else object for place in range(width)},
                decimal=decimal,
                na_values=dict.fromkeys(numeric, USUAL_GAPS),
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
        except ValueError as error:
            raise NotClean from error
        columns = [column.to_numpy() for _, column in frame.items()]
        gaps = [np.isnan(column) for column in columns if column.dtype == float]
        # A row without numbers is no data, and between blanks nothing says which number a short row lacks.
        odd = np.any(gaps) if self.delimiter == " " else np.all(gaps, axis=0).any()
        comments = 0 not in numeric and any(mark in self.text and f"\n{mark}" in self.text for mark in "#%/")
        if frame.shape != (len(self.lines), width) or odd or comments:
            raise NotClean
        return columns
