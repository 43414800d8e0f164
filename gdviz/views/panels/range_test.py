"""The tab that runs the learning-rate range test."""

from gdviz import engine
from gdviz.diagnosis.rate_in_time import RangeTest, range_test
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.problems.base import Problem
from gdviz.text import number, rounded
from gdviz.views.figures.paths import CONSTANT, loss_by_rate
from gdviz.views.panels.blocks import Block, button, figure, text
from gdviz.views.stage import Stage


def _tested(problem: Problem, settings: Settings) -> RangeTest:
    trace = engine.run(problem, settings)
    if trace.ends[0] < 2:
        raise InputError("The run ends at once from this start, so there is nothing to test. Move the start.")
    test = RangeTest.of(trace)
    if test.lowest_at == test.rates[0]:
        raise InputError("The loss did not fall as the rate grew, so the test suggests none. Move the start.")
    return test


def tab(stage: Stage) -> list[Block]:
    settings = range_test(stage.problem, stage.settings)
    test = stage.computed(_tested, stage.problem, settings)
    # The limit of a constant rate, which is what the test is meant to find.
    constant = settings.replace(lr=None, start=None, steps=0, seed=0, schedule="constant")
    limit = stage.computed(Settings.stability, constant, stage.problem).limit
    symbol, thumb = stage.notation.lr, rounded(test.rule_of_thumb)
    return [
        figure(loss_by_rate(test, limit, stage.notation), "pick"),
        text(
            f"One real run in which {symbol} doubles every {settings.period} steps.",
            *_findings(test, limit, symbol),
        ),
        button(f"Use {symbol} = {number(thumb)}", "pick", run={"lr": thumb, **CONSTANT}),
        button("Watch the test run", "range_test"),
    ]


def _findings(test: RangeTest, limit: float | None, symbol: str) -> list[str]:
    lowest_at, thumb = number(rounded(test.lowest_at)), number(rounded(test.rule_of_thumb))
    if test.lowest_at == test.rates[-1]:
        found = [f"The loss was still falling at {symbol} = {lowest_at}, the largest rate tried."]
    else:
        found = [f"The loss was lowest at {symbol} = {lowest_at}."]
    found.append(f"The rule of thumb takes a tenth of that, {thumb}.")
    if not limit:
        return [*found, "No exact limit is known here to compare it with."]
    share = rounded(test.rule_of_thumb) / limit
    if share >= 1:
        return [*found, f"That is above the exact limit, {number(limit)}, so the rule fails here."]
    found.append(f"That is {number(rounded(100 * share))}% of the exact limit, {number(limit)}.")
    if test.lowest_at > limit:
        found.append("The loss went on falling past the limit, since divergence takes some steps to show.")
    return found
