"""Update rules. A module in this folder registers the solvers that it defines."""

import importlib
import pkgutil

from gdviz.solvers.base import SOLVERS, Solver

# The order of the menu. Any other module comes after these.
MENU = ["plain", "proximal", "momentum", "adaptive", "adam", "curvature"]

for module in [*MENU, *(found.name for found in pkgutil.iter_modules(__path__))]:
    importlib.import_module(f"{__name__}.{module}")

__all__ = ["SOLVERS", "Solver"]
