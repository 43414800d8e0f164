"""Seeded random loops, written without gdviz, in random styles of logging."""

import json

import numpy as np
import pytest

import gdviz
from tests.replay.students import BATCHES, HABITS, MISTAKES, SOLVERS, homework


def summary_of(work):
    summary = gdviz.replay(work.problem(), work.weights, **work.arguments).summary()
    json.dumps(summary, allow_nan=False)
    return summary


@pytest.mark.parametrize("mistake", MISTAKES)
def test_each_mistake_is_named(mistake):
    assert summary_of(homework(2, mistake))["mistake"] == mistake


@pytest.mark.parametrize("solver", SOLVERS)
def test_each_solver_is_named_with_its_rate(solver):
    work = homework(2, solver)
    summary = summary_of(work)
    factor = work.factor if solver in ("gd", "too_fast", "momentum", "nesterov") else 1
    assert (summary["mistake"], summary["solver"]) == (None, solver.replace("too_fast", "gd"))
    assert summary["lr"] == pytest.approx(work.lr * factor, rel=1e-3)


@pytest.mark.slow
def test_at_least_98_percent_of_mistakes_are_named():
    works = [(mistake, homework(seed, mistake)) for seed in range(100, 112) for mistake in MISTAKES]
    # On balanced classes, two of the mistakes never leave a start at zero, and such a log shows nothing.
    works = [(mistake, work) for mistake, work in works if work.weights.any()]
    missed = [work.described for mistake, work in works if summary_of(work)["mistake"] != mistake]
    assert len(missed) <= 0.02 * len(works), missed


@pytest.mark.slow
def test_no_correct_run_is_accused_and_98_percent_are_explained():
    works = [homework(seed, code) for seed in range(100, 106) for code in SOLVERS + HABITS + BATCHES]
    found = {work.described: summary_of(work)["mistake"] for work in works}
    assert {name: word for name, word in found.items() if word not in (None, "unexplained")} == {}
    unexplained = [name for name, word in found.items() if word]
    assert len(unexplained) <= 0.02 * len(works), unexplained


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_noise_that_no_batch_makes_is_unexplained(seed):
    work, random = homework(seed, "gd"), np.random.RandomState(seed)
    problem = work.problem()
    rows = [np.zeros(problem.size)]
    for _ in range(40):
        rows.append(rows[-1] - 0.02 * problem.gradient(rows[-1]) + random.normal(0, 0.3, problem.size))
    assert gdviz.replay(problem, rows).summary()["mistake"] == "unexplained"
