"""Worked arithmetic, as on a blackboard."""

from gdviz.player.panels.blocks import Block
from gdviz.player.stage import Stage


def step(stage: Stage) -> list[Block]:
    raise NotImplementedError


def step_inputs(stage: Stage) -> tuple[object, ...]:
    return ()


def solve(stage: Stage) -> list[Block]:
    raise NotImplementedError
