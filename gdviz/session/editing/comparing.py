"""Runs side by side: pins, cures with their ghosts, a spread of rates, and picks from the maps."""

from gdviz.diagnosis.rates import resolve
from gdviz.errors import InputError
from gdviz.scene import MOST_PINS, Pin, Scene
from gdviz.session.editing.changes import change
from gdviz.session.editing.loading import Changes, reset_frame
from gdviz.text import rounded, rounded_down
from gdviz.views.maps import with_momentum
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


def cure(scene: Scene, changes: Changes, scaling: str | None = None) -> Scene:
    """Apply a cure, and keep the failed run as a ghost if there is room."""
    pins = _chosen(scene)
    if len(pins) < MOST_PINS and not is_pinned(scene, pins):
        pins += (scene.as_pin(ghost=True),)
    model = {"scaling": scaling} if scaling else None
    return change(scene.replace(pins=pins), run=changes, model=model, view={"step": None, "zoom": 1})


def compare_rates(scene: Scene) -> Scene:
    """Too small, good, zig-zag, on the edge and diverging, together. The good one is the live run."""
    stage = Stage.of(scene)
    known, safe = stage.stability, resolve(stage.problem, scene.run.replace(lr=None)).lr
    if not (safe and scene.run.method.rate):
        raise InputError(f"{scene.run.method.title} has no learning rate to compare. Choose another solver.")
    if known.limit:
        rates = {
            "too small": rounded(safe / 25),
            "zig-zag" if known.smooth_below else "large": rounded_down(0.92 * known.limit),
            "on the edge": known.limit,
            "spiking" if known.mean_square else "diverging": rounded(1.04 * known.limit, 3),
        }
    else:  # without a limit, the runs must speak for themselves
        factors = {"÷25": 0.04, "×2": 2, "×4": 4, "×10": 10}
        rates = {label: rounded(safe * factor) for label, factor in factors.items()}
    pins = tuple(scene.as_pin(run=scene.run.replace(lr=rate), label=label) for label, rate in rates.items())
    return scene.replace(pins=pins).changed(run={"lr": safe}, view={"step": None})


def pick_rate(scene: Scene, x: float, y: float) -> Scene:
    return change(scene, run={"lr": x})


def pick_momentum(scene: Scene, x: float, y: float) -> Scene:
    return scene.replace(run=with_momentum(scene.run).replace(lr=x, beta=y)).resolve()
