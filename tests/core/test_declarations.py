"""Whatever a solver or a loss declares is checked against real runs. A new one inherits these tests."""

import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize

import gdviz
from gdviz.engine.settings import Settings
from gdviz.losses import LOSSES
from gdviz.solvers import SOLVERS, Solver
from gdviz.views.panels.worked_gradient import WorkedGradient
from tests.core.problems import OUTLIERS, five

X = np.array([-1.0, 0.2, 0.9, 1.4, 2.1, 2.6, 3.0])
Y = np.array([-1.4, 1.9, 2.1, 9.0, 5.5, 5.8, 7.7])
START = np.array([-2.0, 1.5])
PAIRS = [(solver, loss) for solver in SOLVERS for loss in LOSSES]


def fitted(loss, **options):
    if LOSSES[loss].classifies:
        return gdviz.logistic({"x": X, "y": [0, 1, 0, 1, 0, 1, 1]}, "x", "y", **options)
    return gdviz.linear({"x": X, "y": Y}, "x", "y", loss=loss, **options)


def runnable(pairs, declares=lambda solver, problem: True):
    return [
        (solver, loss)
        for solver, loss in pairs
        if not SOLVERS[solver].skip(fitted(loss)) and declares(SOLVERS[solver], fitted(loss))
    ]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("penalty", [0, 0.3])
def test_a_loss_has_the_derivatives_and_bounds_that_it_declares(loss, penalty):
    problem, h = fitted(loss, ridge=penalty, lasso=penalty), 1e-6 * np.eye(2)
    points = np.random.default_rng(0).normal(0, 2, (40, 1, 2))
    for whole, derivative in ((problem.loss, problem.gradient), (problem.gradient, problem.hessian)):
        differences = (whole(points + h) - whole(points - h)) / 2e-6
        np.testing.assert_allclose(differences, derivative(points[:, 0]), rtol=1e-5, atol=1e-6)
    eigenvalues = np.linalg.eigvalsh(problem.hessian(points))
    assert not problem.convex or eigenvalues.min() > -1e-12
    assert eigenvalues.max() <= (problem.max_curvature or np.inf) * (1 + 1e-12)
    batch = np.linalg.eigvalsh(problem.batch(np.array([5, 6])).hessian(points))
    assert batch.max() <= (problem.max_batch_curvature(2) or np.inf)
    with np.errstate(over="ignore"):
        assert not problem.bounded_gradient or np.abs(problem.gradient(1e9 * points)).max() < 1e3


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    "options",
    [{}, {"ridge": 0.3}, {"lasso": 0.2}, {"scaling": "standardize", "degree": 2, "ridge": 0.1}],
    ids=str,
)
def test_scipy_finds_nothing_below_the_optimum(loss, options):
    problem = fitted(loss, **options)
    found = optimize.minimize(problem.loss, np.zeros(problem.size), method="Nelder-Mead", tol=1e-12)
    assert problem.optimum.loss <= found.fun * (1 + 1e-10)
    assert problem.optimum.loss == pytest.approx(float(problem.loss(problem.optimum.weights)))


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("rows", [None, np.array([1, 3, 4])], ids=["all rows", "a batch"])
def test_the_worked_gradient_is_the_real_one(loss, rows):
    problem = fitted(loss, ridge=0.2)
    real = (problem if rows is None else problem.batch(rows)).gradient(START)
    assert WorkedGradient(problem, START, rows).gradient == pytest.approx(real)


@pytest.mark.parametrize(("solver", "loss"), runnable(PAIRS, lambda solver, problem: solver.rate))
@pytest.mark.parametrize("batches", [{}, {"batch_size": 3, "order": "fixed"}], ids=["all rows", "batches"])
def test_real_runs_obey_each_claim_about_the_rate(solver, loss, batches):
    problem, settings = fitted(loss), Settings.of(solver=solver, **batches)
    claims, method = settings.stability(problem), settings.method

    def late_losses(rates, start=START, steps=1500):
        swept = gdviz.sweep(problem, solver, lrs=rates, start=start, steps=steps, **batches)
        return [losses[-100:].max() if len(losses) > steps else np.inf for losses in swept.losses]

    if claims.limit and not claims.mean_square:
        under, over = late_losses([0.98 * claims.limit, 1.02 * claims.limit])
        assert under < 1e3 * problem.loss(START) < over
    if claims.safe_below:
        assert late_losses([0.98 * claims.safe_below], steps=300)[0] < 1e3 * problem.loss(START)
    if method.has_bounded_steps(problem):
        moves = np.diff(gdviz.descend(problem, solver, lr=1e6, start=START, **batches).weights, axis=0)
        assert len(moves) == 200 and np.abs(moves).max() < 1e9
    best = problem.optimum
    with np.errstate(all="ignore"):
        (local,) = method.local_limit(problem.hessian(best.weights[None]))
    if np.isfinite(local) and problem.smooth and not settings.batches(problem.rows):
        under, over = late_losses([0.95 * local, 1.05 * local], best.weights + 1e-5, steps=400)
        assert under - best.loss < 1e-9 < over - best.loss


