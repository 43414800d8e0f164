"""The form for writing a lesson, and the control over what the browser keeps."""

from collections.abc import Iterator
from functools import partial

from gdviz.lessons.lesson import Lesson, to_file
from gdviz.session import keeping
from gdviz.session.controls.control import Control, button, group, note, row, walk
from gdviz.session.controls.sharing import download
from gdviz.session.editing import loading
from gdviz.session.state import State
from gdviz.text import count, listing

SECTION = "Write a lesson"
# The labels of the text fields. By these, the browser keeps what is still being typed.
FIELDS = {
    "title": "Title",
    "ask": "Question for the room",
    "why": "Notes, shown at the reveal",
    "step.ask": "Its question",
    "step.why": "Its notes",
}
NOTES_HELP = "Put LaTeX between dollar signs. Each line appears at its own click."
LISTED_CHARACTERS = 80


def write(state: State) -> Iterator[Control]:
    draft, own = state.draft, state.own_lesson

    def set_text(name: str, text: str) -> None:
        Lesson.of(title=text, steps=[{"ask": ""}])  # refuses what is too long
        setattr(draft, name, text)

    yield Control("text", FIELDS["title"], "draft.title", draft.title, partial(set_text, "title"))
    yield group(group(_step(state, id, place)) for place, id in enumerate(draft.steps, 1))
    yield Control("area", FIELDS["ask"], "draft.ask", draft.ask, partial(set_text, "ask"))
    yield Control("area", FIELDS["why"], "draft.why", draft.why, partial(set_text, "why"), help=NOTES_HELP)
    yield button("Add this scene as a step", "draft.add", lambda: draft.add(state.scene), style="wide")
    if draft.steps:
        yield button("Try the lesson", "draft.try", lambda: state.open_lesson(draft.lesson()), style="wide")
        label = f"Save the lesson ({count(len(draft.steps), 'step')})"
        yield download(state, label, "lesson.toml", lambda: to_file(draft.lesson()))
    elif own:
        yield button(
            "Edit your last lesson", "draft.load", partial(draft.add_lesson, own.lesson), style="wide"
        )


def _step(state: State, id: str, place: int) -> Iterator[Control]:
    draft, step = state.draft, state.draft.steps[id]
    is_open = draft.editing == id

    def toggle_editing() -> None:
        draft.editing = "" if is_open else id

    def remove() -> None:
        state.tell(f"Step {place} is removed.", [("Put it back", {"do": "put_back"})])
        state.removed = id, place, step
        draft.remove(id)

    def show() -> None:
        scene = Lesson.of(title="", steps=[step]).scene_at(1)
        state.show(loading.with_preferences(scene, state.scene.view))

    quiet = partial(button, style="quiet")
    yield note(f"{place}. {' '.join(step.ask.split())[:LISTED_CHARACTERS] or 'No question yet'}")
    buttons = [
        quiet("Done" if is_open else "Edit", f"edit {id}", toggle_editing),
        quiet("Up", f"up {id}", partial(draft.move, id, -1), disabled=place == 1),
        quiet("Down", f"down {id}", partial(draft.move, id, 1), disabled=place == len(draft.steps)),
        quiet("Remove", f"remove {id}", remove),
    ]
    yield row(buttons)
    if is_open:
        yield Control("area", FIELDS["step.ask"], f"ask {id}", step.ask, partial(draft.reword, id, "ask"))
        yield Control("area", FIELDS["step.why"], f"why {id}", step.why, partial(draft.reword, id, "why"))
        yield button("Show its scene", f"show {id}", show, style="wide")
        yield button(
            "Give it this scene", f"use {id}", lambda: draft.set_scene(id, state.scene), style="wide"
        )


def type_again(state: State, typing: dict[str, str]) -> None:
    """Put back the text, by the label of its field, that was being typed at a reload."""
    for control in walk(write(state)):
        if control.label in typing and control.act and control.type in ("text", "area"):
            state.set_open(SECTION, True)
            control.act(typing[control.label])


def put_back(state: State) -> None:
    """Undo the removal of a step."""
    if state.removed:
        (id, place, step), steps = state.removed, list(state.draft.steps.items())
        steps.insert(place - 1, (id, step))
        state.draft.set_steps(dict(steps))
        state.removed, state.notices = None, []


def kept_work(state: State) -> Iterator[Control]:
    entries = keeping.kept(state)[0]
    tables = len(entries["data"]["tables"]) if entries["data"] else 0
    things = [count(tables, "table")] if tables else []
    things += [words for slot, words in (("lesson", "a lesson"), ("draft", "a draft")) if entries[slot]]
    if things:
        yield note(f"This browser keeps {listing(things)} for your next visit. The server stores nothing.")
    if tables < len(state.own):
        yield note(f"Too large to keep: {count(len(state.own) - tables, 'table')}.")
    hint = "This cannot be undone. Save first what you want to keep."
    yield button(
        "Forget my data and lessons", "forget", partial(keeping.forget, state), style="wide", help=hint
    )
