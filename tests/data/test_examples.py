import numpy as np
import pytest
from pydantic import ValidationError
from scipy.optimize import linprog

from gdviz.data.examples import EXAMPLES, Recipe
from gdviz.data.selection import select


def sample_of(key, **changes):
    example = EXAMPLES[key]
    table = example.load(Recipe(**example.recipe.model_dump() | changes))
    return select(table, example.x, example.y, two_valued=example.kind == "logistic")


@pytest.mark.parametrize("key", EXAMPLES)
def test_each_example_is_clean_and_lists_exactly_what_is_adjustable(key):
    example = EXAMPLES[key]
    assert not sample_of(key).codes_kept
    base = example.recipe.model_dump() | {"noise": example.recipe.noise or 1}
    for name, value in base.items():
        changed = Recipe(**base | {name: value / 2 if name in ("correlation", "noise") else value + 1})
        assert (example.load(changed) == example.load(Recipe(**base))) != (name in example.adjustable)


@pytest.mark.parametrize("key", EXAMPLES)
@pytest.mark.parametrize("rows", [1, 2])
def test_the_smallest_recipes_give_rows(key, rows):
    assert len(
        EXAMPLES[key]
        .load(Recipe(rows=rows, noise=0, spread=0, outliers=9, correlation=1))
        .to_frame()
        .dropna()
    )


@pytest.mark.parametrize("bad", [{"rows": 0}, {"noise": float("nan")}, {"correlation": 2}, {"colour": 1}])
def test_bad_recipes(bad):
    with pytest.raises(ValidationError):
        Recipe(**bad)


def test_settings_are_true_of_the_data():
    line = sample_of("line", slope=-3, intercept=7, noise=0, centre=50, spread=4)
    assert np.polyfit(line.x[:, 0], line.y, 1) == pytest.approx([-3, 7])
    assert (line.x.mean(), line.x.std()) == pytest.approx((50, 4))
    assert (sample_of("line", outliers=3).y != sample_of("line").y).sum() == 3
    assert np.corrcoef(sample_of("correlated", correlation=-0.6).x.T)[0, 1] == pytest.approx(-0.6)


def test_degree_nine_overfits_the_curve():
    sample, between = sample_of("curve"), np.linspace(-1, 1, 200)
    fits = [np.polyval(np.polyfit(sample.x[:, 0], sample.y, degree), between) for degree in (3, 9)]
    modest, overfitted = (np.mean((fit - np.sin(np.pi * between)) ** 2) for fit in fits)
    assert overfitted > 2 * modest


@pytest.mark.parametrize("key", ["classes", "blobs"])
def test_the_classes_overlap(key):
    sample = sample_of(key)
    margins = (2 * sample.y - 1)[:, None] * np.column_stack([np.ones(len(sample.y)), sample.x])
    separator = linprog(np.zeros(margins.shape[1]), -margins, -np.ones(len(margins)), bounds=(None, None))
    assert not separator.success


def test_the_real_sets_are_whole():
    assert [len(sample_of(key).y) for key in ("penguins", "engel", "longley", "nile")] == [342, 235, 16, 100]
