"""How a scene is looked at. Nothing here changes a run."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from gdviz import limits
from gdviz.errors import InputError
from gdviz.frozen import Frozen, Number

Panel = Literal[
    "race",
    "rates",
    "range",
    "penalty",
    "momentum",
    "basins",
    "theory",
    "step",
    "solve",
    "fit",
    "data",
    "code",
]
Vector = tuple[float, float, float]


class Camera(Frozen):
    eye: Vector
    center: Vector = (0.0, 0.0, 0.0)
    up: Vector = (0.0, 0.0, 1.0)


class View(Frozen):
    step: int | None = Field(None, ge=0, le=limits.STEPS)  # None is the end of the run
    camera: Camera | None = None
    panel: Panel | None = None
    enlarged: Literal["surface", "contour", "data", "loss"] | None = None
    notation: Literal["w", "b", "theta"] = "w"
    theme: Literal["auto", "light", "dark"] = "auto"
    plane: tuple[Annotated[int, Field(ge=0)], Annotated[int, Field(ge=0)]] | Literal["valley"] | None = None
    window: tuple[tuple[Number, Number], ...] | None = Field(None, max_length=2)
    # The start that the frame was made for, so that a click does not move the frame.
    anchor: tuple[float, ...] | None = Field(None, max_length=limits.WEIGHTS)
    zoom: float = Field(1.0, ge=1e-6, le=1e12)
    log_height: bool = False
    plain_loss: bool = False  # the loss chart shows E itself, on a linear axis
    arrows: bool = False
    components: bool = False  # of the gradient
    field: bool = False
    zero_lines: bool = False
    hide_optimum: bool = False
    hands: Literal["line", "points"] | None = None  # what dragging in the data view does
    new_x: str = Field("", max_length=1000)  # where to predict
    answer: str = Field("", max_length=100)  # a student's answer to a lesson's goal

    @field_validator("window")
    @classmethod
    def _ordered(cls, window: Any) -> Any:
        if window and not all(-1e50 < low < high < 1e50 and high - low > 1e-50 for low, high in window):
            raise InputError("Each side of the window needs a lower number, then a higher one.")
        return window
