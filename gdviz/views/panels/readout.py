"""The formulas above the views, and the explanations of their terms."""

from typing import Any

from gdviz.views import typeset
from gdviz.views.stage import Stage

GLOSSARY = {
    "RSS": "RSS is the residual sum of squares: square each point's vertical gap from the fit, and add them.",
    "closed form": "The closed form is the exact optimum, solved by algebra in one go, with no descent.",
}


def formulas(stage: Stage) -> dict[str, Any]:
    """The typed model, the loss and the update rule, typeset; a typed formula's variables; the glossary."""
    problem, notation, solver = stage.problem, stage.notation, stage.settings.method
    typed = problem.latex(notation)[:1]
    loss = [problem.fit.loss_latex] if problem.fit else []
    lines: list[dict[str, Any]] = []
    for latex in (*typed, *loss, solver.latex or rf"\text{{{solver.title}}}"):
        explanation = f"{GLOSSARY['RSS']} There are n points." if "RSS" in latex else None
        lines.append({"words": [{"math": typeset.mathml(latex, notation)}], "explanation": explanation})
    names = f"{'Weights' if problem.fit else 'Variables'}: {', '.join(problem.names(notation))}"
    return {"formulas": lines, "variables": names if typed else None, "glossary": GLOSSARY}
