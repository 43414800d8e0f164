"""Loops as students write them, in plain NumPy and with nothing from gdviz, and the logs that they keep."""

from dataclasses import dataclass, field

import numpy as np

MISTAKES = [
    "wrong_sign",
    "sequential_update",
    "frozen_weight",
    "swapped_gradients",
    "missing_feature",
    "stale_gradient",
    "accumulated_gradient",
    "broadcast",
    "overwritten_weights",
    "aliased_history",
    "summed_gradient",
]
SOLVERS = ["gd", "too_fast", "momentum", "nesterov", "adam", "rmsprop", "adagrad"]
HABITS = ["weight_decay", "step_decay", "cosine", "clipped", "averaged_momentum", "look_ahead"]
BATCHES = ["sgd", "ordered_batches", "shuffled_batches", "shuffled_momentum", "shuffled_adam", "epochs"]


@dataclass
class Homework:
    kind: str
    columns: dict
    lr: float  # in the student's own convention
    factor: float  # their gradient is this times that of RSS / 2n
    standardized: bool
    weights: np.ndarray = None
    arguments: dict = field(default_factory=dict)
    described: str = ""

    def problem(self):
        import gdviz

        return getattr(gdviz, self.kind)(self.columns, x=list(self.columns)[:-1], y="y")


def homework(seed, code):
    """Random data, a loop with this solver or mistake, and a log in a random style."""
    random = np.random.RandomState(seed)
    n, features = random.randint(20, 120), random.randint(1, 5)
    raw = random.normal(random.uniform(0.5, 3, features), random.uniform(0.7, 3, features), (n, features))
    slopes = random.uniform(0.5, 3, features) * random.choice([-1, 1], features)
    kind = "logistic" if random.rand() < 0.25 else "linear"
    if kind == "linear":
        y = raw @ slopes + random.uniform(1, 5) + random.normal(size=n)
    else:
        y = 1.0 * ((raw - raw.mean(axis=0)) @ slopes / 3 + random.logistic(size=n) > 0.4)
    # On centred columns the intercept is independent of the slopes, so some mistakes change nothing.
    standardized = random.rand() < 0.2 and code != "sequential_update"
    x = (raw - raw.mean(axis=0)) / raw.std(axis=0, ddof=random.randint(2)) if standardized else raw
    last = random.rand() < 0.4
    X = np.column_stack([x, np.ones(n)] if last else [np.ones(n), x])
    factor = random.choice([1, 2]) if kind == "linear" else 1
    limit = 2 / np.linalg.eigvalsh(X.T @ X / n)[-1] / factor * (4 if kind == "logistic" else 1)
    lr = limit * random.uniform(0.05, 0.45)
    if code == "too_fast":
        lr = limit * random.uniform(1.1, 1.5)
    elif code in ("wrong_sign", "accumulated_gradient", "aliased_history") or code in BATCHES:
        lr /= 8
    elif code == "summed_gradient":
        lr /= n
    if code in ("adam", "rmsprop", "adagrad", "shuffled_adam"):
        lr = random.choice([0.003, 0.01, 0.02, 0.05])
    lr = float(f"{lr:.2g}")
    start = np.zeros(features + 1) if random.rand() < 0.5 else random.normal(size=features + 1)

    style = random.choice(["exact", "float32", "4 decimals", "6 digits"])
    every = 1 if code in BATCHES else random.choice([1, 1, 1, 5, 10])
    precision = np.float32 if style == "float32" else float
    data = X.astype(precision), y.astype(precision), start.astype(precision)
    steps = random.randint(30, 100) if every == 1 else 10 * every
    with np.errstate(all="ignore"):
        rows = np.array(_train(code, *data, kind, lr, int(factor), steps, -1 if last else 0, random))
    after = random.rand() < 0.3  # the weights are appended after the update
    rows = rows[int(after) :: every]
    if style == "4 decimals":
        rows = rows.round(4)
    elif style == "6 digits":
        rows = np.array([[float(f"{value:.6g}") for value in row] for row in rows])
    arguments = {"at": list(range(0, every * len(rows), every))} if every > 1 else {}
    if code == "summed_gradient" or random.rand() < 0.5:
        arguments["lr"] = lr
    columns = {f"x{index + 1}": column for index, column in enumerate(raw.T)} | {"y": y}
    described = (
        f"{code} {seed}: {kind} {X.shape}, {style}, every {every}, {after=}, {last=}, {standardized=}, {lr=}"
    )
    return Homework(kind, columns, lr, factor, standardized, rows, arguments, described)


