"""The update rules, against PyTorch and against steps worked out by hand."""

import numpy as np
import pytest

import gdviz
from tests.core.problems import START, X, Y, classes, five, formula, line

# From torch.optim 2.13.0 in float64: 30 steps on the five points, from (−4, 2) at a rate of 0.04.
HYPERPARAMETERS = {
    "gd": {},
    "momentum": {"beta": 0.5},
    "nesterov": {"beta": 0.7},
    "adagrad": {"eps": 0.01},
    "rmsprop": {"beta2": 0.8, "eps": 0.01},
    "adadelta": {"beta2": 0.6, "eps": 0.01},
    "adam": {"beta": 0.7, "beta2": 0.9, "eps": 0.01},
    "adamw": {"beta": 0.7, "weight_decay": 0.3},
    "nadam": {"beta": 0.7, "beta2": 0.9, "eps": 0.01},
    "radam": {"beta": 0.7, "beta2": 0.9, "eps": 0.01},
}
TORCH = {  # solver: the weights with those hyperparameters, on all rows and on batches of two in fixed order
    "gd": ((-1.964151799067, 3.468700135749), (-2.160586733131, 3.363605962419)),
    "momentum": ((-1.201491800296, 3.100836880332), (-1.360859278796, 3.062656414659)),
    "nesterov": ((-0.4531488409825, 2.726441554225), (-0.5640220310319, 2.715215289918)),
    "adagrad": ((-3.631685193486, 2.36401552935), (-3.629373477946, 2.345602046403)),
    "rmsprop": ((-2.772866893151, 3.170921672618), (-2.788854783881, 3.074971609078)),
    "adadelta": ((-3.666466152048, 2.330179166993), (-3.662912735532, 2.197933716936)),
    "adam": ((-2.89411523611, 3.065652131445), (-2.894137787474, 2.936241484042)),
    "adamw": ((-1.904461665813, 2.258723064049), (-1.891906430756, 2.164472422334)),
    "nadam": ((-2.933539452487, 3.018031666159), (-2.936355350529, 2.917093175011)),
    "radam": ((-2.592375895811, 3.600212435473), (-2.624528193831, 3.474768319046)),
}
TORCH_DEFAULTS = {
    "momentum": (1.309136134056, 1.337681041692),
    "nesterov": (1.378368844902, 1.771573544524),
    "adagrad": (-3.631373969145, 2.364216577886),
    "rmsprop": (-1.642048710081, 3.32149022421),
    "adadelta": (-3.995701626524, 2.004297457511),
    "adam": (-2.880466665544, 3.086910221611),
    "adamw": (-2.839456195662, 3.057299523658),
    "nadam": (-3.042564173397, 2.917165602384),
    "radam": (-3.067680015411, 3.294747470461),
}
TORCH_CONVENTIONS = {  # plain descent on batches of two
    "sse": (-0.2932264365169, 2.609115936867),
    "mse": (-1.340561906201, 2.978661244858),
    "half_mse": (-2.160586733131, 3.363605962419),
    "quarter_mse": (-2.670801441444, 3.538265289236),
}
TORCH_SCHEDULES = {  # momentum, with a period of 8
    "step": (-0.4683372617149, 2.681136374209),
    "cosine": (-0.3583416471359, 2.501330919387),
    "inverse": (-0.6319657875277, 2.723767789877),
    "warmup": (1.364105135445, 1.390063017703),
}


def end(solver, **options):
    return five(solver, lr=0.04, steps=30, **options).weights[-1]


@pytest.mark.parametrize("solver", TORCH)
def test_hyperparameters_and_batches_match_torch(solver):
    whole, batched = TORCH[solver]
    assert end(solver, **HYPERPARAMETERS[solver]) == pytest.approx(whole, rel=1e-10)
    assert end(solver, batch_size=2, order="fixed", **HYPERPARAMETERS[solver]) == pytest.approx(
        batched, rel=1e-10
    )


@pytest.mark.parametrize("solver", TORCH_DEFAULTS)
def test_defaults_match_torch(solver):
    assert end(solver) == pytest.approx(TORCH_DEFAULTS[solver], rel=1e-10)


@pytest.mark.parametrize("loss", TORCH_CONVENTIONS)
def test_a_batch_takes_the_convention_on_its_own_rows(loss):
    run = gdviz.descend(line(loss=loss), "sgd", lr=0.04, start=START, steps=30, batch_size=2, order="fixed")
    assert run.weights[-1] == pytest.approx(TORCH_CONVENTIONS[loss], rel=1e-10)


