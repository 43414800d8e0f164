"""What the form of an expression proves: bounds on its value, that it is convex, and that it has no kink.

Bounds come from interval arithmetic, and convexity from the composition rules in Boyd and Vandenberghe's
Convex Optimization, section 3.2. Where no rule applies, nothing is claimed.
"""

import math
from functools import reduce

import numpy as np
import sympy

from gdviz.symbolic.evaluator import Guard, Program
from gdviz.symbolic.functions import FUNCTIONS, Call
from gdviz.symbolic.parser import Expression

Interval = tuple[float, float]
ANY: Interval = (-math.inf, math.inf)
CONVEX, CONCAVE = 1, -1

# What is known of each function. One that is not listed gets no claim.
_INCREASING = {"exp", "ln", "log2", "log10", "sqrt", "cbrt", "sinh", "asinh", "tanh", "atan", "sigmoid"}
_INCREASING |= {"softplus", "relu", "sign", "step", "max", "min"}
_BY_SIZE = {"abs", "cosh", "sech"}  # monotonic in |u|
_CURVATURE = dict.fromkeys(["exp", "softplus", "relu", "max", "abs", "cosh"], CONVEX)
_CURVATURE |= dict.fromkeys(["ln", "log2", "log10", "sqrt", "min"], CONCAVE)
_SWITCH_AT_ZERO = {"abs", "sign", "step", "relu", "cbrt"}


@np.errstate(all="ignore")
def bounds(node: sympy.Expr) -> Interval:
    """An interval that holds every value of the expression, up to rounding."""
    if not node.free_symbols:
        return _value(node), _value(node)
    if node.is_Add:
        lows, highs = zip(*map(bounds, node.args), strict=True)
        return _hull(sum(lows), sum(highs))
    if node.is_Mul:
        return reduce(_product, map(bounds, node.args))
    if node.is_Pow:
        return _power(bounds(node.base), int(node.exp))
    if not isinstance(node, Call):
        return ANY
    function, operands = FUNCTIONS[node.name], [bounds(operand) for operand in node.operands]
    if node.name in ("sin", "cos"):
        return -1, 1
    if node.name in _BY_SIZE:
        return _hull(*function.value(np.array(_sizes(operands[0]))))
    if node.name in _INCREASING:
        ends = np.array(operands, dtype=float)
        return _hull(*function.value(*(ends.clip(0) if function.outside else ends)))
    if node.name == "pow" and (operands[0][0] >= 0 or node.operands[1].is_Number):
        return _hull(*np.power.outer(np.maximum(operands[0], 0.0), operands[1]).ravel())
    return ANY


def _value(constant: sympy.Expr) -> float:
    return float(Program([constant], [])()[0])


def _hull(*values: float) -> Interval:
    return ANY if np.isnan(values).any() else (float(min(values)), float(max(values)))


def _product(first: Interval, second: Interval) -> Interval:
    return _hull(*(u * v if u and v else 0 for u in first for v in second))


def _sizes(interval: Interval) -> Interval:
    low, high = interval
    return max(low, -high, 0), max(-low, high)


def _power(base: Interval, exponent: int) -> Interval:
    low, high = base if exponent % 2 else _sizes(base)
    if exponent < 0 and low < 0 <= high:
        return ANY
    return _hull(*np.power([low + 0.0, high + 0.0], exponent))


def is_smooth(value: sympy.Expr) -> bool:
    """Whether no part of the expression can reach a kink, a jump or the tip of a cone."""
    for part in value.atoms(Call):
        if not part.free_symbols:
            continue
        first, last = part.operands[0], part.operands[-1]
        if part.name in ("max", "min") or part.name in _SWITCH_AT_ZERO:
            if _sizes(bounds(first - last if part.name in ("max", "min") else first))[0] == 0:
                return False
        elif part.name in ("sqrt", "pow") and _can_touch_zero(first):
            return False
    return True


def _can_touch_zero(node: sympy.Expr) -> bool:
    """Whether it might reach 0 without crossing it. Where it crosses, a root's domain simply ends."""
    return bounds(node)[0] <= 0 and not _curves(node, CONCAVE)


def is_convex(typed: Expression) -> bool:
    """Whether the rules prove that the expression is a convex function on a convex domain."""
    return _curves(typed.value, CONVEX) and all(map(_leaves_convex_domain, typed.guards))


