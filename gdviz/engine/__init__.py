"""The iteration loop, the settings of a run, and schedules of the learning rate."""

from gdviz.engine.loop import Trace, batches, run, step_cost

__all__ = ["Trace", "batches", "run", "step_cost"]
