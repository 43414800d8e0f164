"""Numbers as people write them: 1,234.5 and 1.234,5, −3, $12, (40) and 7%."""

import re
from collections import Counter
from math import isnan, nan

import numpy as np
from numpy.typing import NDArray

from gdviz.data.cells import Cells, matches, quoted, reporting, spread
from gdviz.data.options import Ambiguous

CURRENCY = (
    r"(?:(?:US|R|A|C|NZ|HK)?[$¢-¥֏৳฿៛₠-₿￠-￦]"
    r"|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|zł|Kč|Rs\.?)"
)
MEASURE = (
    r"(?:(?-i:[kMGmcdhnµμu]?(?:m|g|s|l|L|N|J|W|Wh|V|A|K|Pa|Hz|mol|bar|Ω|ohm|cal)(?:\^[23]|[²³])?)(?:/[sh])?"
    r"|°[CF]?|(?i:h|hrs?|min|sec|yrs?|ft|in|lbs?|oz|mi|mph|mpg|hp|rpm|ppm|ppb|psi|db|deg ?[cf]?|rad|[kmg]b"
    r"|sq\.? ?(?:ft|m)"
    r"|(?:dollar|euro|meter|metre|mile|gram|second|minute|hour|day|month|year|point|degree)s?))"
)
# Accountants write a negative number as (40) or 40-, and Fortran writes its exponents with a D.
NUMERAL = re.compile(
    rf"'?(?P<before>[(+-]?\s*(?:{CURRENCY}\s*[(+-]?\s*)?)(?P<digits>[\d.,]+(?:['’\s][\d.,]+)*)"
    rf"(?:(?:[eE]|[dD](?=[+-]))(?P<exponent>[+-]?\d+))?(?P<minus>-)?"
    rf"\s*(?:{CURRENCY}|(?P<unit>{MEASURE}|%))?(?P<close>\))?(?:\s+#.*)?"
)
PLAIN = re.compile(r"-?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")
# Before exactly three digits, a point may part thousands.
SURE_POINT = re.compile(r"-?[0-9]{1,20}\.(?:[0-9]{1,2}|[0-9]{4,20})")
# A whole number, or one with an exponent as programs write it, is the same with either decimal mark.
EITHER_MARK = re.compile(r"-?[0-9]{1,20}(?:(?:\.[0-9]{1,20})?[eE][+-]?[0-9]{1,3})?")
DIGITS = {
    ".": re.compile(r"(?:\d+|(?!0)\d{1,3}(?:([,'’\s])\d{3}(?:\1\d{3})*|(?:,\d\d)+,\d{3}))(?:\.\d*)?|\.\d+"),
    ",": re.compile(r"(?:\d+|(?!0)\d{1,3}([.'’\s])\d{3}(?:\1\d{3})*)(?:,\d*)?|,\d+"),
}
# Full-width characters and the many dashes, as their ASCII equivalents.
ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(map(ord, "−–‐‑‒﹣"), ord("-"))
LONGEST = 200  # characters in a number or a date


def parse(cell: str) -> tuple[float, float, str]:
    """The value if the point is the decimal mark, the value if the comma is, and the unit. NaN for none."""
    if SURE_POINT.fullmatch(cell):  # the usual cases, and much quicker
        return float(cell), nan, ""
    if EITHER_MARK.fullmatch(cell):
        return float(cell), float(cell), ""
    text = cell if cell.isascii() else cell.translate(ASCII)
    found = NUMERAL.fullmatch(text) if len(text) < LONGEST else None
    if not found or ("(" in found["before"]) != bool(found["close"]):
        value = float(text) if re.fullmatch(r"(?ai)[+-]?inf(inity)?", text) else nan
        return value, value, ""
    sign = "-" if "-" in found["before"] or found["close"] or found["minus"] else ""
    values = []
    for mark, pattern in DIGITS.items():
        digits = re.sub(rf"[^\d{mark}]", "", found["digits"]).replace(",", ".")
        values.append(
            float(f"{sign}{digits}e{found['exponent'] or 0}") if pattern.fullmatch(found["digits"]) else nan
        )
    if found["exponent"]:  # a program wrote it, with no thousands marks, whatever its user's custom
        values = [values["," in found["digits"]]] * 2
    return values[0], values[1], re.sub(r"(?<=\w\w)s$", "", found["unit"] or "")  # 1 year, 2 years


