"""Words that keep settings in sight: which differ from their defaults, and which an edit moved unasked."""

from collections.abc import Collection
from typing import Any, NamedTuple

from gdviz.data.cells import quoted
from gdviz.data.values import has_two_values
from gdviz.scene import Scene
from gdviz.text import NOTATIONS, count, faithful, listing, rounded

Offer = tuple[str, dict[str, Any]]  # a button's label, and its action
UNDO: Offer = ("Undo", {"do": "undo"})
MOST_CODES = 2
FEWEST_FOR_CLASSES = 6  # rows; fewer may have two values by chance
ON_THE_STAGE = ("lr", "start", "x", "y")  # these have no default, and the picture shows them


class Setting(NamedTuple):
    title: str
    value: str  # in words
    is_default: bool


def _settings(scene: Scene) -> dict[str, Setting]:
    """All that have an effect on the live run, by name."""
    found, problem, model = {}, scene.problem(), scene.model
    for section in (scene.run, model):
        for name, declared in section.declared().items():
            if name not in ON_THE_STAGE and section.applies(name, problem):
                value = section.get(name)
                words = declared.choices.get(value) if declared.choices else None
                found[name] = Setting(declared.title, words or _words(value), value == section.default(name))
    if model.validation_rows:
        found["validation_rows"] = Setting("Own validation rows", str(len(model.validation_rows)), False)
    if model.leave_out:
        codes = ", ".join(f"{quoted(column)} = {_words(value)}" for column, value in model.leave_out)
        found["leave_out"] = Setting("Left out", codes, False)
    return found


def _words(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return faithful(value)
    if isinstance(value, tuple):  # changes of rate
        return ", ".join(f"{faithful(rate)} from step {step}" for step, rate in value)[:100] or "none"
    return "the default" if value is None else str(value)[:60]


def differences(scene: Scene) -> list[str]:
    """Each setting that acts on the live run and is not at its default, such as "Rows per step: 2"."""
    return [f"{each.title}: {each.value}" for each in _settings(scene).values() if not each.is_default]


def dropped(old: Scene, new: Scene, asked: Collection[str] = (), preset: Scene | None = None) -> list[str]:
    """The user's own settings and pins that did not carry over, apart from those `asked` to change."""
    after, given = _settings(new), _settings(preset) if preset else {}
    moves = []
    for name, was in _settings(old).items():
        now = after.get(name)
        if not was.is_default and name not in asked and was not in (now, given.get(name)):
            moves.append(f"{was.title} ({was.value} → {now.value if now else 'unused'})")
    not_lost = (*new.pins, *(preset.pins if preset else ()))
    if gone := sum(not pin.ghost and pin not in not_lost for pin in old.pins):
        moves.append(f"the race, which lost {count(gone, 'pinned run')}")
    return moves


def also_changed(moves: list[str]) -> tuple[str, list[Offer]]:
    return (f"Also changed: {'; '.join(moves)}.", [UNDO]) if moves else ("", [])


def after_change(old: Scene, new: Scene, asked: Collection[str]) -> tuple[str, list[Offer]]:
    """What to say after the settings `asked` were changed. The text is empty if nothing else moved."""
    symbol, moves, offers = NOTATIONS[new.view.notation].lr, dropped(old, new, asked), []
    if "loss" in asked and (rate := _equivalent_rate(old, new)):
        same = f"{symbol} = {faithful(rate)}"
        offers = [(f"Use {same}", {"do": "change", "run": {"lr": rate}})]
        return f"This loss scales every step. The equivalent rate, for the same run, is {same}.", offers
    if "y" not in asked and new.model.y != old.model.y:
        moves.append(f"y from {quoted(old.model.y)} to {quoted(new.model.y)} to suit the model")
    if "start" not in asked and old.run.start != new.run.start and any(old.run.start or ()):
        moves.append("the start, to keep the same line" if "scaling" in asked else "the start")
    was, now = old.run.lr, new.run.lr
    if "lr" not in asked and was and now and was != now and old.run.method.rate and new.run.method.rate:
        new_rate = f"a safe {faithful(now)}" if now < was else f"its default here, {faithful(now)}"
        moves.append(f"{symbol} from {faithful(was)} to {new_rate}")
        if "solver" in asked and old.run.method.rate == new.run.method.rate:
            offers = [(f"Keep {symbol} = {faithful(was)}", {"do": "change", "run": {"lr": was}})]
    text, undo = also_changed(moves)
    return text, offers + undo


def _equivalent_rate(old: Scene, new: Scene) -> float | None:
    """The rate that takes the same steps under another convention of squared error."""
    losses = old.model.criterion, new.model.criterion
    if new.run.method.rate != "gradient" or not new.run.lr or not all(each.is_quadratic for each in losses):
        return None
    before, after = (loss.weight(new.run.rows_per_step(new.problem().rows)) for loss in losses)
    return None if before == after else rounded(new.run.lr * before / after, 12)


def about_two_values(scene: Scene) -> tuple[str, list[Offer]] | None:
    """An offer of logistic regression, if y has two values."""
    fit = scene.problem().fit
    if not (fit and len(fit.sample.y) >= FEWEST_FOR_CLASSES and has_two_values(fit.sample.y)):
        return None
    offer = "Use logistic regression", {"do": "change", "model": {"kind": "logistic"}}
    return f"{quoted(fit.sample.y_name)} has only two values.", [offer]


def about_codes(scene: Scene) -> list[dict[str, Any]]:
    """Notices on numbers such as -999: those that were left out as missing, and those that are in doubt."""
    fit = scene.problem().fit
    found: list[tuple[str, str, dict[str, Any]]] = []  # the text, a button's label, and its change
    if fit and (codes := fit.sample.codes_left_out):
        text = (
            f"{listing(map(str, codes[:MOST_CODES]))}. Those rows are left out, as that stands for “missing”."
        )
        found.append((text, "Bring them back", {"keep_codes": True}))
    for code in fit.sample.codes_kept[:MOST_CODES] if fit else ():
        leave_out = {"leave_out": [*scene.model.leave_out, (code.column, code.value)]}
        change = {"keep_codes": False} if code.is_plain else leave_out
        found.append((f"{code}. Is that a code for “missing”?", "Leave out", change))
    return [
        {
            "id": scene.data.key + text,
            "text": text,
            "offers": [{"label": label, "action": {"do": "change", "model": model}}],
        }
        for text, label, model in found
    ]
