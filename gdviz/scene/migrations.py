"""Stored scenes of earlier formats, rewritten so that they give the numbers that they gave.

A new setting needs no migration if its default changes no run. Whatever is malformed is passed on as it is,
for the scene to refuse.
"""

from typing import Any

from gdviz.errors import InputError

VERSION = 2
Document = dict[str, Any]

ROW_OPTIONS = ("x", "y", "leave_out", "validation", "split_seed", "validation_rows")
IGNORED_IN_FORMAT_1 = {
    "linear": ("text",),
    "logistic": ("text", "ridge"),
    "curve": ("scaling", "intercept", "degree", "ridge"),
    "formula": ("scaling", "intercept", "degree", "ridge", *ROW_OPTIONS),
}


def upgrade(document: Document) -> Document:
    """A stored scene in today's format. One that names no version is in format 1."""
    version = document.get("version", 1)
    if version not in (1, VERSION):
        raise InputError(f"This scene is not in format 1 or {VERSION}. If a newer gdviz saved it, upgrade.")
    return _from_format_1(document) if version == 1 else document


def _from_format_1(document: Document) -> Document:
    model, pins = document.get("model", {}), document.get("pins", [])
    if not (isinstance(model, dict) and isinstance(pins, list | tuple)):
        return document | {"version": VERSION}
    kind = str(model.get("kind", "linear"))
    ignored = IGNORED_IN_FORMAT_1.get(kind, ())
    model = {name: value for name, value in model.items() if name not in ignored}
    data = document.get("data")
    has_own_table = document.get("needs") or (isinstance(data, dict) and data.get("table"))
    if has_own_table and kind != "formula":  # codes such as -999 were fitted as data
        model = {"keep_codes": True} | model
    if model.get("degree", 1) != 1:  # a degree too high for the digits of x was not refused
        model["allow_lost_digits"] = True
    if isinstance(model.get("text"), str):
        model["text"] = _respelled(model, kind)
    pins = [_with_own_model(pin, kind) if isinstance(pin, dict) else pin for pin in pins]
    return document | {"version": VERSION, "model": model, "pins": pins}


def _respelled(model: Document, kind: str) -> str:
    """The typed text in a spelling that keeps its meaning: `bx` was one variable, for example."""
    from gdviz.symbolic.format1 import respell  # SymPy is slow to import

    columns = model.get("x", ["x"])
    names = [str(name) for name in columns] if isinstance(columns, list | tuple) else []
    return respell(model["text"], None if kind == "formula" else names)


def _with_own_model(pin: Document, kind: str) -> Document:
    """A pin had its own loss and scaling, and shared the rest of the live run's model."""
    pin = dict(pin)
    loss, scaling = pin.pop("loss", "half_mse"), pin.pop("scaling", "none")
    model = {}
    if kind in ("linear", "curve"):
        model["loss"] = loss
    if kind in ("linear", "logistic"):
        model["scaling"] = scaling
    return {"model": model} | pin