def is_number(cell: str) -> bool:
    if PLAIN.fullmatch(cell):  # the usual case, and much quicker
        return True
    point, comma, _ = parse(cell)
    return not (isnan(point) and isnan(comma))


class Numerals:
    """A column of written numbers. Only a cell like 1.234 or 1,234 needs to be told the decimal mark."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.point, self.comma = np.full(len(cells), np.nan), np.full(len(cells), np.nan)
        self.units = np.full(len(cells), "", object)
        # Once some cells have shown the mark, the plain ones among the others need no close look.
        some = spread(len(cells))
        self._parse(some)
        mark = re.escape(min(self.marks)) if len(self.marks) == 1 else "(?!)"
        others = np.delete(np.arange(len(cells)), some)
        plain = matches(cells[others], rf"[+-]?\d+(?:{mark}\d+|(?:[.,]\d+)?e[+-]?\d+)?")
        numbers = [float(cell.replace(",", ".")) for cell in reporting(cells[others[plain]])]
        self.point[others[plain]] = self.comma[others[plain]] = numbers
        self._parse(others[~plain & (cells[others] != "")])
        self.two_way = np.flatnonzero((self.point < self.comma) | (self.point > self.comma))
        # The unit that most cells are written with. One in another, as 500 g among kg, is not read.
        units = Counter(self.units[~np.isnan(np.fmax(self.point, self.comma)) & (self.units != "%")])
        self.unit = max(units, key=lambda unit: (units[unit], unit), default="")
        self.percent = self.units == "%"

    def _parse(self, rows: NDArray[np.intp]) -> None:
        for row in reporting(rows.tolist()):
            self.point[row], self.comma[row], self.units[row] = parse(self.cells[row])
        only = {
            ".": np.isnan(self.comma) > np.isnan(self.point),
            ",": np.isnan(self.point) > np.isnan(self.comma),
        }
        self.marks = {mark for mark, cells in only.items() if cells.any()}  # those that some cell proves

    def written(self) -> set[str]:
        """The marks in the two-way cells."""
        smaller = abs(self.point[self.two_way]) < abs(self.comma[self.two_way])
        return {"." if each else "," for each in set(smaller)}

    def decimal(self, elsewhere: set[str], separator: str | None) -> str | None:
        """The column's decimal mark: by its own cells, the other columns or custom. None if in doubt."""
        written = self.written()
        if separator == "," and written | self.marks == {"."} and elsewhere != {","}:
            return "."
        if len(self.marks) == 1 or not written:
            return max(self.marks, default=".")
        if self.marks or len(written) > 1 or len(elsewhere) > 1 or (separator == "," and written == {"."}):
            return None
        if elsewhere or separator == ",":
            return max(elsewhere, default=".")
        customary = "," if separator == ";" else "."
        # Nobody who writes 1.120 for a fraction would write 850 without its zeros.
        grouped = (
            matches(self.cells, r".*[.,]\d\d0\D*").any() and matches(self.cells, r"\D*[1-9]\d{0,2}\D*").any()
        )
        return customary if written == {customary} and not grouped else None

    def read(self, decimal: str) -> NDArray[np.float64]:
        chosen, other = (self.point, self.comma) if decimal == "." else (self.comma, self.point)
        values: NDArray[np.float64] = np.where(np.isnan(chosen), other, chosen)
        values[self.percent] /= 100
        values[(self.units != "") & (self.units != self.unit) & ~self.percent] = np.nan
        return values

    def question(self, place: str) -> Ambiguous:
        """What to ask about the first two-way cell, which stands at `place`."""
        row = self.two_way[0]
        readings = sorted([(self.point[row], "."), (self.comma[row], ",")], key=lambda each: abs(each[0]))
        (small, mark), (large, other) = readings
        return Ambiguous(
            f"{place}: {quoted(self.cells[row])} may mean {small:g} or {large:g}. "
            f"Say which, with the option decimal: “{mark}” for {small:g}, or “{other}” for {large:g}.",
            [(f"It means {value:g}", {"decimal": mark}) for value, mark in readings],
        )
