"""The kinds of problem, built from what a user gives."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gdviz.data.arrays import is_table
from gdviz.data.selection import select
from gdviz.errors import InputError
from gdviz.problems.base import Problem
from gdviz.problems.fit import Fit
from gdviz.problems.least_squares import Lasso, LeastSquares
from gdviz.problems.linear import LinearModel
from gdviz.problems.options import Options

Columns = str | Sequence[str]


def linear(data: Any, x: Any = None, y: Any = None, **options: Any) -> Problem:
    """Linear regression, as `linear(X, y)` or on a table's columns. The intercept is the first weight.

    Args:
        data: A DataFrame, or a dict of columns.
        x: The name of the feature, or a list of names.
        y: The name of the column to predict.
        **options: loss (with delta for "huber"), scaling, intercept, degree, ridge, lasso, validation (a
            share of the rows, or a table of other rows), split_seed, leave_out and keep_codes.

    Returns:
        A problem for `descend` or `sweep`.

    Example:
        >>> problem = linear({"x": [0, 1, 2], "y": [1, 3, 5]}, x="x", y="y")
        >>> problem.optimum.weights.round(6).tolist()
        [1.0, 2.0]
    """
    return _from_arguments("linear", data, x, y, options)


def logistic(data: Any, x: Any = None, y: Any = None, **options: Any) -> Problem:
    """Logistic regression, with the mean cross-entropy, as `logistic(X, y)` or on a table's columns.

    Args:
        data: A DataFrame, or a dict of columns.
        x: The name of the feature, or a list of names.
        y: The name of a column with two values. The later in sort order is the positive class.
        **options: Those of `linear` but the loss, and positive: the class to fit against the rest.

    Returns:
        A problem for `descend` or `sweep`.

    Example:
        >>> logistic({"x": [0, 1, 2, 3], "y": ["no", "no", "yes", "yes"]}, x="x", y="y").optimum.kind
        'none'
    """
    return _from_arguments("logistic", data, x, y, options)


def curve(data: Any, x: Columns, y: str, *, model: str, **options: Any) -> Problem:
    """Least squares for a typed model.

    Args:
        data: A DataFrame, or a dict of columns.
        x: The name of the feature, or a list of names.
        y: The name of the column to predict.
        model: The prediction. x or a column's name is the data, and the other variables, in alphabetical
            order, are the weights.
        **options: loss (a squared one), validation, split_seed and leave_out, as for `linear`.

    Returns:
        A problem for `descend` or `sweep`.

    Example:
        >>> problem = curve({"x": [0, 1, 2], "y": [4, 2, 1]}, x="x", y="y", model="a*b^x")
        >>> problem.optimum.weights.round(6).tolist()
        [4.0, 0.5]
    """
    return _from_arguments("curve", data, x, y, options, model)


def formula(text: str) -> Problem:
    """A typed loss.

    Args:
        text: The loss. Its variables, in alphabetical order, are the weights.

    Returns:
        A problem for `descend` or `sweep`.

    Example:
        >>> formula("(x - 1)^2 + 3y^2").optimum.weights.tolist()
        [1.0, 0.0]
    """
    from gdviz.problems.formula import Formula  # SymPy is slow to import

    return Formula(Options.of(kind="formula", text=text).text)


def _from_arguments(
    kind: str, data: Any, x: Columns, y: str, given: dict[str, Any], text: str = ""
) -> Problem:
    if x is None or y is None:
        data, x, y = _as_table(data, y if x is None else x)
    held_out = given.pop("validation") if is_table(given.get("validation")) else None
    if given.get("validation", 0) is None:
        del given["validation"]
    options = Options.of(**given | {"kind": kind, "text": text})
    options.require(*given)
    return build(options, data, x, y, held_out)


def _as_table(features: Any, target: Any) -> tuple[dict[str, Any], list[str], str]:
    """X and y as scikit-learn takes them, as named columns."""
    if target is None or isinstance(target, str):
        raise InputError("Give arrays X and y, or a table with the names of its columns x and y.")
    if is_table(features):
        columns = {str(name): column for name, column in features.items()}
    else:
        matrix = _array(features, "X")
        if matrix.shape[1] == 1:
            columns = {str(getattr(features, "name", None) or "x"): matrix[:, 0]}
        else:
            columns = {f"x{index}": column for index, column in enumerate(matrix.T, 1)}
    y, name = _array(target, "y"), str(getattr(target, "name", None) or "y")
    if y.shape[1] != 1:
        raise InputError(f"y has {y.shape[1]} columns. Give one number for each row.")
    name += " (y)" if name in columns else ""
    return columns | {name: y[:, 0]}, list(columns), name


def _array(values: Any, name: str) -> np.ndarray:
    """With a row for each observation."""
    try:
        array = np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)
    except (TypeError, ValueError):
        raise InputError(f"The rows of {name} must all have the same length.") from None
    if array.ndim not in (1, 2):
        raise InputError(f"{name} must have a row for each observation, but its shape is {array.shape}.")
    return array if array.ndim == 2 else array[:, None]


def build(options: Options, data: Any, x: Columns, y: str, held_out: Any = None) -> Problem:
    """The problem that checked options describe. `held_out` is a table of validation rows."""
    if options.kind == "formula":
        return formula(options.text)
    classifies = options.criterion.classifies
    sample = select(
        data,
        x,
        y,
        two_valued=classifies,
        leave_out=options.leave_out,
        keep_codes=options.keep_codes,
        positive=options.positive,
        extra_rows=held_out,
    )
    rows = {"sample": sample}
    if held_out is not None or options.validation:
        held = (
            sample.positions >= sample.table_rows if held_out is not None else _drawn(len(sample.y), options)
        )
        if held.all() or not held.any():
            raise InputError("Validation needs at least one row to train on and one to hold out.")
        rows = {"sample": sample.take(np.flatnonzero(~held)), "held_out": sample.take(np.flatnonzero(held))}
    return _fitted(options, **rows)


def with_options(fit: Fit, **changes: Any) -> Problem:
    """The same rows, with other options for the model."""
    return _fitted(fit.options.replace(**changes), sample=fit.sample, held_out=fit.held_out)


def _fitted(options: Options, **rows: Any) -> Problem:
    if options.kind == "curve":
        from gdviz.problems.curve import Curve  # SymPy is slow to import

        return Curve(options=options, **rows)
    if not options.criterion.is_quadratic:
        return LinearModel(options=options, **rows)
    return (Lasso if options.lasso else LeastSquares)(options=options, **rows)


def _drawn(rows: int, options: Options) -> np.ndarray:
    """Whether each row is held out."""
    places = np.random.RandomState(options.split_seed).permutation(rows)
    return places < max(1, round(options.validation * rows))
