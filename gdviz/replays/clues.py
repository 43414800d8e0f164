"""What can be seen in a log that no rule explains. Each sentence is an observation."""

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.numerics.quadratic import norm
from gdviz.problems.base import Problem
from gdviz.replays import thresholds
from gdviz.replays.observed import Observed
from gdviz.text import listing, number, point

OTHER_DATA = "The log seems to be from other data, or from other columns of it."


def angle(problem: Problem, before: Array, after: Array) -> float | None:
    """Between a step and the way straight downhill, in degrees."""
    step, downhill = after - before, -problem.gradient(before)
    cosine = step @ downhill / (norm(step) * norm(downhill))
    return float(np.degrees(np.arccos(np.clip(cosine, -1, 1)))) if np.isfinite(cosine) else None


def is_at_optimum(problem: Problem, w: Array, error: Array) -> bool:
    """Whether the loss is level there, as far as the log's digits can tell."""
    step = problem.newton_step(w[None])[0]
    return bool((np.abs(step) <= thresholds.MARGIN * error + thresholds.SETTLED * np.abs(w).max()).all())


def clue(problem: Problem, seen: Observed, names: list[str]) -> str:
    if seen.constant.all():
        return "The weights never move: the update is lost, or its steps are below the digits of the log."
    if (np.abs(np.diff(seen.weights, axis=0)) < 3 * seen.rounding[1:]).all():
        return "No step changes a weight by more than 1 in its last digit. Log more digits."
    if seen.constant.any():
        still = listing(name for name, constant in zip(names, seen.constant, strict=True) if constant)
        return f"The log shows no change in {still}. If that is an array, log a copy of it."
    if rates := _own_rates(problem, seen):
        each = listing(
            f"{number(rate)} for {name}" for name, rate in list(zip(names, rates, strict=True))[:6]
        )
        return (
            f"Each weight follows its gradient at a rate of its own: {each}. Check their factors and signs."
        )
    end = seen.weights[-1]
    if is_at_optimum(problem, end, seen.error[-1]):
        return "It does end where the loss is level, so it may be a correct method that gdviz does not know."
    if problem.rows and _descends_another_bowl(seen):
        return f"{OTHER_DATA} It is gradient descent, but on another error surface."
    moves = norm(np.diff(seen.weights, axis=0)) / seen.gaps
    if problem.rows and moves[len(moves) * 3 // 4 :].max() < thresholds.SETTLED * moves.max():
        return f"{OTHER_DATA} It settles at {point(end)}, where this loss is not level."
    return ""


def _own_rates(problem: Problem, seen: Observed) -> list[float]:
    if seen.gaps.max() > 1 or len(seen.gaps) < 4:
        return []
    head = seen.head(thresholds.CHECKS[0])
    gradients, moves = problem.gradient(head.weights[:-1]), -np.diff(head.weights, axis=0)
    rates = np.sum(gradients * moves, axis=0) / np.sum(gradients**2, axis=0)
    off = np.abs(rates * gradients - moves).max(axis=0)
    return rates.tolist() if (off < thresholds.SETTLED * np.abs(moves).max(axis=0)).all() else []


def _descends_another_bowl(seen: Observed) -> bool:
    """On any quadratic, a move of plain descent is a fixed symmetric matrix times the distance to go."""
    head, size = seen.head(thresholds.CHECKS[0]), seen.weights.shape[1]
    if np.ptp(head.gaps) or len(head.gaps) < size + 3 or np.abs(head.weights).max() > 1e100:
        return False
    moves = np.diff(head.weights, axis=0)
    terms = np.column_stack([head.weights[:-1], np.ones(len(moves))])
    symmetric = [
        np.outer(a, b) + np.outer(b, a) for i, a in enumerate(np.eye(size)) for b in np.eye(size)[i:]
    ]
    if len(symmetric) > 100:
        return False
    columns = [terms[:, :-1] @ matrix for matrix in symmetric] + [
        np.outer(terms[:, -1], a) for a in np.eye(size)
    ]
    design = np.array(columns).reshape(len(columns), -1).T
    off = design @ np.linalg.lstsq(design, moves.ravel())[0] - moves.ravel()
    return bool(
        np.abs(off).max()
        < thresholds.MARGIN * 2 * head.error.max() + thresholds.STEP_SHARE * np.abs(moves).max()
    )
