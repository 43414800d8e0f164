"""Plotly figures, as plain dictionaries: building and checking graph objects costs more than the mathematics."""
