"""Checked, immutable settings. Each is declared once, for the API, the flags, the controls and scenes."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, Self, TypeVar, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    ValidationError,
    ValidationInfo,
)
from pydantic.fields import FieldInfo
from pydantic_core import CoreSchema, core_schema

from gdviz.errors import BadValue, InputError

F = TypeVar("F", bound="Frozen")
BOUNDS = {
    "greater_than": "above",
    "greater_than_equal": "at least",
    "less_than": "below",
    "less_than_equal": "at most",
}
KINDS = {
    "tuple_type": "a list",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
}


def native(value: Any) -> Any:
    """Python's own numbers and lists in place of NumPy's and pandas's."""
    return value.tolist() if hasattr(value, "tolist") and not isinstance(value, type) else value


def numeric(value: Any) -> Any:
    """Python would count True as 1, which hides a mistake."""
    if isinstance(value := native(value), bool):
        raise ValueError("it should be a number")
    return value


def read_number(value: Any) -> Any:
    """Read a number as people type it: 0.499, 0,499, 3e-7 or 8/17."""
    if not isinstance(value := numeric(value), str):
        return value
    top, slash, bottom = (_without_commas(part.strip()) for part in value.replace("−", "-").partition("/"))
    try:
        return float(top) / float(bottom) if slash else float(top)
    except (ValueError, ZeroDivisionError):
        raise ValueError("it should be a number such as 0.01, 3e-7 or 8/17") from None


def _without_commas(text: str) -> str:
    """A comma is a decimal mark, unless it can only part thousands."""
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        small, large = text.replace(",", ".").rstrip("0").rstrip("."), text.replace(",", "")
        raise InputError(f"{text} may mean {small} or {large}. Type one of those.")
    grouped = re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)
    return text.replace(",", "" if grouped else ".")


def read_whole(value: Any) -> Any:
    """In a whole number, a comma can only part thousands."""
    grouped = isinstance(value, str) and re.fullmatch(r"\s*\d{1,3}(,\d{3})+\s*", value)
    return value.replace(",", "") if grouped else numeric(value)


Number = Annotated[float, BeforeValidator(read_number)]
Whole = Annotated[int, BeforeValidator(read_whole)]
Switch = Annotated[bool, BeforeValidator(native)]
Seed = Annotated[Whole, Field(ge=0, le=2**32 - 1)]


@dataclass(frozen=True)
class Choices:
    """Marks a setting that is one of some names. `titles` gives each name with its title in a menu."""

    titles: Callable[[], Mapping[str, str]]
    spellings: tuple[tuple[str, str], ...] = ()  # other ways to write some of the names

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.with_info_after_validator_function(self._check, handler(source))

    def _check(self, typed: str, info: ValidationInfo) -> str:
        name, names = dict(self.spellings).get(typed, typed.strip().lower()), list(self.titles())
        if name in names:
            return name
        hint = "".join(f"Did you mean {close}? " for close in difflib.get_close_matches(name[:40], names, 1))
        raise InputError(
            f"There is no {info.field_name} {name[:40]!r}. {hint}Choose from {', '.join(names)}."
        )


@dataclass(frozen=True)
class When:
    """Marks a setting that has an effect only if `holds` is true of the settings and their context."""

    holds: Callable[..., object]


@dataclass(frozen=True)
class Declaration:
    """One setting, as a flag or a control needs to know it."""

    name: str
    title: str
    description: str
    kind: Literal["choice", "switch", "whole", "number", "text", "list"]
    default: Any
    low: float | None
    high: float | None
    menu: Choices | None

    @property
    def choices(self) -> Mapping[str, str]:
        """Looked up each time, since a solver or a loss can be registered later."""
        return self.menu.titles() if self.menu else {}


@cache
def _declarations(model: type[BaseModel]) -> dict[str, Declaration]:
    return {name: _declaration(name, field) for name, field in model.model_fields.items() if field.title}


def _declaration(name: str, field: FieldInfo) -> Declaration:
    menu = next((mark for mark in field.metadata if isinstance(mark, Choices)), None)
    kind: Any = "choice" if menu else _kind_of(field.annotation)
    low, high = _bound(field, "ge", "gt"), _bound(field, "le", "lt")
    return Declaration(name, str(field.title), field.description or "", kind, field.default, low, high, menu)


