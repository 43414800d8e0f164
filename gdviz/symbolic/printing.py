"""Write an expression as one line of text, or as MathML Core."""

import html
import re
from collections.abc import Mapping, Sequence

import sympy

from gdviz.symbolic.functions import CONSTANTS, Call
from gdviz.symbolic.tokens import GREEK
from gdviz.text import SUBSCRIPTS, SUPERSCRIPTS, Notation, number

Labels = Mapping[sympy.Symbol, str]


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


class Line:
    """Plain text. `write` decides on order and brackets; the methods below it only draw."""

    def __init__(self, names: Labels) -> None:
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
        terms = node.as_ordered_terms()
        negative = [bool(term.as_coeff_Mul()[0] < 0) for term in terms]
        lead = 0 if all(negative) else negative.index(False)
        parts: list[str] = []
        for index in sorted(range(len(terms)), key=lambda index: index != lead):
            coefficient, rest = terms[index].as_coeff_Mul()
            parts += [self.sign("−" if negative[index] else "+", bool(parts))] * (
                negative[index] or bool(parts)
            )
            parts.append(self.quotient(rest, abs(coefficient)))
        return self.row(parts)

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

    def sign(self, sign: str, between: bool = True) -> str:
        return f" {sign} " if between else sign

    def row(self, parts: list[str]) -> str:
        return "".join(parts)

    def bracket(self, inside: str, pair: str = "()") -> str:
        return pair[0] + inside + pair[1]

    def times(self, parts: list[str]) -> str:
        if (
            len(parts) > 1
            and re.fullmatch("[0-9.]+", parts[0])
            and re.match(r"\(|[^\W\de](?![a-z])", parts[1])
        ):
            parts = [parts[0] + parts[1], *parts[2:]]
        return "·".join(parts)

    def fraction(self, above: list[sympy.Expr], below: list[sympy.Expr]) -> str:
        divisor = self.product(below)
        return f"{self.product(above)}/{self.bracket(divisor) if len(below) > 1 else divisor}"

    def power(self, base: str, exponent: str) -> str:
        if re.fullmatch("[0-9]+", exponent):
            return base + exponent.translate(SUPERSCRIPTS)
        return f"{base}^{exponent if re.fullmatch('[0-9.]+|[a-z]', exponent) else self.bracket(exponent)}"

    def function(self, name: str, operands: list[str]) -> str:
        return name + self.bracket(", ".join(operands))


class MathML(Line):
    """Every method returns a single element, and every name is escaped."""

    def equations(self, name: str, value: sympy.Expr, slopes: Mapping[sympy.Symbol, sympy.Expr]) -> list[str]:
        """One `<math>` for the value, and one for each partial derivative."""
        sides = [(self.name(name), value)]
        for variable, slope in slopes.items():
            above, below = (
                self.row([self.name("∂"), self.name(word)]) for word in (name, self.names[variable])
            )
            sides.append((f"<mfrac>{above}{below}</mfrac>", slope))
        return [
            f'<math displaystyle="true">{left}<mo>=</mo>{self.write(right)}</math>' for left, right in sides
        ]

    def name(self, name: str) -> str:
        stem, index = _split(name)
        letters = f"<mi>{html.escape(stem)}</mi>"
        return f"<msub>{letters}<mn>{index}</mn></msub>" if index else letters

    def number(self, digits: str) -> str:
        mantissa, _, exponent = digits.partition("e")
        if not exponent:
            return f"<mn>{digits}</mn>"
        tens = self.power(self.number("10"), self.number(exponent.replace("-", "−")))
        return self.row([self.number(mantissa), self.sign("×"), tens])

    def sign(self, sign: str, between: bool = True) -> str:
        return f"<mo>{sign}</mo>"

    def row(self, parts: list[str]) -> str:
        return parts[0] if len(parts) == 1 else f"<mrow>{''.join(parts)}</mrow>"

    def bracket(self, inside: str, pair: str = "()") -> str:
        # Without a maths font, a stretched bracket is drawn with wide gaps; only tall contents need one.
        stretchy = f'stretchy="{str("<mfrac>" in inside).lower()}" lspace="0" rspace="0"'
        return self.row([f"<mo {stretchy}>{pair[0]}</mo>", inside, f"<mo {stretchy}>{pair[1]}</mo>"])

    def times(self, parts: list[str]) -> str:
        spaced = parts[:1]
        for part in parts[1:]:
            spaced += [
                self.sign("·") if re.match(r"(<m\w+>)*<mn>", part) else '<mspace width="0.15em"></mspace>',
                part,
            ]
        return self.row(spaced)

    def fraction(self, above: list[sympy.Expr], below: list[sympy.Expr]) -> str:
        top, bottom = (
            self.write(side[0]) if len(side) == 1 else self.product(side) for side in (above, below)
        )
        return f"<mfrac>{top}{bottom}</mfrac>"

    def power(self, base: str, exponent: str) -> str:
        return f"<msup>{base}{exponent}</msup>"

    def function(self, name: str, operands: list[str]) -> str:
        if name == "sqrt":
            return f"<msqrt>{operands[0]}</msqrt>"
        return self.row([self.name(name), self.bracket(f"<mrow>{self.sign(',').join(operands)}</mrow>")])
