"""Draws the session's controls with Streamlit's widgets, and turns their changes into actions.

Streamlit reads labels and help as Markdown. Values and options, where users' text goes, stay text.
"""

import secrets
from dataclasses import dataclass
from typing import Any

import streamlit as st

from gdviz.session.session import Session
from gdviz.ui import internals

Control = dict[str, Any]


@dataclass
class Widget:
    key: str
    type: str
    value: Any
    options: list[Any]


class Sidebar:
    def __init__(self) -> None:
        self.widgets: dict[str, Widget] = {}  # by the id of the control
        self.clicks: list[tuple[str, Any]] = []

    def send_changes(self, session: Session) -> None:
        """A newer change can cut a run short, so a value counts as sent only once the session has it."""
        values = st.session_state.to_dict()
        for id, widget in self.widgets.items():
            given = values.get(widget.key, widget.value)
            if given == widget.value:
                continue
            if widget.type != "file":
                session.act({"do": "set", "id": id, "value": given})
                widget.value = given
            else:
                widget.value = given  # the session itself goes back to a file whose reading was cut short
                if file := internals.take_upload(given):
                    session.act({"do": "set", "id": id, "value": file})

    def send_clicks(self, session: Session) -> None:
        while self.clicks:
            id, value = self.clicks[0]
            session.act({"do": "set", "id": id, "value": value})
            del self.clicks[0]

    def _key(self, control: Control) -> str:
        """A value that the user did not enter gets a new widget, and so do other options.

        Setting the old widget would race with the browser, which sends all its values with every action.
        """
        id, value, options = control["id"], control["value"], control["options"]
        old = self.widgets.get(id)
        key = old.key if old and (old.value, old.options) == (value, options) else secrets.token_hex(8)
        self.widgets[id] = Widget(key, control["type"], value, options)
        return key

    def draw(self, controls: list[Control]) -> None:
        for control in controls:
            label, value, children = control["label"], control["value"], control["children"]
            match control["type"]:
                case "group" | "row" as type:
                    if label:
                        st.caption(label)
                    with st.container(horizontal=type == "row", vertical_alignment="bottom"):
                        self.draw(children)
                case "section":
                    with st.expander(label, value, key=self._key(control), on_change="rerun"):
                        self.draw(children)
                case "toggle":
                    st.toggle(label, value, key=self._key(control))
                    self.draw(children)
                case "dialog":
                    self._button(control)
                    if value:
                        self._dialog(control)
                case "button":
                    self._button(control)
                case "table":
                    edited = st.data_editor(dict(value), num_rows="dynamic", hide_index=True)
                    if st.button(label, type="primary"):
                        self.clicks.append((control["id"], [*edited.items()]))
                case "note":
                    st.text(value, width="stretch")
                case "link":
                    st.code(value, language=None)
                case "image":
                    st.image(value, width="stretch")
                case _:
                    self._input(control)

    def _input(self, control: Control) -> None:
        label, value, hint = control["label"], control["value"], control["placeholder"]
        titles = _distinct(control["options"])
        common: dict[str, Any] = {
            "key": self._key(control),
            "help": control["help"],
            "label_visibility": "collapsed" if control["style"] == "unlabelled" else "visible",
        }
        match control["type"]:
            case "select":
                st.selectbox(label, list(titles), list(titles).index(value), titles.__getitem__, **common)
            case "multiselect":
                st.multiselect(label, list(titles), value, placeholder=hint, select_all=False, **common)
            case "text":
                st.text_input(label, value, placeholder=hint, **common)
            case "area":
                st.text_area(label, value, height=72, placeholder=hint, **common)
            case "integer":
                low, high = control["bounds"]
                st.number_input(label, low, high, value, placeholder=hint, **common)
            case "checkbox":
                st.checkbox(label, value, **common)
            case "file":  # its value is always None, so it empties and the same file can be dropped again
                st.file_uploader(label, **common)

    def _button(self, control: Control) -> None:
        picture = f"![]({control['value']}) " if control["style"] == "tile" else ""
        st.button(
            picture + control["label"],
            key=control["id"],
            help=control["help"],
            on_click=lambda: self.clicks.append((control["id"], True)),
            type="tertiary" if control["style"] == "quiet" else "secondary",
            width="stretch" if control["style"] == "wide" else "content",
            disabled=control["disabled"],
        )

    def _dialog(self, control: Control) -> None:
        def close() -> None:
            self.clicks.append((control["id"], False))

        @st.dialog(control["label"], width="large" if control["large"] else "medium", on_dismiss=close)
        def dialog() -> None:
            self.draw(control["children"])
            if self.clicks:  # a click in a dialog reruns only the dialog
                st.rerun()

        dialog()


def _distinct(options: list[list[Any]]) -> dict[Any, str]:
    """Each value's title. The browser answers with the title, and a user's file may be called anything."""
    values: dict[str, Any] = {}
    for value, title in options:
        while title in values:
            title += " "
        values[title] = value
    return {value: title for title, value in values.items()}
