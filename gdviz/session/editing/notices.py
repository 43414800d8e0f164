"""What to say after an edit: what moved by itself, and what did not but could."""

from collections.abc import Callable
from typing import Any

from gdviz.data.codes import Code, suspect_codes
from gdviz.problems.base import Problem
from gdviz.scene import Scene
from gdviz.session.editing.changes import change
from gdviz.session.editing.comparing import compare_rates, cure, is_pinned
from gdviz.text import NOTATIONS, count, number, rounded
from gdviz.views.stage import Stage

Offer = tuple[str, dict[str, Any]]  # a button's label, and its action


def equivalent_rate(before: Scene, after: Scene) -> float | None:
    """The rate that takes the same steps under another loss convention."""
    if after.run.method.rate != "gradient" or not after.run.lr or after.model.kind not in ("linear", "curve"):
        return None
    rows = after.run.rows_per_step(after.problem().rows)
    losses = [scene.model.criterion for scene in (before, after)]
    if not all(loss.is_quadratic for loss in losses):
        return None
    old, new = (loss.weight(rows) for loss in losses)
    return None if old == new else rounded(after.run.lr * old / new, 12)


def notice(edit: Callable[..., Scene], old: Scene, new: Scene) -> tuple[str, list[Offer]]:
    """The text is empty if there is nothing to say."""
    undo: list[Offer] = [("Undo", {"do": "undo"})]
    if edit is compare_rates and any(not (pin.label or pin.ghost) for pin in old.pins):
        return "These runs have taken the place of those that you pinned.", undo
    if edit is cure and not is_pinned(old, new.pins):
        return f"The race is full, so the failed run is not kept. {_moved(old, new)}".strip(), undo
    if edit is change and (rate := equivalent_rate(old, new)):
        same = f"{NOTATIONS[new.view.notation].lr} = {number(rate, 6)}"
        offer: Offer = (f"Use {same}", {"do": "change", "run": {"lr": rate}})
        return f"This loss scales every step. The equivalent rate, for the same run, is {same}.", [offer]
    return _moved(old, new) if edit in (change, cure) else "", []


def _moved(old: Scene, new: Scene) -> str:
    if not (new.run.method.rate and new.run.lr and new.run.lr != old.run.lr):
        return ""
    rate = f"{NOTATIONS[new.view.notation].lr} = {number(new.run.lr)}"
    if new.model.scaling != old.model.scaling and new.model.kind == old.model.kind:
        return f"The starting line is the same. The rate has moved to a safe {rate}."
    if new.model.leave_out != old.model.leave_out:
        return f"With these rows, the rate has moved to a safe {rate}."
    if new.run.solver != old.run.solver and old.run.method.rate and new.model == old.model:
        return f"A rate means something else to {new.run.method.title}, so it has moved to {rate}."
    return ""


def _codes(problem: Problem) -> list[Code]:
    return suspect_codes(problem.fit.sample)[:2] if problem.fit else []


def questions(scene: Scene, stage: Stage) -> list[dict[str, Any]]:
    """Numbers that look like a code for "missing". They stay in the fit until the user says otherwise."""
    asked = []
    for code in stage.computed(_codes, stage.problem):
        found = f"{code.column[:40]} is {number(code.value, 8)} in {count(code.count, 'row')}"
        leave_out = [*scene.model.leave_out, (code.column, code.value)]
        offer = {"label": "Leave out", "action": {"do": "change", "model": {"leave_out": leave_out}}}
        text = f"{found}. Is that a code for “missing”?"
        asked.append({"id": f"{stage.key} {text}", "text": text, "offers": [offer]})
    return asked
