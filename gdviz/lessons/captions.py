"""A step's question and notes, with their numbers filled in and their formulas typeset."""

import re
from typing import Any

from gdviz.text import Notation
from gdviz.views import typeset

SHORT_NOTES = 220  # characters that fit on two lines under the question


def typeset_text(question: str, notes: str, next_question: str | None, notation: Notation) -> dict[str, Any]:
    """The text of a caption as the player shows it."""
    lines = typeset.lines(notes)
    shown_length = len(typeset.FORMULA.sub("a formula", notes))
    on_board = len(lines) > 1 or shown_length > SHORT_NOTES or "$$" in notes
    written = [_words(line, notation, on_board) for line in lines]
    has_formula = any(isinstance(piece, dict) for line in written for piece in line)
    return {
        "question": _words(question, notation),
        "notes": written,
        "next": None if next_question is None else _words(next_question, notation),
        "board": on_board,
        "derivation": on_board and has_formula,
    }


def _words(text: str, notation: Notation, display: bool = False) -> typeset.Words:
    """No line breaks between a symbol and its value, as in η = 0.5."""
    pieces = typeset.words(text, notation, display)
    return [piece.replace(" = ", "\xa0=\xa0") if isinstance(piece, str) else piece for piece in pieces]


def from_plain_text(text: str) -> str:
    r"""Text of format 1, in which a dollar sign is plain unless a pair of them holds a \, ^ or _."""

    def escaped(match: re.Match[str]) -> str:
        is_latex = re.search(r"[\\^_]", match["display"] or match["inline"] or "")
        return match[0] if is_latex else match[0].replace("$", r"\$")

    return re.sub(rf"{typeset.FORMULA.pattern}|\$", escaped, text, flags=re.DOTALL)
