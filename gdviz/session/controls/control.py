"""The description of a control, from which any host can draw it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from gdviz.session.state import State

Act = Callable[[Any], object]
Input = Literal["select", "multiselect", "text", "area", "integer", "checkbox", "file", "table"]
Output = Literal["note", "link", "image"]
Container = Literal["group", "row", "section", "dialog", "toggle"]


@dataclass(frozen=True)
class Control:
    """A host shows `value`, and answers a change with {"do": "set", "id": id, "value": the new value}.

    A tile is a button whose value is the address of its picture.
    A button's new value is True, and a file's is its name and its bytes. The value of a section, dialog or
    toggle says whether it is open. A table's is a list of columns, each as its name and its cells.
    `label` and `help` are our words. Users' text goes only into `value` and `options`, which a host must
    show as plain text.
    """

    type: Input | Output | Container | Literal["button"]
    label: str = ""
    id: str = ""
    value: Any = None
    act: Act | None = None  # what a new value does
    options: Mapping[Any, str] | None = None  # each value's title
    children: Iterable["Control"] = ()  # a section's is a generator, which costs nothing until it is read
    help: str | None = None
    placeholder: str | None = None
    bounds: tuple[float | None, float | None] = (None, None)
    style: Literal["usual", "wide", "quiet", "tile", "unlabelled"] = "usual"
    large: bool = False  # of a dialog
    disabled: bool = False

    def as_data(self, refused: Mapping[str, str], folded: bool) -> dict[str, Any]:
        """As plain lists and dicts, with or without what is `folded` away. Refused text stays as typed."""
        children = () if self.type == "section" and not (self.value or folded) else self.children
        options = dict(self.options or {})
        if self.type == "select":  # a link or a file may hold a value that the menu does not offer
            options.setdefault(self.value, str(self.value))
        return {name: value for name, value in vars(self).items() if name != "act"} | {
            "value": refused.get(self.id, self.value),
            "options": [list(option) for option in options.items()],
            "bounds": list(self.bounds),
            "children": [child.as_data(refused, folded) for child in children],
        }


def walk(controls: Iterable[Control]) -> Iterator[Control]:
    for control in controls:
        yield control
        yield from walk(control.children)


def button(label: str, id: str, act: Callable[[], object], **more: Any) -> Control:
    return Control("button", label, id, act=lambda _: act(), **more)


def note(text: str) -> Control:
    return Control("note", value=text)


def group(children: Iterable[Control], label: str = "") -> Control:
    return Control("group", label, children=list(children))


def row(children: Iterable[Control], label: str = "") -> Control:
    return Control("row", label, children=list(children))


def section(state: State, label: str, children: Iterable[Control], starts_open: bool = False) -> Control:
    """Its controls still work once it is folded, since a change can arrive together with the folding."""
    is_open = state.opened.get(label, starts_open)
    return Control("section", label, label, is_open, partial(state.set_open, label), children=children)


def on_demand(
    state: State, type: Literal["dialog", "toggle"], label: str, children: Iterable[Control], **more: Any
) -> Control:
    """Its controls, given as a generator, exist only while it is open."""
    is_open = state.opened.get(label, False)
    shown = children if is_open else ()
    return Control(type, label, label, is_open, partial(state.set_open, label), children=shown, **more)
