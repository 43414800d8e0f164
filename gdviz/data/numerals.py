"""Numbers as people write them: 1,234.5 and 1.234,5, −3, $12, (40) and 7%."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gdviz.data.cells import Cells, Mask, glimpse, matches, mostly, quoted, replaced, spread
from gdviz.data.options import Ambiguous
from gdviz.lazy import lazy

CURRENCY = r"(?:(?:US|R|A|C|NZ|HK)?\p{Sc}|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|zł|Kč|Rs\.?)"
BLANK = r"[\s\p{Zs}]"
EXPONENT = r"(?:e[+-]?\d+)?"


def _spelling(decimal: str, thousands: str) -> str:
    groups = rf"[1-9]\d{{0,2}}(?:(?:[{thousands}]\d\d)*[{thousands}]\d{{3}})+"  # India also groups by two
    return rf"[+-]?(?:(?:\d+|{groups})(?:[{decimal}]\d*)?|[{decimal}]\d+){EXPONENT}"


PLAIN = rf"[+-]?(?:(?:\d+\.?\d*|\.\d+){EXPONENT}|inf|infinity)"
PLAIN_COMMA = rf"[+-]?\d+,\d+{EXPONENT}"
WITH_POINT = _spelling(".", r",'’\p{Zs}")
WITH_COMMA = _spelling(",", r"'’\p{Zs}") + r"|[+-]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?"
TWO_WAY = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
NUMBER = f"{PLAIN}|{WITH_POINT}|{WITH_COMMA}"


def _bare(cells: Cells) -> Cells:
    """The cells without currency and percent signs, and with a plain minus in front."""
    cells = replaced(cells, "[−–‐‑‒﹣－]", "-")
    cells = replaced(cells, rf"^([(+-]?){BLANK}*{CURRENCY}{BLANK}*|^'", r"\1")
    cells = replaced(cells, rf"{BLANK}*(?:{CURRENCY}|%)(\)?)$", r"\1")
    cells = replaced(cells, rf"^\((.*)\)$|^([\d.,]+)-$|^-{BLANK}+", r"-\1\2")  # as accountants write it
    return replaced(cells, r"(\.\d*)[dD]([+-]\d+)$", r"\1e\2")  # as Fortran does


def is_number(cells: Cells) -> Mask:
    return matches(_bare(cells), NUMBER)


def are_numbers(cells: Cells) -> bool:
    return mostly(is_number(glimpse(cells)))


class Numerals:
    """A column of written numbers. Only a cell like 1.234 or 1,234 needs to be told the decimal mark."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.percent = np.zeros(len(cells), bool)
        with suppress(pa.ArrowInvalid):
            for some in (cells[:100], cells):  # a cast that fails is slow, so try it on a few first
                self.values = _floats(some)
            self.bare = cells
            return
        self.values = np.full(len(cells), np.nan)
        rest = self._take(cells, np.arange(len(cells)), PLAIN, "")
        rest = self._take(cells, rest, PLAIN_COMMA, ",")
        odd = np.zeros(len(cells), bool)
        odd[rest] = True
        self.percent[rest] = matches(cells.take(rest), r".*%\)?")
        self.bare = pc.replace_with_mask(cells, odd, _bare(cells.take(rest)))
        for pattern, decimal in ((PLAIN, ""), (PLAIN_COMMA, ","), (WITH_POINT, "."), (WITH_COMMA, ",")):
            rest = self._take(self.bare, rest, pattern, decimal)

    def _take(self, cells: Cells, rows: NDArray[np.intp], pattern: str, decimal: str) -> NDArray[np.intp]:
        """Read those of the rows that are spelled as `pattern`, and return the others."""
        cells = cells.take(rows)
        found = matches(cells, pattern)
        cells = cells.filter(found)
        if pattern in (WITH_POINT, WITH_COMMA):
            cells = replaced(cells, rf"[^\deE+{decimal}-]")
        self.values[rows[found]] = _floats(pc.replace_substring(cells, ",", ".") if decimal else cells)
        return rows[~found]

    @lazy
    def two_way(self) -> NDArray[np.intp]:
        """The rows whose mark may be a decimal mark or a thousands mark."""
        size = np.abs(self.values)
        short = np.asarray(pc.binary_length(self.bare)) <= 8
        rows = np.flatnonzero(short & (size >= 1) & (size < 1000))
        rows = rows[
            np.asarray(pc.is_in(pc.binary_slice(self._bytes.take(rows), -4, -3), pa.array([b".", b","])))
        ]
        return rows[matches(self.bare.take(rows), TWO_WAY)]

    @property
    def _bytes(self) -> pa.BinaryArray:
        return self.bare.cast(pa.binary())

    @lazy
    def marks(self) -> set[str]:
        """The decimal marks that some cell proves."""
        marks = _proven(self.bare.take(spread(len(self.bare))))
        return marks or (_proven(self.bare) if len(self.two_way) else marks)

    def read(self, decimal: str) -> NDArray[np.float64]:
        values = self.values.copy()
        grouped = self.two_way[~np.asarray(pc.match_substring(self.bare.take(self.two_way), decimal))]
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
        if not len(self.two_way):
            return max(self.marks, default=".")
        if self.marks:
            return max(self.marks) if len(self.marks) == 1 else None
        written = {cell[-4] for cell in pc.unique(self.bare.take(self.two_way)).to_pylist()}
        if separator == "," and written == {"."}:
            return None if elsewhere == {","} else "."
        if len(written) > 1 or len(elsewhere) > 1:
            return None
        if elsewhere or separator == ",":
            return max(elsewhere, default=".")
        customary = "," if separator == ";" else "."
        # Nobody who writes 1.120 for a fraction would write 850 without its zeros.
        grouped = matches(self.bare, r".*[.,]\d\d0").any() and matches(self.bare, r"-?[1-9]\d{0,2}").any()
        return customary if written == {customary} and not grouped else None


def _floats(cells: Cells) -> NDArray[np.float64]:
    return np.asarray(cells.cast(pa.float64()))


def _proven(bare: Cells) -> set[str]:
    bare = bare.filter(matches(bare, r"[^e]*[.,][^e]*"))
    point, comma = matches(bare, WITH_POINT), matches(bare, WITH_COMMA)
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}
