"""The tabbed panel that opens in place of the small views. Only the open tab is computed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdviz.errors import InputError
from gdviz.views.panels import (
    closed_form,
    code,
    data,
    fit,
    maps,
    penalty,
    race,
    range_test,
    theory,
    worked_step,
)
from gdviz.views.panels.blocks import Block, text
from gdviz.views.stage import Stage


@dataclass(frozen=True)
class Tab:
    title: str
    build: Callable[[Stage], list[Block]]
    suits: Callable[[Stage], object] = lambda stage: True
    follows_step: bool = False  # it is made anew when the step changes
    slow: bool = False


TABS = {
    "code": Tab("Your code", code.code, lambda stage: stage.settings.log),
    "theory": Tab("Theory", theory.theory),
    "race": Tab("Race", race.race),
    "rates": Tab("Rates", maps.rates, lambda stage: stage.settings.method.rate, slow=True),
    "range": Tab("Range test", range_test.tab, lambda stage: stage.settings.method.rate, slow=True),
    "momentum": Tab("Momentum", maps.momentum, slow=True),
    "basins": Tab("Basins", maps.basins, lambda stage: not stage.problem.convex, slow=True),
    "penalty": Tab("Penalty", penalty.tab, penalty.suits, slow=True),
    "step": Tab("This step", worked_step.step, lambda stage: not stage.settings.log, follows_step=True),
    "solve": Tab(
        "Closed form", closed_form.solve, lambda stage: stage.problem.linear and stage.problem.quadratic
    ),
    "fit": Tab("Fit", fit.fit, lambda stage: stage.problem.rows, follows_step=True),
    "data": Tab("Data", data.data, lambda stage: stage.problem.rows),
}


def open_tab(stage: Stage) -> Tab | None:
    tab = TABS.get(stage.view.panel or "")
    return tab if tab and tab.suits(stage) else None


@np.errstate(all="ignore")
def blocks(tab: Tab, stage: Stage) -> list[Block]:
    try:
        return tab.build(stage)
    except InputError as error:
        return [text(str(error))]
