"""The lessons that come with gdviz: their verdicts, their numbers and their claims."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import gdviz.lessons
from gdviz.errors import InputError
from gdviz.lessons import lessons, named
from gdviz.lessons.facts import PLACEHOLDER
from gdviz.lessons.lesson import from_file, is_lesson, to_file
from gdviz.text import NOTATIONS
from gdviz.views import panels
from gdviz.views.stage import Stage
from tests.lessons.reading import read

STEPS = [(name, number) for name, lesson in lessons().items() for number in range(1, len(lesson.steps) + 1)]
FIGURES = {
    "downhill": ["−40", "−3 − 0.02 × (−40) = −2.2", "η = 0.1", "η = 0.2.", "to 5,", "back to −3", "η = 0.22"],
    "gradient": ["(8, 15)", "2x₁ + x₂ = 0", "x₁ + 6x₂ = 0", "cross at (0, 0)", "= 0.3207"],
    "best-line": ["possible is 3.5", "intercept 1 and slope 2", "1 + 2 × 2.5 = 6"],
    "how-long": ["(−4, 2) − 0.25 × (−5, −7.5) = (−2.75, 3.875)", "2,716 instead of 106"],
    "zig-zag": ["in 57 steps", "167 steps", "η = 0.4706, which needs 56", "β = 0.45", "instead of 56"],
    "edge": ["(2, 4) and (0, 0)", "E = 10.35", "8.9 long", "1,696 steps", "step 100", "25,508", "2/L = 0.5"],
    "same-rate": ["0.05, 0.25, 0.5 and 1.", "(−2.75, 3.40625), not (−2.75, 3.875)", "η = 0.55"],
    "units": ["6.04e-7", "κ = 44,000,000", "κ = 1, and η = 1 lands in 1 step", "(−3, 0.004)"],
    "twins": ["(1, 2.4, −0.2), not (1, 0.4, 0.8)", "(1, −148, 75)"],
    "noise": ["distance of 0.27", "0.12 instead of 0.27", "(0.811, 2.23)", "η/(1 + t/100)"],
    "bottomless": ["stops at (0, 0)", "(2.094, 0.969)"],
    "stuck": ["over at (0, 0)", "w₀ = 0.96015", "w₀ = −1.0356"],
    "logistic": ["(−0.607, 1.214)"],
    "symmetry": ["reaches (0.5, 2)", "0.901887"],
    "overfitting": ["lowest at step 21", "degree 9", "patience of 50"],
    "cut-the-rate": ["from 0.52 to 0.25", "drops to 0.351", "0.68 against 0.351"],
    "warm-up": ["still falls at η = 1.3", "only 0.071", "Begin at 0.03", "in 21 steps", "needs 90"],
    "adam": ["(−8, 200)", "To (−3.9, 0.9)", "536 steps, against 135"],
    "outliers": ["slope is 0.26", "slope of 1.9", "slope of 1.8"],
    "lasso": ["are (2, 0.5)", "to (1, 0.25)", "optimum is (1, 0)", "w₂ is exactly 0"],
    "sharpness": ["1.7 at the start and 0.13", "limit, 0.258,", "limit of 0.438"],
    "find-the-bug": ["even at η = 0.01", "E = 4.196", "η = 0.52 is over the limit of 0.5"],
}
# Digits that describe a set-up or a formula. Every result is a placeholder.
TYPED = (
    r"[24]n|x[12]|[26]x|[_^][012]|frac\{[12]\}|2/\{|1 - |< 1|2\\w|= 0|is 0|towards 0|at −1"
    r"|1000 \+ 500x|by 0\.01|1 \+ t/100|after 100|degree 9"
)
# Each false claim, as words that would make it, and the lesson's sentence that says otherwise.
CLAIMS = [
    (r"convex(?!.*only if).*(unique|one minimum|single)", "twins", "unique only if no column repeats"),
    (r"always has|always a best", "logistic", "there is no best curve"),
    (
        r"(until|when) the (loss|error) (is|reaches|gets) (about |near |close to )?(0|zero)",
        "downhill",
        "not the loss",
    ),
    (r"least squares.*local minim", "stuck", "its bowl has no false bottom"),
]


def reveal(name, number):
    return Stage.of(named(name).scene_at(2 * number - 1))


def captions(name, notation="w"):
    lesson = named(name)
    scenes = [lesson.scene_at(beat, notation=notation) for beat in range(lesson.beats)]
    return [lesson.caption(beat, scene, scene) for beat, scene in enumerate(scenes)]


def text_of(caption):
    return "\n".join(map(read, [caption["question"], *caption["notes"]]))


@cache
def script(name):
    return "\n".join(map(text_of, captions(name)[1::2]))


def test_the_lessons_come_in_teaching_order():
    assert list(lessons()) == list(FIGURES)
    with pytest.raises(InputError, match="Choose from downhill, gradient"):
        named("../uphill")


@pytest.mark.parametrize(("name", "number"), STEPS)
def test_each_step_gives_its_verdict(name, number):
    assert reveal(name, number).live.verdicts[0] == named(name).steps[number - 1].verdict


@pytest.mark.parametrize("notation", NOTATIONS)
@pytest.mark.parametrize("name", lessons())
def test_every_placeholder_is_filled_in_the_viewers_notation(name, notation):
    told = captions(name, notation)
    for asked, revealed in zip(told[::2], told[1::2], strict=True):
        assert asked["ask"] == revealed["ask"] and not asked["why"] and "rate" not in asked["controls"]
        words = text_of(revealed)
        assert not set(words) & set("{}$\\") and asked["notes"] == revealed["notes"]
        symbols = set(re.findall(r"[ηαθ]|\b[wbECJ](?![a-z])", words))
        assert symbols <= set(vars(NOTATIONS[notation]).values())
        assert len(read(revealed["question"])) <= 75 and revealed["board"] == revealed["derivation"]
    assert [caption["next"] for caption in told[::2]] == [
        *(caption["question"] for caption in told[2::2]),
        None,
    ]


@pytest.mark.parametrize("name", lessons())
def test_the_telling_figures_are_told(name):
    assert [figure for figure in FIGURES[name] if figure not in script(name)] == []


@pytest.mark.parametrize("name", lessons())
def test_no_result_is_typed_in(name):
    for step in named(name).steps:
        words = PLACEHOLDER.sub("{w", f"{step.ask} {step.why}")
        assert not re.search("[0-9]", re.sub(TYPED, "", words)), words


@pytest.mark.parametrize(("claim", "name", "correction"), CLAIMS)
def test_common_false_claims_are_corrected_and_never_made(claim, name, correction):
    assert correction in script(name)
    sentences = re.split(r"(?<=[.?])\s", "\n".join(map(script, lessons())))
    assert [sentence for sentence in sentences if re.search(claim, sentence, re.IGNORECASE)] == []


@pytest.mark.parametrize("name", lessons())
def test_every_tab_that_a_lesson_opens_suits_its_scene(name):
    for beat in range(named(name).beats):
        stage = Stage.of(named(name).scene_at(beat))
        assert bool(panels.open_tab(stage)) == bool(stage.view.panel)


@pytest.mark.parametrize(
    "path", sorted(Path(gdviz.lessons.__file__).parent.glob("*.toml")), ids=lambda path: path.stem
)
def test_each_is_a_file_such_as_lecturers_save(path):
    lesson = from_file(path.read_bytes())
    again = from_file(to_file(lesson))
    assert is_lesson(path.read_bytes())
    assert all(again.scene_at(beat) == lesson.scene_at(beat) for beat in range(lesson.beats))


# What the sentences say in words


def test_the_zig_zag_crosses_at_every_step_while_its_loss_falls():
    trace = reveal("zig-zag", 1).live.trace
    across = (trace.weights[:, 0] - [1, 2]) @ [1, 2]
    assert all(a * b < 0 for a, b in pairwise(across)) and np.all(np.diff(trace.losses[:, 0]) < 0)


def test_momentum_never_swings_wider_than_plain_descent_and_arrives_sooner():
    stage = reveal("zig-zag", 3)
    with_momentum, plain = (
        abs((run.trace.weights[:, 0] - [1, 2]) @ [1, 2]) for run in (stage.live, *stage.pinned)
    )
    assert (
        np.all(with_momentum <= plain + 1e-12)
        and stage.live.converged_at[0] < 0.6 * stage.pinned[0].converged_at[0]
    )


def test_descent_explodes_where_one_weight_at_a_time_arrives():
    assert reveal("same-rate", 4).pinned[0].verdicts == ["diverging"]


def test_the_conventions_that_are_stable_end_on_one_line():
    assert [pin.verdicts[0] for pin in reveal("same-rate", 2).pinned] == [
        "diverging",
        "converged",
        "converged",
    ]


def test_the_loop_that_is_drawn_is_the_one_that_sgd_drifts_into():
    stage = reveal("noise", 3)
    loop, way_in = stage.live.trace.weights[:5, 0], stage.pinned[0].trace.weights[-6:-1, 0]
    assert loop == pytest.approx(way_in, abs=1e-5)


def test_the_first_step_clears_the_ridge_and_a_tenth_less_does_not():
    scene = named("stuck").scene_at(5)
    ridge = np.sort(np.roots([4, 0, -4, 0.3]))[1]
    assert Stage.of(scene).live.trace.weights[1, 0, 0] < ridge
    assert Stage.of(scene.changed(run={"lr": 0.9 * scene.run.lr})).live.verdicts == ["local_minimum"]


def test_the_second_saddle_is_one():
    stage = reveal("bottomless", 2)
    low, high = np.linalg.eigvalsh(stage.problem.hessian(stage.start))
    assert np.abs(stage.problem.gradient(stage.start)).max() < 1e-4 and low < 0 < high


def test_early_stopping_shows_its_best_step_which_beats_the_closed_form():
    stage, closed_form = reveal("overfitting", 4), reveal("overfitting", 2)
    held_out = stage.live.trace.validation[:, 0]
    assert stage.step == held_out.argmin() and stage.live.trace.stops[0] == "patience"
    assert held_out.min() < closed_form.live.trace.validation[-1, 0] / 5
    assert closed_form.problem is stage.problem
