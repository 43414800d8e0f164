r"""LaTeX to MathML, which browsers lay out themselves.

A lesson's LaTeX comes from users, so only listed elements and attributes are kept: nothing can link, colour
or run. Besides the usual commands there are \w, \lr and \E for the notation's symbols, and \num{-6.04e-7}.
"""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from gdviz import limits
from gdviz.text import Notation

# Plain strings are shown as text. A formula is {"math": markup}.
Words = list[str | dict[str, str]]

TOKENS = {"mi", "mn", "mo", "mtext"}
LAYOUTS = {"mrow", "mfrac", "msqrt", "mroot", "mspace", "mphantom", "mtable", "mtr", "mtd"}
SCRIPTS = {"msub", "msup", "msubsup", "munder", "mover", "munderover"}
YES_OR_NO, SHORT_LENGTH = "true|false", r"[0-3](\.[0-9]{1,4})?em"
ATTRIBUTES = {
    "accent": YES_OR_NO,
    "displaystyle": YES_OR_NO,
    "movablelimits": YES_OR_NO,
    "stretchy": YES_OR_NO,
    "form": "prefix|infix|postfix",
    "columnalign": "left|right",
    "mathvariant": "normal|bold|bold-italic",
    "notation": "box|updiagonalstrike",
    "linethickness": "0",
    "minsize": SHORT_LENGTH,
    "maxsize": SHORT_LENGTH,
    "width": SHORT_LENGTH,
}
# A macro that uses another twice grows without bound in a few lines.
DEFINITION = re.compile(r"\\(newcommand|def|newenvironment|DeclareMathOperator)(?![a-zA-Z])")
NUMBER = re.compile(r"\\num\{([-−]?)([0-9][0-9.,]*)(?:e\+?([-−]?)0*([0-9]+))?\}")
SLOT = "\ue000"  # stands for a number's digits; no font or command uses this character
RELATIONS, SIGNS, UPRIGHT = set("=←⇒⟹⟺≈<>≤≥"), set("+−"), set("∂∇ΓΔΘΛΞΠΣΦΨΩ")
# Written as \left and \right, or else Firefox does not stretch them.
MATRIX_BRACKETS = {"bmatrix": "[]", "pmatrix": "()", "vmatrix": "||"}
THIN_SPACE = "0.17em"

# As in Pandoc, "$5 and $10" is no formula: no space may stand inside a sign, nor a digit after the last.
FORMULA = re.compile(
    r"\\\$|\$\$(?P<display>(?:\\.|[^$\\])+)\$\$|\$(?!\s)(?P<inline>(?:\\.|[^$\\\n])+)(?<!\s)\$(?![0-9])",
    re.DOTALL,
)


def mathml(latex: str, notation: Notation, display: bool = True) -> str:
    r"""Typeset one formula.

    Parameters
    ----------
    latex : the formula, without dollar signs.
    notation : the symbols that \w, \lr and \E stand for.
    display : whether fractions and sums have their full size, as on a line of their own.

    Returns
    -------
    One <math> element for each piece between the places where the line may break. LaTeX that cannot be
    read, or is too long, is shown as it was typed.

    Examples
    --------
    >>> mathml(r"\lr^2", Notation("w", "α", "J"), display=False)
    '<math><msup><mi>α</mi><mn>2</mn></msup></math>'
    """
    if len(latex) <= limits.LATEX_CHARACTERS and SLOT not in latex and not DEFINITION.search(latex):
        shape, digits = _without_digits(latex)
        pieces = _convert(shape, notation, display).split(SLOT)
        if pieces[0] and len(pieces) == len(digits) + 1:
            return "".join(markup + number for markup, number in zip(pieces, [*digits, ""], strict=True))
    return f"<code>{html.escape(latex)}</code>"


def words(text: str, notation: Notation, display: bool = False) -> Words:
    r"""Text with $formulas$ in it, and \$ for a dollar sign. $$This one$$ has its full size in any case."""
    pieces: Words = []
    position = 0
    for match in FORMULA.finditer(text):
        pieces.append(text[position : match.start()])
        latex = match["display"] or match["inline"]
        pieces.append({"math": mathml(latex, notation, display or bool(match["display"]))} if latex else "$")
        position = match.end()
    return [piece for piece in (*pieces, text[position:]) if piece]


def lines(text: str) -> list[str]:
    """The lines that are not blank. A formula between $$ may run over several, and counts as one."""
    found = re.findall(r"(?:\\\$|\$\$[^$]+\$\$|[^\n])+", text)
    return [line.rstrip() for line in found if line.strip()]


