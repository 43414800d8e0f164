"""Files that a visitor drops: scenes, lessons, and tables with the questions that they raise."""

from dataclasses import replace
from typing import Any

from gdviz import storage
from gdviz.data.options import Ambiguous, ReadOptions
from gdviz.data.reader import read_bytes
from gdviz.data.workbook import is_workbook, read_workbook
from gdviz.errors import InputError
from gdviz.lessons import lesson as lesson_files
from gdviz.replays.reading import is_log
from gdviz.scene.old_links import READING_CHANGED
from gdviz.session import logs
from gdviz.session.editing import loading, notices
from gdviz.session.editing.edits import carried_over
from gdviz.session.history import Upload
from gdviz.session.state import State

SHEET_BUTTONS = 5
READING_OPTIONS = "How the file is read"


def drop(state: State, name: str, raw: bytes) -> None:
    """If a newer change interrupts this, the file is read again afterwards, unless other data was opened."""
    state.interrupted = None
    try:
        _open_any(state, name, raw)
    except BaseException as stop:
        if not isinstance(stop, Exception):  # that is how hosts give way
            state.interrupted = name, raw
        raise


def _open_any(state: State, name: str, raw: bytes) -> None:
    if storage.is_scene(raw):
        state.show(storage.from_file(raw))
    elif lesson_files.is_lesson(raw):
        state.open_lesson(lesson_files.from_file(raw))
    elif is_log(raw):
        logs.drop(state, name, raw)
    else:
        read(state, Upload(name, raw), {})


def answer(state: State, options: dict[str, Any]) -> None:
    """Read the file that the notice is about with these options."""
    if state.file_in_question:
        read(state, state.file_in_question, options)


def offer_reading(state: State) -> None:
    """Give the sidebar's reading options to a file that was refused."""
    if state.file_in_question:
        state.refused_file = replace(state.file_in_question, found=None, table=None)
        state.set_open(READING_OPTIONS, True)
        state.tell(f"Choose under “{READING_OPTIONS}”, in the sidebar.")


def parsed(file: Upload) -> Upload:
    """The file with the table that its chosen options give."""
    reading = read_bytes(file.raw, file.name, file.chosen)
    return replace(file, found=reading.options, sheets=reading.sheets, table=reading.table)


def read(state: State, file: Upload, options: dict[str, Any]) -> None:
    """Open a data file with these options on top of those already chosen, or say what stands in the way."""
    before = file
    # The options belong to one sheet, so another starts without them.
    file = replace(file, chosen=(ReadOptions() if "sheet" in options else file.chosen).replace(**options))
    try:
        file = parsed(file)
        _open(state, file, before)
    except InputError as error:
        file = replace(before, chosen=file.chosen, sheets=file.sheets or _sheets_of(file.raw))
        if before is state.refused_file:  # its options add up until they work
            state.refused_file = file
        _ask(state, file, error, refused=True)
        return
    assert file.table and file.found
    for notice in file.table.notices:
        if notice.urgent:
            state.file_in_question = file
            state.tell(notice.text, [_offer(*choice) for choice in notice.choices], add=True)
    if question := file.table.question():
        _ask(state, file, question, refused=False)
    elif len(file.sheets) > 1 and not options:
        state.file_in_question = file
        state.tell(f"This is the sheet {file.found.sheet}.", _other_sheets(file), add=True)


def _open(state: State, file: Upload, before: Upload) -> None:
    table, awaited, now = file.table, state.awaited, state.now
    assert table and file.found
    if awaited and (linked := awaited.given(table)):
        state.show(linked, file)
        return
    if awaited and (linked := awaited.given_reread(table)):
        state.show(linked, file)
        state.tell(READING_CHANGED)
        return
    original = before.table if now.upload and now.upload.raw is file.raw else None
    is_edited = bool(original) and now.scene.data.table is not original
    again = bool(original and before.found and before.found.sheet == file.found.sheet)
    carried = None
    if original and again and is_edited:
        carried = carried_over(original, now.scene.data.load(), table)
    stays_apart = is_edited and not carried
    source = now.source if again and not stays_apart else ""
    state.open(loading.open_table, carried or table, again, upload=file, source=source)
    if carried:
        state.tell("Your edits of the rows are kept.", add=True)
    elif stays_apart:
        state.tell(
            "Your edits do not fit this reading. The edited table is still in the list of data.", add=True
        )
    elif awaited:
        state.tell("This is not the table that the link was made with, so the link's settings do not apply.")
    elif not again and (offer := notices.about_two_values(state.scene)):
        state.tell(*offer, add=True)


def _ask(state: State, file: Upload, error: InputError, refused: bool) -> None:
    """Say why a file or one of its columns cannot be read, with a button for each way forward."""
    text, offers = str(error), _other_sheets(file)
    if isinstance(error, Ambiguous):
        text = text.rsplit(" Say which", 1)[0]  # the buttons take the place of options
        offers = [_offer(*choice) for choice in error.choices] + offers
    else:
        offers.append(("Choose how to read it", {"do": "offer_reading"}))
    state.file_in_question = file
    state.tell(text, offers, error=refused, add=not refused)


def _offer(label: str, options: dict[str, Any]) -> notices.Offer:
    return label, {"do": "answer", "options": options}


def _other_sheets(file: Upload) -> list[notices.Offer]:
    shown = file.chosen.sheet or (file.found and file.found.sheet)
    others = [sheet for sheet in file.sheets if sheet != shown] if len(file.sheets) > 1 else []
    return [_offer(f"Read sheet {sheet[:40]}", {"sheet": sheet}) for sheet in others[:SHEET_BUTTONS]]


def _sheets_of(raw: bytes) -> tuple[str, ...]:
    try:
        return read_workbook(raw, None, 0)[2] if is_workbook(raw) else ()
    except InputError:
        return ()
