"""The middle of a large text file, split by pandas where that is installed.

The two ends of the file are read as any file is, and show what each column holds. pandas takes the blocks
of the middle that simply go on in the same way. The other blocks are read row by row, with the ends.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain
from typing import Any

import numpy as np

from gdviz import progress
from gdviz.data.arrays import Column
from gdviz.data.cells import Rows, reporting
from gdviz.data.delimited import TextFile
from gdviz.data.grid import Grid
from gdviz.errors import InputError

END_LINES = 100  # at each end
FEWEST_LINES = 5000  # below this, pandas saves less time than it takes to import
BLOCK_LENGTHS = (2**20, 2**18, 2**15)  # characters; a block with an odd row is cut to the next length
LONGER_LINES = 3  # lines so many times as long as those at the ends may hide an enormous one
USUAL_GAPS = ["", "NA", "N/A", "NaN", "nan", "null", "NULL"]  # as programs write them


class NotClean(InputError):
    """The whole file must be read row by row."""


class OddBlocks(Exception):
    """The middle has blocks that pandas cannot take. They are in its grid from now on."""


@dataclass(frozen=True)
class Block:
    lines: Rows
    columns: list[Column]

    def column(self, place: int, is_text: bool) -> Column:
        """A row outside the block may have shown that a column holds text, or that there is one more."""
        cells = self.columns[place] if place < len(self.columns) else np.full(len(self.lines), np.nan)
        if is_text == (cells.dtype == object):
            return cells
        if is_text and np.isnan(cells).all():
            return np.full(len(cells), "", object)
        raise NotClean


def is_large(file: TextFile) -> bool:
    return file.last_line - file.first_line > FEWEST_LINES and find_spec("pandas") is not None


class Middle:
    def __init__(self, file: TextFile) -> None:
        text, start, end = file.text, 0, len(file.text) - 1
        for _ in range(END_LINES):
            start, end = text.find("\n", start) + 1, text.rfind("\n", 0, end)
        self.file, self.start, self.stop = file, start, end + 1
        self.lines = range(file.first_line + END_LINES, file.last_line - END_LINES + 1)
        length = self.stop - self.start
        if length / len(self.lines) > LONGER_LINES * (len(text) - length) / (2 * END_LINES):
            raise NotClean
        self.blocks: list[Block] = []
        self.odd: list[tuple[str, int]] = []  # the text and the first line of each other block
        self.decimal = ""  # the mark that the blocks were read with

    def grid(self) -> Grid:
        """The rows that are read one by one."""
        file = self.file
        parts = [(file.text[: self.start], file.first_line), *self.odd]
        last = file.rows(file.text[self.stop :], self.lines.stop)
        return Grid.of(reporting(chain(*(self._whole_rows(*part) for part in parts), last)))

    def _whole_rows(self, text: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
        row: list[str] = []
        for line, row in self.file.rows(text, first_line):
            yield line, row
        if row and row[-1].endswith("\n"):  # a quoted cell goes on in the next block
            raise NotClean

    def is_among(self, lines: Rows) -> bool:
        """Whether the table whose rows are on these lines begins well above the middle, and ends below it."""
        return bool(lines.searchsorted(self.lines.start) >= END_LINES / 5 and lines[-1] >= self.lines.stop)

    def clean_blocks(self, width: int, numeric: set[int], decimal: str) -> list[Block]:
        """Their columns are floats at the `numeric` places, and text at the others."""
        if not self.decimal:
            self.decimal = decimal
            self._split(width, numeric)
            if self.odd:
                raise OddBlocks
        if self.blocks and decimal != self.decimal:
            raise NotClean
        return self.blocks

    def _split(self, width: int, numeric: set[int]) -> None:
        def parts(start: int, stop: int, level: int) -> Iterator[tuple[str, list[Column] | None]]:
            while start < stop:
                progress.tell((start - self.start) / (self.stop - self.start))
                end = self.file.text.find("\n", start + BLOCK_LENGTHS[level], stop) + 1 or stop
                text = self.file.text[start:end]
                columns = self._columns(text, width, numeric)
                if columns is None and level + 1 < len(BLOCK_LENGTHS):
                    yield from parts(start, end, level + 1)
                else:
                    yield text, columns
                start = end

        line = self.lines.start
        for text, columns in parts(self.start, self.stop, 0):
            length = len(columns[0]) if columns else text.count("\n")
            if columns:
                self.blocks.append(Block(np.arange(line, line + length), columns))
            else:
                self.odd.append((text, line))
            line += length
        if line != self.lines.stop:
            raise NotClean

    def _columns(self, text: str, width: int, numeric: set[int]) -> list[Column] | None:
        """None unless each line is an ordinary row."""
        import pandas as pd

        delimiter = self.file.delimiter
        gap_words: dict[Any, list[str]] = dict.fromkeys(numeric, USUAL_GAPS)
        try:
            frame = pd.read_csv(
                io.BytesIO(text.encode()),
                sep=r"\s+" if delimiter == " " else delimiter,
                header=None,
                dtype={place: float if place in numeric else object for place in range(width)},
                decimal=self.decimal,
                na_values=gap_words,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=" " in text,  # only if needed, since it slows the parser
                low_memory=False,  # the blocks are small already
            )
        except ValueError:
            return None
        columns = [column.to_numpy() for _, column in frame.items()]
        gaps = [np.isnan(column) for column in columns if column.dtype == float]
        # A row without numbers is no data, and between blanks nothing says which number a short row lacks.
        lacks_numbers = np.any(gaps) if delimiter == " " else np.all(gaps, axis=0).any()
        has_comment = 0 not in numeric and any(mark in text and f"\n{mark}" in f"\n{text}" for mark in "#%/")
        has_line_break = '"' in text and len(frame) != text.count("\n")
        return None if len(columns) != width or lacks_numbers or has_comment or has_line_break else columns
