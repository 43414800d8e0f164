"""Real loops of PyTorch, in float32, and of scikit-learn."""

import re
import warnings
from pathlib import Path

import numpy as np
import pytest

import gdviz

pytestmark = pytest.mark.slow

RANDOM = np.random.RandomState(0)
X = RANDOM.normal([1, 2], [1, 0.7], (80, 2))
Y = X @ [2, -1] + 3 + RANDOM.normal(0, 0.5, 80)
OPTIMIZERS = {
    "gd": ("SGD", {"lr": 0.02}),
    "momentum": ("SGD", {"lr": 0.01, "momentum": 0.9}),
    "nesterov": ("SGD", {"lr": 0.01, "momentum": 0.8, "nesterov": True}),
    "adam": ("Adam", {"lr": 0.05}),
    "adamw": ("AdamW", {"lr": 0.05}),
    "rmsprop": ("RMSprop", {"lr": 0.01}),
    "adagrad": ("Adagrad", {"lr": 0.3}),
}


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def trained(
    torch, solver, zero_grad=True, y=Y, loss="MSELoss", batch=80, flatten=True, schedule=None, **more
):
    torch.manual_seed(1)
    model, (name, options) = torch.nn.Linear(2, 1), OPTIMIZERS[solver]
    optimizer = getattr(torch.optim, name)(model.parameters(), **options | more)
    scheduler = schedule and schedule(optimizer)
    data = torch.utils.data.TensorDataset(torch.tensor(X).float(), torch.tensor(y).float())
    loader = torch.utils.data.DataLoader(data, batch_size=batch, shuffle=True)
    with gdviz.record(optimizer) as history:
        while len(history) < 200:
            for x, target in loader:
                if zero_grad:
                    optimizer.zero_grad()
                getattr(torch.nn, loss)()(model(x).flatten() if flatten else model(x), target).backward()
                optimizer.step()
            if scheduler:
                scheduler.step()
    optimizer.step()  # the hooks are gone
    assert len(history) <= 210
    return history


@pytest.mark.parametrize("solver", OPTIMIZERS)
def test_a_torch_loop_with_and_without_zero_grad(torch, solver):
    problem = gdviz.linear(X, Y, loss="mse")
    right = gdviz.replay(problem, trained(torch, solver)).summary()
    assert (right["mistake"], right["solver"]) == (None, solver)
    assert right["lr"] == pytest.approx(OPTIMIZERS[solver][1]["lr"], rel=1e-3)
    wrong = gdviz.replay(problem, trained(torch, solver, zero_grad=False)).summary()
    assert (wrong["mistake"], wrong["solver"], wrong["parts_at"]) == ("accumulated_gradient", solver, 2)


def test_the_optimizers_rate_tells_the_loss_convention(torch):
    summary = gdviz.replay(gdviz.linear(X, Y), trained(torch, "gd")).summary()
    assert (summary["lr"], summary["loss_convention"]) == (0.04, "RSS / n")


def test_logistic_regression(torch):
    classes = 1.0 * (Y + np.random.RandomState(1).normal(0, 2, 80) > 3)
    history = trained(torch, "momentum", y=classes, loss="BCEWithLogitsLoss")
    summary = gdviz.replay(gdviz.logistic(X, classes), history).summary()
    assert (summary["mistake"], summary["lr"], summary["hyperparameters"]) == (None, 0.01, {"beta": 0.9})


@pytest.mark.parametrize("solver", ["gd", "adam"])
def test_predictions_that_are_not_flattened(torch, solver):
    with warnings.catch_warnings(action="ignore"):
        history = trained(torch, solver, flatten=False)
    assert gdviz.replay(gdviz.linear(X, Y), history).summary()["mistake"] == "broadcast"


@pytest.mark.parametrize("solver", ["gd", "momentum", "adam"])
def test_batches_decay_and_schedules_are_no_mistakes(torch, solver):
    def halving(optimizer):
        return torch.optim.lr_scheduler.StepLR(optimizer, 30, 0.5)

    for habit in ({"batch": 16}, {"weight_decay": 0.01}, {"schedule": halving}):
        assert (
            gdviz.replay(gdviz.linear(X, Y), trained(torch, solver, **habit)).summary()["mistake"] is None
        ), habit


def test_batches_without_zero_grad(torch):
    history = trained(torch, "gd", zero_grad=False, batch=16, lr=0.002)
    assert gdviz.replay(gdviz.linear(X, Y), history).summary()["mistake"] == "accumulated_gradient"


def test_lists_of_tensors_and_their_aliases(torch):
    w, b = torch.zeros(2, requires_grad=True), torch.zeros(1, requires_grad=True)
    copies, aliases, printed = [], [], []
    for _ in range(20):
        loss = ((torch.tensor(X).float() @ w + b - torch.tensor(Y).float()) ** 2).mean()
        copies.append((w.clone(), b.clone()))
        aliases.append((w.detach(), b.detach()))
        printed.append(loss)
        with torch.no_grad():
            for parameter, gradient in zip((w, b), torch.autograd.grad(loss, (w, b)), strict=True):
                parameter -= 0.03 * gradient
    problem = gdviz.linear(torch.tensor(X), torch.tensor(Y))
    summary = gdviz.replay(problem, copies, losses=printed).summary()
    assert (summary["mistake"], summary["logged_loss"], summary["steps"]) == (None, "right", 19)
    assert gdviz.replay(problem, aliases).summary()["mistake"] == "aliased_history"


@pytest.mark.parametrize(
    "options",
    [{"penalty": None, "learning_rate": "constant", "shuffle": False}, {"learning_rate": "constant"}, {}],
)
def test_partial_fit(options):
    model = pytest.importorskip("sklearn.linear_model").SGDRegressor(
        eta0=0.002, random_state=np.random.RandomState(0), **options
    )
    history = []
    for _ in range(30):
        model.partial_fit(X, Y)
        history.append([*model.intercept_, *model.coef_])
    summary = gdviz.replay(gdviz.linear(X, Y), history).summary()
    assert (summary["mistake"], summary["solver"]) == (None, "sgd")
    if not options.get("shuffle", True):
        assert (summary["lr"], summary["batch_size"], summary["estimated"]) == (0.002, 1, False)


def test_the_manuals_examples(torch):
    pytest.importorskip("sklearn")
    manual = (Path(gdviz.__file__).parents[1] / "docs/replay.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert len(examples) == 4
    exec("\n".join(examples), {})
