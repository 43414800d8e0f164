"""Steps that remember their direction, in PyTorch's form."""

from gdviz.numerics.objective import Array, Objective
from gdviz.solvers.base import State, Update, solver


@solver(
    "Momentum",
    "Momentum",
    "v ← βv + ∇{E},  {w} ← {w} − {lr}v",
    recurrence=lambda h, beta: (1 - beta + h, h),
    limit=lambda beta: 2 * (1 + beta),
    usual_rate=0.3,
)
def momentum(problem: Objective, w: Array, lr: Array, state: State, *, beta: float = 0.9) -> Update:
    """Polyak's heavy ball (1964)."""
    velocity = beta * state.get("velocity", 0) + problem.gradient(w)
    return w - lr * velocity, {"velocity": velocity}


@solver(
    "Nesterov",
    "Momentum",
    "v ← βv + ∇{E},  {w} ← {w} − {lr}(∇{E} + βv)",
    recurrence=lambda h, beta: (1 - beta + (1 + beta) * h, (1 + beta) * h),
    limit=lambda beta: 2 * (1 + beta) / (1 + 2 * beta),
    usual_rate=0.3,
)
def nesterov(problem: Objective, w: Array, lr: Array, state: State, *, beta: float = 0.9) -> Update:
    """Nesterov (1983): the step looks ahead to where the velocity is going."""
    gradient = problem.gradient(w)
    velocity = beta * state.get("velocity", 0) + gradient
    return w - lr * (gradient + beta * velocity), {"velocity": velocity}
