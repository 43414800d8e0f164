"""Choosing a lesson, or ticking several into one deck."""

from collections.abc import Iterator
from functools import partial

from gdviz import lessons
from gdviz.session.controls.control import Control, button, group, note, on_demand, row
from gdviz.session.state import State

OWN, DRAFT, DECK = "own lesson", "draft", "Make a deck"


def controls(state: State) -> Iterator[Control]:
    yield on_demand(state, "dialog", DECK, _deck(state), style="quiet")
    yield _chooser(state)
    lesson = state.now.lesson
    if lesson and lesson.seeded:
        hint = "Each ID gets its own data."
        yield Control("text", "Student ID", "student", lesson.student, state.set_student, help=hint)


def _numbered() -> dict[str, str]:
    return {name: f"{i}. {lesson.title}" for i, (name, lesson) in enumerate(lessons.lessons().items(), 1)}


def _chooser(state: State) -> Control:
    now, own = state.now, state.own_lesson
    current = now.lesson_name or (OWN if now.lesson else "")
    titles = {"": "Leave the lesson" if now.lesson else "Choose a lesson…"}
    if own:
        titles[OWN] = own.lesson.title or "Your lesson"
    if now.lesson and now.lesson_name not in ("", *lessons.lessons()):  # a deck
        titles[current] = now.lesson.title

    def choose(name: str) -> None:
        if name == OWN and own:
            state.open_lesson(own.lesson)
        elif name:
            state.open_lesson(lessons.named(name), name)
        else:
            state.leave_lesson()

    return Control("select", "Lesson", "lesson", current, choose, titles | _numbered())


def _deck(state: State) -> Iterator[Control]:
    def tick(name: str, is_ticked: bool) -> None:
        state.ticked = state.ticked | {name} if is_ticked else state.ticked - {name}

    titles = _numbered()
    if state.own_lesson:
        titles[OWN] = "Your last lesson file"
    if state.draft.steps:
        titles[DRAFT] = "The lesson that you are writing"
    boxes = []
    for name, title in titles.items():
        label = title.replace(". ", " · ", 1)  # Markdown would read "1." as the start of a list
        boxes.append(Control("checkbox", label, f"tick {name}", name in state.ticked, partial(tick, name)))
    half = (len(boxes) + 1) // 2
    yield note(
        "A clicker runs through the ticked lessons in this order. One link or HTML file carries them all."
    )
    yield row([group(boxes[:half]), group(boxes[half:])])
    yield button("Open the deck", "deck", partial(_open_deck, state, list(titles)))


def _open_deck(state: State, offered: list[str]) -> None:
    names = [name for name in offered if name in state.ticked]
    state.set_open(DECK, False)
    chosen = [lessons.named(name) for name in names if name not in (OWN, DRAFT)]
    if names and len(chosen) == len(names):  # then its name is its whole link
        state.open_lesson(lessons.named(",".join(names)), ",".join(names))
        return
    if OWN in names and state.own_lesson:
        chosen.append(state.own_lesson.lesson)
    if DRAFT in names:
        chosen.append(state.draft.lesson())
    state.open_lesson(lessons.deck(chosen))
