"""Someone else's run: reading its log, finding the rule that made it, and saying what that rule does."""

from gdviz.replays.diagnosis import Replay, cures, diagnose, finding_for, own_columns, resolve

__all__ = ["Replay", "cures", "diagnose", "finding_for", "own_columns", "resolve"]
