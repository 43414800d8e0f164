"""How a scene answers a change. Other data brings a safe rate and start; nothing else moves a setting."""

from collections.abc import Callable

from gdviz.editing.changes import change
from gdviz.editing.comparing import compare_rates, cure, pick_momentum, pick_rate, pin, swap, unpin
from gdviz.editing.fresh import (
    LOOK,
    afresh,
    landscape_of,
    open_example,
    open_formula,
    open_landscape,
    open_table,
    opening,
    seen_as,
    settled,
    unveiled,
    without,
)
from gdviz.editing.hands import draw_start, edit_point, follow, place, place_line, start_at, with_rows
from gdviz.editing.remarks import Offer, equivalent_rate, remark
from gdviz.scene import Scene

__all__ = [
    "ACTIONS",
    "LOOK",
    "Offer",
    "afresh",
    "change",
    "compare_rates",
    "cure",
    "draw_start",
    "edit_point",
    "equivalent_rate",
    "follow",
    "landscape_of",
    "open_example",
    "open_formula",
    "open_landscape",
    "open_table",
    "opening",
    "pick_momentum",
    "pick_rate",
    "pin",
    "place",
    "place_line",
    "remark",
    "seen_as",
    "settled",
    "start_at",
    "swap",
    "unpin",
    "unveiled",
    "with_rows",
    "without",
]

# What the player can ask for, by name.
ACTIONS: dict[str, Callable[..., Scene]] = {
    "change": change,
    "place": place,
    "place_line": place_line,
    "edit_point": edit_point,
    "follow": follow,
    "pin": pin,
    "unpin": unpin,
    "swap": swap,
    "cure": cure,
    "compare_rates": compare_rates,
    "pick_rate": pick_rate,
    "pick_momentum": pick_momentum,
}
