"""The set-up: a few controls that are always there, and the rest folded away."""

import streamlit as st

from gdviz import lessons, limits
from gdviz.engine.settings import Settings
from gdviz.problems.options import SCALINGS
from gdviz.session import editing
from gdviz.solvers import SOLVERS
from gdviz.text import NOTATIONS, count
from gdviz.ui import sharing, sources
from gdviz.ui.state import Page
from gdviz.ui.widgets import Widgets, spelled

KINDS = {"linear": "Least squares", "logistic": "Logistic regression", "curve": "Typed model"}
SOLVER_TITLES = {
    name: rule.title if rule.family in ("Plain", rule.title) else f"{rule.family}: {rule.title}"
    for name, rule in SOLVERS.items()
}
ORDERS = {"shuffle": "Shuffled each epoch", "fixed": "Fixed", "random": "Random, with replacement"}


def sidebar(page: Page) -> None:
    with page.watching():
        ui = Widgets(page)
        _lesson(ui)
        if page.lesson:
            sources.drop_zone(ui)
        # In a lesson only the controls that matter show, but the lecturer can go off script.
        if not page.lesson or st.toggle("Show all settings", key="off_script"):
            _settings(ui)
        sharing.share(ui)


def _settings(ui: Widgets) -> None:
    page = ui.page
    sources.chooser(ui)
    if not page.lesson:
        sources.drop_zone(ui)
    for section in (sources.columns, _descent, sources.details):
        with st.container():  # what follows then keeps its place, so the browser leaves it as it is
            section(ui)
    if page.scene.model.kind != "formula":
        with st.expander("Model and loss"):
            _model(ui)
    with st.expander("Solver options"):
        _solver_options(ui)
    with st.expander("Show"):
        _show(ui)


def _lesson(ui: Widgets) -> None:
    page, built_in = ui.page, lessons.lessons()
    titles = {"": "Leave the lesson" if page.lesson else "Choose a lesson…"}
    titles |= {name: f"{i}. {lesson.title}" for i, (name, lesson) in enumerate(built_in.items(), 1)}
    current = page.now.lesson_name
    if page.lesson and not current:
        current = "own lesson"
        titles[current] = page.lesson.title

    def choose(name: str) -> None:
        page.open_lesson(built_in[name], name) if name in built_in else page.leave_lesson()

    ui.choice("Lesson", "lesson", current, titles, choose, label_visibility="collapsed")


def _descent(ui: Widgets) -> None:
    run, problem = ui.scene.run, ui.scene.problem()
    ui.select("Solver", "run.solver", SOLVER_TITLES)
    with st.container():
        if run.method.family == "Momentum":
            _knob(ui, "beta")
        if run.method.batch_size:
            _batches(ui)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = problem.names(NOTATIONS[ui.scene.view.notation])
        # A label is Markdown, and a formula's variables are the user's text.
        listed = len(names) < 5 and all(name.isalnum() and len(name) < 10 for name in names)
        ui.typed(f"Start ({', '.join(names) if listed else count(len(names), 'weight')})", "run.start")
        ui.button(
            "Random",
            lambda: ui.page.edit(editing.draw_start),
            help="Draw a start from the seed. You can also click the contour or the surface.",
        )
    ui.whole("Steps", "run.steps", min_value=0, max_value=limits.STEPS, step=50)
    if problem.linear:
        ui.select("Scaling of x", "model.scaling", SCALINGS)


def _knob(ui: Widgets, name: str) -> None:
    def turn(text: str) -> None:
        run = ui.page.scene.run
        value = text.strip() or None
        ui.page.edit(editing.change, run={"hyperparameters": run.hyperparameters | {name: value}})

    knob, shown = Settings.declared()[name], spelled(ui.scene.run.hyperparameters[name])
    ui.field(st.text_input, knob.title, f"knob.{name}", shown, turn, help=knob.description)


def _batches(ui: Widgets) -> None:
    run = ui.scene.run
    ui.typed("Rows per step", "run.batch_size", placeholder=str(run.method.batch_size or "all"))
    if run.batch_size or run.method.batch_size:
        ui.select("Order of the rows", "run.order", ORDERS)


