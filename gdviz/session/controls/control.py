"""The description of a control, from which any host can draw it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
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
    toggle says whether it is open; one with an id has children only then. `label` and `help` are our words.
    Users' text goes only into `value` and `options`, which a host must show as plain text.
    """

    type: Input | Output | Container | Literal["button"]
    label: str = ""
    id: str = ""
    value: Any = None
    act: Act | None = None  # what a new value does
    options: Mapping[Any, str] | None = None  # each value's title
    children: Sequence["Control"] = ()
    help: str | None = None
    placeholder: str | None = None
    bounds: tuple[float | None, float | None] = (None, None)
    style: Literal["usual", "wide", "quiet", "tile", "unlabelled"] = "usual"
    large: bool = False  # of a dialog
    disabled: bool = False

    def as_data(self, refused: Mapping[str, str]) -> dict[str, Any]:
        """As plain lists and dicts. Text that was refused takes the place of the value."""
        options = dict(self.options or {})
        if self.type == "select":  # a link or a file may hold a value that the menu does not offer
            options.setdefault(self.value, str(self.value))
        return {name: value for name, value in vars(self).items() if name != "act"} | {
            "value": refused.get(self.id, self.value),
            "options": [list(option) for option in options.items()],
            "bounds": list(self.bounds),
            "children": [child.as_data(refused) for child in self.children],
        }


def walk(controls: Iterable[Control]) -> Iterator[Control]:
    for control in controls:
        yield control
        yield from walk(control.children)


def button(label: str, id: str, act: Callable[[], object], **more: Any) -> Control:
    return Control("button", label, id, act=lambda _: act(), **more)


def note(text: str) -> Control:
    return Control("note", value=text)


def group(children: Iterable[Control], type: Container = "group", label: str = "", **more: Any) -> Control:
    return Control(type, label, children=list(children), **more)


def on_demand(state: State, type: Container, label: str, children: Iterable[Control], **more: Any) -> Control:
    """A section or a dialog whose children, given as a generator, are only made while it is open."""

    def set_open(is_open: bool) -> None:
        state.opened = state.opened | {label} if is_open else state.opened - {label}

    is_open = label in state.opened
    return group(children if is_open else (), type, label, id=label, value=is_open, act=set_open, **more)
