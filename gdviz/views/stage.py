"""The runs and the frame behind one picture. Each is computed when first needed."""

import hashlib
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np

from gdviz import engine
from gdviz.cache import Cache, key_of
from gdviz.data.table import Table
from gdviz.diagnosis.diagnosis import Diagnosis
from gdviz.engine.settings import Settings
from gdviz.frozen import Frozen
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.replays import diagnose, resolve
from gdviz.scene import Model, Pin, Scene, View, footprint
from gdviz.solvers.theory import Stability
from gdviz.text import NOTATIONS, Notation, faithful
from gdviz.views import naming
from gdviz.views.figures.data import DataView, data_view, starting_heights
from gdviz.views.figures.loss import LossAxis, loss_axis
from gdviz.views.frame import Frame
from gdviz.views.framing import HEADROOM, RACE_HEADROOM, frame

T = TypeVar("T")
KEPT = Cache[tuple[Any, int]](300, lambda entry: entry[1])
# The bytes that a result counts as. The largest run must fit beside the largest problem and its frame.
SMALLEST_RESULT, LARGEST_RESULT = 200_000, 120 * 2**20


@dataclass(frozen=True, eq=False)
class Stage:
    problem: Problem
    settings: Settings  # complete
    view: View = field(default_factory=View)
    pins: tuple[tuple[Pin, Problem], ...] = ()
    table: Table | None = None
    key: str = field(default_factory=secrets.token_hex)  # equal for equal problems
    pin_keys: tuple[str, ...] = ()  # the same, for the pins' problems
    model: Model = field(default_factory=Model)

    @classmethod
    def of(cls, scene: Scene) -> "Stage":
        problem = scene.problem()
        pins = [(pin, scene.problem(pin)) for pin in scene.pins]
        return cls(
            problem,
            resolve(problem, scene.run),
            scene.view,
            tuple((pin.replace(run=resolve(own, pin.run)), own) for pin, own in pins),
            scene.data.table,
            scene.problem_key(),
            tuple(scene.problem_key(pin) for pin in scene.pins),
            scene.model,
        )

    def key_for(self, function: Callable[..., Any], *arguments: object) -> str:
        """Equal for equal calls. The function must depend on its arguments alone."""
        return key_of(self.key, function.__module__, function.__qualname__, *map(_value_of, arguments))

    def computed(self, function: Callable[..., T], *arguments: object, extra: int = 0) -> T:
        """`function(*arguments)`, shared by all visitors. `extra` is about its size in bytes."""
        size = min(SMALLEST_RESULT + extra, LARGEST_RESULT)
        result: T = KEPT.get(self.key_for(function, *arguments), lambda: (function(*arguments), size))[0]
        # Results keep their problem alive. Its size is counted once, in an entry that is used after each
        # of them and so is evicted after them.
        KEPT.get(self.key, lambda: (None, footprint(self.problem)))
        return result

    def without(self, *names: str) -> "Stage":
        """With these fields of the view at their defaults, so that nothing made from it depends on them."""
        return replace(
            self, view=self.view.model_copy(update={name: self.view.default(name) for name in names})
        )

    def without_rate(self) -> "Stage":
        """Without the rate that the slider moves, which is the one after the last change."""
        settings = self.settings
        changes = settings.current_rate_as(1.0) if settings.used_changes else {"lr": None}
        # The log stays, since the frame depends on it.
        return replace(self, settings=settings.replace(**changes, log=settings.log))

    def with_change_at(self, step: int) -> "Stage":
        """The same up to a step, from where the slider moves the rate."""
        return replace(self, settings=self.settings.replace(**self.settings.rate_from(step, 1.0)))

    @property
    def notation(self) -> Notation:
        return NOTATIONS[self.view.notation]

    @property
    def start(self) -> Array:
        return np.array(self.settings.start)

    def own_weights(self, problem: Problem, w: Array) -> Array:
        """A pinned run's weights in the live run's coordinates; NaN if its weights mean something else."""
        if not self.shares_weights(problem):
            return np.full((*w.shape[:-1], self.problem.size), np.nan)
        return w if problem is self.problem else self.problem.weights_for(problem.coefficients(w))

    def shares_weights(self, problem: Problem) -> bool:
        """Whether a pinned run's problem has the same weights as the live one, up to their scaling."""
        model = next((pin.model for pin, own in self.pins if own is problem), self.model)
        shaping = ("kind", "text", "x", "y", "degree", "intercept")
        same = all(model.get(name) == self.model.get(name) for name in shaping)
        return same and problem.size == self.problem.size

    @lazy
    def anchor(self) -> Array:
        """The start that the frame is made for."""
        anchor = np.array(self.view.anchor or ())
        with np.errstate(all="ignore"):
            usable = (
                len(anchor) == self.problem.size
                and np.abs(anchor).max() < 1e100
                and np.isfinite(self.problem.loss(anchor))
            )
        return anchor if usable else self.start

    @lazy
    def starts(self) -> Array:
        """The anchor, and the start of each run that the frame can show."""
        shown = [stage for stage in self.pin_stages if self.shares_weights(stage.problem)]
        pinned = [self.own_weights(stage.problem, stage.start) for stage in shown]
        return np.array([self.anchor, self.start, *pinned])

    @lazy
    def frame(self) -> Frame:
        view = self.view
        racing = [stage.live.verdicts[0] for stage in self.pin_stages if stage.key == self.key]
        all_go_down = racing and "diverging" not in racing and not self.settings.log  # a log may well climb
        headroom = RACE_HEADROOM if all_go_down else HEADROOM
        how = view.plane, view.window, view.zoom, view.log_height, headroom
        return self.computed(frame, self.problem, self.starts, *how)

    @lazy
    def loss_axis(self) -> LossAxis:
        return self.computed(loss_axis, self.frame, self.starts, self.view.hide_optimum, self.view.plain_loss)

    @lazy
    def data_heights(self) -> tuple[float, ...]:
        return self.computed(starting_heights, self.problem, self.anchor)

    @lazy
    def data_view(self) -> DataView | None:
        return self.computed(data_view, self.problem, self.data_heights)

    @lazy
    def stability(self) -> Stability:
        any_run = self.settings.replace(lr=None, start=None, steps=0, seed=0)
        return self.computed(Settings.stability, any_run, self.problem)

    @lazy
    def live(self) -> Diagnosis:
        size = self.settings.steps * (self.problem.size + 2) * 16
        return self.computed(diagnose, self.problem, self.settings, self.stability, extra=size)

    @lazy
    def pin_stages(self) -> list["Stage"]:
        """Each pinned run, as the live run of its own problem."""
        pins = zip(self.pins, self.pin_keys, strict=True)
        return [Stage(problem, pin.run, key=key, model=pin.model) for (pin, problem), key in pins]

    @lazy
    def pinned(self) -> list[Diagnosis]:
        return [stage.live for stage in self.pin_stages]

    @property
    def length(self) -> int:
        """The steps on the step control."""
        return max(_span(run.trace) for run in (self.live, *self.pinned))

    @property
    def step(self) -> int:
        """The live run's step under the scrubber."""
        trace = self.live.trace
        return trace.result_step(0) if self.view.step is None else min(self.view.step, int(trace.ends[0]))

    @lazy
    def differences(self) -> list[str]:
        """What sets the live run and each pinned run apart, besides its rate."""
        stages = [self, *self.pin_stages]
        values = [naming.run_values(stage.settings, stage.model, stage.problem) for stage in stages]
        names = naming.names(values, [stage.rate for stage in stages])
        return [
            "your code" if stage.settings.log else name for stage, name in zip(stages, names, strict=True)
        ]

    @property
    def rate(self) -> float | None:
        return self.settings.current_rate if self.settings.method.rate else None

    @lazy
    def names(self) -> list[str]:
        """The live run's name, and then each pinned run's. A rate is named unless all runs share it."""
        rates = [stage.rate for stage in (self, *self.pin_stages)]
        prefixes = ["live", *(pin.label or ("before" if pin.ghost else "") for pin, _ in self.pins)]
        names = []
        for prefix, difference, rate in zip(prefixes, self.differences, rates, strict=True):
            words = [difference] if difference else []
            if rate and (len(set(rates)) > 1 or not words):
                words.append(f"{self.notation.lr} = {faithful(rate)}")
            name = ", ".join(words) or self.settings.method.title
            names.append(f"{prefix}: {name}" if prefix else name)
        return names


def _value_of(argument: object) -> object:
    """What an argument adds to a key. A problem adds nothing, since the stage holds its key."""
    if isinstance(argument, Problem):
        return None
    if isinstance(argument, Frozen):
        return vars(argument)  # pydantic's own repr takes ten times as long
    if isinstance(argument, Table):
        return argument.key
    if isinstance(argument, np.ndarray):
        return argument.shape, hashlib.sha256(argument.tobytes()).digest()
    if isinstance(argument, tuple):
        return [_value_of(item) for item in argument]
    if is_dataclass(argument):
        return [_value_of(getattr(argument, item.name)) for item in fields(argument)]
    return argument


def _span(trace: engine.Trace) -> int:
    """A run that a stopping rule ended would be a sliver among all the steps that it was allowed."""
    steps = trace.settings.steps
    return (
        min(steps, max(20, 2 * int(trace.ends[0]))) if trace.stops[0] in ("gradient", "patience") else steps
    )
