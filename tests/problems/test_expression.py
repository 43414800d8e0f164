import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from latex2mathml.converter import convert

from gdviz.errors import InputError
from gdviz.problems.formula import Formula
from gdviz.symbolic.evaluator import Program
from gdviz.symbolic.parser import read
from gdviz.symbolic.printing import Latex, labels
from gdviz.text import NOTATIONS

seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)
X, Y = 0.7, 1.9


def value_of(text):
    """The text's value with its first variable at X and its second at Y; y alone is Y too."""
    typed = read(text)
    values = [Y] if [v.name for v in typed.variables] == ["y"] else [X, Y][: len(typed.variables)]
    with np.errstate(all="ignore"):
        return float(Program([typed.value], typed.variables, typed.guards)(*np.array(values))[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2x^2 + 3x**3", 2 * X**2 + 3 * X**3),
        ("2(x+1)(x-1)", 2 * (X + 1) * (X - 1)),
        ("x y + xy + 2x(y)", 4 * X * Y),
        ("-x^2 + 2^-x + 2^3^2", -(X**2) + 2**-X + 512),
        ("1/2 x^2", X**2 / 2),
        ("½(x − 1)² + ¾y", (X - 1) ** 2 / 2 + 0.75 * Y),
        ("1e-3x + 2e - x + .5", 1e-3 * X + 2 * math.e - X + 0.5),
        ("e^(-x) + 2πx + pix", math.exp(-X) + 3 * math.pi * X),
        ("θ₀² − 3·θ₁ × θ₀⁻¹", X**2 - 3 * Y / X),
        ("|x - y| + 2|x| + ||x| - 3|", abs(X - Y) + 2 * X + abs(X - 3)),
        ("f(x, y) = SIN(x) + Cos(y)", math.sin(X) + math.cos(Y)),
        ("E = xsin(y) + sin²(x) + cos^2(x) + √x", X * math.sin(Y) + 1 + math.sqrt(X)),
        ("w_0 + w[0] + 2w0w1", 2 * X + 2 * X * Y),
        ("w10 - w2", Y - X),
        ("lambda * np", X * Y),
        ("cost^2 + exit", X**2 + Y),
        ("log(x) + log10(x) + log2(x)", math.log(X) + math.log10(X) + math.log2(X)),
        ("max(x, y, 1) + min(x, y) + relu(-x) + sigmoid(x)", X + Y + 1 / (1 + math.exp(-X))),
        ("-xe^(-x) + ye^2", -X * math.exp(-X) + Y * math.e**2),
        ("(ue^v - 2ve^-u)^2", (X * math.exp(Y) - 2 * Y * math.exp(-X)) ** 2),
        ("x_1x_2 + x_{1}x_2^2", X * Y + X * Y**2),
        ("rx(1 - x)", X * Y * (1 - Y)),
        ("x/2 y + 1/2x^2 + x^2y", X * Y / 2 + X**2 / 2 + X**2 * Y),
        ("x(2) + x", 3 * X),
        # MATLAB
        ("f = @(x) (x(1) - 1).^2 + 3.*x(2)./2; % a bowl", (X - 1) ** 2 + 1.5 * Y),
        ("@(a, b) 2.^a + power(b, 3)", 2**X + Y**3),
        # Python
        ("np.exp(x) + numpy.square(y - 1) + np.pi*np.e", math.exp(X) + (Y - 1) ** 2 + math.pi * math.e),
        (
            "math.log(x, 2) + math.hypot(x, y) + math.log1p(y)",
            math.log2(X) + math.hypot(X, Y) + math.log1p(Y),
        ),
        ("f = lambda x, y, a=1, b=-100: (a - x)**2 + b*y", (1 - X) ** 2 - 100 * Y),
        ("lambda lr, wd: lr + 2wd", X + 2 * Y),
        ("def f(w: np.ndarray) -> float:\n    return w[0]*w[1]  # a saddle", X * Y),
        ("torch.nn.functional.relu(-x) + (x - 1).abs().pow(3) + y.clamp(max=1)", 0.3**3 + 1),
        ("np.clip(y, 0, 1) + torch.clamp(x, min=0.8) + np.maximum(x, y)", 1.8 + Y),
        # LaTeX
        (r"\frac{(x-3)^{2}}{20}+\left(y+1\right)^{2}", (X - 3) ** 2 / 20 + (Y + 1) ** 2),
        (r"f\left(a,b\right)=ab^{2}\cdot e^{-ab}\ +\frac12a", X * Y**2 * math.exp(-X * Y) + X / 2),
        (r"\sin^{2}x\cos 2y+\tan^{-1}x", math.sin(X) ** 2 * math.cos(2 * Y) + math.atan(X)),
        (r"\left|x\left|y\right|\right|+\operatorname{abs}\left(-x\right)", X * Y + X),
        (r"\sqrt{x}+\sqrt[3]{-y}+\sqrt[4]{y}", X**0.5 - Y ** (1 / 3) + Y**0.25),
        (r"$\theta_0\theta_{1}+\log_{2}\theta_1+\max\{0,\pi\}$", X * Y + math.log2(Y) + math.pi),
    ],
)
def test_maths_is_read_as_people_write_it(text, expected):
    assert value_of(text) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sni(x)", "▸sni.*Did you mean sin"),
        ("1 + sinx", r"▸sinx.*sin\(x\)"),
        ("sin x", "brackets"),
        ("x +* y", r"character 4 .*▸\* y"),
        ("(w0 + w1", "never closed"),
        ("x + 1)", "no partner"),
        ("1,5x", "1.5"),
        ("x 2", "sign is missing"),
        ("x +", "At the end"),
        ("", "missing"),
        ('open("a.txt")', "not part of a formula"),
        ("w + 9^9^9", "too high"),
        ("(x+1)^99999999", "too high"),
        ("((x^100)^100)^100", "powers multiply"),
        ("x + 1/0", "divides by zero"),
        ("x/(y - y)", "divides by zero"),
        ("x + sqrt(-1)", "no real value"),
        ("x * exp(exp(100))", "too large"),
        ("1e999x", "too extreme"),
        ("(" * 200 + "x" + ")" * 200, "nested"),
        ("x+" * 5000 + "x", "Too many characters"),
        ("*".join(f"sin({k}x+y)" for k in range(1, 60)), "derivatives are too long"),
        ("+".join(f"x{index}^2" for index in range(17)), "variables in the formula: 17"),
        ("x^2 + y^2 = 1", "not an equation"),
        ("np.sum(x**2)", "terms out"),
        ("np.load(x)", "not a known function"),
        ("x.backward()", "not a known function"),
        ("__import__(x)", "not a known function"),
        ("x % 2", "not part of a formula"),
        ("lambda x, a=b: a*x", "plain number"),
        (r"\frac{x}", "argument is missing"),
        (r"\int x", "not a known function"),
        ("x - x + 2", "constant"),
        ("sqrt(-1 - x^2)", "no finite real value"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError, match=message):
        Formula(text)


