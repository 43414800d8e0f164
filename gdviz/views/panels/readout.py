"""The formulas above the views, and the explanations of terms."""

from typing import Any

from gdviz.text import Notation
from gdviz.views import typeset
from gdviz.views.panels.formatting import legend, model_equation
from gdviz.views.stage import Stage

GLOSSARY = {
    "RSS": "RSS is the residual sum of squares: square each point's vertical gap from the fit, and add them.",
    "closed form": "The closed form is the exact optimum, solved by algebra in one go, with no descent.",
    "Pin": "Pin keeps this run in the picture. Then change the rate, the solver or the start, and compare.",
}


def _formula(
    latex: str, notation: Notation, explanation: str | None = None, optional: bool = False
) -> dict[str, Any]:
    """An optional formula is shown only where there is room for it."""
    words = [{"math": typeset.mathml(latex, notation)}]
    return {"words": words, "explanation": explanation, "optional": optional}


def formulas(stage: Stage) -> dict[str, Any]:
    """The model, the loss and the update rule, typeset; a typed formula's variables; the glossary."""
    problem, notation, solver = stage.problem, stage.notation, stage.settings.method
    typed = problem.latex(notation)[:1]
    lines = [_formula(latex, notation) for latex in typed]
    if linear := problem.linear:
        predicted = "p is the probability that y = 1" if linear.sample.classes else "ŷ is its prediction of y"
        explanation = f"The model: {predicted}. Descent looks for the best weights. {legend(linear)}"
        lines.append(_formula(model_equation(linear, notation), notation, explanation.strip(), optional=True))
    if problem.fit:
        loss = problem.fit.loss_latex
        explanation_of_rss = f"{GLOSSARY['RSS']} There are n points." if "RSS" in loss else None
        lines.append(_formula(loss, notation, explanation_of_rss))
    lines.append(_formula(solver.latex or rf"\text{{{solver.title}}}", notation))
    names = f"{'Weights' if problem.fit else 'Variables'}: {', '.join(problem.names(notation))}"
    return {"formulas": lines, "variables": names if typed else None, "glossary": GLOSSARY}
