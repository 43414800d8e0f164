"""Steps straight down the gradient."""

from gdviz.numerics.objective import Array, Objective
from gdviz.solvers.base import State, Update, solver

PLAIN = {"recurrence": lambda h: (1 + h, h), "limit": lambda: 2}


@solver("Gradient descent", "Plain", "{w} ← {w} − {lr}∇{E}", **PLAIN)
def gd(problem: Objective, w: Array, lr: Array, state: State) -> Update:
    return w - lr * problem.gradient(w), state


@solver("Stochastic (SGD)", "Plain", "{w} ← {w} − {lr}∇{E}(batch)", batch_size=1, **PLAIN)
def sgd(problem: Objective, w: Array, lr: Array, state: State) -> Update:
    """The same rule. The engine hands it a problem made of the batch's rows alone."""
    return gd(problem, w, lr, state)


@solver("One weight at a time", "Plain", "{w}ᵢ ← {w}ᵢ − {lr} ∂{E}/∂{w}ᵢ, in turn", effort=lambda size: size)
def sequential(problem: Objective, w: Array, lr: Array, state: State) -> Update:
    """What a loop without a temporary does: each weight sees the earlier ones' new values."""
    w = w.copy()
    for i in range(w.shape[-1]):
        w[:, i] -= lr[:, i] * problem.gradient(w)[:, i]
    return w, state
