"""The pieces that a tab is made of. The player shows every string in them as plain text, except formulas."""

from collections.abc import Sequence
from typing import Any

from gdviz.text import Notation
from gdviz.views import typeset
from gdviz.views.figures.theme import Figure

Block = dict[str, Any]


def heading(words: str) -> Block:
    return {"type": "heading", "text": words}


def text(*sentences: str) -> Block:
    return {"type": "text", "text": " ".join(sentence for sentence in sentences if sentence)}


def equation(latex: str, notation: Notation) -> Block:
    return {"type": "equation", "words": [{"math": typeset.mathml(latex, notation)}]}


def plain_equation(line: str) -> Block:
    """For one that holds users' column names, or is meant to be copied."""
    return {"type": "equation", "words": [line]}


def table(head: Sequence[str], rows: Sequence[Sequence[str | Block]], total: bool = False) -> Block:
    """A cell is text or a button. With `total`, the last row is set apart."""
    return {"type": "table", "head": list(head), "rows": [list(row) for row in rows], "total": total}


def named_values(values: dict[str, str]) -> Block:
    """A row of values under their names. Unlike a table, it wraps where the panel is narrow."""
    return {"type": "values", "values": list(values.items())}


def figure(plot: Figure, pick: str | None = None) -> Block:
    """With `pick`, a click sends that action with the point's x and y."""
    return {"type": "figure", "figure": plot, "pick": pick}


def button(label: str, do: str, **arguments: Any) -> Block:
    return {"type": "button", "label": label, "action": {"do": do, **arguments}}


def field(label: str, setting: str, value: str) -> Block:
    """A text field for one of the view's settings."""
    return {"type": "field", "label": label, "setting": setting, "value": value}


def by_step(pages: dict[int, list[Block]]) -> Block:
    """Shows the page of the step under the scrubber."""
    return {"type": "steps", "pages": pages}
