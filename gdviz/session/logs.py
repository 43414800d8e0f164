"""The log of the visitor's own run, dropped or pasted beside its data. It is only read, never run."""

from gdviz.errors import InputError
from gdviz.scene import replayed
from gdviz.session.editing import notices
from gdviz.session.history import Upload
from gdviz.session.state import Question, State

SHOW: notices.Offer = ("Show the evidence", {"do": "change", "view": {"panel": "code", "enlarged": None}})


def drop(state: State, name: str, raw: bytes) -> None:
    """Open a file that looks like a log. If it is not one after all, it can still be read as data."""
    try:
        open_log(state, name, raw)
    except InputError as error:
        state.file_in_question = Upload(name, raw)
        as_data = ("Read it as data", {"do": "answer", "options": {}})
        raise Question(f"{name[:60]} looks like the log of a run. {error}", [as_data]) from None


def open_log(state: State, name: str, raw: bytes) -> None:
    if state.awaited:
        raise InputError("Drop the data first, and then the log.")
    old, new = state.scene, replayed.with_own_loss(replayed.with_log_file(state.scene, raw, name))
    if state.now.lesson:
        state.leave_lesson()
    state.edit(lambda _: new.changed(view={"hide_optimum": False}))
    sentences = []
    if new.model.x != old.model.x:
        sentences.append("The log has a weight for every column, so all of them are now features.")
    if new.model.scaling != old.model.scaling:
        sentences.append("The scaling of x is now the one that your run used.")
    if new.model.loss != old.model.loss:
        sentences.append(f"The loss is now {new.model.criterion.formula}, as in your log.")
    if not new.data.table and new.problem().rows:
        sentences.append(
            "This is example data. If your run used other data, drop that first, and then the log."
        )
    state.tell_if_any(" ".join(sentences or ["Your log is replayed."]), [SHOW])


def set_rate(state: State, typed: str) -> None:
    """The rate that the visitor believes they used, which tells their loss convention or a missing 1/n."""
    if log := state.scene.run.log:
        stated = log.replace(lr=typed.strip() or None)
        state.edit(lambda scene: replayed.with_own_loss(replayed.with_log(scene, stated)))
