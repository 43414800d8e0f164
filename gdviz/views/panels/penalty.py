"""The tab that shows how each weight shrinks as a penalty grows."""

import numpy as np

from gdviz.data.names import short_names
from gdviz.problems.linear import LinearModel
from gdviz.problems.penalty_path import penalty_path
from gdviz.text import count, number
from gdviz.views.figures.paths import weights_by_penalty
from gdviz.views.panels.blocks import Block, figure, heading, text
from gdviz.views.stage import Stage

PENALTIES = ("ridge", "lasso")
UNEQUAL_SPREADS = 3  # the ratio of two features' spreads above which their penalties are far from alike


def suits(stage: Stage) -> bool:
    """With one feature and no penalty, there is little to see."""
    model = stage.problem.linear
    return bool(model and (model.penalized or model.size - model.design.intercept > 1))


def tab(stage: Stage) -> list[Block]:
    model = stage.problem.linear
    assert model
    shown = [penalty for penalty in PENALTIES if model.options.get(penalty)] or PENALTIES
    blocks = [block for penalty in shown for block in _path(stage, model, penalty, titled=len(shown) > 1)]
    spreads = model.design.matrix[:, int(model.design.intercept) :].std(axis=0)
    if spreads.max() > UNEQUAL_SPREADS * spreads.min():
        blocks.append(
            text("The features differ in scale, so the penalty treats them unequally. Standardize x.")
        )
    return blocks


def _path(stage: Stage, model: LinearModel, penalty: str, titled: bool) -> list[Block]:
    first = int(model.design.intercept)
    strengths, weights = stage.computed(penalty_path, model, penalty)
    terms, strength = model.design.terms[first:], model.options.get(penalty)
    short = short_names(terms, 24)
    picture = weights_by_penalty(strengths, weights[:, first:], [short[term] for term in terms], strength)
    sentences = [f"The optimum at {len(strengths)} values of the {penalty} penalty λ."]
    if first:
        sentences.append("The intercept is not penalized.")
    if strength and (best := model.optimum.weights) is not None:
        zeros = int(np.count_nonzero(best[first:] == 0))
        some = (
            f"{zeros} of {count(len(terms), 'weight')} {'is' if zeros == 1 else 'are'}"
            if zeros
            else "no weight is"
        )
        sentences.append(f"At λ = {number(strength)}, {some} exactly 0.")
    return [*([heading(penalty.capitalize())] if titled else []), figure(picture), text(*sentences)]
