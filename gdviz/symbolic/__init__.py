"""Typed mathematics: parsing, differentiation, evaluation and printing."""
