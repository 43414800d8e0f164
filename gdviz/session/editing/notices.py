"""What to say after an edit: what moved by itself, and what did not but could."""

from collections.abc import Callable
from typing import Any

from gdviz.scene import Scene
from gdviz.session.editing.changes import change
from gdviz.session.editing.comparing import compare_rates, cure, is_pinned
from gdviz.text import NOTATIONS, number, rounded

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


def remark(edit: Callable[..., Scene], old: Scene, new: Scene) -> tuple[str, list[Offer]]:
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
