"""Checked, immutable settings, and the sentences that refuse a bad value."""

from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from gdviz.errors import InputError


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
    top, slash, bottom = value.replace("−", "-").replace(",", ".").partition("/")
    try:
        return float(top) / float(bottom) if slash else float(top)
    except (ValueError, ZeroDivisionError):
        raise ValueError("it should be a number such as 0.01, 3e-7 or 8/17") from None


Number = Annotated[float, BeforeValidator(read_number)]
Whole = Annotated[int, BeforeValidator(numeric)]
Seed = Annotated[Whole, Field(ge=0, lt=2**32)]


class Frozen(BaseModel):
    """Settings that are checked whenever they are made or changed."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, /, **values: Any) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            raise InputError(complaint(error, cls.model_fields)) from None

    def replace(self, /, **changes: Any) -> Self:
        return self.of(**{**dict(self), **changes})


def shown(value: Any) -> str:
    """A user's value, short enough to quote."""
    try:
        return repr(native(value))[:60]
    except ValueError:  # Python refuses to write out a whole number of thousands of digits
        return "so large"


def complaint(error: ValidationError, known: Iterable[str]) -> str:
    """Pydantic's first objection, as a sentence."""
    first = error.errors()[0]
    field = next((part for part in reversed(first["loc"]) if str(part).isidentifier()), None)
    name = {"lr": "The learning rate", "start": "The start"}.get(str(field), str(field)[:60])
    reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    if first["type"] == "extra_forbidden":
        hint = f" Choose from {', '.join(known)}." if len(first["loc"]) == 1 else ""
        return f"There is no setting called {name}.{hint}"
    if first["type"] == "missing":
        return f"{name} is missing."
    if first["type"] == "tuple_type":
        reason = "it should be a list"
    if field == "lr" and first["type"] in ("greater_than_equal", "less_than_equal"):
        reason = "it should be from 1e-300 to 1e300"
    if field is None or isinstance(first.get("ctx", {}).get("error"), InputError):
        return f"{reason}."
    return f"{name} cannot be {shown(first['input'])}: {reason[0].lower()}{reason[1:]}."
