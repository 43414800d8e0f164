"""Numbers as people write them: 1,234.5 and 1.234,5, −3, $12, (40) and 7%."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gdviz.data.cells import (
    Cells,
    Mask,
    Rows,
    edge_codes,
    glimpse,
    holds,
    is_filled,
    matches,
    mostly,
    quoted,
    replaced,
    spread,
    starts_like_a_number,
    with_points,
)
from gdviz.data.options import Ambiguous
from gdviz.lazy import lazy

CURRENCY = r"(?:(?:US|R|A|C|NZ|HK)?\p{Sc}|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|zł|Kč|Rs\.?)"
MEASURE = (
    r"(?:(?-i:[kMGmcdhnµμu]?(?:m|g|s|l|L|N|J|W|Wh|V|A|K|Pa|Hz|mol|bar|Ω|ohm|cal)(?:\^[23]|[²³])?)(?:/[sh])?"
    r"|°[CF]?|(?i:h|hrs?|min|sec|yrs?|ft|in|lbs?|oz|mi|mph|mpg|hp|rpm|ppm|ppb|psi|db|deg ?[cf]?|rad|[kmg]b"
    r"|sq\.? ?(?:ft|m)"
    r"|(?:dollar|euro|meter|metre|mile|gram|second|minute|hour|day|month|year|point|degree)s?))"
)
BLANK = r"[\s\p{Zs}]"
EXPONENT = r"(?:e[+-]?\d+)?"


def _spelling(decimal: str, thousands: str) -> str:
    marks = (f"[{thousands}]", "['’]", r"\p{Zs}")
    groups = "|".join(rf"(?:{mark}\d{{3}})+" for mark in marks)
    groups += r"|(?:,\d\d)+,\d{3}" * (thousands == ",")  # India groups by two
    return rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:{groups}))(?:[{decimal}]\d*)?|[{decimal}]\d+){EXPONENT}"


PLAIN = rf"[+-]?(?:(?:\d+(?:[.,]\d+|\.)?|[.,]\d+){EXPONENT}|inf|infinity)"
WITH_POINT, WITH_COMMA = _spelling(".", ","), _spelling(",", ".")
TWO_WAY = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
NUMBER = f"{PLAIN}|{WITH_POINT}|{WITH_COMMA}"


def _bare(cells: Cells) -> Cells:
    """The cells without currency, units and percent signs, and with a plain minus in front."""
    cells = pc.if_else(matches(cells, ".*[０-９].*"), pc.utf8_normalize(cells, "NFKC"), cells)
    cells = replaced(cells, "[−–‐‑‒﹣－]", "-")
    cells = replaced(cells, rf"^([(+-]?){BLANK}*{CURRENCY}{BLANK}*|^'", r"\1")
    cells = replaced(cells, rf"{BLANK}*(?:{CURRENCY}|{MEASURE}|%| #.*)(\)?)$", r"\1")
    cells = replaced(cells, rf"^\((.*)\)$|^([\d.,]+)-$|^-{BLANK}+", r"-\1\2")  # as accountants write it
    return replaced(cells, r"(\.\d*)[dD]([+-]\d+)$", r"\1e\2")  # as Fortran does


def is_number(cells: Cells) -> Mask:
    number = matches(cells, PLAIN)
    if len(rows := np.flatnonzero(~number & matches(cells, ".*[0-9０-９].*"))):
        number[rows] = matches(_bare(cells.take(rows)), NUMBER)
    return number


def are_numbers(cells: Cells) -> bool:
    return mostly(is_number(glimpse(cells)))


class Numerals:
    """A column of written numbers. Only a cell like 1.234 or 1,234 needs to be told the decimal mark."""

    def __init__(self, cells: Cells) -> None:
        self.cells = self.bare = cells
        self.values, rest = _plain_numbers(cells)  # in these, a lone mark is taken for a decimal mark
        self.unit = ""
        if len(rest):
            odd = cells.take(rest)
            bare = _bare(odd)
            self.unit, foreign = _common_unit(odd, others=int(np.isfinite(self.values).sum()))
            self.values[rest] = np.where(foreign, np.nan, _spelled_numbers(bare))
            if not bare.equals(odd):
                self.bare = pc.replace_with_mask(cells, np.isin(np.arange(len(cells)), rest), bare)
        self.percent = np.flatnonzero(matches(cells, r".*%\)?")) if holds(cells, "%") else rest[:0]
        self.written = {mark for mark in ".," if holds(self.bare, mark)}

    @lazy
    def two_way(self) -> Rows:
        """The rows whose mark may be a decimal mark or a thousands mark."""
        return np.flatnonzero(matches(self.bare, TWO_WAY) if self.written else [])

    @lazy
    def marks(self) -> set[str]:
        """The decimal marks that some cell proves."""
        if not self.written:
            return set()
        marks = _proven(self.bare.take(spread(len(self.bare), 300)))
        return marks if marks == self.written else _proven(self.bare)

    def grouped(self, decimal: str) -> Rows:
        """The two-way rows whose mark is not `decimal`, and so groups thousands."""
        if self.written <= {decimal}:
            return np.arange(0)
        return self.two_way[~np.asarray(pc.match_substring(self.bare.take(self.two_way), decimal))]

    def read(self, decimal: str) -> NDArray[np.float64]:
        values, grouped = self.values.copy(), self.grouped(decimal)
        values[grouped] = np.round(values[grouped] * 1000)
        values[self.percent] /= 100
        return values

    def question(self, place: str) -> Ambiguous:
        """What to ask about the first two-way cell, which stands at `place`."""
        text = self.bare[self.two_way[0]].as_py()
        mark, small, large = text[-4], f"{self.values[self.two_way[0]]:g}", text[:-4] + text[-3:]
        other = "," if mark == "." else "."
        return Ambiguous(
            f"{place}: {quoted(text)} may mean {small} or {large}. Say which, with the option decimal: "
            f"“{mark}” for {small}, or “{other}” for {large}.",
            [(f"It means {small}", {"decimal": mark}), (f"It means {large}", {"decimal": other})],
        )

    def decimal(self, elsewhere: set[str], separator: str | None) -> str | None:
        """The column's decimal mark: by its own cells, the other columns or custom. None if in doubt."""
        if separator == "," and self.written == {"."} and elsewhere != {","}:
            return "."
        if len(self.marks) == 1 or not len(self.two_way):
            return max(self.marks, default=".")
        written = {mark for mark in ".," if holds(self.bare.take(self.two_way), mark)}
        if self.marks or (separator == "," and written == {"."}):
            return None
        if len(written) > 1 or len(elsewhere) > 1:
            return None
        if elsewhere or separator == ",":
            return max(elsewhere, default=".")
        customary = "," if separator == ";" else "."
        # Nobody who writes 1.120 for a fraction would write 850 without its zeros.
        grouped = matches(self.bare, r".*[.,]\d\d0").any() and matches(self.bare, r"-?[1-9]\d{0,2}").any()
        return customary if written == {customary} and not grouped else None


