import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gdviz.errors import InputError
from gdviz.symbolic.evaluator import Program
from gdviz.symbolic.parser import read
from gdviz.symbolic.proofs import bounds, is_convex, is_smooth


@pytest.mark.parametrize(
    ("text", "convex", "smooth"),
    [
        ("|1.5 - a| + |2 - a - b|", True, False),
        ("x^2 + x y + y^2 + 5|x - y|", True, False),
        ("sqrt(x^2 + 2(y - 1)^2)", True, False),
        ("sqrt(1 + x^2) + cosh(y) + 2^x", True, True),
        ("ln(exp(x + y) + 2exp(-x) + 1)", True, True),
        ("x - ln(x) - sqrt(1 - y^2)", True, True),
        ("max(0, 1 - x)^2 + (y^2 + 1)^1.5", True, False),
        ("|x^2 + 1|", True, True),
        ("x^2 + 3x y + y^2 + x^4", False, True),
        ("(x^2 - 1)^2", False, True),
        ("sqrt(|x|)", False, False),
        ("1/x^2", False, True),
        ("sqrt(x^2 - 1)^2", False, True),  # x² − 1, but on two separate rays
    ],
)
def test_convexity_and_smoothness_are_proved_where_the_rules_apply(text, convex, smooth):
    typed = read(text)
    assert (is_convex(typed), is_smooth(typed.value)) == (convex, smooth)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("20 + x^2 - 10cos(x) + y^2 - 10cos(y)", (0, np.inf)),
        ("-(1 + cos(x))/(x^2 + 2)", (-1, 0)),
        ("1 - exp(-x^2)", (0, 1)),
        ("1/x", (-np.inf, np.inf)),
    ],
)
def test_bounds(text, expected):
    assert bounds(read(text).value) == expected


FORMS = [
    "exp({})",
    "ln({})",
    "sqrt({})",
    "abs({})",
    "relu({})",
    "cosh({})",
    "sech({})",
    "tanh({})",
    "sin({})",
]
FORMS += ["-({})", "({})^2", "({})^3", "({})^-1", "({})^-2", "({})^1.5", "({})^0.3", "({})^-0.5", "0.5^({})"]
FORMS += ["({}) + ({})", "({}) - ({})", "({})*({})", "max({}, {})", "min({}, {})", "({})^({})", "asin({})"]
texts = st.recursive(
    st.sampled_from(["x", "y", "x - y", "1", "x^2", "y^2 + 1", "1 - x^2", "2x + 1"]),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=6,
)


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=600, database=None)
@given(texts)
@np.errstate(all="ignore")
def test_what_is_proved_holds_at_random_points(text):
    try:
        typed = read(f"{text} + 0x y")
    except InputError:
        assume(False)
    program = Program([typed.value], typed.variables, typed.guards)
    ends = np.random.default_rng(0).normal(0, 2, (2, 2, 400))
    first, second, middle = (program.stacked(w, (400,))[:, 0] for w in (*ends, ends.mean(axis=0)))
    low, high = bounds(typed.value)
    slack = 1e-9 * (1 + np.abs(first))
    assert not ((first < low - slack) | (first > high + slack)).any()
    if is_convex(typed):
        inside = np.abs(first) + np.abs(second) < 1e12
        assert (middle <= (first + second) / 2 + slack + 1e-9 * np.abs(second))[inside].all()
