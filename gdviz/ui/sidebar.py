"""The set-up: a few controls that are always there, and the rest folded away."""

from typing import Any

import streamlit as st

from gdviz import editing, lessons, limits
from gdviz.player.stage import SCALING_NAMES
from gdviz.problems.fit import CONVENTIONS, WeightedSum
from gdviz.settings import SCHEDULES, Settings
from gdviz.solvers import KNOBS, SOLVERS
from gdviz.text import NOTATIONS
from gdviz.ui import sharing, sources
from gdviz.ui.state import Page
from gdviz.ui.widgets import Widgets, spelled

KINDS = {"linear": "Least squares", "logistic": "Logistic regression", "curve": "Typed model"}
ORDERS = {"shuffle": "Shuffled each epoch", "fixed": "Fixed", "random": "Random, with replacement"}


def sidebar(page: Page) -> None:
    ui = Widgets(page)
    _lesson(ui)
    if page.lesson:  # only the controls that matter show, but the lecturer can go off script
        sources.drop_zone(ui)
        if not st.toggle("Show all settings", key="off_script"):
            return sharing.share(ui)
    sources.chooser(ui)
    if not page.lesson:
        sources.drop_zone(ui)
    sources.columns(ui)
    _descent(ui)
    sources.details(ui)
    if page.scene.model.kind != "formula":
        with st.expander("Model and loss"):
            _model(ui)
    with st.expander("Solver options"):
        _solver_options(ui)
    with st.expander("Show"):
        _show(ui)
    return sharing.share(ui)


def _lesson(ui: Widgets) -> None:
    page, built_in = ui.page, lessons.lessons()
    titles = {"": "Leave the lesson" if page.lesson else "Choose a lesson…"}
    titles |= {name: f"{i}. {lesson.title}" for i, (name, lesson) in enumerate(built_in.items(), 1)}
    if page.lesson and not page.lesson_name:
        titles["own lesson"] = page.lesson.title

    def choose(name: str) -> None:
        page.open_lesson(built_in[name], name) if name in built_in else page.open(editing.unveiled)

    current = page.lesson_name or "own lesson" if page.lesson else ""
    ui.choice("Lesson", "lesson", current, titles, choose, label_visibility="collapsed")


def _descent(ui: Widgets) -> None:
    run, problem = ui.scene.run, ui.scene.problem()
    ui.select(
        "Solver",
        "run.solver",
        {
            name: f"{solver.family}: {solver.title}".removeprefix("Plain: ").replace(
                "Momentum: Momentum", "Momentum"
            )
            for name, solver in SOLVERS.items()
        },
    )
    if run.rule.family == "Momentum":
        _knob(ui, "beta")
    if run.rule.batch_size:
        _batches(ui)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = problem.names(NOTATIONS[ui.scene.view.notation])
        ui.typed(f"Start ({', '.join(names) if len(names) < 5 else f'{len(names)} weights'})", "run.start")
        ui.button(
            "Random",
            lambda: ui.page.edit(editing.draw_start),
            help="Draw a start from the seed. You can also click the contour or the surface.",
        )
    ui.whole("Steps", "run.steps", min_value=0, max_value=limits.STEPS, step=50)
    if isinstance(problem, WeightedSum):
        ui.select("Scaling of x", "model.scaling", SCALING_NAMES)


def _knob(ui: Widgets, name: str) -> None:
    def turn(text: str) -> None:
        ui.page.edit(editing.change, run={"knobs": ui.page.scene.run.knobs | {name: text}})

    ui.field(
        st.text_input,
        KNOBS[name].label,
        f"knob.{name}",
        spelled(ui.scene.run.knobs[name]),
        turn,
        help=KNOBS[name].help,
    )


def _batches(ui: Widgets) -> None:
    run = ui.scene.run
    ui.typed("Rows per step", "run.batch_size", placeholder=str(run.rule.batch_size or "all"))
    if run.batch_size or run.rule.batch_size:
        ui.select("Order of the rows", "run.order", ORDERS)


