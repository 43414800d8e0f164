"""A table of named columns, as the reader gives it and a scene holds and stores it."""

import hashlib
import json
import sys
from collections.abc import Container, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from gdviz import limits
from gdviz.data.arrays import Column, as_columns, named_columns
from gdviz.data.cells import Rows, quoted, spread
from gdviz.data.columns import default_columns
from gdviz.data.dates import read_dates
from gdviz.data.options import Ambiguous, Notice
from gdviz.data.values import Variable, values_of
from gdviz.errors import InputError
from gdviz.lazy import lazy

if TYPE_CHECKING:
    import pandas as pd


class StoredTable(BaseModel):
    """A table in a scene file: lists of numbers or of text, with dates as ISO text."""

    model_config = ConfigDict(extra="forbid")

    name: str = Field("table", max_length=300)
    columns: dict[str, list[float | None] | list[str | None]] = Field(min_length=1, max_length=2000)
    dates: list[str] = []


class Table:
    """An immutable table. Two tables are equal when their names and contents are.

    Each column is float64 with NaN for a gap, datetime64 with NaT, or strings (dtype object) with "".

    Args:
        name: The file's name, or a title.
        data: A dict of columns, a DataFrame or another Table.
        notes: How its file was read, in sentences.
        lines: Each row's line in that file, from 1.
        notices: The notes that a user must not miss, such as a skipped total.
    """

    def __init__(
        self,
        name: str,
        data: Any,
        notes: Iterable[str] = (),
        lines: Rows | None = None,
        notices: Iterable[Notice] = (),
    ) -> None:
        self.name, self.notes, self.lines, self.notices = name[:300], tuple(notes), lines, tuple(notices)
        self.columns = {label: _plain(column) for label, column in as_columns(named_columns(data)).items()}
        self.rows = len(next(iter(self.columns.values()), ()))
        self.size = self.rows * len(self.columns)

    def to_frame(self) -> "pd.DataFrame":
        """A DataFrame that shares the table's numbers and dates. Its `attrs` hold the notes and notices."""
        import pandas as pd  # everything else works without it

        columns: dict[str, Any] = dict(self.columns)
        for name in columns:
            if is_text(columns[name]):
                texts = pd.Series(columns[name], dtype="str")
                columns[name] = texts.mask(texts == "")
        frame = pd.DataFrame(columns, copy=False)
        frame.attrs = self.attrs
        return frame

    @property
    def attrs(self) -> dict[Any, Any]:
        return {"notes": list(self.notes), "notices": [notice.text for notice in self.notices]}

    @lazy
    def bytes(self) -> int:
        """About how much memory it takes."""
        texts = [column[spread(self.rows)] for column in self.columns.values() if is_text(column)]
        in_a_row = sum(sum(map(sys.getsizeof, set(some))) / max(1, len(some)) for some in texts)
        return 8 * self.size + int(in_a_row * self.rows)

    def question(self) -> Ambiguous | None:
        """What must be settled before a column of text can be read as dates."""
        for name, column in self.columns.items():
            try:
                values_of(column, name)
            except Ambiguous as question:
                return question
            except InputError:
                continue
        return None

    def default_columns(self) -> tuple[str, str]:
        try:
            return default_columns(self)
        except InputError as error:
            raise self.question() or error from None

    @lazy
    def digest(self) -> str:
        """Names the contents alone, so a link can ask for them."""
        return self._digest(
            lambda column: json.dumps(column.tolist()).encode() if is_text(column) else column.tobytes()
        )

    def format_1_digest(self) -> str:
        """The digest in links of format 1, which hashed text and dates with pandas."""
        if all(column.dtype.kind == "f" for column in self.columns.values()):
            return self.digest
        import pandas as pd

        return self._digest(
            lambda column: pd.util.hash_array(
                pd.Series(column).astype(str).fillna("").to_numpy(object)
            ).tobytes()
        )

    def _digest(self, encode: Any) -> str:
        digest = hashlib.sha256(
            repr([(name, each.dtype.kind) for name, each in self.columns.items()]).encode()
        )
        for column in self.columns.values():
            if column.dtype.kind == "f":  # gaps differ in their bits, so give them all the same ones
                digest.update(np.where(np.isnan(column), np.nan, column).tobytes())
            else:
                digest.update(encode(column))
        return digest.hexdigest()[:32]

    @lazy
    def key(self) -> str:
        """For caches: it covers the name, the notes and the line numbers as well as the contents."""
        about = repr((self.digest, self.name, self.notes, self.notices)).encode()
        return hashlib.sha256(about + (b"" if self.lines is None else self.lines.tobytes())).hexdigest()[:32]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and (self.name, self.digest) == (other.name, other.digest)

    def __repr__(self) -> str:
        return f"Table({self.name!r}, {self.key})"

    def __hash__(self) -> int:
        return hash(self.digest)

    def only(self, names: Container[str]) -> "Table":
        kept = {name: column for name, column in self.columns.items() if name in names}
        return Table(self.name, kept, self.notes, self.lines, self.notices)

    def with_row(self, row: int | None, cells: Mapping[str, Any]) -> "Table":
        """With these cells put in a row, or in a new last row if `row` is None. None makes a gap."""
        columns = {}
        for name, column in self.columns.items():
            if row is None or name in cells:
                place, cell = self.rows if row is None else row, _cell(cells.get(name), column, name)
                column = np.concatenate([column[:place], cell, column[place + 1 :]])
            columns[name] = column
        return Table(self.name, columns)

    def without_row(self, row: int) -> "Table":
        return Table(self.name, {name: np.delete(column, row) for name, column in self.columns.items()})

    def text(self, rows: slice | Rows = slice(None)) -> list[list[str]]:
        """Some rows as text to show, with "" for a gap."""
        columns = [map(_shown, column[rows].tolist()) for column in self.columns.values()]
        return [list(row) for row in zip(*columns, strict=True)]

    def stored(self) -> dict[str, Any]:
        columns = {}
        for name, column in self.columns.items():
            if column.dtype.kind == "f":
                columns[name] = np.where(np.isfinite(column), column, np.array(None)).tolist()
            else:
                columns[name] = [_shown(cell) or None for cell in column.tolist()]
        dates = [name for name, column in self.columns.items() if column.dtype.kind == "M"]
        return {"name": self.name, "columns": columns, "dates": dates}

    @classmethod
    def from_stored(cls, value: Any) -> "Table":
        if isinstance(value, Table):
            return value
        stored = StoredTable.model_validate(value)
        lengths = {len(cells) for cells in stored.columns.values()}
        if len(lengths) > 1:
            raise InputError("The columns of the stored table differ in length.")
        limits.require(max(lengths), limits.ROWS, "rows", "Store a smaller table.")
        dates = {name: _iso_dates(cells) for name, cells in stored.columns.items() if name in stored.dates}
        return cls(stored.name, stored.columns | dates)


