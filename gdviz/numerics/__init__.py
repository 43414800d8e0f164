"""Numerical tools that work on any loss: quadratics, trust regions, multistart and critical points."""