def _model(ui: Widgets) -> None:
    model, page = ui.scene.model, ui.page
    ui.select("Model", "model.kind", KINDS)
    if model.kind != "logistic":
        ui.select(
            "Loss",
            "model.loss",
            {name: f"{convention.formula}  ({name})" for name, convention in CONVENTIONS.items()},
        )
    if model.kind != "curve":
        if len(model.x) == 1:
            ui.whole("Polynomial degree", "model.degree", min_value=1, max_value=limits.WEIGHTS - 1)
        ui.switch("Intercept", "model.intercept")
    if model.kind == "linear":
        ui.typed(
            "Ridge penalty", "model.ridge", help="Pulls the weights, but not the intercept, towards zero."
        )

    def hold_out(percent: int) -> None:
        page.edit(editing.change, model={"validation": percent / 100, "validation_rows": ()})

    ui.field(
        st.number_input,
        "Validation rows (% held out)",
        "model.validation",
        round(100 * model.validation),
        hold_out,
        min_value=0,
        max_value=99,
        step=10,
    )
    if model.validation:
        ui.whole("Seed of the split", "model.split_seed", min_value=0, max_value=2**32 - 1)
    else:
        given = "\n".join(spelled(row) for row in model.validation_rows)
        act = ui.setter(
            "model.validation_rows",
            lambda text: [_numbers(line) for line in text.splitlines() if line.strip()],
        )
        ui.field(
            st.text_area,
            "Or your own validation rows",
            "model.validation_rows",
            given,
            act,
            placeholder="One to a line: each x, then y",
            height=68,
        )
    if model.validation or model.validation_rows:
        ui.typed(
            "Patience",
            "run.patience",
            placeholder="never stop",
            help=Settings.model_fields["patience"].description,
        )
    if model.leave_out:
        st.text("Left out: " + ", ".join(f"{column} = {value:g}" for column, value in model.leave_out))
        ui.button("Bring them back", lambda: page.edit(editing.change, model={"leave_out": ()}))


def _numbers(text: str) -> list[str]:
    return text.replace(";", " ").replace(",", " ").replace("−", "-").split()


def _solver_options(ui: Widgets) -> None:
    run = ui.scene.run
    for name in run.knobs if run.rule.family != "Momentum" else ():
        _knob(ui, name)
    if ui.scene.problem().rows and not run.rule.batch_size and run.solver != "closed_form":
        _batches(ui)
    if run.rule.rate:
        ui.select(
            "Schedule of the rate", "run.schedule", {name: title for name, (title, _) in SCHEDULES.items()}
        )
        if run.schedule not in ("constant", "cosine"):
            ui.whole("Period, in steps", "run.period", min_value=1, max_value=10**9, step=10)
    ui.typed(
        "Stop when the gradient falls to",
        "run.tolerance",
        placeholder="never stop",
        help="A share of the start's gradient, such as 1e-6.",
    )
    ui.whole(
        "Seed", "run.seed", min_value=0, max_value=2**32 - 1, help=Settings.model_fields["seed"].description
    )


def _show(ui: Widgets) -> None:
    view, problem, page = ui.scene.view, ui.scene.problem(), ui.page
    ui.select(
        "Notation",
        "view.notation",
        {name: f"{n.weight(0)}, {n.weight(1)}, {n.lr}, {n.E}" for name, n in NOTATIONS.items()},
    )
    if problem.size > 1:
        for label, name in (("Arrows for the step", "arrows"), ("The gradient's components", "components")):
            # The last point has no next step, so go back to the first.
            back = {"step": 0} if view.step is None else {}
            ui.field(
                st.checkbox,
                label,
                f"view.{name}",
                getattr(view, name),
                lambda on, name=name, back=back: page.edit(
                    editing.change, view={name: on, **(back if on else {})}
                ),
            )  # type: ignore[misc]
        ui.switch("Gradient field", "view.field")
        ui.switch("Lines of zero derivative", "view.zero_lines")
    ui.switch("Logarithmic height", "view.log_height")
    if problem.size > 2 or (problem.size == 2 and problem.convex):
        _plane(ui)
    if not problem.convex or ui.scene.model.kind == "formula":
        act = ui.setter(
            "view.window",
            lambda text: list(zip(_numbers(text)[::2], [*_numbers(text)[1::2], ""], strict=False)) or None,
        )
        shown = "; ".join(spelled(side) for side in view.window or ())
        ui.field(
            st.text_input, "Window (from, to; from, to)", "view.window", shown, act, placeholder="automatic"
        )


def _plane(ui: Widgets) -> None:
    problem, plane = ui.scene.problem(), ui.scene.view.plane
    names = problem.names(NOTATIONS[ui.scene.view.notation])
    if isinstance(problem, WeightedSum):
        names = [f"{name} ({term})" for name, term in zip(names, problem.terms, strict=True)]
    titles: dict[Any, str] = {"auto": "Automatic", "weights": "Two weights"} | (
        {"valley": "Steepest and shallowest"} if problem.convex else {}
    )
    act = ui.setter("view.plane", {"auto": None, "weights": (0, 1), "valley": "valley"}.get)
    ui.choice(
        "Axes of the surface",
        "view.plane",
        "weights" if isinstance(plane, tuple) else plane if plane in titles else "auto",
        titles,
        act,
    )
    if isinstance(plane, tuple) and max(plane) < problem.size > 2:
        for side, label in enumerate(("First weight", "Second weight")):
            others = {i: name for i, name in enumerate(names) if i != plane[1 - side] or i == plane[side]}
            act = ui.setter("view.plane", lambda i, side=side: (plane[0], i) if side else (i, plane[1]))  # type: ignore[misc]
            ui.choice(label, f"view.plane.{side}", plane[side], others, act)
