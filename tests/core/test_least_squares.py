"""The closed form, against exact rational arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import gdviz
from tests.core.problems import X, Y, line


def exact_fit(columns, y, ridge=0):
    """Solve the normal equations in fractions; None if they are singular."""
    columns = [[Fraction(1)] * len(y), *([Fraction(value) for value in column] for column in columns)]
    sides = [*columns, [Fraction(value) for value in y]]
    rows = [[sum(a * b for a, b in zip(u, v, strict=True)) for v in sides] for u in columns]
    for i in range(1, len(rows)):
        rows[i][i] += len(y) * Fraction(ridge)
    for i in range(len(rows)):
        if not rows[i][i]:
            return None
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [float(row[-1]) for row in rows]


def solved(problem):
    return gdviz.descend(problem, "closed_form").summary()


@pytest.mark.parametrize("scaling", ["none", "center", "standardize"])
@pytest.mark.parametrize("noise", [0, 1e3, 1e7])
def test_a_quintic_keeps_its_digits_under_large_residuals(scaling, noise):
    x = np.arange(21.0)
    y = np.polyval(np.ones(6), x) + np.round(noise * np.random.RandomState(0).normal(size=21))
    wanted = exact_fit([x**power for power in range(1, 6)], y)
    assert solved(line(x, y, degree=5, scaling=scaling))["coefficients"] == pytest.approx(wanted, rel=1e-7)


def test_a_tenth_degree_far_from_zero():
    x = np.linspace(-9, -3, 80)
    y = np.sin(x) + 0.01 * np.random.RandomState(0).normal(size=80)
    wanted = exact_fit([[Fraction(value) ** power for value in x] for power in range(1, 11)], y)
    assert solved(line(x, y, degree=10))["coefficients"] == pytest.approx(wanted, rel=1e-5)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(*[st.integers(-50, 50)] * 3), min_size=4, max_size=12),
    st.sampled_from([0, 2000, 1_750_000_000]),
    st.sampled_from([2.0**-30, 1, 2.0**30]),
    st.sampled_from([0, 0, 0.5]),
)
def test_any_offset_and_units(rows, offset, unit, ridge):
    a, b, y = np.array(rows, dtype=float).T
    assume(exact_fit([a, b], y))
    a, b = a + offset, b * unit
    got = solved(gdviz.linear({"a": a, "b": b, "y": y}, ["a", "b"], "y", ridge=ridge))["optimum"]
    sizes = [1 / (1 + offset), 1, unit]
    wanted = np.multiply(exact_fit([a, b], y, ridge), sizes)
    assert got["kind"] == "unique"
    assert np.multiply(got["coefficients"], sizes) == pytest.approx(wanted, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize(
    "columns",
    [
        {"feet": X, "metres": 0.3048 * X},
        {"celsius": X, "fahrenheit": 32 + 1.8 * X},
        {"x": X, "constant": np.full(5, 7.0)},
        {"x": X, "zero": np.zeros(5)},
        {"x": X[:2], "square": X[:2] ** 2 + 1},
        {"x": X[1:2]},
    ],
    ids=lambda columns: "+".join(columns),
)
def test_redundant_columns_give_the_fit_of_least_norm(columns):
    design = np.column_stack(list(columns.values()))
    y = Y[: len(design)]
    optimum = solved(gdviz.linear(columns | {"y": y}, list(columns), "y"))["optimum"]
    wanted = np.linalg.pinv(np.insert(design, 0, 1, axis=1), rtol=1e-10) @ y
    assert optimum["kind"] == "many"
    assert optimum["coefficients"] == pytest.approx(wanted, abs=1e-9)


def test_without_an_intercept():
    assert solved(line(intercept=False))["coefficients"] == pytest.approx([X @ Y / (X @ X)])


def test_many_rows_give_the_loss_of_all_of_them():
    random = np.random.RandomState(0)
    x = random.normal(50, 3, 60_000)
    y = 2 * x + random.normal(size=len(x))
    problem, w = line(x, y), np.array([0.5, 1.5])
    residuals = w[0] + w[1] * x - y
    assert problem.loss(w) == pytest.approx(np.mean(residuals**2) / 2, rel=1e-10)
    assert problem.gradient(w) == pytest.approx([residuals.mean(), np.mean(residuals * x)], rel=1e-10)
    assert solved(problem)["coefficients"] == pytest.approx(np.polyfit(x, y, 1)[::-1], rel=1e-7)
