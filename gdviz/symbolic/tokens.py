"""Split typed mathematics into numbers, words and operators, in plain, Python, MATLAB or LaTeX spelling."""

import re
import unicodedata
from dataclasses import dataclass

from gdviz.errors import InputError

GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon eta theta kappa lambda mu nu xi rho sigma tau phi psi omega".split(),  # noqa: SIM905
        "αβγδεηθκλμνξρστφψω",
        strict=True,
    )
)
PLAIN_SIGNS = str.maketrans("·⋅∙×∗÷−–—₀₁₂₃₄₅₆₇₈₉", "*****/---0123456789")
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
LETTER = rf"[^\W\d_{RAISED}π¼-¾⅐-⅞]"
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
SUBSCRIPT = r"_\{\\?\w+\}"
INDEX = r"\[(?:\s*(?::|\.\.\.)\s*,)?\s*[0-9]+\s*\]|\(\s*:\s*,\s*[0-9]+\s*\)"  # x[0], x[:, 0] or x(:, 1)
_WORD = rf"{LETTER}(?:{SUBSCRIPT}|{LETTER}|[0-9_])*(?:{INDEX})?"
_MODULES = "np|numpy|math|Math|torch|nn|functional|F|jax|jnp|tf|scipy|special|sp|sympy|linalg"
_TOKEN = re.compile(
    rf"""(?P<skip>\#.*|;\s*(?:%.*)?$|\$|\\[ ,;:!()\[\]]
        |\\(?:(?:left|right)(?!\s*\|)|[bB]igg?[lr]?|q?quad|displaystyle)(?![a-zA-Z]))
    |(?P<number>{NUMBER})
    |(?P<fraction>[¼½¾])
    |(?P<raised>⁻?[{RAISED}]+)
    |(?:(?:{_MODULES})\.)+(?P<library>{LETTER}\w*)
    |\.(?P<method>{LETTER}\w*)(?=\()
    |\\(?:operatorname|mathrm|mathit|text)\{{(?P<upright>{LETTER}(?:\w|\\_)*)\}}
    |(?P<sign>\*\*|\.[*/^]|\\[{{}}]|\\(?:left|right)\s*\||\\(?:cdot|times|ast|div|[lr]vert|vert)(?![a-zA-Z])
        |[-+*/^()\[\]{{}}|,√=_])
    |\\(?P<command>(?:var)?(?i:{"|".join(GREEK)})(?![a-zA-Z])(?:{SUBSCRIPT}|_\w)?|[a-zA-Z]+)
    |(?P<word>π|{_WORD})
    |(?P<other>\S)""",
    re.VERBOSE,
)
_SIGNS = {
    **{"**": "^", ".^": "^", ".*": "*", "./": "/", r"\cdot": "*", r"\times": "*", r"\ast": "*", r"\div": "/"},
    **{r"\{": "(", r"\}": ")", r"\vert": "|"},
    **{r"\left|": "open bar", r"\lvert": "open bar", r"\right|": "close bar", r"\rvert": "close bar"},
}
# What may come before the formula, with the names that it declares.
_HEADING = re.compile(
    r"""[\s$]*(?:\\[(\[])?\s*
    (?:def\s+\w+\s*\((?P<definition>[^()]*)\)[^:]*:\s*return\b
    |return\b
    |(?:[\w\\{}]+\s*(?:\((?P<arguments>[^()=]*)\))?\s*(?::?=|~|\\sim(?![a-z])))?
     \s*(?:lambda\s+(?P<parameters>[^():]*):|@\s*\((?P<handle>[^()]*)\))?)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Token:
    kind: str  # a group of _TOKEN, or the sign itself; `names.resolve` leaves name, constant and function
    text: str
    start: int
    end: int


def syntax_error(text: str, place: int, problem: str) -> InputError:
    """An error that points at one character of the text."""
    before, after = text[max(0, place - 20) : place], text[place : place + 20]
    shown = "".join(letter if letter.isprintable() else " " for letter in f"{before}▸{after}")
    where = f"At character {place + 1}" if after else "At the end"
    return InputError(f"{where} of “{shown}”: {problem}")


def canonical(word: str) -> str:
    """One name for all the spellings of a variable: w_1, w_{1}, w[1] and w₁ are w1."""
    word = unicodedata.normalize("NFKC", word).translate(PLAIN_SIGNS)
    word = re.sub(r"[\\{}\[\]():,.\s]", "", word)
    return "pi" if word.lower() in ("π", "pi") else re.sub(r"_([0-9]+)$", r"\1", word)


def tokenize(text: str) -> tuple[list[Token], dict[str, float | None]]:
    """The formula's tokens, and the names that a heading such as `lambda x, a=2:` declares, with defaults."""
    plain = text.translate(PLAIN_SIGNS)
    heading = _HEADING.match(plain)
    assert heading  # every part of it is optional
    declared: dict[str, float | None] = {}
    for parameter in re.split("[,;]", ",".join(filter(None, heading.groups())).replace(r"\right", "")):
        name, equals, default = (part.strip() for part in parameter.partition("="))
        if equals and not re.fullmatch(f"[-+]?{NUMBER}", default):
            raise syntax_error(text, plain.index(parameter), "a default must be a plain number.")
        if name:
            declared[canonical(name.partition(":")[0])] = float(default) if equals else None
    matches = [match for match in _TOKEN.finditer(plain, heading.end()) if match.lastgroup != "skip"]
    return [*(_token(text, match) for match in matches), Token("end", "", len(text), len(text))], declared


def _token(text: str, match: re.Match[str]) -> Token:
    kind = str(match.lastgroup)
    word = match[kind]
    if kind == "sign":
        kind = _SIGNS.get(word.replace(" ", ""), word)
    elif kind == "fraction":
        kind, word = "number", str(unicodedata.numeric(word))
    elif kind in ("number", "raised"):
        word = unicodedata.normalize("NFKC", word).translate(PLAIN_SIGNS)
    elif kind == "other" or not canonical(word)[:1].isalpha():
        problem = "this is not part of a formula. Use numbers, names, + − * / ^ and brackets."
        raise syntax_error(text, match.start(), problem)
    return Token(kind, word, *match.span())
