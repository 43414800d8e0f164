"""Widgets that show the scene. They hold no state of their own: a change only queues an edit.

Labels are ours, since Streamlit reads them as Markdown. Users' text goes only where it stays text: in
options of a select box, in fields, and in st.text.
"""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from gdviz import editing
from gdviz.ui.state import Page

Act = Callable[[Any], None]


class Widgets:
    def __init__(self, page: Page) -> None:
        self.page, self.scene = page, page.scene

    def bound(
        self, widget: Callable[..., Any], label: str, key: str, value: Any, act: Act, **options: Any
    ) -> None:
        value = self.page.refused.get(key, value)
        if (
            key not in st.session_state or st.session_state[key] != value
        ):  # or it would overwrite what is being typed
            st.session_state[key] = value

        def changed() -> None:
            given = st.session_state[key]

            def apply() -> None:
                self.page.refused.pop(key, None)
                if not self.page.attempt(lambda: act(given)) and widget in (st.text_input, st.text_area):
                    self.page.refused[key] = given

            self.page.queue.append(apply)

        widget(label, key=key, on_change=changed, **options)

    def choice(
        self, label: str, key: str, value: Any, titles: Mapping[Any, str], act: Act, **options: Any
    ) -> None:
        self.bound(
            st.selectbox,
            label,
            key,
            value,
            act,
            options=list(titles),
            format_func=titles.__getitem__,
            **options,
        )

    def button(self, label: str, act: Callable[[], None], **options: Any) -> None:
        st.button(label, on_click=lambda: self.page.queue.append(act), **options)

    def setter(self, setting: str, read: Callable[[Any], Any] = lambda value: value) -> Act:
        """The edit that changes a setting such as "run.steps"."""
        section, name = setting.split(".")
        return lambda value: self.page.edit(editing.change, **{section: {name: read(value)}})

    def value(self, setting: str) -> Any:
        section, name = setting.split(".")
        return getattr(self.scene.data.recipe if section == "recipe" else getattr(self.scene, section), name)

    def select(self, label: str, setting: str, titles: Mapping[Any, str], **options: Any) -> None:
        self.choice(label, setting, self.value(setting), titles, self.setter(setting), **options)

    def switch(self, label: str, setting: str, **options: Any) -> None:
        self.bound(st.checkbox, label, setting, self.value(setting), self.setter(setting), **options)

    def whole(self, label: str, setting: str, **options: Any) -> None:
        self.bound(
            st.number_input,
            label,
            setting,
            self.value(setting),
            self.setter(setting),
            **{"step": 1, **options},
        )

    def typed(self, label: str, setting: str, **options: Any) -> None:
        """A number in any spelling, checked by the scene. Left empty, it is unset."""
        act = self.setter(setting, lambda text: text.strip() or None)
        self.bound(st.text_input, label, setting, spelled(self.value(setting)), act, **options)


def spelled(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(spelled(entry) for entry in value)
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
