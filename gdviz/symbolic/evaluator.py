"""Differentiate expressions, and turn them into a list of NumPy operations. No code is generated."""

import operator
from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import Any

import numpy as np
import sympy

from gdviz.errors import InputError
from gdviz.numerics.arrays import Array, Indices
from gdviz.symbolic.functions import FUNCTIONS, Call

# A test that is true outside the domain, and its operands.
Guard = tuple[Callable[..., Any], tuple[sympy.Expr, ...]]
MAX_WORK = 40_000  # terms and factors written while taking all the derivatives of one order


def derivatives(pairs: Sequence[tuple[sympy.Expr, sympy.Symbol]]) -> list[sympy.Expr]:
    """Each expression's derivative by its symbol, unless they would be too large to work with.

    SymPy's own `diff` is many times slower on long sums, and cannot be stopped part-way.
    """
    work = 0

    @cache
    def derivative(node: sympy.Expr, symbol: sympy.Symbol) -> sympy.Expr:
        nonlocal work
        operands = node.operands if isinstance(node, Call) else node.args
        inner = [derivative(operand, symbol) for operand in operands]
        changing = [index for index, part in enumerate(inner) if part != 0]
        work += len(changing) * (len(operands) if node.is_Mul else 1)
        if work > MAX_WORK:
            raise InputError("The formula's derivatives are too long. Nest or multiply fewer parts.")
        if not changing:
            return sympy.S.One if node == symbol else sympy.S.Zero
        if node.is_Add:
            return sympy.Add(*inner)
        if node.is_Mul:
            return sympy.Add(*(sympy.Mul(*operands[:at], inner[at], *operands[at + 1 :]) for at in changing))
        if node.is_Pow:
            return node * (inner[0] * node.exp / node.base)
        partials = FUNCTIONS[node.name].partials(*operands)
        return sympy.Add(*(partials[at] * inner[at] for at in changing))

    return [derivative(*pair) for pair in pairs]


def second_derivatives(
    gradient: Sequence[sympy.Expr], variables: Sequence[sympy.Symbol]
) -> tuple[list[sympy.Expr], Indices]:
    """The entries of the Hessian's upper triangle that are not zero, and their rows and columns as (2, n)."""
    indices = np.array(np.triu_indices(len(variables)))
    entries = derivatives([(gradient[row], variables[column]) for row, column in indices.T])
    return [entry for entry in entries if entry != 0], indices[:, [entry != 0 for entry in entries]]


def _absorbing(u: Any, v: Any) -> Any:
    return np.where((u == 0) & np.isinf(v) | (v == 0) & np.isinf(u), 0.0, u * v)


class Program:
    """Evaluates several expressions on arrays that broadcast. A part that they share is computed once.

    It uses Python's operators, which on single NumPy numbers are quicker than ufuncs.
    """

    def __init__(
        self, outputs: Sequence[sympy.Expr], inputs: Sequence[sympy.Symbol], guards: Sequence[Guard] = ()
    ) -> None:
        self._places: dict[Any, int] = {symbol: place for place, symbol in enumerate(inputs)}
        self._values: list[Any] = [None] * len(inputs)  # constants are filled in, and the rest is None
        self.steps: list[tuple[Callable[..., Any], int, int | None, int]] = []
        with np.errstate(all="ignore"):
            self._outputs = [self._place(output) for output in outputs]
            tests = [self._step(test, *map(self._place, operands)) for test, operands in guards]
        self._outside = self._chain(np.logical_or, tests) if tests else None

    def __call__(self, *inputs: Any, absorb: bool = False) -> list[Any]:
        """With `absorb`, 0·∞ counts as 0: the slope at the tip of a cone, or far out on 1/(1 + exp(x))."""
        values = [*inputs, *self._values[len(inputs) :]]
        for operation, first, second, result in self.steps:
            if absorb and operation is operator.mul:
                operation = _absorbing
            values[result] = (
                operation(values[first]) if second is None else operation(values[first], values[second])
            )
        if self._outside is None or not values[self._outside].any():
            return [values[place] for place in self._outputs]
        return [np.where(values[self._outside], np.nan, values[place]) for place in self._outputs]

    def stacked(self, inputs: Sequence[Array] | Array, shape: tuple[int, ...], absorb: bool = False) -> Array:
        """The outputs, each broadcast to `shape`, stacked along a new second axis."""
        outputs = self(*inputs, absorb=absorb)
        result = np.empty((shape[0], len(outputs), *shape[1:]))
        for index, output in enumerate(outputs):
            result[:, index] = output
        return result

    def _place(self, node: sympy.Expr) -> int:
        if node not in self._places:
            self._places[node] = self._build(node)
        return self._places[node]

    def _build(self, node: sympy.Expr) -> int:
        if isinstance(node, Call):
            return self._step(FUNCTIONS[node.name].value, *map(self._place, node.operands))
        if node.is_Add:
            return reduce(self._add, node.args[1:], self._place(node.args[0]))
        if node.is_Mul:
            return self._chain(operator.mul, list(map(self._place, node.args)))
        if node.is_Pow:
            return self._power(self._place(node.base), int(node.exp))
        self._values.append(np.float64(node if node.is_real else np.nan))
        return len(self._values) - 1

    def _add(self, total: int, term: sympy.Expr) -> int:
        """SymPy writes a − b as a + (−1)·b, which would take two operations."""
        if term.is_Mul and term.args[0] == -1:
            product = self._chain(operator.mul, list(map(self._place, term.args[1:])))
            return self._step(operator.sub, total, product)
        return self._step(operator.add, total, self._place(term))

    def _power(self, base: int, exponent: int) -> int:
        """By repeated squaring, which is many times faster than np.power."""
        if exponent < 0:
            return self._step(np.reciprocal, self._power(base, -exponent))
        if exponent == 1:
            return base
        root = self._power(base, exponent // 2)
        square = self._step(operator.mul, root, root)
        return self._step(operator.mul, square, base) if exponent % 2 else square

    def _chain(self, operation: Callable[..., Any], places: list[int]) -> int:
        return reduce(lambda first, second: self._step(operation, first, second), places)

    def _step(self, operation: Callable[..., Any], first: int, second: int | None = None) -> int:
        key = (operation, first, second)
        if key not in self._places:
            self._places[key] = len(self._values)
            operands = [self._values[place] for place in (first, second) if place is not None]
            constant = all(operand is not None for operand in operands)
            self._values.append(operation(*operands) if constant else None)
            if not constant:
                self.steps.append((*key, self._places[key]))
        return self._places[key]
