"""Dates as people write them: 2024-03-09, 9.3.2024, 3/9/24 2:30 PM and 9 March 2024."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gdviz.data.cells import Cells, Mask, glimpse, matches, mostly, quoted, replaced
from gdviz.data.options import Ambiguous

Dates = NDArray[np.datetime64]

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
YEAR = r"(?:\d{4}|\d\d)"
EITHER_ORDER = rf"\d\d?[/.-]\d\d?[/.-]{YEAR}"
CALENDAR = (
    rf"\d{{4}}[/.-]\d\d?[/.-]\d\d?|[12]\d{{3}}[/-][01]\d|[01]?\d/[12]\d{{3}}|{EITHER_ORDER}"
    rf"|{DAY}[ /-]?{MONTH}[ ,/-]*{YEAR}|{MONTH} {DAY},? {YEAR}|{MONTH}[ -]\d{{4}}"
)
CLOCK = (
    r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?"
)
DATE = rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>{CALENDAR})(?:[ t,]+{CLOCK})?"
CLEAR_FORMATS = ("%Y %m %d", "%Y %m", "%m %Y", "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %d %y", "%b %Y")


def is_date(cells: Cells) -> Mask:
    return matches(cells, DATE)


def are_dates(cells: Cells) -> bool:
    return mostly(is_date(glimpse(cells)))


def read_dates(
    cells: Cells, day_first: bool | None, place: Callable[[int], str]
) -> tuple[Dates, bool | None]:
    """The dates, NaT where there is none, and whether the day came first, if that mattered."""
    with suppress(pa.ArrowInvalid):
        cells[:100].cast(pa.timestamp("us"))  # a cast that fails is slow, so try it on a few first
        return np.asarray(cells.cast(pa.timestamp("us"))), None
    parts = pc.extract_regex(cells, f"(?i)^{DATE}$")
    coded = pc.dictionary_encode(parts.field("day"))
    written, codes = coded.dictionary, np.asarray(coded.indices)
    by_day, by_month = _days(written, "%d %m"), _days(written, "%m %d")
    if not matches(written, EITHER_ORDER).any():
        day_first = None
    elif day_first is None:
        day_valid, month_valid = ~np.isnat(by_day), ~np.isnat(by_month)
        only_day, only_month = (day_valid & ~month_valid).any(), (month_valid & ~day_valid).any()
        differ = day_valid & month_valid & (by_day != by_month)
        dotted = matches(written, r".*\..*").any()  # only ever written with the day first
        if only_day == only_month and differ.any() and not dotted:
            row = int(differ[codes].argmax())
            raise _question(place(row), cells[row].as_py(), by_day[codes[row]], by_month[codes[row]])
        day_first = bool(dotted or only_day or not only_month)
    return (by_day if day_first else by_month)[codes] + _time_of_day(parts), day_first


def _days(written: Cells, order: str) -> Dates:
    words = replaced(pc.ascii_lower(written), r"(\d)(?:st|nd|rd|th)", r"\1")
    words = replaced(words, r"([a-z]{3})[a-z]*", r" \1 ")
    texts = pc.utf8_trim_whitespace(replaced(words, "[ ,./-]+", " ")).to_pandas()
    days = np.full(len(texts), np.datetime64("NaT", "us"))
    for form in (f"{order} %Y", f"{order} %y", *CLEAR_FORMATS):
        left = np.isnat(days)
        days[left] = pd.to_datetime(texts[left], format=form, errors="coerce").to_numpy("datetime64[us]")
    return days


def _time_of_day(parts: pa.StructArray) -> NDArray[np.timedelta64]:
    def amount(name: str) -> NDArray[np.float64]:
        return np.asarray(pc.ascii_lpad(parts.field(name), 1, "0").cast(pa.float64()))

    hour, half = amount("hour"), parts.field("half")
    hour = np.where(matches(half, "[ap]m"), hour % 12 + 12 * matches(half, "pm"), hour)
    zone = np.where(matches(parts.field("sign"), "-"), -1, 1) * (
        60 * amount("zone_hour") + amount("zone_minute")
    )
    seconds = 60 * (60 * hour + amount("minute") - zone) + amount("second")
    return np.round(seconds * 1e6).astype("timedelta64[us]")


def _question(place: str, text: str, by_day: np.datetime64, by_month: np.datetime64) -> Ambiguous:
    first, second = (f"{day.day} {day:%B %Y}" for day in map(pd.Timestamp, (by_day, by_month)))
    return Ambiguous(
        f"{place}: {quoted(text)} may be {first} or {second}. Say which, with the option day_first.",
        [(f"It is {first}", {"day_first": True}), (f"It is {second}", {"day_first": False})],
    )
