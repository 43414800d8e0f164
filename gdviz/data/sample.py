"""The numbers that a problem is fitted to."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gdviz.data.codes import Code
from gdviz.data.values import Variable
from gdviz.text import count

# For each column of x: the place of its variable, and the class that it indicates, if any.
Sources = tuple[tuple[int, int | None], ...]


def encoded(features: list[NDArray[np.float64]], sources: Sources) -> NDArray[np.float64]:
    columns = [features[place] if code is None else features[place] == code for place, code in sources]
    return np.column_stack(columns).astype(float, copy=False)


@dataclass(frozen=True, eq=False)
class Sample:
    """The chosen columns of a table, without the rows that have a gap in them."""

    x: NDArray[np.float64]  # (rows, columns); a category has a column for each value but the first
    y: NDArray[np.float64]  # (rows,)
    x_names: tuple[str, ...]
    y_name: str
    positions: NDArray[np.intp]  # each row's place in the table, from 0
    left_out: dict[str, NDArray[np.intp]] = field(default_factory=dict)  # the reason, and the rows' places
    classes: tuple[str, str] | None = None  # what y = 0 and y = 1 stand for
    notes: tuple[str, ...] = ()  # how a column became numbers, such as dates counted in days
    table_rows: int = 0  # how many rows the table has; positions from here on are those of extra rows
    variables: tuple[Variable, ...] = ()  # the chosen columns: each x, then y
    sources: Sources = ()
    codes_left_out: tuple[Code, ...] = ()  # those that keep_codes would bring back
    codes_kept: tuple[Code, ...] = ()  # those to ask about
    file_notices: tuple[str, ...] = ()

    def take(self, rows: NDArray[np.intp]) -> "Sample":
        return replace(self, x=self.x[rows], y=self.y[rows], positions=self.positions[rows])

    def encode(self, numbers: ArrayLike) -> NDArray[np.float64]:
        """Rows like those of `x`, from one number for each chosen x column of each row."""
        rows = np.asarray(numbers, float).reshape(-1, len(self.variables) - 1)
        return encoded(list(rows.T), self.sources)

    @property
    def notices(self) -> tuple[str, ...]:
        """What was skipped, left out or in doubt, in sentences for the API and the command line."""
        notices = [f"{count(len(rows), 'row')} left out: {why}." for why, rows in self.left_out.items()]
        if self.codes_left_out:
            notices.append("To fit such codes as data, set the option keep_codes.")
        notices += [
            f"{code}. If that means missing, give it to the option leave_out." for code in self.codes_kept
        ]
        return (*self.file_notices, *notices)
