"""How a scene answers a change. Other data brings a safe rate and start; nothing else moves a setting unasked."""

from typing import Any

import numpy as np
import pandas as pd

from gdviz.analysis.cures import rescale
from gdviz.analysis.maps import with_momentum
from gdviz.analysis.rates import complete, random_start
from gdviz.data.columns import default_columns, default_target, usable_columns
from gdviz.data.examples import EXAMPLES
from gdviz.errors import InputError
from gdviz.player.stage import Stage
from gdviz.problems.fit import CONVENTIONS, Fit, WeightedSum
from gdviz.problems.gallery import GALLERY
from gdviz.problems.linear import Linear
from gdviz.scene import MOST_PINS, Data, Model, Pin, Scene
from gdviz.settings import Settings
from gdviz.table import Table
from gdviz.text import rounded, rounded_down

Changes = dict[str, Any]
UNFRAMED: Changes = {
    "anchor": None,
    "zoom": 1,
    "plane": None,
    "window": None,
    "log_height": False,
    "step": None,
}
RESHAPING = {"kind", "x", "y", "text", "intercept", "degree"}  # these give the weights another meaning


def settled(scene: Scene) -> Scene:
    """The scene with its start and rate spelled out; an InputError if it cannot be shown."""
    stage = Stage.of(scene)
    run = stage.settings.but(steps=scene.run.steps)  # the closed form takes one step, whatever the setting
    return scene.but(run=run, pins=tuple(pin for pin, _ in stage.pins))


def afresh(scene: Scene, **run: Any) -> Scene:
    """For a new problem: no pins, a new frame, and a safe start and rate for a solver that suits it."""
    problem, settings = scene.problem(), scene.run.but(start=None, lr=None)
    if settings.rule.declines(problem) or (settings.rule.batch_size and not problem.rows):
        settings = settings.but(solver="gd", knobs={})
    batch_size, patience = (
        settings.batch_size if problem.rows else None,
        settings.patience if problem.validation else None,
    )
    settings = settings.but(**{"batch_size": batch_size, "patience": patience, **run})
    return settled(
        scene.but(
            run=settings, pins=(), view=scene.view.but(**UNFRAMED, new_x="", hands=None, hide_optimum=False)
        )
    )


def open_example(scene: Scene, name: str) -> Scene:
    data = Data.of(example=name)
    example = EXAMPLES[name]
    model = Model.of(
        kind=example.kind,
        x=example.x,
        y=example.y,
        degree=example.degree,
        text=example.model,
        loss=scene.model.loss,
    )
    scene = scene.but(data=data.but(recipe=example.recipe), model=model)
    lr = example.lr if (scene.run.solver, model.loss) == ("gd", "half_mse") else None
    return afresh(scene, start=example.start, lr=lr).changed(view={"window": example.window})


def open_landscape(scene: Scene, name: str) -> Scene:
    entry = GALLERY[name]
    run = Settings.of(solver=entry.solver, steps=entry.steps)
    scene = afresh(
        scene.but(data=Data(), model=Model.of(kind="formula", text=entry.text), run=run),
        lr=entry.lr,
        start=entry.start,
    )
    return scene.changed(view={"window": entry.window, "log_height": entry.log_height})


def open_formula(scene: Scene, text: str) -> Scene:
    return afresh(scene.but(data=Data(), model=Model.of(kind="formula", text=text)))


def open_table(scene: Scene, table: Table, reread: bool = False) -> Scene:
    """Start from sensible columns, unless this is the same file read again and the chosen ones are still there."""
    before = scene.data.table
    if (
        reread
        and before
        and before.name == table.name
        and {*scene.model.x, scene.model.y} <= {*usable_columns(table.frame)}
    ):
        return afresh(scene.but(data=Data(table=table)))
    x, y = default_columns(table.frame)
    return afresh(scene.but(data=Data(table=table), model=Model.of(x=(x,), y=y, loss=scene.model.loss)))


def opening() -> Scene:
    return open_example(Scene(), "five")


def unveiled(scene: Scene) -> Scene:
    """After a lesson, nothing stays hidden."""
    return scene.changed(view={"hide_optimum": False, "step": None})


def change(
    scene: Scene,
    run: Changes | None = None,
    model: Changes | None = None,
    view: Changes | None = None,
    recipe: Changes | None = None,
) -> Scene:
    if recipe:
        data = Data.of(example=scene.data.example, recipe=scene.data.recipe.model_dump() | recipe)
        scene = _refitted(scene.but(data=data), EXAMPLES[data.example].start)
    if model:
        scene = _change_model(scene, model)
    if run:
        scene = _change_run(scene, run)
    return settled(scene.changed(view=view) if view else scene)


def _refitted(scene: Scene, start: Any = None) -> Scene:
    """Other rows under the same model: a safe rate and start."""
    return afresh(scene, start=start if start and len(start) == scene.problem().size else None)


