"""Functions from one scene to the next. Those that are also used outside a session are gathered here."""

from gdviz.session.editing.changes import change
from gdviz.session.editing.comparing import compare_rates, pin
from gdviz.session.editing.loading import open_example, open_formula, open_landscape, open_table, opening
from gdviz.session.editing.notices import differences

__all__ = ["change", "compare_rates", "differences", "pin"]
__all__ += ["open_example", "open_formula", "open_landscape", "open_table", "opening"]
