"""Everything on the screen, as one frozen value. Links, scene files and lesson steps are all scenes."""

from typing import Annotated, Any

from pydantic import Field, PlainSerializer, PlainValidator, ValidationInfo, field_validator, model_validator

from gdviz import limits, replays
from gdviz.cache import Cache, key_of
from gdviz.data.examples import EXAMPLES, Recipe
from gdviz.data.table import Table
from gdviz.diagnosis import rates
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.frozen import Choices, Frozen, Whole
from gdviz.problems import build
from gdviz.problems.base import Problem
from gdviz.problems.options import WITH_DATA, Options
from gdviz.scene.migrations import VERSION, upgrade
from gdviz.scene.view import View

MOST_PINS = 5

Name = Annotated[str, Field(max_length=1000)]


class Data(Frozen):
    """A user's own table if there is one, or else an example."""

    example: Annotated[str, Choices(lambda: {name: each.title for name, each in EXAMPLES.items()})] = "five"
    recipe: Recipe = Recipe()
    table: Annotated[Table, PlainValidator(Table.from_stored), PlainSerializer(Table.stored)] | None = None

    @property
    def key(self) -> str:
        return key_of(self.table or (self.example, vars(self.recipe)))

    @property
    def is_generated(self) -> bool:
        return not self.table and "seed" in EXAMPLES[self.example].adjustable

    def load(self) -> Table:
        return self.table or TABLES.get(self.key, lambda: EXAMPLES[self.example].load(self.recipe))


class Model(Options):
    """A problem's options, with the columns that it uses."""

    x: Annotated[tuple[Name, ...], WITH_DATA] = Field(
        ("x",), max_length=limits.WEIGHTS, title="x", description="The feature columns."
    )
    y: Annotated[Name, WITH_DATA] = Field("y", title="y", description="The column to predict.")
    # Given rows: each x, then y. A class or a date is text.
    validation_rows: Annotated[tuple[tuple[float | Name, ...], ...], WITH_DATA] = Field((), max_length=10_000)

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that it names."""
        return (*self.x, self.y, *(column for column, _ in self.leave_out)) if self.applies("x") else ()

    def build(self, data: Data) -> Problem:
        held_out = None
        if self.validation_rows:
            if {len(row) for row in self.validation_rows} != {len(self.x) + 1}:
                raise InputError(f"Each validation row needs {len(self.x) + 1} values: each x, then y.")
            held_out = dict(zip((*self.x, self.y), zip(*self.validation_rows, strict=True), strict=True))
        return build.build(self, data.load(), self.x, self.y, held_out)


class Pin(Frozen):
    """A run that stays on the stage, on the scene's data. A ghost is the failed run that a cure replaced."""

    run: Settings
    model: Model
    color: Whole | None = Field(None, ge=0, lt=MOST_PINS)  # a place in the palette; the scene fills it in
    label: Name = ""
    ghost: bool = False

    @property
    def id(self) -> str:
        """Actions name a pin by this, so a repeated click cannot reach the pin that took its place."""
        return key_of(self)


class Scene(Frozen):
    """The data, the live run with its model, the pinned runs and the view.

    Example:
        >>> scene = Scene().changed(run={"lr": 0.1})
        >>> scene = scene.replace(pins=[scene.as_pin()]).changed(model={"ridge": 1})
        >>> scene.model.ridge, scene.pins[0].model.ridge
        (1.0, 0.0)
    """

    version: int = VERSION
    data: Data = Data()
    model: Model = Model()
    run: Settings = Settings()
    pins: tuple[Pin, ...] = Field((), max_length=MOST_PINS)
    view: View = View()

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, values: Any) -> Any:
        return upgrade(values) if isinstance(values, dict) and "version" in values else values

    @field_validator("pins", mode="before")
    @classmethod
    def _fill_models(cls, pins: Any, info: ValidationInfo) -> Any:
        """What a written pin leaves out of its model, it takes from the live run's."""

        def filled(pin: Any) -> Any:
            if isinstance(pin, dict) and isinstance(given := pin.get("model", {}), dict):
                return pin | {"model": info.data["model"].replace(**given)}
            return pin

        return list(map(filled, pins)) if isinstance(pins, list | tuple) and "model" in info.data else pins

    @field_validator("pins")
    @classmethod
    def _fill_colors(cls, pins: tuple[Pin, ...]) -> tuple[Pin, ...]:
        """Each pin keeps its colour, and a new one takes the first that is free."""
        free = [color for color in range(MOST_PINS) if all(pin.color != color for pin in pins)]
        colored: list[Pin] = []
        for pin in pins:
            if pin.color is None or any(pin.color == other.color for other in colored):
                pin = pin.replace(color=free.pop(-1 if pin.ghost else 0))  # a ghost is drawn grey
            colored.append(pin)
        return tuple(colored)

    def changed(self, **sections: dict[str, Any]) -> "Scene":
        """For example, scene.changed(run={"lr": 0.1}, view={"step": 0})."""
        return self.replace(
            **{name: getattr(self, name).replace(**changes) for name, changes in sections.items()}
        )

    def as_pin(self, **fields: Any) -> Pin:
        """The live run as a pin, with any of a pin's fields set otherwise."""
        return Pin.of(**{"run": self.run, "model": self.model} | fields)

    def model_of(self, pin: Pin | None) -> Model:
        return pin.model if pin else self.model

    def problem_key(self, pin: Pin | None = None) -> str:
        return key_of(self.data.key, vars(self.model_of(pin)))

    def problem(self, pin: Pin | None = None) -> Problem:
        """The live run's problem, or a pinned run's."""
        return PROBLEMS.get(self.problem_key(pin), lambda: self.model_of(pin).build(self.data))

    def resolve(self) -> "Scene":
        """The scene with every start and rate filled in; an InputError if a run does not suit its problem."""
        if any(bool(pin.model.columns) != bool(self.model.columns) for pin in self.pins):
            raise InputError("A typed loss cannot race a model of data. Give the pins the same kind.")
        pins = [pin.replace(run=_resolved(self.problem(pin), pin.run)) for pin in self.pins]
        return self.replace(run=_resolved(self.problem(), self.run), pins=pins)


def _resolved(problem: Problem, run: Settings) -> Settings:
    if run.log:
        return replays.resolve(problem, run)
    filled = rates.resolve(problem, run)
    return run.replace(start=filled.start, lr=filled.lr, random_start=False)


def footprint(problem: Problem) -> int:
    """Roughly the bytes that a problem holds."""
    return 200_000 + 8 * problem.rows * (3 * problem.size + 2)


TABLES = Cache[Table](60, lambda table: 10_000 + table.bytes)
PROBLEMS = Cache[Problem](400, footprint)