def _floats(cells: Cells) -> NDArray[np.float64]:
    return with_points(cells).cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _plain_numbers(cells: Cells) -> tuple[NDArray[np.float64], Rows]:
    """The numbers that need no cleaning, NaN for the other cells, and those other rows.

    A cast is fast, but fails as a whole. So it is tried on ever more carefully chosen cells.
    """
    if matches(cells.take(spread(len(cells), 300)), PLAIN).all():
        with suppress(pa.ArrowInvalid):
            return _floats(cells), np.arange(0)
    values = np.full(len(cells), np.nan)
    last = edge_codes(cells, last=True)
    plain = starts_like_a_number(cells) & (last >= ord("0")) & (last <= ord("9"))
    try:
        values[plain] = _floats(cells.filter(plain))
    except pa.ArrowInvalid:
        plain = matches(cells, PLAIN)
        values[plain] = _floats(cells.filter(plain))
    return values, np.flatnonzero(~plain & (last > 0))


def _common_unit(cells: Cells, others: int) -> tuple[str, Mask]:
    """The unit that most of a column is written with, and the cells in another, as 500 g among kg."""
    units = pc.extract_regex(cells, rf"\d{BLANK}*(?P<unit>{MEASURE})$").field("unit")
    units = replaced(units, r"^(\w{2,})s$", r"\1")  # 1 year, 2 years
    written = is_filled(units)
    if not written.any():
        return "", written
    uses = {each["values"]: each["counts"] for each in pc.value_counts(units.filter(written)).to_pylist()}
    uses[""] = others
    unit = max(uses, key=uses.__getitem__)
    return unit, written & np.asarray(pc.not_equal(units, unit))


def _spelled_numbers(bare: Cells) -> NDArray[np.float64]:
    values = np.full(len(bare), np.nan)
    for pattern, grouping in ((PLAIN, ""), (WITH_POINT, ","), (WITH_COMMA, ".")):
        found = np.isnan(values) & matches(bare, pattern)
        values[found] = _floats(replaced(bare.filter(found), rf"[{grouping}'’\p{{Zs}}]"))
    return values


def _proven(bare: Cells) -> set[str]:
    """A cell with an exponent proves nothing: a program wrote it, whatever the writer's custom."""
    bare = bare.filter(matches(bare, r"[^e]*[.,][^e]*"))
    point, comma = matches(bare, WITH_POINT), matches(bare, WITH_COMMA)
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}
