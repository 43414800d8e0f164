"""Durations and times of day as people write them: 1:30:00, 4:05.2, 2:30 PM, 1h 30min and PT90M."""

import re

import numpy as np
from numpy.typing import NDArray

from gdviz.data.cells import Cells, reporting

SECONDS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
AMOUNT = r"\d{1,9}(?:[.,]\d{1,12})?"
CLOCK = re.compile(
    r"(?:(?P<days>-?\d{1,9}) days?,? \+?)?(?P<minus>-)?(?P<parts>\d{1,9}(?::[0-5]\d){1,2}(?:[.,]\d{1,12})?)"
    r" ?(?:(?P<half>[ap])\.?m\.?)?",
    re.IGNORECASE,
)
SPELLED = re.compile(
    rf"P?(?:({AMOUNT}) ?d(?:ays?)?,? ?)?T?(?:({AMOUNT}) ?h(?:(?:ou)?rs?)?,? ?)?"
    rf"(?:({AMOUNT}) ?(?:m(?:in(?:ute)?s?)?|(?<=h\d\d)$),? ?)?(?:({AMOUNT}) ?s(?:ec(?:ond)?s?)?)?",
    re.IGNORECASE,
)


def is_duration(cell: str) -> bool:
    """A lone amount, such as 5 m, is a number with a unit instead."""
    spelled = SPELLED.fullmatch(cell)
    parts = sum(map(bool, spelled.groups())) if spelled else 0
    return bool(CLOCK.fullmatch(cell)) or parts > 1 or (parts == 1 and cell.startswith("P"))


def read_durations(cells: Cells) -> tuple[NDArray[np.float64], str]:
    """The durations in the largest unit that the column writes, and that unit.

    Nothing says whether 4:30 means hours or minutes. It is 4.5 of either, and its unit is "". Only
    beside durations in three parts, such as 1:04:30, does it mean minutes.
    """
    parsed = {cell: _parse(cell) for cell in reporting(set(cells))}
    units = {unit for _, unit in parsed.values()}
    unit = next((unit for unit in SECONDS if unit in units), "")
    amounts = {cell: seconds / SECONDS.get(unit, 60) for cell, (seconds, _) in parsed.items()}
    return np.fromiter(map(amounts.get, cells), float), unit


def _parse(cell: str) -> tuple[float, str]:
    """The seconds, and the largest unit."""
    if clock := CLOCK.fullmatch(cell):
        parts = [float(part) for part in clock["parts"].replace(",", ".").split(":")]
        if len(parts) == 2 and not (clock["half"] or clock["days"]):
            unit, parts = "" if parts[1] % 1 == 0 else "minutes", [0, *parts]
        else:
            unit, parts = "hours", [*parts, 0]
        if clock["half"]:
            parts[0] = parts[0] % 12 + (12 if clock["half"].lower() == "p" else 0)
        seconds = 3600 * parts[0] + 60 * parts[1] + parts[2]
        return 86_400 * int(clock["days"] or 0) + (-seconds if clock["minus"] else seconds), unit
    spelled = SPELLED.fullmatch(cell)
    amounts = dict(zip(SECONDS, spelled.groups(), strict=True)) if spelled else {}
    written = {unit: float(amount.replace(",", ".")) for unit, amount in amounts.items() if amount}
    if not written:
        return np.nan, ""
    return sum(SECONDS[unit] * amount for unit, amount in written.items()), next(iter(written))
