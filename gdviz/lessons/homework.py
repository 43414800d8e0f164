"""The answers to a seeded lesson, for marking."""

from typing import NamedTuple

import numpy as np

from gdviz import engine
from gdviz.diagnosis.diagnosis import Diagnosis
from gdviz.diagnosis.rates import rate_grid
from gdviz.lessons.facts import fill
from gdviz.lessons.lesson import Lesson
from gdviz.scene import Scene
from gdviz.text import count
from gdviz.views.stage import Stage

TRIED_RATES = 400


class Answer(NamedTuple):
    step: int  # from 1
    question: str
    answer: float | None
    lowest: float | None  # the range that counts as right
    highest: float | None
    note: str


def answer_key(lesson: Lesson, student: str) -> list[Answer]:
    """One student's answers.

    Args:
        lesson: A seeded lesson.
        student: The student's ID.

    Returns:
        An answer for each step that has a goal: the number to find or, for a run to tune, the fastest rate.
    """
    own, answers = lesson.for_student(student), []
    for index, step in enumerate(own.steps):
        if not step.goal:
            continue
        scene = own.scene_at(2 * index)
        question = fill(step.ask, Stage.of(scene))
        if step.goal.converge_in_under:
            answers.append(
                Answer(index + 1, question, *_rates_that_converge(scene, step.goal.converge_in_under))
            )
        else:
            value = step.goal.true_value(scene)
            answers.append(Answer(index + 1, question, value, *step.goal.accepted(value), step.goal.find))
    return answers


def _rates_that_converge(scene: Scene, steps: int) -> tuple[float | None, float | None, float | None, str]:
    """The fastest rate, and the lowest and highest that were seen to converge in under so many steps."""
    stage = Stage.of(scene)
    if not stage.settings.method.rate:
        return None, None, None, "the solver has no rate"
    rates = rate_grid(stage.problem, stage.settings, stage.stability, TRIED_RATES)
    needed = Diagnosis(engine.run(stage.problem, stage.settings, rates), stage.stability).converged_at
    good = np.flatnonzero(needed < steps)
    if not good.size:
        return None, None, None, f"none of {len(rates)} rates tried converges in under {count(steps, 'step')}"
    best = good[np.argmin(needed[good])]
    note = f"the fastest of {len(rates)} rates tried, with {count(needed[best], 'step')}"
    return float(rates[best]), float(rates[good[0]]), float(rates[good[-1]]), note
