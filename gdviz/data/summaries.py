"""Rows that sum up the rows above them: totals, means, standard deviations and the like.

The numbers decide. A row must equal a statistic of the rows above, as far as it is written out, and that
must be unlikely to be chance. A label such as "Mean", or an empty line above, only makes a weaker match do.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from gdviz.data.cells import Cells, Rows

Numbers = NDArray[np.float64]

SUMMARY_WORD = re.compile(
    r"^\D*\b(?:(?:sub)?tota+l\w?|sums?|\w*summe|\w*gesamt|somm[ae]|suma|all|overall|means?|avg|average|median"
    r"|mittelwert|durchschnitt|moyenne|media|s\.?d|std|stdev|deviation|variance|min(?:imum)?|max(?:imum)?"
    r"|count|n)\b",
    re.IGNORECASE,
)
FOOT_ROWS = 30  # these last rows are always looked at
SMALL_TABLE = 1000  # and every row of a table up to this size
FEW_ROWS = 3  # so few below the last summary are unlikely to be a group of data
MOST_LABELS = 100_000  # beyond this, labels are searched only if the foot has one
MOST_MARKED = 5000  # a mark on more rows than this sets none apart
ROWS_AT_ONCE = 2**14  # columns are summed in blocks of so many rows, to bound the copy
# How likely a match may be by chance, if the row is named like a summary, has a label and follows one, is
# set apart by an empty line or cell, or is none of these.
NAMED, AMONG_SUMMARIES, SET_APART, UNMARKED = 0.6, 0.2, 0.03, 0.001
ROUNDED_TERMS = 0.005  # a labelled total may be off by this share, if its terms were rounded after adding
# Factors on the chance of a match.
OUTSIDE = 0.3  # an ordinary row seldom lies outside the range of the others
MORE_DIGITS = 0.03  # or has more decimals than they have
CORRELATED = 0.3  # for each further cell within that range
MISMATCH = 100  # for each cell that is no statistic, such as a year


def summary_rows(
    columns: Sequence[Numbers], texts: Sequence[Cells], words: dict[int, str], lines: Rows
) -> tuple[Rows, Rows]:
    """The places of the summary rows, and of last rows that look like them but match no statistic.

    Args:
        columns: The columns of numbers.
        texts: The columns of text.
        words: The rows that have a word in place of their first number or date, with that word.
        lines: Each row's line in the file.
    """
    if not columns or len(lines) < 3:
        return np.arange(0), np.arange(0)
    search = _Search(columns, texts, words, lines)
    with np.errstate(all="ignore"):
        found = search.run()
        # A label that ordinary rows have too, such as the grade "Average", says nothing.
        ordinary = {search.label(row) for row in search.candidates.difference(found)} if found else set()
        search.ordinary = ordinary.intersection(filter(None, map(search.label, found)))
        found = search.run() if search.ordinary else found
    last = len(lines) - 1
    if found and 0 < last - found[-1] <= FEW_ROWS < found[-1]:
        return np.array(found), np.arange(found[-1] + 1, last + 1)
    label = search.label(last)
    is_doubtful = (
        last in search.named and last not in found and label not in map(search.label, search.named - {last})
    )
    return np.array(found, int), np.array([last] if is_doubtful else [], int)


class _Search:
    """Goes down the rows that may be summaries, and compares each with the data above it."""

    def __init__(
        self, columns: Sequence[Numbers], texts: Sequence[Cells], words: dict[int, str], lines: Rows
    ) -> None:
        self.columns, self.texts, self.words, self.rows = columns, texts, words, len(lines)
        self.named = {row for row, word in words.items() if SUMMARY_WORD.search(word)}
        for cells in texts:
            if self.rows <= MOST_LABELS or any(map(SUMMARY_WORD.search, cells[-FOOT_ROWS:])):
                labels = set(filter(SUMMARY_WORD.search, set(cells)))
                self.named.update(np.flatnonzero(list(map(labels.__contains__, cells))).tolist())
        has_gap = lines[-1] - lines[0] >= self.rows
        steps = np.diff(lines) if has_gap else np.arange(0)
        self.after_gap = set((np.flatnonzero(steps[1:] > steps[:-1]) + 2).tolist())
        self.ordinary: set[str] = set()
        self.candidates = set(range(0 if self.rows <= SMALL_TABLE else self.rows - FOOT_ROWS, self.rows))
        for marked in (self.named, self.after_gap, self.words):
            self.candidates.update(marked if len(marked) <= MOST_MARKED else ())

    def label(self, row: int) -> str:
        return " ".join(filter(None, [self.words.get(row, ""), *(cells[row] for cells in self.texts)]))

    def numbers(self, row: int) -> Numbers:
        return np.array([column[row] for column in self.columns])

    def run(self) -> list[int]:
        found: list[int] = []
        everything = group = _Rows(self.columns)
        start = 0
        for row in sorted(self.candidates):
            if start < row:  # the rows since the last candidate are data, and begin a group after a summary
                group = _Rows(self.columns) if start - 1 in found[-1:] else group
                for above in {everything, group}:
                    above.add(start, row)
            start, follows = row, row - 1 in found[-1:]
            if any(self._sums_up(row, above, follows) for above in {everything, group}):
                found.append(row)
                start += 1
        return [0] if not found and self._starts_with_total() else found

    def _starts_with_total(self) -> bool:
        if not self.label(0) or (self.rows > SMALL_TABLE and 0 not in self.named):
            return False
        below = _Rows(self.columns)
        below.add(1, self.rows)
        return _chance(self.numbers(0), below.sum, below) <= (SET_APART if 0 in self.named else UNMARKED / 10)

    def _sums_up(self, row: int, above: "_Rows", follows: bool) -> bool:
        """Whether a row is a statistic of some rows above it. `follows`: the row before it is one."""
        if above.rows < 2:
            return False
        values, at_foot = self.numbers(row), row >= self.rows - FOOT_ROWS
        has_label = bool(self.label(row)) and self.label(row) not in self.ordinary
        is_named = has_label and row in self.named
        if is_named:
            limit = NAMED
        elif follows or row in self.after_gap or row in self.words:
            limit = (AMONG_SUMMARIES if has_label and follows else SET_APART) if at_foot else UNMARKED
        else:
            return self._unmarked_sums_up(row, values, above)
        if (
            _chance(values, above.nearer_of_sum_and_mean(values), above, ROUNDED_TERMS if is_named else 0)
            <= limit
        ):
            return True
        by_order = is_named or (has_label and at_foot)
        return self._is_mean_above_spread(row, above) or self._is_statistic(row, above, limit, by_order)

    def _unmarked_sums_up(self, row: int, values: Numbers, above: "_Rows") -> bool:
        """The same for a row that looks like data. Designed data often has one that is a sum or a mean."""
        has_gap = self._has_new_gap(row, values)
        if not has_gap and (above.rows < 3 or len(values) < 2):
            return False
        below = self.rows - 1 - row
        limit = SET_APART if has_gap and not below else UNMARKED / (1 + below)  # many rows are tried
        if _chance(values, above.sum, above) <= limit:
            return not self._continues_series(row)
        if above.rows < 4 or below >= FOOT_ROWS:
            return False
        chance = _chance(values, above.nearer_of_sum_and_mean(values), above, misses=False)
        return chance <= UNMARKED / (5 + 5 * below) or self._is_mean_above_spread(row, above)

    def _continues_series(self, row: int) -> bool:
        """In 15, 30, 45 and in 1, 1, 2, 4 the last is the sum of the others, and the next is larger still."""
        values, previous = self.numbers(row), self.numbers(row - 1)
        steps = (2 * previous - self.numbers(row - 2), 2 * previous)
        if any(np.allclose(values, expected, 0.01, 0) for expected in steps):
            return True
        return row + 2 < self.rows and bool((abs(self.numbers(row + 1)) > abs(values)).all())

    def _is_mean_above_spread(self, row: int, above: "_Rows") -> bool:
        is_mean = _chance(self.numbers(row), above.sum / above.count, above, misses=False) <= NAMED
        return is_mean and row + 1 < self.rows and self._is_statistic(row + 1, above, UNMARKED, False)

    def _is_statistic(self, row: int, above: "_Rows", limit: float, by_order: bool) -> bool:
        if row < self.rows - FOOT_ROWS and above.rows > SMALL_TABLE:
            return False
        values = self.numbers(row)
        return any(_chance(values, statistic, above) <= limit for statistic in above.statistics(by_order))

    def _has_new_gap(self, row: int, values: Numbers) -> bool:
        """Whether a cell is empty whose two neighbours above are not."""
        empty = [np.isnan(column[row - 2 : row]) for column in compress(self.columns, np.isnan(values))]
        empty += [cells[row - 2 : row] == "" for cells in self.texts if cells[row] == ""]
        return any(not above.any() for above in empty)


class _Rows:
    """Some rows of data, with running sums of each column."""

    def __init__(self, columns: Sequence[Numbers]) -> None:
        self.columns = columns
        self.parts: list[slice] = []
        self.rows, self.sum, self.count = 0, np.zeros(len(columns)), np.zeros(len(columns))
        self.known: dict[tuple[int, bool], list[Numbers]] = {}

    def add(self, start: int, stop: int) -> None:
        self.rows += stop - start
        for first in range(start, stop, ROWS_AT_ONCE):
            rows = slice(first, min(first + ROWS_AT_ONCE, stop))
            numbers = np.array([column[rows] for column in self.columns])
            finite = np.isfinite(numbers)
            numbers[~finite] = 0
            self.sum += numbers.sum(axis=1)
            self.count += finite.sum(axis=1)
        start = self.parts.pop().start if self.parts and self.parts[-1].stop == start else start
        self.parts.append(slice(start, stop))

    def nearer_of_sum_and_mean(self, values: Numbers) -> Numbers:
        """One row may give the sum of some columns and the mean of others."""
        mean = self.sum / self.count
        return np.where(abs(values - self.sum) < abs(values - mean), self.sum, mean)

    def column(self, place: int, step: int = 1) -> Numbers:
        numbers = np.concatenate([self.columns[place][part][::step] for part in self.parts])
        return numbers[np.isfinite(numbers)]

    def statistics(self, by_order: bool) -> list[Numbers]:
        """Those other than the sum and the mean. Any row of data may equal one that goes `by_order`."""
        if (self.rows, by_order) not in self.known:
            each = [_statistics(self.column(place), by_order) for place in range(len(self.columns))]
            self.known[self.rows, by_order] = list(np.transpose(each))
        return self.known[self.rows, by_order]


def _statistics(numbers: Numbers, by_order: bool) -> list[float]:
    n, numbers = len(numbers), numbers if len(numbers) > 1 else np.full(2, np.nan)
    variances = [numbers.var(), numbers.var(ddof=1)]
    spreads = [*variances, *np.sqrt(variances), np.sqrt(variances[1] / n)]
    return (
        [*spreads, n, np.ptp(numbers), *np.percentile(numbers, [0, 25, 50, 75, 100])] if by_order else spreads
    )


def _chance(
    values: Numbers, statistic: Numbers, above: _Rows, slack: float = 0, misses: bool = True
) -> float:
    """About how likely an ordinary row is to lie this near a statistic. Infinite if it does not.

    `slack` is the share by which a sum may be off. `misses` lets up to half of the cells be no statistic.
    """
    compared, error = np.isfinite(values) & np.isfinite(statistic), abs(values - statistic)
    (near,) = (compared & (error <= 0.5 + ROUNDED_TERMS * abs(values))).nonzero()
    count = np.count_nonzero(compared)
    if 2 * len(near) < count or not values[near].any():  # zeros agree too easily
        return np.inf
    is_sum = statistic == above.sum
    inside, outside = [], []  # the chances of the cells within the range of the others, and beyond it
    for place in near.tolist():
        value, last_digit = values[place], _last_digit(values[place])
        tolerance = max(min(last_digit, 1) / 2, abs(value) * (slack if slack and is_sum[place] else 1e-12))
        column = above.column(place, 1 + int(above.count[place]) // SMALL_TABLE)  # a sample will do
        if error[place] > tolerance * (1 + 1e-9) or not len(column):
            continue
        step = min(map(_last_digit, column[-30:]))
        window = max(2 * tolerance, min(last_digit, step))
        if column.min() <= value <= column.max():
            as_near = max(np.mean(abs(column - value) <= tolerance), window / (np.ptp(column) + window))
            inside.append(as_near * (MORE_DIGITS if last_digit < step and len(column) >= 4 else 1))
        else:
            outside.append(min(1, OUTSIDE * window / max(abs(value), np.ptp(column))))
    missed = count - len(inside) - len(outside)
    if 2 * missed > (count if misses else 0):
        return np.inf
    # Columns are often correlated, so a row that is central in one is likely to be so in the others.
    central = min(inside) * CORRELATED ** (len(inside) - 1) if inside else 1
    mismatch = np.float64(MISMATCH if is_sum.any() else 10 * MISMATCH) ** missed
    return float(central * np.prod(outside) * mismatch)


def _last_digit(value: float) -> float:
    """The place value of the last digit that is not zero: 0.01 for 2.74, and 100 for 1200."""
    return float(np.float64(10) ** int(Decimal(f"{value:.15g}").normalize().as_tuple().exponent))
