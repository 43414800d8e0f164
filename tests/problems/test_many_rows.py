import numpy as np
import pytest

import gdviz
from gdviz.numerics.chunks import BLOCK_ROWS


@pytest.mark.parametrize("measure", ["loss", "gradient", "hessian"])
@pytest.mark.parametrize(
    ("build", "options"),
    [(gdviz.logistic, {"degree": 2, "intercept": False}), (gdviz.curve, {"model": "a*tanh(b*x)"})],
)
def test_repeating_the_rows_over_several_blocks_leaves_their_mean_as_it_is(build, options, measure):
    table = {"x": [-2.0, -1.0, 0.5, 1.0, 3.0], "y": [0, 1, 0, 1, 1]}
    repeated = {name: np.repeat(column, BLOCK_ROWS // 2 + 1) for name, column in table.items()}
    w = np.random.default_rng(0).normal(size=(3, 4, 2))
    few, many = (getattr(build(rows, "x", "y", **options), measure)(w) for rows in (table, repeated))
    np.testing.assert_allclose(many, few, rtol=1e-10)
