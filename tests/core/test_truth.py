"""Seeded runs of every solver, loss and schedule. What gdviz says must agree with what it recorded."""

import re
from contextlib import suppress

import numpy as np
import pytest
from scipy.optimize import least_squares

import gdviz
from gdviz.diagnosis.rates import safe_rate
from gdviz.engine.schedules import SCHEDULES
from gdviz.engine.settings import Settings
from gdviz.losses import LOSSES
from gdviz.problems.build import with_options
from gdviz.solvers import SOLVERS
from tests.core.problems import TWO_WELLS, X, Y, example, five, formula, line

KINKED = "abs(1.5-a)+abs(2-a-b)+abs(5-a-1.5b)+abs(4-a-2b)+abs(7.5-a-3b)"
TYPED = ["x^2 + x*y + 3y^2", "x^4 + y^2", TWO_WELLS, KINKED, "sqrt(x^2 + y^2)", "(1-x)^2 + 10(y-x^2)^2"]
NUMBER = r"(−?[\d,]*\.?\d+(?:e-?\d+)?)"
SEEDS = [pytest.param(seed, marks=[pytest.mark.slow] * (seed >= 60)) for seed in range(400)]


def random_problem(random):
    if random.random() < 0.3:
        return formula(random.choice(TYPED)) if random.random() < 0.8 else example("decay")
    rows, loss = random.integers(5, 30), LOSSES[random.choice(list(LOSSES))]
    x = random.normal(random.choice([0, 3]), random.choice([1, 1, 30]), rows)
    y = 1 + 2 * x + x.std() * random.normal(size=rows)
    if loss.classifies:
        return gdviz.logistic({"x": x, "y": y > np.median(y)}, "x", "y")
    return line(x, y, loss=loss.name, lasso=random.choice([0, 0, 0, 0.3]))


def random_run(seed):
    """A problem, and the arguments of a run on it at a rate from timid to wild."""
    random = np.random.default_rng(seed)
    problem = random_problem(random)
    while True:
        options = {
            "solver": str(random.choice(list(SOLVERS))),
            "schedule": str(random.choice(["constant"] * len(SCHEDULES) + list(SCHEDULES))),
            "steps": int(random.choice([3, 20, 200, 200, 700])),
            "start": "random",
            "seed": seed,
        }
        with suppress(gdviz.InputError):
            used = gdviz.descend(problem, **options | {"steps": 0}).settings
            factor = 10 ** random.uniform(-2, 2.5)
            rate = float(f"{safe_rate(problem, used) * factor:.2g}") if used.method.rate else None
            return problem, options | {"lr": rate, "start": used.start}


def read(text):
    return float(text.replace(",", "").replace("−", "-"))


def quoted(pattern, message):
    found = re.search(pattern.replace("#", NUMBER), message)
    return [read(text) for text in found.groups()] if found else None


@pytest.mark.parametrize("seed", SEEDS)
def test_the_verdict_and_its_numbers_agree_with_the_run(seed):
    problem, options = random_run(seed)
    run = gdviz.descend(problem, **options)
    summary, losses, best = run.summary(), run.losses, problem.optimum.loss
    verdict, message = summary["verdict"], summary["message"]
    scale = max(losses[0] - (best or 0), problem.loss_scale)

    assert not (problem.convex and verdict in ("saddle", "local_minimum", "plateau"))
    if verdict == "converged":
        assert losses[summary["converged_at"] :].max() - best <= 1e-4 * scale
        if not run.settings.rate_schedule.spans_the_run:  # otherwise every rate of a longer run differs
            longer = gdviz.descend(problem, **options | {"steps": options["steps"] + 1})
            assert longer.summary()["verdict"] == "converged"
    if verdict == "converging" and losses[-1] - losses[0] > 2 * scale:
        later = gdviz.descend(problem, **options | {"steps": 30_000}).losses
        assert later[-1] < losses[-1], "only a proof may promise that it comes back"
    if verdict == "diverging" and "By theory" not in message:
        assert summary["stopped_by"] == "overflow" or losses[-1] > losses[0]

    if ends := quoted(r"E has (?:fallen|risen) from # to #", message):
        assert ends == pytest.approx(losses[[0, -1]], rel=1e-3, abs=1e-18 * scale)
        assert ("fallen" in message) == (losses[-1] < losses[0])
    if step := quoted(r"in # steps?\.", message):
        assert losses[int(step[0])] - best <= 1e-4 * scale
    if step := quoted(r"overflow at step #", message):
        assert step == [len(losses)]
    if rate := quoted(r"^[^.]*\. (?:.* at )?η = #", message):
        assert rate[0] == pytest.approx(run.trace.rates_at(np.array([len(losses) - 2]))[0], rel=6e-3)
    if limit := quoted(r"limit of #", message):
        assert limit[0] == pytest.approx(summary["lr_limit"], rel=6e-3)
    if steps := quoted(r"arrived at step #, and burst out at step #", message):
        there, after = losses[np.array(steps, dtype=int)]
        assert there < after and steps[0] < steps[1]
    if (needed := quoted(r"It needs # steps?", message)) and needed[0] < 5000:
        longer = gdviz.descend(problem, **options | {"steps": int(needed[0])})
        assert longer.summary()["converged_at"] == needed[0]
    words = run.diagnosis.explain()
    assert len(words.headline) <= 66 and "undefined" not in message and "None" not in message


