"""Runs side by side: pins, cures with their ghosts, a spread of rates, and picks from the maps."""

from gdviz.diagnosis.rate_in_time import range_test
from gdviz.errors import InputError
from gdviz.scene import MOST_PINS, Pin, Scene
from gdviz.session.editing.loading import Changes, reset_frame, without_rate
from gdviz.text import rounded, rounded_down
from gdviz.views.stage import Stage


def is_pinned(scene: Scene, pins: tuple[Pin, ...]) -> bool:
    """Whether the live run is among these, under whatever name."""
    return any((pin.run, pin.model) == (scene.run, scene.model) for pin in pins)


def _chosen(scene: Scene) -> tuple[Pin, ...]:
    return tuple(pin for pin in scene.pins if not pin.ghost)


def pin(scene: Scene) -> Scene:
    """A ghost gives up its place if there is no other."""
    if is_pinned(scene, _chosen(scene)):
        return scene
    pins = scene.pins if len(scene.pins) < MOST_PINS else _chosen(scene)
    if len(pins) == MOST_PINS:
        raise InputError(f"Up to {MOST_PINS + 1} runs can race. Remove a pinned run first.")
    return scene.replace(pins=(*pins, scene.as_pin()))


def unpin(scene: Scene, id: str) -> Scene:
    return scene.replace(pins=[pin for pin in scene.pins if pin.id != id])


def swap(scene: Scene, id: str) -> Scene:
    """Make a pinned run the live one, and pin the live one in its place."""
    chosen = next((pin for pin in scene.pins if pin.id == id), None)
    if not chosen:
        return scene
    pins = [scene.as_pin(color=pin.color) if pin is chosen else pin for pin in scene.pins]
    view = scene.view if chosen.model == scene.model else reset_frame(scene.view)
    return scene.replace(model=chosen.model, run=chosen.run, pins=pins, view=view).resolve()


def cure(scene: Scene, run: Changes, model: Changes) -> Scene:
    """Apply a cure exactly as it was tested, and keep the failed run as a ghost if there is room."""
    pins = _chosen(scene)
    if len(pins) < MOST_PINS and not is_pinned(scene, pins):
        pins += (scene.as_pin(ghost=True),)
    view = reset_frame(scene.view) if model else scene.view.replace(step=None, zoom=1, anchor=None)
    if not model and "start" not in run:
        view = view.replace(anchor=scene.view.anchor)
    return scene.replace(pins=pins, view=view).changed(run=run, model=model).resolve()


def compare_rates(scene: Scene) -> Scene:
    """Five rates from too small to too large, the safe one live. The stage names each by its own verdict."""
    scene = scene.replace(run=without_rate(scene.run))
    stage = Stage.of(scene)
    limit, safe = stage.stability.limit, stage.settings.lr
    if not (safe and scene.run.method.rate):
        raise InputError(f"{scene.run.method.title} has no learning rate to compare. Choose another solver.")
    if limit:
        rates = [rounded(safe / 25), rounded_down(0.92 * limit), limit, rounded(1.04 * limit, 3)]
    else:
        rates = [rounded(safe * factor) for factor in (0.04, 2, 4, 10)]
    pins = [scene.as_pin(run=scene.run.replace(lr=rate)) for rate in rates]
    return scene.replace(pins=pins).changed(run={"lr": safe}, view={"step": None, "zoom": 1})


def try_range(scene: Scene) -> Scene:
    """The learning-rate range test: one run whose rate grows from far too small to far too large."""
    view = {"step": None, "zoom": 1, "panel": "range", "enlarged": None}
    return scene.replace(run=range_test(scene.problem(), scene.run)).changed(view=view)


def pick(scene: Scene, run: Changes) -> Scene:
    """Run a cell of a map with exactly its settings, in the frame that is shown."""
    view = {"step": None, "anchor": scene.view.anchor or scene.run.start}
    return scene.changed(run=run, view=view if "start" in run else view | {"zoom": 1}).resolve()
