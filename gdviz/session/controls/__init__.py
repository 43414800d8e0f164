"""The sidebar as data: a few controls that are always there, and the rest folded away."""

from collections.abc import Iterator
from typing import Any

from gdviz.data.cells import quoted
from gdviz.errors import BadValue, InputError
from gdviz.session.controls import lessons, settings, sharing, sources, writing
from gdviz.session.controls.control import Control, group, note, on_demand, section, walk
from gdviz.session.state import State

__all__ = ["Control", "set_value", "sidebar"]


def sidebar(state: State) -> Iterator[Control]:
    """Groups keep what follows them in its place, so that a host need not draw it anew."""
    yield from lessons.controls(state)
    if state.now.lesson:  # only the controls that matter show, but the lecturer can go off script
        yield sources.drop_zone(state)
        yield on_demand(state, "toggle", "Show all settings", _settings(state))
    else:
        yield from _settings(state)
    yield section(state, "Share and export", sharing.share(state))
    yield section(state, writing.SECTION, writing.write(state))
    if state.own or state.own_lesson or not state.draft.is_empty:
        yield section(state, "Kept in this browser", writing.kept_work(state))
    if state.about:
        yield section(state, "Privacy and limits", map(note, state.about))


def set_value(state: State, id: str, value: Any) -> None:
    """Give a control a new value. One that has gone since the visitor saw it does nothing."""
    control = next((each for each in walk(sidebar(state)) if each.id == id), None)
    if not control or not control.act or control.disabled:
        return
    if control.type == "select" and value not in (control.options or {}):
        return
    if state.refused.pop(id, None) is not None:
        state.clear_notices()
    try:
        control.act(value)
    except InputError as error:
        if control.type in ("text", "area"):
            state.refused[id] = value
        if isinstance(error, BadValue) and id.endswith(f".{error.field}"):
            raise InputError(f"{quoted(control.label)} {error.objection}") from None
        raise


def _settings(state: State) -> Iterator[Control]:
    yield sources.gallery(state)
    yield sources.chooser(state)
    if not state.now.lesson:
        yield sources.drop_zone(state)
    yield group(sources.columns(state))
    yield group(settings.main(state))
    yield group(sources.details(state))
    yield section(state, "More settings", settings.more(state))
