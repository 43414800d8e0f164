"""The proximal gradient method, or ISTA (Daubechies, Defrise and De Mol, 2004)."""

from gdviz.numerics.arrays import Array
from gdviz.numerics.objective import Objective
from gdviz.solvers.base import State, Update
from gdviz.solvers.plain import GradientDescent


class Proximal(GradientDescent):
    """A gradient step on the smooth part, then soft thresholding. Without lasso it is plain descent."""

    name, title = "proximal", "Proximal (for lasso)"
    noun = "proximal descent"
    uses_prox = True
    latex = r"\w \leftarrow \operatorname{shrink}_{\lr \lambda}(\w - \lr \nabla \E_\text{smooth})"

    def step(self, problem: Objective, w: Array, lr: Array, state: State) -> Update:
        return problem.prox(w - lr * problem.smooth_gradient(w), lr), state

    def source(self) -> None:  # type: ignore[override]
        return None
