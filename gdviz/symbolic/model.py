"""A typed model: which of its variables are data and which are weights, and its values on rows."""

import re
from collections.abc import Sequence

import numpy as np
import sympy

from gdviz import limits
from gdviz.errors import InputError
from gdviz.numerics.arrays import Array, Mask
from gdviz.symbolic.evaluator import Program, derivatives, second_derivatives
from gdviz.symbolic.functions import Call
from gdviz.symbolic.parser import read

MAX_WEIGHTS = 16


class TypedModel:
    """The model in `text`, for the data columns `x_names`. Its other variables are the weights."""

    def __init__(self, text: str, x_names: Sequence[str]) -> None:
        names = [re.sub(r"_([0-9]+)$", r"\1", re.sub(r"\W+", "_", name).strip("_")) for name in x_names]
        typed = read(text, data=["x", *filter(None, names)])
        self.value, self.kinked = typed.value, typed.kinked
        self.columns = _columns(typed.variables, names)
        self.weights = [variable for variable in typed.variables if variable not in self.columns]
        self.size = len(self.weights)
        if not self.columns:
            raise InputError(f"The model does not use the data. Write {names[0] or 'x'} in it.")
        if not self.value.free_symbols & set(self.weights):
            raise InputError("The model has no weight to fit. Add one, such as a and b in a*exp(-b*x).")
        limits.require(self.size, MAX_WEIGHTS, "weights in the model", "Replace some with numbers.")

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

    def solve_linear(self, w: Array, x: Array, y: Array) -> Array:
        """The points with their linear weights replaced by the best ones, given the others."""
        if not self.linear:
            return w
        w = w.copy()
        w[:, self.linear] = 0
        table = self.evaluate(w, x, order=1)
        terms = table[:, 1:][:, self.linear]
        norms = np.linalg.norm(terms, axis=-1)
        terms = np.nan_to_num(terms / norms[..., None], posinf=0, neginf=0)
        # A little ridge keeps nearly equal terms from cancelling with huge weights.
        normal = terms @ terms.mT + 1e-9 * np.eye(len(self.linear))
        solution = np.linalg.solve(normal, np.matvec(terms, y - table[:, 0])[..., None])[..., 0]
        w[:, self.linear] = np.where(norms > 0, solution / norms, 0)
        return w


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
    if "x" in typed and typed["x"] not in columns:
        raise InputError(
            f"With several columns, x is ambiguous. Use their names in the model: {', '.join(names)}."
        )
    return columns
