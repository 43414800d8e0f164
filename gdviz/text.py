"""How numbers and symbols are written."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
PLAIN_DIGITS = {subscript: digit for digit, subscript in SUBSCRIPTS.items()}
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Notation:
    """One course's symbols for the weights, the learning rate and the loss."""

    w: str
    lr: str
    E: str

    def weight(self, index: int) -> str:
        return self.w + str(index).translate(SUBSCRIPTS)

    def write(self, template: str) -> str:
        """Fill {w}, {lr} and {E} in one of our own formulas."""
        return template.format(w=self.w, lr=self.lr, E=self.E)


NOTATIONS = {"w": Notation("w", "η", "E"), "b": Notation("b", "α", "C"), "theta": Notation("θ", "α", "J")}


def number(value: float, digits: int = 3) -> str:
    """A number as one would write it on a blackboard: 0.0243, 25,508, 6.04e-7."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "∞" if value > 0 else "−∞"
    if 999.5 <= abs(value) < 1e9:
        decimals = max(0, digits - len(str(int(abs(value)))))
        text = f"{value:,.{decimals}f}"
        text = text.rstrip("0").rstrip(".") if decimals else text
    else:
        mantissa, _, exponent = f"{value + 0.0:.{max(digits, 3 * (10 <= abs(value) < 1e3))}g}".partition("e")
        text = f"{mantissa}e{int(exponent)}" if exponent else mantissa
    return "−" + text[1:] if text.startswith("-") else text


def exact(value: float) -> str:
    """With the fewest digits that give the same number when typed back."""
    digits = next(digits for digits in range(1, 18) if rounded(value, digits) == value)
    return number(value, digits).replace(",", "")


def faithful(value: float) -> str:
    """A setting as it can be typed back, and never rounded to look simpler: 0.4999999 is not 0.5."""
    digits = 6
    while digits < 15 and value != rounded(value, digits) == rounded(value, digits - 1):
        digits += 1
    if rounded(value, 15) == rounded(value, 12):  # it was typed, so all its digits count
        digits = 12
    return number(value, digits).replace(",", "")


def distinguished(first: float, second: float, digits: int = 3) -> tuple[str, str]:
    """Two numbers, with enough digits to tell them apart."""
    while digits < 12 and number(first, digits) == number(second, digits):
        digits += 1
    return number(first, digits), number(second, digits)


def point(values: Iterable[float], digits: int = 4) -> str:
    parts = [number(value, digits).replace(",", "") for value in values]  # commas part the weights
    parts = [*parts[:6], "…"] if len(parts) > 7 else parts
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def count(amount: float, noun: str) -> str:
    return f"{number(amount)} {noun}{'' if amount == 1 else 's'}"


def listing(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def rounded(value: float, digits: int = 2) -> float:
    return float(f"{value:.{digits}g}")


def rounded_down(value: float, digits: int = 2) -> float:
    unit = 10.0 ** (math.floor(math.log10(value)) - digits + 1)
    return rounded(math.floor(value / unit * (1 + 1e-9)) * unit, digits)
