"""Where the data comes from: examples, landscapes, generators, files and typing."""

from typing import Any

import streamlit as st

from gdviz import editing, limits
from gdviz.cache import Cache
from gdviz.data.columns import two_valued_columns, usable_columns
from gdviz.data.examples import EXAMPLES, Recipe
from gdviz.data.options import SEPARATORS, ReadOptions
from gdviz.problems.fit import Fit
from gdviz.problems.gallery import GALLERY
from gdviz.text import count
from gdviz.ui.state import Page, Upload
from gdviz.ui.widgets import Act, Widgets

COLUMNS = Cache[tuple[list[str], list[str]]](5, lambda found: 500 + 100 * len(found[0]))
OWN, TYPED = "own data", "own formula"
EDITABLE_ROWS = 5000


def chooser(ui: Widgets) -> None:
    page, scene = ui.page, ui.scene
    own = scene if scene.data.table else page.own
    titles = {OWN: own.data.table.name} if own and own.data.table else {}
    titles |= {name: example.title for name, example in EXAMPLES.items()}
    titles |= {f"loss {name}": f"ƒ {entry.title}" for name, entry in GALLERY.items()} | {
        TYPED: "ƒ Type your own loss"
    }
    current = OWN if scene.data.table else scene.data.example
    if scene.model.kind == "formula":
        current = next(
            (f"loss {name}" for name, entry in GALLERY.items() if entry.text == scene.model.text), TYPED
        )

    def choose(name: str) -> None:
        if name == OWN and own:
            page.show(
                own.but(
                    view=own.view.but(
                        camera=scene.view.camera, theme=scene.view.theme, notation=scene.view.notation
                    )
                )
            )
        elif name == TYPED:
            page.open(editing.open_formula, "x^4 - 2x^2 + x*y + y^2")
        else:
            page.open(
                editing.open_example if name in EXAMPLES else editing.open_landscape,
                name.removeprefix("loss "),
            )

    about = EXAMPLES[current].about if current in EXAMPLES else None
    ui.choice("Data", "source", current, titles, choose, help=about)


def drop_zone(ui: Widgets) -> None:
    """It empties after each file, so that the same one can be dropped again."""
    key = ui.page.watch("file", None, lambda file: ui.page.drop(file.name, file.getvalue()))
    st.file_uploader("Data, a scene or a lesson", key=key, label_visibility="collapsed")


def columns(ui: Widgets) -> None:
    scene, model = ui.scene, ui.scene.model
    if model.kind in ("formula", "curve"):
        hint = "Such as x^2 + 3sin(y). Functions include sin, tanh, exp, ln, sqrt and abs."
        ui.field(
            st.text_input,
            "Loss" if model.kind == "formula" else "Model ŷ",
            "model.text",
            model.text,
            ui.setter("model.text"),
            help=hint,
        )
    problem = scene.problem()
    if not isinstance(problem, Fit):
        return
    usable, two_valued = COLUMNS.get(
        scene.data.key, lambda: (usable_columns(scene.data.frame()), two_valued_columns(scene.data.frame()))
    )
    x, y = list(problem.sample.x_names), problem.sample.y_name
    if scene.data.table or len(usable) > 2:

        def choose_x(names: list[str]) -> None:
            ui.page.edit(editing.change, model={"x": tuple(names), **({"y": x[0]} if y in names else {})})

        def choose_y(name: str) -> None:
            ui.page.edit(
                editing.change, model={"y": name, "x": tuple(y if column == name else column for column in x)}
            )

        names = {name: name for name in [*usable, *x]}
        ui.choice(
            "x",
            "model.x",
            x[0],
            names,
            lambda name: choose_x([name, *(other for other in x[1:] if other != name)]),
        )
        if len(usable) > 2:
            more = [name for name in names if name not in (x[0], y)]
            ui.several("More features", "model.more", x[1:], more, lambda names: choose_x([x[0], *names]))
        ui.choice(
            "y",
            "model.y",
            y,
            {name: name for name in [*(two_valued if model.kind == "logistic" else usable), y]},
            choose_y,
        )
    left_out = sum(len(rows) for rows in problem.sample.left_out.values())
    if scene.data.table or left_out:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(
                f"{count(problem.rows, 'row')} used" + (f", {left_out:,} left out" if left_out else ""),
                width="stretch",
            )
            ui.button(
                "Preview",
                lambda: ui.page.edit(editing.change, view={"panel": "data", "enlarged": None}),
                type="tertiary",
            )


def details(ui: Widgets) -> None:
    page, scene = ui.page, ui.scene
    if (
        not scene.data.table
        and scene.model.kind != "formula"
        and (knobs := EXAMPLES[scene.data.example].knobs)
    ):
        with st.expander("Generate", expanded=scene.data.example in ("line", "correlated")):
            for name in knobs:
                (ui.whole if isinstance(getattr(Recipe(), name), int) else ui.typed)(
                    str(Recipe.model_fields[name].title), f"recipe.{name}"
                )
    if page.upload:
        with st.expander("How the file is read"):
            _reading(ui, page.upload)
    with st.expander("Paste or edit a table"):

        def paste(text: str) -> None:
            if text.strip():
                page.drop("Pasted table", text.encode())

        ui.field(st.text_area, "Paste cells from a spreadsheet", "pasted", "", paste, height=80)
        editable = scene.model.kind != "formula" and len(scene.data.frame()) <= EDITABLE_ROWS
        if st.button(
            "Edit the table", disabled=not editable, help=f"For tables of up to {EDITABLE_ROWS:,} rows."
        ):
            _editor(page)


def _reading(ui: Widgets, upload: Upload) -> None:
    st.text(upload.name)
    choices: dict[str, dict[Any, str]] = {
        "sheet": {sheet: sheet for sheet in upload.sheets},
        "separator": {} if upload.sheets else dict(SEPARATORS),
        "decimal": {".": "point", ",": "comma"},
        "header": {True: "yes", False: "no"},
        "day_first": {True: "yes", False: "no"},
    }

    def overrule(name: str) -> Act:
        return lambda value: ui.page.reread({name: None if value == "" else value})

    for name, titles in choices.items():
        if len(titles) > 1:
            found, chosen = titles.get(getattr(upload.found, name)), getattr(upload.chosen, name)
            titles = {"": f"automatic: {found}" if found and chosen is None else "automatic"} | titles
            label = str(ReadOptions.model_fields[name].title)
            ui.choice(label, f"read.{name}", chosen if chosen in titles else "", titles, overrule(name))
    lines = {"min_value": 0, "max_value": limits.ROWS, "placeholder": "automatic"}
    ui.field(
        st.number_input, "Lines above the table", "read.skip", upload.chosen.skip, overrule("skip"), **lines
    )


@st.dialog("Edit the table", width="medium")
def _editor(page: Page) -> None:
    edited = st.data_editor(page.scene.data.frame(), num_rows="dynamic", hide_index=True)
    if st.button("Apply", type="primary"):
        page.queue.append(lambda: page.edit(editing.with_rows, edited))
        st.rerun()
