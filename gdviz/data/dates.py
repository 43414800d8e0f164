"""Dates as people write them: 2024-03-09, 9.3.2024, 3/9/24 2:30 PM and 9 March 2024."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date

import numpy as np
from numpy.typing import NDArray

from gdviz.data.cells import Cells, matches, quoted, reporting, some_filled
from gdviz.data.options import Ambiguous

Dates = NDArray[np.datetime64]

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*\.?"
DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
YEAR = r"(?:\d{4}|\d\d)"
EITHER_ORDER = rf"\d\d?[/.-]\d\d?[/.-]{YEAR}"
MONTH_AND_YEAR = rf"{MONTH}(?:[/-]| ?')\d\d"
CALENDAR = (
    rf"\d{{4}}[/.-]\d\d?[/.-]\d\d?|[12]\d{{3}}[/-][01]\d|[01]?\d/[12]\d{{3}}|{EITHER_ORDER}"
    rf"|{DAY}[ /-]?{MONTH}[ ,/-]*{YEAR}|{MONTH} {DAY},? {YEAR}|{MONTH}[ /-]\d{{4}}|{MONTH_AND_YEAR}"
    rf"|\d{{4}}[ /-]{MONTH}(?:[ /-]\d\d?)?|\d{{4}}[ /-]?q[1-4]|q[1-4][ /-]\d{{4}}"
)
CLOCK = (
    r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?"
)
DATE = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>{CALENDAR})(?:[ t,]+{CLOCK})?",
    re.IGNORECASE | re.ASCII,
)
ISO = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?"
LAST_YEAR = 2049  # for two digits; fixed, so that a file gives the same dates in any year


def is_date(cell: str) -> bool:
    return bool(DATE.fullmatch(cell))


def read_dates(
    cells: Cells, day_first: bool | None, place: Callable[[int], str]
) -> tuple[Dates, bool | None]:
    """The dates, NaT where there is none, and whether the day came first, if that mattered."""
    some = some_filled(cells)
    # NumPy reads ISO dates fast, but also takes "12" for a year. Such a cell has another length.
    if matches(some, ISO).all() and set(map(len, cells)) <= {0, *map(len, some)}:
        with suppress(ValueError):
            return cells.astype("datetime64[us]"), None
    days: dict[str, int] = {}  # each day as written, and its number in order of appearance
    which, seconds = np.zeros(len(cells), int), np.zeros(len(cells))
    for row, found in enumerate(map(DATE.fullmatch, reporting(cells))):
        which[row] = days.setdefault(found["day"].lower() if found else "", len(days))
        seconds[row] = _seconds(found) if found and found["hour"] else 0
    by_day, by_month = _days(list(days), True)[which], _days(list(days), False)[which]
    either = [day for day in days if re.fullmatch(EITHER_ORDER, day)]
    if not either:
        day_first = None
    elif day_first is None:
        day_valid, month_valid = ~np.isnat(by_day), ~np.isnat(by_month)
        only_day, only_month = (day_valid & ~month_valid).any(), (month_valid & ~day_valid).any()
        differ = day_valid & month_valid & (by_day != by_month)
        dotted = any("." in day for day in either)  # only ever written with the day first
        if only_day == only_month and differ.any() and not dotted:
            row = int(differ.argmax())
            raise _question(place(row), cells[row], by_day[row].item(), by_month[row].item())
        day_first = bool(dotted or only_day or not only_month)
    return (by_day if day_first else by_month) + np.round(seconds * 1e6).astype("timedelta64[us]"), day_first


def _days(written: list[str], day_first: bool) -> Dates:
    fields = {place: _fields(text, day_first) for place, text in enumerate(reporting(written)) if text}
    if all(re.fullmatch(MONTH_AND_YEAR, written[place]) for place in fields) and _lack_years(fields.values()):
        fields = {}
    short = [place for place in fields if has_short_year(written[place])]
    years = dict(zip(short, _full_years([fields[place][0] for place in short]), strict=True))
    days = np.full(len(written), np.datetime64("NaT", "us"))
    for place, (year, month, day) in fields.items():
        with suppress(ValueError):
            days[place] = date(years.get(place, year), month, day)
    return days


def _lack_years(dates: Iterable[list[int]]) -> bool:
    """Whether dates such as Nov-30 and Dec-01 are in order only if those numbers are days."""
    as_years = [(number, month) for number, month, _ in dates]
    as_days = [(month, number) for number, month in as_years if number <= 31]
    in_order = sorted(as_years) == as_years or (sorted(as_years) == as_years[::-1] and len(as_years) > 2)
    return len(as_days) == len(as_years) and sorted(as_days) == as_days and not in_order


def has_short_year(cell: str) -> bool:
    found = DATE.fullmatch(cell)
    return bool(found and not re.search(r"\d{4}", found["day"]))


def _full_years(short: list[int]) -> list[int]:
    """Years of two digits, in the centuries that keep them together. None is after LAST_YEAR."""
    if not short:
        return []
    years = np.unwrap(short, period=100).astype(int)  # right for a series in order, however long
    if sorted(years) not in (list(years), list(years[::-1])) or abs(np.diff(years)).max(initial=0) > 25:
        years = LAST_YEAR - (LAST_YEAR - np.array(short)) % 100
        ordered = np.unique(years)
        gaps = np.diff(ordered, append=ordered[0] + 100)
        if gaps.max() > 2 * gaps[-1]:  # a far wider gap than at LAST_YEAR shows where the series begins
            years[years > ordered[gaps.argmax()]] -= 100
    latest = years.max()
    return (years - latest + LAST_YEAR - (LAST_YEAR - latest) % 100).tolist()


def _fields(text: str, day_first: bool) -> list[int]:
    """The year, the month and the day."""
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    if "q" in text:
        return [max(numbers), 3 * min(numbers) - 2, 1]
    if name := re.search(MONTH, text):
        numbers = numbers[::-1] if text[:4].isdigit() else numbers
        return [numbers[-1], MONTHS.index(name[0][:3]) + 1, numbers[0] if len(numbers) > 1 else 1]
    if re.fullmatch(EITHER_ORDER, text) and not day_first:
        return [numbers[2], numbers[0], numbers[1]]
    return [*(numbers if text[:4].isdigit() else numbers[::-1]), 1][:3]


def _seconds(clock: re.Match[str]) -> float:
    """The time of day, in UTC if it names a zone."""
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"].lower() == "pm" else 0)
    zone = 60 * int(clock["zone_hour"] or 0) + int(clock["zone_minute"] or 0)
    minutes = 60 * hour + int(clock["minute"]) + (zone if clock["sign"] == "-" else -zone)
    return 60 * minutes + float(clock["second"] or 0)


def _question(place: str, text: str, by_day: date, by_month: date) -> Ambiguous:
    first, second = (f"{day.day} {day:%B %Y}" for day in (by_day, by_month))
    return Ambiguous(
        f"{place}: {quoted(text)} may be {first} or {second}. Say which, with the option day_first.",
        [(f"It is {first}", {"day_first": True}), (f"It is {second}", {"day_first": False})],
    )