def numbers(text: str) -> str:
    r"""LaTeX for numbers as gdviz.text writes them: "(−4, 6.04e-7)" gives "(\num{−4}, \num{6.04e-7})"."""
    return re.sub(r"−?[0-9](?:[0-9.]|,(?=[0-9]))*(?:e-?[0-9]+)?", r"\\num{\g<0>}", text)


def _without_digits(latex: str) -> tuple[str, list[str]]:
    """The pages of a worked step differ only in their digits, so each shape is converted once."""
    digits: list[str] = []

    def slot(match: re.Match[str]) -> str:
        sign, mantissa, exponent_sign, exponent = match.groups()
        digits.append("−" + mantissa if sign else mantissa)
        if not exponent:
            return SLOT
        digits.append("−" + exponent if exponent_sign else exponent)
        return rf"{{{SLOT} \times 10^{SLOT}}}"

    return NUMBER.sub(slot, latex), digits


@lru_cache(maxsize=500)
def _convert(latex: str, notation: Notation, display: bool) -> str:
    """The markup, or "" if the LaTeX cannot be read."""
    latex = re.sub(r"\\(w|lr|E)(?![a-zA-Z])", lambda match: f" {getattr(notation, match[1])}", latex)
    for name, pair in MATRIX_BRACKETS.items():
        latex = latex.replace(rf"\begin{{{name}}}", rf"\left{pair[0]}\begin{{matrix}}")
        latex = latex.replace(rf"\end{{{name}}}", rf"\end{{matrix}}\right{pair[1]}")
    latex = latex.replace("{aligned}", "{align*}").replace("−", "-")
    try:
        row = _cleaned(convert_to_element(latex, display="block" if display else "inline")[0])
        pieces = _pieces(row, {"displaystyle": "true"} if display else {})
        return "".join(tostring(piece, encoding="unicode", method="html") for piece in pieces)
    except Exception:  # the library's errors share no base class, and include IndexError and RecursionError
        return ""


def _cleaned(node: Element) -> Element:
    """A copy with only the listed elements and attributes."""
    tag = node.tag if node.tag in TOKENS | LAYOUTS | SCRIPTS else "mrow"
    copy = Element("mn" if node.text == SLOT else tag)
    for name, value in node.items():
        if name in ATTRIBUTES and re.fullmatch(ATTRIBUTES[name], value):
            copy.set(name, value)
    if tag in TOKENS:
        copy.text = html.unescape(node.text or "")  # the library writes symbols as character references
    copy.extend(map(_cleaned, node))
    for before, child, after in zip([None, *copy], copy, [*copy[1:], None], strict=False):
        _follow_tex(child, before, after)
    return copy


def _follow_tex(node: Element, before: Element | None, after: Element | None) -> None:
    """Set a symbol as TeX would, where MathML's default shape or spacing differs."""
    symbol = node.text or ""
    follows_operator = before is None or (before.tag == "mo" and before.text not in (")", "]", "|", "‖"))
    if symbol in UPRIGHT:
        node.tag, node.attrib = "mi", {"mathvariant": "normal"}
    elif symbol in RELATIONS:
        node.tag = "mo"
    elif symbol in SIGNS and follows_operator:
        node.set("form", "prefix")
    elif symbol in ("|", "‖", "/"):
        node.attrib = {"stretchy": "false", "lspace": "0", "rspace": "0"} | node.attrib
    elif symbol == "^":
        node.text = "\N{MODIFIER LETTER CIRCUMFLEX ACCENT}"
    elif node.tag in ("mi", "mo") and len(symbol) > 1 and symbol.isalpha():  # a function's name
        node.tag = "mo"
        node.set("lspace", "0" if follows_operator else THIN_SPACE)
        node.set("rspace", "0" if after is None or after.text == "(" else THIN_SPACE)


def _pieces(row: Element, attributes: dict[str, str]) -> list[Element]:
    """MathML never breaks a line, so a formula is cut before its relations, and within a long sum."""
    pieces, depth = [Element("math", attributes)], 0
    for node in row:
        length = len(pieces[-1])
        symbol = node.text if node.tag == "mo" else ""
        depth += (symbol in ("(", "[")) - (symbol in (")", "]"))
        is_infix_sign = symbol in SIGNS and node.get("form") != "prefix"
        if depth == 0 and ((symbol in RELATIONS and length > 1) or (is_infix_sign and length > 8)):
            node.set("form", "infix")
            pieces.append(Element("math", attributes))
        pieces[-1].append(node)
    return pieces
