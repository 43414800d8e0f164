"""Steps that use the curvature to choose their own length."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective
from gdviz.problems.base import Problem
from gdviz.solvers.base import Solver, State, Update
from gdviz.solvers.theory import Batches, Recurrence, Stability, no_batch_limit, no_global_limit


def dot(a: Array, b: Array) -> Array:
    return (a * b).sum(axis=-1, keepdims=True)


def ratio(top: Array, bottom: Array) -> Array:
    """top / bottom, or 0 where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom != 0)


def search(problem: Objective, w: Array, gradient: Array, direction: Array) -> Array:
    """Go to the bottom of the parabola along `direction`, which is exact on a quadratic."""
    slope = dot(gradient, direction)
    if quadratic := problem.quadratic:
        arrived = quadratic.gap(w) <= quadratic.rounding_error  # from there on, the direction is noise
        return w - ratio(slope, 2 * quadratic.gap_of(direction)[:, None]) * direction * ~arrived[:, None]
    curvature = np.abs(dot(direction, np.matvec(problem.hessian(w), direction)))
    length = np.where(curvature > 0, ratio(-slope, curvature), 1.0)
    before = problem.loss(w)[:, None]
    # On a nearly straight slope, the parabola's bottom is too far off for halving to come back from.
    longest = np.where(before == 0, np.inf, 1e9 * np.abs(ratio(before, slope)))
    for _ in range(60):  # elsewhere the parabola can overshoot, so halve until the loss has really fallen
        enough = problem.loss(w + length * direction)[:, None] <= before + 1e-4 * length * slope
        failed = ~enough & (before + length * slope < before)
        if not failed.any():
            break
        length = np.where(failed, np.minimum(length / 2, longest), length)
    return w + length * direction * enough


class Searching(Solver):
    """A solver that searches for the length of each step, so that the loss never rises."""

    family, rate, never_rises = "Curvature", None, True

    def effort(self, size: int) -> int:
        return 6 + size

    def skip(self, problem: Problem) -> str | None:
        if problem.is_quadratic and not problem.quadratic:
            return "This quadratic falls for ever along some lines, so a search has no lowest point to go to."
        return None

    def why_it_rests(self, kind: str) -> str:
        return "Its search finds no lower point along its direction." if kind == "slope" else ""


class LineSearch(Searching):
    name, title = "line_search", "Line search"
    noun = "line search"
    latex = r"\w \leftarrow \w - t \nabla \E \text{, with the best } t"

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        gradient = problem.gradient(w)
        return search(problem, w, gradient, -gradient), state


class ConjugateGradient(Searching):
    """Polak and Ribière (1969), starting afresh on each new batch, or if the direction goes uphill."""

    name, title = "conjugate_gradient", "Conjugate gradient"
    noun = "conjugate gradient"
    latex = r"p \leftarrow \gamma p - \nabla \E, \quad \w \leftarrow \w + t p \text{, with the best } t"

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        gradient = problem.gradient(w)
        direction = -gradient
        if state.get("problem") is problem:
            last = state["gradient"]
            gamma = np.maximum(0, ratio(dot(gradient, gradient - last), dot(last, last)))
            conjugate = direction + gamma * state["direction"]
            direction = np.where(dot(conjugate, gradient) < 0, conjugate, direction)
        state = {"problem": problem, "gradient": gradient, "direction": direction}
        return search(problem, w, gradient, direction), state


class Newton(Solver):
    name, title, family, rate = "newton", "Newton", "Curvature", "full step"
    noun = "Newton's method"
    latex = r"\w \leftarrow \w - \lr H^{-1} \nabla \E"

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        return w - lr * problem.newton_step(w), state

    def effort(self, size: int) -> int:
        return 4 + size

    def skip(self, problem: Problem) -> str | None:
        if problem.is_quadratic and not problem.hessian(problem.default_start).any():
            return "This loss has no curvature for Newton's method to divide by."
        return None

    @property
    def memory(self) -> float:
        return 0

    def safe_rate(self, problem: Problem, start: Array, batches: Batches | None) -> float:
        return 0.1 if batches else 1.0

    def trusts_safe_rate(self, problem: Problem, start: Array, batches: Batches | None) -> bool:
        return problem.quadratic is not None

    def stability(self, problem: Problem, batches: Batches | None) -> Stability:
        if not problem.quadratic:
            return no_global_limit(problem)
        if batches:
            return no_batch_limit()
        note = "Newton's step already points at the optimum, so it is stable while {lr} < 2."
        return Stability(note, limit=2, smooth_below=1, best=1)

    def recurrence(self, rates: Array, eigenvalues: Array) -> Recurrence:
        h = rates * np.ones_like(eigenvalues)
        return Recurrence(h, 1 + h, h, 2)

    def local_limit(self, hessians: Array) -> Array:
        return np.full(len(hessians), 2.0)

    def why_it_runs_away(self, rate: float) -> str:
        return (
            "Where the loss is nearly straight, dividing by its curvature gives a huge step."
            if rate < 2
            else ""
        )

    def why_it_rests(self, kind: str) -> str:
        if kind == "saddle":
            return "Newton's method seeks any level point, not only a minimum."
        return "Newton's step needs curvature, and finds none to use here."

    def cures(self, problem: Problem) -> Iterator[dict[str, Any]]:
        if not problem.quadratic:
            yield {"solver": "line_search"}


class ClosedForm(Solver):
    """One jump to the optimum; the one of least norm, if there are many."""

    name, title, family, rate, iterative = "closed_form", "Closed form", "Curvature", None, False
    noun = "the closed form"
    never_rises, rescues = True, 1
    latex = r"\text{solve } \nabla \E = 0"

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        assert problem.quadratic
        return np.broadcast_to(problem.quadratic.minimum, w.shape), state

    def skip(self, problem: Problem) -> str | None:
        if not problem.quadratic:
            return "Only a quadratic loss with a minimum has a closed form. Choose a solver that takes steps."
        return None
