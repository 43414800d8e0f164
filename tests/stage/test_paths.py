"""The range test, the paths of the weights, and the circle and diamond, against plain NumPy."""

import numpy as np
import pytest

from gdviz.scene import Scene
from gdviz.session.editing.comparing import pick, try_range
from gdviz.views.figures.penalty import constraint
from gdviz.views.panels import penalty, range_test
from gdviz.views.stage import Stage

X, Y = np.array([[1, 0], [1, 1], [1, 1.5], [1, 2], [1, 3]]), np.array([1.5, 2, 5, 4, 7.5])
FIVE = Scene.of(run={"start": (-4, 2)})


def correlated(view=None, **model):
    data = {"example": "correlated"}
    return Stage.of(Scene.of(data=data, model={"x": ("x1", "x2"), **model}, view=view or {}))


def of_type(blocks, kind):
    return [block for block in blocks if block["type"] == kind]


def test_the_range_test_is_a_real_run_beside_the_exact_limit():
    drawn, words, use, _ = range_test.tab(Stage.of(FIVE))
    watched = try_range(FIVE)
    first, w, losses = watched.run.lr, np.array([-4.0, 2]), []
    rates = first * 2 ** (np.arange(112) / 8)
    for rate in rates:
        w = w - rate * X.T @ (X @ w - Y) / 5
        losses.append(np.mean((X @ w - Y) ** 2) / 2)
    lowest = int(np.argmin(losses))
    assert drawn["figure"]["data"][0]["y"][: lowest + 1] == pytest.approx(losses[: lowest + 1])
    thumb, limit = (shape["x0"] for shape in drawn["figure"]["layout"]["shapes"])
    assert thumb == pytest.approx(rates[lowest] / 10, rel=0.05) and f"{thumb:g}" in words["text"]
    assert limit == pytest.approx(2 / np.linalg.eigvalsh(X.T @ X / 5)[-1])
    assert Stage.of(watched).live.trace.losses[lowest + 1, 0] == pytest.approx(losses[lowest])
    assert Stage.of(pick(watched, use["action"]["run"])).settings.has_constant_rate


def test_the_range_test_claims_no_limit_where_none_is_known():
    drawn, words, *_ = range_test.tab(Stage.of(FIVE.changed(run={"solver": "adam"})))
    assert len(drawn["figure"]["layout"]["shapes"]) == 1 and "No exact limit" in words["text"]


def test_the_paths_of_ridge_are_its_closed_form():
    stage = correlated(ridge=0.5)
    (drawn,) = of_type(penalty.tab(stage), "figure")
    sample, paths = stage.problem.sample, drawn["figure"]["data"]
    x, y = sample.x - sample.x.mean(axis=0), sample.y - sample.y.mean()
    expected = [
        np.linalg.solve(x.T @ x / len(y) + each * np.eye(2), x.T @ y / len(y)) for each in paths[0]["x"]
    ]
    np.testing.assert_allclose([path["y"] for path in paths], np.transpose(expected), atol=1e-9)


def test_the_tab_counts_the_weights_that_lasso_has_zeroed():
    assert "1 of 2 weights is exactly 0" in of_type(penalty.tab(correlated(lasso=0.3)), "text")[0]["text"]
    assert len(of_type(penalty.tab(correlated()), "figure")) == 2
    assert not penalty.suits(Stage.of(FIVE))


@pytest.mark.parametrize(("name", "order"), [("ridge", 2), ("lasso", 1)])
@pytest.mark.parametrize("plane", [None, (0, 1), (1, 2), "valley"])
def test_the_optimum_is_the_best_fit_on_the_edge(name, order, plane):
    stage = correlated({"plane": plane}, **{name: 0.05})
    edge, best = constraint(stage.frame).edge, stage.problem.optimum.weights
    w = stage.frame.lift(edge[np.isfinite(edge[:, 0])])
    assert np.linalg.norm(w[:, 1:], order, axis=1) == pytest.approx(np.linalg.norm(best[1:], order))
    sample = stage.problem.sample
    errors = [np.mean((each[0] + sample.x @ each[1:] - sample.y) ** 2) for each in (best, *w)]
    assert errors[0] <= min(errors[1:]) + 1e-9


def test_there_is_no_edge_without_a_penalty_or_when_every_weight_is_zero():
    assert constraint(correlated().frame) is None and constraint(correlated(lasso=100).frame) is None
