"""Ridge and lasso: a slider for the strength λ of each, and a race between them and no penalty."""

from typing import Any

import numpy as np

from gdviz.errors import InputError
from gdviz.problems.penalty_path import penalty_range
from gdviz.scene import Scene
from gdviz.session.editing.loading import with_solver, without_rate
from gdviz.solvers import SOLVERS
from gdviz.text import faithful, rounded
from gdviz.views.panes import view_for_penalty
from gdviz.views.stage import Stage

PENALTIES = {"ridge": "Ridge", "lasso": "Lasso"}
STOPS = 61  # on a slider
# A strength that shrinks the weights plainly but not wholly, as a share of the top of its range.
RACING_STRENGTH = {"ridge": 0.005, "lasso": 0.2}


def sliders(scene: Scene) -> list[dict[str, Any]]:
    """One for each penalty in use, with the strengths along it."""
    model, found = scene.problem().linear, []
    for name, title in PENALTIES.items():
        if model and (strength := scene.model.get(name)):
            stops = sorted({rounded(value) for value in np.geomspace(*penalty_range(model, name), STOPS)})
            place = int(np.abs(np.log(stops) - np.log(strength)).argmin())
            slider = {"name": name, "label": f"{title} λ", "stops": stops, "place": place}
            found.append(slider | {"text": faithful(strength)})
    return found


def set_strength(scene: Scene, name: str, strength: float) -> Scene:
    """A penalty can steepen the bowl, so a rate that was the safe one stays the safe one."""
    was_safe = scene.run == scene.replace(run=without_rate(scene.run)).resolve().run
    moved = scene.replace(view=view_for_penalty(Stage.of(scene), name)).changed(model={name: strength})
    return (moved.replace(run=without_rate(moved.run)) if was_safe else moved).resolve()


def compare_penalties(scene: Scene) -> Scene:
    """No penalty and ridge pinned, and lasso live, from the same start and each at its safe rate."""
    model = scene.problem().linear
    if not model:
        raise InputError("Ridge and lasso are for linear and logistic regression.")
    usual = {name: rounded(share * penalty_range(model, name)[1]) for name, share in RACING_STRENGTH.items()}
    ridge, lasso = scene.model.ridge or usual["ridge"], scene.model.lasso or usual["lasso"]
    # Only a proximal step reaches lasso's exact zeros, and without lasso it is an ordinary step.
    solver = next(name for name, each in SOLVERS.items() if each.uses_prox)
    run, plain = with_solver(scene.run, solver), scene.model.replace(ridge=0, lasso=0)
    pins = [scene.as_pin(run=run, model=each) for each in (plain, plain.replace(ridge=ridge))]
    view = scene.view.replace(step=None, zoom=1)
    return scene.replace(run=run, model=plain.replace(lasso=lasso), pins=pins, view=view).resolve()
