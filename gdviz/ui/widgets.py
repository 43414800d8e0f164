"""Widgets that show the scene. A change becomes an edit, so the scene stays the one truth.

Labels are ours, since Streamlit reads them as Markdown. Users' text goes only where it stays text: in
options of a select box, in fields, and in st.text.
"""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st
from pydantic import BaseModel

from gdviz.session import editing
from gdviz.ui.state import Page

Act = Callable[[Any], None]


class Widgets:
    def __init__(self, page: Page) -> None:
        self.page, self.scene = page, page.scene

    def field(
        self, widget: Callable[..., Any], label: str, name: str, value: Any, act: Act, **options: Any
    ) -> None:
        """Text that was refused stays in its field, to be mended."""
        value = self.page.refused.get(name, value)
        widget(label, value=value, key=self.page.watch(name, value, act, isinstance(value, str)), **options)

    def choice(
        self, label: str, name: str, value: Any, titles: Mapping[Any, str], act: Act, **options: Any
    ) -> None:
        titles = _distinct(titles)
        values, key = list(titles), self.page.watch(name, value, act, options=titles)
        st.selectbox(label, values, values.index(value), titles.__getitem__, key, **options)

    def several(self, label: str, name: str, values: list[str], among: list[str], act: Act) -> None:
        key = self.page.watch(name, values, act, options=among)
        st.multiselect(
            label,
            among,
            values,
            key=key,
            placeholder=f"{label}…",
            label_visibility="collapsed",
            select_all=False,
        )

    def button(self, label: str, act: Callable[[], None], **options: Any) -> None:
        st.button(label, on_click=lambda: self.page.queue.append(act), **options)

    def setter(self, setting: str, read: Callable[[Any], Any] = lambda value: value) -> Act:
        """The edit that changes a setting such as "run.steps"."""
        section, name = setting.split(".")
        return lambda value: self.page.edit(editing.change, merge=False, **{section: {name: read(value)}})

    def _section(self, name: str) -> BaseModel:
        return self.scene.data.recipe if name == "recipe" else getattr(self.scene, name)

    def value(self, setting: str) -> Any:
        section, name = setting.split(".")
        return getattr(self._section(section), name)

    def select(self, label: str, setting: str, titles: Mapping[Any, str], **options: Any) -> None:
        self.choice(label, setting, self.value(setting), titles, self.setter(setting), **options)

    def switch(self, label: str, setting: str) -> None:
        self.field(st.checkbox, label, setting, self.value(setting), self.setter(setting))

    def whole(self, label: str, setting: str, step: int = 1, **options: Any) -> None:
        self.field(
            st.number_input, label, setting, self.value(setting), self.setter(setting), step=step, **options
        )

    def typed(self, label: str, setting: str, **options: Any) -> None:
        """A number in any spelling, checked by the scene. Left empty, it takes its default."""
        section, name = setting.split(".")
        default = type(self._section(section)).model_fields[name].default
        act = self.setter(setting, lambda text: text.strip() or default)
        self.field(st.text_input, label, setting, spelled(self.value(setting)), act, **options)


def _distinct(titles: Mapping[Any, str]) -> dict[Any, str]:
    """The browser answers with the title, and a user's file may be called anything."""
    values: dict[str, Any] = {}
    for value, title in titles.items():
        while title in values:
            title += " "
        values[title] = value
    return {value: title for title, value in values.items()}


def spelled(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(spelled(entry) for entry in value)
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