def is_text(column: Column) -> bool:
    return column.dtype.kind == "O"


def _plain(column: Column) -> Column:
    if column.dtype.kind == "m":
        return column / np.timedelta64(1, "D")
    return column.astype(float) if column.dtype.kind == "b" else column


def _shown(cell: Any) -> str:
    if isinstance(cell, float):
        return "" if np.isnan(cell) else f"{cell:.10g}"
    if isinstance(cell, str):
        return cell
    return "" if cell is None else str(cell).removesuffix(" 00:00:00")


def _iso_dates(cells: Iterable[Any]) -> Column:
    def date(cell: Any) -> np.datetime64:
        try:
            return np.datetime64(str(cell), "us")
        except ValueError:
            return np.datetime64("NaT", "us")

    return np.array([date(cell) for cell in cells], "datetime64[us]")


def _cell(value: Any, column: Column, name: str) -> Column:
    """A value as an array of one cell that can join the column."""
    text = _shown(value)
    if is_text(column):
        return np.array([text], object)
    if column.dtype.kind == "f":
        return np.array([Variable(name).number(value) if text else np.nan])
    dates = read_dates(np.array([text], object), None, lambda _: f"Column {quoted(name)}")[0]
    if text and np.isnat(dates[0]):
        raise InputError(
            f"Column {quoted(name)} holds dates, and {quoted(text)} is not one such as 2024-03-19."
        )
    return dates
