"""Losses to descend: least squares, logistic regression, typed models and typed losses."""