def follow(label, problem, options):
    """Do what a cure's label says, knowing nothing else about it."""
    changes, model = {}, {}
    for name, solver in SOLVERS.items():
        if re.match(rf"Use (.*(, | and ))?{re.escape(solver.title)}(,| and|$)", label):
            changes["solver"] = name
    numbers = {"lr": r"η = #", "beta": r"β = #", "weight_decay": r"weight decay = #", "steps": r"# steps"}
    for name, pattern in (numbers | {"batch_size": r"batches of #", "clip": r"clip = #"}).items():
        if value := quoted(pattern, label):
            changes[name] = value[0]
    if start := re.search(r"the start \((.*?)\)", label):
        changes["start"] = [read(word) for word in start[1].split(", ")]
    if "a start at zero" in label:
        changes["start"] = [0] * problem.size
    if "by a cosine" in label:
        changes["schedule"] = "cosine"
    if label.startswith("Standardize"):
        model["scaling"] = "standardize"
    if delta := quoted(r"the Huber loss, delta = #", label) or quoted(r"the Huber loss and delta = #", label):
        model |= {"loss": "huber", "delta": delta[0]}
    if ridge := quoted(r"ridge = #", label):
        model["ridge"] = ridge[0]
    return gdviz.descend(with_options(problem, **model) if model else problem, **options | changes)


@pytest.mark.parametrize("seed", SEEDS[:25] + SEEDS[60:160])
def test_following_a_cures_words_gives_the_run_that_was_tested(seed):
    problem, options = random_run(seed)
    run = gdviz.descend(problem, **options)
    cures = run.cures()
    for cure in cures:
        assert np.array_equal(follow(cure.label, problem, options).weights, run.cured(cure).weights), cure
    if problem.optimum.weights is not None and run.summary()["verdict"] != "converged":
        assert "converged" in [run.cured(cure).summary()["verdict"] for cure in cures]


@pytest.mark.parametrize(
    ("problem", "solver", "options", "verdict", "words"),
    [
        (line(), "radam", {"lr": 25}, "diverging", "first steps are plain momentum"),
        (example("houses"), "rmsprop", {"lr": 83, "start": None, "steps": 3000}, "cycling", "do not shrink"),
        (example("houses"), "lion", {"lr": 83, "start": None, "steps": 3000}, "cycling", "do not shrink"),
        (line(), "gd", {"lr": 1.8, "schedule": "warmup", "steps": 20}, "converging", "rate ended at 0.36"),
        (line(), "gd", {"lr": 1.8, "schedule": "warmup", "steps": 60}, "diverging", "since step 27"),
        (line(), "gd", {"lr": 0.97, "schedule": "cosine", "steps": 20}, "undecided", "until step 10"),
        (line(), "gd", {"lr": 0.01, "schedule": "cosine"}, "undecided", "schedule ran out"),
        (line(), "gd", {"lr": 0.4999999}, "converging", "η = 0.4999999"),
        (example("houses"), "gd", {"start": None}, "converging", "It crawls along a narrow valley"),
        (line(), "gd", {"lr": 1e-7}, "converging", "It crawls, as its steps are too short"),
    ],
)
def test_runs_that_mislead(problem, solver, options, verdict, words):
    summary = gdviz.descend(problem, solver, **{"start": (-4, 2)} | options).summary()
    assert summary["verdict"] == verdict and words in summary["message"], summary["message"]


@pytest.mark.parametrize("steps", [199, 200, 201])
def test_a_loop_through_the_minimum_is_cycling(steps):
    assert gdviz.descend(formula(KINKED), lr=0.05, steps=steps).summary()["verdict"] == "cycling"


def test_a_cone_has_no_saddle_and_a_decay_reaches_its_tip():
    run = gdviz.descend(formula("sqrt(x^2 + y^2)"), "adam", schedule="cosine", start=[-1, 3])
    assert run.summary()["verdict"] == "converged"


