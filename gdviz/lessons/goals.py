"""What a step asks a student to find or achieve, and whether they have."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from gdviz.errors import InputError
from gdviz.frozen import Frozen, Number, Whole, read_number
from gdviz.lessons.facts import value_of
from gdviz.scene import Scene
from gdviz.text import count, number
from gdviz.views.stage import Stage


class Goal(Frozen):
    """Either a number to find, or a run to tune.

    Example:
        >>> Goal(find="limit", within=0.05).accepted(0.5)
        (0.475, 0.525)
    """

    find: str = Field("", max_length=60)  # a placeholder without its braces, such as "optimum[1]"
    within: Number = Field(0.05, gt=0, le=1)  # as a share of the true value
    converge_in_under: Whole | None = Field(None, ge=2)  # steps
    change: Literal["rate", "solver"] = "rate"  # "solver" allows every setting of the run but its start

    @model_validator(mode="after")
    def _has_one_task(self) -> Self:
        if bool(self.find) == bool(self.converge_in_under):
            raise InputError("A goal has either find or converge_in_under.")
        return self

    def true_value(self, scene: Scene) -> float:
        values = value_of(self.find, Stage.of(scene))
        if values is None or values.size != 1:
            raise InputError(f"A goal finds one number that the scene has, and {self.find!r} is not one.")
        return float(values[0])

    def accepted(self, value: float) -> tuple[float, float]:
        """The lowest and the highest answer that counts as right."""
        return value - self.within * abs(value), value + self.within * abs(value)

    def progress(self, scripted: Scene, shown: Scene) -> dict[str, Any]:
        """For the player. `met` is None until the student has tried."""
        met, message = self._check_answer(scripted, shown) if self.find else self._check_run(scripted, shown)
        return {"typed": bool(self.find), "met": met, "message": message}

    def _check_answer(self, scripted: Scene, shown: Scene) -> tuple[bool | None, str]:
        margin = f"within {number(100 * self.within)}%"
        if not shown.view.answer.strip():
            return None, f"Answer to {margin}."
        try:
            answer = read_number(shown.view.answer)
            lowest, highest = self.accepted(self.true_value(scripted))
        except InputError as error:
            return None, str(error)
        except ValueError:
            return None, "Type a number, such as 0.25 or 3e-7."
        if lowest <= answer <= highest:
            return True, f"Right: {shown.view.answer} is {margin}."
        return False, f"{shown.view.answer} is not {margin}."

    def _check_run(self, scripted: Scene, shown: Scene) -> tuple[bool | None, str]:
        goal = f"converge in under {count(self.converge_in_under or 0, 'step')}"
        if self.change == "solver":
            free, is_fair = "solver and its settings", shown.run.start == scripted.run.start
        else:
            free = "rate"
            is_fair = shown.run.replace(lr=scripted.run.lr, steps=scripted.run.steps) == scripted.run
        if not is_fair or (shown.data, shown.model) != (scripted.data, scripted.model):
            return None, f"Only the {free} may change. Press “Back to the script”."
        if shown.run == scripted.run:
            return None, f"Change the {free}, to {goal}."
        steps = Stage.of(shown).live.converged_at[0]
        if not np.isfinite(steps):
            return False, f"Not yet: this run does not converge in its {count(shown.run.steps, 'step')}."
        met = bool(steps < (self.converge_in_under or 0))
        return met, f"{'Goal met' if met else 'Not yet'}: it converges in {count(steps, 'step')}."
