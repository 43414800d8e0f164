"""Reads typeset text back as one plain line, so that tests check what a student sees."""

import re
import unicodedata
from xml.etree.ElementTree import fromstring

from gdviz.text import SUBSCRIPTS, SUPERSCRIPTS

ACCENTS = {"ˆ": "\N{COMBINING CIRCUMFLEX ACCENT}", "¯": "\N{COMBINING MACRON}"}


def read(words):
    pieces = [
        piece if isinstance(piece, str) else _read(fromstring(f"<p>{piece['math']}</p>")) for piece in words
    ]
    text = re.sub(
        r" × 10\^(−?)([0-9]+)", lambda match: f"e{'-' if match[1] else ''}{match[2]}", "".join(pieces)
    )
    return unicodedata.normalize("NFC", re.sub("[ \xa0]+", " ", text)).strip()


def _read(node):
    parts, text = [_read(child) for child in node], node.text or ""
    match node.tag:
        case "mo" if text in "=←⇒≈<>+−×" and node.get("form") != "prefix":
            return f" {text} "
        case "mo":
            return {",": ", ", "∑": "Σ"}.get(text, text)
        case "mspace":
            return " " if float(node.get("width", "0em")[:-2]) >= 1 else ""
        case "mfrac":
            return "/".join(f"({part})" if " " in part else part for part in parts)
        case "msub":
            return parts[0] + (parts[1].translate(SUBSCRIPTS) if parts[1].isdecimal() else f"_{parts[1]}")
        case "msup" if parts[0] != "10" and parts[1].isdecimal():
            return parts[0] + parts[1].translate(SUPERSCRIPTS)
        case "msup":
            return parts[0] + ("ᵀ" if parts[1] == "⊤" else f"^{parts[1]}")
        case "msubsup":
            return parts[0] + parts[1].translate(SUBSCRIPTS) + parts[2].translate(SUPERSCRIPTS)
        case "mover":
            return parts[0] + ACCENTS.get(parts[1], parts[1])
        case "mtr":
            return ", ".join(part.strip() for part in parts)
        case "mtable":
            return "; ".join(parts)
    return text + "".join(parts)
