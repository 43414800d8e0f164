"""The functions that a formula may use, each with its value, its derivative and its domain."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from sympy.core.symbol import Str

from gdviz.numerics.objective import sigmoid


class Call(sympy.Expr):
    """A call of a real function. SymPy's own functions would simplify exp(ln(x)) to x, losing the domain."""

    is_commutative = True
    is_number = False

    @property
    def name(self) -> str:
        return self.args[0].name

    @property
    def operands(self) -> tuple[sympy.Expr, ...]:
        return self.args[1:]

    def _eval_derivative(self, symbol: sympy.Symbol) -> sympy.Expr:
        partials = FUNCTIONS[self.name].partials(*self.operands)
        return sympy.Add(*(df * u.diff(symbol) for df, u in zip(partials, self.operands, strict=True)))

    def _eval_power(self, exponent: sympy.Expr) -> sympy.Expr | None:
        if exponent.is_even and self.name == "abs":
            return self.operands[0] ** exponent
        if exponent.is_even and self.name == "sqrt":
            return self.operands[0] ** (exponent // 2)
        return None


def call(name: str, *operands: Any) -> sympy.Expr:
    return Call(Str(name), *(sympy.Integer(u) if isinstance(u, int) else u for u in operands))


def power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    """Only whole powers are left to SymPy, whose rules for them hold for real numbers too."""
    if exponent.is_Number and float(exponent).is_integer():
        return base ** int(exponent)
    if exponent.is_Number and float(exponent) == 0.5:
        return call("sqrt", base)
    return call("exp", exponent) if base == CONSTANTS["e"] else call("pow", base, exponent)


@dataclass(frozen=True)
class Function:
    value: Callable[..., Any]  # on NumPy arrays
    partials: Callable[..., list[Any]]  # on SymPy expressions, one for each operand
    outside: Callable[..., Any] | None = None  # true where there is no real value
    arity: int = 1


def _logarithm(value: Callable[..., Any], base: int) -> Function:
    return Function(value, lambda u: [1 / (u * call("ln", base))], lambda u: u <= 0)


CONSTANTS = {"pi": sympy.pi, "e": call("exp", 1)}
FUNCTIONS: dict[str, Function] = {
    "sin": Function(np.sin, lambda u: [call("cos", u)]),
    "cos": Function(np.cos, lambda u: [-call("sin", u)]),
    "tan": Function(np.tan, lambda u: [call("cos", u) ** -2]),
    "asin": Function(np.arcsin, lambda u: [1 / call("sqrt", 1 - u**2)], lambda u: abs(u) > 1),
    "acos": Function(np.arccos, lambda u: [-1 / call("sqrt", 1 - u**2)], lambda u: abs(u) > 1),
    "atan": Function(np.arctan, lambda u: [1 / (1 + u**2)]),
    "sinh": Function(np.sinh, lambda u: [call("cosh", u)]),
    "cosh": Function(np.cosh, lambda u: [call("sinh", u)]),
    # These forms of the derivatives of tanh and sigmoid stay accurate for large arguments.
    "tanh": Function(np.tanh, lambda u: [call("sech", u) ** 2]),
    "asinh": Function(np.arcsinh, lambda u: [1 / call("sqrt", u**2 + 1)]),
    "atanh": Function(np.arctanh, lambda u: [1 / (1 - u**2)], lambda u: abs(u) >= 1),
    "sech": Function(lambda u: 1 / np.cosh(u), lambda u: [-call("sech", u) * call("tanh", u)]),
    "sigmoid": Function(sigmoid, lambda u: [call("sigmoid", u) * call("sigmoid", -u)]),
    "softplus": Function(lambda u: np.logaddexp(0, u), lambda u: [call("sigmoid", u)]),
    "exp": Function(np.exp, lambda u: [call("exp", u)]),
    "ln": Function(np.log, lambda u: [1 / u], lambda u: u <= 0),
    "log2": _logarithm(np.log2, 2),
    "log10": _logarithm(np.log10, 10),
    "sqrt": Function(np.sqrt, lambda u: [1 / call("sqrt", u) / 2], lambda u: u < 0),
    "cbrt": Function(np.cbrt, lambda u: [call("cbrt", u) ** -2 / 3]),
    "pow": Function(
        np.power,
        lambda u, p: [p * power(u, p - 1), call("pow", u, p) * call("ln", u)],
        lambda u, p: (u < 0) & (p != np.floor(p)) | (u == 0) & (p < 0),
        arity=2,
    ),
    # At a kink the slope is the mean of its two sides.
    "abs": Function(np.abs, lambda u: [call("sign", u)]),
    "sign": Function(np.sign, lambda u: [0]),
    "step": Function(lambda u: np.heaviside(u, 0.5), lambda u: [0]),
    "relu": Function(lambda u: np.maximum(u, 0), lambda u: [call("step", u)]),
    "max": Function(np.maximum, lambda u, v: [call("step", u - v), call("step", v - u)], arity=2),
    "min": Function(np.minimum, lambda u, v: [call("step", v - u), call("step", u - v)], arity=2),
}
# Functions that are spelled out in terms of those above when a formula is read.
DEFINITIONS = {
    "square": "u^2",
    "reciprocal": "1/u",
    "rsqrt": "1/sqrt(u)",
    "negative": "-u",
    "tensor": "u",
    "hypot": "sqrt(u^2 + v^2)",
    "exp2": "2^u",
    "expm1": "exp(u) - 1",
    "log1p": "ln(1 + u)",
    "logaddexp": "u + softplus(v - u)",
    "logsigmoid": "-softplus(-u)",
    "cot": "cos(u)/sin(u)",
    "sec": "1/cos(u)",
    "csc": "1/sin(u)",
    "acosh": "ln(u + sqrt(u^2 - 1))",
    "coth": "1/tanh(u)",
    "clip": "min(max(u, v), w)",
    "add": "u + v",
    "subtract": "u - v",
    "multiply": "u*v",
    "divide": "u/v",
}
ALIASES = {
    **{"log": "ln", "power": "pow", "float_power": "pow", "fabs": "abs", "absolute": "abs", "sgn": "sign"},
    **{"maximum": "max", "minimum": "min", "fmax": "max", "fmin": "min", "clamp": "clip"},
    **{"expit": "sigmoid", "heaviside": "step", "cosec": "csc", "neg": "negative"},
    **{"sub": "subtract", "mul": "multiply", "div": "divide"},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}
# These words are functions wherever they stand. The others may name a variable, as in power*x.
RESERVED = {*FUNCTIONS, "log", "arcsin", "arccos", "arctan"} - {"asinh", "atanh"}
