"""Write an expression as one line of text, or as LaTeX."""

import re
from collections.abc import Mapping, Sequence

import sympy

from gdviz.symbolic.functions import CONSTANTS, Call
from gdviz.symbolic.tokens import GREEK
from gdviz.text import SUBSCRIPTS, SUPERSCRIPTS, Notation, number

MAX_LATEX = 1500  # characters in one derivative


def labels(variables: Sequence[sympy.Symbol], notation: Notation) -> dict[sympy.Symbol, str]:
    """The user's own names, except that w, w0, w1 follow the notation unless its letter is taken."""
    parts = [_split(variable.name) for variable in variables]
    parts = [(GREEK.get(stem, stem), index) for stem, index in parts]
    letter = "w" if any(stem == notation.w for stem, _ in parts) else notation.w
    names = [(letter if stem == "w" else stem) + index.translate(SUBSCRIPTS) for stem, index in parts]
    return dict(zip(variables, names, strict=True))


def _split(name: str) -> tuple[str, str]:
    stem = name.rstrip("0123456789₀₁₂₃₄₅₆₇₈₉")
    return stem, name[len(stem) :].translate({lowered: plain for plain, lowered in SUBSCRIPTS.items()})


class PlainText:
    """Writes one line of text. A subclass overrides the methods from `name` on to change the notation."""

    def __init__(self, names: Mapping[sympy.Symbol, str]) -> None:
        self.names = names

    def write(self, node: sympy.Expr) -> str:
        if node.is_Add or node.as_coeff_Mul()[0] < 0:
            return self.sum(node)
        if node.is_Mul or (node.is_Rational and node.q > 1) or (node.is_Pow and node.exp < 0):
            return self.quotient(node)
        if node.is_Pow:
            return self.power(self.base(node.base), self.write(node.exp))
        if node.is_Number:
            return self.number(number(float(node), 10).replace(",", ""))
        if node in CONSTANTS.values():
            return self.name("π" if node == sympy.pi else "e")
        return self.call(node) if isinstance(node, Call) else self.name(self.names[node])

    def sum(self, node: sympy.Expr) -> str:
        terms = [term.as_coeff_Mul() for term in node.as_ordered_terms()]
        first_positive = next((index for index, term in enumerate(terms) if term[0] > 0), 0)
        terms.insert(0, terms.pop(first_positive))
        text = "".join(f" {'−' if c < 0 else '+'} {self.quotient(rest, abs(c))}" for c, rest in terms)
        return text[3:] if terms[0][0] > 0 else "−" + text[3:]

    def quotient(self, node: sympy.Expr, coefficient: sympy.Expr = sympy.S.One) -> str:
        own, rest = node.as_coeff_Mul()
        factors = sorted(
            rest.as_ordered_factors(), key=lambda u: (bool(u.free_symbols), not u.as_base_exp()[0].is_Atom)
        )
        top, bottom = (own * coefficient).as_numer_denom()
        above = [top, *(u for u in factors if not (u.is_Pow and u.exp < 0))]
        below = [bottom, *(u.base**-u.exp for u in factors if u.is_Pow and u.exp < 0)]
        above, below = ([u for u in side if not (u.is_Number and float(u) == 1)] for side in (above, below))
        return self.fraction(above or [sympy.S.One], below) if below else self.product(above or [sympy.S.One])

    def product(self, factors: list[sympy.Expr]) -> str:
        parts = [self.bracket(self.write(u)) if u.is_Add else self.write(u) for u in factors]
        return self.times(parts)

    def base(self, node: sympy.Expr) -> str:
        whole = node.is_Symbol or node == sympy.pi or (node.is_Integer and 0 <= node < 1e9)
        closed = isinstance(node, Call) and node.name not in ("pow", "exp", "sqrt")
        return self.write(node) if whole or closed else self.bracket(self.write(node))

    def call(self, node: Call) -> str:
        operands = [self.write(u) for u in node.operands]
        if node.name == "pow":
            return self.power(self.base(node.operands[0]), operands[1])
        if node.name == "abs":
            return self.bracket(operands[0], "||")
        return self.function(node.name, operands)

    def name(self, name: str) -> str:
        return name

    def number(self, digits: str) -> str:
        return digits

    def bracket(self, inside: str, pair: str = "()") -> str:
        return pair[0] + inside + pair[1]

    def times(self, parts: list[str]) -> str:
        # A leading number needs no dot before a bracket or a single letter, unless that is e, as in 2e-3.
        return re.sub(r"^([0-9.]+)·(?=\(|[^\W\de](?![a-z]))", r"\1", "·".join(parts))

    def fraction(self, above: list[sympy.Expr], below: list[sympy.Expr]) -> str:
        divisor = self.product(below)
        return f"{self.product(above)}/{self.bracket(divisor) if len(below) > 1 else divisor}"

    def power(self, base: str, exponent: str) -> str:
        if re.fullmatch("[0-9]+", exponent):
            return base + exponent.translate(SUPERSCRIPTS)
        return f"{base}^{exponent if re.fullmatch('[0-9.]+|[a-z]', exponent) else self.bracket(exponent)}"

    def function(self, name: str, operands: list[str]) -> str:
        return name + self.bracket(", ".join(operands))


class Latex(PlainText):
    """LaTeX, in which Greek letters stay Unicode."""

    def equations(self, name: str, value: sympy.Expr, weights: Sequence[sympy.Symbol]) -> list[str]:
        """One equation for the value, and one for each partial derivative that is short enough to read."""
        partials = [
            rf"\frac{{\partial {name}}}{{\partial {self.write(weight)}}} = {self.write(value.diff(weight))}"
            for weight in weights
        ]
        return [f"{name} = {self.write(value)}", *(line for line in partials if len(line) <= MAX_LATEX)]

    def name(self, name: str) -> str:
        stem, index = _split(name)
        letters = stem if len(stem) == 1 else r"\mathit{" + stem.replace("_", r"\_") + "}"
        return f"{letters}_{{{index}}}" if index else letters

    def number(self, digits: str) -> str:
        return re.sub(r"e(.+)", r" \\times 10^{\1}", digits)

    def bracket(self, inside: str, pair: str = "()") -> str:
        if r"\frac" in inside:
            return rf"\left{pair[0]}{inside}\right{pair[1]}"
        return super().bracket(inside, pair)

    def times(self, parts: list[str]) -> str:
        return parts[0] + "".join((r" \cdot " if part[0].isdigit() else r"\,") + part for part in parts[1:])

    def fraction(self, above: list[sympy.Expr], below: list[sympy.Expr]) -> str:
        top, bottom = (self.product(side) if side[1:] else self.write(side[0]) for side in (above, below))
        return rf"\frac{{{top}}}{{{bottom}}}"

    def power(self, base: str, exponent: str) -> str:
        return f"{{{base}}}^{{{exponent}}}"

    def function(self, name: str, operands: list[str]) -> str:
        if name == "sqrt":
            return rf"\sqrt{{{operands[0]}}}"
        return super().function(rf"\operatorname{{{name}}}", operands)