@pytest.mark.parametrize(
    "text", ["exp(ln(x))", "sqrt(x)^2", "x + ln(x) - ln(x)", "x + 0*x^1.5", "(x+1)^2/(x+1)"]
)
def test_the_domain_is_the_typed_one(text):
    problem, outside = Formula(text), np.array([-1.0])
    with np.errstate(all="ignore"):
        assert np.isnan([problem.loss(outside), *problem.gradient(outside)]).all()
    assert not problem.is_quadratic


WORDS = ["**", "sin(", "ln(", "max(", "abs", "sqrt(", "1e300", "999", "pi", "np.", ".pow(", "min="]
WORDS += [r"\frac", r"\sin", r"\log", r"\sqrt", r"\left", r"\right", "lambda ", ":", "@", "(1)", "hypot("]
PIECES = [*"xyw0129.e+-*/^()|, ²₁π√=_[]{}½٣", *WORDS]


@pytest.mark.slow
@seeded
@given(st.text(max_size=12) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_a_formula_or_an_input_error(text):
    try:
        problem = Formula(text)
    except InputError as error:
        assert str(error)
    else:
        assert all(convert(line).startswith("<math") for line in problem.latex(NOTATIONS["w"]))


def guarded(operation):
    def apply(*values):
        try:
            result = operation(*values) if all(map(math.isfinite, values)) else math.nan
        except (ValueError, ArithmeticError):
            return math.nan
        return result if abs(result) < 1e4 else math.nan

    return apply


UNARY = {name: getattr(math, name) for name in ("sin", "cos", "tanh", "exp", "log", "sqrt", "atan")}
UNARY |= {"abs": abs, "-": lambda u: -u}
BINARY = {"+": float.__add__, "-": float.__sub__, "*": float.__mul__, "/": float.__truediv__, "^": math.pow}
expressions = st.recursive(
    st.sampled_from(
        [("x", X), ("y", Y), ("2", 2.0), ("3", 3.0), ("0.3", 0.3), ("pi", math.pi), ("e", math.e)]
    ),
    lambda inner: (
        st.builds(lambda f, u: (f"{f}({u[0]})", guarded(UNARY[f])(u[1])), st.sampled_from(list(UNARY)), inner)
        | st.builds(
            lambda sign, u, v: (f"({u[0]}){sign}({v[0]})", guarded(BINARY[sign])(u[1], v[1])),
            st.sampled_from(list(BINARY)),
            inner,
            inner,
        )
    ),
    max_leaves=8,
).filter(lambda pair: math.isfinite(pair[1]))


@seeded
@given(expressions)
def test_random_expressions_keep_their_value_when_read_and_when_written_again(pair):
    text, expected = pair
    assert value_of(text) == pytest.approx(expected, rel=1e-7, abs=1e-7)
    typed = read(text)
    line = Latex(labels(typed.variables, NOTATIONS["w"])).write(typed.value)
    assert value_of(f"{line} + 0x y") == pytest.approx(expected, rel=1e-5, abs=1e-5)
