"""Where the data comes from: examples, landscapes, generators, files and typing."""

from typing import Any, cast

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gdviz import limits
from gdviz.cache import Cache
from gdviz.data.columns import two_valued_columns, usable_columns
from gdviz.data.examples import EXAMPLES, Recipe
from gdviz.data.options import SEPARATORS, ReadOptions
from gdviz.problems.fit import Fit
from gdviz.problems.gallery import GALLERY
from gdviz.session import editing
from gdviz.text import count
from gdviz.ui.state import Page
from gdviz.ui.uploads import Upload
from gdviz.ui.widgets import Act, Widgets

COLUMNS = Cache[tuple[list[str], list[str]]](5, lambda found: 500 + 100 * len(found[0]))
OWN, TYPED, AWAITED = "own data", "own formula", "awaited data"
EDITABLE_ROWS = 5000


def chooser(ui: Widgets) -> None:
    page, scene = ui.page, ui.scene
    own = scene if scene.data.table else page.own
    titles = {OWN: own.data.table.name} if own and own.data.table else {}
    titles |= {name: example.title for name, example in EXAMPLES.items()}
    titles |= {f"loss {name}": f"ƒ {entry.title}" for name, entry in GALLERY.items()}
    titles[TYPED] = "ƒ Type your own loss"
    current = OWN if scene.data.table else scene.data.example
    if scene.model.kind == "formula":
        current = f"loss {landscape}" if (landscape := editing.landscape_of(scene)) else TYPED

    if page.awaited:
        current = AWAITED
        titles[current] = "Waiting for the link's file…"

    def choose(name: str) -> None:
        if name == OWN and own:
            page.show(editing.seen_as(editing.unveiled(own), page.scene.view))
        elif name == TYPED:
            page.open(editing.open_formula, "x^4 - 2x^2 + x*y + y^2")
        elif name in EXAMPLES:
            page.open(editing.open_example, name)
        else:
            page.open(editing.open_landscape, name.removeprefix("loss "))

    about = EXAMPLES[current].about if current in EXAMPLES else None
    ui.choice("Data", "source", current, titles, choose, help=about)


def drop_zone(ui: Widgets) -> None:
    """It empties after each file, so that the same one can be dropped again."""

    def take(file: object) -> None:
        if not isinstance(file, UploadedFile):  # the browser still names the one that was let go
            return
        ui.page.attempt(lambda: ui.page.drop(file.name, file.getvalue()))
        if context := get_script_run_ctx():  # Streamlit would keep every file until the visitor leaves
            uploads = cast(MemoryUploadedFileManager, context.uploaded_file_mgr)
            uploads.remove_file(context.session_id, file.file_id)

    key = ui.page.watch("file", None, take)
    st.file_uploader("Data, a scene or a lesson", key=key, label_visibility="collapsed")


def columns(ui: Widgets) -> None:
    scene, model, problem = ui.scene, ui.scene.model, ui.scene.problem()
    if model.kind in ("formula", "curve"):
        label = "Loss" if model.kind == "formula" else "Model ŷ"
        hint = "Such as x^2 + 3sin(y). Functions include sin, tanh, exp, ln, sqrt and abs."
        ui.field(st.text_input, label, "model.text", model.text, ui.setter("model.text"), help=hint)
    if not isinstance(problem, Fit):
        return
    _x_and_y(ui, list(problem.sample.x_names), problem.sample.y_name)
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


def _x_and_y(ui: Widgets, x: list[str], y: str) -> None:
    data = ui.scene.data
    usable, two_valued = COLUMNS.get(
        data.key, lambda: (usable_columns(data.frame()), two_valued_columns(data.frame()))
    )
    if not data.table and len(usable) <= 2:
        return

    def choose_x(first: str, more: list[str]) -> None:
        """The column that was y changes places with it."""
        names = (first, *(name for name in more if name != first))
        ui.page.edit(editing.change, model={"x": names, "y": x[0] if first == y else y})

    def choose_y(name: str) -> None:
        ui.page.edit(editing.change, model={"y": name, "x": [y if each == name else each for each in x]})

    names = {name: name for name in [*usable, *x]}
    ui.choice("x", "model.x", x[0], names, lambda name: choose_x(name, x[1:]))
    if len(usable) > 2:
        among = [name for name in names if name not in (x[0], y)]
        more = [name for name in dict.fromkeys(x[1:]) if name in among]
        ui.several("More features", "model.more", more, among, lambda names: choose_x(x[0], names))
    targets = two_valued if ui.scene.model.kind == "logistic" else usable
    ui.choice("y", "model.y", y, {name: name for name in [*targets, y]}, choose_y)


def details(ui: Widgets) -> None:
    page, scene = ui.page, ui.scene
    generated = not scene.data.table and scene.model.kind != "formula"
    if generated and (knobs := EXAMPLES[scene.data.example].knobs):
        with st.expander("Generate", expanded=scene.data.example in ("line", "correlated")):
            for name in knobs:
                (ui.whole if isinstance(getattr(Recipe(), name), int) else ui.typed)(
                    str(Recipe.model_fields[name].title), f"recipe.{name}"
                )
    if page.upload:
        with st.expander("How the file is read", expanded=page.upload.found is None):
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
            found, chosen = titles.get(getattr(upload.found, name, None)), getattr(upload.chosen, name)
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
