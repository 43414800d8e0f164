"""The numbers that a problem is fitted to."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Sample:
    """The chosen columns of a table, without the rows that have a gap in them."""

    x: NDArray[np.float64]  # (rows, features)
    y: NDArray[np.float64]  # (rows,)
    x_names: tuple[str, ...]
    y_name: str
    positions: NDArray[np.intp]  # each row's place in the table, from 0
    left_out: dict[str, NDArray[np.intp]] = field(default_factory=dict)  # the reason, and the rows' places
    classes: tuple[str, str] | None = None  # what y = 0 and y = 1 stand for
    notes: tuple[str, ...] = ()  # how a column became numbers, such as dates counted in days
    table_rows: int = 0  # how many rows the table has; positions from here on are those of extra rows

    def take(self, rows: NDArray[np.intp]) -> "Sample":
        return replace(self, x=self.x[rows], y=self.y[rows], positions=self.positions[rows])