def _change_model(scene: Scene, changes: Changes) -> Scene:
    before = scene.problem()
    changed = {name for name, value in changes.items() if getattr(scene.model, name, None) != value}
    if "kind" in changed:
        changes = _defaults_for(scene, changes["kind"]) | changes
    if changed & {"kind", "x", "y"}:
        several = len(changes.get("x", scene.model.x)) > 1
        changes = {"validation_rows": (), **({"degree": 1} if several else {}), **changes}
    scene = scene.changed(model=changes)
    after = scene.problem()
    if changed & RESHAPING:
        return afresh(scene)
    if scene.run.patience and not after.validation:
        scene = scene.changed(run={"patience": None})
    if "scaling" in changed and isinstance(before, WeightedSum):
        return scene.but(
            run=rescale(before, scene.run, scene.model.scaling)[1].but(steps=scene.run.steps),
            view=scene.view.but(**UNFRAMED),
        )
    return scene.changed(run={"lr": None}) if "leave_out" in changed else scene


def _defaults_for(scene: Scene, kind: str) -> Changes:
    if kind == "logistic":
        frame = scene.data.frame()
        target = default_target(frame)
        if target is None:
            raise InputError(
                "Logistic regression needs a column with exactly two values, and this data has none."
            )
        x = [name for name in (*scene.model.x, scene.model.y, *usable_columns(frame)) if name != target]
        return {"y": target, "x": tuple(name for name in scene.model.x if name != target) or tuple(x[:1])}
    return (
        {"x": scene.model.x[:1], "text": "w0*tanh(w1*x)", "scaling": "none"}
        if kind == "curve"
        else {"text": ""}
    )


def _change_run(scene: Scene, changes: Changes) -> Scene:
    old = scene.run
    if "solver" in changes:
        rule = old.but(solver=changes["solver"], knobs={}).rule
        alike = rule.rate == old.rule.rate  # otherwise the same number would mean another thing
        changes = {"knobs": {}, **({} if alike else {"lr": None}), **changes}
    scene = scene.changed(run=changes)
    return scene.changed(view={"anchor": None, "zoom": 1}) if "start" in changes else scene


def equivalent_rate(before: Scene, after: Scene) -> float | None:
    """The rate that takes the same steps under another loss convention."""
    rows = after.run.rows_per_step(after.problem().rows)
    if after.run.rule.rate != "gradient" or not after.run.lr or after.model.kind not in ("linear", "curve"):
        return None
    old, new = (CONVENTIONS[scene.model.loss].factor(rows) for scene in (before, after))
    return None if old == new else rounded(after.run.lr * old / new, 12)


def start_at(scene: Scene, start: Any) -> Scene:
    """Move the start within the picture, which stays as it is."""
    anchor = scene.view.anchor or scene.run.start
    return settled(scene.changed(run={"start": tuple(start)}, view={"anchor": anchor}))


def place(scene: Scene, x: float, y: float = 0.0) -> Scene:
    """Start at a point of the frame, to as many digits as a click is good for."""
    stage = Stage.of(scene)
    frame = stage.frame
    start = (
        stage.start
        + ((np.array([x, y][: len(frame.half)]) - frame.place(stage.start)) * frame.half) @ frame.axes.T
    )
    if frame.weights is not None:
        for index, half in zip(frame.weights, frame.half, strict=True):
            start[index] = round(start[index], 2 - int(np.floor(np.log10(half))))
    return start_at(scene, start)


def draw_start(scene: Scene) -> Scene:
    """The first of this seed's random starts that comes after the current one."""
    problem = scene.problem()
    draws = [tuple(random_start(problem, (scene.run.seed + i) % 2**32)) for i in range(20)]
    return start_at(
        scene, draws[(draws.index(scene.run.start) + 1) % len(draws) if scene.run.start in draws else 0]
    )


def place_line(scene: Scene, x: list[float], y: list[float]) -> Scene:
    """Start from the line through two points."""
    problem = scene.problem()
    if not (isinstance(problem, Linear) and problem.size == 2 and x[0] != x[1]):
        return scene
    slope = rounded((y[1] - y[0]) / (x[1] - x[0]), 3)
    decimals = 2 - int(np.floor(np.log10(np.ptp(problem.sample.y) or 1)))
    line = np.array([round(float(np.mean(y) - slope * np.mean(x)), decimals), slope])
    return start_at(scene, problem.weights_for(line)).changed(view={"step": 0})


def with_rows(scene: Scene, frame: pd.DataFrame) -> Scene:
    """Edited points keep the rate and the start."""
    name = scene.data.table.name if scene.data.table else f"{EXAMPLES[scene.data.example].title}, edited"
    return settled(scene.but(data=Data(table=Table(name, frame.reset_index(drop=True)))))


