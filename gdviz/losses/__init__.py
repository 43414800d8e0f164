"""Losses for models that are fitted to rows. A module in this folder registers the losses that it defines."""

import importlib
import pkgutil

from gdviz.losses import squared  # noqa: F401  (first in the menu)
from gdviz.losses.base import LOSSES, Loss

for module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{module.name}")

__all__ = ["LOSSES", "Loss"]
