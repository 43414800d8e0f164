"""Everything on the screen, as one frozen value. Links, scene files and lesson steps are all scenes."""

from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import Field, PlainSerializer, PlainValidator, field_validator, model_validator

from gdviz import limits
from gdviz.cache import Cache, key_of
from gdviz.data.examples import EXAMPLES, Recipe
from gdviz.data.table import Table
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.frozen import Frozen, Number
from gdviz.problems import build
from gdviz.problems.base import Problem
from gdviz.problems.options import Options

VERSION = 1
MOST_PINS = 5

Name = Annotated[str, Field(max_length=1000)]
Panel = Literal["race", "rates", "momentum", "basins", "theory", "step", "solve", "fit", "data"]
Vector = tuple[float, float, float]


class Data(Frozen):
    """A user's own table if there is one, or else an example."""

    example: str = "five"
    recipe: Recipe = Recipe()
    table: Annotated[Table, PlainValidator(Table.from_stored), PlainSerializer(Table.stored)] | None = None

    @field_validator("example")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in EXAMPLES:
            raise InputError(f"There is no example called {name[:40]!r}. Choose from {', '.join(EXAMPLES)}.")
        return name

    @property
    def key(self) -> str:
        return self.table.digest if self.table else key_of(self.example, self.recipe)

    def frame(self) -> pd.DataFrame:
        if self.table:
            return self.table.frame
        return FRAMES.get(self.key, lambda: EXAMPLES[self.example].table(self.recipe))


class Model(Options):
    """A problem's options, with the columns that it uses."""

    x: tuple[Name, ...] = Field(
        ("x",), max_length=limits.WEIGHTS, title="x", description="The feature columns."
    )
    y: Name = Field("y", title="y", description="The column to predict.")
    # Given rows: each x, then y.
    validation_rows: tuple[tuple[float, ...], ...] = Field((), max_length=10_000)

    def build(self, data: Data) -> Problem:
        if self.kind == "formula":
            return build.formula(self.text)
        held_out = None
        if self.validation_rows:
            if {len(row) for row in self.validation_rows} != {len(self.x) + 1}:
                raise InputError(f"Each validation row needs {len(self.x) + 1} numbers: each x, then y.")
            held_out = dict(zip((*self.x, self.y), zip(*self.validation_rows, strict=True), strict=True))
        return build.build(self, data.frame(), self.x, self.y, held_out)


class Pin(Frozen):
    """A run that stays on the stage. A ghost is the failed run that a cure replaced."""

    run: Settings
    loss: str = "half_mse"
    scaling: str = "none"
    label: Name = ""
    ghost: bool = False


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
    arrows: bool = False
    components: bool = False  # of the gradient
    field: bool = False
    zero_lines: bool = False
    hide_optimum: bool = False
    hands: Literal["line", "points"] | None = None  # what dragging in the data view does
    new_x: Name = ""  # where to predict

    @field_validator("window")
    @classmethod
    def _ordered(cls, window: Any) -> Any:
        if window and not all(-1e50 < low < high < 1e50 and high - low > 1e-50 for low, high in window):
            raise InputError("Each side of the window needs a lower number, then a higher one.")
        return window


class Scene(Frozen):
    version: int = VERSION
    data: Data = Data()
    model: Model = Model()
    run: Settings = Settings()
    pins: tuple[Pin, ...] = Field((), max_length=MOST_PINS)
    view: View = View()

    @model_validator(mode="before")
    @classmethod
    def _known_version(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("version", VERSION) != VERSION:
            raise InputError(
                f"This scene is not in format {VERSION}. If a newer gdviz saved it, please upgrade."
            )
        return values

    def changed(self, **sections: dict[str, Any]) -> "Scene":
        """For example, scene.changed(run={"lr": 0.1}, view={"step": 0})."""
        return self.replace(
            **{name: getattr(self, name).replace(**changes) for name, changes in sections.items()}
        )

    def model_of(self, pin: Pin | None) -> Model:
        return self.model.replace(loss=pin.loss, scaling=pin.scaling) if pin else self.model

    def problem_key(self, pin: Pin | None = None) -> str:
        model = self.model_of(pin)
        return key_of(model.text) if model.kind == "formula" else key_of(self.data.key, model)

    def problem(self, pin: Pin | None = None) -> Problem:
        """The live run's problem, or a pinned run's."""
        return PROBLEMS.get(self.problem_key(pin), lambda: self.model_of(pin).build(self.data))


def footprint(problem: Problem) -> int:
    """Roughly the bytes that a problem holds."""
    return 200_000 + 8 * problem.rows * (3 * problem.size + 2)


FRAMES = Cache[pd.DataFrame](60, lambda frame: 10_000 + 8 * frame.size)
PROBLEMS = Cache[Problem](400, footprint)
