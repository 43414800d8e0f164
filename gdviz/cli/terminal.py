"""Mathematical signs in ASCII, for an output that is not Unicode, such as a pipe on Windows."""

import io
import re
import sys
import unicodedata

SIGNS = {"−": "-", "–": "-", "—": "-", "·": "*", "×": "*", "÷": "/", "⁄": "/", "√": "sqrt", "∞": "infinity"}
SIGNS |= {"≈": "~", "≤": "<=", "≥": ">=", "≠": "!=", "±": "+/-", "→": "->", "←": "<-", "▸": ">", "‖": "||"}
SIGNS |= {"∇": "grad ", "∂": "d", "°": " degrees", "“": '"', "”": '"', "‘": "'", "’": "'"}


def in_ascii(text: str) -> str:
    """For example, "η² ≤ −1" becomes "eta^2 <= -1". Words in other alphabets stay as they are."""
    text = re.sub("[⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹ᵀᵗ]+", r"^\g<0>", text)
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans(SIGNS))
    return re.sub("(?<![Ά-ώ])[Α-ω](?![Ά-ώ])", lambda letter: _greek_name(letter[0]), text)


def _greek_name(letter: str) -> str:
    name = unicodedata.name(letter, letter).split()[-1].replace("LAMDA", "LAMBDA")
    return name.lower() if letter.islower() else name.title()


class _AsciiSigns(io.TextIOWrapper):
    def write(self, text: str) -> int:
        return super().write(in_ascii(text) if isinstance(text, str) else text)  # Click probes with bytes


def use_signs_that_can_be_shown() -> None:
    """PowerShell decodes a pipe with another code page than Python writes, so only ASCII is safe there."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper) and not stream.encoding.lower().startswith("utf"):
            setattr(sys, name, _AsciiSigns(stream.buffer, stream.encoding, "backslashreplace"))
