"""What the pointer does on the stage: moving the start, the line and the points, and following the path."""

from collections.abc import Iterable

import numpy as np

from gdviz.data.examples import EXAMPLES
from gdviz.data.sample import Sample
from gdviz.data.table import Table
from gdviz.diagnosis.rates import random_start
from gdviz.errors import InputError
from gdviz.scene import Data, Scene
from gdviz.text import rounded
from gdviz.views.panes import zoom_to_follow
from gdviz.views.stage import Stage

DRAWS = 20
DRAWN_PRECISION = 1e-6  # the player may hold a point in float32


def _snapped(value: float, span: float) -> float:
    """To as many digits as a click on an axis of that span is good for."""
    return round(float(value), 2 - int(np.floor(np.log10(span or 1))))


def start_at(scene: Scene, start: Iterable[float]) -> Scene:
    """Move the start within the picture, which stays as it is."""
    anchor = scene.view.anchor or scene.run.start
    return scene.changed(run={"start": tuple(start)}, view={"anchor": anchor}).resolve()


def place(scene: Scene, x: float, y: float = 0.0) -> Scene:
    """Start at a point of the frame."""
    stage = Stage.of(scene)
    frame = stage.frame
    move = np.array([x, y][: len(frame.half)]) - frame.place(stage.start)
    start = stage.start + (move * frame.half) @ frame.axes.T
    for index, half in zip(frame.weights or (), frame.half, strict=False):
        start[index] = _snapped(start[index], half)
    return start_at(scene, start)


def draw_start(scene: Scene) -> Scene:
    """The first of this seed's random starts that comes after the current one."""
    problem, run = scene.problem(), scene.run
    draws = [tuple(random_start(problem, (run.seed + i) % 2**32)) for i in range(DRAWS)]
    return start_at(scene, draws[(draws.index(run.start) + 1) % DRAWS if run.start in draws else 0])


def place_line(scene: Scene, x: list[float], y: list[float]) -> Scene:
    """Start from the line through two points."""
    problem = scene.problem().linear
    if not problem or not problem.predicts_linearly or x[0] == x[1]:
        return scene
    if problem.size != 2 or not problem.design.intercept:
        return scene
    slope = rounded((y[1] - y[0]) / (x[1] - x[0]), 3)
    intercept = _snapped(float(np.mean(y) - slope * np.mean(x)), np.ptp(problem.sample.y))
    return start_at(scene, problem.weights_for(np.array([intercept, slope]))).changed(view={"step": 0})


def with_table(scene: Scene, table: Table) -> Scene:
    """Edited points keep the rate and the start."""
    name = scene.data.table.name if scene.data.table else f"{EXAMPLES[scene.data.example].title}, edited"
    # As it is stored, where infinity is a gap, so that a link still names it after a reload.
    return scene.replace(data=Data(table=Table.from_stored(table.stored() | {"name": name}))).resolve()


def _row_at(sample: Sample, row: int, at: list[float]) -> int | None:
    """The row of the point that the user saw at these values. Rows above it may have gone since."""
    points = np.column_stack([sample.x[:, 0], sample.y])
    rows = sample.positions[np.isclose(points, at, rtol=DRAWN_PRECISION, atol=0).all(axis=1)]
    return int(rows[np.argmin(np.abs(rows - row))]) if len(rows) else None


def edit_point(
    scene: Scene,
    row: int | None = None,
    at: list[float] | None = None,
    x: float | None = None,
    y: float | None = None,
) -> Scene:
    """Add a point (no row), move the one that was drawn `at` some values, or delete it (no x and y)."""
    fit, table = scene.problem().fit, scene.data.load()
    if not fit or len(fit.sample.x_names) > 1:
        raise InputError("Points can be edited by hand where there is one x. Edit these in the table.")
    if row is not None:
        row = _row_at(fit.sample, row, at) if at else row
        if row not in range(table.rows):  # an earlier click has moved or deleted it
            return scene
    if x is None or y is None:
        return scene if row is None else with_table(scene, table.without_row(row))
    sample = fit.sample
    cells = {sample.x_names[0]: _snapped(x, np.ptp(sample.x))}
    if not sample.classes:
        cells[sample.y_name] = _snapped(y, np.ptp(sample.y))
    if any(table.columns[name].dtype.kind != "f" for name in cells):
        raise InputError("Only columns of numbers can be edited by hand. Edit this one in the table.")
    if sample.classes:  # spelled as the table spells that class
        row_of_that_class = sample.positions[np.argmax(sample.y == (y > 0.5))]
        cells[sample.y_name] = table.columns[sample.y_name][row_of_that_class]
    return with_table(scene, table.with_row(row, cells))


def follow(scene: Scene) -> Scene:
    """Zoom out to hold the path up to the step shown."""
    stage = Stage.of(scene)
    return scene.changed(view={"zoom": zoom_to_follow(stage, stage.step)})
