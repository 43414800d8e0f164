"""The runs and the frame behind one picture. Each is computed when first needed."""

import secrets
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gdviz import engine
from gdviz.cache import Cache, key_of
from gdviz.data.table import Table
from gdviz.diagnosis.diagnosis import Diagnosis
from gdviz.diagnosis.rates import resolve
from gdviz.engine.settings import Settings
from gdviz.lazy import lazy
from gdviz.losses import LOSSES
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.problems.options import SCALINGS
from gdviz.scene import Pin, Scene, View, footprint
from gdviz.solvers.theory import Stability
from gdviz.text import NOTATIONS, Notation, number
from gdviz.views.figures.data import DataView, data_view, starting_heights
from gdviz.views.figures.loss import LossAxis, loss_axis
from gdviz.views.framing import Frame, frame

# Entries keep their problem alive, so they are charged for it.
KEPT = Cache[tuple[Any, int]](300, lambda entry: entry[1])


@dataclass(frozen=True, eq=False)
class Stage:
    problem: Problem
    settings: Settings  # complete
    view: View = field(default_factory=View)
    pins: tuple[tuple[Pin, Problem], ...] = ()
    table: Table | None = None
    key: str = field(default_factory=secrets.token_hex)  # equal for equal problems

    @classmethod
    def of(cls, scene: Scene) -> "Stage":
        problem, pins = scene.problem(), []
        for pin in scene.pins:
            pins.append((pin.replace(run=resolve(scene.problem(pin), pin.run)), scene.problem(pin)))
        return cls(
            problem,
            resolve(problem, scene.run),
            scene.view,
            tuple(pins),
            scene.data.table,
            scene.problem_key(),
        )

    def kept(self, make: Any, *inputs: object, extra: int = 0) -> Any:
        return KEPT.get(key_of(self.key, *inputs), lambda: (make(), footprint(self.problem) + extra))[0]

    @property
    def notation(self) -> Notation:
        return NOTATIONS[self.view.notation]

    @property
    def start(self) -> Array:
        return np.array(self.settings.start)

    def own_weights(self, problem: Problem, w: Array) -> Array:
        """A pinned run's weights in the live run's coordinates."""
        return w if problem is self.problem else self.problem.weights_for(problem.coefficients(w))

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
    def frame(self) -> Frame:
        pinned = [self.own_weights(problem, np.array(pin.run.start)) for pin, problem in self.pins]
        starts, view = np.array([self.anchor, self.start, *pinned]), self.view
        how: dict[str, Any] = {
            "plane": view.plane,
            "window": view.window,
            "zoom": view.zoom,
            "log": view.log_height,
        }
        distinct = sorted({tuple(start) for start in starts.tolist()})
        return self.kept(
            lambda: frame(self.problem, starts, **how), "frame", self.anchor.tolist(), distinct, how
        )

    @lazy
    def frame_key(self) -> str:
        """Equal for equal frames, however they came about."""
        f = self.frame
        return key_of(self.key, f.centre.tolist(), f.half.tolist(), f.weights, f.base, f.top, f.log)

    @lazy
    def loss_axis(self) -> LossAxis:
        shown = self.frame, self.anchor, self.view.hide_optimum
        return self.kept(lambda: loss_axis(*shown), "loss", self.frame_key, self.anchor.tolist(), shown[2])

    @lazy
    def data_view(self) -> DataView | None:
        heights = self._data_heights
        return self.kept(lambda: data_view(self.problem, heights), "data", heights)

    @lazy
    def _data_heights(self) -> tuple[float, ...]:
        return self.kept(lambda: starting_heights(self.problem, self.anchor), "heights", self.anchor.tolist())

    @property
    def data_key(self) -> str:
        return key_of(self.key, self._data_heights)

    @lazy
    def stability(self) -> Stability:
        shape = self.settings.replace(lr=None, start=None, steps=0, seed=0)
        return self.kept(lambda: self.settings.stability(self.problem), "stability", shape)

    def _diagnosis(self, problem: Problem, settings: Settings, *which: object) -> Diagnosis:
        def make() -> Diagnosis:
            return Diagnosis(engine.run(problem, settings), None if which else self.stability)

        return self.kept(make, "run", settings, *which, extra=settings.steps * (problem.size + 2) * 16)

    @lazy
    def live(self) -> Diagnosis:
        return self._diagnosis(self.problem, self.settings)

    @lazy
    def pinned(self) -> list[Diagnosis]:
        return [self._diagnosis(problem, pin.run, pin.loss, pin.scaling) for pin, problem in self.pins]

    @property
    def length(self) -> int:
        """The steps on the step control."""
        return max(_span(run.trace) for run in (self.live, *self.pinned))

    @property
    def step(self) -> int:
        """The live run's step under the scrubber."""
        trace = self.live.trace
        return trace.result_step(0) if self.view.step is None else min(self.view.step, int(trace.ends[0]))

    @property
    def live_label(self) -> str:
        """What stands before the live run's rate."""
        rule = self.settings.method
        if not rule.rate:
            return f"live: {rule.title}"
        loss = self.problem.fit.options.loss if self.problem.fit else ""
        differences = [
            (any(pin.run.solver != rule.name for pin, _ in self.pins), rule.title),
            (loss and any(pin.loss != loss for pin, _ in self.pins), loss and LOSSES[loss].formula),
        ]
        return "live:" + "".join(f" {text}," for differs, text in differences if differs)

    def label(self, pin: Pin) -> str:
        """A pinned run's name: its rate, and whatever else sets it apart from the live run."""
        run, live, fit = pin.run, self.settings, self.problem.fit
        differences = [
            (run.solver != live.solver or not run.method.rate, run.method.title),
            (bool(run.method.rate), f"{self.notation.lr} = {number(run.lr or 0, 4)}"),
            (
                run.hyperparameters.get("beta") not in (None, live.hyperparameters.get("beta")),
                f"β = {run.hyperparameters.get('beta')}",
            ),
            (fit and pin.loss != fit.options.loss, LOSSES[pin.loss].formula),
            (
                fit and pin.scaling != fit.options.scaling,
                SCALINGS[pin.scaling].lower(),
            ),
            (run.schedule != live.schedule, f"{run.schedule} rate"),
            (run.order != live.order and run.is_stochastic(self.problem.rows), f"{run.order} order"),
        ]
        name = ", ".join(text for differs, text in differences if differs)
        return f"{pin.label or 'before'}: {name}" if pin.label or pin.ghost else name


def _span(trace: engine.Trace) -> int:
    """A run that a stopping rule ended would be a sliver among all the steps that it was allowed."""
    steps = trace.settings.steps
    return (
        min(steps, max(20, 2 * int(trace.ends[0]))) if trace.stops[0] in ("gradient", "patience") else steps
    )
