"""The dashboard. Only this package imports Streamlit."""

from gdviz.ui.page import main

__all__ = ["main"]