def _train(code, X, y, w, kind, lr, factor, steps, bias, random):
    def predict(w, X):
        return X @ w if kind == "linear" else 1 / (1 + np.exp(-X @ w))

    def gradient(w, rows=slice(None)):
        return factor * X[rows].T @ (predict(w, X[rows]) - y[rows]) / len(y[rows])

    history, n = [w.copy()], len(y)
    v, s, first, waiting = 0 * w, 0 * w, gradient(w), []
    beta, size = float(random.choice([0.5, 0.8, 0.9])), 1 if code == "sgd" else random.choice([4, 8, 10])
    for t in range(1, steps + 1):
        g = gradient(w)
        if code in BATCHES:
            if not len(waiting):
                waiting = np.arange(n) if code == "ordered_batches" else random.permutation(n)
            g, waiting = gradient(w, waiting[:size]), waiting[size:]
        match code:
            case "momentum" | "shuffled_momentum":
                v = beta * v - lr * g
                w = w + v
            case "averaged_momentum":
                v = beta * v + (1 - beta) * g
                w = w - lr * v
            case "nesterov":
                v = beta * v + g
                w = w - lr * (g + beta * v)
            case "look_ahead":
                v = beta * v - lr * gradient(w + beta * v)
                w = w + v
            case "adam" | "shuffled_adam":
                v, s = 0.9 * v + 0.1 * g, 0.999 * s + 0.001 * g**2
                w = w - lr * (v / (1 - 0.9**t)) / (np.sqrt(s / (1 - 0.999**t)) + 1e-8)
            case "rmsprop":
                s = 0.9 * s + 0.1 * g**2
                w = w - lr * g / (np.sqrt(s) + 1e-7)
            case "adagrad":
                s = s + g**2
                w = w - lr * g / (np.sqrt(s) + 1e-8)
            case "weight_decay":
                w = w - lr * (g + 0.05 * w)
            case "step_decay":
                w = w - lr * 0.5 ** ((t - 1) // 20) * g
            case "cosine":
                w = w - lr * float(1 + np.cos(np.pi * (t - 1) / steps)) / 2 * g
            case "clipped":
                w = w - lr * g * min(1, np.linalg.norm(first) / 3 / np.linalg.norm(g))
            case "epochs":
                order = random.permutation(n)
                for begin in range(0, n, size):
                    w = w - lr * gradient(w, order[begin : begin + size])
            case "wrong_sign":
                w = w + lr * g
            case "sequential_update":
                for j in range(len(w)):
                    w[j] -= lr * gradient(w)[j]
            case "frozen_weight":
                g[bias] = 0
                w = w - lr * g
            case "swapped_gradients":
                g[0], g[-1] = g[-1], g[0]
                w = w - lr * g
            case "missing_feature":
                w = w - lr * factor * np.mean(predict(w, X) - y)
            case "stale_gradient":
                w = w - lr * first
            case "accumulated_gradient":
                v += g
                w = w - lr * v
            case "broadcast":
                w = w - lr * factor * X.T @ (predict(w, X)[:, None] - y).mean(axis=1) / n
            case "overwritten_weights":
                w = -lr * g
            case "summed_gradient":
                w = w - lr * g * n
            case _:
                w = w - lr * g
        history.append(w.copy())
    return [w.copy() for _ in history] if code == "aliased_history" else history
