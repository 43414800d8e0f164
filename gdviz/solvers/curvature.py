"""Steps that use the curvature to choose their own length."""

import numpy as np

from gdviz.numerics.objective import Array, Objective
from gdviz.problems.base import Problem
from gdviz.solvers.base import State, Update, solver
from gdviz.solvers.plain import PLAIN


def dot(a: Array, b: Array) -> Array:
    return (a * b).sum(axis=-1, keepdims=True)


def ratio(top: Array, bottom: Array) -> Array:
    """top / bottom, or 0 where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom != 0)


def search(problem: Objective, w: Array, gradient: Array, direction: Array) -> Array:
    """Go to the bottom of the parabola along `direction`, which is exact on a quadratic."""
    slope = dot(gradient, direction)
    if quadratic := problem.quadratic:
        arrived = (quadratic.gap(w) <= quadratic.rounding_error)[
            :, None
        ]  # from there on, the direction is rounding noise
        return w - ratio(slope, 2 * quadratic.gap_of(direction)[:, None]) * direction * ~arrived
    bend = np.abs(dot(direction, np.matvec(problem.hessian(w), direction)))
    length = np.where(bend > 0, ratio(-slope, bend), 1.0)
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


def bottomless(problem: Problem) -> str | None:
    if problem.is_quadratic and not problem.quadratic:
        return (
            "This quadratic falls for ever along some lines, so a line search has no lowest point to go to."
        )
    return None


def no_formula(problem: Problem) -> str | None:
    if not problem.quadratic:
        return "Only a quadratic loss with a minimum has a closed form. Choose a solver that takes steps."
    return None


def no_curvature(problem: Problem) -> str | None:
    if problem.is_quadratic and not problem.hessian(problem.default_start).any():
        return "This loss has no curvature for Newton's method to divide by."
    return None


SEARCH = {"rate": None, "effort": lambda size: 6 + size, "skip": bottomless}


@solver("Line search", "Curvature", "{w} ← {w} − t∇{E}, with the best t", **SEARCH)
def line_search(problem: Objective, w: Array, lr: Array, state: State) -> Update:
    gradient = problem.gradient(w)
    return search(problem, w, gradient, -gradient), state


@solver("Conjugate gradient", "Curvature", "p ← γp − ∇{E},  {w} ← {w} + tp, with the best t", **SEARCH)
def conjugate_gradient(problem: Objective, w: Array, lr: Array, state: State) -> Update:
    """Polak and Ribière (1969), starting afresh on each new batch, or if the direction goes uphill."""
    gradient = problem.gradient(w)
    direction = -gradient
    if state.get("problem") is problem:
        last = state["gradient"]
        carried = np.maximum(0, ratio(dot(gradient, gradient - last), dot(last, last))) * state["direction"]
        direction = direction + carried * (dot(direction + carried, gradient) < 0)
    state = {"problem": problem, "gradient": gradient, "direction": direction}
    return search(problem, w, gradient, direction), state


@solver(
    "Newton",
    "Curvature",
    "{w} ← {w} − {lr} H⁻¹∇{E}",
    rate="share",
    effort=lambda size: 4 + size,
    skip=no_curvature,
    **PLAIN,
)
def newton(problem: Objective, w: Array, lr: Array, state: State) -> Update:
    return w - lr * problem.newton_step(w), state


@solver("Closed form", "Curvature", "solve ∇{E} = 0", rate=None, skip=no_formula)
def closed_form(problem: Problem, w: Array, lr: Array, state: State) -> Update:
    """One jump to the optimum; the one of least norm, if there are many."""
    assert problem.optimum.weights is not None
    return np.broadcast_to(problem.optimum.weights, w.shape), state