@pytest.mark.parametrize("schedule", TORCH_SCHEDULES)
def test_schedules_match_torch(schedule):
    assert end("momentum", schedule=schedule, period=8) == pytest.approx(TORCH_SCHEDULES[schedule], rel=1e-10)


def test_lion_follows_its_paper():
    design, w, m = np.column_stack([np.ones(5), X]), np.array(START, dtype=float), 0
    for _ in range(30):
        g = design.T @ (design @ w - Y) / 5
        w, m = w - 0.3 * np.sign(0.9 * m + 0.1 * g), 0.99 * m + 0.01 * g
    assert five("lion", lr=0.3, steps=30).weights[-1] == pytest.approx(w)


def test_an_exact_line_search_turns_at_right_angles():
    moves = np.diff(five("line_search", steps=3).weights, axis=0)
    assert moves[0] == pytest.approx([52 / 41, 78 / 41])
    assert (moves[:-1] * moves[1:]).sum(axis=1) == pytest.approx([0, 0], abs=1e-12)


def test_conjugate_gradient_needs_one_step_for_each_weight():
    summary = gdviz.descend(line(degree=2), "conjugate_gradient", steps=3).summary()
    assert summary["weights"] == pytest.approx(np.polyfit(X, Y, 2)[::-1])
    assert summary["converged_at"] == 3


def test_conjugate_gradient_carries_no_direction_to_another_batch():
    conjugate, plain = (five(solver, batch_size=1) for solver in ("conjugate_gradient", "line_search"))
    assert conjugate.weights == pytest.approx(plain.weights)


@pytest.mark.parametrize("solver", ["line_search", "conjugate_gradient"])
def test_a_search_leaves_a_saturated_start(solver):
    problem = classes(x=(-2, -1, 0.5, 1, 2, 3))
    assert gdviz.descend(problem, solver, start=[0, 400]).summary()["verdict"] == "converged"


@pytest.mark.parametrize("options", [{"start": [0, 9]}, {"batch_size": 4}], ids=str)
def test_newtons_default_rate_does_not_overshoot_a_logistic_optimum(options):
    run = gdviz.descend(classes(), "newton", **options)
    assert run.losses[-1] < run.losses[0]


def test_newton_is_damped_by_the_rate():
    assert five("newton", lr=0.5, steps=1).weights[-1] == pytest.approx([-1.5, 2])


def test_newton_takes_the_pseudo_inverse_of_a_singular_hessian():
    run = gdviz.descend(formula("(x + 2y)^4"), "newton", lr=1, start=[1, 1], steps=1)
    assert run.weights[-1] == pytest.approx([0.8, 0.6])


def test_newton_is_blind_to_units():
    plain, stamps = classes(), classes(x=1.7e9 + 1e6 * np.arange(6))
    losses = [gdviz.descend(problem, "newton", steps=6).losses for problem in (plain, stamps)]
    assert losses[1] == pytest.approx(losses[0], rel=1e-6)


@pytest.mark.parametrize("order", ["fixed", "shuffle"])
def test_a_batch_of_all_rows_is_plain_descent(order):
    run, plain = five("sgd", lr=0.3, batch_size=9, order=order), five(lr=0.3)
    assert run.summary() == plain.summary() | {"solver": "sgd"}


def test_a_shuffled_epoch_visits_each_row_once():
    columns = {name: np.eye(5)[i] for i, name in enumerate("abcde")}
    problem = gdviz.linear(columns | {"y": Y}, list(columns), "y", intercept=False)
    run = gdviz.descend(problem, "sgd", lr=0.5, steps=10)
    assert run.weights[[5, 10]] == pytest.approx(np.array([Y / 2, Y * 3 / 4]))


@pytest.mark.parametrize("solver", ["gd", "nesterov", "adam", "sequential", "newton"])
@pytest.mark.parametrize("ridge", [0, 0.1])
def test_a_large_sweep_gives_what_single_runs_give(solver, ridge):
    """A large one finds each loss together with the next gradient."""
    random = np.random.default_rng(0)
    x = random.normal(size=2000)
    problem = gdviz.logistic(x, x + random.normal(size=2000) > 0, ridge=ridge)
    rates = np.geomspace(0.01, 1, 40)
    swept = gdviz.sweep(problem, solver, lrs=rates, steps=12)
    for run in (0, 20, 39):
        alone = gdviz.descend(problem, solver, lr=rates[run], steps=12)
        np.testing.assert_allclose(swept.weights[run], alone.weights, rtol=1e-12)
        np.testing.assert_allclose(swept.losses[run], alone.losses, rtol=1e-12)
