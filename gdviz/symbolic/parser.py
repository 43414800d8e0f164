"""Read typed mathematics into a SymPy expression. The text is parsed, never executed."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce

import sympy

from gdviz import limits
from gdviz.errors import InputError
from gdviz.symbolic.evaluator import Guard, Program
from gdviz.symbolic.functions import CONSTANTS, FUNCTIONS, Call, call, power
from gdviz.symbolic.tokens import Token, syntax_error, tokenize

MAX_DEPTH = 20  # brackets and powers inside one another
MAX_EXPONENT = 1000  # a whole exponent
_CLOSING = {"(": ")", "[": "]", "{": "}", "|": "|"}


@dataclass(frozen=True)
class Expression:
    value: sympy.Expr
    variables: tuple[sympy.Symbol, ...]  # in alphabetical order, with w2 before w10
    guards: tuple[Guard, ...]  # the domain as typed, which survives when terms cancel

    @property
    def kinked(self) -> bool:
        """Whether the expression is piecewise, so that it may be constant over a whole region."""
        return any(
            part.name in ("abs", "sign", "step", "relu", "max", "min") for part in self.value.atoms(Call)
        )


def read(text: str, data: Collection[str] = ()) -> Expression:
    """Parse `text`, in which the names in `data` stand for columns. Raises InputError."""
    if not isinstance(text, str) or not text.strip():
        raise InputError("The formula is missing. Type one as text, such as x^2 + 3y^2.")
    limits.require(len(text), limits.FORMULA_CHARACTERS, "characters in the formula", "Shorten it.")
    parser = _Parser(text, tokenize(text, data))
    value = parser.sum()
    if parser.next.kind != "end":
        raise parser.unexpected()
    variables = tuple(sympy.Symbol(name) for name in sorted(parser.names, key=_alphabetical))
    return Expression(value, variables, tuple(dict.fromkeys(parser.guards)))


def _alphabetical(name: str) -> tuple[list[str | int], str]:
    parts = re.split("([0-9]+)", name.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def _is_zero(value: float) -> bool:
    return value == 0


class _Parser:
    """Recursive descent, from the loosest operation to the tightest: sum, product, sign, power, atom."""

    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text, self.tokens, self.position = text, tokens, 0
        self.depth = 0
        self.awaited: list[str] = []  # the closing brackets still to come
        self.names: set[str] = set()
        self.guards: list[Guard] = []

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self, *kinds: str) -> Token | None:
        if self.next.kind not in kinds:
            return None
        self.position += 1
        return self.tokens[self.position - 1]

    def error(self, token: Token, problem: str) -> InputError:
        return syntax_error(self.text, token.place, problem)

    def unexpected(self) -> InputError:
        if self.next.kind == ",":
            return self.error(self.next, "a comma only separates a function's arguments. Write 1.5, not 1,5.")
        if self.next.kind in _CLOSING.values():
            return self.error(self.next, "this bracket has no partner. Remove it, or open it earlier.")
        return self.error(self.next, "a sign is missing here. Add one, such as * or ^.")

    def sum(self) -> sympy.Expr:
        first, terms = self.next, [self.product()]
        while self.next.kind in ("+", "-"):
            terms.append(self.product())
        return self.checked(first, sympy.Add(*terms))

    def product(self) -> sympy.Expr:
        first, factors = self.next, [self.signed()]
        while True:
            if sign := self.take("/"):
                factors.append(self.raised(sign, self.signed(), sympy.Integer(-1)))
            elif self.take("*") or self.factor_follows():
                factors.append(self.signed())
            else:
                return self.checked(first, sympy.Mul(*factors))

    def factor_follows(self) -> bool:
        if self.next.kind == "|":
            return self.awaited[-1:] != ["|"]
        if self.next.kind == "number":
            return self.tokens[self.position - 1].kind == ")"
        return self.next.kind in ("name", "function", "√", *_CLOSING)

    def signed(self) -> sympy.Expr:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.error(self.next, f"the formula is nested more than {MAX_DEPTH} deep. Simplify it.")
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign.kind == "-"
        value = self.applied(root, "sqrt", [self.signed()]) if (root := self.take("√")) else self.powered()
        self.depth -= 1
        return -value if negative else value

    def powered(self) -> sympy.Expr:
        value = self.atom()
        if token := self.take("raised"):
            value = self.raised(token, value, self.number(token))
        if token := self.take("^"):
            value = self.raised(token, value, self.signed())
        return value

    def atom(self) -> sympy.Expr:
        if token := self.take("number"):
            return self.number(token)
        if token := self.take("name"):
            if token.text in CONSTANTS:
                return CONSTANTS[token.text]
            self.names.add(token.text)
            return sympy.Symbol(token.text)
        if token := self.take("function"):
            return self.function(token)
        if token := self.take(*_CLOSING):
            inside = self.bracketed(token)
            return self.applied(token, "abs", inside) if token.kind == "|" else inside[0]
        raise self.error(self.next, "something is missing here. Add a number, a variable or a bracket.")

    def number(self, token: Token) -> sympy.Expr:
        value = float(token.text)
        if math.isinf(value) or (value == 0 and re.match("[0.]*[1-9]", token.text)):
            raise self.error(token, "this number is too extreme. Stay within 1e-300 and 1e300.")
        return sympy.Integer(int(value)) if value.is_integer() and value < 1e15 else sympy.Float(value)

    def bracketed(self, opening: Token, several: bool = False) -> list[sympy.Expr]:
        self.awaited.append(_CLOSING[opening.kind])
        inside = [self.sum()]
        while several and self.take(","):
            inside.append(self.sum())
        if self.next.kind == "end":
            raise self.error(opening, f"this bracket is never closed. Add {self.awaited[-1]} after it.")
        if not self.take(self.awaited.pop()):
            raise self.unexpected()
        return inside

    def function(self, token: Token) -> sympy.Expr:
        exponent = self.take("number") if self.take("^") else self.take("raised")  # as in sin²(x)
        opening = self.take("(")
        if not opening or (exponent and exponent.text.startswith("-")):
            raise self.error(token, f"a function needs brackets right after it. Write {token.text}(…).")
        name, operands = token.text, self.bracketed(opening, several=True)
        if name in ("min", "max") and 2 < len(operands) <= MAX_DEPTH:
            operands = [reduce(lambda u, v: call(name, u, v), operands[:-1]), operands[-1]]
        if len(operands) != FUNCTIONS[name].arity:
            wanted = "one argument" if FUNCTIONS[name].arity == 1 else "two arguments"
            raise self.error(token, f"{name} takes {wanted}, not {len(operands)}. Check the commas.")
        value = self.raised(token, *operands) if name == "pow" else self.applied(token, name, operands)
        return self.raised(token, value, self.number(exponent)) if exponent else value

    def applied(self, token: Token, name: str, operands: list[sympy.Expr]) -> sympy.Expr:
        outside = FUNCTIONS[name].outside
        if outside and any(operand.free_symbols for operand in operands):
            self.guards.append((outside, tuple(operands)))
        return self.checked(token, call(name, *operands))

    def raised(self, token: Token, base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
        if exponent.is_Number and abs(exponent) > MAX_EXPONENT:
            raise self.error(token, f"this power is too high. Keep it below {MAX_EXPONENT:,}.")
        if exponent.is_Number and exponent < 0 and base.free_symbols:
            self.guards.append((_is_zero, (base,)))
        if exponent.is_Number and exponent < 0 and not base.free_symbols and Program([base], [])()[0] == 0:
            raise self.error(token, "this divides by zero. Change the divisor.")
        value = power(base, exponent)
        if isinstance(value, Call) and value != base:
            return self.applied(token, value.name, list(value.operands))
        return self.checked(token, value)

    def checked(self, token: Token, value: sympy.Expr) -> sympy.Expr:
        """Refuse huge powers and constants that are not finite, before SymPy spends time on them."""
        for factor in sympy.Mul.make_args(value):
            if factor.is_Pow and abs(factor.exp) > MAX_EXPONENT:
                raise self.error(token, f"the powers multiply to more than {MAX_EXPONENT:,}. Lower them.")
        # Exact fractions can grow without limit, so long ones become ordinary numbers.
        long = {n: sympy.Float(n, 15) for n in value.atoms(sympy.Rational) if max(abs(n.p), n.q) > 10**30}
        value = value.xreplace(long)
        constants = [*value.atoms(sympy.Number), value.as_independent(*value.free_symbols, as_Add=False)[0]]
        constants += [] if value.free_symbols else [value]
        for constant, number in zip(constants, Program(constants, [])(), strict=True):
            if math.isnan(number):
                raise self.error(token, "this has no real value. Check its argument.")
            if math.isinf(number) or (number == 0 and constant.is_Number and not constant.is_zero):
                raise self.error(token, "this is too large or too small to compute with. Use milder numbers.")
        return value
