"""Seeded lessons, their goals and their key; and decks."""

import re
from pathlib import Path

import numpy as np
import pytest

from gdviz import storage
from gdviz.errors import InputError
from gdviz.lessons import deck, lessons, named
from gdviz.lessons.homework import answer_key
from gdviz.lessons.lesson import Lesson, from_file, to_file
from gdviz.views.stage import Stage

MANUAL = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
SOURCE = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[-1]
HOMEWORK = from_file(SOURCE.encode())
STUDENTS = [f"s{number}" for number in range(12)]


def caption(lesson, beat, **changes):
    scripted = lesson.scene_at(beat)
    return lesson.caption(beat, scripted, scripted.changed(**changes))


def design_of(student):
    x, y = HOMEWORK.for_student(student).scene_at(0).data.load().columns.values()
    return np.c_[np.ones(len(x)), x], y


def steps_by_hand(student, rate):
    """Plain descent, until the excess loss is a millionth of what it was."""
    design, y = design_of(student)
    w, best = np.array([-4.0, -2]), np.linalg.lstsq(design, y)[0]
    first = np.sum((design @ (w - best)) ** 2)
    for step in range(300):
        if np.sum((design @ (w - best)) ** 2) <= 1e-6 * first:
            return step
        w -= rate * design.T @ (design @ w - y) / len(y)
    return np.inf


def test_each_student_has_another_limit_and_the_key_gives_it():
    limits = []
    for student in STUDENTS:
        design, _ = design_of(student)
        limits.append(2 / np.linalg.eigvalsh(design.T @ design / len(design))[-1])
        found, tuned = answer_key(HOMEWORK, student)
        assert found[2:5] == pytest.approx(limits[-1] * np.array([1, 0.95, 1.05]))
        assert tuned.lowest < tuned.answer < tuned.highest and steps_by_hand(student, tuned.answer) < 60
    assert len({round(limit, 4) for limit in limits}) == len(STUDENTS)


def test_an_id_gives_the_same_data_however_it_is_typed_or_carried():
    own = HOMEWORK.for_student("AB 12")
    linked = Lesson.of(**storage.unpack(storage.pack(own.model_dump())))
    saved = from_file(to_file(HOMEWORK)).for_student(" ab12 ")
    assert own.scene_at(2) == linked.scene_at(2) == saved.scene_at(2) != HOMEWORK.scene_at(2)


def test_each_student_gets_a_sample_of_a_table():
    lesson = from_file(SOURCE.replace('"line"', '"nile"\nmodel = { x = ["year"], y = "volume" }').encode())
    first, second = (set(lesson.for_student(id).scene_at(0).data.load().columns["year"]) for id in "ab")
    assert len(first) == len(second) == 70 and first != second


@pytest.mark.parametrize(
    ("share", "met"), [(1, True), (0.951, True), (1.049, True), (0.949, False), (1.051, False)]
)
def test_a_typed_answer_is_checked_against_the_students_own_limit(share, met):
    limit = answer_key(HOMEWORK, "s1")[0].answer
    goal = caption(HOMEWORK.for_student("s1"), 0, view={"answer": f"{share * limit}"}, run={"lr": 9})["goal"]
    assert goal["met"] is met


@pytest.mark.parametrize("typed", ["", " ", "about a half", "1/0", "3,000"])
def test_what_is_no_number_is_no_attempt(typed):
    assert caption(HOMEWORK, 0, view={"answer": typed})["goal"]["met"] is None


def test_a_run_meets_its_goal_only_by_the_changes_allowed():
    own, rate = HOMEWORK.for_student("s2"), answer_key(HOMEWORK, "s2")[1].answer
    attempts = [
        ({}, None),
        ({"run": {"lr": rate}}, True),
        ({"run": {"lr": rate / 20}}, False),
        ({"run": {"lr": 10 * rate}}, False),
        ({"run": {"lr": 1, "solver": "newton"}}, None),
        ({"run": {"lr": rate, "start": [1, 2]}}, None),
        ({"run": {"lr": rate}, "model": {"scaling": "standardize"}}, None),
    ]
    assert [caption(own, 2, **changes)["goal"]["met"] for changes, _ in attempts] == [
        met for _, met in attempts
    ]
    freer = from_file(SOURCE.replace("under = 60", 'under = 60, change = "solver"').encode())
    assert caption(freer, 2, run={"lr": 1, "solver": "newton"})["goal"]["met"] is True


def test_the_limit_and_the_optimum_stay_hidden_until_the_last_goal_is_answered():
    assert [caption(HOMEWORK, beat)["secret"] for beat in range(4)] == [True, True, True, False]
    assert [HOMEWORK.scene_at(beat).view.hide_optimum for beat in range(4)] == [True, True, True, False]
    limit = Stage.of(HOMEWORK.scene_at(0)).stability.limit
    assert f"{limit:.4f}" not in str(caption(HOMEWORK, 0)) and f"{limit:.4f}" in str(caption(HOMEWORK, 1))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"limit",', '"optimum",', "Step 1 .* one number"),
        ('"limit",', '"limmit",', "Step 1 .*limmit"),
        ("converge_in_under = 60", "", "either find or"),
        ('"line"', '"five"', "generated example"),
    ],
)
def test_a_slip_in_homework_is_named_when_the_file_is_opened(old, new, complaint):
    with pytest.raises(InputError, match=complaint):
        from_file(SOURCE.replace(old, new).encode())


def test_only_a_seeded_lesson_takes_an_id_and_only_others_join_a_deck():
    for refused in (
        lambda: named("edge").for_student("a"),
        lambda: HOMEWORK.for_student(" "),
        lambda: deck([named("edge"), HOMEWORK]),
    ):
        with pytest.raises(InputError):
            refused()


@pytest.mark.slow
def test_a_deck_shows_each_lesson_as_it_is_alone_also_from_a_file():
    whole = from_file(to_file(named(",".join(lessons()))))
    beats = [(lesson, beat) for lesson in lessons().values() for beat in range(lesson.beats)]
    assert [whole.scene_at(beat) for beat in range(whole.beats)] == [
        each.scene_at(beat) for each, beat in beats
    ]


def test_a_deck_counts_each_lessons_steps_and_ends_once():
    both = named("logistic,units")
    told = [caption(both, beat) for beat in range(both.beats)]
    assert [each["title"] for each in told[2:5]] == [
        *["Logistic regression · 2 of 2"] * 2,
        "Only the units changed · 1 of 3",
    ]
    assert [each["last"] for each in told] == [False] * 9 + [True]
