"""A loss given as a Python function, and the check of a gradient that comes with it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gdviz import limits
from gdviz.errors import InputError
from gdviz.frozen import native
from gdviz.lazy import lazy
from gdviz.numerics import trust_region, windows
from gdviz.numerics.arrays import Array, Mask, Window
from gdviz.numerics.classification import is_regular, local_kinds
from gdviz.numerics.objective import Optimum
from gdviz.problems.base import Problem
from gdviz.text import Notation, count, number, point

NUDGE = 6e-6  # the cube root of the rounding error, at which a central difference is most exact
CHECKED_POINTS = 6  # one point can hide a mistake: at zero, a missing factor w changes nothing
AGREES = 2e-3  # a gradient within this share of the measured slope is right; float32 gives no more

Callback = Callable[[Array], Any]


class Function(Problem):
    """Without a given gradient, and always for the Hessian, it takes central differences."""

    smooth = False  # nothing is known of it

    @np.errstate(all="ignore")
    def __init__(self, loss: Callback, start: Array, gradient: Callback | None = None) -> None:
        self._loss, self._gradient, self._start = loss, gradient, start
        value = _numbers(loss(start.copy()), "loss")
        if value.size != 1:
            raise InputError(f"The loss must return one number, but it returns {value.size}. Sum or average.")
        if not np.isfinite(value).all():
            raise InputError(f"The loss has no finite value at the start {point(start)}. Start elsewhere.")
        if gradient and (size := _numbers(gradient(start.copy()), "gradient").size) != self.size:
            raise InputError(f"The gradient returns {count(size, 'number')}, but the start has {self.size}.")

    @property
    def size(self) -> int:
        return len(self._start)

    @property
    def cost(self) -> int:
        return 3000 * (1 if self._gradient else 2 * self.size)  # each point is a call of Python's

    @property
    def default_start(self) -> Array:
        return self._start

    def loss(self, w: Array) -> Array:
        return _at_each(self._loss, w, 1)[..., 0]

    def gradient(self, w: Array) -> Array:
        return _at_each(self._gradient, w, self.size) if self._gradient else self.slopes(w)

    def slopes(self, w: Array, nudge: float = NUDGE) -> Array:
        """The gradient as measured on the loss."""
        return self._differences(lambda points: self.loss(points)[..., None], w, nudge)[..., 0]

    def hessian(self, w: Array) -> Array:
        rough = self._differences(self.gradient, w, 20 * NUDGE)
        return (rough + rough.mT) / 2

    def _differences(self, function: Callable[[Array], Array], w: Array, nudge: float) -> Array:
        nudges = nudge * (np.abs(w) + self._units)[..., None]
        offsets = nudges * np.eye(self.size)
        return (function(w[..., None, :] + offsets) - function(w[..., None, :] - offsets)) / (2 * nudges)

    @lazy
    def _units(self) -> Array:
        """A small start tells of small weights; one of zero tells nothing."""
        return np.where(self._start == 0, 1, np.minimum(np.abs(self._start), 1))

    def find_optimum(self) -> Optimum:
        """Only downhill from the start, since each value costs a call."""
        scale = np.abs(self._start) + self._units
        end = trust_region.minimize(self, self._start[None], scale)
        if is_regular(self, end, scale[None])[0] and local_kinds(self, end, scale)[0] == "minimum":
            note = "This is the minimum downhill from the start. gdviz has not looked for lower ones."
            return Optimum("numerical", end[0], float(self.loss(end[0])), note)
        return Optimum("unknown", note="No minimum was found downhill from the start.")

    @lazy
    def window(self) -> Window:
        """Holds the start and the minimum."""
        best = self._start if self.optimum.weights is None else self.optimum.weights
        way = np.abs(best - self._start)
        reach = np.maximum(1.3 * way, 0.4 * way.max()) if way.any() else 2 * (np.abs(best) + self._units)
        return windows.window_round(best, reach)

    def names(self, notation: Notation) -> list[str]:
        return [notation.weight(index) for index in range(self.size)]


def _numbers(value: Any, what: str) -> Array:
    if isinstance(value, list | tuple):
        return np.concatenate([np.zeros(0), *(_numbers(entry, what) for entry in value)])
    if isinstance(value, str) or value is None:
        raise InputError(f"The {what} must be numbers, not {value!r:.40}.")
    try:
        return np.asarray(native(value), float).ravel()
    except (TypeError, ValueError):
        raise InputError(f"The {what} must be real numbers, not {value!r:.40}.") from None


@np.errstate(all="ignore")
def _at_each(function: Callback, w: Array, size: int) -> Array:
    points = np.reshape(w, (-1, np.shape(w)[-1]))
    values = np.full((len(points), size), np.nan)
    for index in np.flatnonzero(np.isfinite(points).all(axis=1)):
        try:
            value = function(points[index].copy())
        except OverflowError:
            value = np.inf
        except (ValueError, ZeroDivisionError):  # math.log raises where NumPy gives NaN
            continue
        values[index] = _numbers(value, "result") if not isinstance(value, complex) else np.nan
    return values.reshape(*np.shape(w)[:-1], size)


@np.errstate(all="ignore")
def gradient_fault(problem: Function) -> str | None:
    """What is wrong with the given gradient, measured at the start and at points near it."""
    start = problem.default_start
    offsets = np.random.RandomState(0).uniform(-0.3, 0.3, (CHECKED_POINTS, problem.size))
    points = np.vstack([start + offsets * (np.abs(start) + problem._units), start])
    given = problem.gradient(points)
    # A loss in float32 needs a long nudge and a sharp one a short nudge, so any of them may confirm it.
    slopes = np.array([problem.slopes(points, nudge) for nudge in (3000 * NUDGE, 100 * NUDGE, NUDGE)])
    changes = np.abs(np.diff(slopes, axis=0))
    measured = np.where(changes[1] < changes[0], slopes[2], slopes[1])
    noise = 1e-12 * np.abs(problem.loss(points))[:, None] / NUDGE
    slack = AGREES * np.abs(measured) + 3 * changes.min(axis=0) + noise
    usable = np.isfinite(slopes).all(axis=0)
    usable[-1] = False  # a start is often on a kink, where any slope between the two sides is right
    wrong = usable & ~(np.abs(given - slopes).min(axis=0) <= slack)
    faults = [
        _fault(index, points, given, measured, slack, usable[:, index])
        for index in np.flatnonzero(wrong.sum(axis=0) >= 2).tolist()
    ]
    return " ".join(["The gradient does not match the loss.", *faults[:4]]) if faults else None


def _fault(index: int, points: Array, given: Array, measured: Array, slack: Array, usable: Mask) -> str:
    points, given, measured, slack = points[usable], given[usable], measured[usable], slack[usable]
    own, true, name = given[:, index], measured[:, index], f"gradient[{index}]"
    factor = float(own @ true / (true @ true))
    if not own.any():
        return f"{name} is always 0, but the loss does depend on w[{index}]."
    if (np.abs(own - factor * true) <= 2 * abs(factor) * slack[:, index]).all():
        if abs(factor + 1) < 2 * AGREES:
            return f"{name} has the wrong sign."
        return f"{name} is {number(factor)} times the true slope."
    for other in range(measured.shape[1]):
        if (np.abs(own - measured[:, other]) <= slack[:, other]).all():
            return f"{name} is the slope by w[{other}], not by w[{index}]."
    worst = int(np.nan_to_num(np.abs(own - true) / slack[:, index], nan=np.inf).argmax())
    values = f"{number(own[worst], 4)}, but the loss has the slope {number(true[worst], 4)}"
    return f"At {point(points[worst])}, {name} is {values}."


def function(loss: Callback, start: Any, gradient: Callback | None = None) -> Problem:
    """A loss given as a Python function.

    Args:
        loss: Takes the weights as a 1-D array, and returns one number.
        start: The first weights, which also tell how many there are.
        gradient: Takes the same array, and returns a number for each weight. It is checked against the loss,
            and an InputError names each component that is off. By default, slopes are measured on the loss.

    Returns:
        A problem for `descend`, `sweep` or `replay`.

    Example:
        >>> function(lambda w: (w[0] - 3) ** 2 + w[1] ** 2, [0, 1]).optimum.weights.round(4).tolist()[0]
        3.0
    """
    if not callable(loss) or not (gradient is None or callable(gradient)):
        raise InputError("The loss and the gradient must be functions of the weights. For text, use formula.")
    first = _numbers(start, "start")
    if not (len(first) and np.isfinite(first).all()):
        raise InputError("The start must be finite numbers, one for each weight, such as [0, 0].")
    limits.require(len(first), limits.WEIGHTS, "weights", "Hold some of them fixed.")
    problem = Function(loss, first, gradient)
    if gradient and (fault := gradient_fault(problem)):
        raise InputError(fault)
    return problem
