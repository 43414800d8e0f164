"""Steps that each weight sizes for itself. The rules and defaults are PyTorch's; Lion's are its paper's."""

import numpy as np

from gdviz.numerics.objective import Array, Objective
from gdviz.solvers.base import State, Update, solver

ADAPTIVE = {"rate": "length", "adaptive": True, "effort": lambda size: 3}


def average(old: Array | float, new: Array, keep: float) -> Array:
    """A running average that keeps this share of its past."""
    return keep * old + (1 - keep) * new


def moments(g: Array, state: State, beta: float, beta2: float) -> tuple[int, Array, Array]:
    """The step number, and the running averages of the gradient and of its square."""
    return (
        state.get("t", 0) + 1,
        average(state.get("m", 0), g, beta),
        average(state.get("v", 0), g * g, beta2),
    )


@solver("AdaGrad", "Adaptive", "s ← s + (∇{E})²,  {w} ← {w} − {lr}∇{E} / √s", usual_rate=5, **ADAPTIVE)
def adagrad(problem: Objective, w: Array, lr: Array, state: State, *, eps: float = 1e-10) -> Update:
    """Duchi, Hazan and Singer (2011)."""
    g = problem.gradient(w)
    squares = state.get("squares", 0) + g * g
    return w - lr * g / (np.sqrt(squares) + eps), {"squares": squares}


@solver(
    "RMSProp", "Adaptive", "v ← β₂v + (1−β₂)(∇{E})²,  {w} ← {w} − {lr}∇{E} / √v", usual_rate=0.3, **ADAPTIVE
)
def rmsprop(
    problem: Objective, w: Array, lr: Array, state: State, *, beta2: float = 0.99, eps: float = 1e-8
) -> Update:
    """Tieleman and Hinton (2012)."""
    g = problem.gradient(w)
    v = average(state.get("v", 0), g * g, beta2)
    return w - lr * g / (np.sqrt(v) + eps), {"v": v}


@solver(
    "AdaDelta", "Adaptive", "Δ = ∇{E} · rms(Δ) / rms(∇{E}),  {w} ← {w} − {lr}Δ", usual_rate=30, **ADAPTIVE
)
def adadelta(
    problem: Objective, w: Array, lr: Array, state: State, *, beta2: float = 0.9, eps: float = 1e-6
) -> Update:
    """Zeiler (2012)."""
    g, past = problem.gradient(w), state.get("past", 0)
    v = average(state.get("v", 0), g * g, beta2)
    delta = np.sqrt(past + eps) / np.sqrt(v + eps) * g
    return w - lr * delta, {"v": v, "past": average(past, delta * delta, beta2)}


@solver("Adam", "Adaptive", "m, v average ∇{E}, (∇{E})²;  {w} ← {w} − {lr} m̂ / √v̂", **ADAPTIVE)
def adam(
    problem: Objective,
    w: Array,
    lr: Array,
    state: State,
    *,
    beta: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
) -> Update:
    """Kingma and Ba (2015). The averages start at zero; the hats undo that bias."""
    t, m, v = moments(problem.gradient(w), state, beta, beta2)
    m_hat, v_hat = m / (1 - beta**t), v / (1 - beta2**t)
    return w - lr * m_hat / (np.sqrt(v_hat) + eps), {"t": t, "m": m, "v": v}


@solver("AdamW", "Adaptive", "{w} ← (1 − {lr}λ){w} − {lr} m̂ / √v̂", **ADAPTIVE)
def adamw(
    problem: Objective,
    w: Array,
    lr: Array,
    state: State,
    *,
    beta: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
    weight_decay: float = 0.01,
) -> Update:
    """Loshchilov and Hutter (2019): Adam, with the weights shrunk apart from the gradient."""
    moved, state = adam(problem, w, lr, state, beta=beta, beta2=beta2, eps=eps)
    return moved - lr * weight_decay * w, state


@solver("NAdam", "Adaptive", "{w} ← {w} − {lr}(βm̂ + (1−β)∇{E}) / √v̂,  β warming up", **ADAPTIVE)
def nadam(
    problem: Objective,
    w: Array,
    lr: Array,
    state: State,
    *,
    beta: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
) -> Update:
    """Dozat (2016): Adam with Nesterov's look-ahead."""
    g = problem.gradient(w)
    t, m, v = moments(g, state, beta, beta2)
    now, ahead = (beta * (1 - 0.96 ** (0.004 * step) / 2) for step in (t, t + 1))
    product = state.get("product", 1) * now
    m_hat = ahead * m / (1 - product * ahead) + (1 - now) * g / (1 - product)
    v_hat = v / (1 - beta2**t)
    return w - lr * m_hat / (np.sqrt(v_hat) + eps), {"t": t, "m": m, "v": v, "product": product}


@solver("RAdam", "Adaptive", "{w} ← {w} − {lr} r m̂ / √v̂;  at first {w} ← {w} − {lr} m̂", **ADAPTIVE)
def radam(
    problem: Objective,
    w: Array,
    lr: Array,
    state: State,
    *,
    beta: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
) -> Update:
    """Liu et al. (2020): plain momentum until v has seen enough gradients to be trusted."""
    t, m, v = moments(problem.gradient(w), state, beta, beta2)
    step = m / (1 - beta**t)
    most = 2 / (1 - beta2) - 1
    seen = most - 2 * t * beta2**t / (1 - beta2**t)
    if seen > 5:
        trust = ((seen - 4) * (seen - 2) * most / ((most - 4) * (most - 2) * seen)) ** 0.5
        step = step * trust * (1 - beta2**t) ** 0.5 / (np.sqrt(v) + eps)
    return w - lr * step, {"t": t, "m": m, "v": v}


@solver("Lion", "Adaptive", "{w} ← {w} − {lr} sign(βm + (1−β)∇{E})", usual_rate=0.1, **ADAPTIVE)
def lion(
    problem: Objective, w: Array, lr: Array, state: State, *, beta: float = 0.9, beta2: float = 0.99
) -> Update:
    """Chen et al. (2023). Here β₂ is the memory of the gradient itself."""
    g, m = problem.gradient(w), state.get("m", 0)
    return w - lr * np.sign(average(m, g, beta)), {"m": average(m, g, beta2)}
