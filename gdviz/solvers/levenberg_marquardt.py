"""The damped Gauss–Newton method of Levenberg (1944) and Marquardt (1963), with Moré's scaling (1978)."""

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective
from gdviz.problems.base import Problem
from gdviz.solvers.base import State, Update
from gdviz.solvers.curvature import Searching

TRIES = 40  # of a larger damping, which by then has shrunk the step to nothing


class LevenbergMarquardt(Searching):
    """J is the Jacobian of the residuals r, and D has the largest length so far of each of its columns."""

    name, title = "levenberg_marquardt", "Levenberg–Marquardt"
    rescues = 3
    latex = r"\w \leftarrow \w - (J^\top J + \lambda D^2)^{-1} J^\top r"

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        residuals, jacobian = (np.nan_to_num(part, posinf=0, neginf=0) for part in problem.residuals(w))
        lengths = np.maximum(state.get("lengths", 0), np.hypot.reduce(jacobian, axis=1))
        scale = np.where(lengths > 0, lengths, 1)
        left, singular, right = np.linalg.svd(jacobian / scale[:, None], full_matrices=False)
        pull = singular * np.vecmat(residuals, left)

        damping, before = state.get("damping", np.full((len(w), 1), 1e-3)), problem.loss(w)
        for _ in range(TRIES):
            moved = w - np.vecmat(pull / (singular**2 + damping), right) / scale
            lower = (problem.loss(moved) <= before)[:, None]
            if lower.all():
                break
            damping = np.where(lower, damping, 8 * damping)
        return np.where(lower, moved, w), {"lengths": lengths, "damping": np.clip(damping / 5, 1e-26, 1e26)}

    def skip(self, problem: Problem) -> str | None:
        if not problem.has_residuals:
            return "Levenberg–Marquardt needs a sum of squared residuals on data. Choose BFGS for this loss."
        return None
