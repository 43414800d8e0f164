"""How a scene answers a change. Other data brings a safe rate and start; nothing else moves a setting."""

from collections.abc import Callable

from gdviz.scene import Scene
from gdviz.session.editing.changes import change
from gdviz.session.editing.comparing import compare_rates, cure, pick_momentum, pick_rate, pin, swap, unpin
from gdviz.session.editing.loading import (
    LOOK,
    afresh,
    landscape_of,
    open_example,
    open_formula,
    open_landscape,
    open_table,
    opening,
    resolve_scene,
    seen_as,
    unveiled,
    without,
)
from gdviz.session.editing.notices import Offer, equivalent_rate, remark
from gdviz.session.editing.pointer import (
    draw_start,
    edit_point,
    follow,
    place,
    place_line,
    start_at,
    with_rows,
)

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
    "resolve_scene",
    "seen_as",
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
