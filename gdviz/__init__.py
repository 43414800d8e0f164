"""See gradient descent on your own data, and learn why a run failed."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gdviz.api import Run, Sweep, descend, replay, sweep
    from gdviz.data.reader import read_table
    from gdviz.errors import InputError
    from gdviz.problems.build import curve, formula, linear, logistic
    from gdviz.problems.function import function
    from gdviz.replays.recording import record

__all__ = [
    "InputError",
    "Run",
    "Sweep",
    "curve",
    "descend",
    "formula",
    "function",
    "linear",
    "logistic",
    "read_table",
    "record",
    "replay",
    "sweep",
]
_MODULES = ["errors", "problems.build", "data.reader", "problems.function", "api", "replays.recording"]


def __getattr__(name: str) -> Any:
    """Each name is imported on first use, so that the command line starts at once."""
    if name in __all__:
        modules = (importlib.import_module(f"gdviz.{module}") for module in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
    raise AttributeError(f"module 'gdviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
