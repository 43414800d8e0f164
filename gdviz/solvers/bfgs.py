"""The quasi-Newton method of Broyden, Fletcher, Goldfarb and Shanno (1970)."""

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective
from gdviz.solvers.base import State, Update
from gdviz.solvers.curvature import Searching, dot, ratio, search


class BFGS(Searching):
    """B estimates the inverse Hessian from the steps so far. It starts afresh on each new batch."""

    name, title = "bfgs", "BFGS"
    rescues = 2
    latex = r"\w \leftarrow \w - t B \nabla \E \text{, with } B \approx H^{-1}"

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        gradient, identity = problem.gradient(w), np.eye(w.shape[-1])
        inverse = np.tile(identity, (len(w), 1, 1))
        if state.get("problem") is problem:
            s, y = w - state["w"], gradient - state["gradient"]
            rho = ratio(np.ones_like(s[:, :1]), dot(s, y).clip(0))[..., None]
            left = identity - rho * s[:, :, None] * y[:, None, :]
            updated = left @ state["inverse"] @ left.mT + rho * s[:, :, None] * s[:, None, :]
            # Start afresh where the last step went nowhere, or rounding has spoilt the estimate.
            usable = s.any(axis=-1) & (dot(gradient, np.matvec(updated, gradient))[:, 0] > 0)
            inverse[usable] = updated[usable]
        moved = search(problem, w, gradient, -np.matvec(inverse, gradient))
        return moved, {"problem": problem, "w": w, "gradient": gradient, "inverse": inverse}

    def effort(self, size: int) -> int:
        return 8 + 2 * size