@np.errstate(all="ignore")
def _leaves_convex_domain(guard: Guard) -> bool:
    outside, (operand, *others) = guard
    low = bounds(operand)[0]
    if any(other.free_symbols for other in others):
        return low > 0
    constants = [_value(other) for other in others]
    if outside(np.inf, *constants):
        return False
    if low >= 0 and not outside(low, *constants):
        return True
    return bool(outside(-1.0, *constants)) and _curves(operand, CONCAVE)


def _curves(node: sympy.Expr, way: int) -> bool:
    """Whether the expression is proved convex (way = 1) or concave (way = −1) on its domain."""
    if degree(node) <= 1:
        return True
    if degree(node) == 2:
        return _is_semidefinite(way * node)
    if node.is_Add:
        quadratic = sympy.Add(*(term for term in node.args if degree(term) <= 2))
        return all(_curves(term, way) for term in (quadratic, *(u for u in node.args if degree(u) > 2)))
    if node.is_Mul:
        constant, rest = node.as_independent(*node.free_symbols, as_Add=False)
        return not rest.is_Mul and _curves(rest, way if _value(constant) > 0 else -way)
    if node.is_Pow:
        return _power_curves(node.base, int(node.exp), way)
    first, last = node.operands[0], node.operands[-1]
    if node.name == "pow" and not first.free_symbols:
        return way == CONVEX and _value(first) > 0 and _curves(last, CONVEX if _value(first) > 1 else CONCAVE)
    if node.name == "pow":
        return bool(last.is_Number) and _power_curves(first, float(last), way)
    if way == CONVEX and node.name == "sqrt":
        return _is_sum_of_squares(first)
    if way == CONVEX and node.name == "ln":
        return _is_log_convex(first)
    if _CURVATURE.get(node.name) != way:
        return False
    if node.name in _BY_SIZE:
        return _has_convex_size(first)
    return all(_curves(operand, way) for operand in node.operands)


def _has_convex_size(node: sympy.Expr) -> bool:
    """Whether |node| is convex."""
    low, high = bounds(node)
    return degree(node) <= 1 or (low >= 0 and _curves(node, CONVEX)) or (high <= 0 and _curves(node, CONCAVE))


def _power_curves(base: sympy.Expr, exponent: float, way: int) -> bool:
    if exponent > 1 and exponent % 2 == 0:
        return way == CONVEX and _has_convex_size(base)
    low = bounds(base)[0]
    if exponent % 1 == 0 and low < 0:  # other powers are undefined below 0
        return False
    if exponent > 1:
        return way == CONVEX and (degree(base) <= 1 or (low >= 0 and _curves(base, CONVEX)))
    return way == (CONCAVE if exponent > 0 else CONVEX) and _curves(base, CONCAVE)


def _terms(node: sympy.Expr) -> list[tuple[float, sympy.Expr]]:
    """Each term of a sum, as its constant factor and the rest."""
    pairs = [term.as_independent(*node.free_symbols, as_Add=False) for term in sympy.Add.make_args(node)]
    return [(_value(constant), rest) for constant, rest in pairs]


def _is_sum_of_squares(node: sympy.Expr) -> bool:
    """Then its root is the length of a vector."""
    return all(
        factor > 0 and (rest == 1 or (rest.is_Pow and rest.exp == 2 and _has_convex_size(rest.base)))
        for factor, rest in _terms(node)
    )


def _is_log_convex(node: sympy.Expr) -> bool:
    """A positive sum of exponentials of convex functions."""
    return all(
        factor > 0
        and (
            rest == 1 or (isinstance(rest, Call) and rest.name == "exp" and _curves(rest.operands[0], CONVEX))
        )
        for factor, rest in _terms(node)
    )


def _is_semidefinite(quadratic: sympy.Expr) -> bool:
    """In exact arithmetic on the Hessian's floating-point entries, unless it is a sum of squares."""
    terms = [(factor, rest) for factor, rest in _terms(quadratic) if degree(rest) == 2]
    if all(factor > 0 and rest.is_Pow for factor, rest in terms):
        return True
    hessian = sympy.hessian(quadratic, sorted(quadratic.free_symbols, key=str))
    return bool(hessian.applyfunc(lambda entry: sympy.Rational(_value(entry))).is_positive_semidefinite)


def degree(node: sympy.Expr) -> float:
    """An upper bound on a polynomial's degree; infinite for anything else."""
    if not node.free_symbols or node.is_Symbol:
        return len(node.free_symbols)
    if node.is_Pow and node.exp > 0:
        return degree(node.base) * int(node.exp)
    if node.is_Add or node.is_Mul:
        return max(map(degree, node.args)) if node.is_Add else sum(map(degree, node.args))
    return math.inf
