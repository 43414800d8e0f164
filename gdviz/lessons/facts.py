"""The numbers in a lesson's text, which come from the run."""

import re

from gdviz.player.stage import Stage
from gdviz.text import number


def fill(text: str, stage: Stage) -> str:
    """Replace each known {name}. Anything else stays as it was typed."""
    facts = {"needed": lambda: number(stage.live.predicted_steps[0])}
    return re.sub(r"\{([\w.]+)\}", lambda match: facts[match[1]]() if match[1] in facts else match[0], text)
