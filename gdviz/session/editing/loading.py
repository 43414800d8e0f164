"""Opening other data or another landscape, which brings a safe rate and start."""

from typing import Any

from gdviz.data.columns import usable_columns
from gdviz.data.examples import EXAMPLES
from gdviz.data.table import Table
from gdviz.engine.settings import Settings
from gdviz.frozen import Frozen
from gdviz.problems.gallery import GALLERY
from gdviz.scene import Data, Model, Scene, View

Changes = dict[str, Any]
PREFERENCES = ("camera", "theme", "notation")  # these are the viewer's, whatever is shown
FRAME = ("anchor", "zoom", "plane", "window", "log_height", "step")


def reset_frame(view: View, *also: str) -> View:
    """For weights that have another meaning."""
    return view.replace(**{name: getattr(View(), name) for name in (*FRAME, *also)})


def for_new_problem(scene: Scene, **given: Any) -> Scene:
    """For a new problem: no pins, a new frame, and a safe start and rate for a solver that suits it."""
    problem, run = scene.problem(), scene.run.replace(start=None, lr=None)
    if run.method.skip(problem) or (run.method.batch_size and not problem.rows):
        run = run.replace(solver="gd")
    if not problem.rows:
        run = run.replace(batch_size=None)
    if not problem.validation:
        run = run.replace(patience=None)
    view = reset_frame(scene.view, "new_x", "hands", "hide_optimum")
    return scene.replace(run=run.replace(**given), pins=(), view=view).resolve()


def _with(scene: Scene, data: Data, **model: Any) -> Scene:
    """The loss convention belongs to the course, so it outlasts the data."""
    return scene.replace(data=data, model=Model.of(loss=scene.model.loss, **model))


def open_example(scene: Scene, name: str) -> Scene:
    data = Data.of(example=name)
    example = EXAMPLES[name]
    model = {"kind": example.kind, "x": example.x, "y": example.y, "degree": example.degree}
    scene = _with(scene, data.replace(recipe=example.recipe), **model, text=example.model)
    usual = (scene.run.solver, scene.model.loss, scene.run.batch_size) == ("gd", "half_mse", None)
    scene = for_new_problem(scene, start=example.start, lr=example.lr if usual else None)
    return scene.changed(view={"window": example.window})


def open_landscape(scene: Scene, name: str) -> Scene:
    entry = GALLERY[name]
    scene = _with(scene, Data(), kind="formula", text=entry.text)
    run = Settings.of(solver=entry.solver, steps=entry.steps)
    scene = for_new_problem(scene.replace(run=run), lr=entry.lr, start=entry.start)
    return scene.changed(view={"window": entry.window, "log_height": entry.log_height})


def landscape_of(scene: Scene) -> str | None:
    """The gallery's name for the scene's loss, if it has one."""
    typed = scene.model.text if scene.model.kind == "formula" else None
    return next((name for name, entry in GALLERY.items() if entry.text == typed), None)


def open_formula(scene: Scene, text: str) -> Scene:
    return for_new_problem(_with(scene, Data(), kind="formula", text=text))


def open_table(scene: Scene, table: Table, reread: bool = False) -> Scene:
    """Start from sensible columns, unless the file is only read again and the chosen ones are still there."""
    before, model = scene.data.table, scene.model
    needed = {*model.columns}
    if reread and before and before.name == table.name and needed <= {*usable_columns(table)}:
        same_numbers = before.only(needed) == table.only(needed)
        return (Scene.resolve if same_numbers else for_new_problem)(scene.replace(data=Data(table=table)))
    x, y = table.default_columns()
    return for_new_problem(_with(scene, Data(table=table), x=(x,), y=y))


def opening() -> Scene:
    return open_example(Scene(), "five")


def after_lesson(scene: Scene) -> Scene:
    """After a lesson, nothing stays hidden."""
    return scene.changed(view={"hide_optimum": False, "step": None})


def with_preferences(scene: Scene, view: View, *also: str) -> Scene:
    """The scene with this viewer's camera, theme and notation."""
    return scene.changed(view={name: getattr(view, name) for name in (*PREFERENCES, *also)})


def without_preset(scene: Scene, preset: Scene) -> Scene:
    """Undo what a lesson or a landscape set for its own ends, and keep what the user has changed since."""

    def defaults(now: Frozen, given: Frozen) -> Changes:
        return {name: value for name, value in type(now)() if getattr(now, name) == getattr(given, name)}

    run = defaults(scene.run, preset.run)
    if "solver" not in run or "hyperparameters" not in run:  # the two go together
        run |= {"solver": scene.run.solver, "hyperparameters": scene.run.hyperparameters}
    loss = defaults(scene.model, preset.model).get("loss", scene.model.loss)
    plain = scene.changed(run=run, model={"loss": loss}, view=defaults(scene.view, preset.view))
    return with_preferences(plain, scene.view)
