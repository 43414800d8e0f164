"""See gradient descent on your own data, and learn why a run failed."""

from gdviz.api import Run, Sweep, descend, sweep
from gdviz.data.reader import read_table
from gdviz.errors import InputError
from gdviz.problems.build import curve, formula, linear, logistic

__all__ = [
    "InputError",
    "Run",
    "Sweep",
    "curve",
    "descend",
    "formula",
    "linear",
    "logistic",
    "read_table",
    "sweep",
]