def edit_point(scene: Scene, row: int | None = None, x: float | None = None, y: float | None = None) -> Scene:
    """Add a point (no row), move one, or delete one (no x and y)."""
    problem, frame = scene.problem(), scene.data.frame().copy()
    assert isinstance(problem, Fit)
    sample, row = problem.sample, len(frame) if row is None else row
    if x is None or y is None:
        return with_rows(scene, frame.drop(index=row))
    column = sample.x_names[0]
    if frame[column].dtype.kind not in "fi" or not (
        sample.classes or frame[sample.y_name].dtype.kind in "fi"
    ):
        raise InputError("Only columns of numbers can be edited by hand. Edit this one in the table.")

    def snapped(value: float, others: np.ndarray) -> float:
        return round(value, 2 - int(np.floor(np.log10(np.ptp(others) or 1))))

    frame[column] = frame[column].astype(float)
    frame.loc[row, column] = snapped(x, sample.x)
    if sample.classes:  # spelled as the table spells that class
        frame.loc[row, sample.y_name] = scene.data.frame()[sample.y_name][
            sample.positions[np.argmax(sample.y == (y > 0.5))]
        ]
    else:
        frame[sample.y_name] = frame[sample.y_name].astype(float)
        frame.loc[row, sample.y_name] = snapped(y, sample.y)
    return with_rows(scene, frame)


def _pinned(scene: Scene, **more: Any) -> Pin:
    return Pin(run=scene.run, loss=scene.model.loss, scaling=scene.model.scaling).but(**more)


def pin(scene: Scene) -> Scene:
    if len(scene.pins) == MOST_PINS:
        raise InputError(f"Up to {MOST_PINS + 1} runs can race. Remove a pinned run first.")
    return scene if _pinned(scene) in scene.pins else scene.but(pins=(*scene.pins, _pinned(scene)))


def unpin(scene: Scene, index: int) -> Scene:
    return scene.but(pins=scene.pins[:index] + scene.pins[index + 1 :])


def swap(scene: Scene, index: int) -> Scene:
    """Make a pinned run the live one, and pin the live one in its place."""
    if index >= len(scene.pins):
        return scene
    chosen, pins = scene.pins[index], (*scene.pins[:index], _pinned(scene), *scene.pins[index + 1 :])
    view = scene.view if chosen.scaling == scene.model.scaling else scene.view.but(**UNFRAMED)
    return settled(scene.but(model=scene.model_of(chosen), run=chosen.run, pins=pins, view=view))


def cure(scene: Scene, changes: Changes, scaling: str | None = None) -> Scene:
    """Apply a cure, and keep the failed run as a ghost if there is room."""
    pins = (*(pin for pin in scene.pins if not pin.ghost), _pinned(scene, ghost=True))[:MOST_PINS]
    cured = change(scene, run=changes, model={"scaling": scaling} if scaling else None)
    return settled(cured.but(pins=pins).changed(view={"step": None, "zoom": 1}))


def compare_rates(scene: Scene) -> Scene:
    """Too small, good, zig-zag, on the edge and diverging, together. The good one is the live run."""
    stage = Stage.of(scene)
    limit, safe = stage.stability.limit, complete(stage.problem, scene.run.but(lr=None)).lr
    if not (safe and scene.run.rule.rate):
        raise InputError(f"{scene.run.rule.title} has no learning rate to compare. Choose another solver.")
    if limit:
        swings = "zig-zag" if stage.stability.smooth_below else "large"
        over = "spiking" if stage.stability.mean_square else "diverging"
        rates = {
            "too small": rounded(safe / 25),
            swings: rounded_down(0.92 * limit),
            "on the edge": limit,
            over: rounded(1.04 * limit, 3),
        }
    else:  # without a limit, the runs must speak for themselves
        rates = {
            f"{name}": rounded(safe * times)
            for name, times in [("÷25", 0.04), ("×2", 2), ("×4", 4), ("×10", 10)]
        }
    pins = tuple(_pinned(scene, run=scene.run.but(lr=rate), label=label) for label, rate in rates.items())
    return scene.but(pins=pins).changed(run={"lr": safe}, view={"step": None})


def follow(scene: Scene) -> Scene:
    """Zoom out to hold the path up to the step shown, or as much of it as still makes a picture."""
    stage = Stage.of(scene)
    frame, trace = stage.frame, stage.live.trace
    w, losses = trace.weights[: stage.step + 1, 0], trace.losses[: stage.step + 1, 0]
    with np.errstate(all="ignore"):
        reach = np.abs(frame.place(w)).max(axis=-1)
        if stage.problem.convex:
            share = frame.rise(w, losses) / frame.top
            reach = np.maximum(reach, np.sqrt(share) if stage.problem.bowl else share**0.5)
    wanted = float(np.clip(1.1 * np.nanmax(reach), 1.5, 1000 if stage.problem.bowl else 4))
    return scene.changed(view={"zoom": min(rounded(scene.view.zoom * wanted), 1e12)})


def pick_rate(scene: Scene, x: float, y: float) -> Scene:
    return change(scene, run={"lr": x})


def pick_momentum(scene: Scene, x: float, y: float) -> Scene:
    return settled(scene.but(run=with_momentum(scene.run).but(lr=x, knobs={"beta": y})))


# What the player can ask for, by name.
ACTIONS: dict[str, Any] = {
    action.__name__: action
    for action in (
        change,
        place,
        place_line,
        edit_point,
        pin,
        unpin,
        swap,
        cure,
        compare_rates,
        follow,
        pick_rate,
        pick_momentum,
    )
}
