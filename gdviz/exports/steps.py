"""The step table as CSV."""

from gdviz.engine import Trace
from gdviz.exports.spreadsheet import as_csv
from gdviz.text import PLAIN_DIGITS, Notation


def step_table(trace: Trace, notation: Notation) -> str:
    problem, weights = trace.problem, trace.weights[:, 0]
    names = [name.translate(PLAIN_DIGITS) for name in problem.names(notation)]
    columns = {"step": list(range(len(weights))), **dict(zip(names, weights.T.tolist(), strict=True))}
    if problem.linear and problem.linear.design.scaling != "none":
        own = zip(names, problem.linear.design.terms, problem.coefficients(weights).T.tolist(), strict=True)
        columns |= {f"{name} in data units ({term})": values for name, term, values in own}
    columns[f"loss {notation.E}"] = trace.losses[:, 0].tolist()
    if trace.validation is not None:
        columns["validation loss"] = trace.validation[:, 0].tolist()
    return as_csv([columns, *zip(*columns.values(), strict=True)])