def _kind_of(annotation: Any) -> str:
    if get_origin(annotation) is tuple:
        return "list"
    if inner := get_args(annotation):  # an optional or an annotated type
        return _kind_of(inner[0])
    return {bool: "switch", int: "whole", str: "text"}.get(annotation, "number")


def _bound(field: FieldInfo, *names: str) -> float | None:
    return next(
        (getattr(mark, name) for mark in field.metadata for name in names if hasattr(mark, name)), None
    )


class Frozen(BaseModel):
    """Settings that are checked whenever they are made or changed.

    A field that has a title is a declared setting: it becomes an argument, a flag and a control.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, serialize_by_alias=True, defer_build=True
    )

    @classmethod
    def of(cls, /, **values: Any) -> Self:
        """Like the constructor, but a bad value raises an InputError with a plain sentence."""
        try:
            return cls(**values)
        except ValidationError as error:
            raise complaint(error, cls.declared() or cls.model_fields) from None

    def replace(self, /, **changes: Any) -> Self:
        return self.of(**{**dict(self), **changes})

    @classmethod
    def declared(cls) -> dict[str, Declaration]:
        return dict(_declarations(cls))

    def get(self, name: str) -> Any:
        """The value of a declared setting."""
        return getattr(self, name)

    def default(self, name: str) -> Any:
        return type(self).model_fields[name].default

    def applies(self, name: str, *context: Any) -> bool:
        """Whether a declared setting has any effect, given the others."""
        marks = type(self).model_fields[name].metadata
        return all(mark.holds(self, *context) for mark in marks if isinstance(mark, When))


class Registry(dict[str, F]):
    """The solvers or the losses by name, each with the defaults of its own parameters."""

    def declared(self) -> dict[str, Declaration]:
        return {name: setting for entry in self.values() for name, setting in entry.declared().items()}

    def titles(self) -> dict[str, str]:
        return {name: entry.title for name, entry in self.items()}  # type: ignore[attr-defined]

    def gather(self, values: dict[str, Any], field: str) -> dict[str, Any]:
        """Move parameters that were given by name, such as beta, into the dict called `field`."""
        names = {name for entry in self.values() for name in entry.__dict__} & set(values)
        if not names or not isinstance(given := values.get(field, {}), dict):
            return values
        others = {name: value for name, value in values.items() if name not in names}
        return others | {field: given | {name: values[name] for name in names}}

    def filled(self, name: str, parameters: dict[str, Any]) -> dict[str, float]:
        """Every parameter of one entry, checked, so that a saved scene does not depend on the defaults."""
        entry, given = self[name], {key: value for key, value in parameters.items() if value is not None}
        for key in given:
            if key not in entry.__dict__:
                raise InputError(
                    f"{name} has no {key[:40]}. It takes: {', '.join(entry.__dict__) or 'none'}."
                )
        return dict(entry.of(**given) if given else entry)


def shown(value: Any) -> str:
    """A user's value, short enough to quote."""
    try:
        return repr(native(value))[:60]
    except ValueError:  # Python refuses to write out a whole number of thousands of digits
        return "so large"


def complaint(error: ValidationError, known: Iterable[str]) -> InputError:
    """Pydantic's first objection, as a sentence."""
    first = error.errors()[0]
    field = next((str(part) for part in reversed(first["loc"]) if str(part).isidentifier()), "")
    reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    if first["type"] == "extra_forbidden":
        hint = f" Choose from {', '.join(known)}." if len(first["loc"]) == 1 else ""
        return InputError(f"There is no setting called {str(first['loc'][-1])[:60]}.{hint}")
    if first["type"] == "missing":
        return BadValue(field, "is missing.")
    if first["type"] in KINDS:
        reason = f"it should be {KINDS[first['type']]}"
    if first["type"] in BOUNDS:
        reason = f"it should be {BOUNDS[first['type']]} {next(iter(first['ctx'].values())):.12g}"
    if isinstance(own := first.get("ctx", {}).get("error"), InputError):
        return own
    if not field:
        return InputError(f"{reason}.")
    return BadValue(field, f"cannot be {shown(first['input'])}: {reason[0].lower()}{reason[1:]}.")
