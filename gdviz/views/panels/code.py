"""The tab for a replayed log: what the author's code does, the evidence, and the line to change."""

from gdviz.replays import Replay
from gdviz.views.panels.blocks import Block, heading, plain_equation, table, text
from gdviz.views.stage import Stage


def code(stage: Stage) -> list[Block]:
    assert isinstance(stage.live, Replay)
    answer = stage.live.answer(stage.notation)
    blocks = [heading(answer.headline or answer.title), text(*answer.evidence)]
    if worked := answer.worked:
        blocks += [heading(worked.heading), table(worked.head, worked.rows)]
    for library, (wrong, right) in answer.changes:
        blocks += [heading(f"In {library}"), _lines("Look for", wrong), _lines("Write", right)]
    return [*blocks, text(*answer.notes)] if answer.notes else blocks


def _lines(label: str, source: str) -> Block:
    return plain_equation(source) | {"type": "code", "label": label}
