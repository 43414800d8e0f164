"""The controls for replaying the visitor's own run."""

from functools import partial

from gdviz.session import logs
from gdviz.session.controls.control import Control, group
from gdviz.session.state import State
from gdviz.text import faithful

EXAMPLE = "Iteration 0: w=0.00, b=0.00, cost=9.1\nIteration 100: w=1.93, b=0.41, cost=0.52"


def section(state: State) -> Control:
    def paste(text: str) -> None:
        if text.strip():
            logs.open_log(state, "The pasted log", text.encode())

    hint = "Choose your data first. A CSV file of the weights can be dropped above instead."
    controls = [
        Control("area", "Paste what your loop printed", "log", "", paste, help=hint, placeholder=EXAMPLE)
    ]
    if log := state.scene.run.log:
        hint = "With it, gdviz can tell your loss convention, and a gradient that is summed by mistake."
        rate, act = faithful(log.lr) if log.lr else "", partial(logs.state_rate, state)
        controls.append(
            Control("text", "The rate in your code", "log.lr", rate, act, help=hint, placeholder="unknown")
        )
    return group(controls, "section", "Replay your own run", value=bool(log))
