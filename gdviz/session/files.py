"""Files that a visitor drops: scenes, lessons, and tables with the questions that they raise."""

from dataclasses import replace
from typing import Any

from gdviz import storage
from gdviz.data.options import Ambiguous, ReadOptions
from gdviz.data.reader import read_bytes
from gdviz.data.table import Table
from gdviz.data.workbook import is_workbook, read_workbook
from gdviz.errors import InputError
from gdviz.lessons import lesson as lesson_files
from gdviz.session.editing import loading, notices
from gdviz.session.history import Upload
from gdviz.session.state import State

SHEET_BUTTONS = 5


def drop(state: State, name: str, raw: bytes) -> None:
    if storage.is_scene(raw):
        state.show(storage.from_file(raw))
    elif lesson_files.is_lesson(raw):
        state.open_lesson(lesson_files.from_file(raw))
    else:
        read(state, Upload(name, raw), {})


def answer(state: State, options: dict[str, Any]) -> None:
    """Read the file that the notice is about with these options."""
    if state.doubted:
        read(state, state.doubted, options)


def offer_reading(state: State) -> None:
    """Give the sidebar's reading options to a file that was refused."""
    if state.doubted:
        state.unread = replace(state.doubted, found=None)
        state.tell("Choose under “How the file is read”, in the sidebar.")


def read(state: State, file: Upload, options: dict[str, Any]) -> None:
    """Open a data file with these options on top of those already chosen, or say what stands in the way."""
    was_unread, again = file is state.unread, file.found is not None
    file = replace(file, chosen=file.chosen.replace(**options))
    try:
        reading = read_bytes(file.raw, file.name, file.chosen)
        table = reading.table
        _open(state, table, replace(file, found=reading.options, sheets=reading.sheets), again)
    except InputError as error:
        file = replace(file, sheets=file.sheets or _sheets_of(file.raw))
        if was_unread:  # its options add up until they work
            state.unread = file
        _ask(state, file, error, refused=True)
        return
    file = state.now.upload or file
    if question := table.question():
        _ask(state, file, question, refused=False)
    elif len(file.sheets) > 1 and not options and not state.notices:
        state.doubted = file
        state.tell(f"This is the sheet {reading.options.sheet}.", _other_sheets(file))


def _open(state: State, table: Table, file: Upload, again: bool) -> None:
    awaited = state.awaited
    if awaited and (linked := awaited.given(table)):
        state.show(linked, file)
        return
    state.open(loading.open_table, table, again, upload=file)
    if awaited:
        state.tell("This is not the table that the link was made with, so the link's settings do not apply.")


def _ask(state: State, file: Upload, error: InputError, refused: bool) -> None:
    """Say why a file or one of its columns cannot be read, with a button for each way forward."""
    text, offers = str(error), _other_sheets(file)
    if isinstance(error, Ambiguous):
        text = text.rsplit(" Say which", 1)[0]  # the buttons take the place of options
        offers = [_offer(*choice) for choice in error.choices] + offers
    else:
        offers.append(("Choose how to read it", {"do": "offer_reading"}))
    state.doubted = file
    state.tell(text, offers, error=refused)


def _offer(label: str, options: dict[str, Any]) -> notices.Offer:
    return label, {"do": "answer", "options": options}


def _other_sheets(file: Upload) -> list[notices.Offer]:
    shown = file.chosen.sheet or (file.found and file.found.sheet)
    others = [sheet for sheet in file.sheets if sheet != shown] if len(file.sheets) > 1 else []
    anew = dict.fromkeys(ReadOptions.model_fields)
    return [_offer(f"Read sheet {sheet[:40]}", anew | {"sheet": sheet}) for sheet in others[:SHEET_BUTTONS]]


def _sheets_of(raw: bytes) -> tuple[str, ...]:
    try:
        return read_workbook(raw, None, 0)[2] if is_workbook(raw) else ()
    except InputError:
        return ()
