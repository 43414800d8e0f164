"""A student's own data, made from their ID."""

import hashlib
import unicodedata

import numpy as np

from gdviz.data.examples import EXAMPLES
from gdviz.data.table import Table
from gdviz.scene import Data
from gdviz.text import rounded

ID_CHARACTERS = 100
# A new seed alone would not do: a generated x has exactly its recipe's centre and spread, and so one limit.
VARIED, MOST_CHANGE = ("slope", "intercept", "centre", "spread"), 1.5
FEWEST_ROWS, KEPT_SHARE = 20, 0.7  # of a table, of which each student gets a sample
NOTHING_TO_SEED = f"A seeded lesson needs a generated example, or a table of at least {FEWEST_ROWS} rows."


def seed_of(student: str) -> int:
    """The same for an ID however it is capitalised or spaced, on every computer."""
    plain = "".join(unicodedata.normalize("NFKC", student).casefold().split())
    return int.from_bytes(hashlib.sha256(plain.encode(errors="replace")).digest()[:4])


def varies(data: Data) -> bool:
    return data.is_generated or data.load().rows >= FEWEST_ROWS


def data_for(student: str, data: Data) -> Data:
    """A generated example with other settings, or a sample of a table's rows. A small table stays whole."""
    seed = seed_of(student)
    random = np.random.RandomState(seed)  # its stream never changes, so a key stays right
    if data.is_generated:
        factors = MOST_CHANGE ** random.uniform(-1, 1, len(VARIED))
        changes = {
            name: rounded(data.recipe.get(name) * factor, 3)
            for name, factor in zip(VARIED, factors, strict=True)
            if name in EXAMPLES[data.example].adjustable
        }
        return data.replace(recipe=data.recipe.replace(seed=seed, **changes))
    if not varies(data):
        return data
    table = data.load()
    rows = np.sort(random.permutation(table.rows)[: round(KEPT_SHARE * table.rows)])
    return data.replace(
        table=Table(table.name, {name: column[rows] for name, column in table.columns.items()})
    )
