"""The names of columns: finding one, and shortening them for display."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from gdviz.data.arrays import column_names, file_notices
from gdviz.data.cells import quoted, shortened
from gdviz.errors import InputError
from gdviz.text import listing


def find_column(data: Any, name: object) -> str:
    """The column called `name`, if need be regardless of letter case and surrounding spaces."""
    names, wanted = column_names(data), str(name)
    found = [each for each in names if each == wanted]
    found = found or [each for each in names if _folded(each) == _folded(wanted)]
    if len(found) > 1:
        raise InputError(f"{quoted(name)} could be column {_listed(found)}. Spell it exactly, or rename one.")
    if not found:
        known = f"The columns are {_listed(names)}." if names else "The table has no columns."
        raise InputError(" ".join([f"There is no column {quoted(name)}.", known, *file_notices(data)]))
    return found[0]


def short_names(names: Iterable[str], width: int) -> dict[str, str]:
    """Each name in about `width` characters, cut so that no two look the same.

    Example:
        >>> names = ["Blood pressure before the trial (mmHg)", "Blood pressure after the trial (mmHg)"]
        >>> list(short_names(names, 20).values())
        ['Blood…before the tr…', 'Blood…after the tri…']
    """
    alike: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        alike.setdefault(shortened(name, width), []).append(name)
    short = {}
    for cut, group in alike.items():
        if len(group) == 1:
            short[group[0]] = cut
            continue
        first, last, start = min(group), max(group), width // 4
        shared = first[: next((place for place, letter in enumerate(first) if letter != last[place]), None)]
        differs = max(shared.rfind(" ") + 1, shared.rfind("_") + 1, len(shared) - start)  # at a word if near
        for name in group:
            rest, room = name[differs:], width - start - 1
            short[name] = f"{name[:start]}…{rest if len(rest) <= room else rest[: room - 1] + '…'}"
    taken = list(short.values())
    return {name: cut if taken.count(cut) == 1 else name for name, cut in short.items()}


def _listed(names: Sequence[str]) -> str:
    short = short_names(names[:30], 40)
    more = [f"{len(names) - 30} more"] if len(names) > 30 else []
    return listing([*(f"“{' '.join(short[name].split())}”" for name in names[:30]), *more])


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())
