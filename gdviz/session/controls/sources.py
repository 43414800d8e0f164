"""Where the data comes from: examples, landscapes, generators, files and typing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from gdviz.cache import Cache
from gdviz.data.columns import class_columns, feature_columns, usable_columns
from gdviz.data.examples import EXAMPLES
from gdviz.data.names import short_names
from gdviz.data.options import CHOICE_TITLES, ReadOptions
from gdviz.data.table import Table
from gdviz.problems.gallery import GALLERY
from gdviz.session import files, logs, thumbnails
from gdviz.session.controls.control import Control, button, note, on_demand, row, section
from gdviz.session.controls.declared import control_for, setting, spelled
from gdviz.session.editing import loading, pointer
from gdviz.session.history import Upload
from gdviz.session.state import Question, State
from gdviz.symbolic.ambiguity import AmbiguousFormula
from gdviz.text import count

# The columns of a table that can be x, a regression's y, and a classifier's y with its classes.
COLUMNS = Cache[tuple[list[str], list[str], dict[str, list[str]]]](
    5, lambda found: 500 + 1000 * len(found[0])
)
TYPED, SHOWN = "own formula", "shown data"
LIST_CHARACTERS = 26  # about so many fit into a closed list
EDITABLE_ROWS = 5000
EXAMPLE_LOG = "Iteration 0: w=0.0, b=0.0\nIteration 1: w=1.9, b=0.4"


def chooser(state: State) -> Control:
    scene = state.scene
    titles: dict[str, str] = {}
    for id, own in state.own.items():
        name = own.scene.data.load().name
        copies = sum(title.startswith(name) for title in titles.values())
        titles[f"own {id}"] = f"{name} ({copies + 1})" if copies else name
    titles = dict(reversed(titles.items()))
    titles |= {name: example.title for name, example in EXAMPLES.items()}
    titles |= {f"loss {name}": f"ƒ {entry.title}" for name, entry in GALLERY.items()}
    titles[TYPED] = "ƒ Type your own loss"
    current = scene.data.example
    if state.awaited:
        current, titles[SHOWN] = SHOWN, "Waiting for the link's file…"
    elif not scene.problem().rows:
        current = f"loss {landscape}" if (landscape := loading.landscape_of(scene)) else TYPED
    elif state.now.source in state.own and scene.data.table:
        current = f"own {state.now.source}"
    elif scene.data.table:  # a lesson's
        current, titles[SHOWN] = SHOWN, scene.data.table.name
    about = EXAMPLES[current].about if current in EXAMPLES else None
    return Control("select", "Data", "source", current, partial(_choose, state), titles, help=about)


def _choose(state: State, name: str) -> None:
    kind, _, which = name.partition(" ")
    if name == TYPED:
        state.open(loading.open_formula, "x^4 - 2x^2 + x*y + y^2")
    elif name in EXAMPLES:
        state.open(loading.open_example, name)
    elif kind == "loss":
        state.open(loading.open_landscape, which)
    elif own := state.own.get(which):  # as it was left
        scene = loading.with_preferences(loading.after_lesson(own.scene), state.scene.view)
        state.show(scene, own.upload, own.source)


def gallery(state: State) -> Control:
    return on_demand(state, "dialog", "Gallery", _gallery(state), style="quiet", large=True)


def _gallery(state: State) -> Iterator[Control]:
    def tile(title: str, name: str, picture: str, about: str | None = None) -> Control:
        def choose() -> None:
            state.set_open("Gallery", False)
            _choose(state, name)

        return button(title, f"tile {name}", choose, value=picture, style="tile", help=about)

    groups: dict[str, list[Control]] = defaultdict(list)
    for name, example in EXAMPLES.items():
        heading = "Regression" if example.kind == "linear" else "Classification and nonlinear models"
        groups[heading].append(tile(example.title, name, thumbnails.of_example(name), example.about))
    for name, entry in GALLERY.items():
        groups["Landscapes"].append(tile(entry.title, f"loss {name}", thumbnails.of_landscape(name)))
    for heading, tiles in groups.items():
        yield row(tiles, heading)


def drop_zone(state: State) -> Control:
    label = "Data, a scene, a lesson or a log"
    return Control("file", label, "file", act=lambda file: files.drop(state, *file), style="unlabelled")


def columns(state: State) -> Iterator[Control]:
    scene, problem = state.scene, state.scene.problem()
    if scene.model.text:
        label = "Model ŷ" if problem.rows else "Loss"
        hint = "Plain mathematics such as x^2 + 3sin(y), or NumPy, PyTorch, MATLAB or LaTeX."
        yield Control("text", label, "model.text", scene.model.text, partial(_type_formula, state), help=hint)
        yield note(problem.variables_found)
    if not problem.fit:
        return
    sample = problem.fit.sample
    x_names = [variable.name for variable in sample.variables[:-1]]
    yield from _x_and_y(state, x_names, sample.y_name, classifies=bool(sample.classes))
    left_out = sum(len(rows) for rows in sample.left_out.values())
    if scene.data.table or left_out:
        used = f"{count(problem.rows, 'row')} used" + (f", {left_out:,} left out" if left_out else "")
        preview = partial(state.change, view={"panel": "data", "enlarged": None})
        yield row([note(used), button("Preview", "preview", preview, style="quiet")])


def _type_formula(state: State, text: str) -> None:
    try:
        state.change(model={"text": text})
    except AmbiguousFormula as doubt:
        retype = {"do": "set", "id": "model.text"}
        offers = [(choice.label, retype | {"value": choice.text}) for choice in doubt.choices]
        raise Question(doubt.question, offers) from None


def _x_and_y(state: State, x: list[str], y: str, classifies: bool) -> Iterator[Control]:
    data, table = state.scene.data, state.scene.data.load()
    features, usable, classes = COLUMNS.get(
        data.key, lambda: (feature_columns(table), usable_columns(table), class_columns(table))
    )
    if not data.table and len(features) <= 2:
        return

    def choose_x(first: str, more: list[str]) -> None:
        """The column that was y changes places with it."""
        names = (first, *(name for name in more if name != first))
        state.change(model={"x": names, "y": x[0] if first == y else y})

    targets = [*(classes if classifies else usable), y]
    # The other columns are offered too, so that nobody has to find the menu of models first.
    other_kind = "linear" if classifies else "logistic"
    others = [name for name in (usable if classifies else classes) if name not in targets]

    def choose_y(name: str) -> None:
        kind = {"kind": other_kind} if name in others else {}
        state.change(model={**kind, "y": name, "x": [y if each == name else each for each in x]})

    short = short_names([*features, *classes, *x, y], LIST_CHARACTERS)
    names = {name: short[name] for name in [*features, *x]}
    yield Control("select", "x", "model.x", x[0], partial(choose_x, more=x[1:]), names)
    if len(features) > 2:
        among = {name: title for name, title in names.items() if name not in (x[0], y)}
        more, add = [name for name in dict.fromkeys(x[1:]) if name in among], partial(choose_x, x[0])
        unlabelled: dict[str, Any] = {"style": "unlabelled", "placeholder": "More features…"}
        yield Control("multiselect", "More features", "model.more", more, add, among, **unlabelled)
    titles = {name: short[name] for name in targets} | {
        name: f"{short[name]} ({other_kind})" for name in others
    }
    target = Control("select", "y", "model.y", y, choose_y, titles)
    positive = [_positive_class(state, classes[y])] if classifies and y in classes else []
    yield row([target, *positive])


def _positive_class(state: State, classes: list[str]) -> Control:
    chosen = state.scene.model.positive
    current = classes[-1] if chosen is None else spelled(chosen)
    titles = {each: each for each in classes}
    return setting(state, "model.positive", type="select", value=current, options=titles, help=None)


def details(state: State) -> Iterator[Control]:
    data = state.scene.data
    if state.scene.problem().rows and not data.table and (names := EXAMPLES[data.example].adjustable):
        recipe = (setting(state, f"recipe.{name}") for name in names)
        yield section(state, "Generate", recipe, starts_open=data.example in ("line", "correlated"))
    if file := state.refused_file or state.now.upload:
        yield section(state, files.READING_OPTIONS, _reading(state, file))
    yield section(state, "Paste or edit data", _pasting(state), starts_open=bool(state.scene.run.log))


def _pasting(state: State) -> Iterator[Control]:
    def paste_cells(text: str) -> None:
        if text.strip():
            files.drop(state, "Pasted table", text.encode())
            if any(notice["error"] for notice in state.notices):
                state.refused["pasted"] = text

    def paste_log(text: str) -> None:
        if text.strip():
            logs.open_log(state, "The pasted log", text.encode())

    yield Control("area", "Paste cells from a spreadsheet", "pasted", "", paste_cells)
    label = "Paste what your loop printed"
    hint = "Choose your data first. A CSV file of the weights can be dropped above instead."
    yield Control("area", label, "log", "", paste_log, help=hint, placeholder=EXAMPLE_LOG)
    limit = f"For tables of up to {EDITABLE_ROWS:,} rows."
    editable = state.scene.problem().rows and state.scene.data.load().rows <= EDITABLE_ROWS
    yield on_demand(state, "dialog", "Edit the table", _editor(state), help=limit, disabled=not editable)


def _reading(state: State, file: Upload) -> Iterator[Control]:
    def overrule(name: str, value: Any) -> None:
        files.read(state, file, {name: None if value == "" else value})

    menus = CHOICE_TITLES | {"sheet": {sheet: sheet for sheet in file.sheets}}
    needless = {"sheet": len(file.sheets) < 2, "separator": file.sheets, "encoding": file.sheets}
    yield note(file.name)
    for name, declared in ReadOptions.declared().items():
        if needless.get(name):
            continue
        chosen, found = file.chosen.get(name), file.found.get(name) if file.found else None
        control = control_for(declared, f"read.{name}", chosen, partial(overrule, name))
        titles: Mapping[Any, str] = (
            {True: "yes", False: "no"} if declared.kind == "switch" else menus.get(name, declared.choices)
        )
        if titles:
            automatic = f"automatic: {titles[found]}" if found in titles and chosen is None else "automatic"
            value = "" if chosen is None else chosen
            yield replace(control, type="select", value=value, options={"": automatic, **titles})
        else:
            yield replace(control, placeholder="automatic")


def _editor(state: State) -> Iterator[Control]:
    stored = state.scene.data.load().stored()

    def apply(columns: list[Any]) -> None:
        state.edit(pointer.with_table, Table.from_stored(stored | {"columns": dict(columns)}))
        state.set_open("Edit the table", False)  # after a refusal it stays open, with the edits

    # A list, since JavaScript would put a name such as "2020" first in an object.
    yield Control("table", "Apply", "table", [*stored["columns"].items()], apply)
    yield from (note(notice["text"]) for notice in state.notices if notice["error"])  # the dialog hides them
