"""A user's own table, as a scene holds and stores it."""

import hashlib
from collections.abc import Container, Iterable
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from gdviz import limits
from gdviz.data.columns import default_columns
from gdviz.data.options import Ambiguous
from gdviz.data.reader import Reading
from gdviz.data.values import values_of
from gdviz.errors import InputError
from gdviz.lazy import lazy


class Stored(BaseModel):
    """A table in a scene file: lists of numbers or of text, with dates as ISO text."""

    model_config = ConfigDict(extra="forbid")

    name: str = Field("table", max_length=300)
    columns: dict[str, list[float | None] | list[str | None]] = Field(min_length=1, max_length=2000)
    dates: list[str] = []


class Table:
    """The frame is never changed in place. Two tables are equal when their contents are."""

    def __init__(self, name: str, frame: pd.DataFrame, notes: Iterable[str] = (), lines: Any = None) -> None:
        whole = [column for column, cells in frame.items() if cells.dtype.kind in "iub"]
        self.name, self.frame = name[:300], frame.astype(dict.fromkeys(whole, float))
        self.notes, self.lines = tuple(notes), lines  # how its file was read, and each row's line in it

    @classmethod
    def of(cls, name: str, reading: Reading) -> "Table":
        return cls(name, reading.frame, reading.notes, reading.lines)

    @lazy
    def bytes(self) -> int:
        return int(self.frame.memory_usage(deep=True).sum())

    def question(self) -> Ambiguous | None:
        """What must be settled before a column of text can be read as dates."""
        for name, column in self.frame.select_dtypes(exclude=["number", "datetime"]).items():
            try:
                values_of(column, str(name))
            except Ambiguous as question:
                return question
            except InputError:
                continue
        return None

    def default_columns(self) -> tuple[str, str]:
        try:
            return default_columns(self.frame)
        except InputError as error:
            raise self.question() or error from None

    @lazy
    def digest(self) -> str:
        digest = hashlib.sha256(
            repr([(name, column.dtype.kind) for name, column in self.frame.items()]).encode()
        )
        for _, column in self.frame.items():
            if column.dtype.kind == "f":  # gaps differ in their bits, so give them all the same ones
                digest.update(np.where(column.isna(), np.nan, column).tobytes())
            else:
                digest.update(pd.util.hash_array(column.astype(str).fillna("").to_numpy(object)).tobytes())
        return digest.hexdigest()[:32]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and (self.name, self.digest) == (other.name, other.digest)

    def __repr__(self) -> str:
        return f"Table({self.name!r}, {self.digest})"

    def __hash__(self) -> int:
        return hash(self.digest)

    def only(self, columns: Container[str]) -> "Table":
        return Table(self.name, self.frame[[name for name in self.frame if name in columns]])

    def stored(self) -> dict[str, Any]:
        columns, dates = {}, []
        for name, column in self.frame.items():
            if column.dtype.kind == "M":
                dates.append(name)
            known = np.isfinite(column) if column.dtype.kind == "f" else column.notna()
            cells = column if column.dtype.kind == "f" else column.astype(str)
            columns[name] = cells.astype(object).where(known, None).tolist()
        return {"name": self.name, "columns": columns, "dates": dates}

    @classmethod
    def from_stored(cls, value: Any) -> "Table":
        if isinstance(value, Table):
            return value
        stored = Stored.model_validate(value)
        lengths = {len(cells) for cells in stored.columns.values()}
        if len(lengths) > 1:
            raise InputError("The columns of the stored table differ in length.")
        limits.require(max(lengths), limits.ROWS, "rows", "Store a smaller table.")
        columns: dict[str, Any] = {}
        for name, cells in stored.columns.items():
            is_text = name in stored.dates or any(isinstance(cell, str) for cell in cells)
            column = (
                pd.Series(cells, dtype="str").replace("", None) if is_text else pd.Series(cells, dtype=float)
            )
            columns[name] = (
                pd.to_datetime(column, format="ISO8601", errors="coerce") if name in stored.dates else column
            )
        return cls(stored.name, pd.DataFrame(columns))
