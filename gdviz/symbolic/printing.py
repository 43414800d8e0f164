"""Write an expression as LaTeX."""

import re
from collections.abc import Mapping, Sequence

import sympy

from gdviz.symbolic.evaluator import derivatives
from gdviz.symbolic.functions import CONSTANTS, Call
from gdviz.symbolic.tokens import GREEK
from gdviz.text import PLAIN_DIGITS, SUBSCRIPTS, Notation, number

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
    return stem, name[len(stem) :].translate(PLAIN_DIGITS)


class Latex:
    """Writes expressions as a textbook would, with these names for their variables."""

    def __init__(self, names: Mapping[sympy.Symbol, str]) -> None:
        self.names = names

    def equations(self, name: str, value: sympy.Expr, weights: Sequence[sympy.Symbol]) -> list[str]:
        """One equation for the value, and one for each partial derivative that is short enough to read."""
        partials = [
            rf"\frac{{\partial {name}}}{{\partial {self.write(weight)}}} = {self.write(partial)}"
            for weight, partial in zip(weights, derivatives([(value, u) for u in weights]), strict=True)
        ]
        return [f"{name} = {self.write(value)}", *(line for line in partials if len(line) <= MAX_LATEX)]

    def write(self, node: sympy.Expr) -> str:
        if node.is_Add or node.as_coeff_Mul()[0] < 0:
            return self._sum(node)
        if node.is_Mul or (node.is_Rational and node.q > 1) or (node.is_Pow and node.exp < 0):
            return self._quotient(node)
        if node.is_Pow:
            return self._power(node.base, node.exp)
        if node.is_Number:
            return re.sub(r"e(.+)", r" \\times 10^{\1}", number(float(node), 10).replace(",", ""))
        if node in CONSTANTS.values():
            return "π" if node == sympy.pi else "e"
        if isinstance(node, Call):
            return self._call(node)
        stem, index = _split(self.names[node])
        letters = stem if len(stem) == 1 else r"\mathit{" + stem.replace("_", r"\_") + "}"
        return f"{letters}_{{{index}}}" if index else letters

    def _sum(self, node: sympy.Expr) -> str:
        terms = [term.as_coeff_Mul() for term in node.as_ordered_terms()]
        first_positive = next((index for index, term in enumerate(terms) if term[0] > 0), 0)
        terms.insert(0, terms.pop(first_positive))
        text = "".join(f" {'−' if c < 0 else '+'} {self._quotient(rest, abs(c))}" for c, rest in terms)
        return text[3:] if terms[0][0] > 0 else "−" + text[3:]

    def _quotient(self, node: sympy.Expr, coefficient: sympy.Expr = sympy.S.One) -> str:
        own, rest = node.as_coeff_Mul()
        factors = rest.as_ordered_factors()
        factors.sort(key=lambda u: (bool(u.free_symbols), not u.as_base_exp()[0].is_Atom))
        top, bottom = (own * coefficient).as_numer_denom()
        above = [top, *(u for u in factors if not (u.is_Pow and u.exp < 0))]
        below = [bottom, *(u.base**-u.exp for u in factors if u.is_Pow and u.exp < 0)]
        above, below = ([u for u in side if not (u.is_Number and float(u) == 1)] for side in (above, below))
        above = above or [sympy.S.One]
        if not below:
            return self._product(above)
        top, bottom = (self._product(side) if side[1:] else self.write(side[0]) for side in (above, below))
        return rf"\frac{{{top}}}{{{bottom}}}"

    def _product(self, factors: list[sympy.Expr]) -> str:
        first, *others = (_bracket(self.write(u)) if u.is_Add else self.write(u) for u in factors)
        return first + "".join((r" \cdot " if re.match(r"\{?[0-9]", u) else r"\,") + u for u in others)

    def _power(self, base: sympy.Expr, exponent: sympy.Expr) -> str:
        whole = base.is_Symbol or base in CONSTANTS.values() or (base.is_Integer and 0 <= base < 1e9)
        closed = isinstance(base, Call) and base.name not in ("pow", "exp", "sqrt")
        written = self.write(base) if whole or closed else _bracket(self.write(base))
        return f"{{{written}}}^{{{self.write(exponent)}}}"

    def _call(self, node: Call) -> str:
        if node.name == "pow":
            return self._power(*node.operands)
        inside = ", ".join(map(self.write, node.operands))
        if node.name == "abs":
            return _bracket(inside, "||")
        if node.name == "sqrt":
            return rf"\sqrt{{{inside}}}"
        return rf"\operatorname{{{node.name}}}{_bracket(inside)}"


def _bracket(inside: str, pair: str = "()") -> str:
    """Stretched only round tall contents, since stretched brackets are set with wide gaps."""
    left, right = (r"\left", r"\right") if r"\frac" in inside else ("", "")
    return f"{left}{pair[0]}{inside}{right}{pair[1]}"
