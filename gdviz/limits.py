"""How much gdviz accepts. Each limit is set above real use, and refused quickly."""

import sys

from gdviz.errors import InputError

FILE_BYTES = 100 * 2**20  # packed or unpacked
LESSON_BYTES = 10 * 2**20
ROWS = 2_000_000
WEIGHTS = 100
STEPS = 100_000
LOG_NUMBERS = 500_000  # rows × weights of a replayed log
TYPED_WEIGHTS = 16  # of a typed loss or model
FORMULA_CHARACTERS = 4000
LATEX_CHARACTERS = 2000  # in one formula; a longer one is shown as typed
STUDENTS = 5000  # of one roster
ROSTER_BYTES = 5 * 2**20
RATE_CHANGES = 100
RATES = 100_000  # of one sweep
SCRIPT_NUMBERS = 200_000  # a script holds its data
CELLS = 40_000_000  # of one table
DESIGN = 20_000_000  # rows × weights of one problem, which takes about 50 bytes for each at its peak
RECORDED = 60_000_000  # runs × steps × weights kept in memory
WORK = 20_000_000_000  # operations in one call, each about a nanosecond: steps × the cost of a step

# In a browser, Python has less memory, runs more slowly, and reads every file without pandas.
if sys.platform == "emscripten":
    FILE_BYTES = 20 * 2**20
    ROWS = 250_000
    CELLS = 4_000_000
    DESIGN = 4_000_000
    RECORDED = 15_000_000
    WORK = 5_000_000_000


class OverLimit(InputError):
    """No other way of reading the input would make it fit."""


def require(amount: float, limit: int, what: str, remedy: str) -> None:
    if amount > limit:
        raise OverLimit(f"Too many {what}: {amount:,.0f}, and the limit is {limit:,}. {remedy}")
