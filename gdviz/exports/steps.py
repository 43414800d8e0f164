"""The step table as CSV."""

import csv
import io
import re

from gdviz.engine import Trace
from gdviz.text import SUBSCRIPTS, Notation

PLAIN_DIGITS = {subscript: digit for digit, subscript in SUBSCRIPTS.items()}
# Quotes do not help: a spreadsheet that splits at semicolons sees none at the start of its cell.
CELL_BREAKS = re.compile(r"[;\x00-\x1f\x85\u2028\u2029]")


def step_table(trace: Trace, notation: Notation) -> str:
    """Every heading starts with a symbol and stays one cell, so that no spreadsheet finds a formula in it."""
    problem, weights = trace.problem, trace.weights[:, 0]
    names = [name.translate(PLAIN_DIGITS) for name in problem.names(notation)]
    columns = {"step": list(range(len(weights))), **dict(zip(names, weights.T.tolist(), strict=True))}
    if problem.linear and problem.linear.design.scaling != "none":
        own = zip(names, problem.linear.design.terms, problem.coefficients(weights).T.tolist(), strict=True)
        columns |= {
            f"{name} in data units ({CELL_BREAKS.sub(' ', term)})": values for name, term, values in own
        }
    columns[f"loss {notation.E}"] = trace.losses[:, 0].tolist()
    if trace.validation is not None:
        columns["validation loss"] = trace.validation[:, 0].tolist()
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])
    return table.getvalue()
