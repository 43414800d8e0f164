"""Read typed mathematics into a SymPy expression. The text is parsed, never executed."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import reduce

import sympy

from gdviz import limits
from gdviz.errors import InputError
from gdviz.symbolic.ambiguity import AmbiguousFormula, Reading, edited
from gdviz.symbolic.evaluator import Guard, Program
from gdviz.symbolic.functions import ALIASES, CONSTANTS, DEFINITIONS, FUNCTIONS, Call, call, power
from gdviz.symbolic.names import resolve
from gdviz.symbolic.tokens import Token, syntax_error, tokenize

MAX_DEPTH = 20  # brackets and powers inside one another
MAX_EXPONENT = 1000
_CLOSING = {"(": ")", "[": "]", "{": "}", "|": "|", "open bar": "close bar"}
_ARGUMENTS = ("one argument", "two arguments", "three arguments")


@dataclass(frozen=True)
class Expression:
    value: sympy.Expr
    variables: tuple[sympy.Symbol, ...]  # in alphabetical order, with w2 before w10
    guards: tuple[Guard, ...]  # the domain as typed, which survives when terms cancel


def read(text: str, data: Collection[str] = ()) -> Expression:
    """Parse `text`, in which the names in `data` stand for columns.

    Raises InputError, or its subclass AmbiguousFormula if the text has several plausible readings.
    """
    if not isinstance(text, str) or not text.strip():
        raise InputError("The formula is missing. Type one as text, such as x^2 + 3y^2.")
    limits.require(len(text), limits.FORMULA_CHARACTERS, "characters in the formula", "Shorten it.")
    parser = _Parser(text, data)
    value = parser.sum()
    if parser.next.kind != "end":
        raise parser.unexpected()
    variables = tuple(sympy.Symbol(name) for name in sorted(parser.names, key=_alphabetical))
    return Expression(value, variables, tuple(dict.fromkeys(parser.guards)))


def _exact(value: float) -> sympy.Expr:
    return sympy.Integer(int(value)) if value.is_integer() and abs(value) < 1e15 else sympy.Float(value)


def _alphabetical(name: str) -> tuple[list[str | int], str]:
    parts = re.split("([0-9]+)", name.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def _is_zero(value: float) -> bool:
    return value == 0


class _Parser:
    """Recursive descent, from the loosest operation to the tightest: sum, product, sign, power, atom."""

    def __init__(self, text: str, data: Collection[str] = ()) -> None:
        tokens, declared = tokenize(text)
        self.text, self.tokens, self.position = text, resolve(text, tokens, declared, data), 0
        self.values = {name: _exact(value) for name, value in declared.items() if value is not None}
        self.depth = 0
        self.awaited: list[str] = []  # the closing brackets still to come
        self.names: set[str] = set()
        self.guards: list[Guard] = []

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    @property
    def previous(self) -> Token:
        return self.tokens[self.position - 1]

    def take(self, *kinds: str) -> Token | None:
        if self.next.kind not in kinds:
            return None
        self.position += 1
        return self.previous

    def error(self, token: Token, problem: str) -> InputError:
        return syntax_error(self.text, token.start, problem)

    def unexpected(self) -> InputError:
        if self.next.kind == ",":
            return self.error(self.next, "a comma only separates a function's arguments. Write 1.5, not 1,5.")
        if self.next.kind in _CLOSING.values():
            return self.error(self.next, "this bracket has no partner. Remove it, or open it earlier.")
        if self.next.kind == "=":
            return self.error(self.next, "a formula is one expression, not an equation. Keep one side.")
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
                start, divisor = self.next, self.signed()
                if not (factors[-1].is_Number and divisor.is_Number and self.next.text != "pi"):
                    self.ask_about_grouping(start, "divisor")  # but 1/2x^2 is half of x^2
                factors.append(self.raised(sign, divisor, sympy.Integer(-1)))
            elif self.take("*") or self.factor_follows():
                factors.append(self.signed())
            else:
                return self.checked(first, sympy.Mul(*factors))

    def factor_follows(self) -> bool:
        if self.next.kind == "|":
            return self.awaited[-1:] != ["|"]
        if self.next.kind == "number":
            return self.previous.kind in (")", "}")
        return self.next.kind in ("name", "constant", "function", "fraction", "√", *_CLOSING)

    def ask_about_grouping(self, start: Token, role: str) -> None:
        """After an unbracketed divisor or exponent, a factor that touches it may belong to it: e^-bx."""
        cut = self.previous.end
        if start.kind in _CLOSING or self.previous.kind == ")" or not self.factor_follows():
            return
        while self.factor_follows() and self.next.start == self.previous.end:
            self.signed()
        end = self.previous.end
        if end > cut:
            short, long = self.text[start.start : cut], self.text[start.start : end]
            raise AmbiguousFormula(
                f"Is the {role} {long}, or only {short}?",
                Reading(f"the {role} {long}", edited(self.text, [(start.start, end, f"({long})")])),
                Reading(f"the {role} {short}", edited(self.text, [(cut, cut, "*")])),
            )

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
        while method := self.take("method"):  # as in x.abs().pow(3)
            value = self.function_of(method, self.arguments([value]))
        if token := self.take("raised"):
            value = self.raised(token, value, self.number(token))
        if token := self.take("^"):
            start, exponent = self.next, self.signed()
            if exponent.free_symbols or value == CONSTANTS["e"]:
                self.ask_about_grouping(start, "exponent")
            value = self.raised(token, value, exponent)
        return value

    def atom(self) -> sympy.Expr:
        if token := self.take("number"):
            return self.number(token)
        if token := self.take("constant"):
            return CONSTANTS[token.text]
        if token := self.take("name"):
            if token.text in self.values:
                return self.values[token.text]
            self.names.add(token.text)
            return sympy.Symbol(token.text)
        if token := self.take("function"):
            return self.latex_function(token) if self.text[token.start] == "\\" else self.function(token)
        if token := self.take("fraction"):
            numerator = self.latex_argument()
            return self.checked(
                token, numerator * self.raised(token, self.latex_argument(), sympy.Integer(-1))
            )
        if token := self.take(*_CLOSING):
            inside = self.sum_within(token)
            return self.applied(token, "abs", [inside]) if token.kind in ("|", "open bar") else inside
        raise self.error(self.next, "something is missing here. Add a number, a variable or a bracket.")

    def number(self, token: Token) -> sympy.Expr:
        value = float(token.text)
        if math.isinf(value) or (value == 0 and re.match("[0.]*[1-9]", token.text)):
            raise self.error(token, "this number is too extreme. Stay within 1e-300 and 1e300.")
        return _exact(value)

    def sum_within(self, opening: Token) -> sympy.Expr:
        self.awaited.append(_CLOSING[opening.kind])
        inside = self.sum()
        self.close(opening)
        return inside

    def close(self, opening: Token) -> None:
        if self.next.kind == "end":
            raise self.error(opening, "this bracket is never closed. Add its partner.")
        if not self.take(self.awaited.pop()):
            raise self.unexpected()

    def arguments(self, operands: list[sympy.Expr]) -> list[sympy.Expr]:
        """Add the arguments in the round brackets that come next. min= and max= clamp the first one."""
        opening = self.take("(")
        assert opening
        self.awaited.append(")")
        while self.next.kind != ")":
            keyword = self.next
            if operands and keyword.text in ("min", "max") and self.tokens[self.position + 1].kind == "=":
                self.position += 2
                operands[0] = call("max" if keyword.text == "min" else "min", operands[0], self.sum())
            else:
                operands.append(self.sum())
            if not self.take(","):
                break
        self.close(opening)
        return operands

    def function(self, token: Token) -> sympy.Expr:
        exponent = self.take("number") if self.take("^") else self.take("raised")  # as in sin²(x)
        if self.next.kind != "(" or (exponent and exponent.text.startswith("-")):
            raise self.error(token, f"a function needs brackets right after it. Write {token.text}(…).")
        value = self.function_of(token, self.arguments([]))
        return self.raised(token, value, self.number(exponent)) if exponent else value

    def latex_argument(self) -> sympy.Expr:
        """A group in braces, or else one character: \\frac12 is a half."""
        token = self.next
        if token.kind == "number" and token.text.isdigit() and len(token.text) > 1:
            self.tokens[self.position] = replace(token, text=token.text[1:], start=token.start + 1)
            return sympy.Integer(token.text[0])
        if token.kind not in ("{", "number", "name", "constant"):
            raise self.error(token, "an argument is missing here. Put it in braces.")
        return self.atom()

    def latex_function(self, token: Token) -> sympy.Expr:
        """Such as \\sqrt[3]{x}, \\log_2 x, \\sin^2(x) or \\tan^{-1} 2x."""
        if token.text == "sqrt":
            opening = self.take("[")
            degree = self.sum_within(opening) if opening else sympy.Integer(2)
            radicand = self.atom() if self.next.kind == "(" else self.latex_argument()
            if degree == 3:
                return self.applied(token, "cbrt", [radicand])
            return self.raised(token, radicand, self.raised(token, degree, sympy.Integer(-1)))
        base = [self.latex_argument()] if token.text == "log" and self.take("_") else []
        if token.text == "log" and not base:
            raise AmbiguousFormula(
                "Is \\log the natural logarithm, or base 10 as in Desmos?",
                Reading("the natural logarithm", re.sub(r"\\log(?![a-z_])", r"\\ln", self.text)),
                Reading("base 10", re.sub(r"\\log(?![a-z_])", r"\\log_{10}", self.text)),
            )
        exponent = self.latex_argument() if self.take("^") else sympy.S.One
        if exponent == -1:
            if f"arc{token.text}" not in ALIASES:
                raise self.error(token, f"the inverse of {token.text} is not known. Spell it out.")
            token, exponent = replace(token, text=f"a{token.text}"), sympy.S.One
        if self.next.kind == "(":
            operands = self.arguments([])
        elif self.next.kind in _CLOSING:
            operands = [self.atom()]
        else:  # the argument is the product up to the next function or operator
            operands = [self.signed()]
            while self.factor_follows() and self.next.kind in ("name", "constant", "fraction"):
                operands[0] *= self.signed()
        return self.raised(token, self.function_of(token, operands + base), exponent)

    def function_of(self, token: Token, operands: list[sympy.Expr]) -> sympy.Expr:
        name = ALIASES.get(token.text, token.text)
        if name == "clip" and len(operands) == 1:
            return operands[0]  # its bounds were keywords
        if token.text == "log" and len(operands) == 2:
            number, base = (self.applied(token, "ln", [operand]) for operand in operands)
            return self.checked(token, number * self.raised(token, base, sympy.Integer(-1)))
        if name in ("min", "max") and 2 < len(operands) <= MAX_DEPTH:
            operands = [reduce(lambda u, v: call(name, u, v), operands[:-1]), operands[-1]]
        definition = DEFINITIONS.get(name)
        parameters = sorted(set(re.findall(r"\b[uvw]\b", definition or "")))
        arity = len(parameters) if definition else FUNCTIONS[name].arity
        if len(operands) != arity:
            problem = f"{token.text} takes {_ARGUMENTS[arity - 1]}, not {len(operands)}. Check the commas."
            raise self.error(token, problem)
        if definition:
            return self.expanded(token, definition, dict(zip(parameters, operands, strict=True)))
        return self.raised(token, *operands) if name == "pow" else self.applied(token, name, operands)

    def expanded(self, token: Token, definition: str, values: dict[str, sympy.Expr]) -> sympy.Expr:
        """A function's definition with its arguments put in. Errors point at the call."""
        inner = _Parser(definition)
        inner.tokens = [replace(part, start=token.start) for part in inner.tokens]
        inner.text, inner.values, inner.guards = self.text.replace("\\", " "), values, self.guards
        return inner.sum()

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
