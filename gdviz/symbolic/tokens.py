"""Split typed mathematics into numbers, names and operators."""

import difflib
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from gdviz.errors import InputError
from gdviz.symbolic.functions import SPELLINGS

GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon eta theta kappa lambda mu nu xi rho sigma tau phi psi omega".split(),  # noqa: SIM905
        "αβγδεηθκλμνξρστφψω",
        strict=True,
    )
)
_PLAIN = str.maketrans("·⋅∙×∗÷−–—₀₁₂₃₄₅₆₇₈₉", "*****/---0123456789")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LETTER = rf"[^\W\d_{_RAISED}π]"
_HEADING = re.compile(r"\s*\w+\s*(\([\w\s,;]*\))?\s*:?=")  # such as "f(x, y) ="
_TOKEN = re.compile(
    rf"""(?P<number>([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)
    |(?P<raised>⁻?[{_RAISED}]+)
    |(?P<name>π|{_LETTER}({_LETTER}|[0-9_])*((?<=_)\{{[0-9]+\}}|\[[0-9]+\])?)
    |(?P<sign>\*\*|[-+*/^()\[\]{{}}|,√])
    |(?P<other>\S)""",
    re.VERBOSE,
)
_SHORT = rf"(?:{'|'.join(GREEK)}|{_LETTER})"  # a single symbol, such as a or theta


@dataclass(frozen=True)
class Token:
    kind: str  # number, raised, name, function, end, or the sign itself
    text: str
    place: int


def syntax_error(text: str, place: int, problem: str) -> InputError:
    """An error that points at one character of the text."""
    before, after = text[max(0, place - 20) : place], text[place : place + 20]
    shown = "".join(letter if letter.isprintable() else " " for letter in f"{before}▸{after}")
    where = f"At character {place + 1}" if after else "At the end"
    return InputError(f"{where} of “{shown}”: {problem}")


def tokenize(text: str, data: Collection[str] = ()) -> list[Token]:
    """`data` holds names that are known beforehand, so that `ax` can be read as a·x."""
    heading = _HEADING.match(text.translate(_PLAIN))
    matches = _TOKEN.finditer(text.translate(_PLAIN), heading.end() if heading else 0)
    raw = [*(_token(text, match) for match in matches), Token("end", "", len(text))]
    pairs = list(zip(raw, [token.kind == "(" for token in raw[1:]], strict=False))
    known = {token.text for token, called in pairs if token.kind == "name" and not called} - {"e", *SPELLINGS}
    tokens = []
    for token, called in pairs:
        tokens += _words(text, token, called, known, data) if token.kind == "name" else [token]
    return [*tokens, raw[-1]]


def _token(text: str, match: re.Match[str]) -> Token:
    kind, word, place = str(match.lastgroup), match.group(), match.start()
    if kind == "other":
        raise syntax_error(text, place, "this is not part of a formula. Use numbers, names and + − * / ^.")
    if kind == "sign":
        return Token("^" if word == "**" else word, word, place)
    word = unicodedata.normalize("NFKC", word).translate(_PLAIN)
    if kind == "name":
        if not word[0].isalpha():
            raise syntax_error(text, place, "this sign is not known. Write it with digits and letters.")
        word = "pi" if word.lower() in ("π", "pi") else re.sub(r"_?[\[{]?([0-9]+)[\]}]?$", r"\1", word)
    return Token(kind, word, place)


def _words(text: str, token: Token, called: bool, known: set[str], data: Collection[str]) -> list[Token]:
    """What a run of letters stands for: a function, a variable, or a product such as xy or xsin(…)."""
    word, place = token.text, token.place
    is_data = word.lower() in {name.lower() for name in data}
    if word.lower() in SPELLINGS and (called or not is_data):
        return [Token("function", SPELLINGS[word.lower()], place)]
    if is_data or word in ("pi", "e") or re.fullmatch(rf"{_SHORT}[0-9]*", word):
        if called and word in ("f", "g") and word not in known:
            raise syntax_error(text, place, f"{word} is not a function. For a product, write {word}*(…).")
        return [token]
    parts = {"x", "y", "z", "w", "pi", *known, *data} - {word}
    if factors := _factors(word, parts, data):
        return [Token("name", factor, place) for factor in factors]
    for found in re.finditer(
        f"(?=({'|'.join(sorted(SPELLINGS, key=len, reverse=True))}))", word, re.I | re.A
    ):
        name, before, after = found[1].lower(), word[: found.start(1)], word[found.end(1) :]
        factors = _factors(before, parts, data)
        if factors and called and not after:
            return [
                *(Token("name", factor, place) for factor in factors),
                Token("function", SPELLINGS[name], place),
            ]
        if (factors or not before) and (after.isdigit() or _factors(after.lstrip("0123456789"), parts, data)):
            raise syntax_error(text, place, f"a function needs brackets. Write {name}({after}).")
    if called and word not in known:
        close = [name for name in SPELLINGS if sorted(name) == sorted(word.lower())]
        close += difflib.get_close_matches(word.lower(), SPELLINGS, 1)
        remedy = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(SPELLINGS)}."
        raise syntax_error(text, place, f"{word} is not a known function. {remedy}")
    return [token]


def _factors(word: str, parts: set[str], data: Collection[str]) -> list[str]:
    """The names that, side by side, spell the word; none if it is a name of its own."""
    if "x" in data and (coefficient := re.fullmatch(f"({_SHORT})x", word)):
        return [coefficient[1], "x"]
    longest_first = "|".join(map(re.escape, sorted(parts, key=len, reverse=True)))
    factors = re.findall(rf"{_SHORT}[0-9]+|(?:{longest_first})(?![0-9])", word)
    return factors if "".join(factors) == word else []
