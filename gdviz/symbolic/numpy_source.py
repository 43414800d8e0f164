"""A typed loss's gradient as NumPy source. It is written from the parsed expression, never from the text."""

import sympy
from sympy.printing.str import StrPrinter

from gdviz.symbolic.functions import FUNCTIONS, Call

# The functions that are not one of NumPy's own.
SPELLED_OUT = {
    "sech": "(1 / np.cosh({}))",
    "sigmoid": "np.exp(-np.logaddexp(0, -({})))",
    "softplus": "np.logaddexp(0, {})",
    "step": "np.heaviside({}, 0.5)",
    "relu": "np.maximum({}, 0)",
    "pow": "np.float_power({})",
}


class Source(StrPrinter):
    def _print_Call(self, call: Call) -> str:
        form = SPELLED_OUT.get(call.name) or f"np.{FUNCTIONS[call.name].value.__name__}({{}})"
        return form.format(", ".join(map(self._print, call.operands)))

    def _print_Pi(self, _: sympy.Expr) -> str:
        return "np.pi"

    def _print_Float(self, value: sympy.Expr) -> str:
        return repr(float(value))

    def _print_Integer(self, value: sympy.Expr) -> str:
        return str(int(value)) if abs(value) < 2**53 else self._print_Float(value)
