"""Opening other data, and the one rule for what carries over.

A setting lasts until the thing that it belongs to is replaced, and then takes its default:

- The solver has the rate, its hyperparameters, the batches and the schedule.
- The data has the model, the start, the steps, the stopping rules, the seed, the pins and the frame.
  The rate suits one problem only, so other data also brings a safe rate.
- The viewer has the camera, the theme, the notation, what is drawn, and the convention of squared error.
"""

from typing import Any

from gdviz.data.columns import feature_columns
from gdviz.data.examples import EXAMPLES
from gdviz.data.table import Table
from gdviz.engine.settings import Settings
from gdviz.frozen import Frozen
from gdviz.problems.gallery import GALLERY
from gdviz.scene import Data, Model, Scene, View

Changes = dict[str, Any]
OF_THE_DATA = ("start", "steps", "tolerance", "patience", "seed")  # the run's other settings are the solver's
FRAME = ("anchor", "zoom", "plane", "window", "log_height", "step")
PREFERENCES = ("camera", "theme", "notation")  # these also hold during a lesson


def with_solver(run: Settings, solver: str) -> Settings:
    """The run with another solver, whose own settings start from their defaults."""
    return Settings.of(solver=solver, **{name: run.get(name) for name in OF_THE_DATA})


def without_rate(run: Settings) -> Settings:
    """Resolving it gives a safe rate. Later changes of the rate, and a log, belonged to the old one."""
    return run.replace(lr=None, rate_changes=(), log=None)


def reset_frame(view: View, *also: str) -> View:
    """For weights that have another meaning."""
    return view.replace(**{name: view.default(name) for name in (*FRAME, *also)})


def for_new_problem(scene: Scene, **given: Any) -> Scene:
    """A new frame, a safe start and rate, and a solver that suits the problem."""
    problem, run = scene.problem(), without_rate(scene.run).replace(start=None)
    if run.method.skip(problem) or (run.method.batch_size and not problem.rows):
        run = with_solver(run, run.default("solver"))
    view = reset_frame(scene.view, "new_x", "hands", "hide_optimum")
    return without_idle_settings(scene.replace(run=run.replace(**given), view=view)).resolve()


def without_idle_settings(scene: Scene) -> Scene:
    """A setting that no longer has an effect takes its default, so that it cannot come back unseen."""
    run, problem = scene.run, scene.problem()
    idle = [name for name in run.declared() if name not in ("lr", "steps") and not run.applies(name, problem)]
    return scene.changed(run={name: run.default(name) for name in idle if name in Settings.model_fields})


def _with_data(scene: Scene, data: Data, **model: Any) -> Scene:
    run = scene.run.replace(**{name: scene.run.default(name) for name in OF_THE_DATA})
    loss = {"loss": scene.model.loss} if scene.model.replace(kind="linear").criterion.is_quadratic else {}
    return scene.replace(data=data, model=Model.of(**loss, **model), run=run, pins=())


def _has_default_solver(scene: Scene) -> bool:
    """Only then does the rate that comes with an example or a landscape suit the run."""
    return without_rate(scene.run) == with_solver(scene.run, scene.run.default("solver"))


def open_example(scene: Scene, name: str) -> Scene:
    data = Data.of(example=name)
    example = EXAMPLES[name]
    model = {"kind": example.kind, "x": example.x, "y": example.y, "degree": example.degree}
    scene = _with_data(scene, data.replace(recipe=example.recipe), **model, text=example.model)
    usual = _has_default_solver(scene) and scene.model.loss == scene.model.default("loss")
    scene = for_new_problem(scene, start=example.start, lr=example.lr if usual else None)
    return scene.changed(view={"window": example.window})


def open_landscape(scene: Scene, name: str) -> Scene:
    entry = GALLERY[name]
    scene = _with_data(scene, Data(), kind="formula", text=entry.text)
    scene = for_new_problem(scene, start=entry.start, steps=entry.steps)
    if _has_default_solver(scene):
        scene = scene.changed(run={"solver": entry.solver, "lr": entry.lr})
    return scene.changed(view={"window": entry.window, "log_height": entry.log_height})


def open_formula(scene: Scene, text: str) -> Scene:
    return for_new_problem(_with_data(scene, Data(), kind="formula", text=text))


def open_table(scene: Scene, table: Table, reread: bool = False) -> Scene:
    """Start from sensible columns, unless the same table is read again and still has the chosen ones."""
    before, needed = scene.data.table, {*scene.model.columns}
    if reread and before and needed <= (usable := {*feature_columns(table)}):
        pins = [pin for pin in scene.pins if {*pin.model.columns} <= usable]
        scene = scene.replace(data=Data(table=table), pins=pins)
        return scene.resolve() if before.only(needed) == table.only(needed) else for_new_problem(scene)
    x, y = table.default_columns()
    return for_new_problem(_with_data(scene, Data(table=table), x=(x,), y=y))


def opening() -> Scene:
    return open_example(Scene(), "five")


def landscape_of(scene: Scene) -> str | None:
    """The gallery's name for the scene's loss, if it has one."""
    typed = None if scene.model.columns else scene.model.text
    return next((name for name, entry in GALLERY.items() if entry.text == typed), None)


def preset_of(scene: Scene) -> Scene:
    """The settings that came with the scene's landscape or example, and not from the user."""
    if name := landscape_of(scene):
        return Scene(run=Settings.of(solver=GALLERY[name].solver, steps=GALLERY[name].steps))
    return Scene() if scene.data.table else Scene(model=Model.of(degree=EXAMPLES[scene.data.example].degree))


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


def after_lesson(scene: Scene) -> Scene:
    """After a lesson, nothing stays hidden."""
    return scene.changed(view={"hide_optimum": False, "step": None})


def with_preferences(scene: Scene, view: View, *also: str) -> Scene:
    """The scene with this viewer's camera, theme and notation."""
    return scene.changed(view={name: getattr(view, name) for name in (*PREFERENCES, *also)})
