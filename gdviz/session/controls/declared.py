"""The control for a setting, made from its declaration."""

from dataclasses import replace
from math import inf
from typing import Any

from gdviz.frozen import Declaration
from gdviz.session.controls.control import Act, Control
from gdviz.session.state import State

MOST_STEPPED = 1000  # a count that may be larger is typed, not stepped through


def setting(state: State, id: str, **more: Any) -> Control:
    """For one of the scene's settings, such as "run.steps". An emptied field takes its default."""
    section, name = id.split(".")
    settings = state.scene.data.recipe if section == "recipe" else getattr(state.scene, section)

    def change(value: Any) -> None:
        empty = value is None or (isinstance(value, str) and not value.strip())
        state.change(**{section: {name: settings.default(name) if empty else value}})

    return replace(control_for(settings.declared()[name], id, settings.get(name), change), **more)


def field(state: State, type: Any, label: str, id: str, value: Any, **more: Any) -> Control:
    """For a part of the scene that is not a declared setting."""
    section, name = id.split(".")
    return Control(type, label, id, value, lambda given: state.change(**{section: {name: given}}), **more)


def control_for(declared: Declaration, id: str, value: Any, act: Act) -> Control:
    control = Control("text", declared.title, id, value, act, help=declared.description or None)
    match declared.kind:
        case "choice":
            return replace(control, type="select", options=declared.choices)
        case "switch":
            return replace(control, type="checkbox")
        case "whole" if declared.name.endswith("seed") or (declared.high or inf) <= MOST_STEPPED:
            return replace(control, type="integer", bounds=(declared.low, declared.high))
    return replace(control, value=spelled(value))  # as text, it may be typed as 0,5, 8/17 or 3,000


def spelled(value: Any) -> str:
    if isinstance(value, tuple) and value and isinstance(value[0], tuple):  # pairs, such as 10:0.25
        return "; ".join(":".join(map(spelled, pair)) for pair in value)
    if isinstance(value, tuple):
        return ", ".join(spelled(entry) for entry in value)
    if isinstance(value, float):  # a typed number shows as it is, and a computed one is rounded
        return f"{value:.15g}" if float(f"{value:.15g}") == value else f"{value:.10g}"
    return "" if value is None else str(value)
