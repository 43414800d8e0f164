import math

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

import gdviz


@pytest.mark.parametrize("gradient", [None, rosen_der])
def test_it_runs_like_the_typed_loss(gradient):
    own = gdviz.descend(gdviz.function(rosen, [-1.2, 1], gradient), "momentum", lr=0.001, steps=50)
    typed = gdviz.descend(
        gdviz.formula("(1-x)^2 + 100(y-x^2)^2"), "momentum", lr=0.001, steps=50, start=[-1.2, 1]
    )
    assert np.allclose(own.weights, typed.weights, atol=1e-6)
    assert own.summary()["optimum"]["coefficients"] == pytest.approx([1, 1], abs=1e-5)
    assert gdviz.replay(own.problem, typed.weights).summary()["solver"] == "momentum"


def test_verdicts_and_a_loss_that_raises_outside_its_domain():
    problem = gdviz.function(lambda w: w[0] - math.log(w[0]), 3)
    assert gdviz.descend(problem).summary()["verdict"] == "converged"
    assert gdviz.descend(problem, lr=10).summary()["stopped_by"] == "domain"
    assert gdviz.descend(gdviz.function(lambda w: w @ w, [1, 2]), lr=1.2).summary()["verdict"] == "diverging"


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda g, w: g * [1, -1, 1], r"loss\. gradient\[1\] has the wrong sign\.$"),
        (lambda g, w: g * [1, 1, 0.5], r"loss\. gradient\[2\] is 0.5 times the true slope\.$"),
        (lambda g, w: g[[1, 0, 2]], r"gradient\[0\] is the slope by w\[1\]"),
        (lambda g, w: g * [0, 1, 1], r"gradient\[0\] is always 0"),
        (lambda g, w: np.add(g, [0, 3 * w[1], 0]), r"gradient\[1\] is .*, but the loss has the slope"),
        (lambda g, w: g[:2], "returns 2 numbers, but the start has 3"),
    ],
)
def test_a_wrong_gradient_is_named(spoil, words):
    with pytest.raises(gdviz.InputError, match=words):
        gdviz.function(rosen, [0, 0, 0], lambda w: spoil(rosen_der(w), w))


@pytest.mark.parametrize(
    ("loss", "gradient", "start"),
    [
        (lambda w: np.abs(w).sum(), np.sign, [0, 0]),
        (lambda w: np.float32(rosen(w.astype(np.float32))), rosen_der, [-1.2, 1]),
        (lambda w: np.sin(300 * w[0]), lambda w: 300 * np.cos(300 * w), [2]),
        (lambda w: 1e9 + w[0] ** 2, lambda w: (2 * w[0], 0), [1e-3, 5]),
        (lambda w: np.sqrt(w[0]), lambda w: 0.5 / np.sqrt(w), [1e-8]),
    ],
)
def test_a_right_gradient_is_accepted(loss, gradient, start):
    assert gdviz.function(loss, start, gradient).size == len(start)


@pytest.mark.parametrize(
    ("loss", "start", "words"),
    [
        ("x^2", [1], "use formula"),
        (lambda w: w, [1, 2], "one number"),
        (lambda w: None, [1], "must be numbers"),
        (lambda w: np.log(w[0]), [-1], "no finite value"),
        (sum, [], "The start must be"),
    ],
)
def test_bad_arguments(loss, start, words):
    with pytest.raises(gdviz.InputError, match=words):
        gdviz.function(loss, start)


@pytest.mark.slow
def test_its_player():
    assert "gdviz" in gdviz.descend(gdviz.function(rosen, [-1.2, 1], rosen_der), steps=50).html()
