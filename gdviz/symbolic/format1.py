"""Respell the typed text of a format 1 scene, so that it keeps the meaning that it had when it was saved.

Format 1 took any unknown word, such as xe or bt, for one variable, x(1) for a product, and e for 2.718….
"""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from gdviz.errors import InputError
from gdviz.symbolic.functions import RESERVED
from gdviz.symbolic.model import data_names
from gdviz.symbolic.parser import read
from gdviz.symbolic.tokens import GREEK, LETTER, NUMBER, PLAIN_SIGNS, RAISED, canonical

_HEADING = re.compile(r"\s*\w+\s*(\([\w\s,;]*\))?\s*:?=")
_TOKEN = re.compile(
    rf"(?P<number>{NUMBER})|(?P<word>π|{LETTER}({LETTER}|[0-9_])*((?<=_)\{{[0-9]+\}}|\[[0-9]+\])?)|\*\*|\S"
)
_SHORT = rf"(?:{'|'.join(GREEK)}|{LETTER})"


def respell(text: str, columns: Sequence[str] | None) -> str:
    """Text that reads today as `text` read in format 1; `text` itself if it does, or if it was refused.

    `columns` holds the names of a model's x columns, and is None for a typed loss.

    >>> respell("-xe^(-x)", None)
    'f(x, xe) = -xe^(-x)'
    """
    data = [] if columns is None else ["x", *filter(None, data_names(columns))]
    try:
        body, names = _explicit(text, data)
        old = read(f"f({', '.join(names)}) = {body}", data)
    except InputError:
        return text
    heading = f"f({', '.join(map(str, old.variables))}) = "
    for candidate in (text, heading + text):
        with suppress(InputError):
            if read(candidate, data) == old:
                return candidate
    return heading + body


def _explicit(text: str, data: Collection[str]) -> tuple[str, list[str]]:
    """The formula without its heading and with every product spelled out, and its variables."""
    plain = text.translate(PLAIN_SIGNS)
    heading = _HEADING.match(plain)
    matches = list(_TOKEN.finditer(plain, heading.end() if heading else 0))
    following = [match[0] for match in matches[1:]] + [""]
    alone = [
        match[0] for match, after in zip(matches, following, strict=False) if match["word"] and after != "("
    ]
    known = {canonical(word) for word in alone} - {"e", *RESERVED}
    pieces, names = [], []
    for match, after in zip(matches, following, strict=False):
        if not match["word"]:
            if not match["number"] and match[0] not in f"**-+/^()[]{{}}|,√⁻{RAISED}":
                raise InputError("Format 1 did not know this sign.")
            pieces.append(match[0])
            continue
        factors, function = _word(canonical(match[0]), after == "(", known, data)
        names += [factor for factor in factors if factor not in ("e", "pi")]
        pieces += ["exp(1)" if factor == "e" else factor for factor in factors]
        if function:
            pieces.append(function)
        elif after == "(":
            pieces.append("*")
    # With spaces between them, factors are never grouped, nor asked about. Exponents stay joined.
    return re.sub(f"(?<=[⁻{RAISED}]) (?=[{RAISED}])", "", " ".join(pieces)), list(dict.fromkeys(names))


def _word(word: str, called: bool, known: set[str], data: Collection[str]) -> tuple[list[str], str]:
    """The variables that a word was a product of, and the function that it ended in, if any."""
    is_data = word.lower() in map(str.lower, data)
    if word.lower() in RESERVED and (called or not is_data):
        return [], re.sub("^a(?=sin|cos|tan)", "arc", word.lower())
    if is_data or word in ("pi", "e") or re.fullmatch(rf"{_SHORT}[0-9]*", word):
        return [word], ""
    parts = {"x", "y", "z", "w", "pi", *known, *data} - {word}
    if factors := _factors(word, parts, data):
        return factors, ""
    if called:
        for cut in range(1, len(word)):
            factors = _factors(word[:cut], parts, data)
            if factors and word[cut:].lower() in RESERVED:
                return factors, _word(word[cut:], called, known, data)[1]
        if word not in known:
            raise InputError("Format 1 did not know this function.")
    return [word], ""


def _factors(word: str, parts: set[str], data: Collection[str]) -> list[str]:
    if "x" in data and re.fullmatch(f"{_SHORT}x", word):
        return [word[:-1], "x"]
    longest_first = "|".join(map(re.escape, sorted(parts, key=len, reverse=True)))
    factors = re.findall(rf"{_SHORT}[0-9]+|(?:{longest_first})(?![0-9])", word)
    return factors if "".join(factors) == word else []
