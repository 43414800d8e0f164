"""A typed model: which of its variables are data and which are weights, and its values on rows."""

import re
from collections.abc import Sequence

import numpy as np
import sympy

from gdviz import limits
from gdviz.errors import InputError
from gdviz.numerics.arrays import Array, Mask
from gdviz.symbolic.ambiguity import AmbiguousFormula, Reading
from gdviz.symbolic.evaluator import Program, derivatives, second_derivatives
from gdviz.symbolic.functions import Call
from gdviz.symbolic.parser import read
from gdviz.symbolic.proofs import is_smooth

LIKELY_DATA = ("t", "s", "u", "v", "z", "time", "xdata")


class TypedModel:
    """The model in `text`, for the data columns `x_names`. Its other variables are the weights."""

    def __init__(self, text: str, x_names: Sequence[str]) -> None:
        names = data_names(x_names)
        typed = read(text, data=["x", *filter(None, names)])
        self.value, self.smooth = typed.value, is_smooth(typed.value)
        self.columns = _columns(typed.variables, names)
        self.weights = [variable for variable in typed.variables if variable not in self.columns]
        self.size = len(self.weights)
        if not self.columns:
            raise _missing_data(text, typed.variables if len(names) == 1 else [], names[0] or "x")
        if not self.value.free_symbols & set(self.weights):
            raise InputError("The model has no weight to fit. Add one, such as a and b in a*exp(-b*x).")
        limits.require(self.size, limits.TYPED_WEIGHTS, "weights in the model", "Replace some with numbers.")

        self.gradient = derivatives([(self.value, weight) for weight in self.weights])
        hessian, self.hessian_indices = second_derivatives(self.gradient, self.weights)
        self.linear: list[int] = []  # weights in which the model is linear, all at once
        wrapped = [*self.value.atoms(Call), *(u for _, operands in typed.guards for u in operands)]
        for index, weight in enumerate(self.weights):
            inside = any(part.has(weight) for part in wrapped)
            if not inside and not self.gradient[index].has(weight, *(self.weights[at] for at in self.linear)):
                self.linear.append(index)

        inputs = [*self.weights, *self.columns]
        orders = [[self.value], [self.value, *self.gradient], [self.value, *self.gradient, *hessian]]
        self._orders = [Program(outputs, inputs, typed.guards) for outputs in orders]
        self.cost = len(self._orders[1].steps) + 2 * self.size
        terms = self.value.as_ordered_terms()
        units = [term for term in terms if term.has(*self.weights) and term.has(*self.columns)]
        self._units = Program(units if 2 <= len(units) <= 4 else [], inputs, typed.guards)
        phases = [part.operands[0] for part in self.value.atoms(Call) if part.name in ("sin", "cos")]
        self._phases = Program(phases, inputs)

    def _run(self, program: Program, w: Array, x: Array, absorb: bool = False) -> Array:
        inputs = [*np.ascontiguousarray(w.T)[:, :, None], *(x[:, column] for column in self.columns.values())]
        return program.stacked(inputs, (len(w), len(x)), absorb)

    def evaluate(self, w: Array, x: Array, order: int = 0) -> Array:
        """(k, outputs, m) for k points and m rows: the value, then the derivatives up to that order."""
        table = self._run(self._orders[order], w, x)
        if order and np.isnan(table).any():
            again = np.isnan(table).any(axis=(1, 2)) & np.isfinite(table[:, 0]).all(axis=1)
            if again.any():
                table[again] = self._run(self._orders[order], w[again], x, absorb=True)
        return table

    def parts(self, w: Array, x: Array) -> Array:
        return self._run(self._units, w, x)

    def aliased(self, w: Array, x: Array, rows: int) -> Mask:
        """Whether a sine or cosine is above the Nyquist frequency of that many rows."""
        return (np.ptp(self._run(self._phases, w, x), axis=-1) > np.pi * rows).any(axis=1)


def data_names(columns: Sequence[str]) -> list[str]:
    """What each column is called in a model: Time_s for "Time (s)"."""
    return [re.sub(r"_([0-9]+)$", r"\1", re.sub(r"\W+", "_", name).strip("_")) for name in columns]


def _missing_data(text: str, variables: Sequence[sympy.Symbol], column: str) -> InputError:
    """For a model that names no column: offer to take one of its variables for the data."""
    respelled = {str(u): re.sub(rf"\b{re.escape(str(u))}\b", "x", text) for u in variables}
    likely = [name for name in respelled if name.lower() in LIKELY_DATA and respelled[name] != text]
    if not likely:
        return InputError(f"The model does not use the data. Write {column} in it, as in a*exp(-b*{column}).")
    choices = [Reading(f"{name} as {column}", respelled[name]) for name in likely]
    return AmbiguousFormula(f"The model does not use the data. Which variable is {column}?", *choices)


def _columns(variables: Sequence[sympy.Symbol], names: list[str]) -> dict[sympy.Symbol, int]:
    """The variables that stand for data, each with its column."""
    typed = {variable.name: variable for variable in variables}
    columns: dict[sympy.Symbol, int] = {}
    for column, name in enumerate(names):
        spellings = [name] if name in typed else [word for word in typed if word.lower() == name.lower()]
        spellings = [word for word in spellings if word == name or word not in names]
        if len(names) == 1 and "x" in typed:
            # Beside x, a short name such as b is a weight, even if the column happens to be called b.
            spellings = ["x", *(word for word in spellings if len(word.rstrip("0123456789")) > 1)]
        elif not spellings:
            aliases = ["X"] if len(names) == 1 else [f"x{column + 1}"]
            spellings = [word for word in aliases if word in typed and word not in map(str.lower, names)]
        columns |= {typed[word]: column for word in spellings}
    if not columns and len(names) == 1 and "x1" in typed:  # as Desmos calls a table's first column
        columns = {typed["x1"]: 0}
    if "x" in typed and typed["x"] not in columns:
        raise InputError(
            f"With several columns, x is ambiguous. Use their names in the model: {', '.join(names)}."
        )
    return columns
