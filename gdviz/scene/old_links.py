"""Links of format 1 that ask for a large file.

Such a link knows the file by its name, and by a digest of the table as version 0.1.0 read it. Today's reader
makes another table of some files, so the digest cannot tell the right file from an edited one.
"""

import re
from pathlib import PurePath

from gdviz.data.table import Table
from gdviz.errors import InputError
from gdviz.scene.scene import Model, Scene

READING_CHANGED = (
    "The link's settings apply, but the table is not exactly the one that it was made with, so the numbers "
    "may differ. Either the file has changed, or its reading has: the link is from gdviz 0.1.0, which read "
    "merged cells, totals, some dates and some headers differently."
)


def on_todays_table(scene: Scene, name: str, table: Table) -> Scene | None:
    """The link's scene on this table, if its file is called `name` and has the columns that are needed."""
    if _without_copy_number(table.name) != _without_copy_number(name):
        return None
    try:
        pins = [pin.replace(model=_renamed(pin.model, table)) for pin in scene.pins]
        scene = scene.replace(model=_renamed(scene.model, table), pins=pins).changed(data={"table": table})
        scene.resolve()
    except InputError:
        return None
    return scene


def _without_copy_number(name: str) -> str:
    """A browser saves a second download of data.csv as data (1).csv."""
    return re.sub(r" ?\(\d+\)$", "", PurePath(name).stem).casefold()


def _renamed(model: Model, table: Table) -> Model:
    """Columns whose header was not found were called “column 1” and so on."""
    numbered = {f"column {place}": name for place, name in enumerate(table.columns, 1)}
    names = numbered | {name: name for name in table.columns}
    return model.replace(
        x=[names.get(name, name) for name in model.x],
        y=names.get(model.y, model.y),
        leave_out=[(names.get(str(name), name), code) for name, code in model.leave_out],
    )
