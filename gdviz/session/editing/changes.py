"""Changing settings. What else then moves follows the rule in loading.py."""

import numpy as np

from gdviz.data.columns import class_columns, default_target, usable_columns
from gdviz.data.examples import EXAMPLES
from gdviz.data.values import Variable
from gdviz.errors import InputError
from gdviz.scene import Model, Scene
from gdviz.session.editing import typed
from gdviz.session.editing.loading import (
    Changes,
    for_new_problem,
    reset_frame,
    with_solver,
    without_idle_settings,
    without_rate,
)
from gdviz.views.stage import Stage

# These options give the weights another meaning.
RESHAPING = {"kind", "x", "y", "text", "intercept", "degree", "positive"}


def change(
    scene: Scene,
    run: Changes | None = None,
    model: Changes | None = None,
    view: Changes | None = None,
    recipe: Changes | None = None,
) -> Scene:
    """Numbers and lists of numbers may come as typed text."""
    if recipe:
        scene = _change_recipe(scene, recipe)
    if model:
        scene = _change_model(scene, model)
    if run:
        scene = _change_run(scene, run)
    if view:
        scene = _change_view(scene, view)
    return scene.resolve()


def _variables(scene: Scene) -> tuple[Variable, ...]:
    fit = scene.problem().fit
    return fit.sample.variables if fit else ()


def _change_recipe(scene: Scene, changes: Changes) -> Scene:
    """Other rows under the same model: a safe rate and start, in the same window."""
    scene = scene.changed(data={"recipe": scene.data.recipe.replace(**changes)})
    start = EXAMPLES[scene.data.example].start
    refitted = for_new_problem(scene, start=start if len(start or ()) == scene.problem().size else None)
    return refitted.changed(view={"window": scene.view.window, "log_height": scene.view.log_height})


def _change_model(scene: Scene, changes: Changes) -> Scene:
    if isinstance(text := changes.get("validation_rows"), str):
        changes = changes | {"validation_rows": typed.rows(text, _variables(scene))}
    if changes.get("validation"):
        changes = {"validation_rows": ()} | changes
    scene = scene.resolve()
    wanted, before = scene.model.replace(**changes), scene.problem()
    changed = {name for name, value in wanted if value != getattr(scene.model, name)}
    if "kind" in changed:
        changes = _defaults_for(scene, wanted) | changes
    if changed & {"kind", "y"} and wanted.criterion.classifies:
        classes = class_columns(scene.data.load()).get(changes.get("y", wanted.y), [])
        changes = {"positive": classes[-1] if len(classes) > 2 else None} | changes
    if changed & {"kind", "x", "y"}:
        changes = {"validation_rows": ()} | changes
        if len(wanted.x) > 1:
            changes = {"degree": 1} | changes
    scene = scene.changed(model=changes)
    if changed & RESHAPING:
        return for_new_problem(scene)
    scene = without_idle_settings(scene)
    if "scaling" in changed:  # the same starting line, in other coordinates
        start = scene.problem().weights_for(before.coefficients(np.array(scene.run.start)))
        return scene.replace(run=without_rate(scene.run).replace(start=start), view=reset_frame(scene.view))
    return scene.replace(run=without_rate(scene.run)) if changed & {"leave_out", "keep_codes"} else scene


def _defaults_for(scene: Scene, wanted: Model) -> Changes:
    """For another kind of model. It keeps the y that was chosen, if it can fit that."""
    model, table = scene.model, scene.data.load()
    targets = list(class_columns(table) if wanted.criterion.classifies else usable_columns(table))
    if not targets:
        raise InputError(
            "Logistic regression needs a column of classes, such as yes and no. This data has none."
        )
    y = model.y
    if y not in targets and wanted.criterion.classifies:
        y = default_target(table) or targets[-1]
    elif y not in targets:
        y = table.default_columns()[1]
    x = tuple(name for name in model.x if name != y) or (model.y,)
    if wanted.kind == "curve":
        return {"x": x[:1], "y": y, "text": "w0*tanh(w1*x)"}
    return {"x": x, "y": y, "text": ""}


def change_rate(scene: Scene, lr: float | str, step: int | None = None) -> Scene:
    """Use this rate from a step on, which leaves the past as it was; with no step, since the last change."""
    rate = scene.run.replace(lr=lr).lr or scene.resolve().run.lr or 0.0  # it may have been typed
    run = scene.run.current_rate_as(rate) if step is None else scene.run.rate_from(step, rate)
    return change(scene, run=run)


def _change_run(scene: Scene, changes: Changes) -> Scene:
    if isinstance(text := changes.get("start"), str):
        changes = changes | {"start": typed.start(text, scene.problem().size)}
    solver = changes.get("solver", scene.run.solver)
    run = scene.run if solver == scene.run.solver else with_solver(scene.run, solver)
    # A zoom was made for one run's path, and would show a calmer one as a dot.
    moved = scene.replace(run=run.replace(**changes)).changed(view={"zoom": 1})
    if "start" not in changes:
        return moved
    anchor = scene.view.anchor or scene.run.start
    return moved.changed(view={"anchor": anchor if _in_plain_view(scene, moved) else None})


def _in_plain_view(scene: Scene, moved: Scene) -> bool:
    """Whether the new start lies well up the bowl that is shown, which can then hold still."""
    frame, start = Stage.of(scene).frame, Stage.of(moved).start
    height = float(frame.rise(start)) / frame.top
    return frame.rings is not None and scene.view.zoom == 1 and 0.1 < height < 0.8


def _change_view(scene: Scene, changes: Changes) -> Scene:
    if isinstance(text := changes.get("window"), str):
        changes = changes | {"window": typed.window(text, min(2, scene.problem().size))}
    if isinstance(text := changes.get("new_x"), str):
        changes = changes | {"new_x": typed.new_x(text, _variables(scene)[:-1])}
    if (changes.get("arrows") or changes.get("components")) and scene.view.step is None:
        changes = {"step": 0} | changes  # the end of the run has no next step to show
    return scene.changed(view=changes)
