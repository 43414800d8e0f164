"""The options that shape a problem."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from gdviz import limits
from gdviz.errors import InputError
from gdviz.frozen import Choices, Declaration, Frozen, Number, Seed, Switch, When, Whole, native
from gdviz.losses import LOSSES, Loss

KINDS = {
    "linear": "Linear regression",
    "logistic": "Logistic regression",
    "curve": "Typed model",
    "formula": "Typed loss",
}
SCALINGS = {"none": "Raw", "center": "Centred", "standardize": "Standardized", "minmax": "Min–max"}
LINEAR = When(lambda options: options.kind in ("linear", "logistic"))
LOGISTIC = When(lambda options: options.kind == "logistic")
REGRESSION = When(lambda options: options.kind in ("linear", "curve"))
WITH_DATA = When(lambda options: options.kind != "formula")


def regression_losses() -> dict[str, str]:
    return {name: loss.title for name, loss in LOSSES.items() if not loss.classifies}


class Options(Frozen):
    kind: Annotated[str, Choices(lambda: KINDS)] = "linear"
    text: str = Field("", max_length=limits.FORMULA_CHARACTERS)  # the typed model or loss
    loss: Annotated[str, Choices(regression_losses), REGRESSION] = Field(
        "half_mse", title="Loss", description="How the residuals are added up."
    )
    loss_parameters: dict[str, Any] = Field({}, validate_default=True)  # they may also be given by name
    scaling: Annotated[str, Choices(lambda: SCALINGS), LINEAR] = Field(
        "none", title="Scaling of x", description="How the features are shifted and scaled."
    )
    degree: Annotated[Whole, LINEAR] = Field(
        1,
        ge=1,
        le=limits.WEIGHTS,
        title="Polynomial degree",
        description="The highest power of a lone feature.",
    )
    intercept: Annotated[Switch, LINEAR] = Field(True, title="Intercept", description="Fit a constant term.")
    ridge: Annotated[Number, LINEAR] = Field(
        0.0,
        ge=0,
        le=1e60,
        title="Ridge penalty",
        description="Pulls the weights, but not the intercept, towards zero.",
    )
    lasso: Annotated[Number, LINEAR] = Field(
        0.0,
        ge=0,
        le=1e60,
        title="Lasso penalty",
        description="The same, but it can set weights to exactly zero.",
    )
    positive: Annotated[str | float | bool | None, BeforeValidator(native), LOGISTIC] = Field(
        None, title="Positive class", description="Fit this value of y against all the others."
    )
    keep_codes: Annotated[Switch, WITH_DATA] = Field(
        False, title="Keep codes for missing", description="Fit numbers such as −999 that stand far apart."
    )
    validation: Annotated[Number, WITH_DATA] = Field(
        0.0, ge=0, lt=1, title="Validation share", description="The share of the rows to hold out."
    )
    split_seed: Annotated[Seed, WITH_DATA] = Field(
        0, title="Seed of the split", description="Seeds the choice of the rows that are held out."
    )
    # Scenes in format 1 could take powers that have too few digits to tell apart, and must still open.
    allow_lost_digits: bool = False
    # (column, value) pairs that stand for "missing"
    leave_out: Annotated[tuple[tuple[Any, Number], ...], WITH_DATA] = Field((), max_length=300)

    @model_validator(mode="before")
    @classmethod
    def _gather_parameters(cls, values: Any) -> Any:
        return LOSSES.gather(values, "loss_parameters") if isinstance(values, dict) else values

    @field_validator("loss_parameters")
    @classmethod
    def _fill_parameters(cls, given: dict[str, Any], info: ValidationInfo) -> dict[str, float]:
        return LOSSES.filled(info.data["loss"], given) if "loss" in info.data else {}

    @model_validator(mode="after")
    def _nothing_is_ignored(self) -> Self:
        """A convention of squared error belongs to the course, so any kind of problem may carry it."""
        if self.loss not in self.choices("loss"):
            raise InputError(f"The loss {self.loss} is for linear regression. Choose a squared loss.")
        self.require(*(name for name, value in self if name != "loss" and value != self.default(name)))
        return self

    def require(self, *names: str) -> None:
        """Refuse any of these options that has no effect on this kind of problem."""
        for name in names:
            if not self.applies(name):
                raise InputError(f"{name} does not apply to {self._what}. Leave it out.")

    @property
    def _what(self) -> str:
        title = KINDS[self.kind].lower()
        return f"a {title}" if self.text else title

    @classmethod
    def declared(cls) -> dict[str, Declaration]:
        own = super().declared()
        return {"loss": own["loss"]} | LOSSES.declared() | own

    def choices(self, name: str) -> dict[str, str]:
        """The choices of a setting that suit this kind of problem."""
        titles = dict(self.declared()[name].choices) if name != "loss" else regression_losses()
        if name == "loss" and self.kind != "linear":
            return {loss: title for loss, title in titles.items() if LOSSES[loss].is_quadratic}
        return titles

    def applies(self, name: str, *context: Any) -> bool:
        return super().applies(name) if name in type(self).model_fields else name in self.loss_parameters

    def get(self, name: str) -> Any:
        return self.loss_parameters[name] if name in self.loss_parameters else super().get(name)

    def default(self, name: str) -> Any:
        return getattr(LOSSES[self.loss], name) if name in self.loss_parameters else super().default(name)

    def replace(self, /, **changes: Any) -> Self:
        """Another kind drops the options that it does not take, and another loss its parameters."""
        if changes.get("kind", self.kind) != self.kind:
            bare = self.model_copy(update={"kind": Options.of(kind=changes["kind"]).kind})
            unused = {name: self.default(name) for name, _ in self if not bare.applies(name)}
            loss = self.loss if self.loss in bare.choices("loss") else self.default("loss")
            changes = unused | {"loss": loss} | changes
        if changes.get("degree", self.degree) != self.degree:
            changes = {"allow_lost_digits": False} | changes
        if changes.get("loss", self.loss) != self.loss:
            changes = {"loss_parameters": {}} | changes
        return super().replace(**changes)

    @property
    def criterion(self) -> Loss:
        """The loss on each row, with its parameters."""
        name = "cross_entropy" if self.kind == "logistic" else self.loss
        return LOSSES[name].model_copy(update=self.loss_parameters)
