"""Scenes whose live run is someone's log, with the correct run pinned beside it."""

from gdviz import replays
from gdviz.data.columns import usable_columns
from gdviz.engine.log import Log
from gdviz.engine.settings import Settings
from gdviz.losses import LOSSES
from gdviz.problems.base import Problem
from gdviz.replays import reading
from gdviz.scene.scene import MOST_PINS, Model, Pin, Scene

CORRECT = "correct code"


def correct_pin(problem: Problem, settings: Settings, model: Model) -> Pin | None:
    """The correct run from the same start and rate, unless the log is that very run."""
    if not (settings.log and replays.finding_for(problem, settings.log).mistake):
        return None
    return Pin.of(run=settings.replace(log=None), model=model, label=CORRECT, color=0)


def with_log(scene: Scene, log: Log) -> Scene:
    """The scene's data under the scaling that the log was made with. Runs that the user pinned stay."""
    if model := replays.own_columns(scene.problem(), log).linear:
        scene = scene.changed(model={"scaling": model.options.scaling})
    scene = scene.replace(run=replays.resolve(scene.problem(), Settings.of(log=log)))
    pins = [pin for pin in scene.pins if pin.label != CORRECT and not pin.ghost]
    if pin := correct_pin(scene.problem(), scene.run, scene.model):
        pins = [*pins[: MOST_PINS - 1], pin]
    view = {name: scene.view.default(name) for name in ("step", "anchor", "zoom", "enlarged")}
    return scene.replace(pins=pins).changed(view=view)


def with_log_file(scene: Scene, raw: bytes, name: str, lr: str | None = None, widen: bool = True) -> Scene:
    """With `widen`, a log that has a weight for every column of the table makes them all features."""
    try:
        return with_log(scene, reading.from_file(scene.problem(), raw, name, lr))
    except reading.WrongWidth as error:
        if not (widen and scene.problem().linear):
            raise
        others = [column for column in usable_columns(scene.data.load()) if column != scene.model.y]
        if len(others) <= len(scene.model.x) or len(others) + scene.model.intercept != error.width:
            raise
    wider = scene.replace(pins=(), view=scene.view.replace(plane=None, window=None))
    return with_log_file(wider.changed(model={"x": others, "degree": 1}), raw, name, lr, widen=False)


def with_own_loss(scene: Scene) -> Scene:
    """Under the author's loss convention, if the log tells it, so that every rate is in their own terms."""
    log = scene.run.log
    convention = log and replays.finding_for(scene.problem(), log).convention
    for name, loss in LOSSES.items():
        if log and convention and loss.formula == convention[0] and name != scene.model.loss:
            return with_log(scene.changed(model={"loss": name}), log)
    return scene


def keeping_log(old: Scene, new: Scene) -> Scene:
    """A change makes the live run gdviz's own, so the log takes the correct run's place among the pins."""
    if not old.run.log:
        return new
    if new.run.log == old.run.log and new.model != old.model and new.pins == old.pins:
        return with_log(new, old.run.log)  # under another loss, the correct run is another too
    if new.run.log or old.data != new.data or bool(old.model.columns) != bool(new.model.columns):
        return new
    pins = [pin for pin in new.pins if pin.label != CORRECT]
    if len(pins) < MOST_PINS and all(pin.run.log != old.run.log for pin in pins):
        pins.append(old.as_pin())
    return new.replace(pins=pins)


def with_shorter_logs(scene: Scene, rows: int) -> Scene:
    """For a link. The rule that is found in a log fills its gaps again."""

    def shorter(run: Settings) -> Settings:
        return run.replace(log=run.log.shortened(rows)) if run.log else run

    return scene.replace(
        run=shorter(scene.run), pins=[pin.replace(run=shorter(pin.run)) for pin in scene.pins]
    )
