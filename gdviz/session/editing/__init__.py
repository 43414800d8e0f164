"""How a scene answers a change. Other data brings a safe rate and start; nothing else moves a setting."""

from gdviz.scene import Scene
from gdviz.session.editing.changes import change
from gdviz.session.editing.comparing import compare_rates, pin
from gdviz.session.editing.loading import (
    open_example,
    open_formula,
    open_landscape,
    open_table,
    opening,
)

__all__ = [
    "change",
    "compare_rates",
    "open_example",
    "open_formula",
    "open_landscape",
    "open_table",
    "opening",
    "pin",
]

resolve_scene = Scene.resolve
