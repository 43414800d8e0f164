"""A short, plain NumPy script that reproduces a run of gd or sgd."""

from gdviz.engine import Trace
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.problems.fit import CONVENTIONS, LinearModel
from gdviz.problems.linear import Linear

MOST_NUMBERS = 200_000

RATES = {
    "constant": "lr",
    "step": "lr * 0.5 ** (t // {period})",
    "inverse": "lr / (1 + t / {period})",
    "cosine": "lr * (1 + np.cos(np.pi * t / {steps})) / 2",
    "warmup": "lr * min(1, (t + 1) / {period})",
}
EPOCHS = {
    "shuffle": "random.permutation(n)",
    "fixed": "np.arange(n)",
    "random": "random.randint(n, size={size})",
}


def why_not(trace: Trace) -> str | None:
    problem = trace.problem
    typed_model = problem.rows and not isinstance(problem, LinearModel)
    if trace.settings.solver not in ("gd", "sgd") or typed_model:
        return "A script is made for gd and sgd, on least squares, logistic regression or a typed loss."
    if isinstance(problem, LinearModel) and problem.sample.x.size > MOST_NUMBERS:
        return f"A script holds its data, so it is made for up to {MOST_NUMBERS:,} numbers."
    return None


def script(trace: Trace) -> str:
    """Users' text appears only as Python literals."""
    if reason := why_not(trace):
        raise InputError(reason)
    problem, settings = trace.problem, trace.settings
    if isinstance(problem, LinearModel):
        before, loop = _batches(problem, settings)
        before, loop = [*_data(problem), *before], [*loop, f"gradient = {_gradient(problem)}"]
    else:
        from gdviz.symbolic.numpy_source import gradient_lines  # SymPy is slow to import

        before, loop = [], gradient_lines(problem)
    rate = RATES[settings.schedule].format(period=settings.period, steps=settings.steps)
    start = [f"w = np.array({list(settings.start or ())})", f"lr = {settings.lr}"]
    steps = [f"for t in range({trace.result_step(0)}):"]
    steps += [f"    {line}" for line in (*loop, f"w = w - {rate} * gradient")]
    blocks = ["import numpy as np"], before, start + steps, ["print(w.tolist())"]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _batches(problem: LinearModel, settings: Settings) -> tuple[list[str], list[str]]:
    """The lines before the loop, and those in it that choose a step's rows."""
    if not settings.is_stochastic(problem.rows):
        return [], ["A, b = X, y"]
    size = settings.rows_per_step(problem.rows)
    return [f"random = np.random.RandomState({settings.seed})", "waiting = []"], [
        "if len(waiting) == 0:",
        f"    waiting = {EPOCHS[settings.order].format(size=size)}",
        f"rows, waiting = waiting[:{size}], waiting[{size}:]",
        "A, b = X[rows], y[rows]",
    ]


def _data(problem: LinearModel) -> list[str]:
    sample = problem.sample
    columns = zip(sample.x_names, sample.x.T.tolist(), strict=True)
    lines = [
        "columns = [",
        *(f"    ({name!a}, {values})," for name, values in columns),
        "]",
        f"y = np.array({sample.y.tolist()})",
        "n = len(y)",
        "X = np.column_stack([values for name, values in columns])",
    ]
    if problem.degree > 1:
        lines.append(f"X = X ** np.arange(1, {problem.degree + 1})")
    if problem.scaling != "none":
        shift, scale = (part[int(problem.intercept) :].tolist() for part in problem.units)
        lines.append(f"X = (X - {shift}) / {scale}  # {problem.scaling}")
    return [*lines, "X = np.column_stack([np.ones(n), X])"] if problem.intercept else lines


def _gradient(problem: LinearModel) -> str:
    if not isinstance(problem, Linear):
        return "A.T @ ((1 + np.tanh(A @ w / 2)) / 2 - b) / len(b)  # mean cross-entropy"
    convention, errors = CONVENTIONS[problem.convention], "A.T @ (A @ w - b)"
    if problem.ridge:
        penalized = "np.append(0, w[1:])" if problem.intercept else "w"
        errors = f"({errors} + len(b) * {problem.ridge} * {penalized})"
    factor = "" if convention.constant == 0.5 else f"{2 * convention.constant:g} * "
    return f"{factor}{errors}{' / len(b)' * convention.mean}  # E = {convention.formula}"
