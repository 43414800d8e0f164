"""The controls of the run, the model and the view. A declared setting shows wherever it has an effect."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from gdviz.problems.options import KINDS
from gdviz.session import logs
from gdviz.session.controls.control import Control, button, note, row, section
from gdviz.session.controls.declared import field, setting, spelled
from gdviz.session.editing import penalties, pointer
from gdviz.session.state import State
from gdviz.solvers import SOLVERS
from gdviz.text import NOTATIONS, count, faithful

# These have places of their own: on the stage, among the main controls, or beside what they go with.
PLACED = {"lr", "solver", "start", "steps", "scaling", "x", "y", "positive", *penalties.PENALTIES}
PLACED |= {"validation", "split_seed", "patience", "keep_codes"}


def main(state: State) -> Iterator[Control]:
    scene, problem = state.scene, state.scene.problem()
    titles = {
        name: each.title if each.family in ("Plain", "Other", each.title) else f"{each.family}: {each.title}"
        for name, each in SOLVERS.items()
    }
    if log := scene.run.log:
        hint = "With it, gdviz can tell your loss convention, and a gradient that is summed by mistake."
        rate, act = faithful(log.lr) if log.lr else "", partial(logs.set_rate, state)
        yield Control("text", "The rate in your code", "log.lr", rate, act, help=hint, placeholder="unknown")
    yield setting(state, "run.solver", options=titles, help=None)
    yield row([setting(state, f"run.{name}") for name in _run_settings(state, prominent=True)])
    names = problem.names(NOTATIONS[scene.view.notation])
    # A formula's variables are the user's text, which a label must not hold unless it is plain.
    listed = len(names) < 5 and all(name.isalnum() and len(name) < 10 for name in names)
    label = f"Start ({', '.join(names) if listed else count(len(names), 'weight')})"
    hint = "Draw a start from the seed. You can also click the contour or the surface."
    draw = button("Random", "random", partial(state.edit, pointer.draw_start), help=hint)
    yield row([setting(state, "run.start", label=label, help=None), draw])
    scaling = [setting(state, "model.scaling", help=None)] if scene.model.applies("scaling") else []
    yield row([setting(state, "run.steps", help=None), *scaling])


def more(state: State) -> Iterator[Control]:
    if state.scene.problem().rows:
        yield section(state, "Model and loss", _model(state))
    yield section(state, "Solver options", _solver_options(state))
    yield section(state, "Show", _show(state))


def _solver_options(state: State) -> Iterator[Control]:
    for name in _run_settings(state, prominent=False):
        yield setting(state, f"run.{name}")
    if state.scene.run.method.rate:
        hint = "One run with a growing rate, to see where the loss falls fastest and where it breaks."
        yield button("Learning-rate range test", "range_test", state.try_range, style="wide", help=hint)


def _run_settings(state: State, prominent: bool) -> list[str]:
    """The prominent ones are what the solver is chosen for: its momentum, or its batches."""
    run, problem = state.scene.run, state.scene.problem()
    first = {*run.hyperparameters} if run.method.momentum is not None else set()
    if run.method.batch_size:
        first.add("batch_size")
    names = [name for name in run.declared() if name not in PLACED and run.applies(name, problem)]
    names.sort(key=lambda name: name not in run.hyperparameters)
    return [name for name in names if (name in first) == prominent]


def _model(state: State) -> Iterator[Control]:
    model = state.scene.model
    kinds = {kind: title for kind, title in KINDS.items() if kind != "formula"}  # which takes no data
    yield field(state, "select", "Model", "model.kind", model.kind, options=kinds)
    for name, declared in model.declared().items():
        needs_one_x = name == "degree" and len(model.x) > 1
        if name not in PLACED and model.applies(name) and not needs_one_x:
            yield setting(state, f"model.{name}", options=declared.choices and model.choices(name))
    if model.applies("ridge"):
        yield row(_penalty(state, name, title) for name, title in penalties.PENALTIES.items())
        race = partial(state.race, penalties.compare_penalties)
        yield button("Race ridge, lasso and none", "compare_penalties", race, style="wide")
    yield from _rows(state)


def _penalty(state: State, name: str, title: str) -> Control:
    hint = f"{state.scene.model.declared()[name].description} Above 0, a slider for it appears on the stage."
    return setting(state, f"model.{name}", label=f"{title} λ", help=hint)


def _rows(state: State) -> Iterator[Control]:
    """Those that are held out, and those that are left out."""
    model, fit = state.scene.model, state.scene.problem().fit
    yield setting(state, "model.validation")
    if model.validation:
        yield setting(state, "model.split_seed")
    else:
        rows = "\n".join("; ".join(map(spelled, cells)) for cells in model.validation_rows)
        label, hint = "Or your own validation rows", "One to a line: each x, then y"
        yield field(state, "area", label, "model.validation_rows", rows, placeholder=hint)
    if state.scene.run.applies("patience", state.scene.problem()):
        yield setting(state, "run.patience", placeholder="never stop")
    if model.keep_codes or (fit and fit.sample.codes_left_out):
        yield setting(state, "model.keep_codes")
    if model.leave_out:
        yield note("Left out: " + ", ".join(f"{column} = {value:g}" for column, value in model.leave_out))
        yield button("Bring them back", "model.leave_out", partial(state.change, model={"leave_out": ()}))


def _show(state: State) -> Iterator[Control]:
    view, problem = state.scene.view, state.scene.problem()
    symbols = {name: f"{n.weight(0)}, {n.weight(1)}, {n.lr}, {n.E}" for name, n in NOTATIONS.items()}
    yield field(state, "select", "Notation", "view.notation", view.notation, options=symbols)
    if problem.size > 1:
        yield field(state, "checkbox", "Arrows for the step", "view.arrows", view.arrows)
        yield field(state, "checkbox", "The gradient's components", "view.components", view.components)
        yield field(state, "checkbox", "Gradient field", "view.field", view.field)
        yield field(state, "checkbox", "Lines of zero derivative", "view.zero_lines", view.zero_lines)
    yield field(state, "checkbox", "Logarithmic height", "view.log_height", view.log_height)
    if problem.size > 2 or (problem.size == 2 and problem.convex):
        yield from _plane(state)
    if not (problem.convex and problem.rows):
        sides = "; ".join(map(spelled, view.window or ()))
        yield field(state, "text", "Window (from, to; from, to)", "view.window", sides, placeholder="auto")


def _plane(state: State) -> Iterator[Control]:
    problem, plane = state.scene.problem(), state.scene.view.plane

    def show(plane: Any) -> None:
        state.change(view={"plane": plane})

    planes = {"auto": None, "weights": (0, 1), "valley": "valley"}
    titles = {"auto": "Automatic", "weights": "Two weights"}
    if problem.convex:
        titles["valley"] = "Steepest and shallowest"
    current = "weights" if isinstance(plane, tuple) else plane if plane in titles else "auto"
    yield Control("select", "Axes of the surface", "view.plane", current, lambda n: show(planes[n]), titles)
    if isinstance(plane, tuple) and problem.size > max(2, *plane):
        names = problem.names(NOTATIONS[state.scene.view.notation])
        if problem.linear:
            names = [f"{names[index]} ({term})" for index, term in enumerate(problem.linear.design.terms)]
        first, second = plane
        free = {index: name for index, name in enumerate(names) if index == first or index != second}
        yield Control("select", "First weight", "view.first", first, lambda i: show((i, second)), free)
        free = {index: name for index, name in enumerate(names) if index == second or index != first}
        yield Control("select", "Second weight", "view.second", second, lambda i: show((first, i)), free)