@pytest.mark.parametrize(("solver", "loss"), runnable(PAIRS))
@pytest.mark.parametrize("lasso", [0, pytest.param(0.1, marks=pytest.mark.slow)])
def test_a_default_run_makes_progress_and_keeps_its_promises(solver, loss, lasso):
    problem = fitted(loss, lasso=lasso)
    if reason := SOLVERS[solver].skip(problem):
        with pytest.raises(gdviz.InputError, match=reason):
            gdviz.descend(problem, solver)
        return
    run = gdviz.descend(problem, solver, start=START, steps=300)
    summary = json.loads(json.dumps(run.summary(), allow_nan=False))
    stalled = "stopped short" in summary["message"]  # Newton's method, where the loss is straight
    assert stalled or np.median(problem.gap(run.weights[-20:][1:])) < problem.gap(START)
    if run.settings.method.never_rises:
        assert (np.diff(run.losses) <= 1e-12).all()
    if summary["predicted_steps"] is not None and summary["predicted_steps"] <= 300:
        assert summary["converged_at"] == summary["predicted_steps"]


@pytest.mark.parametrize(
    ("solver", "loss"), runnable(PAIRS, lambda solver, _: solver.work(START, START, START))
)
def test_a_worked_step_is_the_step_that_was_taken(solver, loss):
    problem, method = fitted(loss), SOLVERS[solver]
    w = gdviz.descend(problem, solver, lr=0.01, start=START, steps=4, batch_size=len(X)).weights
    points = [np.where(np.arange(2) < i, w[4], w[3]) if method.in_turn else w[3] for i in range(2)]
    gradient = np.array([problem.gradient(point)[i] for i, point in enumerate(points)])
    step = method.work(gradient, (w[2] - w[3]) / 0.01, problem.gradient(w[2]))
    assert w[3] - 0.01 * step.direction == pytest.approx(w[4], rel=1e-10)


@pytest.mark.parametrize(
    ("solver", "loss"), runnable(PAIRS, lambda solver, problem: solver.source() and problem.has_source)
)
@pytest.mark.parametrize("options", [{}, {"batch_size": 3, "schedule": "cosine", "seed": 5}], ids=str)
def test_an_exported_script_repeats_the_run(solver, loss, options, tmp_path):
    problem = fitted(loss, ridge=0.1, lasso=0.05, scaling="standardize")
    run = gdviz.descend(problem, solver, lr=0.01, start=START, steps=25, **options)
    (path := tmp_path / "descent.py").write_text(run.script(), encoding="utf-8")
    assert runpy.run_path(str(path))["w"] == pytest.approx(run.weights[-1], rel=1e-10)


@pytest.fixture
def extensions():
    """Whatever a test registers is gone afterwards."""
    before = [(registry, dict(registry)) for registry in (SOLVERS, LOSSES)]
    yield
    for registry, entries in before:
        registry.clear()
        registry.update(entries)


def test_a_solver_that_declares_nothing_claims_nothing(extensions):
    class Mine(Solver):
        name, title = "mine", "Mine"

        def step(self, problem, w, lr, state):
            return w - lr * problem.gradient(w), state

    failed = five("mine", lr=0.8)
    summary = failed.summary()
    assert (summary["verdict"], summary["lr_limit"], summary["predicted_steps"]) == ("diverging", None, None)
    assert five("mine").summary()["verdict"] == "converged"
    with pytest.raises(gdviz.InputError, match="A script is made for"):
        failed.script()


def manual_example(heading):
    manual = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text(encoding="utf-8")
    exec(re.search(rf"## {heading}\n.*?```python\n(.*?)```", manual, re.S)[1], {"__name__": "example"})


def test_the_manuals_solver_works(extensions):
    manual_example("Add a solver")
    run = five("sign_descent", lr=0.5, steps=3, dead_zone=0.001)
    assert run.weights[1].tolist() == [-3.5, 2.5]
    assert run.summary()["lr_limit"] is None and "<script" in run.html()
    test_a_default_run_makes_progress_and_keeps_its_promises("sign_descent", "huber", 0)


def test_the_manuals_loss_works(extensions, tmp_path):
    manual_example("Add a loss")
    assert gdviz.descend(fitted("log_cosh"), "bfgs").summary()["verdict"] == "converged"
    test_a_loss_has_the_derivatives_and_bounds_that_it_declares("log_cosh", 0)
    test_scipy_finds_nothing_below_the_optimum("log_cosh", {})
    test_the_worked_gradient_is_the_real_one("log_cosh", None)
    test_real_runs_obey_each_claim_about_the_rate("gd", "log_cosh", {})
    test_an_exported_script_repeats_the_run("momentum", "log_cosh", {}, tmp_path)


def test_hubers_loss_matches_torch():
    """From torch.nn.HuberLoss and torch.optim.SGD 2.13 in float64; the optimum is SciPy's."""
    problem = gdviz.linear(OUTLIERS, "x", "y", loss="huber", delta=0.3)
    run = gdviz.descend(problem, lr=0.07, steps=40, start=[-1.3, 0.2])
    assert run.weights[-1] == pytest.approx([-0.5087956171473127, 1.048176505321906], rel=1e-10)
    assert problem.optimum.weights == pytest.approx([0.971270318926638, 1.964259495797765], rel=1e-5)


def test_an_option_that_would_be_ignored_is_refused():
    data = {"x": X, "y": Y > 5}
    with pytest.raises(gdviz.InputError, match="loss does not apply to logistic regression"):
        gdviz.logistic(data, "x", "y", loss="sse")
    with pytest.raises(gdviz.InputError, match="half_mse has no delta"):
        gdviz.linear(data, "x", "y", delta=2)
    with pytest.raises(gdviz.InputError, match="scaling does not apply to a typed model"):
        gdviz.curve(data, "x", "y", model="a*x", scaling="center")
