"""Update rules. Importing a module registers its solvers, in the order of the menu."""

# isort: off
from gdviz.solvers import plain, momentum, adaptive, curvature  # noqa: F401
from gdviz.solvers.base import HYPERPARAMETERS, SOLVERS, Solver

__all__ = ["HYPERPARAMETERS", "SOLVERS", "Solver"]