def test_a_run_that_never_moves_is_not_said_to_fall():
    assert "no step to take" in gdviz.descend(formula("abs(x) - y^2"), start=[0, 0]).summary()["message"]


def test_a_far_start_does_not_excuse_a_loss_many_times_the_best():
    x = np.linspace(0, 3, 12)
    problem = gdviz.curve({"x": x, "y": 2 * np.exp(x) + 1e-4 * np.sin(9 * x)}, "x", "y", model="a*exp(b*x)")
    for steps in range(1, 30):
        summary = gdviz.descend(problem, "levenberg_marquardt", start=[40, 1.5], steps=steps).summary()
        assert (summary["verdict"] == "converged") == (summary["loss"] < 1.005 * problem.optimum.loss)


def test_the_printed_limit_of_one_weight_at_a_time_is_on_the_edge():
    limit = five("sequential").summary()["lr_limit"]
    assert five("sequential", lr=limit).summary()["verdict"] == "cycling"


def test_a_run_that_arrived_and_burst_out_says_both():
    run = five("adam", lr=0.5, beta2=0.99, steps=3000)
    arrived, left = quoted(r"(?:arrived at step|in) #.* burst out at step #", run.summary()["message"])
    gaps = run.losses - run.problem.optimum.loss
    assert (
        gaps[int(arrived) : int(arrived) + 20].max()
        < 1e-6 * gaps[0]
        < gaps[int(arrived) - 1 : int(left) + 1].max()
    )


def test_a_large_weight_does_not_hide_a_small_wrong_one():
    x, z = np.array([-1, -1, 1, 1]), np.array([0.003, -0.003, 0.003, -0.003])
    problem = gdviz.linear({"x": x, "z": z, "y": 10_000 + 10 * x + 5 * z}, ["x", "z"], "y")
    assert gdviz.descend(problem).summary()["verdict"] == "converging"


def overfitted(**options):
    x = np.linspace(-1, 1, 24)
    y = np.sin(3 * x) + np.random.RandomState(3).normal(0, 0.4, 24)
    problem = line(x, y, degree=9, scaling="standardize", validation=0.5)
    return gdviz.descend(problem, "momentum", steps=5000, **options)


def test_an_overfitting_run_gives_its_validation_loss_and_is_told_to_stop():
    run = overfitted()
    step, lowest, now = quoted(r"^Overfitting.*lowest at step #: #, against # now", run.summary()["message"])
    held = run.validation_losses
    assert (step, lowest, now) == pytest.approx((held.argmin(), held.min(), held[-1]), rel=1e-3)
    assert [list(cure.run) for cure in run.cures()] == [["patience"]]


def test_a_run_that_patience_stopped_is_not_called_converging():
    summary = overfitted(patience=50).summary()
    assert (
        summary["message"].startswith("Stopped early.")
        and f"step {summary['best_step']:,}" in summary["message"]
    )


def test_powers_that_digits_cannot_tell_apart_are_refused():
    years = np.arange(1871.0, 1971)
    with pytest.raises(gdviz.InputError, match=r"Use degree 5 or less, or subtract about 1,920 from x"):
        line(years, np.sin(years / 9), degree=9)
    fitted = np.polynomial.Chebyshev.fit(years, np.sin(years / 9), 5)(years)
    closed = gdviz.descend(line(years, np.sin(years / 9), degree=5), "closed_form")
    assert closed.losses[-1] == pytest.approx(np.mean((fitted - np.sin(years / 9)) ** 2) / 2, rel=1e-3)


@pytest.mark.parametrize(
    ("typed", "value"), [("0,499", 0.499), ("1,234.5", 1234.5), ("2,000,000", 2e6), ("3,5", 3.5)]
)
def test_commas_in_a_typed_number(typed, value):
    assert Settings.of(lr=typed, steps="1,000").lr == value


def test_a_number_with_two_readings_is_refused():
    with pytest.raises(gdviz.InputError, match="3,000 may mean 3 or 3000"):
        Settings.of(lr="3,000")


def test_levenberg_marquardt_agrees_with_scipy():
    problem = gdviz.curve({"x": X, "y": Y}, "x", "y", model="a*exp(b*x) + c")
    expected = least_squares(
        lambda w: w[0] * np.exp(w[1] * X) + w[2] - Y, [1, 1, 1], method="lm", ftol=1e-14
    ).x
    assert gdviz.descend(problem, "levenberg_marquardt", start=[1, 1, 1]).weights[-1] == pytest.approx(
        expected, rel=1e-4
    )