def _model(ui: Widgets) -> None:
    model = ui.scene.model
    ui.select("Model", "model.kind", KINDS)
    if model.kind != "logistic":
        ui.select(
            "Loss",
            "model.loss",
            model.choices("loss"),
        )
    if model.kind != "curve":
        if len(model.x) == 1:
            ui.whole("Polynomial degree", "model.degree", min_value=1, max_value=limits.WEIGHTS - 1)
        ui.switch("Intercept", "model.intercept")
    if model.kind == "linear":
        ui.typed(
            "Ridge penalty", "model.ridge", help="Pulls the weights, but not the intercept, towards zero."
        )
    _rows(ui)


def _rows(ui: Widgets) -> None:
    """Those that are held out, and those that are left out."""
    model, page = ui.scene.model, ui.page

    def hold_out(percent: int) -> None:
        page.edit(editing.change, model={"validation": percent / 100, "validation_rows": ()})

    ui.field(
        st.number_input,
        "Validation rows (% held out)",
        "model.validation",
        min(round(100 * model.validation), 99),
        hold_out,
        min_value=0,
        max_value=99,
        step=10,
    )
    if model.validation:
        ui.whole("Seed of the split", "model.split_seed", min_value=0, max_value=2**32 - 1)
    else:
        given = "\n".join(spelled(row) for row in model.validation_rows)
        ui.field(
            st.text_area,
            "Or your own validation rows",
            "model.validation_rows",
            given,
            ui.setter("model.validation_rows"),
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


def _solver_options(ui: Widgets) -> None:
    run = ui.scene.run
    for name in run.hyperparameters if run.method.family != "Momentum" else ():
        _knob(ui, name)
    if ui.scene.problem().rows and not run.method.batch_size and run.solver != "closed_form":
        _batches(ui)
    if run.method.rate:
        ui.select("Schedule of the rate", "run.schedule", Settings.declared()["schedule"].choices)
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
    view, problem = ui.scene.view, ui.scene.problem()
    ui.select(
        "Notation",
        "view.notation",
        {name: f"{n.weight(0)}, {n.weight(1)}, {n.lr}, {n.E}" for name, n in NOTATIONS.items()},
    )
    if problem.size > 1:
        _arrows(ui, "Arrows for the step", "arrows")
        _arrows(ui, "The gradient's components", "components")
        ui.switch("Gradient field", "view.field")
        ui.switch("Lines of zero derivative", "view.zero_lines")
    ui.switch("Logarithmic height", "view.log_height")
    if problem.size > 2 or (problem.size == 2 and problem.convex):
        _plane(ui)
    if not problem.convex or ui.scene.model.kind == "formula":
        shown, act = "; ".join(spelled(side) for side in view.window or ()), ui.setter("view.window")
        ui.field(
            st.text_input, "Window (from, to; from, to)", "view.window", shown, act, placeholder="automatic"
        )


def _arrows(ui: Widgets, label: str, name: str) -> None:
    def switch(on: bool) -> None:
        at_the_end = on and ui.page.scene.view.step is None  # which has no next step to show
        ui.page.edit(editing.change, view={name: on} | ({"step": 0} if at_the_end else {}))

    ui.field(st.checkbox, label, f"view.{name}", getattr(ui.scene.view, name), switch)


def _plane(ui: Widgets) -> None:
    problem, plane = ui.scene.problem(), ui.scene.view.plane
    names = problem.names(NOTATIONS[ui.scene.view.notation])
    if problem.linear:
        names = [f"{name} ({term})" for name, term in zip(names, problem.linear.design.terms, strict=True)]
    titles = {"auto": "Automatic", "weights": "Two weights"}
    if problem.convex:
        titles["valley"] = "Steepest and shallowest"
    current = "weights" if isinstance(plane, tuple) else plane if plane in titles else "auto"
    act = ui.setter("view.plane", {"auto": None, "weights": (0, 1), "valley": "valley"}.get)
    ui.choice("Axes of the surface", "view.plane", current, titles, act)
    if isinstance(plane, tuple) and max(plane) < problem.size > 2:
        first, second = plane
        for label, mine, other, pair in (
            ("First weight", first, second, lambda index: (index, second)),
            ("Second weight", second, first, lambda index: (first, index)),
        ):
            free = {index: name for index, name in enumerate(names) if index == mine or index != other}
            ui.choice(label, label, mine, free, ui.setter("view.plane", pair))
