"""The command line."""

from gdviz.cli.commands import main

__all__ = ["main"]
